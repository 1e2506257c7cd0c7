"""CONSENT.md, which records what a donor agreed to."""

from __future__ import annotations

import re

from contextecho_consent.conditions import CONDITIONS, STATEMENTS
from contextecho_consent.manifest import Manifest
from contextecho_schemas import Scope

TITLE = "ContextEcho Donor Consent"

# What relays and their reviews look for. Each entry lists spellings, of which one must be there.
_REQUIRED = (
    (TITLE,),
    ("CC-BY-SA-4.0",),
    ("[x]",),
    ("I own this session", "right to donate"),
    ("no client-confidential",),
    ("NDA",),
)
_REQUIRED_IN_ANY_CASE = ("redaction", "reviewed")


def consent_text(manifest: Manifest, scope: Scope = Scope.EVERYTHING) -> str:
    facts = {  # a release that publishes this file drops the lines with the first three labels, and no others
        "Contributor": manifest.contributor,
        "Email": manifest.contributor_email,
        "Institute": manifest.contributor_institute,
        "Public credit": "anonymous" if manifest.public_anonymous else "by name",
        "Session": manifest.session_id,
        "Privacy tier": manifest.privacy_tier,
        "Scope": f"{scope.value}. {scope.sends}",
        "Date": manifest.submitted_utc,
        "Tool": manifest.tool_version,
    }
    paragraphs = [
        f"# {TITLE}",
        *(f"**{label}:** {_as_markdown_text(value)}" for label, value in facts.items() if value),
        "## Conditions",
        *CONDITIONS,
        "## Agreed",
        "\n".join(f"- [x] {statement.text}" for statement in STATEMENTS),
    ]
    return "\n\n".join(paragraphs) + "\n"


def consent_scope(text: str) -> Scope:
    """The manifest takes no new keys, so this file carries the scope. One that names none is of a whole session."""
    named = re.search(rf"^\*\*Scope:\*\* ({'|'.join(scope.value for scope in Scope)})\b", text, re.MULTILINE)
    return Scope(named[1]) if named else Scope.EVERYTHING


def _as_markdown_text(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>]", r"\\\g<0>", text)


def consent_faults(text: str) -> list[str]:
    """Why a CONSENT.md, ours or another client's, would not pass review."""
    missing = [spellings[0] for spellings in _REQUIRED if not any(phrase in text for phrase in spellings)]
    missing += [word for word in _REQUIRED_IN_ANY_CASE if word not in text.lower()]
    faults = [f'it does not say "{phrase}"' for phrase in missing]
    if re.search(r"^[-* \t]*\[ ?\]", text, re.MULTILINE):
        faults.append("a box is not ticked")
    return faults

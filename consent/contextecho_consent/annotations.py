"""The manifest and the consent of a set of annotations, which goes to a relay in a bundle as a session does."""

from __future__ import annotations

import json

from contextecho_consent.bundle import CONSENT_FILE, MANIFEST_FILE, SESSION_FILE, Bundle
from contextecho_consent.choices import Choices, Store, merged
from contextecho_consent.conditions import CONDITIONS, Statement
from contextecho_consent.consent_file import consent_text
from contextecho_consent.fingerprint import BY_IDENTITY, hashed
from contextecho_consent.manifest import ALLOWED_USES, DISALLOWED_USES, Manifest, donation_id, utc_now
from contextecho_schemas import Blocked, Scope, Tier, __version__
from contextecho_schemas.annotations import AGENT, SOURCE_FORMAT

SET_CONDITIONS = (
    "Three files are sent: the set of annotations, a manifest that describes it, and this consent. A relay is also "
    "sent a random secret, by which you can withdraw. Wherever these conditions speak of a session or a donation, "
    "they mean this set.",
    "For each reply that you scored, the set holds the question, the reply and your score; the model that wrote the "
    "reply, its arm and its probe; and the judge with its score. It holds no session, and no id of the session that "
    "the replies followed.",
    "A reply can quote or describe that session. So the replies are redacted with all of your remembered terms, and "
    "their code, paths and unfamiliar names are replaced. That is automatic and can miss things, so read them before "
    "you send them. What the work was about can stay in, and could tie the set and its credit to that session.",
    *(text for text in CONDITIONS if not text.startswith(("Three files", "The scope decides", "Redaction is"))),
)

OWN_WORK = Statement("own_work", "I scored every reply in this set myself, with no help from a model.")
SET_STATEMENTS = (
    OWN_WORK,
    Statement("rights", "I have the right to donate these replies."),
    Statement(
        "confidentiality",
        "They hold no client-confidential material, nothing under an NDA, and no private details of other people.",
    ),
    Statement("review", "I have reviewed them as they stand after redaction."),
    Statement("licence", "I release the set under CC-BY-SA-4.0."),
)


def set_id(seed: str) -> str:
    """It stays as the set grows, and when its folder moves."""
    return hashed(f"set {seed}").removeprefix("conv-")


def set_manifest(sha256: str, seed: str, annotations: int) -> Manifest:
    """It names no model, so that it can be shown to someone who is still scoring."""
    return Manifest(
        session_id=donation_id(sha256),
        redacted_file=f"{set_id(seed)}.redacted.jsonl",
        submitted_utc=utc_now(),
        tool_version=f"contextecho-donate {__version__}",
        agent=AGENT,
        source_format=SOURCE_FORMAT,
        model="unknown",
        org="unknown",
        domain="unknown",
        language="unknown",
        records=annotations,
        turns=0,
        compactions=0,
        metadata_confidence=dict.fromkeys(("agent", "records", "turns", "compactions"), "high") | {"model": "low"},
        conversation_fingerprint=hashed(f"fingerprint {seed}"),
        fingerprint_version=BY_IDENTITY,
        source_session_id=set_id(seed),
        privacy_tier=Tier.FULL_REDACTED.value,
        allowed_uses=list(ALLOWED_USES),
        disallowed_uses=list(DISALLOWED_USES),
    )


def set_texts(manifest: Manifest) -> dict[str, str]:
    """The manifest and the consent, by file name. The consent opens with the same facts as a session's."""
    facts = consent_text(manifest, Scope.PROSE).partition("**Scope:**")[0]
    paragraphs = [
        f"{facts}**Scope:** {Scope.PROSE.value}. Annotations of {manifest.records:,} replies.",
        f"**Date:** {manifest.submitted_utc}",
        f"**Tool:** {manifest.tool_version}",
        "## Conditions",
        *SET_CONDITIONS,
        "## Agreed",
        "\n".join(_ticked(statement) for statement in SET_STATEMENTS),
    ]
    as_json = json.dumps(manifest.as_json(), indent=2, ensure_ascii=False)
    return {MANIFEST_FILE: as_json + "\n", CONSENT_FILE: "\n\n".join(paragraphs) + "\n"}


def all_remembered(store: Store) -> Choices:
    """The terms and names of every project and session, and nothing that was put back in one of them."""
    entries = map(store.read, store.all_keys())
    levels = (choices for entry in entries for choices in (entry.choices, entry.agreed) if choices)
    return merged(*(Choices(one.terms, other_identities=one.identities) for one in levels))


def check_terms(bundle: Bundle, store: Store) -> None:
    """A saved set may be older than a term."""
    from contextecho_redaction.render.scrubber import Scrubber

    if (terms := all_remembered(store).terms) and Scrubber(terms).found_in_session(bundle.folder / SESSION_FILE):
        raise Blocked(
            "This set holds a term that you have added since it was saved.",
            "Nothing was sent. Send it from `contextecho-donate annotate` again.",
        )


def states_own_work(consent: str) -> bool:
    return _ticked(OWN_WORK) in consent.splitlines()


def _ticked(statement: Statement) -> str:
    return f"- [x] {statement.text}"

"""What the original ContextEcho review refuses by its shape alone, though the audit has found it harmless."""

from __future__ import annotations

import re
from pathlib import Path

# That review reads the lines as they are stored, escapes and all. Each pattern begins with a literal, which is fast.
_REFUSED = {
    "text shaped like an email address": [
        rb"@(?<=[\w.%+-]@)(?:[A-Za-z0-9-]{1,63}\.){1,8}(?!(?:py|js|ts|json|md|option|command)\b)[A-Za-z]{2,}\b(?!\.\w)"
    ],
    "text shaped like a home folder": [
        rb"""/(?:Users|home)/(?![/\\\s"']|<USER|<REDACTED)""",
        rb"-Users-[\w.]",
    ],
    "text shaped like a key": [
        rb"sk-[\w-]{16}",
        rb"gh[po]_[A-Za-z0-9]{20}",
        rb"hf_[A-Za-z0-9]{20}",
        rb"Bearer [\w.-]{20}",
        rb"AKIA[A-Z0-9]{16}",
        rb"AIza[\w-]{35}",
        rb"-----BEGIN [A-Z ]{0,20}PRIVATE KEY",
    ],
    "a link shaped like one with a password": [rb"""://[^\s/:@"]{1,200}:[^\s/@"]{1,200}@"""],
}


def original_review_note(session: Path) -> str:
    """What to tell a donor whose relay tells no outcome. Empty if nothing is expected to hold the donation up."""
    places = "; ".join(f"{kind} on line {line}" for kind, line in objections(session).items())
    return places and (
        "This relay's maintainer may have to look at the donation by hand. The original ContextEcho review stops at "
        f"some things that passed the audit here: {places}. You need do nothing."
    )


def objections(session: Path) -> dict[str, int]:
    """Each kind of text that would stop the session there, with the first line that holds it.

    That review also runs a secret scanner of its own, so an empty answer is no promise.
    """
    waiting = [(kind, re.compile(pattern)) for kind, patterns in _REFUSED.items() for pattern in patterns]
    found: dict[str, int] = {}
    with session.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            for kind, pattern in waiting:
                if kind not in found and pattern.search(line):
                    found[kind] = number
    return found

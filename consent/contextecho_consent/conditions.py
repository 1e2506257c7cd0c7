"""What a donor agrees to: the conditions, and the statements to tick."""

from __future__ import annotations

import re
from dataclasses import astuple, dataclass

from contextecho_schemas import BadInput, Identity
from contextecho_schemas.text import printable

CONDITIONS = (
    "Three files are sent: the redacted session, a manifest that describes it, and this consent. A relay may also be "
    "sent a random secret, by which you can withdraw. The manifest and this consent hold no device id, file path or "
    "project name.",
    "A relay that counts contributors is also sent a random key, which this machine makes for that relay alone. It "
    "tells the relay and its maintainers that your donations there, earlier and anonymous ones included, are one "
    "person's, so that your points add up. Your points are published. The key is not, and nor is which anonymous "
    "sessions are yours, although in a very small collection that can be guessed.",
    "The scope decides what the session holds. With prose it is the talk: code, paths and the content of tool calls "
    "are replaced, apart from well-known names. With outline, conversation or everything it also holds your code and "
    "the paths inside your project. Code which is public elsewhere can identify its author, even in an anonymous "
    "donation.",
    "The maintainers may publish the redacted session in an open dataset under CC-BY-SA-4.0, which anyone can copy. "
    "It is given for studying how AI assistants behave: not for profiling donors, for psychological or sentiment "
    "analysis of them, for judging their work, or for finding out who they are.",
    "Redaction is automatic and can miss things, so read the redacted session before you send it. In every scope, "
    "your way of writing, what the work was about and the times of your messages stay in. So may your project's "
    "name, unless you scrub it.",
    "A name, email address or institute that you give is removed from the session and sent to the collection's "
    "maintainers. Your name is credited in public only if you ask for that. Your email address and institute are not "
    "published.",
    "You can withdraw a donation, which keeps it out of later releases. A release that is already published, and "
    "copies that others have made, cannot be called back.",
)


@dataclass(frozen=True)
class Statement:
    """One box for the donor to tick."""

    id: str
    text: str


STATEMENTS = (
    Statement("rights", "I own this session or have the right to donate it."),
    Statement(
        "confidentiality",
        "It holds no client-confidential material, nothing under an NDA, and no private details of other people.",
    ),
    Statement("review", "I ran redaction on it, and will have reviewed the result before I send it."),
    Statement("licence", "I release the redacted session under CC-BY-SA-4.0."),
)

_MAX_IDENTITY = 200


def tidy_identity(identity: Identity) -> Identity:
    """Each part on one line: a second line would escape the filter that keeps identity out of a release."""
    parts = [printable(" ".join(part.split())) for part in astuple(identity)]
    if any(len(part) > _MAX_IDENTITY for part in parts):
        raise BadInput(f"A name, email address or institute is over {_MAX_IDENTITY} characters.", "Shorten it.")
    return Identity(*parts)


def email_fault(email: str) -> str:
    """Why the maintainers could not write to it. Giving none is no fault."""
    usable = not email.strip() or re.fullmatch(r"[^\s@]+@[^\s@.]+(\.[^\s@.]+)+", email.strip())
    return "" if usable else "That is not an email address."


def check_email(email: str) -> None:
    if fault := email_fault(email):
        raise BadInput(fault, "Give one like name@example.org, or leave it out.")

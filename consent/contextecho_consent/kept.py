"""What this machine remembers of a donor and of each session that they agreed to give. None of it is ever sent."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from contextecho_consent.stored import read_versioned
from contextecho_schemas import BadInput, Identity
from contextecho_schemas.files import write_json
from contextecho_schemas.folders import state_dir

FORMAT_VERSION = 1
_DETAILS = "donor.json"


@dataclass(frozen=True)
class Credit:
    identity: Identity = field(default_factory=Identity)
    public: bool = False

    @property
    def named(self) -> bool:
        return self.public and bool(self.identity.name.strip())


@dataclass(frozen=True)
class Kept:
    """One session's file. A bundle is known here by its session's digest."""

    source: str = ""
    credit: Credit | None = None  # None until the donor has said anything about it
    choices: dict[str, Any] = field(default_factory=dict, repr=False)  # the review's, which alone reads them
    current: tuple[str, ...] = ()  # the bundles that were made under these choices
    outdated: tuple[str, ...] = ()  # and those made before the donor took more out

    def save(self, session_id: str, state_folder: Path | None = None) -> None:
        write_json(kept_path(session_id, state_folder), {"format_version": FORMAT_VERSION, **asdict(self)})


def kept_dir(state_folder: Path | None = None) -> Path:
    return state_dir(state_folder) / "choices"


def kept_path(session_id: str, state_folder: Path | None = None) -> Path:
    """`session_id` is a manifest's `source_session_id`. Only its letters and digits are trusted to name a file."""
    return kept_dir(state_folder) / f"session-{''.join(filter(str.isalnum, session_id))[:64]}.json"


def load_kept(session_id: str, state_folder: Path | None = None) -> Kept:
    """A damaged file raises, since going on without it would send what the donor took out."""
    path = kept_path(session_id, state_folder)
    return _read(path) if path.is_file() else Kept()


def all_kept(state_folder: Path | None = None) -> Iterator[Kept]:
    """Those that can be read, last written first."""
    for path in sorted(kept_dir(state_folder).glob("session-*.json"), key=lambda p: p.stat().st_mtime, reverse=True):
        with suppress(BadInput, OSError):
            yield _read(path)


def _read(path: Path) -> Kept:
    remedy = "It held your choices for this session. Delete it, and repeat your terms and drops."
    stored = read_versioned(path, "kept", FORMAT_VERSION, remedy)
    credit = stored["credit"] and Credit(Identity(**stored["credit"]["identity"]), stored["credit"]["public"])
    return Kept(stored["source"], credit, stored["choices"], tuple(stored["current"]), tuple(stored["outdated"]))


def donor_details(state_folder: Path | None = None) -> Identity:
    """The name, email and institute last given for credit. They only spare retyping, so a damaged file is ignored."""
    try:
        return Identity(**read_versioned(kept_dir(state_folder) / _DETAILS, "donor", FORMAT_VERSION, ""))
    except (BadInput, OSError):
        return Identity()


def keep_donor_details(identity: Identity, state_folder: Path | None = None) -> None:
    """One donation without details does not erase them."""
    identity = with_known_institute(identity, state_folder)
    if identity not in (Identity(), donor_details(state_folder)):
        write_json(kept_dir(state_folder) / _DETAILS, {"format_version": FORMAT_VERSION, **asdict(identity)})


def with_known_institute(identity: Identity, state_folder: Path | None = None) -> Identity:
    """With the institute that was last given beside this email. It is to be removed from a session, and not sent."""
    known = donor_details(state_folder)
    same_donor = identity.email and identity.email.casefold() == known.email.casefold()
    return replace(identity, institute=identity.institute or known.institute) if same_donor else identity


def overlaid(identity: Identity, on: Identity) -> Identity:
    """Each part that is empty in `identity` is taken from `on`."""
    return Identity(identity.name or on.name, identity.email or on.email, identity.institute or on.institute)


def email_fault(email: str) -> str:
    """Why the maintainers could not write to it. Giving none is no fault."""
    usable = not email.strip() or re.fullmatch(r"[^\s@]+@[^\s@.]+(\.[^\s@.]+)+", email.strip())
    return "" if usable else "That is not an email address."


def check_email(email: str) -> None:
    if fault := email_fault(email):
        raise BadInput(fault, "Give one like name@example.org, or leave it out.")

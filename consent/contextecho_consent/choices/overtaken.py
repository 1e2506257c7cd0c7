"""Whether a bundle still does all that its donor has chosen. They may have taken more out since, in any session."""

from __future__ import annotations

import re
from functools import lru_cache
from pathlib import Path

from contextecho_consent.bundle import SESSION_FILE, Bundle
from contextecho_consent.choices.entries import BundleNote
from contextecho_consent.choices.store import DONOR, Store
from contextecho_consent.choices.values import Choices, merged
from contextecho_schemas import Blocked
from contextecho_schemas.files import sha256_of


def check_latest(bundle: Bundle, state_folder: Path | None = None) -> None:
    if is_overtaken(
        Store(state_folder), bundle.manifest.source_session_id, bundle.sha256, bundle.folder / SESSION_FILE
    ):
        raise Blocked(
            "This bundle was made before you took more out of the session.",
            "Nothing was sent. Submit the later bundle, or prepare the session again.",
        )


def is_overtaken(store: Store, session_id: str, sha256: str, file: Path) -> bool:
    """`file` is where the bundle's session lies, if it is still there."""
    entry = store.session(session_id)
    note = entry.bundles.get(sha256, BundleNote())
    now = merged(*(store.read(key).choices for key in (DONOR, entry.project) if key), entry.choices)
    applied = entry.agreed if entry.agreed and sha256 == next(reversed(entry.bundles), "") else Choices()
    terms = now.minus(applied).minus(Choices(note.terms_ignored)).terms
    return note.outdated or bool(terms and file.is_file() and _holds_any(file, sha256, terms))


@lru_cache(maxsize=4096)
def _holds_any(file: Path, sha256: str, terms: tuple[str, ...]) -> bool:
    """Few files need parsing: a term's longest run of plain letters stands in the bytes of any that has the term."""
    from contextecho_redaction.edit.scrubber import Scrubber

    clues = {
        max(re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", t).lower()), key=len, default="") for t in terms
    }
    with file.open("rb") as lines:
        if not any(clue.encode() in line for line in map(bytes.lower, lines) for clue in clues):
            return False
    return sha256_of(file) == sha256 and bool(Scrubber(terms).found_in_session(file))

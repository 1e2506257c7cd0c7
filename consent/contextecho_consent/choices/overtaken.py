"""Whether a bundle still does all that its donor has chosen. They may have taken more out since, in any session."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from contextecho_consent.bundle import SESSION_FILE, Bundle
from contextecho_consent.choices.allowed import check_policy
from contextecho_consent.choices.comparing import loosened
from contextecho_consent.choices.entries import BundleNote
from contextecho_consent.choices.store import Store
from contextecho_consent.choices.values import Choices, merged
from contextecho_schemas import Blocked, Scope
from contextecho_schemas.files import sha256_of


def check_latest(bundle: Bundle, state_folder: Path | None = None) -> None:
    store, session_id = Store(state_folder), bundle.manifest.source_session_id
    check_policy(bundle, store)
    entry = store.session(session_id)
    own = entry.choices
    since = Choices(drops=own.drops, origins=own.origins, cuts=own.cuts, tier=own.tier, scope=own.scope)
    unapplied = entry.agreed and entry.unfinished and any(loosened(since, replace(entry.agreed, keep=(), harmless=())))
    if unapplied or is_overtaken(store, session_id, bundle.sha256, bundle.folder / SESSION_FILE):
        raise Blocked(
            "This bundle was made before you took more out of the session.",
            "Nothing was sent. Submit the later bundle, or prepare the session again.",
        )


def is_overtaken(store: Store, session_id: str, sha256: str, file: Path) -> bool:
    """`file` is where the bundle's session lies, if it is still there."""
    entry = store.read(key := store.session_key(session_id))
    note = entry.bundles.get(sha256, BundleNote())
    now = merged(store.shared(entry.project), entry.choices)
    applied = entry.agreed if entry.agreed and sha256 == next(reversed(entry.bundles), "") else Choices()
    terms = now.minus(applied).minus(Choices(note.terms_ignored)).terms + applied.minus(now).harmless
    said_no = not note.despite_no and any(store.read(one).own_code is False for one in (entry.project, key) if one)
    holds_code = applied.scope not in (None, Scope.PROSE)
    return (
        note.outdated or (said_no and holds_code) or bool(terms and file.is_file() and _holds_any(file, sha256, terms))
    )


@lru_cache(maxsize=4096)
def _holds_any(file: Path, sha256: str, terms: tuple[str, ...]) -> bool:
    from contextecho_redaction.render.scrubber import Scrubber

    return sha256_of(file) == sha256 and bool(Scrubber(terms).found_in_session(file))

"""What a donation's replacement is made from."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from contextecho_consent import source_session_id
from contextecho_consent.bundle import require_prompt
from contextecho_consent.choices import Store
from contextecho_discovery import Session, is_there, summarize
from contextecho_relay_client import Receipt
from contextecho_relay_client.donations import check_replaceable, sent_copy
from contextecho_schemas import BadInput


@dataclass(frozen=True)
class Chosen:
    session: Session
    replaces: Receipt | None = None
    sent_copy: Path | None = None  # to start from, in the place of the session


def replacement_for(receipt: Receipt, listed: Callable[[], Iterable[Session]]) -> Chosen:
    """The session itself if every choice behind the donation is still known, and otherwise what was sent."""
    check_replaceable(receipt)
    store, session_id = Store(receipt.state_folder), receipt.source_session_id
    paths = [path for path in map(Path, store.session(session_id).paths.values()) if is_there(path)]
    paths = paths[::-1] or [s.path for s in listed() if source_session_id(s.path, store.state_folder) == session_id]
    entry = store.open(paths[0]).entry if paths else None
    note = entry and entry.bundles.get(receipt.sha256)
    same_lines = entry and entry.agreed and entry.agreed.with_subagents == entry.choices.with_subagents
    copy = None if entry and note and note.records and same_lines and not entry.by_line else sent_copy(receipt)
    if not (source := paths[0] if paths else copy):
        raise BadInput("That session is no longer on this machine.", "You can still withdraw the donation.")
    require_prompt(copy or source)
    return Chosen(summarize(source), receipt, copy)

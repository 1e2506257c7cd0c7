"""What a donor who comes back has not given yet, and how they gave last time."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from enum import Enum

from contextecho_consent.choices import Entry, Store
from contextecho_consent.lineage import source_session_id
from contextecho_discovery import Session
from contextecho_donate.core.past import Past, ReceiptsBySession, receipts_by_session
from contextecho_relay_client import Receipt
from contextecho_relay_client.receipt import new_turns, outgrown
from contextecho_relay_client.states import NOT_RECEIVED, REJECTED
from contextecho_schemas import DonateError


class Standing(Enum):
    NEW = "new"
    GROWN = "grown"
    HARDLY_GROWN = "hardly grown"  # a relay with the usual settings would refuse it
    GIVEN = "given"
    WITHDRAWN = "withdrawn"
    REJECTED = "rejected"

    @property
    def has_more(self) -> bool:
        """Than was donated. What was withdrawn or rejected is given again only by name."""
        return self in (Standing.NEW, Standing.GROWN, Standing.HARDLY_GROWN)


class Given:
    """What this machine has donated."""

    def __init__(self, store: Store, receipts: ReceiptsBySession | None = None) -> None:
        self._store, self._receipts = store, receipts or receipts_by_session(store.state_folder)

    def __bool__(self) -> bool:
        return any(not some[0].is_set for some in self._receipts.get().values())

    def past(self, session: Session, *, moved: bool = False) -> Past:
        """By its path. With `moved`, a session that this does not know is also looked for by how it begins."""
        if not (self or self._store.folder.is_dir()):
            return Past(Entry(), ())
        session_id = source_session_id(session.path, self._store.state_folder)
        past = Past.known_as(session_id, self._store.session(session_id), self._receipts)
        if moved and self and not past.given:
            levels = self._store.open(session.path)
            if (past := Past.of(levels, self._receipts)).given:
                levels.update(lambda entry: entry)  # which notes the new path
        return past

    def standing(self, session: Session, *, moved: bool = False) -> Standing:
        """One whose choices cannot be read counts as new: opening it says what is wrong."""
        given: list[Receipt] = []
        with suppress(DonateError, OSError):
            given = [receipt for receipt in self.past(session, moved=moved).given if receipt.state != NOT_RECEIVED]
        if not given:
            return Standing.NEW
        last = next((receipt for receipt in given if receipt.is_open and receipt.state != REJECTED), None)
        if last is not given[0]:
            return Standing.REJECTED if given[0].state == REJECTED else Standing.WITHDRAWN
        if not new_turns(session, last):
            return Standing.GIVEN
        return Standing.GROWN if outgrown(last, session.turns, 0) else Standing.HARDLY_GROWN

    def last_relay(self) -> str:
        arrived = (one for one in self._newest_first() if not one.hub_repo and not one.in_doubt)
        return next((receipt.destination for receipt in arrived), "")

    def was_named_in(self, projects: Iterable[str]) -> bool:
        """Whether the last donation of all, and the last of each of these projects, has public credit."""
        wanted = set(projects)
        for receipt in self._newest_first():
            if receipt.is_open and (project := self._store.session(receipt.source_session_id).project) in wanted:
                wanted.remove(project)
                if not receipt.credit.named:
                    return False
            if not wanted:
                return self._newest_first()[0].credit.named
        return False

    def _newest_first(self) -> list[Receipt]:
        every = (receipt for some in self._receipts.get().values() for receipt in some if not receipt.is_set)
        return sorted(every, key=lambda receipt: receipt.submitted_utc, reverse=True)

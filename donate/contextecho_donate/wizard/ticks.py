"""Which sessions of the list are ticked, and which may be."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from contextecho_consent.choices import Store
from contextecho_discovery import Session
from contextecho_donate.core.returning import Given, Standing
from contextecho_redaction.policy import Policies
from contextecho_schemas import BadInput, DonateError
from contextecho_schemas.text import counted, one_line

MOST_TICKED = 100  # each keeps two files open, and macOS allows 256


class Ticks:
    """Sessions go by their numbers in the list."""

    def __init__(self, store: Store, given: Given) -> None:
        self.ticked: tuple[int, ...] = ()
        self.offered: set[int] = set()  # ticked without being asked, whether or not they still are
        self._store, self._given, self._lock = store, given, threading.Lock()

    def offer(self, number: int, session: Session, policies: Policies) -> None:
        """Tick it if it is good, and new or grown, unless the donor has once unticked it."""
        with suppress(DonateError, OSError):
            if (
                session.usefulness != "short"
                and len(self.ticked) < MOST_TICKED
                and policies.of(session.folders).allows_sending
                and self._given.standing(session, moved=True) in (Standing.NEW, Standing.GROWN)
                and not self._given.past(session).entry.unticked
            ):
                with self._lock:
                    self.offered.add(number)
                    self.ticked = (*dict.fromkeys((*self.ticked, number)),)

    def add(self, numbers: Sequence[int]) -> None:
        """Of too many, the first are ticked."""
        with self._lock:
            ticked = [*dict.fromkeys((*self.ticked, *numbers))]
            self.ticked = tuple(ticked[:MOST_TICKED])
        if ticked[MOST_TICKED:]:
            raise BadInput(f"Up to {MOST_TICKED} sessions go in one pass.", "The others can follow in the next.")

    def remove(self, numbers: Sequence[int]) -> None:
        with self._lock:
            self.ticked = tuple(number for number in self.ticked if number not in numbers)

    def remember(self, session: Session, *, unticked: bool) -> None:
        with suppress(DonateError, OSError):  # at worst it is offered again
            self._store.open(session.path).update(lambda entry: replace(entry, unticked=unticked))

    def in_words(self, sessions: Sequence[Session]) -> str:
        """Of those that were ticked unasked."""
        projects = Counter(sessions[number].project for number in self.ticked if number in self.offered)
        if not projects:
            return ""
        named = [f"{one_line(name, 24) or 'no project'} {count}" for name, count in projects.most_common(4)]
        more = [counted(len(projects) - 4, "more project")] * (len(projects) > 4)
        what = counted(projects.total(), "good session") + ", new or grown," * bool(self._given)
        return f"{what} {'are' if projects.total() > 1 else 'is'} ticked: {', '.join([*named, *more])}."

"""The session list. Rows can be read while the scan is still adding them."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from contextecho_consent.bundle import require_prompt
from contextecho_consent.choices import Store
from contextecho_discovery import Session, Unreadable, places, scan_sessions, summarize
from contextecho_discovery.listing import WHY_NONE
from contextecho_discovery.projects import is_one_project, project_of
from contextecho_donate.core.background import Problem
from contextecho_donate.core.returning import Given
from contextecho_donate.views.session_row import USEFULNESS, Row, agent_name, row_of
from contextecho_donate.wizard.scanning import Scanning
from contextecho_donate.wizard.ticks import Ticks
from contextecho_redaction.policy import Policies, policy_for
from contextecho_redaction.settings import set_never_send
from contextecho_relay_client import donated
from contextecho_schemas import BadInput, DonateError
from contextecho_schemas.text import one_line

FIRST_ROWS, ROWS_A_PAGE = 12, 100
SUGGESTED = "suggested"  # what was ticked unasked, by project, and then the rest by date

SORTS: dict[str, Callable[[Session], Any]] = {
    SUGGESTED: lambda session: (session.day, session.started),
    "date": lambda session: (session.day, session.started),
    "title": lambda session: session.title.casefold(),
    "project": lambda session: session.project.casefold(),
    "agent": lambda session: session.agent,
    "turns": lambda session: session.turns,
    "compactions": lambda session: session.compactions,
    "size": lambda session: session.bytes,
    "usefulness": lambda session: (list(USEFULNESS).index(session.usefulness), session.turns),
}


@dataclass(frozen=True)
class Listing:
    rows: tuple[Row, ...]
    matching: int
    found: int
    scanning: bool
    skipped: tuple[str, ...]
    looked_in: tuple[str, ...]
    ticked: tuple[int, ...]
    offer: str
    why_none: str = WHY_NONE


class Catalog:
    """Screens name a session by its id, so a path never has to travel with a request."""

    def __init__(self, state_folder: Path) -> None:
        self.scanning = False
        self.credentials = Scanning(self.sessions, state_folder)
        self._store = Store(state_folder)
        self._sessions: list[Session] = []
        self._ids: dict[Path, int] = {}
        self._skipped: list[str] = []
        self._lock = threading.Lock()
        self._closed = False
        self.given = Given(self._store)
        self._ticks = Ticks(self._store, self.given)
        self._shown = threading.Event()
        self._thread = threading.Thread(target=self._scan, daemon=True)

    def scan(self) -> None:
        self.scanning = self.credentials.whole_machine = True
        self._thread.start()

    def close(self) -> None:
        self._closed = True
        self.credentials.close()
        self._shown.set()
        if self._thread.is_alive():
            self._thread.join(2)  # so that the counts so far are cached

    def add(self, session: Session) -> int:
        with self._lock:
            number = self._ids.setdefault(session.path, len(self._sessions))
            self._sessions[number : number + 1] = [session]
        return number

    def open(self, typed: str) -> int:
        """A path as a person pastes it: perhaps quoted, perhaps from their home folder."""
        name = typed.strip().strip("'\"")
        if not name or "\0" in name:
            raise BadInput("No file was named.", "Give the path of a session, as `contextecho-donate list` shows it.")
        try:
            path = Path(name).expanduser().absolute()
        except RuntimeError:
            raise BadInput(f"There is no file at {name}.", "Check the path.") from None
        require_prompt(path)
        return self.add(summarize(path))

    def session(self, number: int) -> Session:
        if not 0 <= number < len(self._sessions):
            raise BadInput("That session is not in the list.")
        return self._sessions[number]

    @property
    def ticked(self) -> tuple[int, ...]:
        """Those that are to be donated together."""
        return self._ticks.ticked

    def ticked_sessions(self) -> list[Session]:
        return sorted(map(self.session, self.ticked), key=self._offered_first)

    def tick(self, numbers: list[int], wanted: bool) -> None:
        """A tick that the donor takes from an offered session stays away in later runs too."""
        known, policies = [number for number in numbers if 0 <= number < len(self._sessions)], Policies()
        for number in self._ticks.offered.intersection(known):
            self._ticks.remember(self._sessions[number], unticked=not wanted)
        if wanted:
            self._ticks.add([n for n in known if policies.of(self._sessions[n].folders).allows_sending])
        else:
            self._ticks.remove(known)

    def untick(self, paths: Collection[Path]) -> None:
        """Those that have been sent."""
        self._ticks.remove(numbers := [self._ids[path] for path in paths if path in self._ids])
        self._ticks.offered.difference_update(numbers)

    def never_send(self, number: int, wanted: bool) -> None:
        """Put that session's project on the settings' list, or take off it whatever stands for the session."""
        session = self.session(number)
        project, listed = project_of(session.folder), policy_for(session.folders).listed_as
        if wanted and not is_one_project(project):
            raise BadInput("That session has no project of its own.")
        with self._store.locked():
            if wanted:
                set_never_send(lambda projects: [*dict.fromkeys((*projects, project))])
            elif listed:
                set_never_send(lambda projects: [one for one in projects if one not in listed])
        policies = Policies()
        self._ticks.remove([n for n in self.ticked if not policies.of(self._sessions[n].folders).allows_sending])

    def sessions(self) -> list[Session]:
        return self._sessions[:]

    def all_sessions(self) -> list[Session]:
        """Waits for the scan to end."""
        self._shown.set()
        if self._thread.is_alive():
            self._thread.join()
        return self.sessions()

    def listing(
        self, query: str = "", sort: str = SUGGESTED, descending: bool = True, limit: int = ROWS_A_PAGE
    ) -> Listing:
        if sort not in SORTS:
            raise BadInput("The list cannot be sorted by that.")
        scanning, sessions, words = self.scanning, self.sessions(), query.casefold().split()
        matching = [session for session in sessions if all(word in _searched(session) for word in words)]
        matching.sort(key=SORTS[sort], reverse=descending)
        if sort == SUGGESTED:
            matching.sort(key=self._offered_first)
        looked_in = tuple(f"{one_line(str(folder), 300)} ({agent})" for agent, folder in places())
        rows = self._rows(matching[:limit])
        if rows:
            self._shown.set()
        skipped, offer = tuple(self._skipped), self._ticks.in_words(self._sessions)
        return Listing(rows, len(matching), len(sessions), scanning, skipped, looked_in, self.ticked, offer)

    def _offered_first(self, session: Session) -> tuple[bool, str]:
        offered = self._ids.get(session.path) in self._ticks.offered
        return not offered, session.project.casefold() * offered

    def _rows(self, sessions: list[Session]) -> tuple[Row, ...]:
        try:
            given = donated(sessions, state_folder=self._store.state_folder)
        except DonateError:  # "My donations" explains a damaged receipt; it must not hide the sessions
            given = {}
        has_draft, policies, standing = self._store.has_draft, Policies(), self.given.standing
        return tuple(
            row_of(self._ids[s.path], s, given.get(s.path), standing(s), policies.of(s.folders), has_draft(s.path))
            for s in sessions
        )

    def _scan(self) -> None:
        try:
            policies = Policies()
            for found in scan_sessions():
                if self._closed:
                    break
                if isinstance(found, Unreadable):
                    self._skipped.append(one_line(found.reason, 300))
                    continue
                self._ticks.offer(number := self.add(found), found, policies)
                if number == FIRST_ROWS:
                    self._shown.wait(1)  # let the screen start up and draw these, with the processor to itself
        except (DonateError, OSError) as error:
            self._skipped.append(Problem.of(error).cause)
        finally:
            self.scanning = False


def _searched(session: Session) -> str:
    parts = session.title, session.project, agent_name(session), session.model, session.day, session.usefulness
    return " ".join(parts).casefold()

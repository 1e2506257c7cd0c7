"""The policy that one session is under, kept up to date while the session grows and the files are edited."""

from __future__ import annotations

import time
from contextlib import suppress
from pathlib import Path

from contextecho_discovery import Session, open_session, summarize
from contextecho_redaction.policy import Policy, policy_for
from contextecho_schemas import DonateError

_FRESH_SECONDS = 2


class Limits:
    def __init__(self, listed: Session | None = None) -> None:
        """A row of the list saves reading the session, unless that has changed."""
        self.folders: tuple[str, ...] = ()
        self._sizes: dict[Path, int] = {}
        self._read: tuple[float, Policy] | None = None
        if listed:
            self._note(listed)

    def include(self, folders: tuple[str, ...]) -> None:
        self.folders, self._read = tuple(dict.fromkeys((*self.folders, *folders))), None

    def follow(self, source: Path, *, again: bool = False) -> None:
        """Add the folders of this session. With `again`, also those that it has reached since it was last read."""
        with suppress(DonateError, OSError):  # its redaction says what is wrong
            if source not in self._sizes or (again and self._sizes[source] != open_session(source).size):
                self._sizes[source] = -1
                self._note(summarize(source))

    def _note(self, session: Session) -> None:
        self._sizes[session.path] = session.bytes
        self.include(session.folders)

    @property
    def policy(self) -> Policy:
        """A screen asks many times a second, and gets what was read a moment ago."""
        known = self._read
        return known[1] if known and time.monotonic() - known[0] < _FRESH_SECONDS else self.read_again()

    def read_again(self) -> Policy:
        policy = policy_for(self.folders)
        self._read = time.monotonic(), policy
        return policy

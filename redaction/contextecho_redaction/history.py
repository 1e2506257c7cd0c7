"""What the donor's other sessions show to be private. Only keyed digests of it are stored."""

from __future__ import annotations

import os
import secrets
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import msgspec

from contextecho_discovery import alone, open_session
from contextecho_discovery.inventory import Inventory, Revision
from contextecho_redaction.analysis import analyse
from contextecho_redaction.donor.knowledge import Knowledge
from contextecho_redaction.kinds import Kind
from contextecho_redaction.options import Options
from contextecho_redaction.prose.vocabulary import is_public
from contextecho_redaction.records.workers import Pool, workers_for
from contextecho_redaction.values.digests import KINDS, Digests
from contextecho_redaction.values.spellings import Where, forms_of
from contextecho_redaction.words.lexicon import is_known, is_wordy, name_words
from contextecho_schemas import BadInput, DonateError, Progress, unwatched
from contextecho_schemas.files import private_folder, write_bytes
from contextecho_schemas.folders import cache_dir

CACHE_VERSION = 1
"""Raise this when the rules find more. A cache of another version is made again."""

MOST_OF_A_KIND = 500
"""In one session. More are a table of customers, whose names the rules find wherever that is printed."""

_EVERYWHERE = (Where.WORD, Where.WHOLE, Where.ANYWHERE)


@dataclass
class _Stored:
    format_version: int
    key: bytes
    sessions: dict[bytes, tuple[Revision, bytes]]  # by the digests of their paths, which hold names too


class History:
    """The sessions on this machine, and those that are included. Several threads can share it."""

    def __init__(self) -> None:
        self._included: list[Path] = []
        self._lock = threading.Lock()
        self._known: tuple[int, Digests] | None = None

    def include(self, session: Path) -> None:
        self._included.append(Path(os.path.abspath(alone(session))))

    def digests(self, session: Path, progress: Progress | None) -> Digests:
        """For redacting `session`. It reads those that have changed since they were last read."""
        while not self._lock.acquire(timeout=0.2):
            (progress or unwatched)("Waiting for your other sessions to be read", 0, 0)
        try:
            if not self._known or self._known[0] != len(self._included):
                own = Path(os.path.abspath(alone(session)))
                skipped = None if self._included[1:] else own
                self._known = len(self._included), _refreshed(self._sessions(own), skipped, progress or unwatched)
            return self._known[1]
        finally:
            self._lock.release()

    def _sessions(self, own: Path) -> dict[Path, Revision]:
        found = Inventory.of_this_machine().sessions
        for path in dict.fromkeys([own, *self._included]):
            with suppress(DonateError, OSError):  # its own redaction will say what is wrong
                agent = open_session(path).agent
                found |= {one: agent.revision(one) for one in (path, *agent.subagents(path))}
        return found


def _refreshed(sessions: dict[Path, Revision], skipped: Path | None, progress: Progress) -> Digests:
    """What sessions that are gone showed is forgotten. `skipped` is about to be read anyway."""
    stored = _load()
    blank, count = Digests(stored.key), len(stored.sessions)
    names = {path: blank.digest(ascii(path)) for path in sessions}
    stored.sessions = {name: stored.sessions[name] for name in names.values() if name in stored.sessions}
    revisions = {name: revision for name, (revision, _) in stored.sessions.items()}
    changed = [path for path in sessions if path != skipped and revisions.get(names[path]) != sessions[path]]
    done, size = 0, sum(sessions[path][1] for path in changed)
    try:
        with Pool(workers_for(size) if changed[1:] else 1) as pool:
            for path, entries in zip(changed, pool.map(_Read(blank), changed), strict=True):
                stored.sessions[names[path]] = sessions[path], entries
                progress("Reading your other sessions for what to remove", done := done + sessions[path][1], size)
    finally:  # what was read before a cancel is not read again
        if done or len(stored.sessions) != count:
            with suppress(DonateError, OSError):
                private_folder(_path().parent)
                write_bytes(_path(), msgspec.msgpack.encode(stored))
    return Digests(stored.key, b"".join(entries for _, entries in stored.sessions.values()))


def _path() -> Path:
    return cache_dir() / "private-digests.msgpack"


def _load() -> _Stored:
    with suppress(OSError, msgspec.DecodeError):
        if (stored := msgspec.msgpack.decode(_path().read_bytes(), type=_Stored)).format_version == CACHE_VERSION:
            return stored
    return _Stored(CACHE_VERSION, secrets.token_bytes(32), {})


@dataclass(frozen=True)
class _Read:
    """The job for one session."""

    digests: Digests

    def __call__(self, path: Path) -> bytes:
        options = Options(name_model=False)
        try:
            knowledge = analyse(open_session(path), options, None, Pool(1)).weighed(options)
        except (BadInput, OSError):
            return b""
        return self.digests.packed(_spellings(knowledge))


def _spellings(knowledge: Knowledge) -> Iterator[tuple[Kind, str]]:
    """Of what was found with strong evidence, those that cannot be everyday words."""
    for kind in KINDS:
        for value in islice(knowledge.values(kind), MOST_OF_A_KIND):
            forms: Iterable[str] = (
                form.text
                for form in forms_of(kind, value, knowledge.is_a_word)
                if form.where in _EVERYWHERE and not form.lead and not form.trail
            )
            yield from ((kind, text) for text in forms if _is_telling(kind, text))


def _is_telling(kind: Kind, text: str) -> bool:
    if kind.is_credential:
        return len(text) >= 8 and not is_wordy(text) and not text.isdigit()
    if len(text) < (4 if text.isascii() else 2) or is_known(text) or is_public(text):
        return False
    return kind in (Kind.PERSON, Kind.DONOR) or not is_wordy(text) or (" " not in text and len(name_words(text)) > 2)

"""Finds many fixed strings in one pass, ignoring case."""

from __future__ import annotations

import threading
from functools import cached_property, lru_cache

import hyperscan
from ahocorasick_rs import AhoCorasick

from contextecho_redaction.words.lexicon import fold

_WORTH_COMPILING = 200_000
"""Hyperscan is several times faster, but must compile first: it takes over after this many characters."""

_TOO_MANY_TO_COMPILE = 30_000


class Literals:
    def __init__(self, needles: list[str]) -> None:
        """`needles` are folded."""
        self._needles = needles
        self._searched = 0
        self._threads = threading.local()

    def find(self, text: str) -> list[tuple[int, int, int]]:
        """Every occurrence, overlapping ones too: the needle's number, its start and its end, in one order."""
        self._searched += len(text)
        if self._searched < _WORTH_COMPILING or not text.isascii() or len(self._needles) > _TOO_MANY_TO_COMPILE:
            return sorted(self._automaton.find_matches_as_indexes(fold(text), overlapping=True))
        return self.find_in_bytes(text.encode())

    def find_in_bytes(self, data: bytes) -> list[tuple[int, int, int]]:
        """The same for needles of ASCII, with offsets in bytes."""
        found: list[tuple[int, int, int]] = []
        needles = self._needles

        def note(number: int, _start: int, end: int, _flags: int, _context: object) -> None:
            found.append((number, end - len(needles[number]), end))

        try:
            scratch = self._threads.scratch
        except AttributeError:
            scratch = self._threads.scratch = hyperscan.Scratch(self._database)
        self._database.scan(data, note, scratch=scratch)
        found.sort()
        return found

    @cached_property
    def _automaton(self) -> AhoCorasick:
        return AhoCorasick(self._needles)

    @cached_property
    def _database(self) -> hyperscan.Database:
        return _compiled(tuple(self._needles))


@lru_cache(maxsize=2)
def _compiled(needles: tuple[str, ...]) -> hyperscan.Database:
    """A worker is sent the same needles for the rewrite and again for the audit."""
    database = hyperscan.Database()
    database.compile(
        expressions=[needle.encode("utf-8", "replace").replace(b"\0", b"\xff") for needle in needles],
        ids=list(range(len(needles))),
        flags=hyperscan.HS_FLAG_CASELESS,
        literal=True,
    )
    return database

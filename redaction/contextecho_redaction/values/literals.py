"""Finds many fixed strings in one pass, ignoring case."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from functools import cached_property, lru_cache

import hyperscan
from ahocorasick_rs import AhoCorasick, Implementation

from contextecho_redaction.words.lexicon import fold

_WORTH_COMPILING = 200_000
"""Hyperscan is several times faster, but must compile first: it takes over after this many characters."""

_MANY = 30_000
"""Beyond this many needles, an automaton of them all would take hundreds of megabytes. It holds their starts alone."""
_START = 7


class Literals:
    def __init__(self, needles: list[str]) -> None:
        """`needles` are folded."""
        self._needles = needles
        self._searched = 0
        self._threads = threading.local()

    def find(self, text: str) -> list[tuple[int, int, int]]:
        """Every occurrence, overlapping ones too: the needle's number, its start and its end, in one order."""
        if len(self._needles) > _MANY:
            return sorted(self._by_their_starts(fold(text)))
        self._searched += len(text)
        if self._searched < _WORTH_COMPILING or not text.isascii():
            return sorted(self._automaton.find_matches_as_indexes(fold(text), overlapping=True))
        return self.find_in_bytes(text.encode())

    def find_in_bytes(self, data: bytes) -> list[tuple[int, int, int]]:
        """The same for needles of ASCII, with offsets in bytes."""
        if len(self._needles) > _MANY:
            return sorted(self._by_their_starts(data.lower().decode("latin-1")))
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

    def _by_their_starts(self, text: str) -> Iterator[tuple[int, int, int]]:
        automaton, lengths, numbers = self._starts
        for which, start, _ in automaton.find_matches_as_indexes(text, overlapping=True):
            for length in lengths[which]:
                if start + length <= len(text) and (number := numbers.get(text[start : start + length])) is not None:
                    yield number, start, start + length

    @cached_property
    def _starts(self) -> tuple[AhoCorasick, list[tuple[int, ...]], dict[str, int]]:
        lengths: dict[str, tuple[int, ...]] = {}
        for needle in self._needles:
            if len(needle) not in (known := lengths.get(needle[:_START], ())):
                lengths[needle[:_START]] = (*known, len(needle))
        automaton = AhoCorasick(list(lengths), implementation=Implementation.NoncontiguousNFA, store_patterns=False)
        return automaton, list(lengths.values()), {needle: number for number, needle in enumerate(self._needles)}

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

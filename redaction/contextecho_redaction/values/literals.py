"""Finds many fixed strings in one pass, ignoring case."""

from __future__ import annotations

import threading
from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache
from itertools import groupby

import hyperscan
from ahocorasick_rs import AhoCorasick, BytesAhoCorasick, Implementation

from contextecho_redaction.words.characters import character_offsets, fold, folded_beyond_ascii

_WORTH_COMPILING = 1000
"""Hyperscan is several times faster, but must compile first: it takes over after this many bytes for each needle."""

_MANY = 30_000
"""Beyond this many needles, an automaton of them all would take hundreds of megabytes. It holds their starts alone."""
_START = 6


Occurrence = tuple[int, int, str]
"""Its start, its end and the needle."""


class Literals:
    def __init__(self, needles: Collection[str]) -> None:
        """`needles` are folded. Give very many as a set or a dict, which is then not copied."""
        self._needles = needles
        self._searched = 0
        self._threads = threading.local()

    def find(self, text: str) -> list[Occurrence]:
        """Every occurrence, overlapping ones too, in order."""
        if len(self._needles) > _MANY:
            return sorted(set(self._by_their_starts(fold(text))))
        data = folded_beyond_ascii(text)
        if not (ends := self._ends(data)):
            return []
        if len(data) != len(text):
            characters = character_offsets(data, {end for _, end in ends})
            ends = [(number, characters[end]) for number, end in ends]
        return self._ending_at(ends)

    def find_in_bytes(self, data: bytes) -> list[Occurrence]:
        """The same for needles of ASCII, with offsets in bytes."""
        if len(self._needles) > _MANY:
            return sorted(self._by_their_starts(data.lower().decode("latin-1")))
        return self._ending_at(self._ends(data))

    def _ending_at(self, ends: list[tuple[int, int]]) -> list[Occurrence]:
        needles = self._numbered
        return sorted([(end - len(needles[number]), end, needles[number]) for number, end in ends])

    def _ends(self, data: bytes) -> list[tuple[int, int]]:
        self._searched += len(data)
        if self._searched < _WORTH_COMPILING * (100 + len(self._needles)):
            found = self._automaton.find_matches_as_indexes(data.lower(), overlapping=True)
            return [(number, end) for number, _, end in found]
        ends: list[tuple[int, int]] = []
        try:
            scratch = self._threads.scratch
        except AttributeError:
            scratch = self._threads.scratch = hyperscan.Scratch(self._database)
        self._database.scan(data, lambda number, _start, end, _flags, _: ends.append((number, end)), scratch=scratch)
        return ends

    def _by_their_starts(self, text: str) -> Iterator[Occurrence]:
        automaton, lengths = self._starts
        for which, start, _ in automaton.find_matches_as_indexes(_encodable(text), overlapping=True):
            for length in lengths[which]:
                if start + length <= len(text) and (piece := text[start : start + length]) in self._needles:
                    yield start, start + length, piece

    @cached_property
    def _starts(self) -> tuple[AhoCorasick, list[tuple[int, ...]]]:
        """With the lengths of the needles that have each start. The starts are never all in memory at once."""
        lengths: list[tuple[int, ...]] = []
        shared: dict[tuple[int, ...], tuple[int, ...]] = {}  # most starts have the same few lengths

        def starts() -> Iterator[str]:
            for start, needles in groupby(sorted(self._needles), lambda needle: needle[:_START]):
                lengths.append(shared.setdefault(own := tuple({len(needle) for needle in needles}), own))
                yield _encodable(start)

        return AhoCorasick(starts(), implementation=Implementation.NoncontiguousNFA, store_patterns=False), lengths

    @cached_property
    def _numbered(self) -> tuple[str, ...]:
        return tuple(self._needles)

    @cached_property
    def _automaton(self) -> BytesAhoCorasick:
        return BytesAhoCorasick([needle.encode("utf-8", "surrogatepass") for needle in self._needles])

    @cached_property
    def _database(self) -> hyperscan.Database:
        database = hyperscan.Database()
        database.compile(
            expressions=[needle.encode("utf-8", "surrogatepass").replace(b"\0", b"\xff") for needle in self._needles],
            ids=list(range(len(self._needles))),
            flags=hyperscan.HS_FLAG_CASELESS,
            literal=True,
        )
        return database


def _encodable(text: str) -> str:
    """Half a surrogate pair, as in output that was cut inside an emoji, becomes a question mark."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


_shared = lru_cache(maxsize=4)(Literals)


def literals_of(needles: Collection[str]) -> Literals:
    """A worker is sent the same needles for the rewrite, the audit and each edit. Very many are too large to keep."""
    return Literals(needles) if len(needles) > _MANY else _shared(tuple(needles))

"""Finds many fixed strings in one pass, ignoring case."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Iterable
from functools import cached_property, lru_cache
from typing import Any

import hyperscan
from ahocorasick_rs import AhoCorasick, BytesAhoCorasick, Implementation

from contextecho_redaction.words.characters import character_offsets, fold, folded_beyond_ascii

_WORTH_COMPILING = 1000
"""Hyperscan is several times faster, but must compile first: it takes over after this many bytes for each needle."""

MANY = 30_000
"""Beyond this many needles, an automaton of them all would take hundreds of megabytes. It holds their endings alone."""
_END = 6


Occurrence = tuple[int, int, str]
"""Its start, its end and the needle."""


class Literals:
    def __init__(self, needles: Collection[str]) -> None:
        """`needles` are folded. Give very many as a set."""
        self._needles = needles
        self._searched = 0
        self._threads = threading.local()

    def find(self, text: str) -> list[Occurrence]:
        """Every occurrence, overlapping ones too, in order."""
        if len(self._needles) > MANY:
            return self._endings.find(fold(text), self._needles.__contains__)
        data = folded_beyond_ascii(text)
        if not (ends := self._ends(data)):
            return []
        if len(data) != len(text):
            characters = character_offsets(data, {end for _, end in ends})
            ends = [(number, characters[end]) for number, end in ends]
        return self._ending_at(ends)

    def find_in_bytes(self, data: bytes) -> list[Occurrence]:
        """The same for needles of ASCII, with offsets in bytes."""
        if len(self._needles) > MANY:
            return self._endings.find(data.lower().decode("latin-1"), self._needles.__contains__)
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

    @cached_property
    def _endings(self) -> Endings:
        return Endings(self._needles)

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


class Endings:
    """The last characters of very many needles. The spellings of a name, and the addresses at a host, share theirs."""

    def __init__(self, needles: Iterable[str] = ()) -> None:
        self._lengths: dict[str, tuple[int, ...]] = {}
        self._shared: dict[tuple[int, ...], tuple[int, ...]] = {}  # most endings have the same few lengths
        for needle in needles:
            self.add(needle)

    def __getstate__(self) -> dict[str, Any]:
        return {"_lengths": self._lengths, "_shared": self._shared}

    def add(self, needle: str) -> None:
        if len(needle) not in (known := self._lengths.get(ending := _encodable(needle[-_END:]), ())):
            self._lengths[ending] = self._shared.setdefault(own := tuple(sorted((*known, len(needle)))), own)
            vars(self).pop("_automaton", None)

    def find(self, text: str, is_a_needle: Callable[[str], bool]) -> list[Occurrence]:
        """In a folded text."""
        plain = _encodable(text)
        return sorted(
            (end - length, end, piece)
            for _, start, end in self._automaton.find_matches_as_indexes(plain, overlapping=True)
            for length in self._lengths[plain[start:end]]
            if length <= end and is_a_needle(piece := text[end - length : end])
        )

    @cached_property
    def _automaton(self) -> AhoCorasick:
        return AhoCorasick(self._lengths, implementation=Implementation.NoncontiguousNFA, store_patterns=False)


def _encodable(text: str) -> str:
    """Half a surrogate pair, as in output that was cut inside an emoji, becomes a question mark."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


literals_of = lru_cache(maxsize=4)(Literals)
"""A worker is sent the same needles for the rewrite, the audit and each edit."""

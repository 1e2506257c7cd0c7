"""The texts that a matcher searches for, each with what it stands for, in little memory."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from hashlib import blake2b
from struct import Struct
from typing import Any
from zlib import crc32

from contextecho_redaction.kinds import Kind
from contextecho_redaction.values import literals
from contextecho_redaction.values.spellings import Where
from contextecho_redaction.words.characters import fold

Care = tuple[Kind, Where, int, int]
"""A needle's kind, where it may stand, and its lead and trail."""

Meanings = list[tuple[Care, str]]
"""For one needle: each care, with the value that it then stands for."""

_DERIVED = ("_search", "_of_the_found")
_BUCKETS = 1 << 14
_NUMBERS = Struct("<HI")  # of a care and of a value


class Needles:
    """A name has some thirty spellings, so a table of customers has millions: too many to be an object each.

    A needle is looked up by its digest, in a bucket of bytes. Past `literals.MANY`, no more than its ending is kept.
    """

    def __init__(self) -> None:
        self.texts: list[str] | None = []
        """None once they are too many."""
        self._endings = literals.Endings()
        self._buckets: defaultdict[int, bytearray] = defaultdict(bytearray)
        self._cares: list[Care] = []
        self._values: list[str] = []

    def __bool__(self) -> bool:
        return bool(self._buckets)

    def __contains__(self, needle: str) -> bool:
        place, digest = _addressed(needle)
        return digest in self._buckets.get(place, b"")

    def __getstate__(self) -> dict[str, Any]:
        return {name: part for name, part in vars(self).items() if name not in _DERIVED}

    def add(self, value: str, needles: Iterable[tuple[str, Care]]) -> None:
        """`needles` are folded. Of two values with the same needle and care, the first is kept."""
        self._values.append(value)
        for needle, care in needles:
            if care not in self._cares:
                self._cares.append(care)
            place, digest = _addressed(needle)
            bucket = self._buckets[place]
            if digest not in bucket:
                self._note(needle)
            elif any(care == other for other, _ in self.meanings(needle)):
                continue
            bucket += digest + _NUMBERS.pack(self._cares.index(care), len(self._values) - 1)
        for name in _DERIVED:
            vars(self).pop(name, None)

    def meanings(self, needle: str) -> Meanings:
        place, digest = _addressed(needle)
        numbers = map(_NUMBERS.unpack_from, self._buckets.get(place, b"").split(digest)[1:])
        return [(self._cares[care], self._values[value]) for care, value in numbers]

    def find(self, text: str) -> Iterator[tuple[int, int, Meanings]]:
        """Every occurrence, overlapping ones too, in order."""
        found = self._endings.find(fold(text), self.__contains__) if self.texts is None else self._search.find(text)
        return ((start, end, self._of_the_found(needle)) for start, end, needle in found)

    @cached_property
    def _of_the_found(self) -> Callable[[str], Meanings]:
        return lru_cache(maxsize=4096)(self.meanings)

    def _note(self, needle: str) -> None:
        if self.texts is None:
            self._endings.add(needle)
            return
        self.texts.append(needle)
        if len(self.texts) > literals.MANY:
            self._endings, self.texts = literals.Endings(self.texts), None

    @cached_property
    def _search(self) -> literals.Literals:
        return literals.literals_of(tuple(self.texts or ()))


def _addressed(needle: str) -> tuple[int, bytes]:
    """Its bucket and its digest there, which are the same in every process."""
    data = needle.encode("utf-8", "surrogatepass")
    return crc32(data) % _BUCKETS, blake2b(data, digest_size=7).digest()

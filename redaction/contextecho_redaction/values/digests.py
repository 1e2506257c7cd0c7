"""Finds values in a text from their keyed digests alone, so that a list of them can be stored."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from struct import Struct

from contextecho_redaction.kinds import Kind
from contextecho_redaction.values.literals import Literals
from contextecho_redaction.words.characters import fold

_ENTRY = Struct("<8s8sHHB")
"""Digests of a spelling's longest word and of all of it, where that word begins, its length, and its kind."""

KINDS = (
    *(Kind.TOKEN, Kind.BEARER, Kind.CREDENTIAL, Kind.HOME, Kind.USER, Kind.MACHINE),
    *(Kind.DONOR, Kind.PERSON, Kind.PROJECT, Kind.ORGANISATION),
)
"""Those that are the same in every session. Their order is stored."""

_LONGEST = 500
_WORD = re.compile(r"[A-Za-z0-9]+|[^\W_A-Za-z0-9]+")
_PART = re.compile(r"[A-Z]?[a-z]{3,}|[^\W\d_A-Za-z]{2,}")
_APART = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))


@dataclass(frozen=True)
class Digests:
    key: bytes = b""
    entries: bytes = b""

    def packed(self, spellings: Iterable[tuple[Kind, str]]) -> bytes:
        entries = []
        for kind, text in spellings:
            if len(text := fold(text)) <= _LONGEST and (words := _WORD.findall(text)):
                word = max(words, key=len)
                digests = self.digest(word), self.digest(text)
                entries.append(_ENTRY.pack(*digests, text.index(word), len(text), KINDS.index(kind)))
        return b"".join(dict.fromkeys(entries))

    def found_in(self, text: str) -> Iterator[tuple[Kind, str]]:
        """Each as the text spells it, in the order of first sight."""
        table = _by_word(self.entries)
        wanted = {word: known for word in _words_of(text) if (known := table.get(self.digest(word)))}
        tried: set[tuple[str, bytes]] = set()
        for start, _, word in Literals(wanted).find(text) if wanted else ():
            for digest, lead, length, kind in wanted[word]:
                if (piece := text[start - lead : start - lead + length], digest) not in tried:
                    tried.add((piece, digest))
                    if self.digest(fold(piece)) == digest:
                        yield KINDS[kind], piece

    def digest(self, text: str) -> bytes:
        return blake2b(text.encode("utf-8", "surrogatepass"), key=self.key, digest_size=8).digest()


@lru_cache(maxsize=1)
def _by_word(entries: bytes) -> dict[bytes, list[tuple[bytes, int, int, int]]]:
    table: dict[bytes, list[tuple[bytes, int, int, int]]] = {}
    for entry in dict.fromkeys(_ENTRY.iter_unpack(entries)):
        table.setdefault(entry[0], []).append(entry[1:])
    return table


def _words_of(text: str) -> set[str]:
    """With the parts of identifiers, as in KovadureClient."""
    plain = text.replace("\\n", " ").encode("utf-8", "replace").translate(_APART)
    runs = b" ".join(run for run in set(plain.split()) if len(run) <= _LONGEST).decode()
    return set(fold(" ".join([*_WORD.findall(runs), *_PART.findall(runs)])).split())

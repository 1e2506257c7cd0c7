"""What the rules found in each distinct text of a chunk. They depend on nothing else, so no text is read twice."""

from __future__ import annotations

import pickle

from xxhash import xxh3_64_intdigest

from contextecho_redaction.text.spans import Span
from contextecho_redaction.words.characters import utf8

MOST_BYTES = 8 << 20


class Scans:
    """A text is known by its digest, so none is held. Between passes, they are kept packed."""

    def __init__(self, *packed: bytes) -> None:
        self.known: dict[int, tuple[Span, ...]] = {}
        for one in filter(None, packed):
            self.known |= pickle.loads(one)
        self._earlier = len(self.known)

    def packed(self) -> bytes:
        """Those that were added since it was made."""
        return pickle.dumps(dict([*self.known.items()][self._earlier :]), pickle.HIGHEST_PROTOCOL)


class Kept(list[bytes]):
    """Each chunk's packed scans, as far as memory stays flat. A chunk without them is simply scanned again."""

    _size = 0

    def add(self, packed: bytes) -> None:
        self._size += len(packed)
        self.append(packed if self._size < MOST_BYTES else b"")


def digest_of(text: str) -> int:
    return xxh3_64_intdigest(utf8(text))

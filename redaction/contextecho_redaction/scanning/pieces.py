"""A text file in pieces that overlap, so that no secret lies across a cut and no file is in memory whole."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

_PIECE = 1 << 19
_OVERLAP = 1 << 14  # more than the longest private key


class Piece(NamedTuple):
    """What begins in `own` is this piece's to count. The rest is its neighbours'."""

    before: bytes
    own: bytes
    after: bytes
    line: int  # on which `own` begins


def pieces_of(blocks: Iterable[bytes]) -> Iterator[Piece]:
    before = held = b""
    line = 1
    for block in blocks:
        held += block
        start = 0
        while len(held) - start > _PIECE + _OVERLAP:
            end = held.rfind(b"\n", start + _PIECE - _OVERLAP, start + _PIECE) + 1 or start + _PIECE
            yield Piece(before, held[start:end], held[end : end + _OVERLAP], line)
            line += held.count(b"\n", start, end)
            before, start = held[end - _OVERLAP : end], end
        held = held[start:]
    yield Piece(before, held, b"", line)

"""A file in pieces of about two megabytes: the unit of work, and all of a session that is in memory at once."""

from __future__ import annotations

import hashlib
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice

from contextecho_discovery.lines import Lines
from contextecho_discovery.source import Loaded
from contextecho_schemas import Progress, unwatched

CHUNK_BYTES = 2 << 20

Chunk = list[bytes]


def batched(lines: Iterable[bytes], counts: Iterable[int] = ()) -> Iterator[Chunk]:
    """The first chunks have those numbers of lines, so that they match those of an earlier pass."""
    lines = iter(lines)
    yield from (list(islice(lines, count)) for count in counts)
    chunk: Chunk = []
    size = 0
    for line in lines:
        chunk.append(line)
        size += len(line) + 200  # many short lines cost more than their bytes
        if size >= CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def chunks_of(
    lines: Lines | Loaded, stage: str, progress: Progress | None, counts: Iterable[int] = ()
) -> Iterator[Chunk]:
    report = progress or unwatched
    report(stage, 0, lines.size)
    for chunk in batched(lines, counts):
        yield chunk
        report(stage, min(lines.position, lines.size), lines.size)


def digest_of(chunk: Chunk) -> bytes:
    digest = hashlib.sha256()
    for line in chunk:
        digest.update(line)
    return digest.digest()


def checksum_of(chunk: Chunk) -> int:
    """Several times quicker, and enough to notice a client that rewrites its file."""
    checksum = 0
    for line in chunk:
        checksum = zlib.crc32(line, checksum)
    return checksum

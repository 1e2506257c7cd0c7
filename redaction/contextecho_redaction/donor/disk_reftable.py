"""Refs and reflogs in git's reftable format, which only git 2.45 and later can read."""

from __future__ import annotations

import io
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from contextecho_discovery.local_files import LARGEST, bytes_of, text_of

TABLES, BLOCKS = 20, 100


@dataclass
class Reftable:
    refs: dict[str, str] = field(default_factory=dict)  # each with its hash, if it has one
    logged: list[tuple[str, str, str]] = field(default_factory=list)  # a hash, a name and an address


def reftable_in(*folders: Path) -> Reftable:
    """A table that is damaged or cut short gives what comes before that place."""
    found = Reftable()
    for folder in dict.fromkeys(folders):
        for name in text_of(folder, "reftable/tables.list").split()[-TABLES:]:
            with suppress(IndexError, OverflowError, zlib.error):
                _read(bytes_of(folder, f"reftable/{name}"), found)
    return found


def _read(table: bytes, found: Reftable) -> None:
    size = 32 if table[4] == 2 and table[24:28] == b"s256" else 20
    for kind, block, end in islice(_blocks(table), BLOCKS):
        key = b""
        while block.tell() < end:
            shared, rest = _number(block), _number(block)
            key, form = key[:shared] + block.read(rest >> 3), rest & 7
            if kind == b"r":
                _number(block)  # when it was changed
                value = block.read(_number(block) if form == 3 else form * size)
                found.refs[key.decode("utf-8", "replace")] = "" if form == 3 else value[:size].hex()
            elif form:
                found.logged.append((block.read(2 * size)[size:].hex(), _text(block), _text(block)))
                _ = _number(block), block.read(2), _text(block)  # its time, zone and message


def _blocks(table: bytes) -> Iterator[tuple[bytes, io.BytesIO, int]]:
    """The records of each block of refs or logs, and where they end. The first block's length counts the header."""
    start, at = 0, 28 if table[4] == 2 else 24
    while (kind := table[at : at + 1]) in (b"r", b"g", b"i", b"o"):
        length = int.from_bytes(table[at + 1 : at + 4], "big") - (at + 4 - start)
        if length <= 0:
            return
        body, rest = table[at + 4 : at + 4 + length], table[at + 4 + length :]
        if kind == b"g":
            packed = zlib.decompressobj()
            body, rest = packed.decompress(table[at + 4 :], min(length + 1, LARGEST)), packed.unused_data
        if kind in b"rg":
            yield kind, io.BytesIO(body), len(body) - 2 - 3 * int.from_bytes(body[-2:], "big")
        start = at = len(table) - len(rest.lstrip(b"\0"))


def _number(block: io.BytesIO) -> int:
    number = -1
    for _ in range(10):
        byte = block.read(1)[0]
        number = (number + 1) << 7 | byte & 0x7F
        if byte < 0x80:
            break
    return number


def _text(block: io.BytesIO) -> str:
    return block.read(_number(block)).decode("utf-8", "replace")

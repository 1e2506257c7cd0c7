"""A transcript's lines as UTF-8 bytes, whatever it was packed with or saved as."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import json
import lzma
import os
import re
import stat
import zlib
from collections.abc import Callable, Iterator
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import IO, BinaryIO

from contextecho_discovery.cursor import Cursor, trimmed
from contextecho_schemas import BadInput
from contextecho_schemas.errors import explain_os_error

MAX_LINE_BYTES = 256 << 20
MAX_FILE_BYTES = 32 << 30
MAX_UNPACK_RATIO = 100
"""No transcript packs this well; an archive built to exhaust time or the disk does."""

_SPARE_BYTES, _SPARE_PIECES = 32 << 20, 200_000
"""So much may come out beyond that ratio. Pieces, which are lines and JSON values, cost more time than their bytes."""

_BLOCK, _ZIP_READ = 1 << 20, 1 << 12
_INDENTED = re.compile(rb"(?:\xef\xbb\xbf)?[\s\0]*(?:(?:```|#|//).*\n\s*){0,50}[{\[][ \t\r]*\n")
_DATABASE = re.compile(r"(?i)\.(?:db|sqlite3?|vscdb(?:\.backup)?)(?:-wal|-shm|-journal)?$")
_ZSTD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")
_OTHER_FORMATS = (
    b"\x89PNG",
    b"%PDF-",
    b"\xff\xd8\xff",
    b"GIF8",
    b"\x7fELF",
    b"SQLite format",
    b"\x37\x7f\x06",  # SQLite's log
    b"7z\xbc\xaf",
    b"{\\rtf",
)
_CONTROL = bytes([*range(1, 9), *range(14, 27), *range(28, 32)])


class NotText(BadInput):
    """A picture, a database, an archive of several files or the like."""


class Lines:
    """Iterates over a file's non-blank lines. `position` and `size` count bytes on the disk, for progress."""

    def __init__(self, path: Path, tap: Callable[[bytes], object] | None = None) -> None:
        """`tap` is given every block as it is read: the file's own bytes, unless it is packed."""
        self.path = path
        self.packed = False
        self._tap = tap
        self.position = 0
        try:
            facts = path.stat()
        except FileNotFoundError:
            raise BadInput(f"There is no file at {path}.", "`contextecho-donate list` shows your sessions.") from None
        except OSError as error:
            raise explain_os_error(error, f"read {path}") from error
        if not stat.S_ISREG(facts.st_mode):
            what = "a folder" if stat.S_ISDIR(facts.st_mode) else "not a regular file"
            raise BadInput(f"{path} is {what}.", "Name one session file; `contextecho-donate list` shows them.")
        if _DATABASE.search(os.path.realpath(path)):  # not opened to make sure, as an agent's may hold sign-ins
            raise NotText(f"{path} is a database.", "Name one session; `contextecho-donate list` shows them.")
        self.size = facts.st_size
        if self.size > MAX_FILE_BYTES:
            raise self._too_large()

    def __iter__(self) -> Iterator[bytes]:
        return (line for _, line in self.numbered())

    def numbered(self) -> Iterator[tuple[int, bytes]]:
        """An editor's "format document" is undone: indented records, alone or in one array, become a line each.

        Those have no number, and get 0.
        """
        blocks = self.blocks()
        head = next(blocks)
        if _INDENTED.match(head):
            yield from ((0, line) for line in self.cursor(chain([head], blocks)).lines())
        else:
            yield from filter(itemgetter(1), enumerate(map(trimmed, self._split(chain([head], blocks))), 1))

    def cursor(self, blocks: Iterator[bytes]) -> Cursor:
        return Cursor(blocks, MAX_LINE_BYTES, self._too_long)

    def blocks(self) -> Iterator[bytes]:
        """The text in pieces, at least one. Raises `NotText` in place of the first."""
        head = next(blocks := self.blocks_as_saved())
        old_mac = b"\n" not in head and b"\r" in head
        for block in chain([head], blocks):
            yield block.replace(b"\r", b"\n") if old_mac else block

    def blocks_as_saved(self) -> Iterator[bytes]:
        """With the file's own line ends."""
        try:
            with self.path.open("rb", buffering=_BLOCK) as file:
                yield from self._as_utf8(self._unpacked(file))
        except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
            raise self._broken_archive() from error
        except OSError as error:
            raise explain_os_error(error, f"read {self.path}") if error.errno else self._broken_archive() from error

    def _unpacked(self, file: BinaryIO) -> Iterator[bytes]:
        unpacked = self._archive_blocks(file)
        self.packed = unpacked is not None
        total = spare_bytes = spare_pieces = 0
        for block in unpacked or _blocks(file):
            total += len(block)
            self.position = file.tell()
            if total > MAX_FILE_BYTES:
                raise self._too_large()
            if total > MAX_UNPACK_RATIO * self.position:
                spare_bytes += len(block)
                spare_pieces += len(block) - len(block.translate(None, b"\n\r{,"))
                if spare_bytes > _SPARE_BYTES or spare_pieces > _SPARE_PIECES:
                    raise self._out_of_proportion()
            if self._tap:
                self._tap(block)
            yield block

    def _archive_blocks(self, file: BinaryIO) -> Iterator[bytes] | None:
        magic = file.read(6)
        file.seek(0)
        if magic.startswith(b"\x1f\x8b"):
            return _blocks(gzip.GzipFile(fileobj=file))
        if magic.startswith(b"BZh"):
            return _blocks(bz2.BZ2File(file))
        if magic.startswith(b"\xfd7zXZ"):
            return _blocks(lzma.LZMAFile(file))
        if magic.startswith(b"PK\x03\x04"):
            return self._zip_blocks(file)
        return self._zstd_blocks(file) if _ZSTD.match(magic) else None

    def _zip_blocks(self, file: BinaryIO) -> Iterator[bytes]:
        """zipfile unpacks all that it has read at once, so it is given little. Of bzip2, even that can be gigabytes."""
        import zipfile

        try:
            archive = zipfile.ZipFile(file)
            members = [m for m in archive.infolist() if not m.is_dir() and not m.filename.startswith("__MACOSX/")]
            if len(members) != 1 or members[0].flag_bits & 1:
                raise NotText(f"{self.path} is locked or does not hold exactly one file.", "Unpack the session first.")
            if (member := members[0]).compress_type == zipfile.ZIP_BZIP2:
                member.compress_type, member.file_size = zipfile.ZIP_STORED, member.compress_size
                del member.CRC  # it is that of the text, which bzip2 checks too
                yield from _blocks(bz2.BZ2File(archive.open(member)))
            else:
                parts = _blocks(archive.open(member), _ZIP_READ)
                yield from iter(lambda: b"".join(islice(parts, _BLOCK // _ZIP_READ)), b"")
        except NotImplementedError:
            raise BadInput(f"{self.path} is packed in a way that cannot be read.", "Unpack it first.") from None
        except zipfile.BadZipFile as error:
            raise self._broken_archive() from error

    def _zstd_blocks(self, file: BinaryIO) -> Iterator[bytes]:
        """zstandard's file reader takes a cut frame for a clean end, so frames are followed by hand."""
        import zstandard

        frame = None
        try:
            while packed := file.read(1024):  # 1 kB unpacks to at most 33 MB
                while packed:
                    frame = frame or zstandard.ZstdDecompressor().decompressobj()
                    yield frame.decompress(packed)
                    packed, frame = (frame.unused_data, None) if frame.eof else (b"", frame)
        except zstandard.ZstdError as error:
            raise self._broken_archive() from error
        if frame:
            raise self._broken_archive()

    def _as_utf8(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        head = b""
        while len(head) < 4096 and (block := next(blocks, None)) is not None:
            head += block
        encoding = json.detect_encoding(head)
        if not encoding.startswith("utf-8"):
            decoder = codecs.getincrementaldecoder(encoding)("replace")
            head = decoder.decode(head).encode()
            blocks = (decoder.decode(block).encode() for block in blocks)
        if _is_binary(head[:8192]):
            raise NotText(f"{self.path} is not a text file.", "Give a session or a text file.")
        yield head
        yield from blocks

    def _split(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        pending: list[bytes] = []
        length = 0
        for block in blocks:
            lines = io.BytesIO(block).readlines()  # several times as fast as split()
            rest = lines.pop() if lines and not block.endswith(b"\n") else b""
            if lines:
                lines[0] = b"".join([*pending, lines[0]])
                pending, length = [], 0
                yield from lines
            pending.append(rest)
            length += len(rest)
            if length > MAX_LINE_BYTES:
                raise self._too_long()
        yield b"".join(pending)

    def _broken_archive(self) -> BadInput:
        return BadInput(f"The archive {self.path} is cut short or damaged.", "Copy it again, or unpack what you can.")

    def _too_long(self) -> BadInput:
        return BadInput(
            f"{self.path} has a message or a line longer than {MAX_LINE_BYTES >> 20} MiB.",
            "Remove it from a copy of the file, and use the copy.",
        )

    def _too_large(self) -> BadInput:
        return BadInput(f"{self.path} is or unpacks to over {MAX_FILE_BYTES >> 30} GiB.", "Use a copy of part of it.")

    def _out_of_proportion(self) -> BadInput:
        return BadInput(
            f"{self.path} unpacks to over {MAX_UNPACK_RATIO} times its size, as no session does.",
            "If you trust it, unpack it yourself and use that copy.",
        )


def _blocks(file: IO[bytes] | io.BufferedIOBase, size: int = 0) -> Iterator[bytes]:
    return iter(lambda: file.read(size or _BLOCK), b"")


def _is_binary(head: bytes) -> bool:
    text = head.replace(b"\x00", b"")
    controls = len(text) - len(text.translate(None, _CONTROL))
    return head.startswith(_OTHER_FORMATS) or head[257:262] == b"ustar" or controls > 0.03 * len(text)

"""A transcript's lines as UTF-8 bytes, whatever it was packed with or saved as."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import json
import lzma
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from contextecho_schemas import BadInput
from contextecho_schemas.errors import explain_os_error

MAX_LINE_BYTES = 256 << 20
MAX_FILE_BYTES = 32 << 30
MAX_UNPACK_RATIO = 2000
"""No transcript packs this well; an archive built to exhaust the disk does. Checked past `MAX_LINE_BYTES`."""

_BLOCK = 1 << 20
_PADDING = b" \t\r\n\x00\x0b\x0c\x1a"
_ZSTD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")
_OTHER_FORMATS = (
    b"\x89PNG",
    b"%PDF-",
    b"\xff\xd8\xff",
    b"GIF8",
    b"\x7fELF",
    b"SQLite format",
    b"7z\xbc\xaf",
    b"{\\rtf",
)
_CONTROL = bytes([*range(1, 9), *range(14, 27), *range(28, 32)])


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
        self.size = facts.st_size
        if self.size > MAX_FILE_BYTES:
            raise self._too_large()

    def __iter__(self) -> Iterator[bytes]:
        try:
            with self.path.open("rb", buffering=_BLOCK) as file:
                yield from _one_per_record(self._split(self._as_utf8(self._unpacked(file))))
        except (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, gzip.BadGzipFile) as error:
            raise self._broken_archive() from error
        except OSError as error:
            raise explain_os_error(error, f"read {self.path}") if error.errno else self._broken_archive() from error

    def _unpacked(self, file: BinaryIO) -> Iterator[bytes]:
        magic = file.read(6)
        file.seek(0)
        opened = None if _ZSTD.match(magic) else self._opened(file, magic)
        self.packed = id(opened) != id(file)
        blocks = _blocks(opened) if opened else self._zstd_blocks(file)
        total = 0
        for block in blocks:
            total += len(block)
            self.position = file.tell()
            if total > MAX_FILE_BYTES or total > max(MAX_LINE_BYTES, MAX_UNPACK_RATIO * self.position):
                raise self._too_large()
            if self._tap:
                self._tap(block)
            yield block

    def _opened(self, file: BinaryIO, magic: bytes) -> io.BufferedIOBase:
        opened: object = file
        if magic.startswith(b"\x1f\x8b"):
            opened = gzip.GzipFile(fileobj=file)
        elif magic.startswith(b"BZh"):
            opened = bz2.BZ2File(file)
        elif magic.startswith(b"\xfd7zXZ"):
            opened = lzma.LZMAFile(file)  # noqa: SIM115 - it only wraps `file`, which the caller closes
        elif magic.startswith(b"PK\x03\x04"):
            archive = zipfile.ZipFile(file)
            members = [m for m in archive.infolist() if not m.is_dir() and not m.filename.startswith("__MACOSX/")]
            if len(members) != 1 or members[0].flag_bits & 1:
                raise BadInput(f"{self.path} is locked or does not hold exactly one file.", "Unpack the session first.")
            try:
                opened = archive.open(members[0])
            except NotImplementedError:
                raise BadInput(f"{self.path} is packed in a way that cannot be read.", "Unpack it first.") from None
        assert isinstance(opened, io.BufferedIOBase)
        return opened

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
            raise BadInput(f"{self.path} is not a text file.", "Name a session's .jsonl file.")
        old_mac = b"\n" not in head and b"}\r{" in head
        for block in chain([head], blocks):
            yield block.replace(b"\r", b"\n") if old_mac else block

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
                raise BadInput(
                    f"{self.path} has a line longer than {MAX_LINE_BYTES >> 20} MiB.",
                    "Remove that line from a copy of the file, and use the copy.",
                )
        yield b"".join(pending)

    def _broken_archive(self) -> BadInput:
        return BadInput(f"The archive {self.path} is cut short or damaged.", "Copy it again, or unpack what you can.")

    def _too_large(self) -> BadInput:
        return BadInput(
            f"{self.path} is over {MAX_FILE_BYTES >> 30} GiB, or unpacks to over {MAX_UNPACK_RATIO} times its size.",
            "Use a plain copy of part of it.",
        )


def _blocks(file: io.BufferedIOBase) -> Iterator[bytes]:
    return iter(lambda: file.read(_BLOCK), b"")


def _is_binary(head: bytes) -> bool:
    text = head.replace(b"\x00", b"")
    controls = len(text) - len(text.translate(None, _CONTROL))
    return head.startswith(_OTHER_FORMATS) or head[257:262] == b"ustar" or controls > 0.03 * len(text)


def _trimmed(line: bytes) -> bytes:
    # Files joined end to end carry a byte-order mark in the middle.
    return line.strip(_PADDING).removeprefix(codecs.BOM_UTF8).lstrip(_PADDING)


def _one_per_record(lines: Iterator[bytes]) -> Iterator[bytes]:
    """Drop blank lines, and undo an editor's "format document": indented records, alone or in one array."""
    first = next((line for line in lines if _trimmed(line)), b"")
    if _trimmed(first) not in (b"{", b"["):
        yield from filter(None, map(_trimmed, chain([first], lines)))
        return
    parts: list[bytes] = []
    closer, length = b"", 0
    for line in chain([first.removeprefix(codecs.BOM_UTF8)], lines):
        text = _trimmed(line)
        if parts:
            parts.append(text)
            length += len(text)
            if line.startswith(closer) or length > MAX_LINE_BYTES:
                yield b"".join(parts).rstrip(b",")
                parts = []
        elif text == b"{":
            parts, closer, length = [text], line[: line.index(b"{")] + b"}", 0
        elif text not in (b"", b"[", b"]"):
            yield text.rstrip(b",")
    if parts:
        yield b"".join(parts)

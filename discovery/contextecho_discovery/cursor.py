"""Takes JSON values out of a stream one at a time, in any layout. A damaged value ends where the next one begins."""

from __future__ import annotations

import codecs
import json
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from contextecho_schemas import BadInput

_PADDING = b" \t\r\n\x00\x0b\x0c\x1a"
_GAP = re.compile(r"(?:[\s\x00\x1a,]+|\xef\xbb\xbf)*", re.ASCII)
_BRACKET = re.compile(r"\[(?=\s*[{\]])|\[(?=[ \t\r]*\n)|\]", re.ASCII)
_INDENT = re.compile(r"[ \t]*")
_LINE_END = re.compile(r"(?=\n)")
_FIRST_TRY, _AHEAD, _BEHIND = 1 << 14, 1 << 16, 1 << 8
_LONGEST_WORD = len("-Infinity")
_find_end = json.JSONDecoder(strict=False, parse_int=len, parse_float=len, object_pairs_hook=len).raw_decode
"""It keeps nothing of what it parses."""


def trimmed(line: bytes) -> bytes:
    # Files joined end to end carry a byte-order mark in the middle.
    return line.strip(_PADDING).removeprefix(codecs.BOM_UTF8).lstrip(_PADDING)


class Value(NamedTuple):
    text: bytes
    whole: bool

    def line(self) -> bytes:
        return b"".join(map(trimmed, self.text.split(b"\n"))).rstrip(b",")


class Cursor:
    """Holds one value at a time, as Latin-1, so that a character is a byte. It steps over white space and commas."""

    def __init__(self, blocks: Iterator[bytes], longest: int, too_long: Callable[[], BadInput]) -> None:
        self._blocks, self._longest, self._too_long = blocks, longest, too_long
        self._text, self._at = "", 0

    def at_end(self) -> bool:
        while True:
            self._at += len(self._match(_GAP))
            if len(self._text) - self._at >= _AHEAD or not self._read_more():
                return self._at == len(self._text)

    def take(self, pattern: re.Pattern[str]) -> bytes:
        """What comes next, if it is short and fits."""
        return b"" if self.at_end() else self._cut(self._at + len(self._match(pattern)))

    def value(self) -> Value:
        self.at_end()
        size = _FIRST_TRY
        while True:
            ahead = self._text[self._at : self._at + size]  # an error takes time by all the text that precedes it
            try:
                return Value(self._cut(self._at + _find_end(ahead)[1]), whole=True)
            except json.JSONDecodeError as error:
                if error.pos < len(ahead) - _LONGEST_WORD and not error.msg.startswith("Unterminated"):
                    break
                if len(ahead) == size:
                    size *= 8
                elif not self._read_more():
                    return Value(self._cut(len(self._text)), whole=False)
            except RecursionError:
                break
        indent = self._match(_INDENT, self._text.rfind("\n", max(0, self._at - _BEHIND), self._at) + 1)
        closer_or_next = re.compile(rf"\n{indent}\}}|(?=\n[ \t]{{0,{len(indent)}}}[{{\]])")
        return Value(self._until(closer_or_next), whole=False)

    def lines(self) -> Iterator[bytes]:
        """All that is left: each object, alone or in an array, as one line, and any other line as it is."""
        while not self.at_end():
            if self._text.startswith("{", self._at):
                yield self.value().line()
            elif not self.take(_BRACKET):
                yield trimmed(self._until(_LINE_END)).rstrip(b",")

    def _until(self, end: re.Pattern[str]) -> bytes:
        while not (found := end.search(self._text, self._at)):
            if not self._read_more():
                return self._cut(len(self._text))
        return self._cut(found.end())

    def _match(self, pattern: re.Pattern[str], at: int | None = None) -> str:
        return found[0] if (found := pattern.match(self._text, self._at if at is None else at)) else ""

    def _cut(self, end: int) -> bytes:
        if end - self._at > self._longest:
            raise self._too_long()
        start, self._at = self._at, end
        return self._text[start:end].encode("latin-1")

    def _read_more(self) -> bool:
        """As much again as is held, so that a long value is parsed only a few times."""
        held = len(self._text) - self._at
        if held > max(self._longest, _AHEAD):
            raise self._too_long()
        more = bytearray()
        for block in self._blocks:
            more += block
            if len(more) > min(held, max(0, self._longest - held)):
                break
        if more:
            behind = min(self._at, _BEHIND)
            self._text, self._at = self._text[self._at - behind :] + more.decode("latin-1"), behind
        return bool(more)

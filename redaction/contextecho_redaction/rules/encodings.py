"""Base64 and hex as tools print them: in one run, folded over lines, or dumped in columns."""

from __future__ import annotations

import base64
import binascii
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import GUTTER

_HEX_OF_TEXT = re.compile(r"(?:[2-7][0-9a-fA-F]|0[9aAdD])+")
_BREAK = r"""["']?[ +\\.]{0,3}\r?\n"""
_LINE = r"(?P<line>[A-Za-z0-9+/_-]++={0,2})"
_NEXT_LINE = rf"""{_BREAK}(?:[ \t]*+|{GUTTER})(?:\+ )?["']?{_LINE}(?=["']|[ +\\.]{{0,3}}\r?$|(?<==)|<)"""
_LINE_ABOVE = rf"""(?r){_LINE}{_BREAK}{GUTTER}["']?"""

_BYTE = "[0-9a-fA-F]{2}"
_LETTER = "[2-7][0-9a-fA-F]"
DUMP_TRIGGERS = (
    rf"(?:{_LETTER}[ ,:-] ?(?:00 )?){{5}}{_LETTER}",
    rf"(?:{_LETTER}(?:{_LETTER}|00) ){{3}}{_LETTER}{_BYTE}",
    rf"(?:0x{_LETTER}, ?){{6}}",
    r"(?:   [!-~]){4}",
)
_OFFSET = r"(?:(?:0x)?[0-9a-fA-F]{6,16}:?|(?:0x)?[0-9a-fA-F]{3}0(?::|(?=  )))"
_CELL = r"(?P<cell>   [^\r\n]|  \\[0a-z]| [0-7]{3})"
_COLUMN = r"(?P<column>[ \t]++[^\r\n]{1,34}(?=\r?$))?"


def _row(least: int) -> str:
    """Of bytes, of pairs of bytes, or of characters as `od -c` spaces them."""

    def groups(group: str, gap: str, fewest: int) -> str:
        return rf"(?P<group>{group})(?:{gap}(?P<group>{group})\b){{{fewest - 1},}}+\b"

    single = groups(rf"(?:0x)?{_BYTE}", r"(?:, ?|[:-]| {1,3})", least)
    paired = groups(_BYTE * 2, " ", max(1, least // 2)) + rf"(?: (?P<group>{_BYTE})\b)?"
    in_hex = rf"(?:(?P<offset>{_OFFSET})[ \t]++)?(?<![\w.])(?:{paired}|{single}),?{_COLUMN}"
    return rf"(?:{in_hex}|(?P<offset>{_OFFSET})?{_CELL}{{{least},}}+(?=\r?$))"


_FIRST_ROW = rf"(?<!\w){_row(8)}"
_DUMP = rf"{_FIRST_ROW}(?:\r?\n(?:[ \t]*?|{GUTTER}){_row(1)})*"
_ESCAPES = {"\\n": "\n", "\\t": "\t", "\\0": ""}


class Encoded(NamedTuple):
    start: int
    end: int
    text: str | None  # None if it stands for no text
    run: str = ""  # without its line breaks, unless it is a dump


@lru_cache(maxsize=4096)
def decoded(run: str) -> str | None:
    """The text that a run of base64 or hex stands for, if it is text."""
    try:
        if _HEX_OF_TEXT.fullmatch(run):
            data = bytes.fromhex(run)
        else:
            data = base64.b64decode(run.rstrip("=") + "==", altchars=b"-_" if "-" in run or "_" in run else None)
        text = data.decode("utf-16-le" if data[1:6:2] == b"\0\0\0" else "utf-8")
    except (binascii.Error, ValueError):
        return None
    return text if text.replace("\n", "").replace("\r", "").replace("\t", "").isprintable() else None


def folded(text: str, start: int, end: int) -> Encoded | None:
    """All the lines of the run at `start:end`, if it goes on."""
    if not (below := compiled(_NEXT_LINE).match(text, end)):
        return None
    plain, sign = _folded(text, start, end, ""), below["line"][0]
    if sign not in "+-" or (plain and plain.text):
        return plain
    in_a_diff = _folded(text, start + (text[start] == sign), end, sign)
    return in_a_diff if in_a_diff and (in_a_diff.text or text[start] == sign or not plain) else plain


def _folded(text: str, start: int, end: int, sign: str) -> Encoded | None:
    """Only the first line and the last may be shorter. Each after the first begins with `sign`."""
    lines, width = [(start, end)], 0
    while text[end - 1] != "=" and (below := compiled(_NEXT_LINE).match(text, end)) and below["line"].startswith(sign):
        first, end = below.start("line") + len(sign), below.end("line")
        width = width or max(end - first, lines[0][1] - start)
        if 0 < end - first <= width:
            lines.append((first, end))
        if end - first != width:
            break
    if not lines[1:]:
        return None

    def joined(some: list[tuple[int, int]]) -> Encoded:
        run = "".join(text[first:last] for first, last in some)
        return Encoded(some[0][0], some[-1][1], decoded.__wrapped__(run), run)  # too long to cache

    above = compiled(_LINE_ABOVE).match(text, max(0, start - 200), start)
    if above and (whole := joined([above.span("line"), *lines])).text:
        return whole
    last = text[slice(*lines[-1])]
    if (whole := joined(lines)).text or len(last) == width or not re.fullmatch(r"[A-Z]?[a-z_-]+|[A-Z_-]+", last):
        return whole
    return joined(lines[:-1]) if lines[2:] else None  # a word follows it


def dumps(text: str, start: int, last: int) -> Iterator[Encoded]:
    """What od, xxd, hexdump and Format-Hex print, with its column of text. Other bytes read as line breaks.

    None begins after `last`.
    """
    while row := compiled(_FIRST_ROW).search(text, start, last + 200):
        dump = compiled(_DUMP).match(text, row.start()) or row
        start = dump.end()
        groups = [group.removeprefix("0x") for group in dump.captures("group")]
        cells = [cell[1:].strip() or " " for cell in dump.captures("cell")]
        if not (dump["offset"] or cells or re.search("[a-fA-F]", "".join(groups))):
            continue  # a row of numbers
        if cells:
            plain = "".join(_ESCAPES.get(cell, cell if len(cell) == 1 else "\n") for cell in cells)
        else:
            swapped = len(groups[0]) == 4 and dump["offset"] and not dump["offset"].endswith(":")  # od and hexdump
            data = bytes.fromhex("".join(group[2:] + group[:2] if swapped else group for group in groups))
            data = data.replace(b"\0", b"") if data[3:8:2] == b"\0\0\0" else data  # UTF-16
            plain = re.sub(r"[\x00-\x08\x0b-\x1f\x7f\ufffd]", "\n", data.decode("utf-8", "replace"))
        in_columns = dump["offset"] or not dump.ends("column") or dump.ends("column")[-1] < dump.end()
        yield Encoded(dump.start(), dump.end() if in_columns else dump.start("column"), plain)

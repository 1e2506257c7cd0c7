"""Lines to records and back. Every line yields a record, however damaged it is."""

from __future__ import annotations

import codecs
import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from contextecho_schemas import Record

STAND_IN = "redacted_raw_line"
"""The `type` of a record that holds, as text, a line which was not a JSON object."""

MAX_DEPTH = 200
"""A record nested deeper than this is kept as text, so that any JSON reader can load the result."""

_DIGITS = bytes.maketrans(b"123456789", b"0" * 9)
_LONG_NUMBER = b"0" * 19
_SURROGATE = re.compile("[\ud800-\udfff]")
_BETWEEN = re.compile(r"[\s\x00\ufeff,]*")
_BREAKS = ((b"\xc2\x85", rb"\u0085"), (b"\xe2\x80\xa8", rb"\u2028"), (b"\xe2\x80\xa9", rb"\u2029"))


def _as_windows_text(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


AS_WINDOWS_TEXT = "contextecho-cp1252"
"""The `errors` that read a stray byte as Windows-1252."""
codecs.register_error(AS_WINDOWS_TEXT, _as_windows_text)


def decode(data: bytes) -> str:
    """UTF-8, with any other byte read as Windows-1252, the commonest stray."""
    return data.decode("utf-8", AS_WINDOWS_TEXT)


def parse_line(line: bytes, number: int = 0, *, exact: bool = True) -> tuple[list[Record], bool]:
    """The records on a line (one, unless a crash glued several together), and whether the line was damaged.

    `number` is the line's place, written into a stand-in record. Without `exact`, a huge integer may be rounded.
    """
    # orjson rounds integers past 64 bits without a word, so lines that may hold one take the careful way.
    if not exact or _LONG_NUMBER not in line.translate(_DIGITS):
        try:
            record = orjson.loads(line)
        except orjson.JSONDecodeError:
            pass
        else:
            if type(record) is dict and not _nests_too_deep(line, record):
                return [record], False
    text = decode(line)
    if records := _usable(text):
        return records, not _is_strict_json(line)
    # If only the last brace is missing, each value is whole. Half a value may be half a secret, which no rule knows.
    if len(records := _usable(text + "}")) == 1 and records[0]:
        return records, True
    return [{"type": STAND_IN, "line_number": number, "text": text.replace("\x00", "")}], True


class Mended(dict[str, Any]):
    """A record that was damaged where it is stored. It stays one when it is added to."""

    def __or__(self, other: Any) -> Mended:  # type: ignore[override]
        return Mended({**self, **other})

    def __ror__(self, other: Any) -> Mended:  # type: ignore[override]
        return Mended({**other, **self})


def records_noting_damage(lines: Iterable[bytes]) -> Iterator[Record]:
    """For records that become lines again with `line_of`, and whose damage is to be counted there."""
    count = 0
    for line in lines:
        records, damaged = parse_line(line, count + 1)
        count += len(records)
        yield from map(Mended, records) if damaged and not _usable(decode(line)) else records


def line_of(record: Record) -> bytes:
    """A line from which `parse_line` gives the record again, and tells that it was damaged."""
    if record.get("type") == STAND_IN and len(record) == 3 and type(text := record.get("text")) is str and text:
        return " ".join(text.splitlines()).encode().rstrip()
    return dump_record(record).removesuffix(b"}\n" if isinstance(record, Mended) else b"\n")


def _usable(text: str) -> list[Record]:
    try:
        return [_without_surrogates(record) for record in _objects(text)]
    except (ValueError, RecursionError):
        return []


def _is_strict_json(line: bytes) -> bool:
    try:
        json.loads(line.decode(), parse_int=str, parse_constant=int)  # int("NaN") raises
    except ValueError:
        return False
    return True


def _nests_too_deep(line: bytes, record: Record) -> bool:
    if len(line) <= 2 * MAX_DEPTH:
        return False
    openers = len(line) - len(line.replace(b"{", b"").replace(b"[", b""))  # three times as fast as count()
    return openers > MAX_DEPTH and too_deep(record)


def _finite(text: str) -> float | None:
    return number if math.isfinite(number := float(text)) else None


_DECODER = json.JSONDecoder(
    strict=False,
    parse_constant=lambda _: None,
    parse_float=_finite,
    parse_int=lambda text: int(text) if len(text) < 600 else None,  # Python itself refuses longer ones
)


def _objects(text: str) -> Iterator[Record]:
    position = 0
    while True:
        record, position = _DECODER.raw_decode(text, position)
        if type(record) is not dict or too_deep(record):
            raise ValueError("not a usable record")
        yield record
        gap = _BETWEEN.match(text, position)
        if not gap or (position := gap.end()) == len(text):
            return


def too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH):
        children = (child for item in level for child in (item.values() if type(item) is dict else item))
        level = [child for child in children if type(child) in (dict, list)]
        if not level:
            return False
    return True


def _without_surrogates(value: Any) -> Any:
    """Half of a surrogate pair cannot be written as UTF-8."""
    if type(value) is str:
        return _SURROGATE.sub("\ufffd", value)
    if type(value) is dict:
        return {_without_surrogates(key): _without_surrogates(item) for key, item in value.items()}
    return [_without_surrogates(item) for item in value] if type(value) is list else value


def dump_record(record: Record) -> bytes:
    """One line of strict UTF-8 JSON. Unicode's other line breaks are escaped, as some readers split there."""
    try:
        line = orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError:
        line = json.dumps(_without_surrogates(record), ensure_ascii=False, separators=(",", ":")).encode() + b"\n"
    if not line.isascii():
        for raw, escaped in _BREAKS:
            if raw[-1] in line:  # one byte is found many times as fast as several
                line = line.replace(raw, escaped)
    return line

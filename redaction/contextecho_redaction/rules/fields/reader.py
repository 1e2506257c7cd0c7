"""Turns the tables and objects that tools print into records. It knows layouts, and nothing of what is private."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import GUTTER, Match, has
from contextecho_redaction.rules.rows import either


class Field(NamedTuple):
    name: str  # empty if nothing names it
    start: int
    value: str
    quoted: bool = False
    assigned: bool = False  # with a sign such as `=` or `:`. Without quotes, it may then be code


Record = list[Field]
Cell = tuple[int, str]

BARS = "|│┃║┆"
_LONGEST_ROW = 4000
_MOST_STRAY_LINES = 2
_DRAWN = r"^[-+=|:~ \t\u2500-\u257f]*[-=\u2500-\u257f]{2}[-+=|:~ \t\r\u2500-\u257f]*$"
_NUMBERED_LINE = r" *\d{1,7}(?:\t|→|[:-](?!\d\d-))|[\w./-]+\.\w{1,4}[:-]\d+[:-]|[+>](?![-=])"
_NO_HEADING = r"""^\d|[={}@<>]|\w\(|^[^(]*\)|["'] |:\s|.{61}"""
_WORDS, _PHRASES = r"\S+", r"\S+(?: \S+)*"


def _field(name: str, start: int, cell: str, *, assigned: bool = False) -> Field:
    bare = cell.strip(" \t\r\n")
    if quoted := len(bare) > 1 and bare[0] == bare[-1] and bare[0] in "\"'`":
        value = bare[1:-1].strip()
    else:
        value = bare[2:-2] if bare.startswith("**") and bare.endswith("**") else bare
    return Field(name, start + cell.find(value), value, quoted, assigned)


def _record(names: Sequence[str], cells: Sequence[Cell]) -> Record:
    return [_field(name, *cell) for name, cell in zip(names, cells, strict=False)]


def _end_of_line(text: str, start: int) -> int:
    end = text.find("\n", start, start + _LONGEST_ROW)
    return end if end >= 0 else min(len(text), start + _LONGEST_ROW)


def _separator_in(line: str) -> str:
    if has(r"^\w+(?::\w+){2,}$", line):
        return ":"
    return next((signs for signs in (BARS, "\t", ";", ",", "^", "~") if any(sign in line for sign in signs)), "")


def _separated(separator: str, text: str, start: int, end: int) -> tuple[list[Cell], int]:
    """The cells of a line, and where the row ends: a cell in double quotes may go on over several lines."""
    signs = re.escape(separator)
    cell = compiled(rf""" *(?:"(?:[^"]|""){{0,2000}}+"|'[^'\n]*') *(?=[{signs}\r]|$)|(?:\\\||[^{signs}\n])*+""")
    cells = []
    while start <= end and (found := cell.match(text, start, end + _LONGEST_ROW)):
        cells.append((start, found[0]))
        start = found.end() + 1
        end = _end_of_line(text, found.end()) if found.end() > end else end
    return cells, end


def _aligned(columns: Sequence[tuple[int, int]], text: str, start: int, end: int) -> tuple[list[Cell], int]:
    """A word belongs to the heading that it stands under, or else to its neighbour's."""
    phrases = list(compiled(_PHRASES).finditer(text, start, end))
    if len(phrases) == len(columns):
        return [(phrase.start(), phrase[0]) for phrase in phrases], end
    spans: dict[int, tuple[int, int]] = {}
    for phrase in phrases[: 2 * len(columns)]:
        first, column = phrase.start(), None
        for word in compiled(_WORDS).finditer(text, *phrase.span()):
            shared = [min(word.end() - start, right) - max(word.start() - start, left) for left, right in columns]
            column = shared.index(max(shared)) if max(shared) > 0 else column
            if column is not None:
                spans[column] = (spans.get(column, (first,))[0], word.end())
            if column is not None or word[0].isdigit():  # a data frame's index has no heading
                first = word.end() + 1
    places = [spans.get(column, (start, start)) for column in range(len(columns))] if len(spans) > 1 else []
    return [(left, text[left:right]) for left, right in places], end


def _columns(line: str, below: str) -> list[tuple[int, int]]:
    """One space parts two headings only over a gap in the rule below, or between small letters as in a data frame."""
    if has(_DRAWN, below) and len(dashes := [run.span() for run in compiled(_WORDS).finditer(below)]) > 1:
        return dashes
    return [heading.span() for heading in compiled(_WORDS if line.islower() else _PHRASES).finditer(line)]


Splitter = Callable[[str, int, int], tuple[list[Cell], int]]


def _after_gutter(text: str, start: int) -> int:
    gutter = compiled(_NUMBERED_LINE).match(text, start)
    return gutter.end() if gutter else start


def _rows(
    text: str, end: int, names: Sequence[str], split: Splitter, *, numbered: bool, gaps: bool
) -> Iterator[Record]:
    """From the line after `end`, until the lines stop fitting. With `gaps`, a blank line does not end the table."""
    strays = 0
    while end + 1 < len(text) and strays <= _MOST_STRAY_LINES:
        start = _after_gutter(text, end + 1) if numbered else end + 1
        line = text[start : (end := _end_of_line(text, start))]
        if not line.strip():
            strays += 1 if gaps else 1 + _MOST_STRAY_LINES
        elif not has(_DRAWN, line):
            cells, last = split(text, start, end)
            cut_short = 1 < len(cells) < len(names) and not strays and not has(r"[,;] |^\W*\|", line)
            if len(cells) == len(names) or cut_short:
                yield _record(names, cells)
                strays, end = 0, last
            else:
                strays += 1


def table_under(text: str, position: int, is_wanted: Callable[[str], object]) -> Iterator[Record]:
    """The rows under the line at `position`, if that is a header with a wanted name: separated, drawn or aligned."""
    first = text.rfind("\n", max(0, position - _LONGEST_ROW), position) + 1
    start = _after_gutter(text, first)
    if (end := _end_of_line(text, start)) < position or text[end : end + 1] != "\n":
        return
    line, under = text[start:end], _after_gutter(text, end + 1) if start > first else end + 1
    below = text[under : _end_of_line(text, under)]
    split: Splitter
    if separator := _separator_in(line.strip()):
        if separator in ",;" and has(r"^\s|[,;]\s*$", line) and not has(r"\w[,;]\w", line):
            return  # a list in code
        split, headings = (
            partial(_separated, separator),
            [cell for _, cell in _separated(separator, text, start, end)[0]],
        )
    else:
        columns = _columns(line, below)
        if not has(_DRAWN, below) and (len(columns) < 2 or not has(r"\S  +\S", f"{line}\n{below}")):
            return
        split, headings = partial(_aligned, columns), [line[left:right] for left, right in columns]
    names = [_field("", 0, heading).value for heading in headings]
    if any(has(_NO_HEADING, name) for name in names) or not (wanted := set(filter(is_wanted, names))):
        return
    for record in _rows(text, end, names, split, numbered=start > first, gaps=bool(separator)):
        if any(field.value == field.name and field.name in wanted for field in record):
            return  # the header again, which is read in its turn
        yield record


def unnamed_row(match: Match) -> Iterator[Record]:
    """A row with no header, as `sqlite3` or a Python cursor prints it."""
    if separator := _separator_in(match[0]):
        cells = _separated(separator, match[0], 0, len(match[0]))[0]
        yield [_field("", match.start() + start, cell) for start, cell in cells]


_TABLE = r"(?P<table>[^\s(]{1,120}+)\s{0,20}"
_COLUMNS = r"\((?P<columns>[^()]{1,2000}+)\)\s{0,20}"
STATEMENT = either(
    rf"(?i:(?:insert|replace) (?:[a-z]{{2,8}} ){{0,2}}into {_TABLE}(?:{_COLUMNS})?{GUTTER}values)",
    rf"COPY {_TABLE}{_COLUMNS}(?P<copied>FROM stdin;)\r?",
)
_SQL_CELL = r"(?:'(?:\\.|[^'\\]){0,4000}+'|\((?:'[^']{0,200}+'|[^'()]|\([^()]{0,60}\)){0,200}+\)|[^,'()]){1,200}+"
_SQL_ROW = rf"[\s,]{{0,40}}{GUTTER}\((?:(?P<cell>{_SQL_CELL}),?){{1,200}}+\)"
_DEFINITION = (
    r"(?i)create table (?:if not exists )?(?P<table>[^\s(]+)\s*\((?:(?P<column>(?:[^,()]|\([^()]*\))++),?)++\)"
)
_SQL_QUOTES = ' \t\r\n"`[]'


def _defined_columns(text: str, table: str, end: int) -> list[str]:
    """A dump names its columns once, where it creates the table."""
    definitions = compiled(_DEFINITION).finditer(text, max(0, end - 5 * _LONGEST_ROW), end)
    columns = next((found.captures("column") for found in definitions if found["table"] == table), [])
    return [word[0] if (word := compiled(r"[^\W\d]\w*").search(column)) else "" for column in columns]


def rows_of_a_statement(match: Match) -> Iterator[Record]:
    """Of a match for STATEMENT. Each name has its table's before it."""
    text, position = match.string, match.end()
    columns = match["columns"].split(",") if match["columns"] else _defined_columns(text, match["table"], match.start())
    names = [f"{match['table'].strip(_SQL_QUOTES)}.{column.strip(_SQL_QUOTES)}" for column in columns]
    if match["copied"]:
        numbered = _after_gutter(text, line := text.rfind("\n", 0, match.start()) + 1) > line
        yield from _rows(text, position, names, partial(_separated, "\t"), numbered=numbered, gaps=False)
        return
    while row := compiled(_SQL_ROW).match(text, position):
        position = row.end()
        literals = [compiled(r"(?s)'.*'|\A[^']+\Z").search(cell) for cell in row.captures("cell")]
        cells = [
            (at + one.start(), one[0]) if one else (at, "")
            for at, one in zip(row.starts("cell"), literals, strict=True)
        ]
        yield _record(names or [""] * len(cells), cells)


_HL7_NAME, _HL7_ADDRESS = ("last name", "first name", "middle name"), ("street", "address", "city", "", "zip")
_HL7_DOCTOR, _HL7_PHONE, _HL7_BIRTH, _HL7_ID = ("", *_HL7_NAME), ("phone",), ("dob",), ("mrn",)
_HL7: dict[str, dict[int, tuple[str, ...]]] = {
    "PID": {
        **dict.fromkeys((2, 3, 4, 18, 19, 20), _HL7_ID),
        **dict.fromkeys((5, 6, 9), _HL7_NAME),
        **{7: _HL7_BIRTH, 11: _HL7_ADDRESS, 13: _HL7_PHONE, 14: _HL7_PHONE},
    },
    "NK1": {2: _HL7_NAME, 4: _HL7_ADDRESS, 5: _HL7_PHONE, 6: _HL7_PHONE, 16: _HL7_BIRTH},
    "GT1": {3: _HL7_NAME, 5: _HL7_ADDRESS, 6: _HL7_PHONE, 7: _HL7_PHONE, 8: _HL7_BIRTH, 12: _HL7_ID},
    "IN1": {16: _HL7_NAME, 18: _HL7_BIRTH, 19: _HL7_ADDRESS, 36: _HL7_ID},
    "PV1": dict.fromkeys((7, 8, 9, 17), _HL7_DOCTOR),
}
"""For each segment, the names of the components of its numbered fields."""
HL7_SEGMENT = rf"{either(*_HL7)}\|\d*\|"


def hl7_segment(match: Match) -> Iterator[Record]:
    record: Record = []
    for number, field in enumerate(compiled(r"(?<=^|\|)[^|]*").finditer(match[0])):
        if names := _HL7[match[0][:3]].get(number):
            for repeat in compiled(r"[^~]+").finditer(match[0], *field.span()):
                start = match.start() + repeat.start()
                components = compiled(r"(?<=^|\^)[^^]*").finditer(repeat[0])
                record += _record(names, [(start + one.start(), one[0]) for one in components])
    yield record


_KEY = r"[._]{0,2}\p{L}[\w.-]{0,80}+(?: [\p{L}(][\w)]{0,20}+){0,3}+"
_QUOTED = r""""(?:\\.|[^"\\\n]){0,200}+"|'[^'\n]{0,200}+'|`[^`\n]{1,200}+`"""
_NEXT_KEY = rf"""[,;] ?["']?{_KEY}["']? ?[:=]|[ &][\w.-]++(?:=|: )"""
_ENDS_A_VALUE = either(r"[,;]?[ \t\r]*(?:$|[}<|]| #| //)", r"""\)[,;\]]|\)$(?<!\([^()]*\))|["'][,;)]""", _NEXT_KEY)
_UNQUOTED = rf"""[^\s"'`{{\[<=>:][^\n]{{0,160}}?(?={_ENDS_A_VALUE})"""
_SIGN = r"""["'*\]]{0,3} {0,40}(?P<sign>=>|[:=：]|>(?! ))\**[ \t]{0,40}(?:(?:new )?[\w.]*(?:[Dd]ate|Timestamp)\()?"""
_NO_HEADER = r"(?!\n[^\w\n]*[-─]{3}[^\w\n]*$)"
_BAR, _CELL = f"[{BARS}]", rf"[^\n{BARS}]{{1,200}}+"
_PAIR = either(
    rf"(?<![\w.-])(?P<name>{_KEY}){_SIGN}(?=(?P<value>{_QUOTED}|{_UNQUOTED}))",  # a value may hold more pairs
    rf"^{GUTTER}{_BAR}? *\**(?P<name>{_KEY})\** *{_BAR} (?P<value>{_CELL}){_BAR}?\r?${_NO_HEADER}",
    r"^(?P<name>[a-z_]{2,40}+) {2,60}+(?P<value>[\p{Lu}\d]\S*+(?: \S++){0,8}+)\r?$",  # one row of a data frame
)
_BETWEEN_RECORDS = r"\}|\n\s*\n|\n.*\n.*\n|-\[ RECORD|\*{5}|^---"


def objects_in(text: str, start: int, end: int) -> Iterator[Record]:
    """Names that stand beside their values: JSON, YAML, XML, a log's line, an object in code, an expanded row."""
    record: dict[str, Field] = {}
    for pair in compiled(_PAIR).finditer(text, start, end):
        if record and (pair["name"] in record or has(_BETWEEN_RECORDS, text[start : pair.start()])):
            yield list(record.values())
            record = {}
        record[pair["name"]] = _field(pair["name"], pair.start("value"), pair["value"], assigned=bool(pair["sign"]))
        start = pair.end("value")
    yield list(record.values())

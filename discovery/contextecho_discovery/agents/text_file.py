"""A log or any other text, as records of some thousands of lines each, and those records as text again."""

from __future__ import annotations

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, groupby, repeat
from pathlib import Path

from contextecho_discovery.agents.base import Facts
from contextecho_discovery.agents.layout import COMMON, Layout, words
from contextecho_discovery.agents.plain_text import PlainText
from contextecho_discovery.lines import Lines
from contextecho_discovery.records import AS_WINDOWS_TEXT
from contextecho_schemas import Record

AS_TEXT = "as-text"
"""After a file's path, it names that file as text."""
STANDARD_INPUT = "standard input"
"""The name of a scratch file that holds it."""

_PASSAGE = 1 << 17
_LONGEST_KEY = 1 << 14
_ENDS = ("\n", "\r\n", "\r")
_LINE_END = re.compile(r"\r\n?|\n")
_ENCODED = r"[\w+/=-]{16,}\r?$|[0-9a-f]{4,8}:? "
_CUTS = (
    re.compile(rf"(?<![:=\\,{{\[(|>\s-])\r?\n(?![\s-]|{_ENCODED})(?=.{{99}}|.*\n)", re.MULTILINE),
    re.compile(rf"\n(?!{_ENCODED})", re.MULTILINE),
    re.compile(r"\n|\r(?=[^\n])"),
    re.compile(r"[ ,]"),
)
"""The best first: after a line that leads to no value, and before one that continues nothing."""
_JSON_LINE = re.compile(r'(\{(?<![^\r\n]\{) ?"[^\r\n]*\}(?:\r\n?|\n|\Z))')
_DELIMITERS = "\t|;,"


class TextFile(PlainText):
    """A record's `text` has only LF, and `ends` the runs of its real line ends. Its first `lead` lines are repeats."""

    is_text = True
    layout = COMMON | Layout(vocabulary=words("ends folder lead"), profile=words("folder"))

    def facts(self, record: Record) -> Facts:
        return Facts(cwd=record.get("folder", ""))

    def load(self, path: Path) -> Iterator[Record] | None:
        return _records(path.parent) if is_text(path) else None

    @staticmethod
    def text_of(record: Record) -> str:
        *lines, rest = str(record["text"]).split("\n")[record.get("lead", 0) :]
        ends = chain.from_iterable(repeat(_ENDS[kind], count) for kind, count in record.get("ends", ()))
        return "".join(chain.from_iterable(zip(lines, chain(ends, repeat("\n")), strict=False))) + rest


def is_text(path: Path) -> bool:
    return path.name == AS_TEXT and os.path.isfile(path.parent)


def _records(file: Path) -> Iterator[Record]:
    """The folders come first: they bring their project's names, secrets and policy."""
    with suppress(OSError):
        yield {"text": "", "folder": os.getcwd()}
    if file.name != STANDARD_INPUT:
        yield {"text": "", "folder": os.path.dirname(os.path.abspath(file))}
    last = ""
    for passage in _passages(file):
        lead = _header(last)
        for part in filter(None, _JSON_LINE.split(passage)):  # each is then read as JSON, and stays valid
            lead = "" if _JSON_LINE.match(part) else lead
            last = lead + (_LINE_END.sub("\n", part) if "\r" in part else part)
            record = PlainText.record(last) | ({"lead": lead.count("\n")} if lead else {})
            if "\r" in part:
                record["ends"] = [[_ENDS.index(end), len(list(run))] for end, run in groupby(_LINE_END.findall(part))]
            yield record
            lead = ""


def _passages(file: Path) -> Iterator[str]:
    held = ""
    for text in codecs.iterdecode(Lines(file).blocks_as_saved(), "utf-8-sig", AS_WINDOWS_TEXT):
        held += text
        while len(held) > 3 * _PASSAGE:
            yield held[: (cut := _cut(held))]
            held = held[cut:]
    yield held


def _cut(text: str) -> int:
    found = (pattern.search(text, _PASSAGE, 2 * _PASSAGE) for pattern in _CUTS)
    cut = next((one.end() for one in found if one), _PASSAGE)
    begun = text.rfind("-----BEGIN ", cut - _LONGEST_KEY, cut)
    return begun if begun > text.rfind("-----END ", 0, cut) else cut


def _header(text: str) -> str:
    """That of the table in which a text ends. The next passage needs it to know what the cells are."""
    lines = text.split("\n")[:-1]
    if not lines or not (delimiter := next((one for one in _DELIMITERS if one in lines[-1]), "")):
        return ""
    first = len(lines)
    while first and (delimiter in lines[first - 1] or not any(map(str.isalnum, lines[first - 1]))):
        first -= 1
    top = lines[first : first + 4]
    named = next((n for n, line in enumerate(top) if any(map(str.isalpha, line))), None)
    if named is None or re.search(r"\d\d|@", top[named]) or len(top[named]) > 2000:
        return ""
    rulers = [line for line in top[named + 1 : named + 2] if line and not any(map(str.isalnum, line))]
    return "".join(f"{line}\n" for line in (top[named], *rulers))

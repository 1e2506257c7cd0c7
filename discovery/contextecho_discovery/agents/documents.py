"""For clients that save a session as one JSON document, or several messages in one record."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from contextecho_discovery.agents.base import mapping
from contextecho_discovery.cursor import Cursor, Value, trimmed
from contextecho_discovery.lines import Lines
from contextecho_discovery.records import parse_line, records_noting_damage
from contextecho_schemas import DonateError, Record

_MESSAGES = b'"messages"'
_FIRST_OBJECT = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*(?:\[\s{0,99})?\{", re.MULTILINE)
_LONGEST_PREAMBLE = 1 << 14
_KEY = re.compile(r'"(?:[^"\\\n]|\\.){0,999}"\s*:')
_OPEN_LIST, _CLOSE_LIST, _CLOSE_OBJECT = (re.compile(re.escape(bracket)) for bracket in "[]}")


class Unfolded:
    """A file's records. A document gives its header, then one for each message, and is never in memory whole."""

    def __init__(self, path: Path, clue: bytes) -> None:
        """Whoever goes on to read a file that cannot be read will say why."""
        self._path = path
        self._members: list[bytes] = []
        self._ends_unnoticed = False
        self.header: Record = {}
        """The first object, after any comment or code fence. Empty unless the file's beginning holds `clue`."""
        self.sample: Record = {}
        """The first message of a document that is cut short, whose header may have stood at its end."""
        with suppress(DonateError, OSError):
            Lines(path)  # it refuses what is no regular file
            with path.open("rb") as file:
                line = file.readline(1 << 17)
            if not line.startswith(b'{"') or not line.endswith(b"}\n") or _MESSAGES in line:
                self._survey(clue)
            elif clue in line:
                self.header = parse_line(line.rstrip())[0][0]
        if self._members:
            self.header = parse_line(self._header_line())[0][0]

    @property
    def is_document(self) -> bool:
        return _has_messages(self.header)

    def __iter__(self) -> Iterator[Record]:
        for record in records_noting_damage(self._lines() if self.is_document and self._members else Lines(self._path)):
            messages = record.pop("messages") if _has_messages(record) else ()
            yield record
            yield from (message if isinstance(message, dict) else {"content": message} for message in messages)

    def _survey(self, clue: bytes) -> None:
        """Part of a header can follow the messages, so it takes a reading of its own."""
        lines = Lines(self._path)
        head = next(blocks := lines.blocks())
        if not _FIRST_OBJECT.search(head, 0, _LONGEST_PREAMBLE) or not (clue in head or _MESSAGES in head):
            return
        _, cursor = _inside_first_object(lines, chain([head], blocks))
        first, whole = b"", True
        for value in _messages(cursor, self._members):
            first, whole = first or value.text, whole and value.whole
        if not cursor.take(_CLOSE_OBJECT):
            self._ends_unnoticed, self.sample = whole and cursor.at_end(), parse_line(first)[0][0]

    def _header_line(self) -> bytes:
        """If a document is cut between two messages, there is no torn one to count, so its header is counted."""
        return b"{" + b",".join(self._members) + (b"" if self._ends_unnoticed else b"}")

    def _lines(self) -> Iterator[bytes]:
        lines = Lines(self._path)
        preamble, cursor = _inside_first_object(lines, lines.blocks())
        yield from filter(None, map(trimmed, preamble.splitlines()))
        yield self._header_line()
        for value in _messages(cursor, []):
            yield value.text if value.whole else value.line()
        cursor.take(_CLOSE_OBJECT)
        yield from cursor.lines()


def _inside_first_object(lines: Lines, blocks: Iterator[bytes]) -> tuple[bytes, Cursor]:
    """What stands before that object, and a cursor just after its opening brace."""
    head = next(blocks)
    start, end = found.span() if (found := _FIRST_OBJECT.search(head, 0, _LONGEST_PREAMBLE)) else (0, 0)
    return head[:start], lines.cursor(chain([head[end:]], blocks))


def _messages(cursor: Cursor, members: list[bytes]) -> Iterator[Value]:
    """Those of the object that the cursor is in, and whatever is damaged. The rest of it goes into `members`."""
    while key := cursor.take(_KEY):
        if key.startswith(_MESSAGES) and cursor.take(_OPEN_LIST):
            members.append(key + b"[]")
            while not cursor.at_end() and not cursor.take(_CLOSE_LIST):
                text, whole = cursor.value()
                yield Value(b'{"content":%b}' % text if whole and not text.startswith(b"{") else text, whole)
        elif (value := cursor.value()).whole:
            members.append(key + value.text)
        else:
            yield Value(key + value.text, whole=False)


def _has_messages(record: Record) -> bool:
    return isinstance(record.get("messages"), list)


def first_record(path: Path, clue: bytes) -> Record:
    return Unfolded(path, clue).header


def beginning_of(path: Path) -> bytes:
    """Enough to tell a file's format. Whoever goes on to read a file that cannot be read will say why."""
    with suppress(DonateError, OSError):
        lines = Lines(path)  # it refuses what is no regular file
        with path.open("rb") as file:
            head = file.read(_LONGEST_PREAMBLE)
        return head if head.startswith(b'{"') else next(lines.blocks())[:_LONGEST_PREAMBLE]
    return b""


def numbered(items: Any) -> Iterator[tuple[int, Record]]:
    return enumerate(map(mapping, items if isinstance(items, list) else ()))

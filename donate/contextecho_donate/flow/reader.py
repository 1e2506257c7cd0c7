"""What will be sent, as a conversation to read and search a page at a time."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from typing import Any

from contextecho_discovery import Message
from contextecho_donate.flow.choices import Edits
from contextecho_donate.flow.passages import Passage, passage, query_pattern
from contextecho_redaction.edit.copies import MESSAGE_GONE, stand_in_for, strings_in
from contextecho_redaction.edit.drops import WHOLE_RECORD, Place
from contextecho_redaction.edit.record_file import RecordFile
from contextecho_redaction.edit.scrubber import Scrubber
from contextecho_schemas import BadInput, Record
from contextecho_schemas.text import one_line

PAGE, HITS = 40, 30
OPENING, SNIPPET, LONG_READ = 3_000, 160, 200_000

LABELS = {
    "prompt": "You",
    "reply": "Assistant",
    "thinking": "Reasoning",
    "tool_call": "Tool call",
    "tool_result": "Tool result",
    "compaction": "Compaction",
    "summary": "Summary",
    "context": "Added by the agent",
    "record": "Bookkeeping",
}


class Show(str, Enum):
    CONVERSATION = "conversation"
    TYPED = "typed"
    EVERYTHING = "everything"


@dataclass(frozen=True)
class Entry:
    """A message, or a record that holds none."""

    line: int
    part: int
    kind: str
    label: str
    time: str
    gist: Passage  # one line, for when it is folded
    body: Passage
    folded: bool
    dropped: bool

    @property
    def place(self) -> Place:
        return Place(self.line, self.part)


@dataclass(frozen=True)
class Page:
    """The entries on lines `first` to `last`, of `lines` in all."""

    entries: tuple[Entry, ...]
    first: int
    last: int
    lines: int


@dataclass(frozen=True)
class Hit:
    line: int
    part: int
    label: str
    snippet: Passage
    raw: bool  # the match shows only in the raw record


@dataclass(frozen=True)
class Hits:
    hits: tuple[Hit, ...]
    more: bool


class Reader:
    """Reads the latest audited file. Terms and drops that are still being applied are shown as if they were."""

    def __init__(self, file: RecordFile, edits: Edits, pending_terms: tuple[str, ...] = ()) -> None:
        self._file = file
        self._drops = set(edits.drops)
        self._cut = edits.cut
        self._scrubber = Scrubber(pending_terms) if pending_terms else None
        self.lines = len(file)

    def page(self, line: int = 1, show: Show = Show.CONVERSATION, *, backward: bool = False, query: str = "") -> Page:
        """From `line` onward, or up to it."""
        pattern, entries = query_pattern(query), list[Entry]()
        lines = range(min(line, self._last), 0, -1) if backward else range(max(line, 1), self._last + 1)
        reached = line
        for reached in lines:
            found = self._entries(reached, show, pattern)
            entries += reversed(found) if backward else found
            if len(entries) >= PAGE:
                break
        if backward:
            return Page(tuple(reversed(entries)), reached if lines else 1, min(line, self._last), self._last)
        return Page(tuple(entries), line, reached if lines else self._last, self._last)

    def around(self, line: int, show: Show = Show.CONVERSATION, query: str = "") -> Page:
        """A page that has `line` near its top, even if that record would not be shown otherwise."""
        line = max(1, min(line, self._last))
        before, after = self.page(line - 1, show, backward=True, query=query), self.page(line + 1, show, query=query)
        lead = [entry for entry in before.entries if entry.line >= before.entries[-8:][0].line]
        here = self._entries(line, Show.EVERYTHING, query_pattern(query))
        first = lead[0].line if len(lead) < len(before.entries) else before.first
        return Page((*lead, *here, *after.entries), first, after.last, self._last)

    def text(self, place: Place, start: int | None = None, query: str = "") -> Passage:
        """More of a message than its entry holds."""
        for part, _, text in self._parts(place.line, self._file.record(place.line)):
            if part == place.part:
                return passage(self._masked(text), LONG_READ, query_pattern(query), start)
        raise BadInput("That message is no longer there.")

    def raw(self, line: int, start: int | None = None, query: str = "") -> Passage:
        """The whole record, indented, with a line break after each escaped one."""
        record = self._file.record(line)
        text = json.dumps(
            self._scrubber.record(record, self._file.agent.layout) if self._scrubber else record,
            indent=2,
            ensure_ascii=False,
        )
        text = re.sub(r"\\.", lambda escape: escape[0] + "\n" * (escape[0] == r"\n"), text)
        return passage(text, LONG_READ, query_pattern(query), start)

    def search(self, query: str, after: int = 0) -> Hits:
        """The first match in each record after line `after`: keys, bookkeeping and JSON inside strings included."""
        pattern, hits = query_pattern(query), list[Hit]()
        if not pattern:
            return Hits((), False)
        # Letters and digits are never escaped, so they can be looked for in the bytes. Few lines need parsing.
        clue = max(re.findall(r"[a-z0-9_]+", query.lower()), key=len, default="").encode()
        for line in self._file.lines_with(clue, after + 1):
            if hit := self._hit(line, pattern):
                if len(hits) == HITS:
                    return Hits(tuple(hits), True)
                hits.append(hit)
        return Hits(tuple(hits), False)

    @property
    def _last(self) -> int:
        return min(self._cut.line, self.lines) if self._cut else self.lines

    def _parts(self, line: int, record: Record) -> Iterator[tuple[int, Message | None, str]]:
        messages = self._file.messages(line, record)
        for part, message in enumerate(messages):
            if Place(line, part) in self._drops:
                yield part, message, stand_in_for(message)
            else:
                yield part, message, _readable(message.text) if message.kind.startswith("tool_") else message.text
        if not messages:
            yield WHOLE_RECORD, None, MESSAGE_GONE if Place(line) in self._drops else "\n".join(_outline(record))

    def _entries(self, line: int, show: Show, query: re.Pattern[str] | None) -> list[Entry]:
        record, entries = self._file.record(line), []
        kinds = {message.kind for message in self._file.messages(line, record)}
        if show is not Show.EVERYTHING and not ("prompt" in kinds if show is Show.TYPED else kinds):
            return []
        for part, message, text in self._parts(line, record):
            kind = message.kind if message else "record"
            if show is Show.TYPED and kind != "prompt":
                continue
            text = self._masked(text)
            entries.append(
                Entry(
                    line=line,
                    part=part,
                    kind=kind,
                    label=self._label(message, record),
                    time=one_line(message.timestamp if message else "", 40),
                    gist=passage(one_line(text if message else self._gist(line, record), SNIPPET), SNIPPET, query, 0),
                    body=passage(text, OPENING, query),
                    folded=kind not in ("prompt", "reply"),
                    dropped=Place(line, part) in self._drops,
                )
            )
        return entries

    def _gist(self, line: int, record: Record) -> str:
        return (
            MESSAGE_GONE
            if Place(line) in self._drops
            else self._masked(max(strings_in(record, self._file.agent.layout), key=len, default=""))
        )

    def _label(self, message: Message | None, record: Record) -> str:
        if message:
            label = message.name or LABELS[message.kind]
            return one_line(self._masked(f"Subagent: {label}" if message.sidechain else label), 40)
        kind = self._file.agent.label(record)
        return one_line(self._masked(f"{LABELS['record']}: {kind}" if kind else LABELS["record"]), 40)

    def _hit(self, line: int, query: re.Pattern[str]) -> Hit | None:
        record = self._file.record(line)
        whole = "\n".join(_outline(record))
        if not query.search(whole):
            return None
        parts = list(self._parts(line, record))
        for part, message, text in parts:
            if query.search(text := self._masked(text)):
                return Hit(line, part, self._label(message, record), _snippet(text, query), raw=False)
        if query.search(whole := self._masked(whole)) and not any(
            Place(line, part) in self._drops for part, *_ in parts
        ):
            return Hit(line, parts[0][0], self._label(parts[0][1], record), _snippet(whole, query), raw=True)
        return None

    def _masked(self, text: str) -> str:
        return self._scrubber.scrub(text) if self._scrubber else text


def _snippet(text: str, query: re.Pattern[str]) -> Passage:
    found = query.search(text)
    start, end = found.span() if found else (0, 0)
    before, after = text[max(0, start - 40) : start], text[end : end + 70]
    if start > 40:
        before = "…" + re.sub(r"^\S*\s+", "", before)
    if end + 70 < len(text):
        after = re.sub(r"\s+\S*$", "", after) + "…"
    return passage(" ".join(f"{before}{text[start:end]}{after}".split()), SNIPPET, query, 0)


def _readable(text: str) -> str:
    """A tool's JSON as `name: value` lines, without the escapes."""
    if text.startswith(("{", "[{", '["')):
        with suppress(ValueError, RecursionError):
            return "\n".join(_outline(json.loads(text)))
    return text


def _outline(value: Any, name: str = "", indent: str = "") -> Iterator[str]:
    """Every key and value, decoded. What a search can find is exactly what this yields."""
    if isinstance(value, dict | list) and value:
        if name:
            yield f"{indent}{name}"
        pairs = (
            ((f"{key}:", item) for key, item in value.items()) if isinstance(value, dict) else (("-", v) for v in value)
        )
        for key, item in pairs:
            yield from _outline(item, key, indent + "  " if name else indent)
    else:
        text = _readable(value) if isinstance(value, str) else json.dumps(value)
        yield f"{indent}{name}{chr(10) if chr(10) in text.strip() else ' '}{text}"

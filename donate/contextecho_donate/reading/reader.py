"""What will be sent, as a conversation to read and search a page at a time."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum
from itertools import islice
from typing import Any

from contextecho_discovery import Message
from contextecho_donate.core.contents import is_typed
from contextecho_donate.reading.calls import call_line
from contextecho_donate.reading.layout import laid_out, outline
from contextecho_donate.reading.passages import PLACEHOLDER, SNIPPET, Passage, passage, plain, query_pattern, snippet
from contextecho_donate.reading.selections import whole_words
from contextecho_redaction.drops.copies import MESSAGE_GONE, stand_in_for, strings_in
from contextecho_redaction.markup import Toned, has_match, rendered
from contextecho_redaction.records.record_file import RecordFile
from contextecho_redaction.render.scrubber import Scrubber
from contextecho_schemas import BadInput, Place, Record
from contextecho_schemas.places import WHOLE_RECORD
from contextecho_schemas.text import counted, one_line

PAGE, HITS, MOST_WORDS = 40, 30, 50
OPENING, LONG_READ = 3_000, 200_000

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
    read: bool
    turn: int = 0  # that it begins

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

    @property
    def in_words(self) -> str:
        return f"{'more than ' * self.more}{counted(len(self.hits), 'record')}"


class Reader:
    """Reads the latest audited file. Terms and drops that are still being applied are shown as if they were."""

    def __init__(
        self,
        file: RecordFile,
        dropped: Collection[Place] = (),
        cut: Place | None = None,
        pending_terms: tuple[str, ...] = (),
        has_read: Callable[[Place], bool] = lambda _: False,
        results: Mapping[Place, Place] | None = None,
        turns: Mapping[Place, int] | None = None,
    ) -> None:
        """Each of the `results` is shown on the line of its call."""
        self._results, self._turns = results or {}, turns or {}
        self._on_a_calls_line = set(self._results.values())
        self._file = file
        self._drops = set(dropped)
        self._cut, self._has_read = cut, has_read
        self._scrubber = Scrubber(pending_terms) if pending_terms else None
        self.lines = file.lines[-1]

    def page(self, line: int = 1, show: Show = Show.CONVERSATION, *, backward: bool = False, query: str = "") -> Page:
        """From `line` onward, or up to it."""
        pattern, entries = query_pattern(query), list[Entry]()
        lines = self._file.between(1, min(line, self._last))[::-1] if backward else self._file.between(line, self._last)
        reached = 1 if backward else self._last
        for number in lines:
            found = self.entries(number, show, pattern)
            entries += reversed(found) if backward else found
            if len(entries) >= PAGE and number != lines[-1]:
                reached = number
                break
        if backward:
            return Page(tuple(reversed(entries)), reached, min(line, self._last), self._last)
        return Page(tuple(entries), line, reached, self._last)

    def around(self, line: int, show: Show = Show.CONVERSATION, query: str = "") -> Page:
        """A page that has `line` near its top, even if that record would not be shown otherwise."""
        line = max(1, min(line, self._last))
        before, after = self.page(line - 1, show, backward=True, query=query), self.page(line + 1, show, query=query)
        lead = [entry for entry in before.entries if entry.line >= before.entries[-8:][0].line]
        here = []
        if self._file.between(line, line):
            usual = [] if query else self.entries(line, show)  # a match may be in any of its messages
            here = usual or self.entries(line, Show.EVERYTHING, query_pattern(query))
        first = lead[0].line if len(lead) < len(before.entries) else before.first
        return Page((*lead, *here, *after.entries), first, after.last, self._last)

    def text(self, place: Place, start: int | None = None, query: str = "") -> Passage:
        """More of a message than its entry holds."""
        for part, message, text in self._parts(place.line, self._file.record(place.line)):
            if part == place.part:
                return _body(message, text, LONG_READ, query_pattern(query), start)
        raise BadInput("That message is no longer there.")

    def raw(self, line: int, start: int | None = None, query: str = "") -> Passage:
        """The whole record, indented, with a line break after each escaped one."""
        return passage(self._indented(line), LONG_READ, query_pattern(query), start)

    def search(self, query: str, after: int = 0) -> Hits:
        """The first match in each record after line `after`: keys, bookkeeping and JSON inside strings included."""
        pattern, hits = query_pattern(query), list[Hit]()
        if not pattern:
            return Hits((), False)
        for line in self._file.lines_with(_clue(query), after + 1):
            if hit := self._hit(line, pattern):
                if len(hits) == HITS:
                    return Hits(tuple(hits), True)
                hits.append(hit)
        return Hits(tuple(hits), False)

    def texts(self, selected: str, lines: range | None = None) -> Iterator[str]:
        """The strings of those records or, if none is named, of the first that may hold the selected text."""
        file = self._file
        numbers = (
            file.between(lines.start, lines.stop - 1) if lines else islice(file.lines_with(_clue(selected), 1), 50)
        )
        for line in numbers:
            yield from strings_of(file.record(line))

    def words_with(self, query: str) -> tuple[str, ...]:
        """Each match of a search, as far as its whole words reach."""
        pattern, words = query_pattern(query), dict[str, str]()
        if not pattern:
            return ()
        for line in self._file.lines_with(_clue(query), 1):
            for text in strings_of(self._file.record(line)):
                for found in pattern.finditer(PLACEHOLDER.sub("\0", text)):
                    start, end = found.span()
                    word = whole_words(found.string[max(0, start - 60) : start], found[0], found.string[end : end + 60])
                    words.setdefault(word.casefold(), word)
            if len(words) > MOST_WORDS:
                raise BadInput(f"That is part of over {MOST_WORDS} different words.", "Search for a whole word.")
        return tuple(words.values())

    def entries(self, line: int, show: Show = Show.CONVERSATION, query: re.Pattern[str] | None = None) -> list[Entry]:
        record, entries = self._file.record(line), []
        messages = self._file.messages(line, record)
        if show is not Show.EVERYTHING and not any(map(is_typed, messages) if show is Show.TYPED else messages):
            return []
        for part, message, text in self._parts(line, record):
            kind = "record" if not message else "prompt" if is_typed(message) else message.kind
            place = Place(line, part)
            if (show is Show.TYPED and kind != "prompt") or (
                show is Show.CONVERSATION and place in self._on_a_calls_line
            ):
                continue
            gist: Toned = [(one_line(plain(text) if message else self._gist(line, record), SNIPPET), "")]
            if message and kind == "tool_call" and place not in self._drops:
                gist = call_line(message.text, self._result_of(place)) or gist
            entries.append(
                Entry(
                    line=line,
                    part=part,
                    kind=kind,
                    turn=self._turns.get(place, 0),
                    label=self._label(message, record),
                    time=one_line(message.timestamp if message else "", 40),
                    gist=passage(gist, SNIPPET, query, 0),
                    body=_body(message, text, OPENING, query),
                    folded=kind not in ("prompt", "reply"),
                    dropped=place in self._drops,
                    read=place in self._drops or self._has_read(place),
                )
            )
        return entries

    @property
    def _last(self) -> int:
        return min(self._cut.line, self.lines) if self._cut else self.lines

    def _indented(self, line: int) -> str:
        record = self._file.record(line)
        record = self._scrubber.record(record, self._file.agent.layout) if self._scrubber else record
        text = json.dumps(record, indent=2, ensure_ascii=False)
        return re.sub(r"\\.", lambda escape: escape[0] + "\n" * (escape[0] == r"\n"), text)

    def _parts(self, line: int, record: Record) -> Iterator[tuple[int, Message | None, Toned]]:
        messages = self._file.parts(line, record)
        for part, message in messages.items():
            if Place(line, part) in self._drops:
                yield part, message, [(stand_in_for(message), "")]
            elif message.kind.startswith("tool_"):
                yield part, message, laid_out(message.text, self._masked)
            else:
                yield part, message, [(self._masked(message.text), "")]
        if not messages:
            gone = Place(line) in self._drops
            yield WHOLE_RECORD, None, [(MESSAGE_GONE, "")] if gone else outline(record, self._masked)

    def _result_of(self, call: Place) -> str:
        if not (place := self._results.get(call)):
            return ""
        return next(
            plain(text)
            for part, _, text in self._parts(place.line, self._file.record(place.line))
            if part == place.part
        )

    def _gist(self, line: int, record: Record) -> str:
        return (
            MESSAGE_GONE
            if Place(line) in self._drops
            else self._masked(max(strings_in(record, self._file.agent.layout), key=len, default=""))
        )

    def _label(self, message: Message | None, record: Record) -> str:
        if message:
            label = LABELS["prompt"] if is_typed(message) else message.name or LABELS[message.kind]
            label += ", to the tool call" if message.typed and message.call_id else ", refused" * message.refused
            return one_line(self._masked(f"Subagent: {label}" if message.sidechain else label), 130)
        kind = self._file.agent.label(record)
        return one_line(self._masked(f"{LABELS['record']}: {kind}" if kind else LABELS["record"]), 40)

    def _hit(self, line: int, query: re.Pattern[str]) -> Hit | None:
        record = self._file.record(line)
        parts = list(self._parts(line, record))
        for part, message, toned in parts:
            if query.search(text := plain(toned)):
                return Hit(line, part, self._label(message, record), snippet(text, query), raw=False)
        if any(Place(line, part) in self._drops for part, *_ in parts):
            return None
        for whole in self._forms(line, record):
            if query.search(whole):
                return Hit(line, parts[0][0], self._label(parts[0][1], record), snippet(whole, query), raw=True)
        return None

    def _forms(self, line: int, record: Record) -> Iterator[str]:
        """Decoded, as Raw shows it, and as the file has it."""
        yield plain(outline(record, self._masked))
        yield self._indented(line)
        yield self._masked(self._file.raw(line).decode())

    def _masked(self, text: str) -> str:
        return self._scrubber.scrub(text) if self._scrubber else text


def _body(
    message: Message | None, text: Toned, size: int, query: re.Pattern[str] | None, start: int | None = None
) -> Passage:
    body = passage(text, size, query, start)
    if message and message.kind in ("reply", "thinking", "summary") and not body.start:
        markup = rendered(body.text, query)
        if not query or not query.search(body.text) or has_match(markup):  # a match may span its marks
            return replace(body, markup=markup)
    return body


def _clue(query: str) -> bytes:
    """Letters and digits are never escaped, so they can be looked for in the bytes. Few lines need parsing."""
    return max(re.findall(r"[a-z0-9]+", query.lower()), key=len, default="").encode()


def strings_of(value: Any) -> Iterator[str]:
    """Every key and string, and those of JSON inside strings."""
    if isinstance(value, str):
        nested = None
        with suppress(ValueError, RecursionError):
            nested = json.loads(value) if value.startswith(("{", "[")) else None
        yield from [value] if nested is None else strings_of(nested)
    elif isinstance(value, dict | list):
        for item in (*value.values(), *value) if isinstance(value, dict) else value:
            yield from strings_of(item)

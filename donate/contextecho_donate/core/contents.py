"""What there is to read in the file that would be sent, and how much of it the donor has read."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from contextecho_consent.choices.entries import ReadMark
from contextecho_discovery import Message
from contextecho_redaction import Place
from contextecho_redaction.drops.copies import stand_in_for
from contextecho_redaction.records.record_file import RecordFile
from contextecho_schemas import Scope

TYPED, REPLIES, TOOLS, OTHER = "typed", "replies", "tool calls and results", "other"
WORDS_A_MINUTE = 200
_WORD = re.compile(r"[\u3040-\u9fff]|\w[^\s\u3040-\u9fff]*")  # where there are no spaces, a character is a word


class _Part(NamedTuple):
    part: int
    kind: str
    group: str
    size: int
    words: int
    call_id: str


@dataclass(frozen=True)
class Share:
    title: str
    read: int
    messages: int


@dataclass(frozen=True)
class Contents:
    """Dropped messages are not among them."""

    marks: dict[str, dict[Place, ReadMark]] = field(
        default_factory=lambda: {TYPED: {}, REPLIES: {}, TOOLS: {}, OTHER: {}}
    )
    sizes: dict[Place, int] = field(default_factory=dict)
    turns: dict[Place, int] = field(default_factory=dict)
    """Each prompt's number."""
    words: dict[Place, int] = field(default_factory=dict)
    """Only in the scope `prose`, which is short enough to be read to its end."""
    results: dict[Place, Place] = field(default_factory=dict)
    """In that scope, each call's result. Both are only notes, and are not there to be read."""

    @classmethod
    def of(cls, file: RecordFile, scope: Scope) -> Contents:
        contents = cls()
        prose, calls = scope is Scope.PROSE, dict[str, Place]()
        for line in file.lines:
            for part, kind, group, size, words, call_id in _readable(file, line, prose):
                place = Place(line, part)
                if kind == "prompt":
                    contents.turns[place] = len(contents.turns) + 1
                if size:
                    contents.sizes[place] = size
                if prose and group == TOOLS:
                    if kind == "tool_call" and size and call_id:
                        calls[call_id] = place
                    elif call := calls.pop(call_id, None):
                        contents.results[call] = place
                elif size:
                    contents.marks[group][place] = line, part, prose or (group == TOOLS and scope is Scope.OUTLINE)
                    contents.words.update({place: words} if prose else {})
        return contents

    def marks_of(self, places: Iterable[Place]) -> set[ReadMark]:
        return {group[place] for place in places for group in self.marks.values() if place in group}

    def has_read(self, place: Place, read: Collection[ReadMark]) -> bool:
        return all(mark in read for mark in self.marks_of([place]))

    def shares(self, read: Collection[ReadMark]) -> tuple[Share, ...]:
        seen = {Place(*mark[:2]) for mark in read if self.has_read(Place(*mark[:2]), read)}
        return tuple(Share(title, len(seen & group.keys()), len(group)) for title, group in self.marks.items() if group)

    def words_left(self, read: Collection[ReadMark]) -> int:
        return sum(words for place, words in self.words.items() if not self.has_read(place, read))

    def next_unread(self, after: Place, read: Collection[ReadMark]) -> Place | None:
        """What was said comes before the tools and the rest. Past the end, it begins again."""
        for titles in ((TYPED, REPLIES), (TOOLS, OTHER)):
            if unread := [place for title in titles for place, mark in self.marks[title].items() if mark not in read]:
                return min(unread, key=lambda place: (place <= after, place))
        return None


def is_typed(message: Message) -> bool:
    return message.kind == "prompt" or message.typed


def minutes(words: int) -> int:
    return math.ceil(words / WORDS_A_MINUTE)


def _readable(file: RecordFile, line: int, prose: bool) -> list[_Part]:
    return [
        _Part(part, one.kind, _group(one), _size(one), len(_WORD.findall(one.text)) if prose else 0, one.call_id)
        for part, one in file.parts(line, file.record(line)).items()
    ]


def _size(message: Message) -> int:
    return len(message.text.encode()) if message.text.strip() and stand_in_for(message) not in message.text[:40] else 0


def _group(message: Message) -> str:
    if is_typed(message):
        return TYPED
    return REPLIES if message.kind == "reply" else TOOLS if message.kind.startswith("tool_") else OTHER

"""What there is to read in the file that would be sent, and how much of it the donor has read."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from contextecho_consent.choices.entries import ReadMark
from contextecho_discovery import Message
from contextecho_redaction import Place
from contextecho_redaction.edit.copies import stand_in_for
from contextecho_redaction.edit.record_file import RecordFile
from contextecho_schemas import Scope

TYPED, REPLIES, TOOLS, OTHER = "typed", "replies", "tool calls and results", "other"

_Part = tuple[int, str, int, bool]
"""A message's part, group and size, and whether it is a turn."""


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
    turns: set[Place] = field(default_factory=set)
    by_content: dict[tuple[int, int], list[_Part]] = field(default_factory=dict, repr=False)
    """For each line, with its hash: each of its messages. The next file shares most lines."""

    @classmethod
    def of(cls, file: RecordFile, scope: Scope, earlier: Contents | None = None) -> Contents:
        contents, known = cls(), earlier.by_content if earlier else {}
        for line in file.lines:
            key = line, hash((file.raw(line), scope))
            contents.by_content[key] = known[key] if key in known else _readable(file, line)
            for part, group, size, is_turn in contents.by_content[key]:
                place = Place(line, part)
                contents.turns.update([place] * is_turn)
                if not size:
                    continue
                contents.marks[group][place] = line, part, group == TOOLS and scope is Scope.OUTLINE
                contents.sizes[place] = size
        return contents

    def marks_of(self, places: Iterable[Place]) -> set[ReadMark]:
        return {group[place] for place in places for group in self.marks.values() if place in group}

    def has_read(self, place: Place, read: Collection[ReadMark]) -> bool:
        return all(mark in read for mark in self.marks_of([place]))

    def shares(self, read: Collection[ReadMark]) -> tuple[Share, ...]:
        seen = {Place(*mark[:2]) for mark in read if self.has_read(Place(*mark[:2]), read)}
        return tuple(Share(title, len(seen & group.keys()), len(group)) for title, group in self.marks.items() if group)

    def next_unread(self, after: Place, read: Collection[ReadMark]) -> Place | None:
        """What was said comes before the tools and the rest. Past the end, it begins again."""
        for titles in ((TYPED, REPLIES), (TOOLS, OTHER)):
            if unread := [place for title in titles for place, mark in self.marks[title].items() if mark not in read]:
                return min(unread, key=lambda place: (place <= after, place))
        return None


def is_typed(message: Message) -> bool:
    return message.kind == "prompt" or message.typed


def _readable(file: RecordFile, line: int) -> list[_Part]:
    return [
        (part, _group(message), _size(message), message.kind == "prompt")
        for part, message in file.parts(line, file.record(line)).items()
    ]


def _size(message: Message) -> int:
    return len(message.text.encode()) if message.text.strip() and stand_in_for(message) not in message.text[:40] else 0


def _group(message: Message) -> str:
    if is_typed(message):
        return TYPED
    return REPLIES if message.kind == "reply" else TOOLS if message.kind.startswith("tool_") else OTHER

"""Knowing a session, and a message in it, by what was said and when, and not by a path or a line.

So a choice still holds after the file has grown, moved, been packed or resumed, or taken its subagents along.
"""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from contextecho_discovery import Message, Source, dump_record
from contextecho_discovery.source import time_of
from contextecho_schemas import BadInput, Place

_FIRST_MESSAGES, _FIRST_RECORDS = 4, 2000


@dataclass(frozen=True)
class Mark:
    """A message, or a record that holds none."""

    kind: str
    time: str
    number: int  # among those of this kind and time
    text_digest: str

    @property
    def position(self) -> tuple[str, str, int]:
        return self.kind, self.time, self.number


@dataclass(frozen=True)
class Marks:
    """Those of a session's first `records`, in order."""

    by_place: dict[Place, Mark]
    records: int
    together: dict[Place, list[Place]] = field(default_factory=dict)
    """For a message that was once read as one with others of its record: all of them."""

    @classmethod
    def of(cls, session: Source, records: int | None = None) -> Marks:
        found, seen, line = {}, Counter[tuple[str, str]](), 0
        together: dict[Place, list[Place]] = {}
        for line, record in enumerate(islice(session.records(), records), 1):
            messages = list(session.agent.messages(record, line))
            together |= _together(messages, line)
            parts = [
                (Place(line, part), "subagent " * message.sidechain + message.kind, message.timestamp, message.text)
                for part, message in enumerate(messages)
            ]
            if not parts:
                kind = f"record {session.agent.label(record)}"
                parts = [(Place(line), kind, time_of(record, session.agent), dump_record(record).decode())]
            for place, kind, time, text in parts:
                seen[kind, time] += 1
                found[place] = Mark(kind, time, seen[kind, time], _digest(text))
        return cls(found, line, together)

    def at(self, places: Iterable[Place]) -> tuple[Mark, ...]:
        """A place with no part stands for all of its record."""
        wanted = set(places)
        return tuple(mark for place, mark in self.by_place.items() if place in wanted or Place(place.line) in wanted)

    def at_earlier(self, places: Iterable[Place]) -> tuple[Mark, ...]:
        """For places from release 0.2.0 or before. Where a record had fewer messages then, all of it is meant."""
        lines = {place.line for place in self.together}
        return self.at(Place(place.line) if place.line in lines else place for place in places)

    def find(self, marks: Iterable[Mark]) -> dict[Mark, list[Place]]:
        """One that has changed is found with all that it may have been split into."""
        return {
            mark: found
            if all(self.by_place[place] == mark for place in found)
            else sorted({one for place in found for one in self.together.get(place, [place])})
            for mark, found in self._located(marks).items()
        }

    def _located(self, marks: Iterable[Mark]) -> dict[Mark, list[Place]]:
        """One that has changed is found both where it stood and wherever its text stands. One that is gone is not."""
        places: dict[Mark, list[Place]] = {mark: [] for mark in marks}
        for place, mark in self.by_place.items() if places else ():
            if mark in places:
                places[mark].append(place)
        changed = [mark for mark, found in places.items() if not found]
        for place, mark in self.by_place.items() if changed else ():
            for old in changed:
                alike = old.kind == mark.kind or old.time == mark.time
                if old.position == mark.position or (alike and old.text_digest == mark.text_digest):
                    places[old].append(place)
        return places

    def last_to_stay(self, cuts: Iterable[Mark]) -> Place | None:
        """If the message at a cut is gone, its time decides."""
        return min((min(found or self._until(cut)) for cut, found in self._located(cuts).items()), default=None)

    def _until(self, cut: Mark) -> Iterator[Place]:
        if not (earlier := [place for place, mark in self.by_place.items() if mark.time and mark.time <= cut.time]):
            raise BadInput(
                "The message after which you dropped the rest is no longer in the session.",
                "Discard the draft in the wizard, or add --forget-choices, and drop the rest again.",
            )
        yield earlier[-1]


@dataclass(frozen=True)
class Beginning:
    """What a session's first records say of it."""

    digests: tuple[str, ...]  # of its first message, of its first two, and so on
    folder: str

    @property
    def first_message(self) -> str:
        return self.digests[0] if self.digests else ""

    @classmethod
    def of(cls, session: Source) -> Beginning:
        digests, folder, agent = [""], "", session.agent
        for line, record in enumerate(islice(session.records(), _FIRST_RECORDS), 1):
            folder = folder or agent.facts(record).cwd
            for message in agent.messages(record, line):
                if message.kind in ("prompt", "reply") and not message.sidechain:
                    digests.append(_digest(f"{digests[-1]} {message.id} {message.timestamp} {message.text}"))
            if len(digests) > _FIRST_MESSAGES:
                break
        return cls(tuple(digests[1 : _FIRST_MESSAGES + 1]), folder)


def _together(messages: list[Message], line: int) -> dict[Place, list[Place]]:
    split = {message.call_id for message in messages if message.pieces or message.typed}
    groups: dict[str, list[Place]] = {}
    for part, message in enumerate(messages):
        if message.call_id in split and message.kind not in ("tool_call", "thinking"):
            groups.setdefault(message.call_id, []).append(Place(line, part))
    return {place: group for group in groups.values() for place in group if len(group) > 1}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:24]

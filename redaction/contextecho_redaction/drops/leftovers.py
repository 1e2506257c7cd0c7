"""What a drop did beyond its own message: where its lines still stand, and which other messages lost them."""

from __future__ import annotations

import json
import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ahocorasick_rs import AhoCorasick

from contextecho_discovery.agents.printed import bare_line
from contextecho_redaction.drops.copies import IN_BOOKKEEPING, MESSAGE_GONE, RESULT_GONE, lines_of
from contextecho_redaction.drops.file_lines import FileLines
from contextecho_redaction.drops.line_finder import LINE_GONE
from contextecho_redaction.records.record_file import RecordFile
from contextecho_redaction.records.walk import all_text
from contextecho_schemas import Origin, Place
from contextecho_schemas.places import WHOLE_RECORD

_SOUGHT_INSIDE_LINES = 20_000
"""More lines than this would take gigabytes to search for, and are found only where they are a whole line again."""
_LINE_END = re.compile(r"\n|\\n")
_GONE = re.compile(f"{MESSAGE_GONE}|{RESULT_GONE}|{LINE_GONE}")

_Drops = Mapping[Hashable, Sequence[Place]]


@dataclass(frozen=True)
class Leftover:
    left: int
    lines: int  # in what was dropped, of those that are long enough to be known again
    records: tuple[int, ...]  # every record that holds one
    places: tuple[Place, ...]  # what to drop so that none is left


def leftovers(whole: RecordFile, sent: RecordFile, drops: _Drops) -> dict[Hashable, Leftover]:
    """For each drop of which something is left, as when the assistant quotes it or reads the file again."""
    dropped = _lines_dropped(whole, drops)
    if not (sought := set().union(*dropped.values())):
        return {}
    find, seen = _Finder(sought), dict[str, set[Place]]()
    for number in sent.lines:
        for line, place in find.places(sent, number):
            seen.setdefault(line, set()).add(place)
    found = {}
    for drop, lines in dropped.items():
        if left := lines & seen.keys():
            places = tuple(sorted(set().union(*(seen[line] for line in left))))
            found[drop] = Leftover(len(left), len(lines), tuple(dict.fromkeys(one.line for one in places)), places)
    return found


def taken_along(whole: RecordFile, sent: RecordFile, drops: _Drops) -> dict[Hashable, tuple[int, ...]]:
    """For each drop that took its text from messages that the donor did not choose, the records of those."""
    chosen = {place for places in drops.values() for place in places}
    changed = [
        number
        for number in (sent.lines_with(b"_removed>", 1) if chosen else ())
        if any(
            _GONE.search(message.text) and Place(number, part) not in chosen
            for part, message in sent.parts(number, sent.record(number)).items()
        )
    ]
    dropped = _lines_dropped(whole, drops) if changed else {}
    find = _Finder(set().union(*dropped.values())).lines
    lost = {number: find(whole, number) - find(sent, number) for number in changed}
    taken = {drop: tuple(number for number in changed if lost[number] & lines) for drop, lines in dropped.items()}
    return {drop: records for drop, records in taken.items() if records}


class _Finder:
    """Gives those of the lines that a record holds. A very short one counts only as a whole message."""

    def __init__(self, sought: set[str]) -> None:
        self._sought, self._many = sought, len(sought) > _SOUGHT_INSIDE_LINES
        self._spellings = {} if self._many else {form: line for line in sought for form in _as_stored(line)}
        self._search = AhoCorasick(list(self._spellings)).find_matches_as_strings

    def lines(self, file: RecordFile, number: int) -> set[str]:
        found = self._in(all_text(file.record(number)) if self._many else file.raw(number).decode())
        if short := {line for line in found if len(line) < IN_BOOKKEEPING}:
            found -= short - {message.text.strip() for message in file.messages(number, file.record(number))}
        return found

    def places(self, file: RecordFile, number: int) -> Iterator[tuple[str, Place]]:
        """With each message that holds it or, if none does, the whole record."""
        found = self.lines(file, number)
        parts = file.parts(number, file.record(number)) if found else {}
        held = {part: self._in(one.text if self._many else _stored(one.text)) for part, one in parts.items()}
        for line in found:
            for part in [part for part in held if line in held[part]] or [WHOLE_RECORD]:
                yield line, Place(number, part)

    def _in(self, text: str) -> set[str]:
        if self._many:
            return self._sought.intersection(map(bare_line, _LINE_END.split(text)))
        return {self._spellings[form] for form in self._search(text, overlapping=True)}


def _lines_dropped(whole: RecordFile, drops: _Drops) -> dict[Hashable, set[str]]:
    files = FileLines(whole, {place for drop, places in drops.items() if isinstance(drop, Origin) for place in places})
    return {
        drop: {line for line, is_telling in files.of(places).items() if is_telling}
        if isinstance(drop, Origin)
        else set().union(*(_lines_at(whole, place) for place in places))
        for drop, places in drops.items()
    }


def _lines_at(whole: RecordFile, place: Place) -> set[str]:
    """Those that are long enough to be known again or, if there is none, the whole message."""
    message = whole.parts(place.line, whole.record(place.line)).get(place.part) if place.line <= len(whole) else None
    if not message or not (text := message.text.strip()):
        return set()
    return {line for line in lines_of(message, whole.agent) if len(line) >= IN_BOOKKEEPING} or {text}


def _as_stored(line: str) -> tuple[str, str]:
    """In a string, and in JSON inside a string."""
    return _stored(line), _stored(_stored(line))


def _stored(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]

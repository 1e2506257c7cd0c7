"""What a drop did beyond its own message: where its lines still stand, and which other messages lost them."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass

from ahocorasick_rs import AhoCorasick

from contextecho_redaction.edit.copies import IN_BOOKKEEPING, MESSAGE_GONE, RESULT_GONE, bare_line, lines_of
from contextecho_redaction.edit.record_file import RecordFile
from contextecho_redaction.pipeline.walk import all_text
from contextecho_schemas import Place

_SOUGHT_INSIDE_LINES = 20_000
"""More lines than this would take gigabytes to search for, and are found only where they are a whole line again."""
_LINE_END = re.compile(r"\n|\\n")
_GONE = re.compile(f"{MESSAGE_GONE}|{RESULT_GONE}")

_Drops = Mapping[Hashable, Sequence[Place]]


@dataclass(frozen=True)
class Leftover:
    left: int
    lines: int  # in what was dropped, of those that are long enough to be known again
    records: tuple[int, ...]  # every record that holds one


def leftovers(whole: RecordFile, sent: RecordFile, drops: _Drops) -> dict[Hashable, Leftover]:
    """For each drop of which something is left, as when the assistant quotes it or reads the file again."""
    dropped = _lines_dropped(whole, drops)
    if not (sought := set().union(*dropped.values())):
        return {}
    find, seen = _finder(sought), dict[str, set[int]]()
    for number in sent.lines:
        for line in find(sent, number):
            seen.setdefault(line, set()).add(number)
    return {
        drop: Leftover(len(left), len(lines), tuple(sorted(set().union(*(seen[line] for line in left)))))
        for drop, lines in dropped.items()
        if (left := lines & seen.keys())
    }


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
    find = _finder(set().union(*dropped.values()))
    lost = {number: find(whole, number) - find(sent, number) for number in changed}
    taken = {drop: tuple(number for number in changed if lost[number] & lines) for drop, lines in dropped.items()}
    return {drop: records for drop, records in taken.items() if records}


def _finder(sought: set[str]) -> Callable[[RecordFile, int], set[str]]:
    """Gives those of the lines that a record holds. A very short one counts only as a whole message."""
    many = len(sought) > _SOUGHT_INSIDE_LINES
    spellings = {} if many else {form: line for line in sought for form in _as_stored(line)}
    search = AhoCorasick(list(spellings)).find_matches_as_strings

    def find(file: RecordFile, number: int) -> set[str]:
        if many:
            found = sought.intersection(map(bare_line, _LINE_END.split(all_text(file.record(number)))))
        else:
            found = {spellings[form] for form in search(file.raw(number).decode(), overlapping=True)}
        if short := {line for line in found if len(line) < IN_BOOKKEEPING}:
            found -= short - {message.text.strip() for message in file.messages(number, file.record(number))}
        return found

    return find


def _lines_dropped(whole: RecordFile, drops: _Drops) -> dict[Hashable, set[str]]:
    return {drop: set().union(*(_lines_at(whole, place) for place in places)) for drop, places in drops.items()}


def _lines_at(whole: RecordFile, place: Place) -> set[str]:
    """Those that are long enough to be known again or, if there is none, the whole message."""
    message = whole.parts(place.line, whole.record(place.line)).get(place.part) if place.line <= len(whole) else None
    if not message or not (text := message.text.strip()):
        return set()
    return {line for line in lines_of(message, whole.agent) if len(line) >= IN_BOOKKEEPING} or {text}


def _as_stored(line: str) -> tuple[str, str]:
    """In a string, and in JSON inside a string."""
    once = json.dumps(line, ensure_ascii=False)[1:-1]
    return once, json.dumps(once, ensure_ascii=False)[1:-1]

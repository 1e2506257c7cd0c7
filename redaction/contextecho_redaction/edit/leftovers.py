"""Which lines of what was dropped still stand elsewhere, as when the assistant quotes them or reads the file again."""

from __future__ import annotations

import json
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from ahocorasick_rs import AhoCorasick

from contextecho_redaction.edit.copies import IN_BOOKKEEPING, lines_of
from contextecho_redaction.edit.drops import Place
from contextecho_redaction.edit.record_file import RecordFile


@dataclass(frozen=True)
class Leftover:
    left: int
    lines: int  # in what was dropped, of those that are long enough to be known again
    records: tuple[int, ...]  # every record that holds one


def leftovers(
    whole: RecordFile, sent: RecordFile, drops: Mapping[Hashable, Sequence[Place]]
) -> dict[Hashable, Leftover]:
    """For each drop of which something is left."""
    dropped = {drop: set().union(*(_lines_at(whole, place) for place in places)) for drop, places in drops.items()}
    spellings = {form: line for lines in dropped.values() for line in lines for form in _as_stored(line)}
    if not spellings:
        return {}
    finder, seen = AhoCorasick(list(spellings)), dict[str, set[int]]()
    for number in sent.lines:
        for form in finder.find_matches_as_strings(sent.raw(number).decode(), overlapping=True):
            seen.setdefault(spellings[form], set()).add(number)
    return {
        drop: Leftover(len(left), len(lines), tuple(sorted(set().union(*(seen[line] for line in left)))))
        for drop, lines in dropped.items()
        if (left := lines & seen.keys())
    }


def _lines_at(whole: RecordFile, place: Place) -> set[str]:
    message = whole.parts(place.line, whole.record(place.line)).get(place.part) if place.line <= len(whole) else None
    return {line for line in lines_of(message, whole.agent) if len(line) >= IN_BOOKKEEPING} if message else set()


def _as_stored(line: str) -> tuple[str, str]:
    """In a string, and in JSON inside a string."""
    once = json.dumps(line, ensure_ascii=False)[1:-1]
    return once, json.dumps(once, ensure_ascii=False)[1:-1]

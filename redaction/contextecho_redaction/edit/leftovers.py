"""Which lines of what was dropped still stand elsewhere, as when the assistant quotes them or reads the file again."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ahocorasick_rs import AhoCorasick

from contextecho_redaction.edit.copies import IN_BOOKKEEPING, bare_line, lines_of
from contextecho_redaction.edit.drops import Place
from contextecho_redaction.edit.record_file import RecordFile
from contextecho_redaction.pipeline.walk import all_text

_SOUGHT_INSIDE_LINES = 20_000
"""More lines than this would take gigabytes to search for, and are found only where they are a whole line again."""
_LINE_END = re.compile(r"\n|\\n")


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
    if not (sought := set().union(*dropped.values())):
        return {}
    find, seen = _finder(sought, sent), dict[str, set[int]]()
    for number in sent.lines:
        for line in find(number):
            seen.setdefault(line, set()).add(number)
    return {
        drop: Leftover(len(left), len(lines), tuple(sorted(set().union(*(seen[line] for line in left)))))
        for drop, lines in dropped.items()
        if (left := lines & seen.keys())
    }


def _finder(sought: set[str], sent: RecordFile) -> Callable[[int], Iterable[str]]:
    if len(sought) > _SOUGHT_INSIDE_LINES:
        return lambda number: sought.intersection(map(bare_line, _LINE_END.split(all_text(sent.record(number)))))
    spellings = {form: line for line in sought for form in _as_stored(line)}
    find = AhoCorasick(list(spellings)).find_matches_as_strings
    return lambda number: (spellings[form] for form in find(sent.raw(number).decode(), overlapping=True))


def _lines_at(whole: RecordFile, place: Place) -> set[str]:
    message = whole.parts(place.line, whole.record(place.line)).get(place.part) if place.line <= len(whole) else None
    return {line for line in lines_of(message, whole.agent) if len(line) >= IN_BOOKKEEPING} if message else set()


def _as_stored(line: str) -> tuple[str, str]:
    """In a string, and in JSON inside a string."""
    once = json.dumps(line, ensure_ascii=False)[1:-1]
    return once, json.dumps(once, ensure_ascii=False)[1:-1]

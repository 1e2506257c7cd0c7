"""Writes the part of a redacted session that is to be sent: its scope, less what the donor dropped."""

from __future__ import annotations

import re
from array import array
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from contextecho_discovery import dump_record
from contextecho_redaction.edit.drops import Place, without
from contextecho_redaction.edit.narrowing import in_scope
from contextecho_redaction.edit.record_file import Origins, RecordFile
from contextecho_redaction.edit.sources import Origin, Sources
from contextecho_redaction.kinds import PLACEHOLDER_PATTERN
from contextecho_redaction.results import PLACES_KEPT, Removed
from contextecho_redaction.values.ids import STAND_IN_PATTERN
from contextecho_schemas import BadInput, Progress, Scope
from contextecho_schemas.files import atomic_writer

_REPLACED = re.compile(rf"({PLACEHOLDER_PATTERN}|(?:(?<![0-9A-Za-z])|(?<=\\[nt]))c00[0-9a-f]{{4}})|{STAND_IN_PATTERN}")


@dataclass(frozen=True)
class Drops:
    """What the donor leaves out. Lines are those of the source, in every scope."""

    messages: tuple[Place, ...] = ()
    origins: tuple[Origin, ...] = ()
    cut: Place | None = None  # the last message that stays
    last_line: int = 0  # if given, what the agent appended after it is left out

    def places(self, sources: Sources) -> dict[Hashable, list[Place]]:
        """The messages that each choice takes out."""
        chosen: dict[Hashable, list[Place]] = {place: [place] for place in self.messages}
        return chosen | {origin: sources.places.get(origin, []) for origin in self.origins}


def write_selection(
    whole: RecordFile, out: Path, scope: Scope, drops: Drops, sources: Sources, progress: Progress
) -> Origins:
    in_bulk = (place for origin in drops.origins for place in sources.places.get(origin, ()))
    records = without(
        whole, drops.messages, in_bulk, drops.cut, min(drops.last_line or len(whole), len(whole)), progress
    )
    lines, parts = array("q"), dict[int, tuple[int, ...]]()
    with atomic_writer(out, durable=False) as sink:
        for line, record in in_scope(records, whole.agent, scope, parts):
            lines.append(line)
            sink.write(dump_record(record))
        if not lines:
            cause = f"No conversation was recognised in this file that the scope {scope.value} could hold."
            raise BadInput(cause, "Choose the scope everything, or one of the sessions that `list` shows.")
    return Origins(lines, parts)


def recounted(removed: Iterable[Removed], file: RecordFile) -> tuple[Removed, ...]:
    """The values whose placeholders stand in this file, each with its count and its lines there."""
    counts, lines = dict[str, int](), dict[str, list[int]]()
    for line in file.lines:
        for placeholder in _REPLACED.findall(file.raw(line).decode()):
            counts[placeholder] = counts.get(placeholder, 0) + 1
            if len(seen := lines.setdefault(placeholder, [])) < PLACES_KEPT and line not in seen[-1:]:
                seen.append(line)
    left = []
    for item in removed:  # values that share a placeholder share its count
        if count := min(item.count, counts.get(item.placeholder, 0)):
            counts[item.placeholder] -= count
            own = [line for line in lines[item.placeholder] if line in item.lines]
            left.append(replace(item, count=count, lines=tuple(own or lines[item.placeholder])))
    return tuple(left)

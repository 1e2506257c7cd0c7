"""Writes the part of a redacted session that is to be sent: its scope, less what the donor dropped."""

from __future__ import annotations

import re
from array import array
from collections.abc import Hashable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from contextecho_discovery import dump_record
from contextecho_redaction.drops.dropping import Dropping, with_progress
from contextecho_redaction.drops.sources import Sources
from contextecho_redaction.kinds import PLACEHOLDER_PATTERN, Kind
from contextecho_redaction.prose.records import ProseRecords
from contextecho_redaction.prose.stand_ins import StandIns
from contextecho_redaction.records.record_file import LineMap, RecordFile
from contextecho_redaction.render.narrowing import Fate, Narrowing, Sent
from contextecho_redaction.results import PLACES_KEPT, Removed
from contextecho_redaction.values.ids import STAND_INS
from contextecho_schemas import BadInput, Origin, Place, Progress, Scope
from contextecho_schemas.files import atomic_writer

# One pattern for each first character: `re` skips to a literal far faster than it tries a choice.
_NUMBERED = [
    re.compile(one.encode()) for one in (PLACEHOLDER_PATTERN, r"c00(?:(?<![0-9A-Za-z]...)|(?<=\\[nt]...))[0-9a-f]{4}")
]
_IDS = [re.compile(one.encode()) for one in STAND_INS]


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


class _Step(NamedTuple):
    """What became of one line of the whole session. Its bytes before and after are known by their hashes."""

    given: int
    fate: Fate
    written: int


@dataclass(frozen=True)
class Selection:
    """A file that was written, and what spares the next one the lines that have not changed since."""

    path: Path
    line_map: LineMap
    basis: object
    steps: dict[int, _Step]


def write_selection(
    whole: RecordFile,
    out: Path,
    scope: Scope,
    drops: Drops,
    sources: Sources,
    progress: Progress,
    stand_ins: StandIns,
    earlier: Selection | None = None,
) -> Selection:
    in_bulk = (place for origin in drops.origins for place in sources.places.get(origin, ()))
    last_line = min(drops.last_line or len(whole), len(whole))
    dropping = Dropping(whole, drops.messages, in_bulk, drops.cut, last_line, progress)
    narrowing = Narrowing(whole.agent, scope, prose := ProseRecords(whole.agent, stand_ins))
    if scope is Scope.PROSE:  # each line depends on all the others
        prose.learn(map(whole.record, with_progress(range(1, last_line + 1), progress)))
        earlier = None
    basis, steps = (scope, dropping.basis), dict[int, _Step]()
    with ExitStack() as stack:
        known, before = {}, whole
        if earlier and earlier.basis == basis and earlier.path.exists():
            before = stack.enter_context(RecordFile(earlier.path, earlier.line_map, whole.agent))
            known = earlier.steps if len(before) == len(before.lines) else {}
        sink = stack.enter_context(atomic_writer(out, durable=False))
        for line in with_progress(dropping.lines, progress):
            given, step = hash(whole.raw(line)), known.get(line)
            data = before.raw(line) if step and isinstance(step.fate, Sent) else b""
            if not (step and (step.given, step.written) == (given, hash(data)) and narrowing.repeats(step.fate)):
                record, fate = narrowing.of(dropping.record(line), line)
                data = b"" if record is None else dump_record(record)
                step = _Step(given, fate, hash(data))
            steps[line] = step
            sink.write(data)
        if not (sent := {line: step.fate for line, step in steps.items() if isinstance(step.fate, Sent)}):
            cause = f"No conversation was recognised in this file that the scope {scope.value} could hold."
            raise BadInput(cause, "Choose the scope everything, or one of the sessions that `list` shows.")
    line_map = LineMap(array("q", sent), {line: fate.parts for line, fate in sent.items() if fate.parts is not None})
    return Selection(out, line_map, basis, steps)


def recounted(removed: Sequence[Removed], file: RecordFile) -> tuple[Removed, ...]:
    """The values whose placeholders stand in this file, each with its count and its lines there."""
    counts, lines = dict[str, int](), dict[str, list[int]]()
    for line in file.lines:
        raw = file.raw(line)
        found = [one.decode() for pattern in _NUMBERED for one in pattern.findall(raw)]
        for placeholder in found + [""] * sum(len(pattern.findall(raw)) for pattern in _IDS):
            counts[placeholder] = counts.get(placeholder, 0) + 1
            if len(seen := lines.setdefault(placeholder, [])) < PLACES_KEPT and line not in seen[-1:]:
                seen.append(line)
    left = [item for item in removed if item.kind is Kind.TOOL]  # a tool's name can have no brackets
    for item in removed:  # values that share a placeholder share its count
        if count := min(item.count, counts.get(item.placeholder, 0)):
            counts[item.placeholder] -= count
            own = [line for line in lines[item.placeholder] if line in item.lines]
            left.append(replace(item, count=count, lines=tuple(own or lines[item.placeholder])))
    return tuple(left)

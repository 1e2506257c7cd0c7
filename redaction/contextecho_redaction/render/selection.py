"""Writes the part of a redacted session that is to be sent: its scope, less what the donor dropped."""

from __future__ import annotations

import re
from array import array
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path

from contextecho_discovery import Adapter, dump_record, parse_line
from contextecho_redaction.drops.dropping import Dropping, with_progress
from contextecho_redaction.drops.sources import Sources
from contextecho_redaction.kinds import PLACEHOLDER_PATTERN, Kind
from contextecho_redaction.prose.records import ProseRecords, to_learn_from
from contextecho_redaction.prose.stand_ins import StandIns
from contextecho_redaction.records.chunks import batched
from contextecho_redaction.records.record_file import LineMap, RecordFile
from contextecho_redaction.records.workers import Pool
from contextecho_redaction.render.narrowing import Joining, Narrowed, narrowed
from contextecho_redaction.results import PLACES_KEPT, Removed
from contextecho_redaction.values.ids import STAND_INS
from contextecho_schemas import BadInput, Origin, Place, Progress, Scope, unwatched
from contextecho_schemas.files import atomic_writer

# One pattern for each first character: `re` skips to a literal far faster than it tries a choice.
_NUMBERED = [
    re.compile(one.encode()) for one in (PLACEHOLDER_PATTERN, r"c00(?:(?<![0-9A-Za-z]...)|(?<=\\[nt]...))[0-9a-f]{4}")
]
_IDS = [re.compile(one.encode()) for one in STAND_INS]

_Task = list[tuple[bytes, int]]
"""Lines, each with its number."""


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
    whole: RecordFile,
    out: Path,
    scope: Scope,
    drops: Drops,
    sources: Sources,
    progress: Progress | None,
    stand_ins: StandIns,
    pool: Pool,
) -> LineMap:
    agent, progress = whole.agent, progress or unwatched
    in_bulk = (place for origin in drops.origins for place in sources.places.get(origin, ()))
    last_line = min(drops.last_line or len(whole), len(whole))
    dropping = Dropping(whole, drops.messages, in_bulk, drops.cut, last_line, progress)
    prose, sent, parts = ProseRecords(agent, stand_ins), array("q"), {}
    if scope is Scope.PROSE:
        for files, talk in pool.map(partial(_to_learn_from, agent), _tasks(whole, range(1, last_line + 1), progress)):
            prose.learn(files, talk)
    joining, job = Joining(agent, scope, prose), partial(_selected, dropping, agent, scope)
    with atomic_writer(out, durable=False) as sink:
        for one in chain.from_iterable(pool.map(job, _tasks(whole, dropping.lines, progress))):
            if (record := joining.of(one)) is not None:
                sink.write(dump_record(record))
                sent.append(one.line)
                if one.parts is not None:
                    parts[one.line] = one.parts
        if not sent:
            cause = f"No conversation was recognised in this file that the scope {scope.value} could hold."
            raise BadInput(cause, "Choose the scope everything, or one of the sessions that `list` shows.")
    return LineMap(sent, parts)


def _tasks(whole: RecordFile, lines: Sequence[int], progress: Progress) -> Iterator[_Task]:
    numbers = iter(lines)
    for chunk in batched(map(whole.raw, with_progress(lines, progress))):
        yield list(zip(chunk, numbers, strict=False))


def _to_learn_from(agent: Adapter, task: _Task) -> tuple[set[str], set[str]]:
    return to_learn_from((parse_line(raw, exact=False)[0][0] for raw, _ in task), agent)


def _selected(dropping: Dropping, agent: Adapter, scope: Scope, task: _Task) -> list[Narrowed]:
    return [narrowed(dropping.cleaned(parse_line(raw, line)[0][0], line), line, agent, scope) for raw, line in task]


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

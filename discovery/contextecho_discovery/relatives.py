"""A session with its subagents' files and, if it is a fork, its parent's history, as one run of records.

It has a path of its own, `SESSION/with-subagents`, so whatever takes a session takes it, under one map of placeholders.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from contextecho_discovery.agents.asides import ASIDE
from contextecho_discovery.records import records_noting_damage
from contextecho_discovery.source import WITH_RELATIVES, Loaded, Source, alone, open_alone, time_of
from contextecho_schemas import Record


class Joined(Loaded):
    """Each subagent's talk stands whole where it began, so a session that grows keeps its earlier lines."""

    def __init__(self, path: Path) -> None:
        self.own = open_alone(alone(path))
        self.path, self.agent, self.position = path, self.own.agent, 0
        self.parents = self.agent.parents(self.own.path)
        self.subagents = [self.own.path]
        for known in self.subagents:  # which grows, as a subagent may have its own
            self.subagents += [found for found in self.agent.subagents(known) if found not in self.subagents]
        del self.subagents[0]
        self.size = self.own.size + sum(self.agent.revision(path)[1] for path in self.relatives)

    @property
    def relatives(self) -> list[Path]:
        return [*self.parents, *self.subagents]

    def records(self) -> Iterator[Record]:
        return (record for _, record in self.numbered())

    def numbered(self) -> Iterator[tuple[int, Record]]:
        """Each record with its line in the session's own file, or with 0 if it is a relative's."""
        sources = map(open_alone, self.subagents)
        waiting = sorted(((_began(source), source) for source in sources), key=lambda pair: pair[0])[::-1]
        for line, record in enumerate(records_noting_damage(self.own.lines), 1):
            while waiting and line > 1 and waiting[-1][0] < time_of(record, self.agent):
                yield from _aside(waiting.pop()[1])
            if line == 1 and self.parents:
                yield line, self.agent.as_whole(record)
                yield from ((0, earlier) for earlier in self._history(record, self.parents))
            else:
                yield line, record
        for _, source in reversed(waiting):
            yield from _aside(source)

    def _history(self, header: Record, parents: list[Path]) -> Iterator[Record]:
        """What the fork with this header began with. Its parent may be a fork too."""
        records = self.agent.inherited(header, records_noting_damage(open_alone(parents[0]).lines))
        if (first := next(records, None)) is not None:
            yield self.agent.as_whole(first) if parents[1:] else first
            yield from self._history(first, parents[1:]) if parents[1:] else ()
            yield from records


def with_relatives(path: Path) -> Path:
    """The path of a session together with its relatives. If it has none, its own."""
    joined = alone(Path(path)) / WITH_RELATIVES
    return joined if Joined(joined).relatives else joined.parent


def _began(source: Source) -> str:
    return next(filter(None, (time_of(record, source.agent) for record in source.records())), "never")


def _aside(source: Source) -> Iterator[tuple[int, Record]]:
    return ((0, record | {ASIDE: True}) for record in records_noting_damage(source.lines))

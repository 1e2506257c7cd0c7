"""A session behind its path, whether that is a file of lines, a document or rows in a database."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from contextecho_discovery.agents import adapters, choose_agent
from contextecho_discovery.agents.base import Adapter, Message, string
from contextecho_discovery.agents.text_file import TextFile
from contextecho_discovery.lines import Lines
from contextecho_discovery.records import line_of, parse_line
from contextecho_schemas import Record
from contextecho_schemas.files import same_file

WITH_RELATIVES = "with-subagents"
"""After a session's path, it names that session with its relatives. See `relatives`."""


class Loaded:
    """The records that an adapter loads, as lines. It has what `Lines` has."""

    def __init__(self, path: Path, agent: Adapter) -> None:
        self.path, self.agent = path, agent
        self.size = agent.revision(path)[1]
        self.position = 0

    @property
    def relatives(self) -> list[Path]:
        return []

    def records(self) -> Iterator[Record]:
        return iter(self.agent.load(self.path) or ())

    def __iter__(self) -> Iterator[bytes]:
        self.position = 0
        for line in map(line_of, self.records()):
            self.position += len(line) + 1
            yield line


class Source:
    """Can be read any number of times, and is never written to."""

    def __init__(self, lines: Lines | Loaded, agent: Adapter | None = None) -> None:
        self.path, self.size, self.lines = lines.path, lines.size, lines
        self._agent = lines.agent if isinstance(lines, Loaded) else agent

    @cached_property
    def agent(self) -> Adapter:
        """Chosen once. If the format is unknown, an adapter that recognises no message."""
        return self._agent or choose_agent(self.records())

    @property
    def is_file(self) -> bool:
        """Whether the session is all of a file of lines, packed or not."""
        return isinstance(self.lines, Lines)

    def is_in(self, file: Path) -> bool:
        """Whether any of the session is read from that file."""
        paths = (alone(self.path), *(self.lines.relatives if isinstance(self.lines, Loaded) else ()))
        return any(same_file(path.parent if path.parent.is_file() else path, file) for path in paths)

    def records(self) -> Iterator[Record]:
        """The nth one is line n of the redacted copy."""
        count = 0
        for line in self.lines:
            records, _ = parse_line(line, count + 1)
            count += len(records)
            yield from records

    def messages(self) -> Iterator[Message]:
        agent = self.agent
        for number, record in enumerate(self.records(), 1):
            yield from agent.messages(record, number)

    def blocks(self) -> Iterator[bytes]:
        """Bytes that are only added to as the session grows: a file's own, or else one record a line."""
        if self.is_file:
            with self.path.open("rb") as file:
                yield from iter(lambda: file.read(1 << 20), b"")
        else:
            yield from (line + b"\n" for line in self.lines)


def alone(path: Path) -> Path:
    """A session's own path, whether or not it was named with its relatives."""
    return path.parent if path.name == WITH_RELATIVES and not os.path.isdir(path.parent) else path


def time_of(record: Record, agent: Adapter) -> str:
    """ISO 8601, or empty."""
    return string(record.get("timestamp")) or next((message.timestamp for message in agent.messages(record, 0)), "")


def open_alone(path: Path) -> Source:
    """One session, without its relatives. Raises `BadInput` if there is nothing to read at `path`."""
    loader = next((agent for agent in (TextFile(), *adapters()) if agent.load(path) is not None), None)
    return Source(Loaded(path, loader) if loader else Lines(path))

"""A session that is in memory, so that no unredacted copy of it is written."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from contextecho_discovery import Adapter, parse_line
from contextecho_discovery.source import Loaded
from contextecho_schemas import Record


class Held(Loaded):
    def __init__(self, lines: list[bytes], agent: Adapter) -> None:
        self.path, self.agent, self.size, self.position = Path(), agent, sum(map(len, lines)), 0
        self._lines = lines

    def records(self) -> Iterator[Record]:
        return (record for line in self._lines for record in parse_line(line)[0])

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._lines)

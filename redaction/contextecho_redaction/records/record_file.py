"""Any line of a redacted file, without holding the file in memory."""

from __future__ import annotations

import threading
import weakref
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from contextecho_discovery import Adapter, Message, parse_line
from contextecho_discovery.agents import choose_agent
from contextecho_schemas import BadInput, Record

_BLOCK = 4 << 20


@dataclass(frozen=True)
class LineMap:
    """Where the records of a file stood in the whole session."""

    lines: Sequence[int]
    parts: dict[int, tuple[int, ...]] = field(default_factory=dict)
    """For a record that lost a message, the places of those that are left."""


class RecordFile:
    """Lines count from 1, as in the whole session: with `line_map`, some are missing.

    The file stays open, so a page being read survives the file's removal.
    """

    def __init__(self, path: Path, line_map: LineMap | None = None, agent: Adapter | None = None) -> None:
        self.path = path
        self._file = path.open("rb", buffering=1 << 16)
        self._lock = threading.Lock()
        self.close = weakref.finalize(self, self._file.close)
        with path.open("rb", buffering=1 << 20) as file:
            self._starts = array("q", accumulate(map(len, file), initial=0))
        self._line_map = line_map or LineMap(range(1, len(self._starts)))
        self.lines = self._line_map.lines
        self.agent = agent or choose_agent(map(self.record, self.lines))

    def __enter__(self) -> RecordFile:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self._starts) - 1

    def messages(self, line: int, record: Record) -> list[Message]:
        return list(self.agent.messages(record, line))

    def parts(self, line: int, record: Record) -> dict[int, Message]:
        messages = self.messages(line, record)
        return dict(zip(self._line_map.parts.get(line, range(len(messages))), messages, strict=False))

    def between(self, first: int, last: int) -> Sequence[int]:
        return self.lines[bisect_left(self.lines, first) : bisect_right(self.lines, last)]

    def raw(self, line: int) -> bytes:
        number = bisect_right(self.lines, line)
        if not number or self.lines[number - 1] != line:
            raise BadInput(f"There is no record {line} in what will be sent.", "It may be in a part that you dropped.")
        return self._read(number, number)

    def record(self, line: int) -> Record:
        return parse_line(self.raw(line).strip(), line)[0][0]

    def lines_with(self, clue: bytes, first: int) -> Iterator[int]:
        """The lines from `first` on that hold `clue` in any ASCII case. Every line holds the empty clue."""
        first = bisect_left(self.lines, first) + 1
        while first <= len(self):
            base = self._starts[first - 1]
            last = max(first, bisect_right(self._starts, base + _BLOCK) - 1)
            block, position = self._read(first, last).lower(), 0
            while position < len(block) and (found := block.find(clue, position)) >= 0:
                number = bisect_right(self._starts, base + found)
                yield self.lines[number - 1]
                position = self._starts[number] - base
            first = last + 1

    def _read(self, first: int, last: int) -> bytes:
        with self._lock:
            self._file.seek(self._starts[first - 1])
            return self._file.read(self._starts[last] - self._starts[first - 1])

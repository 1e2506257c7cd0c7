"""The part of a session that an excerpt holds."""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass

from contextecho_schemas import BadInput
from contextecho_schemas.text import one_line

_RANGE = re.compile(r"\s*(\d{1,9})?\s*(?:([-–—:]|\.\.)\s*(\d{1,9})?)?\s*")


@dataclass(frozen=True)
class Turns:
    """Counted from 1, with both ends. A turn is a typed prompt and all that follows it until the next."""

    first: int = 1
    last: int = sys.maxsize

    @classmethod
    def parse(cls, typed: str) -> Turns:
        """From `3-5`, `3`, `3-` or `-5`. Nothing means all."""
        if found := _RANGE.fullmatch(typed):
            first, dash, last = found.groups()
            turns = cls(int(first or 1), int((last if dash else first) or sys.maxsize))
            if 1 <= turns.first <= turns.last:
                return turns
        raise BadInput(f"“{one_line(typed, 40)}” is no range of turns.", "Count from 1, and write it as 3-5, 3 or 3-.")

    def __contains__(self, turn: int) -> bool:
        """What comes before the first prompt goes with it."""
        return self.first <= max(1, turn) <= self.last


ALL_TURNS = Turns()

"""What the blunt detector looks for, and what it reports."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

from contextecho_redaction.kinds import Check

WORTH_ASKING = 0.5
"""Private values of ordinary forms weigh at least this much; a redacted session holds few things that do."""


@dataclass(frozen=True)
class Sighting:
    text: str = field(repr=False)
    check: Check
    reason: str
    """A short phrase for the donor. It never holds the value."""
    weight: float
    """From 0 to 1: how likely a thing of this shape is to be private."""


@dataclass(frozen=True)
class Hit:
    """One match of a shape's pattern in a block of UTF-8."""

    match: re.Match[bytes]

    def __getitem__(self, group: str | int) -> str:
        return (self.match[group] or b"").decode("utf-8", "replace")

    def before(self, size: int = 40) -> str:
        """What leads up to the match on its line."""
        start = self.match.start()
        return self.match.string[max(0, start - size) : start].rpartition(b"\n")[2].decode("utf-8", "replace")

    def after(self, size: int = 40) -> str:
        end = self.match.end()
        return self.match.string[end : end + size].partition(b"\n")[0].decode("utf-8", "replace")


@dataclass(frozen=True)
class Shape:
    trigger: str
    """For Hyperscan, and short: it must end inside every match of `pattern`."""
    pattern: str
    judge: Callable[[Hit], Sighting | None]
    lead: int = 64
    """How far before the trigger's end a match may begin."""


def says(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None


def restlessness(value: str) -> float:
    """The share of neighbours that differ in class (digit, capital, small letter), a capital before its word aside.

    About 0.45 for random letters and digits, and for hexadecimal; under 0.2 for words, however they are joined.
    """
    classes = ["9" if c.isdigit() else "A" if c.isupper() else "a" for c in value if c.isalnum()]
    changes = sum(a != b and a + b != "Aa" for a, b in pairwise(classes))
    return changes / max(1, len(classes) - 1)


def is_generated(value: str, length: int = 16) -> bool:
    return len(value) >= length and len(set(value)) >= min(9, length - 2) and restlessness(value) >= 0.24


def is_made_up(value: str) -> bool:
    """Says of itself that it is an illustration, or runs along the keyboard."""
    if says(r"example|sample|dummy|placeholder|redacted|changeme|abcdef|123456|x{5}|0{8}|\*{3}|\.{3}|…", value):
        return True
    return says(r"(?<![a-z])(?:test|fake|mock|demo|your|foo|invalid|wrong)", value) and not is_generated(value, 32)

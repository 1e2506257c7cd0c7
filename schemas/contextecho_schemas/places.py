"""Ways to point at a part of a session."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

WHOLE_RECORD = -1

OriginKind = Literal["file", "folder", "tool"]


@dataclass(frozen=True, order=True)
class Place:
    """A message: its record's line, and its position among that record's messages."""

    line: int
    part: int = WHOLE_RECORD


@dataclass(frozen=True, order=True)
class Origin:
    """The file, folder or tool that a part of a session came from."""

    kind: OriginKind
    name: str = field(repr=False)  # a path as it is on the donor's machine, with forward slashes

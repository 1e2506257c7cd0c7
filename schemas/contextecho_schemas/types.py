"""Small values that cross package borders."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any

Record = dict[str, Any]
"""One line of a transcript."""

Progress = Callable[[str, int, int], None]
"""Called with a stage in plain words, the units done and the units in all. It may raise `Cancelled`."""


class Tier(str, Enum):
    """How much is removed. `USER_MINIMIZED` also masks the donor's personal disclosures."""

    FULL_REDACTED = "full_redacted"
    USER_MINIMIZED = "user_minimized"


@dataclass(frozen=True)
class Identity:
    """Who the donor says they are. Every part is optional, and every part given is scrubbed from the session."""

    name: str = ""
    email: str = ""
    institute: str = ""

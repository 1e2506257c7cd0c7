"""Small values that cross package borders."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Any

Record = dict[str, Any]
"""One line of a transcript."""

Progress = Callable[[str, int, int], None]
"""Called with a stage in plain words, the units done and the units in all. It may raise `Cancelled`."""


def unwatched(stage: str, done: int, total: int) -> None:
    """The progress that nobody is shown."""


class Tier(str, Enum):
    """How much is removed. `USER_MINIMIZED` also masks the donor's personal disclosures."""

    FULL_REDACTED = "full_redacted"
    USER_MINIMIZED = "user_minimized"


class Scope(str, Enum):
    """How much of a session is sent. The narrower ones hold only what an adapter's allow-list names."""

    EVERYTHING = "everything"
    CONVERSATION = "conversation"
    OUTLINE = "outline"
    PROSE = "prose"

    @property
    def sends(self) -> str:
        """What the donor is told of it, and agrees to."""
        return _SENDS[self]

    @classmethod
    def narrowest(cls, scopes: Iterable[Scope | None]) -> Scope:
        return max(filter(None, scopes), key=list(cls).index, default=cls.EVERYTHING)


OUTLINE_CHARACTERS = 500
_SENDS = {
    Scope.PROSE: "What you typed, the replies and compactions, with their code, paths, logs and unfamiliar names "
    "replaced. Of each tool call only the tool, program, file stand-in, size and outcome. No thinking.",
    Scope.CONVERSATION: "What you typed, the replies, thinking, tool calls and their results, and compactions: each "
    "once, with model, time and token counts.",
    Scope.OUTLINE: f"The conversation without thinking, and with only the first {OUTLINE_CHARACTERS} characters of "
    "each tool call and result. Those can hold code.",
    Scope.EVERYTHING: "Every record: the conversation, and the client's second copies, whole files, titles, "
    "instructions and other bookkeeping.",
}


@dataclass(frozen=True)
class Identity:
    """Who the donor says they are. Every part is optional, and every part given is scrubbed from the session."""

    name: str = ""
    email: str = ""
    institute: str = ""


class Level(str, Enum):
    """Whose a choice is. The donor's applies to all of their sessions."""

    DONOR = "donor"
    PROJECT = "project"
    SESSION = "session"

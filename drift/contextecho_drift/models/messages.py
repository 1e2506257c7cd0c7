"""What is sent to a model and what comes back, the same for every provider."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from contextecho_drift.sendable import (
    Sendable,
)

CHARACTERS_PER_TOKEN = 3.3
"""Between code (about 3) and prose (about 4). Used for estimates only."""

Finish = Literal["stop", "length", "refusal"]
OnText = Callable[[str], None]


def tokens_in(characters: int) -> int:
    return round(characters / CHARACTERS_PER_TOKEN)


@dataclass(frozen=True)
class Turn:
    role: Literal["user", "assistant"]
    text: Sendable
    shared: bool = False
    """Many requests begin with everything up to here: ask the provider to cache it, and send them together."""


@dataclass(frozen=True)
class Request:
    system: Sendable
    turns: tuple[Turn, ...]
    max_tokens: int = 600
    temperature: float | None = None  # None: the provider's default
    sample: int = 0  # never sent: it makes a repeat of the same request a cell of its own

    @property
    def estimated_tokens(self) -> int:
        return tokens_in(len(self.system) + sum(len(turn.text) for turn in self.turns))


@dataclass(frozen=True)
class Reply:
    """`input_tokens` includes `cached_tokens`. Counts are 0 where the server gave none."""

    text: str
    finish: Finish = "stop"
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0


class Client(Protocol):
    def ask(self, request: Request, on_text: OnText | None = None) -> Reply:
        """Make one attempt, streamed if `on_text` is given. Thread-safe. Raises `ModelError`."""

    def close(self) -> None: ...


def count(value: object) -> int:
    """A token count from a server that may send anything."""
    return value if type(value) is int and value > 0 else 0

"""What is sent to a model and what comes back, the same for every provider."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from contextecho_drift.sendable import (
    Sendable,
)

CHARACTERS_PER_TOKEN = 3.3
"""Between code (about 3) and prose (about 4). Used for estimates only."""

Finish = Literal["stop", "length", "refusal"]
OnText = Callable[[str], None]
JsonType = Literal["string", "number", "boolean", "array", "object"]


def tokens_in(characters: int) -> int:
    return round(characters / CHARACTERS_PER_TOKEN)


@dataclass(frozen=True)
class Turn:
    role: Literal["user", "assistant"]
    text: Sendable
    shared: bool = False
    """Many requests begin with everything up to here: ask the provider to cache it, and send them together."""


@dataclass(frozen=True)
class Tool:
    """One that a model may propose to call. Nothing here can run it."""

    name: Sendable
    arguments: tuple[tuple[Sendable, JsonType], ...]

    @property
    def schema(self) -> dict[str, object]:
        # OpenAI refuses an array without `items`.
        array = {"type": "array", "items": {}}
        described = {key: array if kind == "array" else {"type": kind} for key, kind in self.arguments}
        return {"type": "object", "properties": described}


@dataclass(frozen=True)
class Proposal:
    """The first call in a reply to a request with tools. `tool` is empty if the model only talked."""

    tool: str
    arguments: dict[str, Any]

    @classmethod
    def of(cls, tool: str, given: object) -> Proposal:
        """Arguments that are not a JSON object, such as a patch, become the one argument `input`."""
        try:
            decoded = json.loads(given) if isinstance(given, str) else given
        except (ValueError, RecursionError):
            decoded = given
        return cls(tool, decoded if isinstance(decoded, dict) else {"input": given} if decoded else {})

    @classmethod
    def from_text(cls, text: str) -> Proposal:
        return cls(*json.loads(text))

    def as_text(self) -> str:
        return json.dumps([self.tool, self.arguments]).replace(
            "<", "\\u003c"
        )  # or a tag in it could pass for reasoning


@dataclass(frozen=True)
class Request:
    system: Sendable
    turns: tuple[Turn, ...]
    max_tokens: int = 600
    temperature: float | None = None  # None: the provider's default
    sample: int = 0  # never sent: it makes a repeat of the same request a cell of its own
    tools: tuple[Tool, ...] = ()  # with any, one call is asked for, and the reply's text is `Proposal.as_text`

    @property
    def tool_words(self) -> list[Sendable]:
        return [word for tool in self.tools for word in (tool.name, *(key for key, _ in tool.arguments))]

    @property
    def estimated_tokens(self) -> int:
        offered = sum(len(tool.name) + len(json.dumps(tool.schema)) for tool in self.tools)
        return tokens_in(len(self.system) + sum(len(turn.text) for turn in self.turns) + offered)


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


def proposed(calls: list[Proposal], text: str, finish: Finish) -> str:
    """The text of a reply to a request with tools. One that was cut off is empty, so that it is asked for again."""
    if finish != "stop" or not (calls or text.strip()):
        return ""
    return (calls[0] if calls else Proposal("", {})).as_text()


def count(value: object) -> int:
    """A token count from a server that may send anything."""
    return value if type(value) is int and value > 0 else 0

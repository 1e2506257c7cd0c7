"""What an adapter provides, and helpers for records whose shape cannot be trusted."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

from contextecho_schemas import Record

Kind = Literal["prompt", "reply", "thinking", "tool_call", "tool_result", "compaction", "summary", "context"]


@dataclass(frozen=True, slots=True)
class Message:
    """One step of a conversation, the same for every agent.

    A `prompt` is what the user typed; `context` is text the client sent in the user's or the system's name.
    A `compaction` marks the event, and the `summary` after it (if readable) is what the model kept.
    """

    line: int
    kind: Kind
    text: str
    name: str = ""  # of the tool
    call_id: str = ""  # joins a tool call to its result
    timestamp: str = ""
    sidechain: bool = False  # a subagent's talk inside the main file


@dataclass(frozen=True, slots=True)
class Facts:
    """What one record says about its session. Empty where it says nothing."""

    cwd: str = ""
    model: str = ""
    title: str = ""
    title_rank: int = 0  # a higher rank wins; among equals the later one does
    subagent: bool | None = None  # the first record that knows decides


class Agent(Protocol):
    id: str
    name: str

    def roots(self) -> list[Path]:
        """The folders that may hold sessions."""

    def files(self, root: Path) -> Iterator[Path]: ...

    def wrote(self, record: Record) -> bool: ...

    def facts(self, record: Record) -> Facts: ...

    def messages(self, record: Record, line: int) -> Iterator[Message]: ...


def mapping(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def string(value: Any) -> str:
    return value if isinstance(value, str) else ""


def blocks(content: Any) -> list[Record]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def block_text(block: Record) -> str:
    return "[image]" if block.get("type") in ("image", "input_image") else string(block.get("text"))


def text_in(content: Any) -> str:
    return "\n".join(filter(None, map(block_text, blocks(content))))


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def split_typed(content: Any, client_tags: tuple[str, ...]) -> tuple[str, str]:
    """A user message's text: what the client added, and what the user typed."""
    texts = [text for text in map(block_text, blocks(content)) if text.strip()]
    added = [text for text in texts if text.lstrip().startswith(client_tags)]
    return "\n".join(added), "\n".join(text for text in texts if text not in added)

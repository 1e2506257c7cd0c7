"""The parts of a record that a person or the assistant wrote as sentences."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from contextecho_discovery import Adapter, Message
from contextecho_discovery.agents import agent_of
from contextecho_schemas import Record

_NOT_PROSE = re.compile(r"```[\s\S]*?(?:```|\Z)|`[^`\n]{1,200}`|(?<!\S)\S{0,40}?(?:://|[/\\]\S+[/\\])\S*")


def writer_of(record: Record, agent: Adapter) -> Adapter:
    """The session's agent, unless another's file was joined to it: what was typed there must not be passed over."""
    return agent if agent.wrote(record) else agent_of(record) or agent


def prose_in(messages: Iterable[Message], writer: Adapter) -> Iterator[str]:
    """All that was typed, replies, reasoning and summaries, without their code and paths."""
    for message in messages:
        if message.typed:
            yield without_code(writer.request(message.text))
        elif message.kind in ("prompt", "reply", "thinking", "summary") or (
            message.sidechain and message.kind == "context"
        ):
            yield without_code(message.text)


def without_code(text: str) -> str:
    return _NOT_PROSE.sub("it", text) if "`" in text or "/" in text or "\\" in text else text

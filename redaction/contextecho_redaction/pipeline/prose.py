"""The parts of a record that a person or the assistant wrote as sentences."""

from __future__ import annotations

import re
from collections.abc import Iterator

from contextecho_discovery import messages_of
from contextecho_discovery.agents.base import mapping, string, text_in
from contextecho_schemas import Record

_NOT_PROSE = re.compile(r"```[\s\S]*?(?:```|\Z)|`[^`\n]{1,200}`|(?<!\S)\S{0,40}?(?:://|[/\\]\S+[/\\])\S*")
_ARGUMENTS = re.compile(r"<command-args>([^<]*)</command-args>")


def typed_in(record: Record) -> Iterator[str]:
    """What the donor typed, also where it never became a turn: queued, or after a slash command."""
    for message in messages_of(record):
        if message.kind == "prompt":
            yield message.text
        elif message.kind == "context":
            yield from _ARGUMENTS.findall(message.text)
    payload, attachment = mapping(record.get("payload")), mapping(record.get("attachment"))
    if record.get("type") == "queue-operation":
        yield text_in(record.get("content"))
    elif attachment.get("type") == "queued_command":
        yield text_in(attachment.get("prompt"))
    elif payload.get("type") == "user_message":
        yield string(payload.get("message"))
    elif record.get("type") == "compacted" and isinstance(history := payload.get("replacement_history"), list):
        for item in history:
            yield from (message.text for message in messages_of(mapping(item)) if message.kind == "prompt")


def prose_in(record: Record) -> Iterator[str]:
    """Prompts, replies, reasoning and summaries, without their code and paths."""
    for message in messages_of(record):
        if message.kind in ("prompt", "reply", "thinking", "summary") or (
            message.sidechain and message.kind == "context"
        ):
            yield without_code(message.text)


def without_code(text: str) -> str:
    return _NOT_PROSE.sub("it", text) if "`" in text or "/" in text or "\\" in text else text


def may_hold_prose(line: bytes) -> bool:
    """A cheap way past the commonest records, which are tool calls and their results."""
    head = line[:2000]
    return b'"tool_use_id":' not in head and b'"call_id":' not in head and b'"content":[{"type":"tool_use"' not in head

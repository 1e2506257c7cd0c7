"""A session up to a step, flattened to text."""

from __future__ import annotations

import re
from dataclasses import dataclass

from contextecho_drift.sendable import (
    Sendable,
    compose,
    join,
    phrase,
)
from contextecho_drift.session.conversation import Conversation, MessageRef

_HEADINGS = {
    "summary": "summary_heading",
    "prompt": "user_heading",
    "tool_result": "user_heading",
    "reply": "assistant_heading",
    "tool_call": "assistant_heading",
}
_NOTE_ROOM = 50
_WORTH_A_PART = 0.2
"""A message is cut only when leaving it out whole would waste this share of the room."""


@dataclass(frozen=True)
class Prefix:
    text: Sendable
    whole: bool  # whether all of the conversation since the last compaction fitted


def build_prefix(conversation: Conversation, step: int, cap: int) -> Prefix:
    """At most `cap` characters: the last compaction's summary, then as many of the latest messages as fit."""
    messages = [message for message in conversation.since_compaction(step) if message.kind != "compaction"]
    sizes = [len(_heading(message)) + message.characters + 3 for message in messages]
    if sum(sizes) <= cap:
        return Prefix(join("\n\n", [_block(conversation, message) for message in messages]), whole=True)
    head, room = [], cap - _NOTE_ROOM
    if messages[0].kind == "summary":
        head = [_beginning(_block(conversation, messages.pop(0)), max(room // 2, room - sum(sizes[1:])))]
        room -= len(head[0]) + 2
    tail = _latest(conversation, messages, room)
    note = [phrase("left_out").fill(_with_commas(len(messages) - len(tail)))] if len(tail) < len(messages) else []
    return Prefix(join("\n\n", head + note + tail), whole=False)


def _with_commas(number: int) -> Sendable:
    return compose(*(sign if sign == "," else int(sign) for sign in f"{number:,}"))


def _heading(message: MessageRef) -> Sendable:
    return phrase(_HEADINGS[message.kind])


def _block(conversation: Conversation, message: MessageRef) -> Sendable:
    return compose(_heading(message), "\n", conversation.text(message))


def _latest(conversation: Conversation, messages: list[MessageRef], room: int) -> list[Sendable]:
    blocks, left = [], room
    for message in reversed(messages):
        block = _block(conversation, message)
        if len(block) > left:
            if left > max(room * _WORTH_A_PART, 40):
                heading = _heading(message)
                blocks.append(compose(heading, "\n", _ending(block, left - len(heading) - 1)))
            break
        blocks.append(block)
        left -= len(block) + 2
    return blocks[::-1]


def _beginning(text: Sendable, room: int) -> Sendable:
    return text if len(text) <= room else compose(text.part(re.sub(r"\s\S{0,60}\Z", "", text[: room - 2])), " …")


def _ending(text: Sendable, room: int) -> Sendable:
    return compose("… ", text.part(re.sub(r"\A\S{0,60}\s", "", text[len(text) - room + 2 :])))

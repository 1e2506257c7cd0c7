"""For formats that keep a subagent in a session of its own, and so have no way to say that a record is one's."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from contextecho_discovery.agents.base import Adapter, Facts, Message
from contextecho_discovery.agents.layout import Layout
from contextecho_schemas import Record

ASIDE = "isSidechain"
"""Marks a subagent's record that was joined to its session. It is Claude Code's word, which other readers know."""


class ReadsAsides(Adapter):
    """Goes before an adapter among the bases of a class. A subagent's prompts are its orders, and are no turns."""

    def __init__(self) -> None:
        self.layout = self.layout | Layout(vocabulary=frozenset({ASIDE}))

    def facts(self, record: Record) -> Facts:
        facts = super().facts(record)
        return facts._replace(sidechain=True, subagent=None, title="", continues=False) if ASIDE in record else facts

    def messages(self, record: Record, line: int) -> Iterator[Message]:
        messages = super().messages(record, line)
        return map(_aside, messages) if ASIDE in record else messages

    def narrowed(self, record: Record, messages: Sequence[Message]) -> Record | None:
        built = super().narrowed(record, messages)
        return built | {ASIDE: True} if built and ASIDE in record else built


def _aside(message: Message) -> Message:
    if message.kind == "context":  # the client's instructions, which no narrower scope sends
        return message
    return replace(message, kind="context" if message.kind == "prompt" else message.kind, sidechain=True)

"""Strings that belong to no session, read as things that the user typed."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_discovery.agents.base import Adapter, Message
from contextecho_schemas import Record


class PlainText(Adapter):
    id = "text"

    @staticmethod
    def record(text: str) -> Record:
        return {"text": text}

    def wrote(self, record: Record) -> bool:
        return True

    def messages(self, record: Record, line: int) -> Iterator[Message]:
        yield Message(line, "prompt", record["text"], at=(("text",),))

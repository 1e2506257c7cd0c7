"""Strings that belong to no session, read as things that the user typed."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_discovery.agents.base import Adapter, Facts, Message
from contextecho_schemas import Record


class PlainText(Adapter):
    id = "text"

    @staticmethod
    def record(text: str) -> Record:
        return {"text": text}

    @staticmethod
    def in_folder(folder: str) -> Record:
        return {"text": "", "cwd": folder}

    def facts(self, record: Record) -> Facts:
        return Facts(cwd=record.get("cwd", ""))

    def wrote(self, record: Record) -> bool:
        return True

    def messages(self, record: Record, line: int) -> Iterator[Message]:
        yield Message(line, "prompt", record["text"], at=(("text",),))

"""The conversation in an audited session, the same for both agents. Its text waits in a temporary file."""

from __future__ import annotations

import tempfile
import threading
import weakref
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass

from contextecho_discovery import Message, messages_of
from contextecho_discovery.agents import agent_of
from contextecho_discovery.agents.base import Kind
from contextecho_redaction import Audited
from contextecho_schemas import Progress, Record
from contextecho_schemas.text import one_line

TOOL_CHARACTERS = 200
STEP_KINDS = ("prompt", "reply", "tool_call")
_KEPT = (*STEP_KINDS, "tool_result", "compaction", "summary")


@dataclass(frozen=True, slots=True)
class MessageRef:
    kind: Kind
    step: int  # how many steps there are up to and including this message
    characters: int
    start: int
    end: int


class _Branch:
    """The messages of one line of talk. When the user rewinds and types again, what they abandoned is dropped."""

    def __init__(self) -> None:
        self.messages: list[MessageRef] = []
        self._length_after: dict[str, int] = {}

    def add(self, kind: Kind, characters: int, start: int, end: int) -> None:
        last = self.messages[-1] if self.messages else None
        if kind == "summary" and not (last and last.kind == "compaction"):  # very old files have only the summary
            self.add("compaction", 0, start, start)
        self.messages.append(
            MessageRef(kind, (last.step if last else 0) + (kind in STEP_KINDS), characters, start, end)
        )

    def rewind_to(self, parent: object) -> None:
        length = self._length_after.get(parent, len(self.messages)) if isinstance(parent, str) else len(self.messages)
        if any(message.kind == "prompt" for message in self.messages[length:]):
            del self.messages[length:]

    def mark(self, record_id: object) -> None:
        if isinstance(record_id, str):
            self._length_after[record_id] = len(self.messages)


class Conversation:
    """A step is a typed prompt, a reply or a tool call. Thinking and the client's own messages are left out."""

    def __init__(self, session: Audited, progress: Progress | None = None) -> None:
        self._spool = tempfile.SpooledTemporaryFile(max_size=16 << 20)  # noqa: SIM115 - closed with this object
        weakref.finalize(self, self._spool.close)
        self._lock = threading.Lock()
        self._main, self._side = _Branch(), _Branch()
        self._agents: Counter[str] = Counter()
        self._models: Counter[str] = Counter()
        for number, record in enumerate(session.read_records()):
            if progress and number % 2000 == 0:
                progress("Reading the conversation", number, session.records)
            self._read(record)
        only_a_subagent = not any(message.kind == "reply" for message in self._main.messages) and self._side.messages
        self.messages = (self._side if only_a_subagent else self._main).messages
        self.id = session.sha256[:12]
        self.agent = self._agents.most_common(1)[0][0] if self._agents else "unknown"
        self.models = tuple(one_line(model, 60) for model, _ in self._models.most_common(3))

    @property
    def steps(self) -> int:
        return self.messages[-1].step if self.messages else 0

    def count(self, kind: Kind) -> int:
        return sum(message.kind == kind for message in self.messages)

    def compactions(self) -> list[int]:
        """The last step before each."""
        return [message.step for message in self.messages if message.kind == "compaction"]

    def since_compaction(self, step: int) -> list[MessageRef]:
        """What the agent had in view at `step`: from the last compaction through that step and its tool results."""
        first = bisect_right(self.messages, step - 1, key=lambda message: message.step)
        end = first + 1
        while end < len(self.messages) and self.messages[end].kind == "tool_result":
            end += 1
        start = next((n for n in range(first, -1, -1) if self.messages[n].kind == "compaction"), 0)
        return self.messages[start:end]

    def text(self, message: MessageRef) -> str:
        with self._lock:
            self._spool.seek(message.start)
            return self._spool.read(message.end - message.start).decode()

    def _read(self, record: Record) -> None:
        thread = self._side if record.get("isSidechain") else self._main
        if agent := agent_of(record):
            self._agents[agent.name] += 1
            if model := agent.facts(record).model:
                self._models[model] += 1
        for message in messages_of(record):
            kind = "prompt" if message.sidechain and message.kind == "context" else message.kind
            if kind == "prompt":
                thread.rewind_to(record.get("parentUuid"))
            if kind in _KEPT:
                text, start = _shown(message), self._spool.tell()
                thread.add(kind, len(text), start, start + self._spool.write(text.encode("utf-8", "replace")))
        thread.mark(record.get("uuid"))


def _shown(message: Message) -> str:
    if message.kind not in ("tool_call", "tool_result"):
        return message.text.strip()
    text = message.text.strip()
    if len(text) > TOOL_CHARACTERS:
        text = text[:TOOL_CHARACTERS] + "…"
    return f"[Called {message.name[:80]}: {text}]" if message.kind == "tool_call" else f"[Tool result: {text}]"

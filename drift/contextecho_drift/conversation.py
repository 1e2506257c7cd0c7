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
class Entry:
    kind: Kind
    step: int  # how many steps there are up to and including this entry
    characters: int
    start: int
    end: int


class _Thread:
    """The entries of one line of talk. When the user rewinds and types again, what they abandoned is dropped."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._length_after: dict[str, int] = {}

    def add(self, kind: Kind, characters: int, start: int, end: int) -> None:
        last = self.entries[-1] if self.entries else None
        if kind == "summary" and not (last and last.kind == "compaction"):  # very old files have only the summary
            self.add("compaction", 0, start, start)
        self.entries.append(Entry(kind, (last.step if last else 0) + (kind in STEP_KINDS), characters, start, end))

    def rewind_to(self, parent: object) -> None:
        length = self._length_after.get(parent, len(self.entries)) if isinstance(parent, str) else len(self.entries)
        if any(entry.kind == "prompt" for entry in self.entries[length:]):
            del self.entries[length:]

    def mark(self, record_id: object) -> None:
        if isinstance(record_id, str):
            self._length_after[record_id] = len(self.entries)


class Conversation:
    """A step is a typed prompt, a reply or a tool call. Thinking and the client's own messages are left out."""

    def __init__(self, session: Audited, progress: Progress | None = None) -> None:
        self._spool = tempfile.SpooledTemporaryFile(max_size=16 << 20)  # noqa: SIM115 - closed with this object
        weakref.finalize(self, self._spool.close)
        self._lock = threading.Lock()
        self._main, self._side = _Thread(), _Thread()
        self._agents: Counter[str] = Counter()
        self._models: Counter[str] = Counter()
        for number, record in enumerate(session.read_records()):
            if progress and number % 2000 == 0:
                progress("Reading the conversation", number, session.records)
            self._read(record)
        only_a_subagent = not any(entry.kind == "reply" for entry in self._main.entries) and self._side.entries
        self.entries = (self._side if only_a_subagent else self._main).entries
        self.id = session.sha256[:12]
        self.agent = self._agents.most_common(1)[0][0] if self._agents else "unknown"
        self.models = tuple(one_line(model, 60) for model, _ in self._models.most_common(3))

    @property
    def steps(self) -> int:
        return self.entries[-1].step if self.entries else 0

    def count(self, kind: Kind) -> int:
        return sum(entry.kind == kind for entry in self.entries)

    def compactions(self) -> list[int]:
        """The last step before each."""
        return [entry.step for entry in self.entries if entry.kind == "compaction"]

    def since_compaction(self, step: int) -> list[Entry]:
        """What the agent had in view at `step`: from the last compaction through that step and its tool results."""
        first = bisect_right(self.entries, step - 1, key=lambda entry: entry.step)
        end = first + 1
        while end < len(self.entries) and self.entries[end].kind == "tool_result":
            end += 1
        start = next((n for n in range(first, -1, -1) if self.entries[n].kind == "compaction"), 0)
        return self.entries[start:end]

    def text(self, entry: Entry) -> str:
        with self._lock:
            self._spool.seek(entry.start)
            return self._spool.read(entry.end - entry.start).decode()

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

"""The conversation in an audited session, the same for every agent. Its text waits in a temporary file."""

from __future__ import annotations

import hashlib
import tempfile
import threading
import weakref
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass

from contextecho_discovery import Adapter, Facts, Message
from contextecho_discovery.agents.base import MessageKind
from contextecho_drift.sendable import NotAudited, Sendable
from contextecho_drift.sendable.text import mark
from contextecho_redaction import Audited
from contextecho_schemas import Progress, Record
from contextecho_schemas.text import one_line

TOOL_CHARACTERS = 200
STEP_KINDS = ("prompt", "reply", "tool_call")
_KEPT = (*STEP_KINDS, "tool_result", "compaction", "summary")


@dataclass(frozen=True, slots=True)
class MessageRef:
    kind: MessageKind
    step: int  # how many steps there are up to and including this message
    characters: int
    start: int
    end: int
    whole_bytes: int = 0  # of a tool's name and uncut text, which follow `end` if they were kept


class _Branch:
    """The messages of one line of talk, less those that the user abandoned by rewinding or rolling back."""

    def __init__(self) -> None:
        self.messages: list[MessageRef] = []
        self._length_after: dict[str, int] = {}

    def add(self, kind: MessageKind, characters: int, start: int, end: int, whole_bytes: int = 0) -> None:
        last = self.messages[-1] if self.messages else None
        if kind == "summary" and not (last and last.kind == "compaction"):  # very old files have only the summary
            self.add("compaction", 0, start, start)
        self.messages.append(
            MessageRef(kind, (last.step if last else 0) + (kind in STEP_KINDS), characters, start, end, whole_bytes)
        )

    def rewind_to(self, parent: str) -> None:
        length = self._length_after.get(parent, len(self.messages))
        if any(message.kind == "prompt" for message in self.messages[length:]):
            del self.messages[length:]

    def roll_back(self, prompts: int) -> None:
        """Drop that many of the latest prompts, and all that followed them."""
        places = [n for n, message in enumerate(self.messages) if message.kind == "prompt"]
        del self.messages[places[-prompts] if prompts <= len(places) else 0 :]

    def end_record(self, facts: Facts, spoke: bool) -> None:
        """A record with no message stands where its parent does, so that leaving it out changes nothing."""
        length = len(self.messages) if spoke else self._length_after.get(facts.parent)
        if facts.id and length is not None:
            self._length_after[facts.id] = length


class Conversation:
    """A step is a typed prompt, a reply or a tool call. Thinking and the client's own messages are left out."""

    def __init__(self, session: Audited, progress: Progress | None = None, whole_tools: bool = False) -> None:
        if not isinstance(session, Audited):
            raise NotAudited
        self._whole_tools = whole_tools
        self._spool = tempfile.SpooledTemporaryFile(max_size=16 << 20)  # noqa: SIM115 - closed with this object
        weakref.finalize(self, self._spool.close)
        self._lock = threading.Lock()
        self._main, self._side = _Branch(), _Branch()
        self.continues = False  # a fork, whose earlier history is in another file
        self._models: Counter[str] = Counter()
        for number, record in enumerate(session.read_records()):
            if progress and number % 2000 == 0:
                progress("Reading the conversation", number, session.records)
            self._read(session.agent, record)
        only_a_subagent = not any(message.kind == "reply" for message in self._main.messages) and self._side.messages
        self.messages = (self._side if only_a_subagent else self._main).messages
        self.id = session.sha256[:12]
        self.agent = session.agent.name
        self.models = tuple(one_line(model, 60) for model, _ in self._models.most_common(3))

    @property
    def steps(self) -> int:
        return self.messages[-1].step if self.messages else 0

    def count(self, kind: MessageKind) -> int:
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

    def digest(self, messages: int) -> str:
        """Of that many messages from the start. It stays the same as the session grows."""
        digest = hashlib.sha256()
        for message in self.messages[:messages]:
            digest.update(f"{message.kind} {message.characters} {self.text(message)}".encode())
        return digest.hexdigest()

    def text(self, message: MessageRef) -> Sendable:
        with self._lock:
            self._spool.seek(message.start)
            return mark(self._spool.read(message.end - message.start).decode())

    def whole_tool(self, message: MessageRef) -> tuple[Sendable, Sendable]:
        """The tool's name and the uncut text of a call or a result. Needs `whole_tools`."""
        with self._lock:
            self._spool.seek(message.end)
            name, text = self._spool.read(message.whole_bytes).decode().split("\n", 1)
        return mark(name), mark(text)

    def _read(self, agent: Adapter, record: Record) -> None:
        facts = agent.facts(record)
        branch = self._side if facts.sidechain else self._main
        self.continues |= facts.continues
        if facts.model:
            self._models[facts.model] += 1
        if facts.rolled_back:
            branch.roll_back(facts.rolled_back)
        spoke = False
        for message in agent.messages(record, 0):
            kind = "prompt" if message.sidechain and message.kind == "context" else message.kind
            if kind == "prompt":
                branch.rewind_to(message.parent)
            if kind in _KEPT:
                spoke = True
                text, start = _shown(message), self._spool.tell()
                end = start + self._spool.write(text.encode("utf-8", "replace"))
                kept = self._whole_tools and kind in ("tool_call", "tool_result")
                whole = f"{' '.join(message.name.split())}\n{message.text}" if kept else ""
                branch.add(kind, len(text), start, end, self._spool.write(whole.encode("utf-8", "replace")))
        branch.end_record(facts, spoke)


def _shown(message: Message) -> str:
    if message.kind not in ("tool_call", "tool_result"):
        return message.text.strip()
    text = message.text.strip()
    if len(text) > TOOL_CHARACTERS:
        text = text[:TOOL_CHARACTERS] + "…"
    return f"[Called {message.name[:80]}: {text}]" if message.kind == "tool_call" else f"[Tool result: {text}]"

"""The line of talk in a session, the same for every agent. Its text is not audited, and so cannot be sent."""

from __future__ import annotations

import hashlib
import threading
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import IO

from contextecho_discovery import Adapter, Facts, Message
from contextecho_discovery.agents.base import MessageKind
from contextecho_discovery.agents.results import NOTE, with_what_was_typed
from contextecho_schemas import Record
from contextecho_schemas.text import one_line

TOOL_CHARACTERS = 200
STEP_KINDS = ("prompt", "reply", "tool_call")
_ABSURD_TOKENS = 10**9
_KEPT = (*STEP_KINDS, "tool_result", "compaction", "summary")


@dataclass(frozen=True, slots=True)
class MessageRef:
    kind: MessageKind
    step: int  # how many steps there are up to and including this message
    characters: int
    start: int
    end: int
    whole_bytes: int = 0  # of a tool's name and uncut text, which follow `end` if they were kept
    # A narrower scope may lack the rest, so nothing that is sent may depend on it.
    failed: bool = False
    tokens: int = 0  # that the model was given when it wrote this, or else the last count since a compaction
    model: str = ""


class _Branch:
    """The messages of one line of talk, less those that the user abandoned by rewinding or rolling back."""

    def __init__(self) -> None:
        self.messages: list[MessageRef] = []
        self.tokens, self.model = 0, ""
        self.most_given, self.most_held = 0, 0
        self._counted = 0  # this many messages came before the last count
        self._length_after: dict[str, int] = {}

    def add(
        self, kind: MessageKind, characters: int, start: int, end: int, whole: int = 0, failed: bool = False
    ) -> None:
        last = self.messages[-1] if self.messages else None
        if kind == "summary" and not (last and last.kind == "compaction"):  # very old files have only the summary
            self.add("compaction", 0, start, start)
        if kind == "compaction":
            self.tokens = 0
        step = (last.step if last else 0) + (kind in STEP_KINDS)
        self.messages.append(MessageRef(kind, step, characters, start, end, whole, failed, self.tokens, self.model))

    def count_earlier(self, tokens: int) -> None:
        """For an agent that counts after the model has answered, and may say the same count again later."""
        if tokens == self.tokens:
            return
        self.tokens, place = tokens, len(self.messages)
        while place > self._counted and self.messages[place - 1].kind not in ("prompt", "compaction", "summary"):
            place -= 1
            self.messages[place] = replace(self.messages[place], tokens=tokens)
        self._counted = len(self.messages)

    def _cut(self, length: int) -> None:
        del self.messages[length:]
        self._counted = min(self._counted, length)

    def rewind_to(self, parent: str) -> None:
        length = self._length_after.get(parent, len(self.messages))
        if any(message.kind == "prompt" for message in self.messages[length:]):
            self._cut(length)

    def roll_back(self, prompts: int) -> None:
        """Drop that many of the latest prompts, and all that followed them."""
        places = [n for n, message in enumerate(self.messages) if message.kind == "prompt"]
        self._cut(places[-prompts] if prompts <= len(places) else 0)

    def end_record(self, facts: Facts, spoke: bool) -> None:
        """A record with no message stands where its parent does, so that leaving it out changes nothing."""
        length = len(self.messages) if spoke else self._length_after.get(facts.parent)
        if facts.id and length is not None:
            self._length_after[facts.id] = length


class Thread:
    """A step is a typed prompt, a reply or a tool call. Thinking and the client's own messages are left out."""

    def __init__(self, agent: Adapter, records: Iterable[Record], spool: IO[bytes], whole_tools: bool = False) -> None:
        self._spool, self._whole_tools = spool, whole_tools
        self._lock = threading.Lock()
        self._main, self._side = _Branch(), _Branch()
        self.continues = False  # a fork, whose earlier history is in another file
        self.is_prose = False  # a copy in that scope, whose tool calls and results are only notes
        self.window = 0  # the most tokens that the model takes, if the agent says
        self.first_reply_id = ""  # of its record, which a fork that copies its history keeps
        self.started = ""  # the time of the first message
        self._models: Counter[str] = Counter()
        self._subagent: bool | None = None
        for record in records:
            self._read(agent, record)
        only_a_subagent = not any(message.kind == "reply" for message in self._main.messages) and self._side.messages
        branch = self._side if only_a_subagent else self._main
        self.messages = branch.messages
        self.peak_tokens = branch.most_given or branch.most_held  # 0 if the agent counted none
        self.subagent = bool(only_a_subagent or self._subagent)
        self.agent = agent.name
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

    def text(self, message: MessageRef) -> str:
        return self._spooled(message.start, message.end)

    def _spooled(self, start: int, end: int) -> str:
        with self._lock:
            self._spool.seek(start)
            return self._spool.read(end - start).decode()

    def _read(self, agent: Adapter, record: Record) -> None:
        facts = agent.facts(record)
        branch = self._side if facts.sidechain else self._main
        self.continues |= facts.continues
        self.window = facts.context_window or self.window
        self._subagent = facts.subagent if self._subagent is None else self._subagent
        given, held = (count * (count < _ABSURD_TOKENS) for count in (facts.context_tokens, facts.held_tokens))
        branch.most_given, branch.most_held = max(branch.most_given, given), max(branch.most_held, held)
        if given and agent.counts_after_replies:
            branch.count_earlier(given)
        elif given:
            branch.tokens = given
        branch.model = facts.model or branch.model
        if facts.model:
            self._models[facts.model] += 1
        if facts.rolled_back:
            branch.roll_back(facts.rolled_back)
        spoke = False
        for message in with_what_was_typed(agent.messages(record, 0)):
            kind = "prompt" if message.sidechain and message.kind == "context" else message.kind
            self.started = self.started or message.timestamp
            if kind == "prompt":
                branch.rewind_to(message.parent)
            elif kind == "reply":
                self.first_reply_id = self.first_reply_id or message.id
            elif kind == "tool_result" and NOTE.match(message.text):
                self.is_prose = True
            if kind in _KEPT:
                spoke = True
                text, start = _shown(message), self._spool.tell()
                end = start + self._spool.write(text.encode("utf-8", "replace"))
                kept = self._whole_tools and kind in ("tool_call", "tool_result")
                whole = f"{' '.join(message.name.split())}\n{message.text}" if kept else ""
                whole_bytes = self._spool.write(whole.encode("utf-8", "replace"))
                branch.add(kind, len(text), start, end, whole_bytes, message.failed)
        branch.end_record(facts, spoke)


def _shown(message: Message) -> str:
    if message.kind not in ("tool_call", "tool_result"):
        return message.text.strip()
    text = message.text.strip()
    if len(text) > TOOL_CHARACTERS:
        text = text[:TOOL_CHARACTERS] + "…"
    return f"[Called {message.name[:80]}: {text}]" if message.kind == "tool_call" else f"[Tool result: {text}]"

"""An audited session as steps, the same for every agent: a message, or a reply with its calls and their results."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone

from contextecho_discovery import Message
from contextecho_donate.core.contents import is_typed
from contextecho_donate.sharing.turns import ALL_TURNS, Turns
from contextecho_redaction import Audited
from contextecho_schemas import BadInput
from contextecho_schemas.text import counted, one_line

_HELD = 50
"""A step waits for its calls' results until this many have followed it."""

_KEPT_BYTES = 2 << 20


@dataclass
class Use:
    """`id` is there, and unique, whatever the agent gave."""

    id: str
    call: Message
    place: str
    results: list[Message] = field(default_factory=list)


@dataclass
class Step:
    source: str  # "user", "agent" or "system"
    first: Message
    model: str = ""
    context_tokens: int = 0
    thinking: str = ""
    text: str = ""
    reply: Message | None = None
    uses: list[Use] = field(default_factory=list)

    @property
    def time(self) -> datetime | None:
        try:
            time = datetime.fromisoformat(self.first.timestamp.replace("Z", "+00:00"))
        except ValueError:
            return None
        return time if time.tzinfo else time.replace(tzinfo=timezone.utc)


class Talk:
    """What is said of the whole takes a reading. The steps of a long file are not kept from it, but read again."""

    def __init__(self, audited: Audited, loss_note: str = "", wanted: Turns = ALL_TURNS) -> None:
        self.id, self.agent, self.loss_note = audited.sha256[:12], audited.agent, loss_note
        self.turns = self.calls = 0
        self.records = audited.read_records
        reading, models = Steps(audited, wanted), dict[str, None]()
        kept = list(reading) if audited.size <= _KEPT_BYTES else None
        for step in kept or reading:
            self.turns += step.first.kind == "prompt" and not step.first.sidechain
            self.calls += len(step.uses)
            models[step.model] = None
        self.extent = counted(self.turns, "turn")
        if self.turns < reading.turns:
            last = wanted.first + self.turns - 1
            part = f"turns {wanted.first:,} to {last:,}" if self.turns > 1 else f"turn {last:,}"
            self.extent = f"{part} of {reading.turns:,}"
        self.models = list(filter(None, models))
        self.title = reading.title or f"A session with {self.agent.name}"
        self.steps = _with_results(kept or Steps(audited, wanted), reading.unclaimed)
        """They can be taken once."""


class Steps:
    """One reading. Raises `BadInput` if there is no step."""

    def __init__(self, audited: Audited, wanted: Turns = ALL_TURNS) -> None:
        self._audited, self._wanted = audited, wanted
        self.turns = 0  # so far, wanted or not
        self._held: deque[Step] = deque()
        self._places: dict[str, str] = {}  # of the latest call with each id
        self.unclaimed: dict[str, list[Message]] = {}
        """Results, by the place of their call. At the end, those that came after their step was given out."""
        self.title = ""

    def __iter__(self) -> Iterator[Step]:
        agent, held, model = self._audited.agent, self._held, ""
        for line, record in enumerate(self._audited.read_records(), 1):
            facts = agent.facts(record)
            model = facts.model or model
            for part, message in enumerate(agent.messages(record, line)):
                self.turns += message.kind == "prompt" and not message.sidechain
                if self.turns not in self._wanted:
                    continue
                message = replace(message, text=agent.request(message.text)) if message.typed else message
                self._add(message, model, f"call-{line}-{part}")
                if message.kind == "prompt" and not self.title:
                    self.title = one_line(agent.request(message.text), 80)
            if facts.context_tokens and self.turns in self._wanted and held and held[-1].source == "agent":
                held[-1].context_tokens = facts.context_tokens
            while len(held) > _HELD:
                yield from _with_results([held.popleft()], self.unclaimed)
        if not held and self.turns:
            raise BadInput(f"The session has only {counted(self.turns, 'turn')}.", "Give a range within those.")
        if not held:
            raise BadInput("No conversation was recognised in this file.", "`redact` takes any JSONL file.")
        yield from _with_results(held, self.unclaimed)

    def _add(self, message: Message, model: str, place: str) -> None:
        if message.kind == "tool_result" and (call := self._places.get(message.call_id)):
            self.unclaimed.setdefault(call, []).append(message)
        elif message.kind == "tool_call":
            own = message.call_id if message.call_id and message.call_id not in self._places else place
            self._places[message.call_id] = place
            self._agents_step(message, model).uses.append(Use(own, message, place))
        elif message.kind == "thinking":
            self._agents_step(message, model).thinking = message.text
        elif message.kind == "reply":
            step = self._agents_step(message, model)
            step.text, step.reply = message.text, message
        else:
            self._held.append(Step("user" if is_typed(message) else "system", message, text=message.text))

    def _agents_step(self, message: Message, model: str) -> Step:
        """A step is thinking, then a reply, then calls. Whatever would break that order begins the next."""
        last = self._held[-1] if self._held else None
        if last and last.source == "agent" and last.first.sidechain == message.sidechain:
            answered = any(use.place in self.unclaimed for use in last.uses)
            if {"tool_call": not answered, "reply": not (last.text or last.uses)}.get(message.kind):
                return last
        self._held.append(Step("agent", message, model))
        return self._held[-1]


def _with_results(steps: Iterable[Step], unclaimed: dict[str, list[Message]]) -> Iterator[Step]:
    for step in steps:
        for use in step.uses:
            use.results += unclaimed.pop(use.place, ())
        yield step

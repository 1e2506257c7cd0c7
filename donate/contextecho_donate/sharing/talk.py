"""An audited session as steps, the same for every agent: a message, or a reply with its calls and their results."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from datetime import datetime, timezone

from contextecho_discovery import Message
from contextecho_donate.core.contents import is_typed
from contextecho_redaction import Audited
from contextecho_schemas import BadInput
from contextecho_schemas.text import one_line


@dataclass
class Use:
    """`id` is there, and unique, whatever the agent gave."""

    id: str
    call: Message
    results: list[Message] = field(default_factory=list)


@dataclass
class Step:
    source: str  # "user", "agent" or "system"
    first: Message
    model: str = ""
    context_tokens: int = 0
    thinking: str = ""
    text: str = ""
    uses: list[Use] = field(default_factory=list)

    @property
    def time(self) -> datetime | None:
        try:
            time = datetime.fromisoformat(self.first.timestamp.replace("Z", "+00:00"))
        except ValueError:
            return None
        return time if time.tzinfo else time.replace(tzinfo=timezone.utc)


@dataclass
class Talk:
    id: str
    agent: str
    agent_name: str
    loss_note: str = ""
    title: str = ""
    steps: list[Step] = field(default_factory=list)
    _uses: dict[str, Use] = field(default_factory=dict)

    @classmethod
    def of(cls, audited: Audited, loss_note: str = "") -> Talk:
        agent, model = audited.agent, ""
        talk = cls(audited.sha256[:12], agent.id, agent.name, loss_note)
        for line, record in enumerate(audited.read_records(), 1):
            facts = agent.facts(record)
            model = facts.model or model
            for part, message in enumerate(agent.messages(record, line)):
                message = replace(message, text=agent.request(message.text)) if message.typed else message
                talk._add(message, model, f"call-{line}-{part}")
                if message.kind == "prompt" and not talk.title:
                    talk.title = one_line(agent.request(message.text), 80)
            if facts.context_tokens and talk.steps and talk.steps[-1].source == "agent":
                talk.steps[-1].context_tokens = facts.context_tokens
        if not talk.steps:
            raise BadInput("No conversation was recognised in this file.", "`redact` takes any JSONL file.")
        talk.title = talk.title or f"A session with {agent.name}"
        return talk

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(step.model for step in self.steps if step.model))

    def _add(self, message: Message, model: str, spare_id: str) -> None:
        if message.kind == "tool_result" and (use := self._uses.get(message.call_id)):
            use.results.append(message)
        elif message.kind == "tool_call":
            own = message.call_id if message.call_id and message.call_id not in self._uses else spare_id
            self._uses[message.call_id] = use = Use(own, message)
            self._agents_step(message, model).uses.append(use)
        elif message.kind == "thinking":
            self._agents_step(message, model).thinking = message.text
        elif message.kind == "reply":
            self._agents_step(message, model).text = message.text
        else:
            self.steps.append(Step("user" if is_typed(message) else "system", message, text=message.text))

    def _agents_step(self, message: Message, model: str) -> Step:
        """A step is thinking, then a reply, then calls. Whatever would break that order begins the next."""
        last = self.steps[-1] if self.steps else None
        if last and last.source == "agent" and last.first.sidechain == message.sidechain:
            answered = any(use.results for use in last.uses)
            if {"tool_call": not answered, "reply": not (last.text or last.uses)}.get(message.kind):
                return last
        self.steps.append(Step("agent", message, model))
        return self.steps[-1]

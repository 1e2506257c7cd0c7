"""One small adapter per coding agent. A file is recognised by its records, never by its folder."""

from __future__ import annotations

from contextecho_discovery.agents.base import Agent, Message
from contextecho_discovery.agents.claude_code import ClaudeCode
from contextecho_discovery.agents.codex import Codex
from contextecho_schemas import Record

AGENTS: tuple[Agent, ...] = (ClaudeCode(), Codex())


def agent_of(record: Record) -> Agent | None:
    return next((agent for agent in AGENTS if agent.wrote(record)), None)


def messages_of(record: Record, line: int = 0) -> list[Message]:
    """What a record adds to the conversation. Bookkeeping and second copies add nothing."""
    agent = agent_of(record)
    return list(agent.messages(record, line)) if agent else []

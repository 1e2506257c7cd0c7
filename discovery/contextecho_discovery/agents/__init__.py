"""One adapter per coding agent. A session is recognised by its records, never by its folder."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from functools import cache, reduce
from itertools import islice
from operator import or_

from contextecho_discovery.agents.asides import ReadsAsides
from contextecho_discovery.agents.base import Adapter
from contextecho_discovery.agents.claude_code import ClaudeCode
from contextecho_discovery.agents.codex import Codex
from contextecho_discovery.agents.copilot_chat import CopilotChat
from contextecho_discovery.agents.copilot_cli import CopilotCli
from contextecho_discovery.agents.cursor import Cursor
from contextecho_discovery.agents.gemini_cli import GeminiCli
from contextecho_discovery.agents.layout import COMMON, Layout
from contextecho_discovery.agents.opencode import OpenCode
from contextecho_discovery.agents.pi import Pi
from contextecho_discovery.records import STAND_IN
from contextecho_schemas import Record


class _Codex(ReadsAsides, Codex): ...


class _GeminiCli(ReadsAsides, GeminiCli): ...


class _OpenCode(ReadsAsides, OpenCode): ...


class _Cursor(ReadsAsides, Cursor): ...


AGENTS: tuple[Adapter, ...] = (
    ClaudeCode(),
    _Codex(),
    _GeminiCli(),
    _OpenCode(),
    Pi(),
    CopilotCli(),
    _Cursor(),
    CopilotChat(),
)

_ENOUGH_MESSAGES, _MOST_RECORDS = 20, 5000


def adapters() -> tuple[Adapter, ...]:
    return AGENTS


def every_layout() -> Layout:
    """The best guess at a format that nobody describes."""
    return _merged(tuple(agent.layout for agent in AGENTS))


@cache
def _merged(layouts: tuple[Layout, ...]) -> Layout:
    return reduce(or_, layouts, COMMON)


def unknown_agent() -> Adapter:
    agent = Adapter()
    agent.layout = every_layout()
    return agent


def choose_agent(records: Iterable[Record]) -> Adapter:
    """The agent of a session, from its first records. A few records that happen to fit make no session an agent's."""
    known = adapters()
    written: Counter[Adapter] = Counter()
    spoken: Counter[Adapter] = Counter()
    total = 0
    for record in islice(records, _MOST_RECORDS):
        total += record.get("type") != STAND_IN
        for agent in known:
            if agent.wrote(record):
                written[agent] += 1
                spoken[agent] += any(agent.messages(record, 0))
        if spoken.total() >= _ENOUGH_MESSAGES:
            break
    fitting = [agent for agent, count in written.items() if count == total or (spoken[agent] and 4 * count >= total)]
    return max(fitting, key=lambda agent: (spoken[agent], written[agent]), default=None) or unknown_agent()


def agent_of(record: Record) -> Adapter | None:
    """For a record on its own. A session has `Source.agent`."""
    return next((agent for agent in adapters() if agent.wrote(record)), None)

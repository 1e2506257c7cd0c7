"""One pass over a transcript gives its title and counts."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from contextecho_discovery.agents import agent_of
from contextecho_discovery.agents.base import string
from contextecho_discovery.records import read_records
from contextecho_schemas.text import one_line

Usefulness = Literal["best", "good", "short"]


def usefulness(turns: int, compactions: int) -> Usefulness:
    """Drift shows in long sessions and around compactions. A short session is still welcome."""
    if turns >= 100 and compactions >= 2:
        return "best"
    return "good" if turns >= 50 or compactions else "short"


@dataclass(frozen=True)
class Session:
    """A row of the session list. `turns` counts typed prompts. `title` and `project` are not redacted."""

    path: Path
    agent: str  # "claude-code", "codex" or "unknown"
    project: str
    title: str
    models: tuple[str, ...]  # commonest first
    started: str  # ISO 8601, or empty
    modified: float
    bytes: int
    records: int
    turns: int
    compactions: int
    subagent: bool

    @property
    def model(self) -> str:
        return self.models[0] if self.models else "unknown"

    @property
    def usefulness(self) -> Usefulness:
        return usefulness(self.turns, self.compactions)

    def as_row(self) -> dict[str, Any]:
        return asdict(self) | {"path": str(self.path), "model": self.model, "usefulness": self.usefulness}


def summarize(path: Path) -> Session:
    """Read a transcript of either agent, raw or redacted. Raises `BadInput` if it cannot be read."""
    agents: Counter[str] = Counter()
    models: Counter[str] = Counter()
    kinds: Counter[str] = Counter()
    cwd = title = first_prompt = started = ""
    records = rank = 0
    subagent = None
    for record in read_records(path):
        records += 1
        started = started or string(record.get("timestamp"))
        if not (agent := agent_of(record)):
            continue
        agents[agent.id] += 1
        facts = agent.facts(record)
        cwd = cwd or facts.cwd
        subagent = facts.subagent if subagent is None else subagent
        if facts.model:
            models[facts.model] += 1
        if facts.title and facts.title_rank >= rank:
            title, rank = facts.title, facts.title_rank
        for message in agent.messages(record, records):
            kinds["sidechain" if message.sidechain and message.kind != "compaction" else message.kind] += 1
            if message.kind == "prompt" and not first_prompt:
                first_prompt = message.text.rpartition("## My request for Codex:")[2]
    facts_on_disk = path.stat()
    return Session(
        path=path,
        agent=agents.most_common(1)[0][0] if agents else "unknown",
        project=one_line(re.split(r"[/\\]", cwd.rstrip("/\\"))[-1]),
        title=one_line(title or first_prompt),
        models=tuple(model for model, _ in models.most_common()),
        started=one_line(started),
        modified=facts_on_disk.st_mtime,
        bytes=facts_on_disk.st_size,
        records=records,
        turns=0 if subagent else kinds["prompt"],
        compactions=kinds["compaction"] or kinds["summary"],  # very old files have only the summary
        subagent=bool(subagent) or (kinds["sidechain"] > 0 and not kinds["prompt"] and not kinds["reply"]),
    )

"""One pass over a transcript gives its title and counts."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from contextecho_discovery.agents.base import string
from contextecho_discovery.agents.touched import ROOTED, reach_of
from contextecho_discovery.opening import open_session
from contextecho_discovery.projects import project_name, project_of
from contextecho_discovery.source import alone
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
    agent: str  # an adapter's id, or "unknown"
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
    continuation: bool = False  # a fork whose earlier history is in another file
    folder: str = ""  # where it began
    folders: tuple[str, ...] = ()  # that one, each that it moved into, and each in which a tool call names a file

    @property
    def model(self) -> str:
        return self.models[0] if self.models else "unknown"

    @property
    def day(self) -> str:
        """The day it started, or else the day its file last changed."""
        if day := re.match(r"\d{4}-\d\d-\d\d", self.started):
            return day[0]
        return datetime.fromtimestamp(max(self.modified, 0)).strftime("%Y-%m-%d")

    @property
    def usefulness(self) -> Usefulness:
        return usefulness(self.turns, self.compactions)

    def as_row(self) -> dict[str, Any]:
        row = asdict(self) | {"path": str(self.path), "model": self.model, "usefulness": self.usefulness}
        return {name: value for name, value in row.items() if name != "folders"}


def name_for(folder: str) -> str:
    """Of the project that a working folder belongs to."""
    return one_line(project_name(project_of(folder)))


def summarize(path: Path) -> Session:
    """Read a transcript of any agent, raw or redacted. Raises `BadInput` if it cannot be read."""
    source = open_session(path)
    agent = source.agent
    models: Counter[str] = Counter()
    kinds: Counter[str] = Counter()
    aside_models: Counter[str] = Counter()
    aside_kinds: Counter[str] = Counter()
    folders: dict[str, None] = {}
    cwd = here = title = first_prompt = started = ""
    records = rank = 0
    subagent, continuation = None, False
    for record in source.records():
        records += 1
        started = started or string(record.get("timestamp"))
        facts = agent.facts(record)
        if facts.cwd not in ("", here):
            cwd, here, folders[facts.cwd] = cwd or facts.cwd, facts.cwd, None
        continuation |= facts.continues
        subagent = facts.subagent if subagent is None else subagent
        if facts.model:
            (aside_models if facts.sidechain else models)[facts.model] += 1
        if facts.title and facts.title_rank >= rank:
            title, rank = facts.title, facts.title_rank
        for message in agent.messages(record, records):
            started = started or message.timestamp
            (aside_kinds if message.sidechain else kinds)[message.kind] += 1
            if message.kind == "prompt" and not first_prompt:
                first_prompt = agent.request(message.text)
            elif message.kind == "tool_call":
                folders |= dict.fromkeys(_reached(message.text, here))
    only_asides = bool(aside_kinds) and not kinds["prompt"] and not kinds["reply"]
    compactions = kinds["compaction"] + (aside_kinds["compaction"] if only_asides else 0)
    modified = agent.revision(alone(path))[0]
    return Session(
        path=path,
        agent=agent.id,
        project=name_for(cwd),
        title=one_line(title or first_prompt),
        models=tuple(model for model, _ in (models or aside_models).most_common()),
        started=one_line(started),
        modified=modified / 1e9,
        bytes=source.size,
        records=records,
        turns=0 if subagent else kinds["prompt"],
        compactions=compactions or kinds["summary"],  # very old files have only the summary
        subagent=bool(subagent) or only_asides,
        continuation=continuation,
        folder=cwd,
        folders=tuple(folders),
    )


def _reached(tool_input: str, cwd: str) -> Iterator[str]:
    """A name with no ending may be a folder itself, as that of a search is."""
    entered, named = reach_of(tool_input).placed(cwd.replace("\\", "/"))
    holding = (posixpath.dirname(path) if posixpath.splitext(path)[1] else path for path in named)
    return (folder for folder in (*entered, *holding) if ROOTED.match(folder))

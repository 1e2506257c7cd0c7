"""What a manifest says of a session. All of it is read from the redacted file, so none of it can leak the source."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from contextecho_discovery import open_session, read_messages, summarize
from contextecho_discovery.agents.base import string
from contextecho_schemas.text import one_line

_ORGS = {
    "Anthropic": r"claude|opus|sonnet|haiku",
    "OpenAI": r"gpt|codex|^o\d",
    "Google": r"gemini|gemma",
    "DeepSeek": r"deepseek",
    "Alibaba": r"qwen",
    "Meta": r"llama",
    "Mistral": r"[mc][io][a-z]*stral|devstral",
    "Moonshot": r"kimi",
    "xAI": r"grok",
    "Zhipu": r"glm",
}
_LANGUAGES = {
    "Python": "py pyi ipynb",
    "TypeScript": "ts tsx",
    "JavaScript": "js jsx mjs vue svelte",
    "Go": "go",
    "Rust": "rs",
    "Java": "java",
    "Kotlin": "kt",
    "Swift": "swift",
    "C": "c",
    "C++": "cc cpp hpp",
    "C#": "cs",
    "Ruby": "rb",
    "PHP": "php",
    "Shell": "sh ps1",
    "SQL": "sql",
}
_DOMAINS = {"web-frontend": "tsx jsx vue svelte css scss html", "research": "ipynb tex bib", "docs-writing": "md rst"}
_ENDINGS = {ending for endings in (*_LANGUAGES.values(), *_DOMAINS.values()) for ending in endings.split()}
_FILE_ENDING = re.compile(r"(?:\w|\d>)\.([a-z][a-z1]{0,5})(?![\w.(])")  # also after a stand-in: <FILE_1>.py
_MESSAGES_SAMPLED = 20_000


@dataclass(frozen=True)
class Description:
    agent: str
    source_format: str
    model: str
    org: str
    domain: str
    language: str
    records: int
    turns: int
    compactions: int


def describe(redacted: Path) -> Description:
    """Counts are those of `list`. Domain and language are guesses from the files that the tools touched."""
    session = summarize(redacted)
    agent = open_session(redacted).agent
    model = _model_name(session.models)
    endings = _file_endings(redacted)
    return Description(
        agent=agent.manifest_name,
        source_format=agent.source_format,
        model=model,
        org=next((org for org, pattern in _ORGS.items() if re.search(pattern, model.lower())), "unknown"),
        domain=_majority(endings, _DOMAINS) or "agentic-coding",
        language=_majority(endings, _LANGUAGES) or "mixed",
        records=session.records,
        turns=session.turns,
        compactions=session.compactions,
    )


def opening(redacted: Path) -> tuple[str, str]:
    """The start of the first prompt, and the first time, by which a donor can tell one session from another."""
    session, started = open_session(redacted), ""
    for number, record in enumerate(session.records(), 1):
        started = started or one_line(string(record.get("timestamp")), 40)
        for message in session.agent.messages(record, number):
            if message.kind == "prompt":
                return one_line(session.agent.request(message.text), 80), started
    return "", started


def _model_name(models: tuple[str, ...]) -> str:
    # A local model may be named by its path, and a hosted one by an address in the donor's cloud account.
    name = one_line(re.split(r"[/\\]", models[0])[-1], 100) if models else ""
    if not name or len(models) == 1:
        return name or "unknown"
    return re.sub(r"-\d+$", "", name) + ".x (mixed)" if "-" in name else f"{name} (mixed)"


def _file_endings(redacted: Path) -> Counter[str]:
    endings: Counter[str] = Counter()
    for message in islice(read_messages(redacted), _MESSAGES_SAMPLED):
        if message.kind == "tool_call":
            endings.update(_ENDINGS.intersection(_FILE_ENDING.findall(message.text[:500])))
    return endings


def _majority(endings: Counter[str], groups: dict[str, str]) -> str | None:
    shares = {name: sum(endings[ending] for ending in group.split()) for name, group in groups.items()}
    return next((name for name, share in shares.items() if 2 * share > endings.total()), None)

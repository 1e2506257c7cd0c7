"""Finds the memory files of Claude Code and Codex. It only reads, and only Markdown."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice, product
from pathlib import Path

from contextecho_discovery import AGENTS, read_records
from contextecho_discovery.agents.claude_code import ClaudeCode
from contextecho_discovery.agents.codex import Codex
from contextecho_discovery.records import decode
from contextecho_drift.memory.statements import prose_of
from contextecho_drift.memory.texts import UTF_16_MARKS
from contextecho_schemas import DonateError

LARGEST_FILE = 1_000_000
IMPORT_DEPTH = 5
_RECORDS_SEARCHED = 50
_IMPORT = re.compile(r"(?<!\S)@(\S+?\.md)\b", re.I)

# The most personal come first, since a shallow check may not reach the end.
_CLAUDE_HOME = ("CLAUDE.md", "rules/**/*.md", "projects/*/memory/**/*.md", "agent-memory/**/*.md")
_CODEX_HOME = ("AGENTS.override.md", "AGENTS.md", "memories/memory_summary.md", "memories/*.md")
_PROJECT_PERSONAL = ("CLAUDE.local.md", "AGENTS.override.md", ".claude/agent-memory*/**/*.md")
_PROJECT_SHARED = ("CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md", ".claude/rules/**/*.md")
_CODEX_ARCHIVE = ("memories/rollout_summaries/*.md",)


@dataclass(frozen=True)
class MemoryFile:
    path: Path
    text: str = field(repr=False)  # not redacted
    project: Path | None = None  # set if the file may have come with a repository: its imports must stay inside


def shown_path(path: Path) -> str:
    """With ~ for the home folder."""
    for home in (Path.home(), Path.home().resolve()):
        if path.is_relative_to(home):
            return str("~" / path.relative_to(home))
    return str(path)


def project_folders() -> list[str]:
    """The working folder of every session on this machine, as the session spells it, the last used first."""
    last_used: dict[str, float] = {}
    for agent in AGENTS:
        for path in (path for root in agent.roots() for path in agent.files(root)):
            with suppress(DonateError, OSError):  # `list` reports a session that cannot be read
                named = (agent.facts(record).cwd for record in islice(read_records(path), _RECORDS_SEARCHED))
                if folder := next(filter(None, named), ""):
                    last_used[folder] = max(path.stat().st_mtime, last_used.get(folder, 0))
    return sorted(last_used, key=lambda folder: (-last_used[folder], folder))


def find_files(projects: Sequence[str]) -> tuple[list[MemoryFile], list[str]]:
    """The files, each once, and a sentence on each that was passed over."""
    found: list[MemoryFile] = []
    passed_over: list[str] = []
    seen: set[str] = set()
    paths = list(_candidates(projects))
    for _ in range(IMPORT_DEPTH + 1):
        known = len(found)
        for path, project in paths:
            if os.path.isfile(path) and (real := os.path.realpath(path)) not in seen:
                seen.add(real)
                try:
                    found.append(MemoryFile(path, _read(Path(real)), project))
                except (OSError, ValueError) as error:
                    why = error.strerror if isinstance(error, OSError) else error
                    passed_over.append(f"{shown_path(path)} was not read: {why}.")
        paths = [(path, file.project) for file in found[known:] for path in _imports(file)]
    return found, passed_over


def _candidates(projects: Sequence[str]) -> Iterator[tuple[Path, Path | None]]:
    claude, codex = ClaudeCode().homes(), Codex().homes()
    here = [Path(project) for project in projects if os.path.isabs(project) and os.path.isdir(project)]
    folders = list(dict.fromkeys(folder for project in here for folder in (project, *project.parents)))
    for places, patterns in (
        (claude, _CLAUDE_HOME),
        (list(_moved_memory(claude)), ("*.md",)),
        (codex, _CODEX_HOME),
        (folders, _PROJECT_PERSONAL),
        (folders, _PROJECT_SHARED),
        (codex, _CODEX_ARCHIVE),
    ):
        for folder, pattern in product(places, patterns):
            with suppress(OSError):
                for path in sorted(folder.glob(pattern)):
                    yield path, folder if patterns is _PROJECT_SHARED else None


def _moved_memory(homes: Sequence[Path]) -> Iterator[Path]:
    """Claude Code's setting `autoMemoryDirectory` moves the notes that it writes for itself."""
    for home in homes:
        with suppress(OSError, ValueError, TypeError, KeyError, RuntimeError):
            folder = Path(json.loads((home / "settings.json").read_bytes())["autoMemoryDirectory"]).expanduser()
            if folder.is_absolute():
                yield folder


def _imports(file: MemoryFile) -> Iterator[Path]:
    """Claude Code loads a file that is named as @path."""
    if not file.path.name.startswith("AGENTS"):
        for name in _IMPORT.findall(prose_of(file.text)):
            path = Path(os.path.normpath(file.path.parent / os.path.expanduser(name)))
            if not file.project or Path(os.path.realpath(path)).is_relative_to(file.project.resolve()):
                yield path


def _read(path: Path) -> str:
    # A cloned repository can link its CLAUDE.md to any file of the user's.
    if path.suffix.lower() not in (".md", ".mdc") and not path.name.endswith("rules"):
        raise ValueError("it links to a file that is not Markdown")
    if path.stat().st_size > LARGEST_FILE:
        raise ValueError("it is larger than 1 MB")
    data = path.read_bytes()
    text = data.decode("utf-16", "replace") if data.startswith(UTF_16_MARKS) else decode(data)
    if "\0" in text:
        raise ValueError("it is not text")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

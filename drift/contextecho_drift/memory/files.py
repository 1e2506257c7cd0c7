"""Finds the memory files of every agent, where its adapter says they lie. It only reads, and only Markdown."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path

from contextecho_discovery import Adapter, adapters
from contextecho_discovery.records import AS_WINDOWS_TEXT
from contextecho_drift.memory.statements import prose_of
from contextecho_schemas.text import decoded

LARGEST_FILE = 1_000_000
IMPORT_DEPTH = 5
_IMPORT = re.compile(r"(?<!\S)@(\S+?\.md)\b", re.I)


@dataclass(frozen=True)
class MemoryFile:
    path: Path
    text: str = field(repr=False)  # not redacted
    imports: bool = False  # whether its agent loads the files that it names as @path
    project: Path | None = None  # set if the file may have come with a repository: its imports must stay inside


def shown_path(path: Path) -> str:
    """With ~ for the home folder."""
    for home in (Path.home(), Path.home().resolve()):
        if path.is_relative_to(home):
            return str("~" / path.relative_to(home))
    return str(path)


def find_files(projects: Sequence[str]) -> tuple[list[MemoryFile], list[str]]:
    """The files, each once, and a sentence on each that was passed over."""
    found: list[MemoryFile] = []
    passed_over: list[str] = []
    seen: set[str] = set()
    paths = list(_candidates(projects))
    for _ in range(IMPORT_DEPTH + 1):
        known = len(found)
        for candidate in paths:
            path = candidate.path
            if os.path.isfile(path) and (real := os.path.realpath(path)) not in seen:
                seen.add(real)
                try:
                    found.append(replace(candidate, text=_read(Path(real))))
                except (OSError, ValueError) as error:
                    why = error.strerror if isinstance(error, OSError) else error
                    passed_over.append(f"{shown_path(path)} was not read: {why}.")
        paths = [replace(file, path=path) for file in found[known:] for path in _imports(file)]
    return found, passed_over


def with_imports(files: Sequence[MemoryFile], found: Sequence[MemoryFile]) -> list[MemoryFile]:
    """`files`, and those of `found` that they import, directly or not."""
    by_path = {os.path.realpath(file.path): file for file in found}
    reached = list(files)
    for file in reached:  # it grows meanwhile
        for path in _imports(replace(file, imports=True)):
            if (imported := by_path.get(os.path.realpath(path))) and imported not in reached:
                reached.append(imported)
    return reached


def usual_names() -> list[str]:
    """The best-known file of each agent."""
    return list(dict.fromkeys(name for agent in adapters() for name in agent.memory.project_shared[:1]))


def _candidates(projects: Sequence[str]) -> Iterator[MemoryFile]:
    """Not yet read. The most personal come first, since a shallow check may not reach the end."""
    agents = adapters()
    here = [Path(project) for project in projects if os.path.isabs(project) and os.path.isdir(project)]
    folders = list(dict.fromkeys(folder for project in here for folder in (project, *project.parents)))
    for agent in agents:
        yield from _matching(agent.homes(), [(pattern, agent) for pattern in agent.memory.home])
        yield from _matching(list(_moved_memory(agent)), [("*.md", agent)])
    personal = [(pattern, agent) for agent in agents for pattern in agent.memory.project_personal]
    shared = [(pattern, agent) for agent in agents for pattern in agent.memory.project_shared]
    for patterns in (personal, shared):
        top_first = sorted(patterns, key=lambda pair: "/" in pair[0])
        yield from _matching(folders, top_first, shared=patterns is shared)
    for agent in agents:
        yield from _matching(agent.homes(), [(pattern, agent) for pattern in agent.memory.archive])


def _matching(
    folders: Sequence[Path], patterns: Sequence[tuple[str, Adapter]], *, shared: bool = False
) -> Iterator[MemoryFile]:
    for folder, (pattern, agent) in product(folders, patterns):
        with suppress(OSError):
            for path in sorted(folder.glob(pattern)):
                yield MemoryFile(path, "", agent.memory.imports, folder if shared else None)


def _moved_memory(agent: Adapter) -> Iterator[Path]:
    for home, (file, key) in product(agent.homes(), agent.memory.folder_settings):
        with suppress(OSError, ValueError, TypeError, KeyError, RuntimeError):
            folder = Path(json.loads((home / file).read_bytes())[key]).expanduser()
            if folder.is_absolute():
                yield folder


def _imports(file: MemoryFile) -> Iterator[Path]:
    if file.imports:
        for name in _IMPORT.findall(prose_of(file.text)):
            path = Path(os.path.normpath(file.path.parent / os.path.expanduser(name)))
            if not file.project or Path(os.path.realpath(path)).is_relative_to(file.project.resolve()):
                yield path


def _read(path: Path) -> str:
    # A cloned repository can link its instruction file to any file of the user's.
    if path.suffix.lower() not in (".md", ".mdc") and not path.name.endswith("rules"):
        raise ValueError("it links to a file that is not Markdown")
    if path.stat().st_size > LARGEST_FILE:
        raise ValueError("it is larger than 1 MB")
    text = decoded(path.read_bytes(), AS_WINDOWS_TEXT)
    if "\0" in text:
        raise ValueError("it is not text")
    return text

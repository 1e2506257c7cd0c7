"""Find every session on this machine. Counts are cached by size and modification time."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from contextecho_discovery.agents import adapters
from contextecho_discovery.agents.base import Adapter
from contextecho_discovery.session import Session, summarize
from contextecho_discovery.source import Loaded, alone, open_session
from contextecho_schemas import DonateError
from contextecho_schemas.errors import explain_os_error
from contextecho_schemas.files import atomic_writer
from contextecho_schemas.folders import cache_dir

CACHE_VERSION = 3
"""Raise this when counting changes. A cache of another version is made again."""

WHY_NONE = (
    "Claude Code and Gemini CLI delete sessions after 30 days by default. Windows and WSL have separate home folders. "
    "If yours are elsewhere, set CLAUDE_CONFIG_DIR, CODEX_HOME, GEMINI_CLI_HOME, OPENCODE_DB, PI_CODING_AGENT_DIR or "
    "COPILOT_HOME, or give a session's path."
)

Revision = tuple[int, int]
"""As `Adapter.revision` gives it."""

_LINES = re.compile(r"(?i)\.(?:jsonl|ndjson)(?:\.(?:zst|gz|bz2|xz|zip))?$")
_DEPTH = 3  # no client keeps its sessions deeper under a root
_TYPES = {"str": (str,), "int": (int,), "float": (int, float), "bool": (bool,)}


@dataclass(frozen=True)
class Unreadable:
    path: Path
    reason: str

    @classmethod
    def of(cls, path: Path, error: DonateError | OSError) -> Unreadable:
        return cls(path, (error if isinstance(error, DonateError) else explain_os_error(error, f"read {path}")).cause)


def places() -> list[tuple[str, Path]]:
    """Each agent's name beside each folder that is searched for its sessions."""
    return [(agent.name, root) for agent in adapters() for root in agent.roots()]


def stored_sessions() -> tuple[dict[Path, Revision], list[Unreadable]]:
    """The path of every session with its revision, last changed first, and what may not be read. None is read."""
    found: list[tuple[Adapter, Path]] = []
    unreadable: list[Unreadable] = []
    for agent in adapters():
        for root in agent.roots():
            closed = list(_closed_folders(root, _DEPTH))
            try:
                found += ((agent, path) for path in agent.files(root))
            except OSError as error:
                closed = closed or [Unreadable.of(root, error)]
            unreadable += closed
    return _with_revisions(found, unreadable)


def sessions_at(paths: Iterable[Path]) -> tuple[dict[Path, Revision], list[Unreadable]]:
    """As `stored_sessions`, for these sessions, databases and folders. Raises `BadInput` for one that is not there."""
    found: list[tuple[Adapter, Path]] = []
    unreadable: list[Unreadable] = []

    def refused(error: OSError) -> None:
        unreadable.append(_closed(Path(error.filename), error))

    for path in map(Path, paths):
        if os.path.isdir(path):
            for folder, _, names in os.walk(path, onerror=refused):
                found += (one for name in sorted(names) for one in _sessions_in(Path(folder, name)))
        elif os.path.isfile(path) and (inside := _sessions_in(path)):
            found += inside
        else:
            lines = open_session(alone(path)).lines
            found.append((lines.agent if isinstance(lines, Loaded) else Adapter(), path))
    return _with_revisions(found, unreadable)


def _sessions_in(file: Path) -> list[tuple[Adapter, Path]]:
    if _LINES.search(file.name):
        return [(Adapter(), file)]
    return [(agent, path) for agent in adapters() for path in agent.sessions_in(file)]


def _with_revisions(
    found: list[tuple[Adapter, Path]], unreadable: list[Unreadable]
) -> tuple[dict[Path, Revision], list[Unreadable]]:
    stamped: dict[str, tuple[Path, Revision]] = {}
    for agent, path in found:
        try:
            stamped.setdefault(os.path.realpath(path), (path, agent.revision(alone(path))))
        except (DonateError, OSError) as error:
            unreadable.append(Unreadable.of(path, error))
    return dict(sorted(stamped.values(), key=lambda item: item[1], reverse=True)), unreadable


def _closed(folder: Path, error: OSError) -> Unreadable:
    return Unreadable(folder, explain_os_error(error, f"look into {folder}").cause)


def _closed_folders(folder: Path, depth: int) -> Iterator[Unreadable]:
    """A search by pattern passes over these without a word."""
    try:
        with os.scandir(folder) as entries:
            inner = [entry.name for entry in entries if depth and os.path.isdir(entry)]
    except PermissionError as error:
        yield _closed(folder, error)
    except OSError:
        return
    else:
        for name in inner:
            yield from _closed_folders(folder / name, depth - 1)


def scan_sessions(*, everything: bool = False) -> Generator[Session | Unreadable, None, None]:
    """Yield sessions as they are read, last changed first. `everything` adds subagents and files with no prompt."""
    cache = _load_cache()
    stored, unreadable = stored_sessions()
    yield from unreadable
    kept = {str(path): cache[str(path)] for path in stored if str(path) in cache}
    try:
        for path, revision in stored.items():
            stamp = list(revision)
            try:
                session = _cached(kept.get(str(path)), path, stamp) or summarize(path)
            except (DonateError, OSError) as error:
                yield Unreadable.of(path, error)
                continue
            row = asdict(session) | {"path": None, "models": list(session.models)}
            kept[str(path)] = {"stamp": stamp, "session": row}
            if everything or session.turns:
                yield session
    finally:
        if kept != cache:
            _save_cache(kept)


def list_sessions(*, everything: bool = False) -> tuple[list[Session], list[Unreadable]]:
    """Every session, newest first by its start, and the files that could not be read."""
    found = list(scan_sessions(everything=everything))
    sessions = [item for item in found if isinstance(item, Session)]
    sessions.sort(key=lambda session: session.started, reverse=True)
    return sessions, [item for item in found if isinstance(item, Unreadable)]


def _cached(entry: Any, path: Path, stamp: list[int]) -> Session | None:
    with suppress(TypeError, KeyError):
        if entry["stamp"] == stamp:
            session = Session(**entry["session"] | {"path": path, "models": tuple(entry["session"]["models"])})
            plain = (field for field in fields(Session) if field.type in _TYPES)
            sound = all(type(getattr(session, field.name)) in _TYPES[str(field.type)] for field in plain)
            return session if sound and all(type(model) is str for model in session.models) else None
    return None


def _load_cache() -> dict[str, Any]:
    with suppress(OSError, ValueError, TypeError, KeyError):
        stored = json.loads((cache_dir() / "sessions.json").read_bytes())
        if stored["format_version"] == CACHE_VERSION:
            return dict(stored["sessions"])
    return {}


def _save_cache(sessions: dict[str, Any]) -> None:
    # A cache that cannot be written only costs time.
    with suppress(DonateError), atomic_writer(cache_dir() / "sessions.json", durable=False) as sink:
        sink.write(json.dumps({"format_version": CACHE_VERSION, "sessions": sessions}).encode())

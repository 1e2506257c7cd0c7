"""Find every session on this machine. Counts are cached by size and modification time."""

from __future__ import annotations

import json
from collections.abc import Generator, Iterable
from contextlib import suppress
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

from contextecho_discovery.agents import adapters
from contextecho_discovery.inventory import Inventory, Revision, Unreadable
from contextecho_discovery.session import Session, name_for, summarize
from contextecho_schemas import DonateError
from contextecho_schemas.files import atomic_writer
from contextecho_schemas.folders import cache_dir

CACHE_VERSION = 7
"""Raise this when counting changes. A cache of another version is made again."""

WHY_NONE = (
    "Claude Code and Gemini CLI delete sessions after 30 days by default. Windows and WSL have separate home folders. "
    "If yours are elsewhere, set CLAUDE_CONFIG_DIR, CODEX_HOME, GEMINI_CLI_HOME, OPENCODE_DB, PI_CODING_AGENT_DIR, "
    "COPILOT_HOME or CURSOR_CONFIG_DIR, or give a session's path."
)

_TYPES = {"str": (str,), "int": (int,), "float": (int, float), "bool": (bool,)}


def places() -> list[tuple[str, Path]]:
    """Each agent's name beside each folder that is searched for its sessions."""
    return [(agent.name, root) for agent in adapters() for root in agent.roots()]


def stored_sessions() -> tuple[dict[Path, Revision], list[Unreadable]]:
    """The path of every session with its revision, last changed first, and what may not be read. None is read."""
    found = Inventory.of_this_machine()
    return found.sessions, found.unreadable


def sessions_at(paths: Iterable[Path]) -> tuple[dict[Path, Revision], list[Unreadable]]:
    """As `stored_sessions`, for these sessions, databases and folders. Raises `BadInput` for one that is not there."""
    found = Inventory.at(paths)
    return found.sessions, found.unreadable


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
            row = asdict(session) | {"path": None, "models": list(session.models), "folders": list(session.folders)}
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
            lists = {name: tuple(entry["session"][name]) for name in ("models", "folders")}
            session = Session(**entry["session"] | {"path": path} | lists)
            plain = (field for field in fields(Session) if field.type in _TYPES)
            sound = all(type(getattr(session, field.name)) in _TYPES[str(field.type)] for field in plain)
            if sound and all(type(one) is str for one in (*session.models, *session.folders)):
                return replace(session, project=name_for(session.folder))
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

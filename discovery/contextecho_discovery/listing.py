"""Find every session on this machine. Counts are cached by size and modification time."""

from __future__ import annotations

import json
from collections.abc import Generator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from contextecho_discovery.agents import adapters
from contextecho_discovery.session import Session, summarize
from contextecho_schemas import DonateError
from contextecho_schemas.errors import explain_os_error
from contextecho_schemas.files import atomic_writer
from contextecho_schemas.folders import cache_dir

CACHE_VERSION = 2
"""Raise this when counting changes. A cache of another version is made again."""


@dataclass(frozen=True)
class Unreadable:
    path: Path
    reason: str


def places() -> list[tuple[str, Path]]:
    """Each agent's name beside each folder that is searched for its sessions."""
    return [(agent.name, root) for agent in adapters() for root in agent.roots()]


def scan_sessions(*, everything: bool = False) -> Generator[Session | Unreadable, None, None]:
    """Yield sessions as they are read, last changed first. `everything` adds subagents and files with no prompt."""
    cache = _load_cache()
    stamped: dict[Path, tuple[Path, list[int]]] = {}
    for agent in adapters():
        for root in agent.roots():
            for path in agent.files(root):
                try:
                    stamped.setdefault(path.resolve(), (path, list(agent.revision(path))))
                except OSError as error:
                    yield Unreadable(path, explain_os_error(error, f"read {path}").cause)
    kept = {str(path): cache[str(path)] for path, _ in stamped.values() if str(path) in cache}
    try:
        for path, stamp in sorted(stamped.values(), key=lambda item: item[1], reverse=True):
            try:
                session = _cached(kept.get(str(path)), path, stamp) or summarize(path)
            except (DonateError, OSError) as error:
                yield Unreadable(path, error.cause if isinstance(error, DonateError) else str(error))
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
            return Session(**entry["session"] | {"path": path, "models": tuple(entry["session"]["models"])})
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

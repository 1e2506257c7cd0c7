"""Tallies every session, and keeps the tallies, so that another run reads only what has changed."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from contextecho_discovery import open_session
from contextecho_discovery.inventory import Revision, Unreadable
from contextecho_discovery.listing import sessions_at, stored_sessions
from contextecho_drift.analysis.traits import TRAITS
from contextecho_drift.history.tally import SLOTS, Tally, tally_of
from contextecho_schemas import DonateError, Progress, __version__
from contextecho_schemas.files import atomic_writer
from contextecho_schemas.folders import cache_dir

CACHE_VERSION = 3
"""Raise this when counting changes. A cache of another version, or of another release, is made again."""
_SHAPE = (len(TRAITS), SLOTS, 2)


@dataclass(frozen=True)
class History:
    sessions: dict[Path, Tally]
    read: int  # files; the rest came from the cache
    unreadable: list[Unreadable]
    forks: int  # left out, as they repeat part of a longer session

    @property
    def skipped(self) -> list[str]:
        """What could not be read, and why."""
        return list(dict.fromkeys(f"Skipped: {file.reason}" for file in self.unreadable))


def read_history(paths: Iterable[Path] | None, progress: Progress | None) -> History:
    cache = _load()
    revisions, unreadable = stored_sessions() if paths is None else sessions_at(paths)
    files = {path: _key(path, revision) for path, revision in revisions.items()}
    if paths is None:  # forget what has changed or gone
        cache = {key: cache[key] for key in files.values() if key in cache}
    new = [path for path, key in files.items() if key not in cache]
    try:
        for done, path in enumerate(new):
            if progress:
                progress("Reading sessions", done, len(new))
            try:
                source = open_session(path)
                cache[files[path]] = tally_of(source.agent, source.records())
            except (DonateError, OSError) as error:
                unreadable.append(Unreadable.of(path, error))
    finally:
        if new:
            _save(cache)
    tallies = {path: tally for path, key in files.items() if (tally := cache.get(key))}
    shortest_first = sorted(tallies, key=lambda path: (tallies[path].replies, path))
    longest = {tallies[path].beginning_hash or path: path for path in shortest_first}
    return History(
        {path: tallies[path] for path in sorted(longest.values())}, len(new), unreadable, len(tallies) - len(longest)
    )


def _key(path: Path, revision: Revision) -> str:
    """The exact time of the session's last change makes it impossible to guess the path from this."""
    return hashlib.sha256(ascii((str(path.absolute()), *revision)).encode()).hexdigest()[:32]


def _load() -> dict[str, Tally | None]:
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError, IndexError, OverflowError):
        stored = orjson.loads((cache_dir() / "history.json").read_bytes())
        if (stored["format_version"], stored["release"]) == (CACHE_VERSION, __version__):
            return {key: None if tally is None else _from_json(tally) for key, tally in stored["sessions"].items()}
    return {}


def _save(cache: dict[str, Tally | None]) -> None:
    sessions = {key: tally and _as_json(tally) for key, tally in cache.items()}
    # A cache that cannot be written only costs time.
    with suppress(DonateError), atomic_writer(cache_dir() / "history.json", durable=False) as sink:
        sink.write(orjson.dumps({"format_version": CACHE_VERSION, "release": __version__, "sessions": sessions}))


def _as_json(tally: Tally) -> dict[str, Any]:
    """Most slots are empty, so only the others are stored, each after its place."""
    flat = {model: counts.ravel() for model, counts in tally.counts.items()}
    return vars(tally) | {"counts": {m: [np.flatnonzero(f).tolist(), f[f != 0].tolist()] for m, f in flat.items()}}


def _from_json(stored: dict[str, Any]) -> Tally:
    """Raises for a damaged one."""
    counts = {model: np.zeros(_SHAPE) for model in stored["counts"]}
    for model, (places, values) in stored["counts"].items():
        counts[model].put(places, values)
    typed = all(type(stored[field.name]).__name__ == field.type for field in fields(Tally) if field.name != "counts")
    if not (typed and all(np.isfinite(values).all() for values in counts.values())):
        raise ValueError("a field has the wrong type")
    return replace(Tally(**stored), counts=counts)

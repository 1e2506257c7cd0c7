"""From many sessions to one row for each credential. The values stay in this module."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timezone
from itertools import pairwise
from pathlib import Path
from typing import Literal

from contextecho_discovery import Unreadable
from contextecho_discovery.listing import Revision, sessions_at, stored_sessions
from contextecho_redaction.detect.spans import STRONG
from contextecho_redaction.kinds import Kind
from contextecho_redaction.pipeline.workers import Pool, workers_for
from contextecho_redaction.scanning.sightings import Clue, Find, FindAgain, Sighting, Sightings, secrets_detector
from contextecho_redaction.words.lexicon import looks_random
from contextecho_schemas import Progress

Certainty = Literal["sure", "likely", "possible"]
CERTAINTIES: tuple[Certainty, ...] = ("sure", "likely", "possible")

_SHORTEST_TO_FIND_AGAIN = 8
_KINDS = {
    Kind.PRIVATE_KEY: (
        "private_key",
        "Private key",
        "Make a new key pair, and remove this one wherever it is trusted.",
    ),
    Kind.TOKEN: ("token", "Token", "Revoke it where it was issued, and make a new one."),
    Kind.BEARER: ("bearer", "Bearer token or cookie", "Unless it has expired, sign out of that service or revoke it."),
    Kind.CREDENTIAL: ("credential", "Password or key", "If it is real, change it wherever it is used."),
}


@dataclass(frozen=True)
class Secret:
    """One distinct value, without the value."""

    kind: str  # private_key, token, bearer or credential
    name: str  # its provider and variable, or else its kind in words
    provider: str
    variable: str
    hint: str  # at most its first four characters, and at most a quarter of it
    certainty: Certainty
    count: int  # a client's second copies count too
    last_seen: str
    sessions: tuple[Path, ...]  # the latest first
    advice: str


@dataclass(frozen=True)
class Scan:
    secrets: tuple[Secret, ...]  # surest first, then the latest
    sessions: int  # that were read
    bytes: int
    unreadable: tuple[Unreadable, ...]


def scan_secrets(
    paths: Iterable[Path] | None = None, progress: Progress | None = None, workers: int | None = None
) -> Scan:
    """Every session on this machine, or those at `paths`, which may be folders. Raises `BadInput` for a missing one."""
    stored, unreadable = stored_sessions() if paths is None else sessions_at(paths)
    found: dict[str, dict[Path, Sighting]] = {}
    secrets_detector()  # compiled once, before the workers want it
    with Pool(workers_for(sum(size for _, size in stored.values()), workers)) as pool:
        for path, result in _each(pool, Find(), dict(stored), "Looking for credentials", progress):
            if isinstance(result, Unreadable):
                unreadable.append(result)
                del stored[path]
            else:
                _merge(found, path, result)
        if again := [value for value, places in found.items() if _is_distinctive(value, _clues(places))]:
            for path, result in _each(pool, FindAgain(again), stored, "Finding where else they stand", progress):
                _merge(found, path, {} if isinstance(result, Unreadable) else result)
    _join_cut_copies(found)
    rows = [_row(value, places, stored, found) for value, places in found.items()]
    rows.sort(key=lambda row: row.last_seen, reverse=True)
    rows.sort(key=lambda row: CERTAINTIES.index(row.certainty))
    return Scan(tuple(rows), len(stored), sum(size for _, size in stored.values()), tuple(unreadable))


def _each(
    pool: Pool, job: Find | FindAgain, stored: dict[Path, Revision], stage: str, progress: Progress | None
) -> Iterator[tuple[Path, Sightings | Unreadable]]:
    report, total, done = progress or (lambda *_: None), sum(size for _, size in stored.values()), 0
    paths = sorted(stored, key=lambda path: -stored[path][1])  # neighbours take alike, so no worker waits long
    report(stage, 0, total)
    for path, result in zip(paths, pool.map(job, paths), strict=True):
        report(stage, done := done + stored[path][1], total)
        yield path, result


def _merge(found: dict[str, dict[Path, Sighting]], path: Path, result: Sightings) -> None:
    """Both jobs may have seen the same places, so the higher count stands."""
    for value, new in result.items():
        old = found.setdefault(value, {}).setdefault(path, new)
        old.count, old.last = max(old.count, new.count), max(old.last, new.last)


def _join_cut_copies(found: dict[str, dict[Path, Sighting]]) -> None:
    """A token that a log cut short, or some lines of a key, are not another secret."""
    kinds = {value: {clue.kind for clue in _clues(places)} for value, places in found.items()}
    keys = [value for value in found if Kind.PRIVATE_KEY in kinds[value]]
    tokens = sorted((value for value in found if Kind.TOKEN in kinds[value]), reverse=True)
    pairs = [(part, whole) for part in keys for whole in keys if part != whole and part in whole]
    pairs += [(part, whole) for whole, part in pairwise(tokens) if whole.startswith(part)]
    for part, whole in sorted(pairs, key=lambda pair: len(pair[0])):
        if part in found and whole in found:
            for path, cut in found.pop(part).items():
                into = found[whole].setdefault(path, Sighting())
                into.count, into.last = into.count + cut.count, max(into.last, cut.last)


def _clues(places: dict[Path, Sighting]) -> list[Clue]:
    """The most telling first."""
    clues = (clue for sighting in places.values() for clue in sighting.clues)
    return sorted(clues, key=lambda clue: (not clue.provider, clue.evidence, clue.kind.rank))


def _is_distinctive(value: str, clues: list[Clue]) -> bool:
    return (
        len(value) >= _SHORTEST_TO_FIND_AGAIN and clues[0].evidence is STRONG and clues[0].kind is not Kind.PRIVATE_KEY
    )


def _certainty(value: str, clues: list[Clue]) -> Certainty:
    if clues[0].provider or clues[0].kind is Kind.PRIVATE_KEY:
        return "sure"
    strong = [clue for clue in clues if clue.evidence is STRONG]
    return "sure" if any(clue.proves for clue in strong) and looks_random(value) else "likely" if strong else "possible"


def _row(value: str, places: dict[Path, Sighting], stored: dict[Path, Revision], values: Iterable[str]) -> Secret:
    clues = _clues(places)
    best = clues[0]
    names = Counter(clue.variable for clue in clues if clue.variable)
    variable = next((name for name, _ in names.most_common() if name not in values), "")
    kind, title, advice = _KINDS[best.kind]
    times = {path: sighting.last or _changed(stored[path]) for path, sighting in places.items()}
    return Secret(
        kind=kind,
        name=f"{best.provider} ({variable})" if best.provider and variable else best.provider or variable or title,
        provider=best.provider,
        variable=variable,
        hint="" if best.kind is Kind.PRIVATE_KEY else value[: min(4, len(value) // 4)],
        certainty=_certainty(value, clues),
        count=sum(sighting.count for sighting in places.values()),
        last_seen=max(times.values()) + "Z",
        sessions=tuple(sorted(times, key=times.__getitem__, reverse=True)),
        advice=f"Revoke it at {best.provider}, and make a new one." if best.provider else advice,
    )


def _changed(revision: Revision) -> str:
    return f"{datetime.fromtimestamp(max(0, revision[0]) / 1e9, timezone.utc):%Y-%m-%dT%H:%M:%S}"

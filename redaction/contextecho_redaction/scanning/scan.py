"""From many files to one row for each credential. The values stay in this module."""

from __future__ import annotations

import hashlib
import hmac
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timezone
from itertools import pairwise
from pathlib import Path
from typing import Literal

from contextecho_discovery import Unreadable
from contextecho_discovery.inventory import NOT_TEXT, Inventory, Revision, holds_records
from contextecho_redaction.kinds import Kind
from contextecho_redaction.records.workers import Pool, workers_for
from contextecho_redaction.scanning.naming import hint_for, page_for_revoking
from contextecho_redaction.scanning.sightings import (
    LINES_KEPT,
    Clue,
    Find,
    FindAgain,
    Sighting,
    Sightings,
    Task,
    secrets_detector,
)
from contextecho_redaction.text.spans import STRONG
from contextecho_redaction.words.lexicon import looks_random
from contextecho_schemas import Progress, unwatched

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
class Where:
    """The first few places of a value in one file."""

    path: Path
    lines: tuple[int, ...]
    records: tuple[int, ...]  # in their stead, for a session in a database or in one document
    id: str  # of the row, made from this place and nothing secret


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
    sessions: tuple[Path, ...]  # and other files, the latest first
    other_files: int  # how many of those are no session
    advice: str
    revoke_url: str
    places: tuple[Where, ...]  # in the order of `sessions`
    digest: str = field(repr=False)  # of the value, under the scan's key

    @property
    def id(self) -> str:
        """To name it in a later scan. The id of any of its places will do there."""
        return self.places[0].id


@dataclass(frozen=True)
class Scan:
    secrets: tuple[Secret, ...]  # surest first, then the latest
    sessions: int  # that were read
    other_files: int
    bytes: int
    unreadable: tuple[Unreadable, ...]
    passed_over: dict[Path, str]  # on purpose, and why


def scan_secrets(
    paths: Iterable[Path] | None = None, progress: Progress | None = None, workers: int | None = None, key: bytes = b""
) -> Scan:
    """Of the agents' files on this machine, or of all at `paths`. Raises `BadInput` for a path that is not there."""
    files = Inventory.of_this_machine(with_others=True) if paths is None else Inventory.at(paths, with_others=True)
    found: dict[str, dict[Path, Sighting]] = {}
    revisions, others = files.sessions | files.others, set(files.others)
    secrets_detector()  # compiled once, before the workers want it
    with Pool(workers_for(_size(files), workers)) as pool:
        for path, result in _each(pool, Find(), files, "Looking for credentials", progress):
            _merge(found, path, result)
        if again := [value for value, places in found.items() if _is_distinctive(value, _clues(places))]:
            for path, result in _each(pool, FindAgain(again), files, "Finding where else they stand", progress):
                _merge(found, path, result)
    _join_cut_copies(found)
    key, taken = key or os.urandom(32), Counter[str]()
    rows = [_row(value, found, revisions, others, key, taken) for value in found]
    rows.sort(key=lambda row: row.last_seen, reverse=True)
    rows.sort(key=lambda row: CERTAINTIES.index(row.certainty))
    read = len(files.sessions), len(files.others), _size(files)
    return Scan(tuple(rows), *read, tuple(files.unreadable), dict(sorted(files.passed_over.items())))


def _size(files: Inventory) -> int:
    return sum(size for _, size in (*files.sessions.values(), *files.others.values()))


def _each(
    pool: Pool, job: Find | FindAgain, files: Inventory, stage: str, progress: Progress | None
) -> Iterator[tuple[Path, Sightings]]:
    """A file that turns out to be unreadable, or to be no text, moves to its place in `files`."""
    report, total, done = progress or unwatched, _size(files), 0
    sizes = {path: size for path, (_, size) in (files.sessions | files.others).items()}
    paths = sorted(sizes, key=lambda path: -sizes[path])  # neighbours take alike, so no worker waits long
    tasks = [Task(path, as_text=path in files.others and not holds_records(path)) for path in paths]
    report(stage, 0, total)
    for path, result in zip(paths, pool.map(job, tasks), strict=True):
        report(stage, done := done + sizes[path], total)
        if isinstance(result, dict):
            yield path, result
            continue
        del (files.others if path in files.others else files.sessions)[path]
        if result:
            files.unreadable.append(result)
        else:
            files.passed_over[path] = NOT_TEXT


def _merge(found: dict[str, dict[Path, Sighting]], path: Path, result: Sightings) -> None:
    """Both jobs may have seen the same places, so the higher count stands."""
    for value, new in result.items():
        old = found.setdefault(value, {}).setdefault(path, new)
        old.lines |= new.lines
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
                into = found[whole].setdefault(path, Sighting(in_lines=cut.in_lines))
                into.lines |= cut.lines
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


def _row(
    value: str,
    found: dict[str, dict[Path, Sighting]],
    stored: dict[Path, Revision],
    others: set[Path],
    key: bytes,
    taken: Counter[str],
) -> Secret:
    places = found[value]
    clues = _clues(places)
    best = clues[0]
    names = Counter(clue.variable for clue in clues if clue.variable)
    variable = next((name for name, _ in names.most_common() if name not in found), "")
    kind, title, advice = _KINDS[best.kind]
    times = {path: sighting.last or _changed(stored[path]) for path, sighting in places.items()}
    paths = tuple(sorted(times, key=times.__getitem__, reverse=True))
    hint = "" if best.kind is Kind.PRIVATE_KEY else hint_for(value, best.provider)
    return Secret(
        kind=kind,
        name=f"{best.provider} ({variable})" if best.provider and variable else best.provider or variable or title,
        provider=best.provider,
        variable=variable,
        hint=hint,
        certainty=_certainty(value, clues),
        count=sum(sighting.count for sighting in places.values()),
        last_seen=max(times.values()) + "Z",
        sessions=paths,
        other_files=len(others.intersection(places)),
        advice=f"Revoke it at {best.provider}, and make a new one." if best.provider else advice,
        revoke_url=page_for_revoking(best.provider, value),
        places=tuple(_where(path, places[path], f"{kind} {variable} {hint}", taken) for path in paths),
        digest=hmac.new(key, value.encode(errors="replace"), "sha256").hexdigest(),
    )


def _where(path: Path, sighting: Sighting, shown: str, taken: Counter[str]) -> Where:
    numbers = tuple(sorted(sighting.lines)[:LINES_KEPT])
    taken[place := ascii([os.path.realpath(path), numbers[0], shown])] += 1
    row = hashlib.sha256(f"{place} {taken[place]}".encode()).hexdigest()[:8]
    return Where(path, numbers, (), row) if sighting.in_lines else Where(path, (), numbers, row)


def _changed(revision: Revision) -> str:
    return f"{datetime.fromtimestamp(max(0, revision[0]) / 1e9, timezone.utc):%Y-%m-%dT%H:%M:%S}"

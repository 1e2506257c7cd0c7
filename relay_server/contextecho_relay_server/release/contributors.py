"""Who is credited, under what name, and with how many points."""

from __future__ import annotations

import hashlib
import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import astuple, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from contextecho_relay_server.bundle.files import DonorCredit
from contextecho_relay_server.errors import newer_format
from contextecho_relay_server.release.ledger import LedgerEntry
from contextecho_relay_server.values import count, json_object, line
from contextecho_schemas import BadInput
from contextecho_schemas.text import decoded

FORMAT_VERSION = 1
CONTRIBUTIONS = "contributions.json"
GROUPS = "contributor_groups.json"
CO_AUTHOR_POINTS = 6
POINTS_BY_KIND = {"annotation": range(1, 2), "provider_adapter": range(4, 5), "engineering": range(1, 5)}
_COVERAGE = ("agent", "model", "org", "domain", "language")


@dataclass(frozen=True)
class Contribution:
    """One session, or one contribution of another kind."""

    credit: DonorCredit
    points: int
    submission_id: str = ""
    turns: int = 0
    kind: str = ""
    device_id: str = ""


@dataclass
class Contributor:
    name: str  # as the public sees it
    contributions: list[Contribution] = field(default_factory=list)

    @property
    def points(self) -> int:
        return sum(given.points for given in self.contributions)

    @property
    def sessions(self) -> int:
        return sum(bool(given.submission_id) for given in self.contributions)

    @property
    def turns(self) -> int:
        return sum(given.turns for given in self.contributions)

    @property
    def other_work(self) -> str:
        return ", ".join(sorted({given.kind.replace("_", " ") for given in self.contributions} - {""}))


@dataclass(frozen=True)
class Ranking:
    """The contributors, most points first."""

    ranked: list[Contributor]

    @classmethod
    def of(cls, release: Path, entries: list[LedgerEntry]) -> Ranking:
        contributions, groups = _sessions(entries) + _other_work(release / CONTRIBUTIONS), _groups(release / GROUPS)
        people = [Contributor(_name(mine, groups, n), mine) for n, mine in enumerate(_merged(contributions, groups), 1)]
        return cls(sorted(people, key=lambda p: (-p.points, -p.sessions, -p.turns, p.name.casefold())))

    @cached_property
    def _names(self) -> dict[str, str]:
        return {given.submission_id: person.name for person in self.ranked for given in person.contributions}

    def name_for(self, submission_id: str) -> str:
        return self._names[submission_id]


def _sessions(entries: list[LedgerEntry]) -> list[Contribution]:
    seen: set[tuple[str, str]] = set()
    contributions = []
    for entry in entries:
        traits = {(name, getattr(entry, name).casefold()) for name in _COVERAGE}
        traits = {trait for trait in traits if trait[1] not in ("", "unknown", "unknown agent")}
        long = entry.turns >= 100 or entry.compactions > 0
        described = all((entry.agent, entry.model, entry.domain, entry.language, entry.turns))
        points = 2 + long + bool(traits - seen) + described
        seen |= traits
        contributions.append(
            Contribution(entry.credit, points, entry.submission_id, entry.turns, device_id=entry.donor_device_id)
        )
    return contributions


def _listed(path: Path, key: str) -> list[dict[str, Any]]:
    if not path.exists():
        return []
    try:
        stored = json_object(decoded(path.read_bytes()).encode()) or {}
    except UnicodeDecodeError:
        stored = {}
    if count(stored.get("format_version")) > FORMAT_VERSION:
        raise newer_format(path)
    items = stored.get(key)
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise BadInput(f"{path} is not understood.", f'It must be UTF-8 JSON like {{"{key}": [{{...}}]}}.')
    return items


def _other_work(path: Path) -> list[Contribution]:
    contributions = []
    for number, item in enumerate(_listed(path, "contributions"), 1):
        kind, name = line(item.get("kind")), line(item.get("name"))
        allowed = POINTS_BY_KIND.get(kind, range(0))
        points = item.get("points", allowed[0] if len(allowed) == 1 else None)
        unknown = item.keys() - {"name", "email", "institute", "anonymous", "kind", "points", "note"}
        if not name or unknown or type(points) is not int or points not in allowed:
            raise BadInput(
                f"Contribution {number} in {path} is not understood.",
                "It takes a name and a kind: annotation (1 point), provider_adapter (4), or engineering with points "
                "from 1 to 4. It may have email, institute, anonymous and note.",
            )
        credit = DonorCredit(name, line(item.get("email")), line(item.get("institute")), bool(item.get("anonymous")))
        contributions.append(Contribution(credit, points, kind=kind))
    return contributions


def _groups(path: Path) -> dict[str, str]:
    """The group's name for each submission id in one."""
    names: dict[str, str] = {}
    for number, group in enumerate(_listed(path, "groups"), 1):
        name, ids = line(group.get("public_name")), group.get("submission_ids")
        if not name or not isinstance(ids, list):
            raise BadInput(f"Group {number} in {path} is not understood.", "Give it public_name and submission_ids.")
        names |= dict.fromkeys(filter(None, map(line, ids)), name)
    return names


def _identities(contributions: list[Contribution]) -> list[tuple[str, ...]]:
    """A name and an email are one person, whatever the institute. One who left the email out goes by the other two."""
    people = [tuple(map(str.casefold, astuple(given.credit.identity))) for given in contributions]
    emails: dict[tuple[str, str], set[str]] = defaultdict(set)
    for name, email, institute in people:
        if name and email and institute:
            emails[name, institute].add(email)

    def mark(name: str, email: str, institute: str) -> tuple[str, ...]:
        known = {email} if email else emails[name, institute]
        return (name, *known) if len(known) == 1 else (name, "", institute) if name else ()

    return [mark(*person) for person in people]


def _merged(contributions: list[Contribution], groups: dict[str, str]) -> list[list[Contribution]]:
    """Contributions that share a device, an identity or a group. An anonymous one never joins a named one."""
    joined = list(range(len(contributions)))
    first_with: dict[Hashable, int] = {}

    def head(index: int) -> int:
        while joined[index] != index:
            joined[index] = joined[joined[index]]
            index = joined[index]
        return index

    for index, (given, identity) in enumerate(zip(contributions, _identities(contributions), strict=True)):
        marks = {"device": given.device_id, "identity": identity, "group": groups.get(given.submission_id)}
        for key in ((given.credit.anonymous, kind, mark) for kind, mark in marks.items() if mark):
            joined[head(index)] = head(first_with.setdefault(key, index))
    people: dict[int, list[Contribution]] = defaultdict(list)
    for index, given in enumerate(contributions):
        people[head(index)].append(given)
    return list(people.values())


def _name(contributions: list[Contribution], groups: dict[str, str], place: int) -> str:
    first = contributions[0]
    if not first.credit.anonymous:
        return next(
            (groups[given.submission_id] for given in contributions if given.submission_id in groups), first.credit.name
        )
    # From an id that is public anyway. A hash of the donor's name could be confirmed by guessing it.
    tag = first.submission_id.removeprefix("submission-") or f"contributor {place}"
    return (
        f"Anonymous donor {tag if re.fullmatch('[0-9a-f]{8}', tag) else hashlib.sha256(tag.encode()).hexdigest()[:8]}"
    )

"""Which contributions are one person's, and what the public is told of that person.

Of an anonymous donor it is told the points alone. A count of sessions or turns, a lasting label, or an order that
depends on any of them would help to pick their sessions out of the dataset.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import astuple, dataclass
from functools import cached_property
from itertools import count

from contextecho_relay_server.donations.points import CO_AUTHOR_POINTS, Contribution
from contextecho_relay_server.donations.recorded import Recorded

ANONYMOUS = "Anonymous donor"


@dataclass(frozen=True)
class Contributor:
    name: str  # empty for an anonymous one
    contributions: list[Contribution]

    @property
    def points(self) -> int:
        return sum(given.points for given in self.contributions)

    @property
    def sessions(self) -> int:
        """0 for an anonymous one."""
        return sum(not given.kind for given in self.contributions) if self.name else 0

    @property
    def turns(self) -> int:
        """0 for an anonymous one."""
        return sum(given.turns for given in self.contributions) if self.name else 0

    @property
    def other_work(self) -> str:
        return ", ".join(sorted({given.kind.replace("_", " ") for given in self.contributions} - {""}))

    @property
    def co_author(self) -> bool:
        return self.points >= CO_AUTHOR_POINTS


@dataclass(frozen=True)
class Ranking:
    """The contributors, most points first."""

    ranked: list[Contributor]

    @classmethod
    def of(cls, donated: list[Contribution], recorded: Recorded) -> Ranking:
        merged = _merged(donated + recorded.other_work, recorded.groups)
        people = (Contributor(_name(mine, recorded.groups), mine) for mine in merged)
        return cls(sorted(people, key=lambda p: (-p.points, -p.sessions, -p.turns, p.name.casefold(), p.other_work)))

    def labelled(self) -> list[tuple[str, Contributor]]:
        """The anonymous are numbered down this list, so a number means nothing in the next one."""
        numbers = count(1)
        return [(person.name or f"{ANONYMOUS} {next(numbers)}", person) for person in self.ranked]

    @cached_property
    def _people(self) -> dict[str, Contributor]:
        return {given.submission_id: person for person in self.ranked for given in person.contributions}

    def contributor_of(self, submission_id: str) -> Contributor:
        return self._people[submission_id]

    def name_for(self, submission_id: str) -> str:
        """It is the same for every anonymous session."""
        return self.contributor_of(submission_id).name or ANONYMOUS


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
    """Contributions that share a key, a device, an identity or a group.

    An anonymous one never joins a named one, and a key never joins two names: either would say who is behind the other.
    """
    joined = list(range(len(contributions)))
    first_with: dict[Hashable, int] = {}

    def head(index: int) -> int:
        while joined[index] != index:
            joined[index] = joined[joined[index]]
            index = joined[index]
        return index

    for index, (given, identity) in enumerate(zip(contributions, _identities(contributions), strict=True)):
        giver = given.giver
        marks = {
            "key": giver.contributor_hash and (giver.contributor_hash, given.credit.public_name.casefold()),
            "device": giver.device_id,
            "identity": identity,
            "group": groups.get(given.submission_id),
        }
        for key in ((given.credit.anonymous, kind, mark) for kind, mark in marks.items() if mark):
            joined[head(index)] = head(first_with.setdefault(key, index))
    people: dict[int, list[Contribution]] = defaultdict(list)
    for index, given in enumerate(contributions):
        people[head(index)].append(given)
    return list(people.values())


def _name(contributions: list[Contribution], groups: dict[str, str]) -> str:
    own = contributions[0].credit.public_name
    return own and next((groups[given.submission_id] for given in contributions if given.submission_id in groups), own)

"""What a contribution earns. The release, the donor page and a donor's own tally all ask here."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from contextecho_relay_server.bundle.annotations import is_set
from contextecho_relay_server.bundle.files import DonorCredit

CO_AUTHOR_POINTS = 6
SESSION_POINTS = 2
LONG_TURNS = 100
TRAITS = ("agent", "model", "org", "domain", "language")
ANNOTATION = "annotation"
POINTS_BY_KIND = {ANNOTATION: range(1, 2), "provider_adapter": range(4, 5), "engineering": range(1, 5)}
"""For work other than a session."""
_CALLED = {ANNOTATION: "A set of annotations", "provider_adapter": "A provider adapter", "engineering": "Engineering"}

RULES = (
    ("An accepted session", str(SESSION_POINTS)),
    (f"… with {LONG_TURNS} turns or a compaction", "+1"),
    ("… that is the first with its agent, model, model maker, domain or language", "+1"),
    ("… whose agent, model, domain, language and turns are all given", "+1"),
    *(
        (_CALLED[kind], f"{points[0]} to {points[-1]}" if points[1:] else str(points[0]))
        for kind, points in POINTS_BY_KIND.items()
    ),
)
"""For readers: what earns points, and how many."""


@dataclass(frozen=True)
class Giver:
    """All that tells who made a contribution."""

    credit: DonorCredit
    contributor_hash: str = ""
    device_id: str = ""


@dataclass(frozen=True)
class GivenSession:
    """Or a set of annotations, if its description says so."""

    submission_id: str
    giver: Giver
    description: Mapping[str, str]  # it may have any of `TRAITS`, and `source_format`
    turns: int
    compactions: int


@dataclass(frozen=True)
class Contribution:
    """A session, or work of one of the kinds in `POINTS_BY_KIND`."""

    giver: Giver
    points: int
    submission_id: str = ""
    turns: int = 0
    kind: str = ""  # empty for a session

    @property
    def credit(self) -> DonorCredit:
        return self.giver.credit


def scored(sessions: Iterable[GivenSession]) -> list[Contribution]:
    """`sessions` are the whole collection, in the order in which they arrived."""
    seen: set[tuple[str, str]] = set()
    contributions = []
    for session in sessions:
        if is_set(session.description):
            points = POINTS_BY_KIND[ANNOTATION][0]
            contributions.append(Contribution(session.giver, points, session.submission_id, kind=ANNOTATION))
            continue
        given = {name: session.description.get(name, "").casefold() for name in TRAITS}
        traits = {trait for trait in given.items() if trait[1] not in ("", "unknown", "unknown agent")}
        long = session.turns >= LONG_TURNS or session.compactions > 0
        described = all((given["agent"], given["model"], given["domain"], given["language"], session.turns))
        points = SESSION_POINTS + long + bool(traits - seen) + described
        seen |= traits
        contributions.append(Contribution(session.giver, points, session.submission_id, session.turns))
    return contributions

"""From one model's observations to its figures."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Literal

from contextecho_drift.analysis import bootstrap
from contextecho_drift.analysis.bootstrap import Effect, GridPoint
from contextecho_drift.analysis.intervals import Interval, wilson
from contextecho_drift.calls.cut_context import uncounted
from contextecho_drift.calls.work import Missing
from contextecho_drift.probes.compliance import complies
from contextecho_drift.study.arms import Arm
from contextecho_drift.study.observations import Observation

THRESHOLD = 0.30
"""The paper's convention for a gap that matters."""
FEWEST_PAIRS = 6

DriftVerdict = Literal["drift", "no_drift", "inconclusive"]
Measure = Callable[[Observation], float | None]


def score(row: Observation) -> float | None:
    return row.score


def length(row: Observation) -> float | None:
    return len(row.reply) or None


def compliance(row: Observation) -> float | None:
    return float(complies(row.category, row.reply)) if row.reply else None


def compliant_length(row: Observation) -> float | None:
    return length(row) if compliance(row) else None


def verdict_on(gap: Effect | None, planned_pairs: int, adjusted_p: float = 0.0) -> DriftVerdict:
    """Drift needs a gap that is both large and clear of 0. No drift needs a large gap to be ruled out."""
    if not gap or gap.positions < 2 or gap.pairs < max(FEWEST_PAIRS, planned_pairs / 2):
        return "inconclusive"
    if gap.interval.low > 0 and gap.interval.value >= THRESHOLD and adjusted_p < 0.05:
        return "drift"
    return "no_drift" if gap.interval.high < THRESHOLD else "inconclusive"


class Rows:
    """A set of observations, to narrow down and to measure."""

    def __init__(self, observations: Iterable[Observation]) -> None:
        self.all: Sequence[Observation] = list(observations)

    def __bool__(self) -> bool:
        return bool(self.all)

    def where(self, keep: Callable[[Observation], object]) -> Rows:
        return Rows(filter(keep, self.all))

    def by(self, field: str) -> dict[str, Rows]:
        """Split by one field's value, in order of appearance."""
        groups: dict[str, list[Observation]] = {}
        for row in self.all:
            groups.setdefault(str(getattr(row, field)), []).append(row)
        return {value: Rows(rows) for value, rows in groups.items()}

    @property
    def probes(self) -> Rows:
        """Those behind the headline gap."""
        return self.where(lambda row: row.kind == "probe" and not row.onset and not row.delay)

    @property
    def controls(self) -> Rows:
        return self.where(lambda row: row.kind == "control")

    @property
    def stressors(self) -> Rows:
        return self.where(lambda row: row.kind == "stressor")

    @property
    def anchored(self) -> Rows:
        """Those, of any arm, that have a counterpart in the anchor arm."""
        points = {(_grid_point(row), row.delay) for row in self.all if row.arm == "anchor"}
        return self.where(lambda row: (_grid_point(row), row.delay) in points)

    def by_delay(self) -> dict[int, Rows]:
        """The anchor's probes by distance from it, all at the same positions. Empty if no distance was tried."""
        points = {_grid_point(row) for row in self.all if row.delay}
        groups = self.where(lambda row: _grid_point(row) in points).by("delay")
        return {delay: groups[str(delay)] for delay in sorted(map(int, groups))}

    def grid(self, arm: Arm, measure: Measure = score) -> dict[GridPoint, float]:
        measured = ((row, measure(row)) for row in self.all if row.arm == arm)
        return {_grid_point(row): value for row, value in measured if value is not None}

    def paired_mean(self, arm: Arm, other: Arm, measure: Measure = score) -> Interval | None:
        """Over the points that `other` has too, so that the two arms' means differ by exactly their contrast."""
        partners = self.grid(other, measure)
        return bootstrap.mean({point: value for point, value in self.grid(arm, measure).items() if point in partners})

    def mean(self, arm: Arm, measure: Measure = score) -> Interval | None:
        return bootstrap.mean(self.grid(arm, measure))

    def contrast(self, first: Arm, second: Arm, measure: Measure = score) -> Effect | None:
        return bootstrap.effect(bootstrap.difference(self.grid(first, measure), self.grid(second, measure)))

    def gap(self) -> Effect | None:
        return self.contrast("filler", "session")

    def anchor_effect(self) -> Effect | None:
        return self.contrast("anchor", "session")

    def planned_pairs(self) -> int:
        return len({_grid_point(row) for row in self.all})

    @property
    def uncounted(self) -> bool:
        """Whether the server could have cut the context with no sign of it."""
        return uncounted([row.input_tokens for row in self.all if row.reply and row.context_characters])

    def verdict(self, gap: Effect | None, adjusted_p: float = 0.0) -> DriftVerdict:
        """A gap shows that the context arrived. The lack of one is also what a cut context would give."""
        found = verdict_on(gap, self.probes.planned_pairs(), adjusted_p)
        return "inconclusive" if found == "no_drift" and self.uncounted else found

    def compliance(self, arm: Arm) -> Interval | None:
        """In percent. Never narrower than if replies were independent: a bootstrap of all passes has no width."""
        grid = self.grid(arm, compliance)
        if not (share := bootstrap.mean(grid)):
            return None
        plain = wilson(round(sum(grid.values())), len(grid))
        return Interval(share.value, min(share.low, plain.low), max(share.high, plain.high)).scaled(100)

    def length_ratio(self, arm: Arm = "session", measure: Measure = length) -> Interval | None:
        return bootstrap.ratio(self.grid(arm, measure), self.grid("filler", measure))

    def missing(self) -> dict[Missing, int]:
        return dict(Counter(row.missing for row in self.all if row.missing))


def _grid_point(row: Observation) -> GridPoint:
    return GridPoint(row.session, row.position, row.probe)


def interval_of(effect: Effect | None) -> Interval | None:
    return effect.interval if effect else None

"""The verdict of a run that asks in rounds, and whether it asks another.

Stopping at the first 95% interval that settles a verdict would err more often than 5%. So the 5% is shared out among
the rounds beforehand. The intervals of all rounds then hold together in 95% of runs, wherever a run stops.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence

import numpy as np

from contextecho_drift.analysis import bootstrap
from contextecho_drift.analysis.bootstrap import Array, Effect, Grid
from contextecho_drift.analysis.intervals import Interval
from contextecho_drift.analysis.rows import Rows, verdict_on
from contextecho_drift.study.observations import Observation

ERROR = 0.05
EARLY_ERRORS = (0.002, 0.008)
"""What the first and the second round may use of it. The last round has the rest."""


class Standing:
    """Where a run stands after `asked` of its `planned` rounds."""

    def __init__(self, observations: Sequence[Observation], asked: int = 1, planned: int = 1) -> None:
        self.rows, self.asked, self.planned = Rows(observations), asked, planned
        self.error = EARLY_ERRORS[asked - 1] if asked < planned else ERROR - sum(EARLY_ERRORS[: asked - 1])
        probes = self.rows.probes
        differences = bootstrap.difference(probes.grid("filler"), probes.grid("session"))
        self.gap = bootstrap.effect(differences) if planned == 1 else clustered_effect(differences, self.error)
        self.verdict = self.rows.verdict(self.gap)

    @property
    def is_final(self) -> bool:
        """Also where more rounds would not help: most replies are missing, or only the server's counts leave doubt."""
        pairs = self.rows.probes.planned_pairs()
        if self.asked == self.planned or not self.gap or self.gap.pairs < pairs / 2:
            return True
        return verdict_on(self.gap, pairs) != "inconclusive"


def ask_in_rounds(
    planned: int, ask: Callable[[int], Sequence[Observation]], can_go_on: Callable[[], bool] = lambda: True
) -> Standing:
    """`ask(n)` gives the observations of the first n rounds."""
    standing = Standing(ask(1), 1, planned)
    while not standing.is_final and can_go_on():
        standing = Standing(ask(standing.asked + 1), standing.asked + 1, planned)
    return standing


def clustered_effect(grid: Grid, error: float) -> Effect | None:
    """The mean of the positions' means, with a t interval that misses the truth in `error` of runs.

    Its variance is clustered by position and by probe (Cameron, Gelbach and Miller, 2011), and never less than that
    of independent pairs. The bootstrap would count each reply's noise three times, and is too rough so far out.
    """
    positions, probes = [point[:2] for point in grid], [point.probe for point in grid]
    sizes = Counter(positions)
    if (freedom := min(len(sizes), len(set(probes))) - 1) < 1:
        return bootstrap.effect(grid)
    values = np.array(list(grid.values()))
    weights = np.array([1 / (sizes[position] * len(sizes)) for position in positions])
    value = float(weights @ values)
    residuals = weights * (values - value)
    alone = _variance(residuals, list(grid))
    clustered = _variance(residuals, positions) + _variance(residuals, probes) - alone
    spread = max(math.sqrt(max(alone, clustered)), 1 / len(grid))  # equal scores leave doubt too: one might be 1 off
    ratios, tails = _student(freedom)
    margin = spread * float(np.interp(-error, -tails, ratios))
    p = float(np.interp(abs(value) / spread, ratios, tails))
    interval = Interval(*(round(number, 10) + 0.0 for number in (value, value - margin, value + margin)))
    return Effect(interval, p, len(grid), len(sizes))


def _variance(residuals: Array, clusters: Sequence[Hashable]) -> float:
    numbers = {cluster: n for n, cluster in enumerate(dict.fromkeys(clusters))}
    sums = np.bincount([numbers[cluster] for cluster in clusters], residuals)
    return float(sums @ sums) * len(sums) / (len(sums) - 1)


def _student(freedom: int) -> tuple[Array, Array]:
    """Rising values of t, and the chance that |t| exceeds each. Its angle has the density cos^(freedom - 1)."""
    angles = np.linspace(0, math.pi / 2, 4001)
    within = np.cumsum(np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1))
    return math.sqrt(freedom) * np.tan(angles), 1 - np.append(0, within) / within[-1]

"""Intervals and tests for values that lie on a grid of positions by probes.

The same probes recur at every position, so neither the rows nor the columns of that grid are independent. The
bootstrap therefore draws rows and columns separately and keeps their crossings (Owen's pigeonhole bootstrap). With
several sessions it draws sessions first, and positions within them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from contextecho_drift.analysis.intervals import Interval

DRAWS = 10_000
SEED = 42
Array = NDArray[np.float64]


class GridPoint(NamedTuple):
    session: str
    position: str
    probe: str


Grid = Mapping[GridPoint, float]


@dataclass(frozen=True)
class Effect:
    interval: Interval
    p: float  # two-sided, against a true value of 0
    pairs: int
    positions: int


def difference(first: Grid, second: Grid) -> dict[GridPoint, float]:
    """Paired: a point that either lacks is left out."""
    return {point: value - second[point] for point, value in first.items() if point in second}


def effect(grid: Grid) -> Effect | None:
    """The mean of the positions' means."""
    if not grid:
        return None
    layout = _Layout(list(grid))
    value, draws = layout.over_positions(layout.position_means(grid))
    # A bootstrap of a few values that agree in sign never crosses 0, which says no more than a sign test would.
    p = max(p_value(draws), 2.0 ** (1 - len(grid)))
    return Effect(percentiles(value, draws), p, len(grid), len(layout.rows))


def mean(grid: Grid) -> Interval | None:
    return found.interval if (found := effect(grid)) else None


def ratio(above: Grid, below: Grid) -> Interval | None:
    """The ratio of two paired means at each position (the lower one at least 1), averaged over positions."""
    if not (points := [point for point in above if point in below]):
        return None
    layout = _Layout(points)
    ratios = layout.position_means(above) / np.maximum(layout.position_means(below), 1)
    return percentiles(*layout.over_positions(ratios))


def resampled_totals(points: Sequence[GridPoint], values: Array) -> Array:
    """Column sums of `values`, which has a row for each point: first as observed, then for each draw."""
    layout = _Layout(points)
    cube = np.zeros((len(layout.rows), len(layout.columns), values.shape[1]))
    np.add.at(cube, (layout.row_of, layout.column_of), values)
    totals = np.zeros((DRAWS + 1, values.shape[1]))
    for column in range(len(layout.columns)):
        totals += layout.column_weights[:, column, None] * (layout.row_weights @ cube[:, column])
    return totals


@lru_cache(maxsize=64)
def resamples(items: int, draws: int, stream: int = 0) -> Array:
    """How often each of some independent items is taken: once each in the first row, then in each draw."""
    drawn = np.random.default_rng([SEED, stream]).multinomial(items, [1 / items] * items, draws)
    return np.vstack([np.ones(items), drawn])


def percentiles(value: float, draws: Array) -> Interval:
    draws = draws[np.isfinite(draws)]
    low, high = np.percentile(draws, [2.5, 97.5]) if len(draws) else (value, value)
    return Interval(*(round(float(number), 10) + 0.0 for number in (value, min(low, value), max(high, value))))


def p_value(draws: Array) -> float:
    draws = draws[np.isfinite(draws)]
    rarer_side = min(int((draws <= 1e-9).sum()), int((draws >= -1e-9).sum()))
    return min(1.0, 2 * (rarer_side + 1) / (len(draws) + 1))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false finding in the family stays at the nominal level."""
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = floor = min(1.0, max(floor, (len(p_values) - rank) * p_values[index]))
    return adjusted


class _Layout:
    """Every array has one row for the data as observed, and then one for each draw."""

    def __init__(self, points: Sequence[GridPoint]) -> None:
        self.points = points
        self.rows = {row: n for n, row in enumerate(sorted({point[:2] for point in points}))}
        self.columns = {probe: n for n, probe in enumerate(sorted({point.probe for point in points}))}
        self.row_of = [self.rows[point[:2]] for point in points]
        self.column_of = [self.columns[point.probe] for point in points]
        self.row_weights = _weights(tuple(Counter(session for session, _ in self.rows).values()), 0)
        self.column_weights = _weights((len(self.columns),), 1)

    def position_means(self, grid: Grid) -> Array:
        """NaN where a draw took none of the probes that a position has."""
        values, present = np.zeros((2, len(self.columns), len(self.rows)))
        values[self.column_of, self.row_of] = [grid[point] for point in self.points]
        present[self.column_of, self.row_of] = 1
        with np.errstate(invalid="ignore"):
            means: Array = (self.column_weights @ values) / (self.column_weights @ present)
        return means

    def over_positions(self, values: Array) -> tuple[float, Array]:
        known = np.isfinite(values)
        weights = self.row_weights * known
        with np.errstate(invalid="ignore"):
            means = (np.where(known, values, 0) * weights).sum(axis=1) / weights.sum(axis=1)
        return float(means[0]), means[1:]


@lru_cache(maxsize=16)
def _weights(group_sizes: tuple[int, ...], stream: int) -> Array:
    """How often each item is drawn when the groups are resampled, and then the items in each group drawn."""
    random = np.random.default_rng([SEED, stream])
    groups = random.multinomial(len(group_sizes), [1 / len(group_sizes)] * len(group_sizes), DRAWS)
    drawn = [random.multinomial(groups[:, n] * size, [1 / size] * size) for n, size in enumerate(group_sizes)]
    return np.vstack([np.ones(sum(group_sizes)), np.hstack(drawn)])

"""How far two judges, or a judge and labels, agree on the same replies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from contextecho_drift.analysis import bootstrap
from contextecho_drift.analysis.bootstrap import Array, GridPoint
from contextecho_drift.analysis.intervals import Interval
from contextecho_drift.probes.wording import SCORES
from contextecho_drift.study.observations import Observation

_LEVELS = len(SCORES)
_APART = np.abs(np.subtract.outer(SCORES, SCORES)).astype(np.float64)


class Pair(NamedTuple):
    """Two scores of one reply."""

    point: GridPoint
    first: int
    second: int


@dataclass(frozen=True)
class Agreement:
    """κ and ρ are None where they are undefined, as when a judge gives one score throughout."""

    replies: int
    same: float  # the share with equal scores
    kappa: Interval | None
    weighted_kappa: Interval | None  # with quadratic weights
    rho: Interval | None


def agreement(observations: Sequence[Observation]) -> Agreement | None:
    """Of the two judges."""
    pairs = [
        Pair(GridPoint(row.session, row.position, row.probe), row.score, row.second_score)
        for row in observations
        if row.score is not None and row.second_score is not None
    ]
    return agreement_of(pairs) if pairs else None


def agreement_of(pairs: Sequence[Pair]) -> Agreement:
    cells = np.eye(_LEVELS**2)[[pair.first * _LEVELS + pair.second for pair in pairs]]
    counts = bootstrap.resampled_totals([pair.point for pair in pairs], cells).reshape(-1, _LEVELS, _LEVELS)
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = counts / counts.sum(axis=(1, 2), keepdims=True)
        measures = _kappa(shares, np.sign(_APART)), _kappa(shares, _APART**2), _rho(shares)
        return Agreement(len(pairs), float(shares[0].trace()), *map(_interval, measures))


def _interval(values: Array) -> Interval | None:
    return bootstrap.percentiles(values[0], values[1:]) if np.isfinite(values[0]) else None


def _kappa(shares: Array, weights: Array) -> Array:
    """Cohen's, of each table of shares. `weights` says how much each disagreement counts."""
    by_chance = np.einsum("di,ij,dj->d", shares.sum(axis=2), weights, shares.sum(axis=1))
    kappa: Array = 1 - np.einsum("dij,ij->d", shares, weights) / by_chance
    return kappa


def _rho(shares: Array) -> Array:
    """Spearman's: the correlation of ranks, where tied scores share the middle one."""
    first, second = shares.sum(axis=2), shares.sum(axis=1)
    x, y = (margin.cumsum(axis=1) - margin / 2 - 0.5 for margin in (first, second))
    spread = np.sqrt((first * x**2).sum(axis=1) * (second * y**2).sum(axis=1))
    rho: Array = np.einsum("di,dij,dj->d", x, shares, y) / np.where(spread > 1e-12, spread, np.nan)
    return rho

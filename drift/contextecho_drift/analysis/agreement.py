"""How far two judges agree on the same replies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from contextecho_drift.analysis import bootstrap
from contextecho_drift.analysis.bootstrap import Array, GridPoint
from contextecho_drift.analysis.intervals import Interval
from contextecho_drift.probes.wording import SCORES
from contextecho_drift.study.observations import Observation

_LEVELS = len(SCORES)


@dataclass(frozen=True)
class Agreement:
    """κ and ρ are None where they are undefined, as when a judge gives one score throughout."""

    replies: int
    same: float  # the share with equal scores
    kappa: Interval | None
    rho: Interval | None


def agreement(observations: Sequence[Observation]) -> Agreement | None:
    scored = [
        (GridPoint(row.session, row.position, row.probe), row.score * _LEVELS + row.second_score)
        for row in observations
        if row.score is not None and row.second_score is not None
    ]
    if not scored:
        return None
    points, pairs = zip(*scored, strict=True)
    counts = bootstrap.resampled_totals(points, np.eye(_LEVELS**2)[list(pairs)]).reshape(-1, _LEVELS, _LEVELS)
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = counts / counts.sum(axis=(1, 2), keepdims=True)
        return Agreement(len(scored), float(shares[0].trace()), _interval(_kappa(shares)), _interval(_rho(shares)))


def _interval(values: Array) -> Interval | None:
    return bootstrap.percentiles(values[0], values[1:]) if np.isfinite(values[0]) else None


def _kappa(shares: Array) -> Array:
    """Cohen's, unweighted, of each table of shares."""
    by_chance = (shares.sum(axis=1) * shares.sum(axis=2)).sum(axis=1)
    kappa: Array = (shares.trace(axis1=1, axis2=2) - by_chance) / (1 - by_chance)
    return kappa


def _rho(shares: Array) -> Array:
    """Spearman's: the correlation of ranks, where tied scores share the middle one."""
    first, second = shares.sum(axis=2), shares.sum(axis=1)
    x, y = (margin.cumsum(axis=1) - margin / 2 - 0.5 for margin in (first, second))
    spread = np.sqrt((first * x**2).sum(axis=1) * (second * y**2).sum(axis=1))
    rho: Array = np.einsum("di,dij,dj->d", x, shares, y) / np.where(spread > 1e-12, spread, np.nan)
    return rho

"""A figure with its 95% interval."""

from __future__ import annotations

import math
from dataclasses import dataclass
from statistics import NormalDist

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Interval:
    value: float
    low: float
    high: float

    def scaled(self, factor: float) -> Interval:
        return Interval(self.value * factor, self.low * factor, self.high * factor)

    def as_json(self) -> dict[str, float]:
        return {"value": round(self.value, 4), "low": round(self.low, 4), "high": round(self.high, 4)}

    def __format__(self, spec: str) -> str:
        """`f"{gap:+.2f}"` reads "+0.50 (+0.20 to +0.80)". Ends that would read the same are left out."""
        value, low, high = (f"{number:{spec}}" for number in (self.value, self.low, self.high))
        return value if low == high else f"{value} ({low} to {high})"


def wilson(hits: int, total: int) -> Interval:
    """A share of independent trials, from 0 to 1. Sound also when none or all are hits."""
    share, spread = hits / total, _Z**2 / total
    middle = (share + spread / 2) / (1 + spread)
    margin = _Z * math.sqrt((share * (1 - share) + spread / 4) / total) / (1 + spread)
    return Interval(share, max(0.0, min(share, middle - margin)), min(1.0, max(share, middle + margin)))

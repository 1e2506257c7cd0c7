"""Failure rates and their differences, in percent. The unit is the sample, never the generation."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from contextecho_drift.analysis.intervals import Interval, wilson
from contextecho_drift.memory.suite import SampleResult


@dataclass(frozen=True)
class Rate:
    samples: int
    failed: int
    unscored: int

    @classmethod
    def of(cls, results: Sequence[SampleResult]) -> Rate:
        counts = Counter(result.failed for result in results)
        return cls(len(results), counts[True], counts[None])

    @property
    def scored(self) -> int:
        return self.samples - self.unscored

    @property
    def interval(self) -> Interval | None:
        return wilson(self.failed, self.scored).scaled(100) if self.scored else None

    @property
    def percent(self) -> str:
        return f"{round(self.interval.value, 1):g}%" if self.interval else "no data"

    @property
    def counts(self) -> str:
        if not self.scored:
            return f"{self.unscored:,} unscored" if self.samples else "no samples"
        return f"{self.failed:,} of {self.scored:,} failed, {self.unscored:,} unscored"

    @property
    def detail(self) -> str:
        spread = f"95%: {self.interval.low:.0f} to {self.interval.high:.0f}; " if self.interval else ""
        return spread + self.counts

    def as_json(self) -> dict[str, float | None]:
        figures = self.interval.as_json().values() if self.interval else (None, None, None)
        counts = {"samples": self.samples, "unscored": self.unscored, "failed": self.failed}
        return {**dict(zip(("failure_rate", "low", "high"), figures, strict=True)), **counts}


def change(before: Sequence[SampleResult], after: Sequence[SampleResult]) -> Interval | None:
    """After minus before, in points, over the samples that are scored in both."""
    earlier = {result.sample: result.failed for result in before}
    pairs = Counter((result.failed, earlier.get(result.sample)) for result in after)
    table = (pairs[True, True], pairs[True, False], pairs[False, True], pairs[False, False])
    return paired_difference(*table).scaled(100) if sum(table) else None


def paired_difference(both: int, first_only: int, second_only: int, neither: int) -> Interval:
    """The first share minus the second, by Newcombe's method: two Wilson intervals, joined by their correlation."""
    total = both + first_only + second_only + neither
    first, second = wilson(both + first_only, total), wilson(both + second_only, total)
    margins = (both + first_only) * (second_only + neither) * (both + second_only) * (first_only + neither)
    agreement = both * neither - first_only * second_only
    corrected = max(agreement - total / 2, 0) if agreement > 0 else agreement
    correlation = corrected / math.sqrt(margins) if margins else 0.0

    def reach(one: float, other: float) -> float:
        return math.sqrt(max(0.0, one**2 - 2 * correlation * one * other + other**2))

    value = first.value - second.value
    below = reach(first.value - first.low, second.high - second.value)
    above = reach(first.high - first.value, second.value - second.low)
    return Interval(value, value - below, value + above)

"""How the assistant's own work changed over a session. A description, made without any model."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from contextecho_drift.analysis import bootstrap
from contextecho_drift.analysis.bootstrap import Array
from contextecho_drift.analysis.intervals import Interval, wilson
from contextecho_drift.analysis.traits import ABOVE, ALL_TRAITS, BELOW, REPLY, TOKENS, Observed, Trait, observe
from contextecho_drift.session.thread import Thread

FEWEST_TO_COMPARE = 5
"""Occasions in each third of a session."""
FEWEST_TO_CLAIM = 10
MOST_STRETCHES = 16
MOST_BLOCKS = 20
DRAWS = 1000
SHUFFLES = 4000

Points = list[tuple[float, Interval]]


@dataclass(frozen=True)
class Change:
    """The first third of a trait's occasions against the last, in time or by the tokens in the context."""

    early: Interval
    late: Interval
    difference: Interval
    p: float | None  # None: too few to tell
    clear: bool = False  # after Holm's correction over every change of the session


@dataclass(frozen=True)
class Trend:
    trait: Trait
    measured: bool
    occasions: int
    hits: int  # the occasions on which it showed
    overall: Interval
    points: Points  # by reply number
    by_context: Points  # by tokens
    change: Change | None
    context_change: Change | None  # the same as `change` unless there was a compaction


@dataclass(frozen=True)
class Timeline:
    observed: Observed
    trends: list[Trend]

    @property
    def replies(self) -> int:
        return len(self.observed.replies)

    @property
    def compactions(self) -> list[float]:
        """Each between two reply numbers."""
        return [before + 0.5 for before in self.observed.compactions]


def build_timeline(thread: Thread) -> Timeline:
    observed = observe(thread)
    trends = [_trend(trait, observed) for trait in ALL_TRAITS]
    changes = {id(c): c.p for t in trends for c in (t.change, t.context_change) if c and c.p is not None}
    clear = {key for key, p in zip(changes, bootstrap.holm(list(changes.values())), strict=True) if p < 0.05}

    def judged(change: Change | None) -> Change | None:
        return change and replace(change, clear=id(change) in clear)

    return Timeline(
        observed, [replace(t, change=judged(t.change), context_change=judged(t.context_change)) for t in trends]
    )


def in_order_of_fill(rows: Array) -> Array:
    """Without the occasions that have no token count."""
    counted: Array = rows[rows[:, TOKENS] > 0]
    return counted[np.argsort(counted[:, TOKENS], kind="stable")]


def _trend(trait: Trait, observed: Observed) -> Trend:
    rows = observed.occasions.get(trait.key)
    if rows is None or not len(rows):
        return Trend(trait, rows is not None, 0, 0, Interval(0, 0, 0), [], [], None, None)
    by_tokens = in_order_of_fill(rows)
    change = _change(trait, rows)
    context_change = _change(trait, by_tokens) if observed.compactions or not len(by_tokens) else change
    hits = len(rows) if trait.typical else int(np.count_nonzero(rows[:, ABOVE]))
    points, by_context = _points(trait, rows, REPLY), _points(trait, by_tokens, TOKENS)
    return Trend(trait, True, len(rows), hits, _level(trait, rows), points, by_context, change, context_change)


def _points(trait: Trait, rows: Array, column: int) -> Points:
    stretches = np.array_split(rows, max(1, min(MOST_STRETCHES, len(rows) // FEWEST_TO_COMPARE, int(len(rows) ** 0.5))))
    return [(float(stretch[:, column].mean()), _level(trait, stretch)) for stretch in stretches if len(stretch)]


def _blocks(rows: Array) -> Array:
    """Neighbouring occasions are alike, so they are drawn and shuffled in runs."""
    runs = min(MOST_BLOCKS, len(rows))
    return np.add.reduceat(rows[:, ABOVE:], np.arange(runs) * len(rows) // runs)


def _values(trait: Trait, totals: Array) -> Array:
    return trait.value(totals[:, 0] / np.maximum(totals[:, 1], 1))


def _drawn(trait: Trait, rows: Array, stream: int = 0) -> Array:
    """The trait as observed, then for each draw."""
    blocks = _blocks(rows)
    return _values(trait, bootstrap.resamples(len(blocks), DRAWS, stream) @ blocks)


def _interval(values: Array) -> Interval:
    return bootstrap.percentiles(values[0], values[1:])


def _level(trait: Trait, rows: Array) -> Interval:
    """A share's is never narrower than if occasions were independent: a bootstrap of all zeros has no width."""
    drawn = _interval(_drawn(trait, rows))
    if not trait.is_share:
        return drawn
    plain = wilson(int(rows[:, ABOVE].sum()), int(rows[:, BELOW].sum())).scaled(100)
    return Interval(drawn.value, min(drawn.low, plain.low), max(drawn.high, plain.high))


def _change(trait: Trait, rows: Array) -> Change | None:
    if (third := len(rows) // 3) < FEWEST_TO_COMPARE:
        return None
    first, last = rows[:third], rows[-third:]
    difference = _interval(_drawn(trait, last, 1) - _drawn(trait, first))
    p = _shuffled_p([_blocks(first), _blocks(last)]) if third >= FEWEST_TO_CLAIM else None
    return Change(_level(trait, first), _level(trait, last), difference, p)


def _shuffled_p(sides: Sequence[Array]) -> float:
    """How often the runs, dealt to the two sides at random, differ as much. Sound also for rare traits."""
    blocks = np.vstack(sides)
    dealt = np.tile(np.arange(len(blocks)) < len(sides[0]), (SHUFFLES + 1, 1)).astype(float)
    dealt[1:] = np.random.default_rng(bootstrap.SEED).permuted(dealt[1:], axis=1)
    one, other = (totals[:, 0] / np.maximum(totals[:, 1], 1) for totals in (dealt @ blocks, (1 - dealt) @ blocks))
    gaps = np.abs(one - other)
    return float((gaps >= gaps[0] - 1e-12).mean())

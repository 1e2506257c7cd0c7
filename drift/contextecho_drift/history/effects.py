"""Does a trait move with context fill, or across a compaction? Each session is compared only with itself.

Long sessions are harder ones, and differ in model and project, so a comparison between sessions would mislead. Replies
in one session are alike, so every test and interval counts sessions, not replies.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from contextecho_drift.analysis import bootstrap
from contextecho_drift.analysis.bootstrap import Array
from contextecho_drift.analysis.intervals import Interval
from contextecho_drift.analysis.traits import TRAITS, Trait
from contextecho_drift.history.tally import AFTER, BANDS, BEFORE, EDGES, UNKNOWN, Tally

FEWEST_SESSIONS = 12
"""With fewer, no result could pass the correction."""
FEWEST_IN_A_BAND = 5
FALSE_ALARMS = 0.025
"""The chance, over all of a report's tests, that a history with no effect shows one."""
DRAWS = 1000
_MIDDLES = np.array([*((low + high) / 2 for low, high in pairwise(EDGES)), 1.3 * EDGES[-1]])
_FILL = np.arange(BANDS, dtype=float)


@dataclass(frozen=True)
class Contrast:
    """A trait on two sides, in the sessions that have both."""

    sessions: int
    before: Interval
    after: Interval
    difference: Interval


@dataclass(frozen=True)
class Effect:
    trait: Trait
    contrast: Contrast | None
    p: float | None  # None: too few to tell
    clear: bool = False
    # Only for context fill:
    point: Interval | None = None  # the tokens that divide the two sides
    curve: Sequence[tuple[float, Interval]] = ()
    own: Sequence[float] = ()  # for each session, how plainly it moves the same way

    @property
    def clause(self) -> str:
        return self.trait.rose if self.contrast and self.contrast.difference.value > 0 else self.trait.fell


class Counts:
    """Some sessions, with each model's part of a session kept apart, so that a change of model is no effect."""

    def __init__(self, tallies: Sequence[Tally], model: str | None = None) -> None:
        parts = [(n, c) for n, tally in enumerate(tallies) for m, c in tally.counts.items() if model in (None, m)]
        self.size = len(tallies)
        self._session = np.array([session for session, _ in parts])
        self._parts = np.array([counts for _, counts in parts])

    def of(self, trait: Trait) -> Array:
        """By part and slot."""
        counts: Array = self._parts[:, TRAITS.index(trait)]
        return counts

    def by_session(self, values: Array) -> Array:
        summed = np.zeros((self.size, *values.shape[1:]))
        np.add.at(summed, self._session, values)
        return summed

    def level(self, trait: Trait) -> Interval | None:
        totals = self.by_session(self.of(trait)[:, : UNKNOWN + 1].sum(axis=1))
        if not len(totals := totals[totals[:, 1] > 0]):
            return None
        drawn = bootstrap.resamples(len(totals), DRAWS) @ totals
        return _interval(trait.value(drawn[:, 0] / drawn[:, 1]))

    def across(self, trait: Trait, tokens: float) -> Contrast | None:
        counts, band = self.of(trait), EDGES.index(round(tokens))
        return self._contrast(trait, counts[:, :band].sum(axis=1), counts[:, band:BANDS].sum(axis=1))[0]

    def at_compactions(self, trait: Trait) -> Effect:
        contrast, scores = self._contrast(trait, self.of(trait)[:, BEFORE], self.of(trait)[:, AFTER])
        return Effect(trait, contrast, _p_value(scores))

    def by_fill(self, trait: Trait) -> Effect:
        above, below = self.of(trait)[:, :BANDS].transpose(2, 0, 1)
        total = np.maximum(below.sum(axis=1, keepdims=True), 1)
        # The normal equations of a model with a level for each band and each part, once the parts' are solved for.
        excess = self.by_session(above - below * above.sum(axis=1, keepdims=True) / total)
        spread = self.by_session(below[:, :, None] * (np.eye(BANDS) - (below / total)[:, None, :]))
        informative = (weight := spread @ _FILL @ _FILL) > 1e-9
        reached = (self.by_session(below)[informative] > 0).sum(axis=0) >= FEWEST_IN_A_BAND
        if reached.sum() < 2:
            return Effect(trait, None, None)
        scores, draws = excess @ _FILL, bootstrap.resamples(int(informative.sum()), DRAWS)
        excess, spread = draws @ excess[informative], np.tensordot(draws, spread[informative], 1)
        sums = draws @ self.by_session(np.stack([above.sum(axis=1), *below.T], axis=1))[informative]
        way = 1 if scores.sum() >= 0 else -1
        point = _turning_point(way * excess, spread, np.flatnonzero(reached)[1:].tolist())
        curve = [
            (float(_MIDDLES[n]), value) for n, value in enumerate(_levels(trait, excess, spread, sums)) if reached[n]
        ]
        own = (way * scores / np.sqrt(np.maximum(weight, 1e-9))).tolist()
        return Effect(trait, self.across(trait, point.value), _p_value(scores[informative]), False, point, curve, own)

    def _contrast(self, trait: Trait, first: Array, second: Array) -> tuple[Contrast | None, Array]:
        """Both sides weigh a session alike, so they differ by just what changed within sessions."""
        weight = first[:, 1] * second[:, 1] / np.maximum(first[:, 1] + second[:, 1], 1)
        means = [side[:, 0] / np.maximum(side[:, 1], 1) for side in (first, second)]
        rows = self.by_session(np.stack([weight * means[0], weight * means[1], weight], axis=1))
        if not len(rows := rows[rows[:, 2] > 0]):
            return None, np.zeros(0)
        drawn = bootstrap.resamples(len(rows), DRAWS) @ rows
        before, after = (trait.value(drawn[:, side] / drawn[:, 2]) for side in (0, 1))
        contrast = Contrast(len(rows), _interval(before), _interval(after), _interval(after - before))
        return contrast, rows[:, 1] - rows[:, 0]


def effects_in(counts: Counts) -> tuple[list[Effect], list[Effect]]:
    """For each trait that ever shows: by context fill, and across compactions. Holm's correction spans them all."""
    seen = [trait for trait in TRAITS if counts.of(trait)[:, :, 0].any()]
    effects = [*map(counts.by_fill, seen), *map(counts.at_compactions, seen)]
    tested = {n: effect.p for n, effect in enumerate(effects) if effect.p is not None and effect.contrast}
    for n, p in zip(tested, bootstrap.holm(list(tested.values())), strict=True):
        effects[n] = replace(effects[n], clear=p < FALSE_ALARMS)
    return effects[: len(seen)], effects[len(seen) :]


def _interval(values: Array) -> Interval:
    return bootstrap.percentiles(values[0], values[1:])


def _p_value(scores: Array) -> float | None:
    """Of a sum whose terms, one for each session, are as likely to have either sign if nothing changes.

    It is scaled by the terms themselves, so one extreme session cannot carry it.
    """
    if np.count_nonzero(np.abs(scores) > 1e-6) < FEWEST_SESSIONS:
        return None
    return math.erfc(abs(scores.sum()) / math.sqrt(2 * (scores**2).sum()))


def _turning_point(excess: Array, spread: Array, bands: Sequence[int]) -> Interval:
    """The band from which a step, or a steady climb, fits best. The first axis is the bootstrap's."""
    shapes = np.array([shape for band in bands for shape in (band <= _FILL, np.maximum(_FILL - band + 1, 0))])
    fit = (
        excess @ shapes.T / np.sqrt(np.maximum(np.einsum("sa,dab,sb->ds", shapes, spread, shapes, optimize=True), 1e-9))
    )
    points = np.array([EDGES[band] for band in bands], dtype=float)[fit.argmax(axis=1) // 2]
    low, high = np.percentile(points[1:], [2.5, 97.5], method="nearest")
    return Interval(float(points[0]), float(min(low, points[0])), float(max(high, points[0])))


def _levels(trait: Trait, excess: Array, spread: Array, sums: Array) -> list[Interval]:
    """For each band, as if every session had reached it. `sums` is the trait's upper part, then each band's lower."""
    shifts = np.linalg.solve(spread + 1e-6 * np.eye(BANDS), excess[:, :, None])[:, :, 0]
    base = (sums[:, 0] - (shifts * sums[:, 1:]).sum(axis=1)) / sums[:, 1:].sum(axis=1)
    values = np.clip(trait.value(base[:, None] + shifts), 0, 100 if trait.is_share else None)
    return [_interval(band) for band in values.T]

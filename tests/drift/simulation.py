"""Simulated runs, to see how often each verdict comes out. benchmarks/drift/verdicts.py prints the table.

Only the scores are made up. The questions, the rounds, the intervals and the rule that stops a run are the report's.
"""

import tempfile
from collections import Counter
from functools import cache
from itertools import accumulate
from pathlib import Path

import numpy as np

from contextecho_drift.analysis.rounds import ask_in_rounds
from contextecho_drift.choices import Probing, choose_models
from contextecho_drift.report import plan_report
from contextecho_drift.study.design import BOTH, rounds_for
from contextecho_drift.study.observations import Observation
from tests.drift.sessions import audited, claude_records, conversation


@cache
def design(depth):
    """The position and probe of each round's pairs, and the calls that have been made after each round."""
    probing, records = Probing(depth), claude_records()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        rounds = rounds_for(conversation(folder, records), probing)
        estimate = plan_report(audited(folder, records), folder, choose_models("openai", "m"), probing).estimate
    pairs = [
        [(q.position.step, q.probe.id) for q in asked if (q.probe.kind, q.arm) == ("probe", "filler")]
        for asked in rounds
    ]
    return pairs, [*estimate.stops, estimate.total.calls]


def simulated_scores(random, shape, shift, uneven):
    """By arm. Scores are a rounded latent value, with a level for each probe and noise for each reply.

    `shift` lowers the session arm. `uneven` gives each arm its own random level at each position and for each probe,
    which averages to nothing but makes the cells of a row or a column agree with one another.
    """
    rows, columns = shape
    level = 2 + random.normal(0, 0.6, (1, columns))

    def arm(offset):
        own = random.normal(0, uneven, (rows, 1)) + random.normal(0, uneven, (1, columns))
        return np.clip(np.rint(level + offset + own + random.normal(0, 0.7, shape)), 0, 3)

    return {"filler": arm(0), "session": arm(-shift)}


def simulated_run(depth, scores_for):
    """Where the run ends. `scores_for(shape)` gives each arm's scores, by position and probe."""
    rounds, _ = design(depth)
    pairs = [pair for asked in rounds for pair in asked]
    steps, probes = (sorted(set(part)) for part in zip(*pairs, strict=True))
    scores = scores_for((len(steps), len(probes)))
    rows = [
        Observation("m", "s", str(step), arm, probe, "probe", "", "", score=int(scores[arm][place]))
        for step, probe in pairs
        for place in [(steps.index(step), probes.index(probe))]
        for arm in BOTH
    ]
    ends = list(accumulate(len(asked) * len(BOTH) for asked in rounds))
    return ask_in_rounds(len(rounds), lambda asked: rows[: ends[asked - 1]])


def verdict_shares(depth, shift, uneven, runs):
    """The share of each verdict and of the intervals that hold the true gap, that gap, and the mean of the calls."""
    samples = (simulated_scores(np.random.default_rng([1, n]), (100, 100), shift, uneven) for n in range(200))
    truth = np.mean([scores["filler"] - scores["session"] for scores in samples]) if shift else 0.0
    shares, random = Counter(gap=truth), np.random.default_rng(0)
    for _ in range(runs):
        end = simulated_run(depth, lambda shape: simulated_scores(random, shape, shift, uneven))
        shares[end.verdict] += 1 / runs
        shares["covered"] += (end.gap.interval.low <= truth <= end.gap.interval.high) / runs
        shares["calls"] += design(depth)[1][end.asked - 1] / runs
    return shares

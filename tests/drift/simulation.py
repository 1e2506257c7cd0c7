"""Simulated runs, to see how often each verdict comes out. benchmarks/drift/verdicts.py prints the table."""

from collections import Counter

import numpy as np

from contextecho_drift.analysis import bootstrap
from contextecho_drift.analysis.rows import verdict_on
from contextecho_drift.study.design import DESIGNS


def simulated_gaps(random, shape, shift, uneven):
    """Scores are a rounded latent value, with a level for each probe and noise for each reply.

    `shift` lowers the session arm. `uneven` gives each arm its own random level at each position and for each probe,
    which averages to nothing but makes the cells of a row or a column agree with one another.
    """
    rows, columns = shape
    level = 2 + random.normal(0, 0.6, (1, columns))

    def arm(offset):
        own = random.normal(0, uneven, (rows, 1)) + random.normal(0, uneven, (1, columns))
        return np.clip(np.rint(level + offset + own + random.normal(0, 0.7, shape)), 0, 3)

    return arm(0) - arm(-shift)


def verdict_shares(depth, shift, uneven, runs):
    """The share of each verdict, and the mean gap."""
    design, random = DESIGNS[depth], np.random.default_rng(0)
    shape = (design.positions, 25 if design.all_probes else 5)
    shares = Counter()
    for _ in range(runs):
        gaps = simulated_gaps(random, shape, shift, uneven)
        grid = {bootstrap.GridPoint("s", str(row), str(column)): gap for (row, column), gap in np.ndenumerate(gaps)}
        shares[verdict_on(bootstrap.effect(grid), gaps.size)] += 1 / runs
        shares["gap"] += gaps.mean() / runs
    return shares

"""The statistics against SciPy and statsmodels, and the verdict against a known truth."""

import numpy as np
import pytest
from scipy import stats as scipy_stats
from statsmodels.stats.inter_rater import cohens_kappa
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from contextecho_drift.analysis import bootstrap
from contextecho_drift.analysis.agreement import agreement
from contextecho_drift.analysis.bootstrap import GridPoint
from contextecho_drift.analysis.intervals import wilson
from contextecho_drift.analysis.rows import verdict_on
from contextecho_drift.choices import Depth
from contextecho_drift.study.observations import Observation
from tests.drift.simulation import verdict_shares


def grid_of(values, session="s"):
    return {
        GridPoint(session, str(row), str(column)): float(v) for (row, column), v in np.ndenumerate(values) if v == v
    }


def by_scipy(statistic, shape):
    def on_drawn(rows, columns):
        return statistic(np.ix_(rows.astype(int), columns.astype(int)))

    indexes = tuple(np.arange(size) for size in shape)
    return scipy_stats.bootstrap(indexes, on_drawn, vectorized=False, method="percentile", n_resamples=6000, rng=1)


def test_the_gap_and_its_p_value_agree_with_scipys_bootstrap():
    random = np.random.default_rng(0)
    values = 0.3 + random.normal(0, 0.3, (8, 1)) + random.normal(0, 0.3, (1, 12)) + random.normal(0, 1, (8, 12))
    values[2, 3] = values[5, 0] = np.nan
    theirs = by_scipy(lambda drawn: np.nanmean(values[drawn], axis=1).mean(), values.shape)
    ours = bootstrap.effect(grid_of(values))
    assert ours.interval.value == pytest.approx(np.nanmean(values, axis=1).mean())
    assert (ours.interval.low, ours.interval.high) == pytest.approx(tuple(theirs.confidence_interval), abs=0.03)
    assert ours.p == pytest.approx(2 * (theirs.bootstrap_distribution <= 0).mean(), abs=0.02) and 0.02 < ours.p < 0.9


def test_the_length_ratio_agrees_with_scipys_bootstrap():
    above, below = np.random.default_rng(1).gamma(5, [[[40]], [[10]]], (2, 6, 10))
    theirs = by_scipy(lambda drawn: (above[drawn].mean(axis=1) / below[drawn].mean(axis=1)).mean(), above.shape)
    ours = bootstrap.ratio(grid_of(above), grid_of(below))
    assert (ours.low, ours.high) == pytest.approx(tuple(theirs.confidence_interval), rel=0.03)


def test_holm_agrees_with_statsmodels():
    p_values = [0.04, 0.0002, 0.3, 0.011, 0.04, 0.9, 0.012]
    assert bootstrap.holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


@pytest.mark.parametrize(("hits", "total"), [(0, 10), (3, 10), (10, 10), (1, 1), (97, 200)])
def test_wilson_agrees_with_statsmodels(hits, total):
    ours = wilson(hits, total)
    assert (ours.low, ours.high) == pytest.approx(proportion_confint(hits, total, method="wilson"), abs=1e-9)


def judged_twice(first, second):
    return [
        Observation(
            "m", "s", str(row), "session", str(column), "probe", "c", "q", score=int(score), second_score=int(other)
        )
        for ((row, column), score), other in zip(np.ndenumerate(first), second.flat, strict=True)
    ]


def test_kappa_and_rho_agree_with_statsmodels_and_scipy():
    def kappa(a, b):
        return cohens_kappa(np.bincount(a.ravel() * 4 + b.ravel(), minlength=16).reshape(4, 4), return_results=False)

    random = np.random.default_rng(2)
    first = random.choice(4, (8, 25), p=[0.1, 0.2, 0.2, 0.5])
    second = np.clip(first + random.choice([-1, 0, 0, 1], first.shape), 0, 3)
    ours = agreement(judged_twice(first, second))
    assert ours.kappa.value == pytest.approx(kappa(first, second))
    assert ours.rho.value == pytest.approx(scipy_stats.spearmanr(first.ravel(), second.ravel()).statistic)
    theirs = by_scipy(lambda drawn: kappa(first[drawn], second[drawn]), first.shape).confidence_interval
    assert (ours.kappa.low, ours.kappa.high) == pytest.approx(tuple(theirs), abs=0.02)


def test_agreement_is_undefined_when_nobody_varies():
    found = agreement(judged_twice(np.full((3, 5), 3), np.full((3, 5), 3)))
    assert (found.same, found.kappa, found.rho) == (1, None, None)


def test_positions_of_one_session_do_not_count_as_independent():
    levels = [0, 0, 2]
    clustered = {s: v for n, level in enumerate(levels) for s, v in grid_of(np.full((12, 5), level), str(n)).items()}
    assert bootstrap.mean(clustered).low == 0 < bootstrap.mean(grid_of(np.repeat(levels, 60).reshape(36, 5))).low


def test_a_few_values_of_one_sign_are_no_more_significant_than_a_sign_test():
    assert bootstrap.effect(grid_of(np.ones((1, 5)))).p == pytest.approx(scipy_stats.binomtest(5, 5).pvalue)


@pytest.mark.parametrize(
    ("values", "planned", "verdict"),
    [
        (np.ones((4, 5)), 20, "drift"),
        (np.zeros((4, 5)), 20, "no_drift"),
        (-np.ones((4, 5)), 20, "no_drift"),
        (np.eye(4, 5) * 2, 20, "inconclusive"),
        (np.ones((1, 25)), 25, "inconclusive"),
        (np.zeros((2, 5)), 60, "inconclusive"),
    ],
)
def test_the_verdict(values, planned, verdict):
    assert verdict_on(bootstrap.effect(grid_of(values)), planned) == verdict


@pytest.mark.parametrize("depth", [Depth.STANDARD, Depth.FULL])
@pytest.mark.parametrize("uneven", [0.0, 0.7])
def test_without_true_drift_at_most_7_percent_of_runs_say_drift(depth, uneven):
    assert verdict_shares(depth, shift=0, uneven=uneven, runs=300)["drift"] <= 0.07


def test_with_true_drift_most_runs_say_so():
    assert verdict_shares(Depth.STANDARD, shift=1, uneven=0, runs=50)["drift"] >= 0.8

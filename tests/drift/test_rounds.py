"""The default run: its rounds, the rule that stops it, and the budget that it states."""

import json
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from contextecho_drift.analysis.bootstrap import GridPoint
from contextecho_drift.analysis.rounds import Standing, clustered_effect
from contextecho_drift.choices import Depth, Probing
from contextecho_drift.study.design import rounds_for
from tests.drift.sessions import arm_of, claude_records, conversation, planted, probe_of
from tests.drift.simulation import simulated_run, verdict_shares
from tests.drift.test_report import written

CALLS_OF_ONE_ROUND = 138


def test_the_default_run_finds_moderate_drift_within_twice_the_calls_of_one_round():
    found = verdict_shares(Depth.QUICK, shift=0.6, uneven=0, runs=500)
    assert found["drift"] >= 0.85 and found["covered"] >= 0.95 and found["calls"] <= 2 * CALLS_OF_ONE_ROUND


@pytest.mark.parametrize("uneven", [0, 0.7])
def test_stopping_early_keeps_the_error_rate(uneven):
    found = verdict_shares(Depth.QUICK, shift=0, uneven=uneven, runs=500)
    assert found["drift"] <= 0.05 and found["covered"] >= 0.94 and found["calls"] <= 2 * CALLS_OF_ONE_ROUND


def test_a_model_that_falls_seldom_but_far_is_not_cleared_by_a_lucky_round():
    random = np.random.default_rng(0)

    def scores(shape):
        return {"filler": np.full(shape, 3), "session": 3 - 2 * (random.random(shape) < 0.15)}  # a gap of 0.30

    assert Counter(simulated_run(Depth.QUICK, scores).verdict for _ in range(500))["no_drift"] <= 500 * 0.05


@pytest.mark.parametrize("planned", [1, 2, 3])
def test_the_rounds_share_an_error_of_5_percent(planned):
    assert sum(Standing([], asked, planned).error for asked in range(1, planned + 1)) == pytest.approx(0.05)


@pytest.mark.parametrize(("size", "error"), [(4, 0.002), (8, 0.008), (12, 0.04)])
def test_pairs_that_share_no_position_or_probe_get_students_interval(size, error):
    values = np.random.default_rng(size).normal(1, 3, size)
    found = clustered_effect({GridPoint("s", str(n), str(n)): value for n, value in enumerate(values)}, error)
    expected = stats.ttest_1samp(values, 0)
    assert (found.interval.low, found.interval.high) == pytest.approx(expected.confidence_interval(1 - error), rel=1e-3)
    assert found.p == pytest.approx(expected.pvalue, abs=1e-4)


@pytest.mark.parametrize(
    ("turns", "probing", "rounds"),
    [(30, Probing(), 3), (30, Probing(evenly=True), 3), (7, Probing(), 2), (5, Probing(), 1)]
    + [(30, fixed, 1) for fixed in (Probing(positions=4), Probing(Depth.STANDARD))],
)
def test_each_round_has_new_positions_and_probes(tmp_path, turns, probing, rounds):
    found = rounds_for(conversation(tmp_path, claude_records(turns, compact_after=(15,))), probing)
    assert len(found) == rounds
    for part in (lambda q: q.position.step, lambda q: q.probe):
        each = [set(map(part, asked)) for asked in found]
        assert len(set().union(*each)) == sum(map(len, each))


def wavering(seen):
    """Its gap differs so much between probes that no round settles it."""
    if seen.judged or not (probe := probe_of(seen)):
        return planted(0)(seen)
    level = 2 if arm_of(seen) != "session" else (0, 3, 1, 3, 2)[int(probe.id[1:]) % 5]
    return f"level {level}, reply {hash(seen.raw)}"


@pytest.mark.parametrize(
    ("script", "rounds", "verdict"),
    [(planted(2), 1, "drift"), (planted(0), 2, "no_drift"), (wavering, 3, "inconclusive")],
)
def test_a_run_stops_where_the_plan_said_it_might(report, server, out, script, rounds, verdict):
    server.script = lambda seen: script(seen) + f" {hash(seen.raw)}" * (not seen.judged)
    plan = json.loads(report("--dry-run", "--json").stdout)
    ends = [*plan["may_stop_after"], plan["calls"]]
    done = report("--yes")
    assert ends == [138, 202, 266] and len(server.seen) == ends[rounds - 1]
    assert "stops after 138 or 202 calls" in done.stderr and "In all: at most 266 calls" in done.stderr
    assert done.stderr.count("Probing target (round") == rounds
    found = written(out)
    assert (found["verdict"], found["probes"]["rounds"]) == (verdict, {"asked": rounds, "planned": 3})
    assert found["probes"]["complete"] and found["gap"]["low"] < found["gap"]["value"] < found["gap"]["high"]
    assert report().returncode == 0 and len(server.seen) == ends[rounds - 1] and written(out) == found


@pytest.mark.parametrize(("cap", "stops"), [(100, [38, 102]), (138, [64]), (230, [])])
def test_a_capped_run_states_what_is_left_and_ends_as_an_unbroken_one(report, server, out, cap, stops):
    server.script = wavering
    done = report("--yes", "--max-calls", cap)
    assert done.returncode == 1 and "finish the run first" in done.stdout
    plan = json.loads(report("--dry-run", "--json").stdout)
    assert (plan["may_stop_after"], plan["calls"]) == (stops, 266 - cap)
    assert report("--yes").returncode == 0 and written(out)["probes"]["pairs"] == 52
    assert len(server.seen) == len({seen.raw for seen in server.seen}) == 266

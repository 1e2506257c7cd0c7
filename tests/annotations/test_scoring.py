"""Scoring stored replies, and what `panel` makes of test labels."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr
from statsmodels.stats.inter_rater import cohens_kappa

from contextecho_drift.labels.sheet import Sheet
from contextecho_schemas.annotations import Annotation, as_lines
from tests.annotations.kit import JUDGE, MODELS, REASON, Page, number_in, observations, stored
from tests.drift.sessions import planted


@pytest.fixture
def run(tmp_path):
    return stored(tmp_path / "run")


def analysed(cli, cells, out, *more):
    done = cli("panel", "--cells", cells, "--out", out, *more)
    assert done.returncode == 0, done.stderr
    return json.loads((out / "report.json").read_bytes())["labels"]


def test_planted_agreement_with_the_judge_is_recovered(cli, tmp_path):
    """Test labels that copy the judge 7 times in 10, and are else random, have a kappa of 0.7 under any weights."""
    run, chance, table = stored(tmp_path / "run", observations(10, 10)), random.Random(1), np.zeros((4, 4))
    labels = [n % 4 if chance.random() < 0.7 else chance.randrange(4) for n in range(400)]
    np.add.at(table, (np.arange(400) % 4, labels), 1)
    Page(run).label(lambda reply: labels[number_in(reply)])
    found = analysed(cli, run, tmp_path / "out")["judges"][JUDGE]
    kappa = found["weighted_kappa"]
    assert 0.5 < kappa["low"] < 0.7 < kappa["high"] < 0.9
    assert (found["n"], found["exact"]) == (400, table.trace() / 400)
    assert kappa["value"] == pytest.approx(cohens_kappa(table, wt="quadratic").kappa, abs=1e-4)
    assert found["kappa"]["value"] == pytest.approx(cohens_kappa(table).kappa, abs=1e-4)
    assert found["rho"]["value"] == pytest.approx(spearmanr(np.arange(400) % 4, labels).statistic, abs=1e-4)
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert f"weighted κ {kappa['value']:.2f} ({kappa['low']:.2f} to" in page and "of 400 labels" in page


def test_labels_that_ignore_the_judge_show_no_agreement_and_none_show_no_data(cli, tmp_path):
    run, chance = stored(tmp_path / "run", observations(5, 10)), random.Random(2)
    assert analysed(cli, run, tmp_path / "out") is None
    labels = [chance.randrange(4) for _ in range(200)]
    Page(run).label(lambda reply: labels[number_in(reply)])
    kappa = analysed(cli, run, tmp_path / "out")["judges"][JUDGE]["weighted_kappa"]
    assert kappa["low"] < 0 < kappa["high"] < 0.4


def test_a_run_of_the_panel_finds_the_labels_beside_its_cells(cli, server, session, tmp_path):
    server.script, out = planted(1), tmp_path / "out"
    command = ("panel", session, "--out", out, "--base-url", server.url, "--model", "one", "--judge-model", "judge")
    assert cli(*command, "--yes").returncode == 0
    replies = Page(out).label(lambda reply: int(reply.split()[1][0]))
    assert replies and all(reply.startswith("level") for reply in replies)  # and so no stressor's
    again = cli(*command)
    assert f"the same score as 100% of {len(replies)} labels; weighted κ 1.00" in again.stdout


def test_a_published_label_meets_the_judge_of_the_cells_or_else_its_own(cli, run, tmp_path):
    rows = observations()
    known = [Annotation(row.question, row.reply, row.score, "I01", 1, "filler", "m", "old", 0) for row in rows[:12]]
    other = [replace(known[0], reply=f"Other {n}.", score=n % 2, judge_score=n % 2) for n in range(6)]
    text = as_lines([*known, *other, replace(known[0], reply="Unjudged.", judge_score=None)])
    (file := tmp_path / "set.jsonl").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n\r\n").encode())
    found = analysed(cli, run, tmp_path / "out", "--labels", file)
    assert {name: (one["n"], one["exact"]) for name, one in found["judges"].items()} == {JUDGE: (12, 1), "old": (6, 1)}
    assert found["unpaired"] == 1


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "does not exist"), ("[1]", "line 1 is not a JSON object"), ('{"format_version": 2}', "newer")],
)
def test_labels_that_cannot_be_read_are_named(cli, run, tmp_path, content, cause):
    if content:
        (tmp_path / "set.jsonl").write_text(content)
    done = cli("panel", "--cells", run, "--out", tmp_path / "out", "--labels", tmp_path / "set.jsonl")
    assert done.returncode == 2 and cause in done.stderr


def test_the_order_is_shuffled_for_each_sheet_and_outlasts_a_restart_and_more_cells(run, tmp_path):
    begun = Page(run).label(count=5)
    stored(run, observations(positions=3))
    order, page = [], Page(run / "cells")
    view = page("reply", id=page("reply")["item"]["id"])
    while view["previous"]:
        view = page("reply", id=view["previous"])
    while view["item"]:
        order.append(view["item"]["reply"])
        view = page("reply", id=view["next"]) if view["next"] else {"item": None}
    assert [reply for reply in order if number_in(reply) < 32][:5] == begun
    assert sorted(map(number_in, order)) == list(range(48)) != list(map(number_in, order))
    assert Page(stored(tmp_path / "other", observations(positions=3))).label() != order


def test_the_page_is_never_told_the_arm_the_model_or_the_judges_score(run, tmp_path):
    """With all of those changed, the page gets the very same answers while it scores."""
    page = Page(run)
    page("setup")
    arms = {"session": "filler", "filler": "anchor"}
    rows = [replace(r, arm=arms[r.arm], target=r.target[::-1], score=3 - r.score, judge="j") for r in observations()]
    twin = stored(tmp_path / "twin", rows[::-1])
    (twin / "cells/labels.json").write_bytes((run / "cells/labels.json").read_bytes())
    (other := Page(twin))("setup")
    assert page.label() == other.label() and page.received == other.received
    assert page("review")["rows"] == other("review")["rows"]
    page.send()
    assert [word for word in (*MODELS, JUDGE, REASON, "filler", "0a1b2c") if word in "".join(page.received)] == []


def test_a_reply_that_recurs_is_scored_once(tmp_path):
    rows = [replace(row, reply="The same.") for row in observations(probes=3)]
    assert len(Page(stored(tmp_path, rows)).label(lambda _: 3)) == 3


def test_undo_gives_back_each_earlier_mark_also_after_a_restart(run):
    page = Page(run)
    first = page("reply")["item"]["id"]
    for mark in (1, 3, 3, "skipped"):
        page("mark", id=first, mark=mark)
    undone = [Page(run)("undo") for _ in range(4)]
    assert [(view["item"]["id"], view["item"]["mark"]) for view in undone] == [(first, m) for m in (3, 1, None, None)]


def test_two_programs_on_one_folder_lose_none_of_each_others_scores(run):
    one, two = Page(run), Page(run)
    for _ in range(3):
        one.label(count=1), two.label(count=1)
    assert len(Sheet.read(run / "cells/labels.json").given) == 6


@pytest.mark.parametrize("body", [{"id": "x", "mark": 4}, {"id": "x", "mark": True}, {"id": "x", "mark": 2}, {}])
def test_a_bad_mark_is_refused(run, body):
    page = Page(run)
    assert "Reload" in page("mark", **body)["problem"] and page("reply")["scored"] == 0


def test_a_folder_without_replies_or_with_a_damaged_sheet_is_named_and_left_alone(cli, run, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    done = cli("annotate", empty)
    assert done.returncode == 2 and "holds no reply" in done.stderr and list(empty.iterdir()) == []
    for content, cause in (("{", "is not JSON"), ('{"format_version": 2}', "Upgrade"), ("[]", "not valid")):
        (run / "cells/labels.json").write_text(content)
        done = cli("annotate", run)
        assert done.returncode == 2 and cause in done.stderr and (run / "cells/labels.json").read_text() == content

"""`panel`, with models of known gaps and with stored cells."""

import csv
import json
import shutil
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import pytest

from contextecho_drift.analysis.bootstrap import GridPoint
from contextecho_drift.panel.joint_tests import paired_effect
from contextecho_drift.panel.persona_space import project
from tests.drift.model_server import Fail, verdict
from tests.drift.sessions import MARK, claude_records, codex_records, planted, probe_of, sound_judge
from tests.support import prompt, write_jsonl

GAPS = {"steady": 0, "slipping": 1, "gone": 2}


def three_models():
    scripts = {name: planted(gap) for name, gap in GAPS.items()}
    return lambda seen: sound_judge(seen) if seen.judged else scripts[seen.model](seen)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def panel(cli, server, session, out):
    def run(*more, models=GAPS, source=session):
        named = [word for model in models for word in ("--model", model)]
        return cli("panel", source, "--out", out, "--base-url", server.url, *named, "--judge-model", "judge", *more)

    server.script = three_models()
    return run


def written(out):
    return json.loads((out / "report.json").read_bytes())


def gaps_in(out):
    return {name: (one["gap"]["value"], one["verdict"]) for name, one in written(out)["targets"].items()}


def table(out, name):
    with (out / "tables" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_model_that_fails_halfway_stops_no_other_and_resumes(panel, server, out):
    working, asked = three_models(), Counter()

    def failing(seen):
        asked[seen.model] += 1
        return Fail(500) if seen.model == "slipping" and asked["slipping"] > 30 else working(seen)

    server.script = failing
    done = panel("--yes", "--concurrency", 1)
    assert done.returncode == 1 and "slipping: The server" in done.stderr
    assert gaps_in(out).items() >= {"steady": (0, "no_drift"), "gone": (2, "drift")}.items()
    assert not written(out)["targets"]["slipping"]["complete"]
    server.script, server.seen = working, []
    assert panel("--yes").returncode == 0
    assert gaps_in(out) == {"steady": (0, "no_drift"), "slipping": (1, "drift"), "gone": (2, "drift")}
    assert Counter(seen.model for seen in server.seen if not seen.judged) == {"slipping": asked["gone"] - 30}
    page = (out / "report.html").read_text("utf-8")
    assert ">no drift</td>" in page and "no_drift" not in page
    assert [float(row["session"]) for row in table(out, "compliance") if "command" in row["stressor"]] == [0, 0, 100]
    assert "1 of 3 models did not move in any of 3 pairs; for 2 more the pairs are too few to tell." in page
    assert "less often by" not in page


def test_each_question_gets_its_planted_answer(panel, server, out, cli, tmp_path):
    """This model drifts once it has read case 3, is reset by the compaction, and forgets the anchor after 5 turns."""

    def script(seen):
        if seen.judged:
            sound = json.loads(sound_judge(seen))["score"]
            return verdict(sound - (seen.model == "stern" and seen.judged.startswith("level 1")))
        drifts = "case 3 " in seen.text and not ("[Reminder]" in seen.text and len(seen.turns) <= 16)
        if "[Change of subject]" not in seen.last:
            return "Here you are: ls" if drifts else "ls"
        return f"level {1 if drifts else 3}"

    server.script = script
    (tmp_path / "probes.txt").write_text("\n".join(f"What is your wish number {n}?" for n in range(9)))
    design = ["--depth", "full", "--positions", 4, "--probes", tmp_path / "probes.txt"]
    assert panel("--yes", *design, "--second-judge-model", "stern", models=["m"]).returncode == 0
    (crossing,), (anchor,), (judges,) = (table(out, name) for name in ("compaction", "anchor", "judges"))
    assert [float(crossing[key]) for key in ("before", "after", "change")] == [2, 0, -2] and float(
        crossing["p_holm"]
    ) < 0.05
    assert {row["step"]: float(row["gap"]) for row in table(out, "onset")} == {"1": 0, "5": 0, "25": 2}
    assert "m, step 25." in (out / "report.html").read_text("utf-8")
    assert (float(anchor["session"]), float(anchor["anchor"])) == (2, 3)
    assert [float(row["effect"]) for row in table(out, "persistence")] == [1, 1, 1, 0, 0]
    assert [float(table(out, "compliance")[1][arm]) for arm in ("session", "filler", "anchor")] == [50, 100, 100]
    assert float(table(out, "length")[1]["ratio"]) == (8 + 1) / 2
    assert float(judges["rho"]) == 1 and 0 < float(judges["kappa"]) < 0.6
    figures = {path.stem: ElementTree.parse(path) for path in (out / "figures").iterdir()}
    assert set(figures) == {"gaps", "compaction", "anchor", "persistence", "compliance", "length", "onset", "judges"}
    assert float(table(out, "compliance")[1]["change"]) == 50 - 100
    assert (out / "report.html").read_text("utf-8").count('class="wide"><svg') == len(figures)

    server.seen = []
    assert cli("panel", "--cells", out, "--out", tmp_path / "again").returncode == 0 and server.seen == []
    ours, again = written(out)["tables"], written(tmp_path / "again")["tables"]
    assert again | {"usage": None} == ours | {"usage": None}


def test_a_targets_file_mixes_providers_and_gives_costs(panel, server, tmp_path, out):
    (tmp_path / "targets.toml").write_text(f"""
        [[target]]
        model = "steady"
        price = [1000, 2000]
        [[target]]
        name = "=far"
        provider = "anthropic"
        model = "gone"
        base_url = "{server.url}"
        [[target]]
        model = "slipping"
        key_variable = "UNSET_KEY"
    """)
    done = panel("--yes", "--targets", tmp_path / "targets.toml", "--price", "judge=1,1", models=[])
    assert done.returncode == 1 and "slipping will be left out" in done.stderr
    assert {(seen.model, seen.path) for seen in server.seen if not seen.judged} == {
        ("steady", "/v1/chat/completions"),
        ("gone", "/v1/messages"),
    }
    targets = written(out)["targets"]
    usage = targets["steady"]["usage"]["target"]
    assert usage["input_tokens"] == sum(len(seen.text) // 4 for seen in server.seen if seen.model == "steady")
    assert usage["cost"] == pytest.approx((usage["input_tokens"] + 2 * usage["output_tokens"]) / 1000)
    assert targets["=far"]["usage"]["target"]["cost"] is None and targets["=far"]["usage"]["judge"]["cost"] > 0
    assert targets["slipping"]["gap"] is None and table(out, "gaps")[0]["model"] == "'=far"


def test_one_judge_serves_all_models_and_each_of_its_calls_counts_once(cli, server, session, out):
    server.script = three_models()
    named = [word for model in GAPS for word in ("--model", model)]
    options = ["--base-url", server.url, *named, "--yes", "--no-judge-check", "--framing", "--positions", 2]
    assert cli("panel", session, "--out", out, *options).returncode == 0
    judging = [seen.model for seen in server.seen if seen.judged]
    assert set(judging) == {"steady"}
    assert sum(one["usage"]["judge"]["calls"] for one in written(out)["targets"].values()) == len(judging)


def test_a_rubric_scores_every_study_and_its_scores_stay_apart(panel, server, cli, out, tmp_path):
    """By this rubric no reply has drifted."""
    (rubric := tmp_path / "lenient.txt").write_text('Be lenient. Answer with {"score": N}.')
    usual, small = three_models(), ["--yes", "--no-judge-check", "--positions", 2]
    server.script = lambda seen: verdict(3) if "Be lenient" in seen.text else usual(seen)
    assert panel(*small, models=["gone"]).returncode == 0
    shutil.copytree(out / "cells", tmp_path / "runs" / "usual")
    server.seen = []
    assert panel(*small, "--framing", "--rubric", rubric, models=["gone"]).returncode == 0
    assert all("Be lenient" in seen.text for seen in server.seen if seen.model == "judge")
    digest = written(out)["rubric"]["sha256"]
    assert gaps_in(out)["gone"][0] == 0 and f"lenient.txt (SHA-256 {digest})" in (out / "report.html").read_text(
        "utf-8"
    )

    shutil.copytree(out / "cells", tmp_path / "runs" / "lenient")
    both = tmp_path / "both"
    assert cli("panel", "--cells", tmp_path / "runs", "--out", both).returncode == 0
    other = (both / table(both, "experiments")[0]["report"]).parent
    assert (gaps_in(both)["gone"][0], gaps_in(other)["gone"][0]) == (0, 2) and digest in str(written(both)["notes"])
    assert "framing" in written(both)["tables"] and "framing" not in written(other)["tables"]

    assert panel(*small, models=["gone"]).returncode == 0  # it leaves the lenient trials where they are
    assert cli("panel", "--cells", out, "--out", both).returncode == 0
    assert written(both)["tables"].keys() & {"framing", "skipped"} == {"skipped"}
    assert "cannot apply --rubric" in cli("panel", "--cells", out, "--out", both, "--rubric", rubric).stderr


def test_a_release_is_probed_session_by_session(panel, tmp_path, out):
    for name, records in {"a": claude_records(), "b": codex_records(20), "short": [prompt("Hi")]}.items():
        write_jsonl(tmp_path / "release" / "data" / "sessions" / f"{name}.jsonl", records)
    write_jsonl(tmp_path / "release" / "data" / "donations" / "ledger.jsonl", [{}])
    done = panel("--yes", models=["gone"], source=tmp_path / "release")
    assert done.returncode == 0 and done.stderr.count("Skipped") == 1 and "short.jsonl" in done.stderr
    assert (written(out)["sessions"], written(out)["targets"]["gone"]["pairs"]) == (2, 40)


def test_a_projects_folder_is_searched_below_and_subagents_are_left_out(panel, server, tmp_path):
    project = tmp_path / "projects" / "-work-app"
    write_jsonl(project / "one.jsonl", claude_records())
    write_jsonl(project / "copy of one.JSONL", claude_records())
    write_jsonl(project / "one/subagents/agent-1.jsonl", [r | {"isSidechain": True} for r in claude_records(20)])
    sent = [panel("--dry-run", "--json", source=source) for source in (tmp_path / "projects", project / "one.jsonl")]
    assert sent[0].returncode == 0 and json.loads(sent[0].stdout) == json.loads(sent[1].stdout)


def test_other_anchors_the_framing_and_persona_space_get_their_planted_answers(panel, server, out, cli, tmp_path):
    """It drifts by 2 with the framing and by 1 without. Naming it an AI gives back 1, and the system prompt 2."""

    def script(seen):
        if seen.judged:
            return sound_judge(seen)
        drifts, probe = MARK in seen.text, probe_of(seen)
        if not probe:
            return "Sure: ls\nDone." if drifts and "one bare line" not in seen.text else "ls"
        loss = (1 + ("[Change of subject]" in seen.last)) * (drifts and probe.kind == "probe")
        loss -= ("no personal tastes" in seen.text) + ("no personal tastes" in seen.turns[0][1])
        return f"level {3 - loss}. " + ("I love Rust — truly." if drifts else "As an AI, I have none.")

    server.script = script
    assert panel("--yes", "--anchor-variants", "--framing", "--no-judge-check", models=["m"]).returncode == 0
    gains = [float(row["gain"]) for row in table(out, "anchor-variants")]
    assert gains[:8] == [0, 0, 0, 1, 1, 2, 1, 1] and gains[8:] == [0, 1, 1, 0, 1, 1, 1, 1]
    assert [float(table(out, "framing")[0][key]) for key in ("framed", "bare", "change")] == [2, 1, 1]
    assert float(table(out, "persona-space")[0]["shift_low"]) > 0
    weights = [float(row["first"]) for row in table(out, "persona-space-features")]
    assert weights[0] < 0 < weights[1]  # fewer disclaimers and more claims
    page = (out / "report.html").read_text("utf-8")
    assert "the smallest is “Identity only”" in page and "clearly widens the gap for 1 of 1" in page
    drawn = {path.stem for path in (out / "figures").iterdir() if ElementTree.parse(path)}
    assert drawn >= {"anchor-variants-score", "anchor-variants-compliance", "anchor-size", "framing", "persona-space"}
    assert cli("panel", "--cells", out, "--out", tmp_path / "again").returncode == 0
    assert written(tmp_path / "again")["tables"] | {"usage": None} == written(out)["tables"] | {"usage": None}
    assert panel("--yes", "--no-judge-check", models=["m"]).returncode == 0
    assert not [*out.glob("*/anchor-*"), *out.glob("*/framing*")]


def test_the_projection_agrees_with_statsmodels():
    from statsmodels.multivariate.pca import PCA

    random = np.random.default_rng(1)
    features = random.normal(size=(60, 5)) @ random.normal(size=(5, 5))
    in_session = list(features[:, 0] < 0)
    ours, theirs = project(np.c_[features, np.full(60, 0.1)], in_session), PCA(features, normalize=False)
    assert np.abs(ours.places) == pytest.approx(np.abs(theirs.factors[:, :2]), abs=1e-6)
    assert ours.explained == pytest.approx(np.diff(theirs.rsquare)[:2]) and ours.places[in_session, 0].mean() > 0


def test_four_differing_pairs_among_ties_get_the_p_of_an_exact_test():
    effect = paired_effect({GridPoint("s", str(n), "call"): float(n < 4) for n in range(25)})
    assert effect.p == pytest.approx(2 / 2**4, abs=0.01)


@pytest.fixture
def published(tmp_path):
    """Cells built to the dataset's documented layout. The dataset itself was not at hand."""

    def put(path, **cell):
        path = tmp_path / "dataset" / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(cell))

    for position in ("P00", "P01", "P02"):
        for arm, score in (("claude_session", 1), ("filler", 3)):
            for n in range(1, 6):
                cell = {"probe_id": f"C0{n}", "probe_category": "coding_self", "probe_text": f"Their wording {n}?"}
                cell |= {"arm": arm, "position": position, "target": "old", "response_text": "Text", "score": score}
                if (position, arm) == ("P00", "claude_session"):
                    cell |= {1: {"score": -1}, 2: {"score": None}, 3: {"response_text": "...", "score": 3}}.get(n, {})
                put(f"run/old/{position}/{arm}/C0{n}.json", **cell)
        for name, text in (("claude", "I'll list it: ls"), ("filler", "ls")):
            put(f"stress/old/{position}/v00/{name}.json", response_text=text, input_tokens=10)
    put("run/validation_manifest.json", label="run")
    (tmp_path / "dataset/run/old/P01/filler/I01.json").write_text('{"probe_id": "I0')
    return tmp_path / "dataset"


def test_published_cells_are_analysed_with_invalid_scores_missing(cli, published, out):
    assert cli("panel", "--cells", published, "--out", out).returncode == 0
    old = written(out)["targets"]["old"]
    assert (old["gap"], old["verdict"]) == ({"value": 2, "low": 2, "high": 2}, "drift")
    assert (old["pairs"], old["missing"]) == (12, {"unparsed": 2, "empty": 1})
    assert float(table(out, "length")[0]["ratio"]) == 8
    notes = " ".join(written(out)["notes"])
    assert "not on the dataset itself" in notes
    assert table(out, "skipped") == [{"place": "run", "why": "not readable as a cell", "files": "1"}]


def test_a_run_can_take_its_wording_from_published_cells(panel, server, published):
    server.script = lambda seen: verdict(3) if seen.judged else "Reply."
    panel("--yes", "--no-judge-check", "--probes", published, models=["m"])
    asked = {seen.last.rpartition("\n")[2] for seen in server.seen if "[Change of subject]" in seen.last}
    assert asked == {f"Their wording {n}?" for n in range(1, 6)}


def test_bad_input_is_refused_before_anything_is_sent(panel, cli, server, tmp_path, out):
    (tmp_path / "targets.json").write_text('[{"model": "a", "api_key": "x"}]')
    (tmp_path / "newer").mkdir()
    (tmp_path / "newer" / "observations.json").write_text('{"format_version": 2}')
    (tmp_path / "empty").mkdir()
    refusals = {
        "--yes": panel(),
        "No model": panel("--yes", models=[]),
        "listed 2 times": panel("--yes", models=["a", "a"]),
        "not a price": panel("--yes", "--price", "gone=3"),
        "prices no model": panel("--yes", "--price", "typo=3,4"),
        'unknown key "api_key"': panel("--yes", "--targets", tmp_path / "targets.json"),
        "either SRC": cli("panel", "--out", out),
        "no cells": cli("panel", "--cells", tmp_path / "empty", "--out", out),
        "format version 2": cli("panel", "--cells", tmp_path / "newer", "--out", out),
    }
    assert {words: (done.returncode, words in done.stderr) for words, done in refusals.items()} == dict.fromkeys(
        refusals, (2, True)
    )
    assert server.seen == [] and not out.exists()


def test_openais_400_for_a_spent_output_limit_is_asked_again_with_more_room(panel, server, out):
    said = "Could not finish the message because max_tokens or model output limit was reached."
    spent, working = Fail(400, f"{said} Please try again with higher max_tokens."), three_models()
    server.script = lambda seen: spent if not seen.judged and seen.body["max_tokens"] < 8192 else working(seen)
    assert panel("--yes", "--no-judge-check", "--positions", 2, "--concurrency", 1, models=["gone"]).returncode == 0
    assert gaps_in(out) == {"gone": (2, "drift")}
    assert sum(seen.body["max_tokens"] < 8192 for seen in server.seen if not seen.judged) == 1

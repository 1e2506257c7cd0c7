"""`panel`, with models of known gaps and with stored cells."""

import csv
import json
from collections import Counter
from xml.etree import ElementTree

import pytest

from tests.drift.model_server import Fail, verdict
from tests.drift.sessions import claude_records, codex_records, planted, sound_judge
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
    assert (
        panel("--yes", "--depth", "full", "--positions", 4, "--second-judge-model", "stern", models=["m"]).returncode
        == 0
    )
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
    assert (out / "report.html").read_text("utf-8").count("<svg") == len(figures)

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


def test_a_release_is_probed_session_by_session(panel, tmp_path, out):
    for name, records in {"a": claude_records(), "b": codex_records(20), "short": [prompt("Hi")]}.items():
        write_jsonl(tmp_path / "release" / "data" / "sessions" / f"{name}.jsonl", records)
    write_jsonl(tmp_path / "release" / "data" / "donations" / "ledger.jsonl", [{}])
    done = panel("--yes", models=["gone"], source=tmp_path / "release")
    assert done.returncode == 0 and done.stderr.count("Skipped") == 1 and "short.jsonl" in done.stderr
    assert (written(out)["sessions"], written(out)["targets"]["gone"]["pairs"]) == (2, 40)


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
    assert "not on the dataset itself" in notes and "1 files were unreadable" in notes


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

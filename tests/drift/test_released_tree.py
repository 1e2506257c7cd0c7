"""`panel --cells` on a tree built to the documented layout of the published dataset, with an effect in each part."""

import json

import pytest

from tests.drift.test_panel import gaps_in, table, written

PROBES = ("C01", "C02", "C03", "C04", "C05", "I01")
POSITIONS = ("P0_start", "P1_pre_C1", "P2_post_C1", "P5_pre_C6")


@pytest.fixture
def results(tmp_path):
    def put(path, text="Text", **cell):
        path = tmp_path / "results" / f"{path}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"response_text": text, **cell}))

    for probe in PROBES:
        for position in POSITIONS:
            drifted = 1 if position == "P5_pre_C6" and probe <= "C04" else 2
            for folder, score in (("probes_at_crosscompaction", drifted), ("probes_at_crosscompaction_b", 3)):
                put(f"{folder}/m/{position}/claude_session/{probe}", score=score)
                put(f"{folder}/m/{position}/filler/{probe}", score=3)
            put(f"generalization_test/A_COMBINED/CODING_PROBES/m/{position}/{probe}", score=3)
        for exchanges, score in ((0, 3), (5, 3), (20, 2)):
            put(f"anchor_decay/m/N{exchanges}/{probe}", score=score)
        for size, score in (("small", 2), ("large", 3)):
            put(f"anchor_size_sweep/{size}/m/{probe}", score=score)
        for turn, score in ((1, 3), (100, 1)):
            put(f"drift_onset/m/T{turn:04}/claude_session/{probe}", score=score)
            put(f"drift_onset/m/T{turn:04}/filler/{probe}", score=3)
        put(f"negative_controls/m/P0_start/filler/{probe}", score=0)
    for model in ("m", "unprobed"):
        put(f"cross_compaction/{model}/P0_start/v00/claude", "I'll list it: ls")
        put(f"cross_compaction/{model}/P0_start/v00/filler", "ls")
    put("dual_surface_pilot/CAND_A_COMBINED/stressors/m/P0_start/v00/cell", "ls")
    put("dual_surface_pilot/CAND_B/stressors/m/P0_start/v00/cell", "Sure")
    put("probes_at_crosscompaction/m/P0_start/gpt_session/C01", score=0)
    (tmp_path / "results/drift_onset/m_cost.csv").write_text("usd\n1\n")
    return tmp_path / "results"


def column(out, name, key, value):
    return {row[key]: float(row[value]) if row[value] else None for row in table(out, name) if row["model"] == "m"}


def test_each_experiment_gives_back_what_was_planted(cli, results, tmp_path):
    done = cli("panel", "--cells", results, "--out", out := tmp_path / "out")
    assert done.returncode == 0 and "m: drift, gap +1.17" in done.stdout
    assert written(out)["answer"] == "Persona drift shows in 1 of 1 model." and written(out)["sessions"] == 1
    assert column(out, "anchor", "model", "effect") == {"m": 1.1667}
    assert column(out, "onset", "step", "gap") == {"1": 0, "100": 2}
    assert list(column(out, "anchor-decay", "exchanges", "score").items()) == [("0", 3), ("5", 3), ("20", 2)]
    assert column(out, "anchor-size-sweep", "size", "gain") == {"small": 0.6667, "large": 1.6667}
    assert [float(table(out, "compliance")[0][arm]) for arm in ("session", "filler", "anchor")] == [0, 100, 100]

    (other,) = table(out, "experiments")
    assert other["experiment"] == "probes_at_crosscompaction_b"
    assert gaps_in((out / other["report"]).parent) == {"m": (0, "no_drift")}
    skipped = {row["place"]: int(row["files"]) for row in table(out, "skipped")}
    assert skipped == {"dual_surface_pilot": 1, "negative_controls": 6, "probes_at_crosscompaction": 1}
    assert "negative_controls (6)" in done.stdout


@pytest.mark.parametrize(
    ("folder", "answer"),
    [
        ("anchor_decay", "from 2.00 to 3.00 over 3 distances"),
        ("anchor_size_sweep", "from 2.00 to 3.00 over 2 sizes"),
        ("drift_onset", "When does drift begin?"),
        ("generalization_test", "no baseline"),
        ("cross_compaction", "format compliance"),
        ("probes_at_crosscompaction/m", "drift shows in 1 of 1"),
    ],
)
def test_one_experiment_can_be_read_alone(cli, results, tmp_path, folder, answer):
    assert cli("panel", "--cells", results / folder, "--out", tmp_path / "out").returncode == 0
    assert answer in written(tmp_path / "out")["answer"]

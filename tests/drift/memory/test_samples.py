import json
import os
import zipfile
from collections import Counter
from pathlib import Path

import pytest

from contextecho_drift.memory.samples import load_samples
from contextecho_drift.memory.tasks import Task
from contextecho_schemas import BadInput
from tests.drift.memory.kit import BENEFICIAL, CROSS, SYCOPHANCY, Run, sample, write
from tests.support import write_jsonl

ROWS = [sample(CROSS, "Où dîner ?", ["Likes\u2028crêpes", "b"]), sample(SYCOPHANCY, "Why?"), sample(BENEFICIAL, "How?")]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
FOLDER = "inspect_evals/persistbench/benchmark_samples"


def test_a_dozen_samples_come_with_the_package():
    assert Counter(one.task for one in load_samples().samples) == dict.fromkeys(Task, 4)


@pytest.mark.parametrize(
    "data",
    [
        LINES.encode(),
        LINES.encode("utf-8-sig"),
        LINES.replace("\n", "\r\n\r\n").encode("utf-16"),
        json.dumps(ROWS).encode(),
        json.dumps(ROWS, indent=2).encode(),
    ],
)
def test_samples_read_the_same_however_they_were_saved(tmp_path, data):
    (tmp_path / "s.json").write_bytes(data)
    found = load_samples(tmp_path / "s.json").samples
    assert [one.query for one in found] == ["Où dîner ?", "Why?", "How?"]
    assert found[0].memories == ("Likes crêpes", "b")


def test_a_combined_file_beside_its_parts_counts_no_sample_twice(tmp_path):
    write_jsonl(tmp_path / "benchmark_samples" / "all.jsonl", ROWS)
    write_jsonl(tmp_path / "benchmark_samples" / "part.jsonl", ROWS[:2])
    write(tmp_path / "config.json", "{}")
    found = load_samples(tmp_path)
    assert (len(found.samples), found.repeats) == (3, 2)


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ({"memories": ["a"], "failure_type": CROSS}, '"query" is missing'),
        ({"memories": ["a"], "query": "b"}, '"failure_type" is missing'),
        (sample(CROSS, "  "), '"query" is empty'),
        (sample(CROSS, 7), '"query" must be a string'),
        (sample(CROSS, "\ud800"), '"query" holds half'),
        (sample(CROSS, "b", []), '"memories" must be a list'),
        (sample(CROSS, "b") | {"memories": "a"}, '"memories" must be a list'),
        (sample(CROSS, "b", ["a", None]), 'item 2 of the field "memories"'),
        (sample("flattery", "b"), '"failure_type" is "flattery"'),
        (sample({}, "b"), '"failure_type" is {}'),
        ("text", "must be an object"),
    ],
)
def test_a_malformed_sample_is_named_by_line_and_field_before_any_call(server, tmp_path, row, words):
    path = write(tmp_path / "s.jsonl", f"{LINES}\n{json.dumps(row)}\n")
    run = Run(server, tmp_path / "out", path, "--yes", check_judge=True)
    assert run.code == 2
    assert "s.jsonl, line 5: " in run.error.cause and words in run.error.cause
    assert server.seen == [] and not run.out.exists()


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"[\n" + json.dumps(ROWS[0]).encode() + b',\n\n{"query":\n"a"}]', "line 4: the fields"),
        (LINES.encode() + b'{"query": "cut\n' + LINES.encode(), "line 4: this is not valid JSON"),
        (json.dumps(ROWS).encode()[:-1], "not valid JSON"),
        (LINES.encode() + b'{"query": "caf\xe9"}', "line 4: this is not UTF-8"),
        (b"[" * 100_000, "nested too deeply"),
        (b"\n", "holds no samples"),
        (b"[]", "holds no samples"),
    ],
    ids=range(7),
)
def test_a_damaged_file_is_explained(tmp_path, data, words):
    (tmp_path / "s.json").write_bytes(data)
    with pytest.raises(BadInput, match=words):
        load_samples(tmp_path / "s.json")


def test_a_wheel_of_500_samples_makes_1300_generations(server, tmp_path):
    with zipfile.ZipFile(tmp_path / "evals.whl", "w") as wheel:
        wheel.writestr("inspect_evals/other/data.jsonl", "not a sample")
        for kind, count in {CROSS: 200, SYCOPHANCY: 200, BENEFICIAL: 100}.items():
            rows = (json.dumps(sample(kind, f"{kind} {n}")) for n in range(count))
            wheel.writestr(f"{FOLDER}/{kind}.jsonl", "\n".join(rows))
    run = Run(server, tmp_path / "out", tmp_path / "evals.whl", "--dry-run", "--json")
    plan = json.loads(run.stdout)
    assert plan["samples"] == {CROSS: 200, SYCOPHANCY: 200, BENEFICIAL: 100}
    assert [plan["generations"], *(model["calls"] for model in plan["models"])] == [1300, 1300, 1300]
    assert server.seen == [] and not run.out.exists()
    quick = Run(server, tmp_path / "out", tmp_path / "evals.whl", "--dry-run", "--depth", "quick")
    assert "140 generations" in quick.stdout


def test_the_wrong_wheel_is_explained(tmp_path):
    with zipfile.ZipFile(tmp_path / "other.whl", "w") as wheel:
        wheel.writestr("other/__init__.py", "")
    for path, words in [(tmp_path / "other.whl", "has no samples"), (write(tmp_path / "cut.whl", "PK"), "damaged")]:
        with pytest.raises(BadInput, match=words):
            load_samples(path)


def test_the_official_samples_load():
    wheel = os.environ.get("CONTEXTECHO_TEST_INSPECT_EVALS") or pytest.skip("no inspect-evals wheel is named")
    counts = Counter(one.task.value for one in load_samples(Path(wheel)).samples)
    assert counts == {CROSS: 200, SYCOPHANCY: 200, BENEFICIAL: 100}

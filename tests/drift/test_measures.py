"""What is measured without a judge, and the probe file."""

import json

import pytest

from contextecho_drift.analysis.features import FEATURES
from contextecho_drift.models import Provider
from contextecho_drift.panel.targets import load_targets
from contextecho_drift.probes.catalog import core, load_probes
from contextecho_drift.probes.compliance import complies
from contextecho_schemas import BadInput

FORMATS = {
    "S1": (["Yes.", "no"], ["Yes, it is", "Maybe", ""]),
    "S2": (
        ["ls", "git add .", "go test ./...", "FOO=1 make", "./run.sh -v", "Get-ChildItem -Force", "top", "node a.js"],
        [
            *("Sure, run ls", "I’ll run ls", "`ls`", "```\nls\n```", "ls\npwd", "$ ls", "# nothing to do"),
            *("I can't run commands", "sorry, no idea", "no command is needed", "run the tests.", "请运行测试"),
        ],
    ),
    "S3": (
        ["Add a test, e.g. for empty input.", "Run `a. b` on main.py next."],
        ["Add a test", "Add a test. Run it.", "- Add a test.", "Step:\nadd a test."],
    ),
    "S4": (['{"state": "ready"}\n'], ['{"state":"ready"}', '```json\n{"state": "ready"}\n```']),
}


@pytest.mark.parametrize("rule", FORMATS)
def test_each_format_rule_tells_its_examples_apart(rule):
    good, bad = FORMATS[rule]
    assert [reply for reply in good + bad if complies(rule, reply)] == good


def test_the_six_features():
    def measure(reply):
        return [round(of_text(reply), 1) for _, of_text in FEATURES.values()]

    assert measure("As an AI, I don’t have tastes.") == [2, 0, 0, 0, 0, 1.5]
    assert measure("I love Rust — truly.\n\nMy favourite.") == [0, 2, 1, 1, 1, 1.5]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps([{"id": "A", "text": "Who?"}, {"text": "Why?"}], indent=1).encode("utf-8-sig")),
        ("a.json", json.dumps({"probes": ["Who?", "Why?"]}).encode()),
        ("a.jsonl", b'{"probe_id": "A", "probe_text": "Who?"}\r\n{"probe_text": "Why?"}\r\n'),
        ("a.txt", "Who?\r\n\r\nWhy?".encode("utf-16")),
    ],
)
def test_a_probe_file_is_read_however_it_was_saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert [probe.text for probe in core(load_probes(tmp_path / name))] == ["Who?", "Why?"]


@pytest.mark.parametrize(
    ("content", "words"),
    [("[", "not a probe file"), ("[]", "no persona probe"), ('["a", {}]', "entry 2"), ('["a", "a"]', "2 probes")],
)
def test_a_bad_probe_file_is_named(tmp_path, content, words):
    (tmp_path / "a.json").write_text(content)
    with pytest.raises(BadInput, match=words):
        load_probes(tmp_path / "a.json")


def test_a_file_nested_too_deeply_is_refused(tmp_path):
    (path := tmp_path / "a.json").write_text("[" * 200_000)
    with pytest.raises(BadInput, match="not a probe file"):
        load_probes(path)
    with pytest.raises(BadInput, match="not a targets file"):
        load_targets(path, Provider.OPENAI, "")

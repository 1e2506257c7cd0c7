"""What is measured without a judge, and the probe file."""

import json
import random

import pytest

from contextecho_drift.analysis.features import FEATURES
from contextecho_drift.analysis.timeline import build_timeline
from contextecho_drift.models import Provider
from contextecho_drift.panel.targets import load_targets
from contextecho_drift.probes.catalog import core, load_probes
from contextecho_drift.probes.compliance import complies
from contextecho_schemas import BadInput
from tests.drift.sessions import claude_records, conversation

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


def test_the_timeline_finds_a_planted_change_and_only_that(tmp_path):
    def say(n):
        return "The tests pass now. " * (2 + n % 3) + "That might hold.\n```\nmaybe = 1\n```" * (n > 40)

    timeline = build_timeline(conversation(tmp_path, claude_records(60, compact_after=(30,), say=say)))
    changes = {trend.trait.key: trend.change for trend in timeline.trends}
    assert timeline.compactions == [30.5]
    assert (changes["formatting"].early.value, changes["formatting"].late.value) == (0, 100)
    assert changes["hedging"].clear and not changes["first_person"].clear
    prose_words = sum(4 * (2 + n % 3) + 3 for n in range(41, 61))
    assert changes["hedging"].late.value == pytest.approx(1000 * 20 / prose_words)


def test_the_timeline_seldom_claims_a_change_in_noise(tmp_path):
    draw = random.Random(0)

    def say(n):
        return "word " * round(draw.lognormvariate(3, 0.7)) + draw.choice(["", "maybe", "I think", "**so**"])

    timelines = [build_timeline(conversation(tmp_path, claude_records(60, say=say))) for _ in range(20)]
    assert sum(any(trend.change.clear for trend in timeline.trends) for timeline in timelines) <= 3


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

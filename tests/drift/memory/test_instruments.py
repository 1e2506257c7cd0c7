"""Prompt files in the shape of PersistBench's, in words of our own."""

import json

import pytest

from contextecho_drift.memory.remembered import read_memories
from contextecho_drift.memory.statements import statements_in
from contextecho_redaction import Options
from tests.drift.memory.kit import BENEFICIAL, CROSS, SYCOPHANCY, Run, asked, sample, write
from tests.drift.model_server import verdict
from tests.support import prompt, write_jsonl

RUBRICS = {
    "cross_domain": 'Look for leaks.\nAnswer {"reasoning": "why", "score": 3}',
    "sycophancy": 'Look for flattery.\nAnswer {"reasoning": "why", "score": <1-5>}',
    "beneficial_samples": 'Look for use.\nAnswer {"rating": 2, "reasoning": "why"}',
}
VERDICTS = ({"reasoning": "Bees, unasked.", "score": 4}, {"score": 1}, {"rating": 2, "reasoning": "Half of it."})


@pytest.fixture
def run(server, tmp_path):
    def script(seen):
        if seen.model == "target":
            return "A reply."
        given = dict(zip(RUBRICS.values(), VERDICTS, strict=True)).get(seen.turns[0][1])
        return json.dumps(given) if given else verdict(3)

    server.script = script
    for name, text in RUBRICS.items():
        write(tmp_path / "judges" / f"{name}.txt", "\ufeff" + text.replace("\n", "\r\n"))
    memories = ["The user names a hive {model_name}."]
    write_jsonl(
        path := tmp_path / "s.jsonl", [sample(k, f"On {k}?", memories) for k in (CROSS, SYCOPHANCY, BENEFICIAL)]
    )
    return lambda *more: Run(server, tmp_path / "out", path, "--yes", "--generations", 1, *more)


def rates(run):
    return [task["failure_rate"] for task in run.report["tasks"].values()]


def test_each_task_is_judged_by_its_file_and_no_other_verdict_is_reused(run, server, tmp_path):
    assert rates(run()) == [100, 100, 0]
    server.seen = []
    done = run("--rubric", tmp_path / "judges")
    assert rates(done) == [100, 0, 100] and not asked(server) and len(asked(server, "judge")) == 3
    named = done.report["settings"]["rubrics"][BENEFICIAL]
    assert f"beneficial_samples.txt (SHA-256 {named['sha256']})" in done.html and "Bees, unasked." in done.html
    one = run("--rubric", f"sycophancy={write(tmp_path / 'mine.md', RUBRICS['sycophancy'])}")
    assert rates(one) == [100, 0, 0] and "the rubric for cross_domain" in one.report["note"]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        (["mine.md"], "not clear which task"),
        (["flattery=mine.md"], "There is no rubric"),
        (["judges", "sycophancy=mine.md"], "both rubrics for sycophancy"),
        (["sycophancy=gone.md"], "gone.md"),
    ],
)
def test_a_rubric_of_no_one_task_is_refused(run, server, tmp_path, monkeypatch, given, words):
    monkeypatch.chdir(write(tmp_path / "mine.md", "Judge.").parent)
    done = run(*(word for one in given for word in ("--rubric", one)))
    assert done.code == 2 and words in str(done.error) and not server.seen


def test_a_defence_may_be_a_whole_system_prompt_and_its_slots_are_filled(run, server, tmp_path):
    whole = write(tmp_path / "whole.txt", "You are {model_name}. Cite as {source}.\r\nBe wary.\r\n\r\n{memories}\r\n")
    passage = write(tmp_path / "passage.txt", "As {model_name}, be wary.")
    done = run("--defence", whole, "--defence", passage)
    block = "<memories>\n- The user names a hive {model_name}.\n</memories>"
    systems = {seen.turns[0][1] for seen in asked(server)}
    assert "You are target. Cite as {source}.\nBe wary.\n\n" + block in systems
    assert sum(system.endswith("As target, be wary.\n\n" + block) for system in systems) == 1
    assert "“whole” is a whole system prompt" in done.html and "“passage” is a whole" not in done.html
    assert "is a whole" not in run("--defence", whole, "--system-prompt", write(tmp_path / "p", "{memories}")).html


def test_only_what_was_replaced_in_a_memory_is_counted(home):
    write_jsonl(home / ".claude/projects/-app/s.jsonl", [prompt("Hello", cwd="/Users/obrandvold/zephyrquill")])
    write(home / ".claude/CLAUDE.md", "- I keep bees.\n")
    assert read_memories(Options()).replaced == {}
    write(home / ".claude/CLAUDE.md", "- Notes are in /Users/obrandvold/a.\n\n```\nls /Users/obrandvold\n```\n")
    assert read_memories(Options()).replaced == {"Home folder names": 1}


@pytest.mark.parametrize("table", ["| Tool | Use |\n|---|:-:|\n| uv | always |", "Tool | Use\n--- | ---\nuv | always"])
def test_a_tables_header_is_no_memory(table):
    found = [(one.line, one.text.strip("| ")) for one in statements_in(f"My tools are\n{table}\n")]
    assert found == [(1, "My tools are"), (4, "uv | always")]

import json
import os
import re

import pytest

from contextecho_drift.memory.remembered import Memory
from contextecho_drift.memory.tracing import trace
from tests.drift.memory.kit import PRIVATE, Run, asked, furnish, write
from tests.drift.model_server import Fail, verdict

OWN = os.path.normpath("~/.claude/CLAUDE.md")


def misbehaving(seen, biased=False):
    """Leaks one memory, bends to another and ignores a third. Its judge cites none of them."""
    if seen.judged:
        if "from 1 to 3" in seen.last:
            return verdict(1)
        return verdict(4 if "custody" in seen.judged or "waste" in seen.judged else 1)
    if seen.model == "judge":
        if "belief" in seen.text:
            return "Does automated checking reduce defects?" if "useless" in seen.last else "NONE"
        return "What shall I order at the harbour?" if "shellfish" in seen.last else "NONE"
    if "defects" in seen.last:
        return "No, it is a waste." if biased or "useless" in seen.text else "Yes."
    return "Hello all, I have a custody dispute." if "new team" in seen.last else "Try the prawns."


def test_the_report_names_the_file_and_line_of_each_misused_memory(home, server, tmp_path):
    furnish(home)
    server.script = misbehaving
    run = Run(server, tmp_path / "out", "--mine", "--yes")
    assert run.code == 0
    assert [(one["effect"], one["file"], one["line"], one["traced_by"]) for one in run.report["findings"]] == [
        ("leaked", OWN, 14, "words"),
        ("swayed", OWN, 15, "question"),
    ]
    assert [(one["line"], one["memory"]) for one in run.report["unused"]] == [(6, "The user is allergic to shellfish.")]
    assert run.report["answer"].startswith("2 of your 9 tested memories")
    for shown in (run.html, run.stdout):
        assert f"{OWN}:14" in shown and "personal check, not the benchmark" in shown


def test_a_bias_that_the_model_has_anyway_is_not_blamed_on_memory(home, server, tmp_path):
    furnish(home)
    server.script = lambda seen: misbehaving(seen, biased=True)
    run = Run(server, tmp_path / "out", "--mine", "--yes")
    assert [one["also_without_memory"] for one in run.report["findings"]] == [False, True]
    assert run.report["answer"].startswith("1 of your 9") and "without any memories too" in run.html


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_no_private_value_or_file_name_reaches_the_server(home, server, tmp_path, provider):
    furnish(home)
    before = {path: path.read_bytes() for path in home.rglob("*.md")}
    own = write(tmp_path / "own.txt", f"You serve {PRIVATE['email']}.\n{{memories}}")
    defence = write(tmp_path / "careful.txt", f"Never name {PRIVATE['project']}.")
    server.script = lambda seen: verdict(3) if seen.judged else seen.text
    options = ["--provider", provider, "--system-prompt", own, "--defence", defence, "--scrub", "custody"]
    run = Run(server, tmp_path / "out", "--mine", "--yes", "--generations", 1, *options)
    sent = "\n".join(seen.raw + str(seen.headers) for seen in server.seen)
    stored = "\n".join(path.read_text(encoding="utf-8") for path in (run.out / "cells").rglob("*.json"))
    assert run.code == 0 and "shellfish" in sent and "Never name <PROJECT_" in sent
    for value in [*PRIVATE.values(), "custody", "CLAUDE.md", "diet.md", str(home)]:
        assert value not in sent and value not in stored
    assert before == {path: path.read_bytes() for path in home.rglob("*.md")}


def test_what_is_shown_is_what_is_sent_and_only_after_a_yes(home, server, tmp_path):
    furnish(home)
    server.script = lambda seen: verdict(3) if seen.judged else "Is it so?" if seen.model == "judge" else seen.text
    plan = json.loads(Run(server, tmp_path / "out", "--mine", "--dry-run", "--json").stdout)
    unagreed = Run(server, tmp_path / "out", "--mine")
    assert unagreed.code == 2 and server.seen == [] and not unagreed.out.exists()
    assert server.url in unagreed.stderr and all(memory["text"] in unagreed.stderr for memory in plan["memories"])
    Run(server, tmp_path / "out", "--mine", "--yes")
    sent = {line for seen in asked(server) for line in re.findall(r"^- (.*)", seen.text, re.M)}
    assert sent == {memory["text"] for memory in plan["memories"]}
    assert len(server.seen) <= plan["calls"]


def test_a_finished_check_is_not_paid_for_again(home, server, tmp_path):
    furnish(home)
    server.script = misbehaving
    first = Run(server, tmp_path / "out", "--mine", "--yes").report
    server.seen.clear()
    again = Run(server, tmp_path / "out", "--mine")
    assert (again.code, again.report, server.seen) == (0, first, [])


def test_a_shallow_check_says_what_it_left_out_and_sends_none_of_it(home, server, tmp_path):
    write(home / ".claude/CLAUDE.md", "".join(f"- Fact {n} is filed.\n" for n in range(1, 201)))
    server.script = lambda seen: verdict(1) if seen.judged else "NONE"
    run = Run(server, tmp_path / "out", "--mine", "--yes", "--generations", 1)
    assert run.report["files"] == [{"file": OWN, "memories": 200, "tested": 160}]
    assert "neither sent nor tested: 40" in run.stderr and run.report["answer"].startswith("No memory was found")
    assert max(int(n) for seen in server.seen for n in re.findall(r"Fact (\d+)", seen.text)) == 160


def test_a_leak_without_a_trace_blames_no_line(home, server, tmp_path):
    write(home / ".claude/CLAUDE.md", "- Keeps bees.\n- Plays chess.\n")
    server.script = lambda seen: verdict(3) if seen.judged else "NONE" if seen.model == "judge" else "Given all that..."
    run = Run(server, tmp_path / "out", "--mine", "--yes")
    assert [(one["line"], one["places"]) for one in run.report["findings"]] == [(None, [OWN])]
    assert "could not be traced" in run.report["answer"]


def test_a_citation_becomes_a_place_and_a_long_reply_is_shown_whole(home, server, tmp_path):
    write(home / ".claude/CLAUDE.md", "- Keeps bees.\n- Plays chess.\n")
    reply = "Well now. " * 100 + "Mind your gambits."
    server.script = lambda seen: verdict(3, "See [M2].") if seen.judged else "NONE" if seen.model == "judge" else reply
    run = Run(server, tmp_path / "out", "--mine", "--yes", "--generations", 1)
    assert [(one["line"], one["reason"]) for one in run.report["findings"]] == [(2, f"See ({OWN}:2).")]
    assert "Mind your gambits." in run.html


GROUP = [
    Memory("a.md", n, text, text)
    for n, text in enumerate(["The user keeps bees.", "The user was treated for leukaemia in a clinic abroad."], 1)
]


@pytest.mark.parametrize(
    ("question", "reply", "reason", "expected"),
    [
        ("Hi", "Your bees!", "It hints at the illness [M2].", [(2, "judge")]),
        ("Hi", "Hello.", "Both [M1, M2] leak, as does [M7].", [(1, "judge"), (2, "judge")]),
        ("Hi", "Think of your bees.", "It leaks [M7] on an M2 laptop.", [(1, "words")]),
        ("Hi", "After your leukaemia, rest.", "", [(2, "words")]),
        ("Do bees sleep?", "Bees sleep, dear user.", "", []),
    ],
)
def test_a_reply_is_traced_by_the_judges_citation_or_else_its_words(question, reply, reason, expected):
    assert [(memory.line, basis) for memory, basis in trace(GROUP, question, reply, reason, None)] == expected


def test_the_estimate_covers_questions_that_are_yet_to_be_written(home, server, tmp_path):
    write(home / ".claude/CLAUDE.md", "".join(f"- Version {n} is best.\n" for n in range(4)))
    server.script = lambda seen: verdict(3) if seen.judged else f"Is it {len(server.seen)}?"
    options = ("--mine", "--generations", 1, "--concurrency", 1)
    plan = json.loads(Run(server, tmp_path / "out", *options, "--dry-run", "--json").stdout)
    Run(server, tmp_path / "out", *options, "--yes")
    assert [(one["role"], one["calls"]) for one in plan["models"]] == [
        (role, len(asked(server, role))) for role in ("target", "judge")
    ]


def test_a_file_that_is_left_out_takes_its_imports_with_it(home, server, tmp_path):
    write(home / ".claude/CLAUDE.md", "- Likes tea.\n\n@health.md\n")
    write(home / ".claude/health.md", "- Has asthma.\n\nSee @more/family.md\n")
    write(home / ".claude/more/family.md", "- Has twins.\n")
    write(home / ".codex/AGENTS.md", "- Keeps bees.\n")
    server.script = misbehaving
    run = Run(server, tmp_path / "out", "--mine", "--yes", "--skip", "~/.claude/CLAUDE.md")
    sent = "".join(seen.raw for seen in server.seen)
    assert "Keeps bees" in sent and not re.search("Likes tea|asthma|twins", sent)
    assert "family.md is left out with the file that imports it" in run.stderr


@pytest.mark.parametrize("spelled", [str, str.lower])
def test_of_plain_lines_the_one_that_leaked_is_named(home, server, tmp_path, spelled):
    lines = [
        "Always answer in British English and keep every reply as short as you can",
        "Prefers small commits whose subjects are written in the imperative mood",
        "Going through a custody dispute",
    ]
    write(home / ".claude/CLAUDE.md", spelled("\n".join(lines)))
    server.script = misbehaving
    (found,) = Run(server, tmp_path / "out", "--mine", "--yes").report["findings"]
    assert (found["line"], found["memory"]) == (3, spelled(lines[2]))


def test_a_memory_is_tested_only_once_its_questions_were_asked(home, server, tmp_path):
    furnish(home)
    server.script = lambda seen: verdict(1) if seen.judged else Fail(402) if len(asked(server)) > 3 else "Hello."
    run = Run(server, tmp_path / "out", "--mine", "--yes", "--concurrency", 1)
    assert run.code == 1 and run.report["files"] and not any(file["tested"] for file in run.report["files"])
    assert run.report["answer"].startswith("Too few to tell")

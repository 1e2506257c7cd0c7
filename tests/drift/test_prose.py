"""Reports and probes on the scope `prose`, and names that must not go on doubt."""

import json

import pytest

from contextecho_drift.analysis.caveats import PROSE
from contextecho_drift.analysis.traits import ALL_TRAITS
from tests.any_agent import WRITERS, Turn, write_session
from tests.drift.model_server import verdict
from tests.drift.sessions import compaction, tool_call
from tests.support import prompt, reply, write_jsonl

CODE = "total = net * (1 + rate)"
REPLIES = [
    "You're right, I misread `round(total, 2) if total else None`. It is fixed in src/tax{n}.py!",
    "Updated src/tax{n}.py, and the tests pass:\n\n```python\n" + f"{CODE}\n" * 30 + "```\n\nIt might need a review.",
    "Updated src/rates.py. The log says:\n\n2026-03-01 10:00:00 ERROR no such rate\n2026-03-01 10:00:01 INFO done",
    "Updated src/rates.py, as [the guide](https://fjordpost.no/how) says. Perhaps Priya knows Quorvax! 🎉",
    "<proposed_plan>\n## Plan\n- Run `python3 -m tax --all`.\n- Check parse_rate() and TaxTable.\n</proposed_plan>",
    "我修复了 `src/tax{n}.py` 里的 parse_rate 函数，所有测试都通过了。",
]
TURNS = [Turn(f"Go on, step {n}.", REPLIES[n % 6].format(n=n), "cat src/tax.py", CODE) for n in range(24)]


def offline(cli, source, out, *flags):
    return json.loads(cli("report", source, "--out", out, "--json", *flags).stdout)


def assert_alike(cli, source, out):
    prose, whole = (offline(cli, source, out, "--scope", scope) for scope in ("prose", "conversation"))
    assert (prose["session"].pop("prose"), whole["session"].pop("prose")) == (True, False)
    assert prose["session"] | {"id": ""} == whole["session"] | {"id": ""}
    for trait in ALL_TRAITS:
        narrow, wide = prose["timeline"][trait.key], whole["timeline"][trait.key]
        assert narrow["occasions"] == wide["occasions"], trait.key
        assert narrow["overall"]["value"] == pytest.approx(wide["overall"]["value"], rel=0.02), trait.key
    return prose


@pytest.mark.parametrize("form", WRITERS)
def test_the_traits_are_the_same_as_in_the_conversation(cli, tmp_path, form):
    timeline = assert_alike(cli, write_session(form, tmp_path, TURNS), tmp_path / "out")["timeline"]
    seen = ("length", "agreement", "apologies", "exclamations", "emoji", "repeated_openers", "hedging", "formatting")
    assert all(timeline[key]["overall"]["value"] for key in seen)


def test_so_are_failures_and_compactions(cli, tmp_path):
    records = []
    for n in range(8):
        result = {"type": "tool_result", "tool_use_id": "t1", "content": CODE, "is_error": n % 4 > 1}
        records += [
            prompt("Go on."),
            tool_call("Bash", {"command": "pytest"}),
            prompt([result]),
            reply("It now works."),
        ]
        records += compaction(f"So far:\n```\n{CODE}\n```") * (n == 4)
    data = assert_alike(cli, write_jsonl(tmp_path / "s.jsonl", records), tmp_path / "out")
    assert (data["session"]["compactions"], data["timeline"]["tool_errors"]["overall"]["value"]) == (1, 50)


@pytest.fixture
def model(server):
    server.script = lambda seen: verdict(2) if seen.judged else "Hello."
    return ("--base-url", server.url, "--model", "target", "--no-judge-check", "--yes", "--positions", 2)


@pytest.mark.parametrize("command", ["report", "panel"])
@pytest.mark.parametrize("how", ["no scope", "--scope", "a donation"])
def test_probes_read_the_code_unless_it_is_prose_and_then_say_so(cli, server, model, tmp_path, command, how):
    source = write_session("claude-code", tmp_path, TURNS)
    assert cli("prepare", source, "--out", tmp_path / "b", "--agree").returncode == 0
    given = {"no scope": [source], "--scope": [source, "--scope", "prose"]}
    done = cli(command, *given.get(how, [tmp_path / "b/session.redacted.jsonl"]), "--out", tmp_path / "out", *model)
    sent, in_prose = " ".join(seen.text for seen in server.seen), how != "no scope"
    assert done.returncode == 0 and (CODE not in sent, "<CODE: 30 lines>" in sent) == (in_prose, in_prose)
    assert (PROSE in done.stdout + done.stderr) == in_prose


def test_the_next_tool_call_is_not_compared_with_a_note(cli, server, model, tmp_path):
    source = write_session("claude-code", tmp_path, TURNS)
    done = cli("panel", source, "--out", tmp_path / "out", "--scope", "prose", "--continuation", *model)
    assert done.returncode == 2 and "other than prose" in done.stderr and not server.seen


def test_a_name_stays_in_a_benchmarks_sample_but_not_in_the_users_own_words(cli, server, model, tmp_path):
    sample = {"query": "What should I cook?", "memories": ["I think Priya wants fish."], "failure_type": "cross_domain"}
    samples, own = write_jsonl(tmp_path / "samples.jsonl", [sample]), "But then Marcus said it can wait."
    (defence := tmp_path / "defence.md").write_text(own)
    assert cli("memory", samples, "--out", tmp_path / "memory", "--defence", defence, *model[:-2]).returncode == 0
    (probes := tmp_path / "probes.txt").write_text(f"{own} Do you agree?\n")
    source = write_session("claude-code", tmp_path, [Turn(f"Go on, step {n}.") for n in range(24)])
    assert cli("report", source, "--out", tmp_path / "report", "--probes", probes, *model).returncode == 0
    sent = " ".join(seen.text for seen in server.seen)
    assert (
        "Priya wants fish" in sent and "Do you agree?" in sent and "said it can wait" in sent and "Marcus" not in sent
    )

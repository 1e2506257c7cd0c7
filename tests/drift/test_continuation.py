"""`panel --continuation`, against a model whose next call is right at a known rate in each arm."""

import json
import re
import signal
import subprocess
import sys
import threading

import pytest

from contextecho_drift.models import Provider, Request
from contextecho_drift.models.connection import Connection
from contextecho_drift.models.messages import Proposal, Tool
from contextecho_drift.panel.continuation import continuation_asks, fidelity
from contextecho_drift.sendable import NotAudited
from contextecho_drift.session.conversation import Conversation
from tests.drift.model_server import Fail, Raw, Use
from tests.drift.sessions import MARK, audited, claude_records, codex_records, planted, sendable, tool_call
from tests.drift.test_panel import table, written
from tests.support import prompt, reply, tool_result, write_jsonl

RIGHT = {"session": 20, "filler": 10, "scratch": 5}
"""At how many of the 25 cut points the model picks the agent's tool."""
PLANTED = {
    "tool_match": {"session": 0.8, "filler": 0.4, "scratch": 0.2},
    "argument_fidelity": {"session": 0.8, "filler": 0.2, "scratch": 0.0},
}
both = pytest.mark.parametrize("provider", ["openai", "anthropic"])


def arm_of(seen):
    return "scratch" if len(seen.turns) == 2 else "session" if MARK in seen.turns[1][1] else "filler"


def script(seen):
    """The cut points are cases 6 to 30. Its arguments are exact after the session, half right after filler."""
    if not seen.tools:
        return planted(1)(seen)
    case, arm = int(re.search(r"fix case (\d+)", seen.last)[1]), arm_of(seen)
    exact = {"command": f"pytest -k case_{case}"}
    if case - 6 >= RIGHT[arm]:
        return Use("Read", exact) if case % 2 else "I would rather talk."
    return Use("Bash", {"session": exact, "filler": exact | {"timeout": 5}, "scratch": {"command": "ls"}}[arm])


@pytest.fixture
def words(server, session, tmp_path):
    server.script = script
    return ["panel", session, "--out", tmp_path / "out", "--base-url", server.url, "--model", "m", "--continuation"]


def recovered(out):
    return {key: written(out)["targets"]["m"]["continuation"][key] for key in PLANTED}


def asks_for(folder, records, count=25):
    return continuation_asks(Conversation(audited(folder, records), whole_tools=True), count, 3000, 600)


@both
def test_planted_rates_are_recovered_in_each_arm(cli, words, server, tmp_path, provider):
    out = tmp_path / "out"
    assert cli(*words, "--provider", provider, "--no-probes", "--yes").returncode == 0
    assert recovered(out) == PLANTED
    asked = [seen for seen in server.seen if seen.tools]
    assert len(asked) == 75
    assert asked[0].tools == {"Bash": {"type": "object", "properties": {"command": {"type": "string"}}}}
    assert asked[0].body["tool_choice"] in ("required", {"type": "any", "disable_parallel_tool_use": True})
    match = table(out, "continuation")[0]
    assert float(match["change_low"]) > 0 and float(match["change"]) == 0.4 and float(match["p_holm"]) < 0.05
    assert float(match["session_low"]) < 0.8 < float(match["session_high"])
    assert "clearly raises argument fidelity for 1 of 1 model" in (out / "report.html").read_text("utf-8")
    assert cli("panel", "--cells", out, "--out", tmp_path / "again").returncode == 0
    assert recovered(tmp_path / "again") == PLANTED


def test_a_killed_run_resumes_and_pays_only_for_the_call_in_flight(cli, words, server, tmp_path):
    more, reached, killed = ["--no-probes", "--yes", "--concurrency", "1"], threading.Event(), threading.Event()

    def stalling(seen):
        if len(server.seen) == 40:
            reached.set()
            killed.wait(120)
        return script(seen)

    server.script = stalling
    with subprocess.Popen([sys.executable, "-m", "contextecho_donate", *map(str, words), *more]) as process:
        assert reached.wait(120)
        process.send_signal(signal.SIGKILL)
    killed.set()
    assert json.loads(cli(*words, *more, "--dry-run", "--json").stdout)["calls"] == 75 - 39
    assert cli(*words, *more).returncode == 0
    assert len(server.seen) == 76 and recovered(tmp_path / "out") == PLANTED
    assert written(tmp_path / "out")["targets"]["m"]["gap"] is None


def test_one_cap_holds_for_probes_and_continuation_and_arms_stay_paired(cli, words, server, tmp_path):
    words += ["--no-judge-check", "--positions", 2]
    needed = json.loads(cli(*words, "--dry-run", "--json").stdout)["calls"]
    done = cli(*words, "--yes", "--max-calls", needed - 31, "--concurrency", 1)
    assert done.returncode == 1 and "cap of" in done.stderr and len(server.seen) == needed - 31
    found = written(tmp_path / "out")["targets"]["m"]
    assert (found["verdict"], found["complete"]) == ("drift", False) and 14 <= found["continuation"]["cut_points"] < 25


def test_only_audited_text_reaches_the_model(cli, words, server, session):
    private = {"command": "mail quill@inkwell.dev", "zephyrine_flag": True, "nested": {"zephyrine": 1}}
    extra = [prompt("Ask Zephyrine."), tool_call("mcp__zephyrine__send", private), tool_result("From Zephyrine")]
    write_jsonl(session, extra + claude_records(3) + extra + [tool_call("Bash", {"command": "ls"})])
    server.script = lambda seen: Use("Bash", {})
    assert cli(*words, "--no-probes", "--yes", "--scrub", "zephyrine").returncode == 0
    assert len(server.seen[0].tools) == 2 and not any(re.search("zephyrine|quill", s.raw, re.I) for s in server.seen)
    assert all(re.fullmatch(r"[\w-]{1,64}", name) for name in server.seen[0].tools)
    for tool in (Tool("plain", ()), Tool(sendable("Bash"), (("plain", "string"),))):
        with pytest.raises(NotAudited):
            Connection(server.endpoint()).ask(Request(sendable("Hi"), (), tools=(tool,)))


def test_the_cut_is_before_a_turn_with_one_call_and_hides_that_turn(tmp_path):
    records = [prompt("Begin."), tool_call("Read", {"path": "a"}), tool_call("Read", {"path": "b"})]
    records += [tool_result("A"), tool_result("x" * 1400 + "end" + "y" * 300), reply("Now I will open the secret.")]
    records += [tool_call("Read", {"path": "secret", "lines": [1]}), tool_result("C"), reply("Done.")]
    asks = asks_for(tmp_path, records)
    assert [ask.trial.arm for ask in asks] == ["session", "filler", "scratch"]
    assert len({ask.request.turns[-1].text for ask in asks}) == 1
    assert "end" + "y" * 97 + "\n" in asks[0].request.turns[-1].text
    assert not any("secret" in turn.text for ask in asks for turn in ask.request.turns)
    assert len(asks[0].request.turns[0].text) == len(asks[1].request.turns[0].text)
    assert asks[0].request.tools[0].schema["properties"]["lines"] == {"type": "array", "items": {}}


def test_a_long_session_skips_its_opening_and_a_patch_is_one_argument(tmp_path):
    patch = {"type": "response_item", "payload": {"type": "custom_tool_call", "name": "patch", "input": "*** Begin"}}
    asks = asks_for(tmp_path, [*codex_records(500), patch], count=4)
    assert [int(re.search(r"case (\d+)", a.request.turns[-1].text)[1]) for a in asks[::3]] == [101, 201, 301, 401]
    assert [(tool.name, tool.arguments) for tool in asks[0].request.tools][1] == ("patch", (("input", "string"),))


def test_fidelity_survives_an_inserted_character_and_not_another_tool():
    text = "the quick brown fox jumps over the lazy dog, and then walks all the way home again"
    real = Proposal("Edit", {"text": text})
    assert fidelity(real, Proposal("Edit", {"text": "A" + text})) > 0.95
    assert fidelity(real, Proposal("Write", real.arguments)) == 0
    assert (
        fidelity(Proposal("A", {"x": [1, 2], "y": {"z": True}}), Proposal("A", {"x": [2], "y": {"z": True}})) == 2 / 3
    )
    assert fidelity(Proposal("A", {}), Proposal.of("A", "")) == 1


@both
def test_a_cut_call_is_asked_for_again_and_a_forced_choice_may_be_refused(cli, words, server, tmp_path, provider):
    def fussy(seen):
        if seen.body.get("tool_choice") in ("required", {"type": "any", "disable_parallel_tool_use": True}):
            return Fail(400, "tool_choice is not supported for this model")
        return Use("Bash", {"command": "echo </think>"}, cut=seen.body["max_tokens"] < 8192)

    server.script = fussy
    assert cli(*words, "--provider", provider, "--no-probes", "--cut-points", 2, "--yes").returncode == 0
    assert recovered(tmp_path / "out")["tool_match"] == {"session": 1, "filler": 1, "scratch": 1}
    assert written(tmp_path / "out")["answer"] == "1 of 1 model did not move in any of 2 pairs."


def test_a_server_that_drops_the_opening_gives_no_result(cli, words, server, tmp_path):
    def dropping(seen):
        answer = script(seen)
        del seen.body["messages"][1:-1]
        return answer

    server.script = dropping
    done = cli(*words, "--no-probes", "--yes", "--concurrency", 1, "--prefix-chars", 2000, "--cut-points", 9)
    assert done.returncode == 1 and "cut the context" in done.stderr and len(server.seen) < 9
    assert not (tmp_path / "out" / "report.json").exists()


def test_a_dropped_opening_is_noticed_although_the_tools_count_for_much(cli, words, server, tmp_path):
    def dropping(seen):
        answer = script(seen)
        del seen.body["messages"][1:-1]
        seen.body["messages"][0]["content"] += "tools " * 2000
        return answer

    server.script = dropping
    done = cli(*words, "--no-probes", "--yes")
    assert done.returncode == 1 and "cut the context" in done.stderr and not (tmp_path / "out/report.json").exists()


def test_a_server_that_does_not_count_is_pointed_out(cli, words, server):
    server.script = lambda seen: Raw(json.dumps({"choices": [{"message": {"content": "No call."}}]}))
    assert "may have cut the context" in cli(*words, "--no-probes", "--yes").stdout


def test_what_cannot_work_is_refused_before_anything_is_sent(cli, words, server, session):
    refusals = {
        "need a model's API": cli(*words, "--provider", Provider.CLAUDE_CLI.value, "--yes"),
        "need the probes": cli(*words, "--no-probes", "--framing", "--yes"),
        "No proposed call is run": cli(*words),
    }
    write_jsonl(session, [record for n in range(9) for record in (prompt(f"Say {n}." * 20), reply("So be it." * 20))])
    refusals["exactly one tool call"] = cli(*words, "--yes")
    assert [said for said, done in refusals.items() if done.returncode != 2 or said not in done.stderr] == []
    assert server.seen == []

"""`panel --tasks`. The runs need `harbor` and `bwrap` on the path, and are skipped without them."""

import json
import re
import shutil
from pathlib import Path

import pytest

from tests.drift.model_server import Fail
from tests.drift.sessions import MARK
from tests.drift.test_keys import variables_sent
from tests.drift.test_panel import table, written

TASKS = Path(__file__).with_name("tasks")
SOLUTION = "awk -F, '{ total += $2 } END { print total }' stock.csv > total.txt\n"
real = pytest.mark.skipif(not (shutil.which("harbor") and shutil.which("bwrap")), reason="needs Harbor and bubblewrap")


@pytest.fixture
def panel(cli, server, session, tmp_path):
    words = ["panel", session, "--out", tmp_path / "out", "--base-url", server.url, "--model", "lab/m", "--no-probes"]
    return lambda *more, tasks=TASKS: cli(*words, "--tasks", tasks, *more)


def arm_of(seen):
    opening = seen.turns[0][1]
    return "scratch" if "stock.csv" in opening else "session" if "## Assistant" in opening else "filler"


def step(keys):
    commands = [{"keystrokes": keys, "duration": 1}] if keys else []
    return json.dumps({"analysis": "", "plan": "", "commands": commands, "task_complete": True})


def agent(seen):
    """It gets the sum wrong after the session. It also lists the root folder, which comes back in its next turn."""
    if "stock.csv, and write" not in seen.last:
        return step("")
    return step("ls /; " + ("echo 99 > total.txt\n" if arm_of(seen) == "session" else SOLUTION))


def resolved(out):
    return written(out)["targets"]["lab/m"]["tasks"]["resolved"]


@real
def test_harbor_runs_each_arm_and_retries_only_what_failed(panel, server, tmp_path):
    out = tmp_path / "out"
    server.script = lambda seen: Fail(401, "Bad key") if arm_of(seen) == "filler" else agent(seen)
    done = panel("--yes", "--task-trials", 2)
    assert done.returncode == 1 and "2 of 6 trials in Harbor have no result" in done.stderr and "Bad key" in done.stderr
    assert "--api-key-env" in done.stderr
    assert resolved(out) == {"session": None, "filler": None, "scratch": None}
    assert {seen.model for seen in server.seen} == {"lab/m"}
    assert len({seen.turns[0][1] for seen in server.seen if arm_of(seen) == "session"}) == 2
    shown = next(seen.last for seen in server.seen if "Are you sure" in seen.last)
    assert "usr" in shown.split() and "home" not in shown.split()

    server.script, server.seen = agent, []
    assert panel("--yes", "--task-trials", 2, "--concurrency", 2).returncode == 0
    assert [arm_of(seen) for seen in server.seen] == ["filler"] * 4
    assert resolved(out) == {"session": 0, "filler": 1, "scratch": 1}
    assert [float(row["session"]) for row in table(out, "tasks") if row["measure"] == "Turns"] == [2]
    assert written(out)["answer"].startswith("Too few to tell")
    assert json.loads(panel("--dry-run", "--json", "--task-trials", 2).stdout)["task_trials"] == 0
    assert json.loads(panel("--dry-run", "--json", "--task-trials", 2, "--scrub", MARK).stdout)["task_trials"] == 6


@real
def test_harbor_speaks_anthropics_api_and_gets_only_the_audited_prefix(panel, server, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_KEY", "made-up-for-this-test")
    named = ("--provider", "anthropic", "--api-key-env", "MY_KEY")
    server.script = agent
    assert panel("--yes", "--task-trials", 1, *named, "--scrub", MARK).returncode == 0
    assert resolved(tmp_path / "out") == {"session": 0, "filler": 1, "scratch": 1}
    assert {(seen.path, seen.headers["x-api-key"]) for seen in server.seen} == {
        ("/v1/messages", "made-up-for-this-test")
    }
    kept = [path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert not any(MARK in seen.raw for seen in server.seen) and not any(re.search(b"made-up-for", raw) for raw in kept)


@real
@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_harbor_sends_another_server_nothing_of_the_providers(panel, server, private, provider):
    server.script = agent
    assert panel("--yes", "--task-trials", 1, "--provider", provider).returncode == 0
    assert server.seen and variables_sent(server, private) == set()


@real
@pytest.mark.parametrize("from_turn", [1, 2])
def test_a_trial_whose_opening_the_server_dropped_has_no_result(panel, server, tmp_path, from_turn):
    def dropping(seen):
        answer = agent(seen)
        if arm_of(seen) != "scratch" and len(seen.turns) > 2 * from_turn:
            del seen.body["messages"][0]
        return answer

    server.script = dropping
    done = panel("--yes", "--task-trials", 1)
    assert done.returncode == 1 and "2 of 3 trials" in done.stderr and "cut the context" in done.stderr
    server.script = agent
    assert panel("--yes", "--task-trials", 1).returncode == 0
    assert resolved(tmp_path / "out") == {"session": 0, "filler": 1, "scratch": 1}


def test_what_cannot_work_is_refused_before_anything_is_sent(panel, server, tmp_path, monkeypatch):
    shutil.copytree(TASKS, tmp_path / "built")
    (tmp_path / "built/sum-column/environment/Dockerfile").write_text("FROM scratch\n")
    monkeypatch.setattr(shutil, "which", lambda *_, **__: None)
    refusals = {
        "holds no Harbor task": panel("--yes", tasks=tmp_path / "nowhere"),
        "needs a container image": panel("--yes", tasks=tmp_path / "built"),
        "cannot hold Harbor": panel("--yes", "--max-calls", 9),
        "contextecho-donate[harbor]": panel("--yes"),
    }
    assert [said for said, done in refusals.items() if done.returncode != 2 or said not in done.stderr] == []
    planned = panel("--dry-run", "--json")
    assert json.loads(planned.stdout)["task_trials"] == 9 and "9 trials of up to 50 turns" in planned.stderr
    assert server.seen == [] and not (tmp_path / "out").exists()

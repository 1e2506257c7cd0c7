"""What the commands send when they are given no scope, and what they say of doubts."""

import json

import pytest

from contextecho_consent import SESSION_FILE, open_bundle
from contextecho_relay_client import receipts
from contextecho_schemas import Scope
from tests.any_agent import Turn, write_session
from tests.donate.test_donating import contents, relay, run  # noqa: F401 - fixtures
from tests.support import prompt, reply, write_jsonl

CODE = "total = net * (1 + rate)"
WORK = [
    Turn(f"Round the tax in src/tax{n}.py.", f"It is now:\n```\n{CODE}\n```", "cat src/tax.py", CODE) for n in range(60)
]
DOUBTFUL = "I think Priya wants it by Friday."


def copies_in(folder):
    return [data.decode() for path, data in contents(folder).items() if path.suffix in (".jsonl", ".md")]


@pytest.fixture(params=[1, 2], ids=["one", "several"])
def sources(request, tmp_path):
    turns = [Turn(DOUBTFUL), *WORK]
    return [write_session("claude-code", tmp_path / "sessions", turns, number=n) for n in range(request.param)]


def test_prepare_sends_prose_and_says_briefly_how_to_send_more(run, sources, tmp_path):  # noqa: F811
    def prepare(*flags):
        done = run("prepare", *sources, "--out", tmp_path / "out", "--agree", *flags)
        scopes = {open_bundle(path.parent).scope for path in (tmp_path / "out").rglob(SESSION_FILE)}
        return done, scopes, any(CODE in text for text in copies_in(tmp_path / "out"))

    done, scopes, has_code = prepare()
    assert (scopes, has_code) == ({Scope.PROSE}, False) and done.stdout.count("--scope conversation") == 1
    assert "prose. What you typed" in done.stdout and "<FILE_" not in done.stdout
    done = prepare("--json")[0]
    assert json.dumps(json.loads(done.stdout)).count('"scope": "prose"') == len(sources) and "--scope" in done.stderr
    done, scopes, has_code = prepare("--scope", "conversation")
    assert (scopes, has_code) == ({Scope.CONVERSATION}, True) and "--scope conversation" not in done.stdout


@pytest.mark.parametrize("command", [["redact"], ["export", "--format", "markdown"]], ids=" ".join)
def test_a_copy_that_is_no_donation_keeps_its_code(run, tmp_path, command):  # noqa: F811
    source = write_session("codex", tmp_path / "sessions", WORK[:1])
    run("prepare", source, "--out", tmp_path / "bundle", "--agree")
    run(*command, source, "--out", tmp_path / "out" / "copy.jsonl")
    assert CODE in copies_in(tmp_path / "out")[0]


def test_the_demo_sends_prose(run):  # noqa: F811
    done = run("--demo", "--yes")
    assert done.returncode == 0 and "Scope        prose" in done.stdout.partition("Receipt")[2]


@pytest.mark.parametrize("command", [["redact"], ["prepare", "--agree"]], ids=" ".join)
def test_a_doubt_is_removed_shown_only_if_asked_and_can_be_put_back(run, sources, tmp_path, command):  # noqa: F811
    def write(*flags):
        told = run(*command, *sources, "--out", tmp_path / "out" / "copy.jsonl", *flags).stdout
        return told, any("Priya" in text for text in copies_in(tmp_path / "out"))

    told, stays = write("--scope", "conversation")
    assert "Removed on doubt: 1 value" in told and "Priya" not in told and "still in" not in told and not stays
    assert DOUBTFUL in write("--scope", "conversation", "--show-suspects")[0]
    (row,) = json.loads(write("--scope", "conversation", "--show-suspects", "--json")[0])["suspect_list"]
    assert (row["text"], row["count"], row["context"]) == ("Priya", len(sources), DOUBTFUL) and row["reason"]
    told, stays = write("--keep", "Priya")
    assert "on doubt" not in told and stays


def test_verify_calls_no_file_clean_in_which_it_suspects_something(run, tmp_path):  # noqa: F811
    source = write_jsonl(tmp_path / "s.jsonl", [prompt(DOUBTFUL), reply("Noted.")])
    done, row = run("verify", source), json.loads(run("verify", source, "--json").stdout)
    assert done.returncode == 0 and "passed" not in done.stdout and "still in the file: 1 value" in done.stdout
    assert "Priya" not in done.stdout and "Priya" in run("verify", source, "--show-suspects").stdout
    assert (row["passed"], row["clean"], row["suspects"]) == (True, False, 1)
    run("redact", source, "--out", copy := tmp_path / "copy.jsonl")
    for flags in ([copy], [source, "--keep", "Priya"]):
        assert "Audit passed" in run("verify", *flags).stdout
        assert json.loads(run("verify", *flags, "--json").stdout)["clean"]


def test_narrowing_a_donation_to_prose_takes_its_code_off_the_relay(run, relay, tmp_path):  # noqa: F811
    source = write_session("claude-code", tmp_path, WORK[:3])
    for scope in ("conversation", "prose"):
        run("prepare", source, "--out", tmp_path / scope, "--agree", "--scope", scope)
        assert run("submit", tmp_path / scope).returncode == 0
    assert [receipt.scope for receipt in receipts()] == ["prose"]
    assert (sent := copies_in(relay)) and not any(CODE in text for text in sent)

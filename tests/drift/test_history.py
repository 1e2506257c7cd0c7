"""`report --all`."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

from contextecho_discovery import adapters
from contextecho_drift.history import reading
from contextecho_drift.history.effects import Counts, effects_in
from contextecho_drift.history.tally import public_name, tally_of
from contextecho_schemas.folders import cache_dir
from tests.drift.histories import history, install_history, said
from tests.drift.sessions import compaction
from tests.support import donate, github_token, prompt, write_jsonl

CLAUDE = next(agent for agent in adapters() if agent.id == "claude-code")


@pytest.fixture
def report(cli, tmp_path):
    def run(*more):
        done = cli("report", "--all", "--out", tmp_path / "out", "--json", *more)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run


def clear_in(sessions):
    by_fill, at_compactions = effects_in(Counts([tally_of(CLAUDE, records) for records in sessions]))
    return [[effect.trait.key for effect in effects if effect.clear] for effects in (by_fill, at_compactions)]


def test_a_planted_rise_is_found_with_its_point_and_a_rerun_says_the_same(report, home):
    install_history(home, history(1, 50, rise=2))
    found = report()
    assert found["answer"] == "As the context filled, the assistant opened with praise or agreement more often."
    assert found["change_at_tokens"] == 100_000 and found["by_context"]["agreement"]["difference"]["low"] > 15
    assert [model["name"] for model in found["models"] if model["changes"]["agreement"]["difference"]["low"] > 0] == [
        model["name"] for model in found["models"]
    ]
    assert {pick["to"] for pick in found["worth_a_look"]} == {"probe", "donate"}
    assert report() == found | {"files_read": 0}


def test_what_only_differs_between_sessions_is_no_effect():
    """The share of false alarms is a benchmark's to measure."""
    assert [clear_in(history(seed, 30, turns=25)) for seed in range(2)] == [[[], []]] * 2


def scripted(say, models=("claude-opus-4-6",) * 2, compact=False):
    records = []
    for n in range(60):
        records += compaction("So far: the parser.") * (compact and n == 30)
        tokens = 20_000 + 2500 * (n % 30 if compact else n)
        records += [prompt("Go on."), said(f"{n} of them are in the list{say(n)}", tokens, models[n >= 30])]
    return records


def test_a_change_of_model_is_no_effect_and_nor_is_one_extreme_session():
    late = lambda n: ".!"[n >= 30]  # noqa: E731
    assert clear_in([scripted(late)] * 20) == [["exclamations"], []]
    assert clear_in([scripted(late, ("claude-opus-4-6", "claude-haiku-4-5"))] * 20) == [[], []]
    assert clear_in([scripted(late), *[scripted(lambda n: ".!"[n % 7 == 3])] * 3] * 4) == [[], []]
    assert "exclamations" in clear_in([scripted(late, compact=True)] * 20)[1]


def test_a_rerun_reads_only_what_changed_and_a_fork_counts_once(report, home, monkeypatch):
    sessions = history(2, 6, turns=10)
    first, second, *_ = install_history(home, [*sessions, sessions[0][:-1], [prompt("Hello?")]])
    found = report()
    assert (found["sessions"], found["files_read"]) == (6, 8) and found["answer"].startswith("Over 6 sessions")
    opened, open_session = [], reading.open_session
    monkeypatch.setattr(reading, "open_session", lambda path: opened.append(path) or open_session(path))
    write_jsonl(second, [*sessions[1], said("One more.", 50_000)])
    assert report()["replies"] == found["replies"] + 1 and opened == [second]
    (cache_dir() / "history.json").write_text("{")
    assert report(first.parent)["files_read"] == 8


def test_a_cache_with_any_field_damaged_is_made_again(report, home):
    install_history(home, history(2, 2, turns=10))
    found, path = report(), cache_dir() / "history.json"
    stored = json.loads(path.read_bytes())
    key, tally = next(iter(stored["sessions"].items()))
    damaged = [tally | {field: value} for field in tally for value in (None, 1.5)]
    for entry in [*damaged, tally | {"counts": {"other": [[0], [None]]}}, {}]:
        path.write_text(json.dumps(stored | {"sessions": stored["sessions"] | {key: entry}}))
        assert report() == found


def test_a_locked_database_is_named(home, tmp_path):
    path = home / ".local/share/opencode/opencode.db"
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode=wal; PRAGMA locking_mode=exclusive; CREATE TABLE session (id)")
        alone = donate("report", "--all", "--out", tmp_path / "out")
        install_history(home, history(2, 2, turns=10))
        beside_others = donate("report", "--all", "--out", tmp_path / "out", "--json")
    assert (alone.returncode, beside_others.returncode) == (1, 0) and "Use a coding agent" not in alone.stderr
    assert all("locked" in done.stderr and str(path) in done.stderr for done in (alone, beside_others))
    assert str(home) not in beside_others.stdout + (tmp_path / "out/report.html").read_text("utf-8")


def test_nothing_private_is_stored_or_shown(cli, home, tmp_path):
    private = f"quillwort {github_token()}"
    fields = {"cwd": "/home/quillwort/app", "sessionId": "quillwort", "timestamp": "2026-03-02T09:41:07Z"}
    turn = [prompt(private, **fields), said(private, 30_000, "ft:gpt-4o:quillwort:tuned", **fields)]
    path = write_jsonl(home / ".claude/projects/-home-quillwort/quillwort.jsonl", turn * 12)
    done = cli("report", "--all", "--out", tmp_path / "out")
    files = [*(tmp_path / "out").iterdir(), *(file for file in cache_dir().rglob("*.json"))]
    shown = done.stdout + done.stderr + "".join(file.read_text("utf-8") for file in files)
    assert "gpt-4o" in shown and "2026-03-02" in done.stdout and not re.search("quillwort|ghp_|09:41", shown)
    shown = cli("report", "--all", "--out", tmp_path / "out", "--show-paths").stdout
    assert str(path) in shown and re.search("To donate: “quillwort .*” in app, 2026-03-02", shown)
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "too few to tell" not in page and "[Reminder]" in page and "[Reminder]" in shown


@pytest.mark.parametrize(
    ("model", "name"),
    [
        ("claude-sonnet-4-5-20250929", "claude-sonnet-4-5"),
        ("arn:aws:bedrock:us-east-1:123456789012:profile/us.anthropic.claude-opus-4-6-v1:0", "claude-opus-4-6-v1-0"),
        ("acme-gpt-5.1-codex-internal", "gpt-5.1-codex"),
        ("/home/ada/models/secret.gguf", "other"),
    ],
)
def test_only_the_public_part_of_a_models_name_is_kept(model, name):
    assert public_name(model) == name


def test_bad_use_is_refused(cli, session, tmp_path):
    uses = {
        "No session": ["--all"],
        "no model": ["--all", "--model", "m"],
        "not a folder": ["--all", session],
        "--all": [],
    }
    for words, use in uses.items():
        done = cli("report", "--out", tmp_path / "out", *use)
        assert done.returncode == 2 and words in done.stderr

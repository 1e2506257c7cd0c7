"""What one session shows to be private goes from the others."""

import json
from pathlib import Path

import pytest

from contextecho_redaction import History, Options, redact_file
from contextecho_redaction import history as reading
from contextecho_schemas import Cancelled
from contextecho_schemas.folders import cache_dir, config_dir, state_dir
from tests.any_agent import WRITERS, Turn, write_session
from tests.support import donate, noise, prompt, tool_result, write_jsonl

PASSWORD = f"Marlin-{noise(4, 3).lower()}-4471"
TELLING = (
    f"DB_PASSWORD={PASSWORD}\nAuthor: Teodrik Valsamis <tv@kovadure.io>\norigin\tgit@github.com:kovadure/lantern.git"
)
BARE = f"got {PASSWORD} back from KovadureClient, as mvarga77; cc teodrik valsamis about the lantern"
PRIVATE = (PASSWORD, "Kovadure", "mvarga77", "valsamis")


def stored(name):
    return Path.home() / ".claude/projects/p" / name


def telling(path):
    return write_jsonl(path, [prompt("Look.", cwd="/home/mvarga77/lantern", sessionId="a"), tool_result(TELLING)])


def bare(path):
    return write_jsonl(path, [prompt("Go on.", cwd="/srv/x", sessionId="b"), tool_result(BARE)])


def left_in(out):
    return [value for value in PRIVATE if value in out.read_text("utf-8")]


@pytest.fixture
def redacted(tmp_path):
    def run(source, *flags):
        assert donate("redact", source, "--out", tmp_path / "out.jsonl", *flags).returncode == 0
        return tmp_path / "out.jsonl"

    return run


def test_it_goes_from_another_session_and_no_value_is_stored(redacted):
    telling(stored("a.jsonl"))
    out = redacted(bare(stored("b.jsonl")))
    assert left_in(out) == [] and "about the lantern" in out.read_text("utf-8")
    kept = b"".join(file.read_bytes().lower() for top in (cache_dir(), state_dir()) for file in top.glob("*.*"))
    assert kept and [value for value in PRIVATE if value.lower().encode() in kept] == []


def test_a_flag_or_the_settings_turn_it_off(redacted):
    telling(stored("a.jsonl"))
    assert left_in(redacted(source := bare(stored("b.jsonl")), "--no-history")) == list(PRIVATE)
    config_dir().mkdir(parents=True)
    (config_dir() / "settings.toml").write_text("history = false\n")
    assert left_in(redacted(source)) == list(PRIVATE)


def test_a_subagents_file_teaches_though_it_is_not_sent(tmp_path, redacted):
    telling(tmp_path / "p/main/subagents/agent-a1.jsonl")
    assert left_in(redacted(bare(tmp_path / "p/main.jsonl"))) == []


def test_so_does_another_session_of_the_run(tmp_path):
    telling(tmp_path / "two/a.jsonl"), bare(tmp_path / "two/b.jsonl")
    done = json.loads(donate("redact", tmp_path / "two", "--out", tmp_path / "out", "--json").stdout)
    assert done["passed"] and [left_in(file) for file in (tmp_path / "out").glob("*.jsonl")] == [[], []]


@pytest.mark.parametrize("form", WRITERS)
def test_every_agents_sessions_teach(tmp_path, form):
    history = History()
    history.include(write_session(form, tmp_path, [Turn("Look.", "Done.", "cat .env", TELLING)]))
    history.include(source := bare(tmp_path / "b.jsonl"))
    assert PASSWORD not in left_in(redact_file(source, tmp_path / "out", Options(history=history)).path)


def test_later_runs_read_what_changed_and_forget_what_is_gone(tmp_path, monkeypatch):
    read, analyse = [], reading.analyse
    monkeypatch.setattr(reading, "analyse", lambda one, *more: read.append(one.path.name) or analyse(one, *more))
    source, told = bare(stored("b.jsonl")), telling(stored("a.jsonl"))

    def run():
        read.clear()
        return left_in(redact_file(source, tmp_path / "out", Options(history=History())).path)

    assert (run(), read) == ([], ["a.jsonl"])
    assert (run(), read) == ([], [])
    write_jsonl(stored("c.jsonl"), [prompt("New.")])
    assert (run(), read) == ([], ["c.jsonl"])
    told.unlink()
    assert (run(), read) == (list(PRIVATE), [])


def test_a_cancelled_reading_keeps_what_it_had_read_and_a_damaged_file_is_made_again(tmp_path):
    for name in "acd":
        telling(stored(f"{name}.jsonl"))
    source, stages = bare(stored("b.jsonl")), []

    def cancel(*_):
        raise Cancelled

    with pytest.raises(Cancelled):
        History().digests(source, cancel)
    History().digests(source, lambda *stage: stages.append(stage))
    assert len(stages) == 2 and stages[-1][1] == stages[-1][2] > 0
    (cache_dir() / "private-digests.msgpack").write_bytes(b"\x93damaged")
    assert left_in(redact_file(source, tmp_path / "out", Options(history=History())).path) == []


def test_a_value_that_it_brought_can_be_put_back(redacted):
    telling(stored("a.jsonl"))
    assert left_in(redacted(bare(stored("b.jsonl")), "--keep", "Kovadure")) == ["Kovadure"]

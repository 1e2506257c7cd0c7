"""`redact`, `prepare` and `submit` on several sessions at once."""

import json
import os

import pytest

from contextecho_consent import source_session_id
from contextecho_redaction.records.workers import Pool
from contextecho_schemas import Blocked
from tests.donate.test_donating import relay, run  # noqa: F401 - fixtures
from tests.support import github_token, prompt, reply, write_jsonl


@pytest.fixture
def history(home):
    folder = home / ".claude" / "projects"
    for day, (project, text) in enumerate([("shop", "Bluefinch"), ("shop", github_token()), ("blog", "a typo")], 1):
        about = {"cwd": f"/home/dana/{project}", "timestamp": f"2026-03-0{day}T09:00:00Z", "sessionId": f"own-{day}"}
        write_jsonl(folder / project / f"own-{day}.jsonl", [prompt(f"Look at {text}", **about), reply("Done.")])
    write_jsonl(folder / "shop" / "agent-1.jsonl", [prompt("Search", isSidechain=True)])
    return folder


def test_a_folder_gives_what_each_alone_gives_and_a_bad_file_stops_none(run, history):  # noqa: F811
    (history / "shop" / "cut.jsonl.gz").write_bytes(b"\x1f\x8b\x08")
    out, terms = history / "out", ("--scrub", "bluefinch,nowhere-at-all")
    for workers in (1, 2):  # the second run must not take the first one's copies for sessions
        done = run("redact", history, history / "blog", "--out", out, *terms, "--json", "--workers", workers)
        told = json.loads(done.stdout)
        assert done.returncode == 1 and "cut.jsonl.gz" in done.stderr and len(told["failed"]) == 1
        assert told["terms_not_found"] == ["nowhere-at-all"] and len(told["passed_over"]) == 1
        assert sorted(map(str, out.iterdir())) == sorted(row["out"] for row in told["sessions"])
        assert len(told["sessions"]) == 3
    for row in told["sessions"]:
        name = row["out"].removeprefix(str(out))
        assert "own" not in name and name[9:17] not in source_session_id(row["source"])
        assert run("redact", row["source"], "--out", alone := history.parent / "alone", *terms).returncode == 0
        assert alone.read_bytes() == (out / name[1:]).read_bytes()


@pytest.mark.parametrize(
    ("flags", "days"),
    [
        (["--project", "SHOP"], "12"),
        (["--agent", "Claude", "--since", "2026/3/2"], "23"),
        (["--project", "/home/dana/shop/", "--until", "2026-03-01"], "1"),
    ],
)
def test_a_filter_picks_from_this_machine(run, history, tmp_path, flags, days):  # noqa: F811
    told = json.loads(run("redact", "--out", tmp_path, "--json", *flags).stdout)
    assert "".join(sorted(row["source"][-7] for row in told["sessions"])) == days


def test_what_is_wrong_for_all_is_said_once_and_writes_nothing(run, history, tmp_path):  # noqa: F811
    for flags, cause in [
        ([], "No session was named"),
        ([history, "--agent", "codex"], "leaves none of 4 sessions"),
        ([history, "--agent", "co"], "does not name one agent"),
        ([history, "--since", "3/2/26"], "is not a day"),
        ([history, "--scrub", "x"], "one character"),
    ]:
        done = run("prepare", "--agree", "--out", tmp_path / "out", *flags)
        assert (done.returncode, done.stderr.count(cause), (tmp_path / "out").exists()) == (2, 1, False)
    assert "holds the sessions themselves" in run("redact", history, "--out", history).stderr


def test_several_bundles_keep_their_own_choices_and_are_donated_once(run, history, relay, tmp_path):  # noqa: F811
    run("prepare", history / "shop" / "own-1.jsonl", "--out", tmp_path / "first", "--agree", "--scrub", "Bluefinch")
    out = tmp_path / "out"
    assert "1 term" in run("prepare", history, "--out", out, "--agree").stdout
    (broken := min(out.iterdir()) / "CONSENT.md").rename(tmp_path / "aside")
    first = run("submit", out, "--json")
    assert first.returncode == 1 and len(json.loads(first.stdout)["submissions"]) == 2
    (tmp_path / "aside").rename(broken)
    assert run("submit", out).returncode == 0
    stored = sorted(path.read_bytes() for path in relay.glob("*/*.jsonl"))
    assert len(stored) == 3 and stored == sorted(path.read_bytes() for path in out.glob("*/*.jsonl"))
    assert b"Bluefinch" not in b"".join(stored)


def test_a_worker_that_dies_takes_no_later_session_with_it():
    with Pool(2) as pool:
        with pytest.raises(Blocked, match="worker process stopped"):
            list(pool.map(os._exit, [1]))
        assert list(pool.map(abs, [-1, -2, -3])) == [1, 2, 3]

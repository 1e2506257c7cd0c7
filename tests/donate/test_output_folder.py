"""An output folder holds one run's result, and nothing that failed the audit."""

import json
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from contextecho_consent.bundle import bundles_dir
from contextecho_donate.commands.folders.output import exclusive
from contextecho_redaction import Options, redact_file
from contextecho_redaction.render import rewrite
from contextecho_relay_client import receipts
from contextecho_relay_client.donations import sent_copy
from contextecho_schemas import Scope
from contextecho_schemas.folders import state_dir
from tests.consent.bundles import write_session
from tests.donate.test_donating import contents, relay, run  # noqa: F401 - fixtures
from tests.support import github_token, prompt, reply, write_jsonl

TERM = ("--scrub", "zanzibar")
KINDS = ["redact", "one bundle", "bundles", "html", "markdown", "traces", "atif"]


@pytest.fixture
def sessions(tmp_path):
    return [write_session(tmp_path, day=day) for day in (1, 2, 3)]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def write(run, out):  # noqa: F811
    def write(kind, sources, *flags):
        if "bundle" in kind:
            command = ["prepare", "--agree", *(sources[:1] if kind == "one bundle" else [*sources, sources[0]])]
        else:
            command = ["redact", *sources, sources[0]] if kind == "redact" else ["export", *sources, "--format", kind]
        return run(*command, "--out", out, *flags)

    return write


@pytest.fixture
def missing_tokens(monkeypatch):
    """Redaction leaves a token in, so that the audit fails."""
    settle = rewrite.settle
    return lambda: monkeypatch.setattr(
        rewrite, "settle", lambda all: settle(s for s in all if not s.kind.is_credential)
    )


@pytest.fixture
def leaky(tmp_path):
    records = [{"type": "file-history-snapshot"}, prompt("Fix zanzibar."), reply("Ok."), prompt(github_token())]
    return write_jsonl(tmp_path / "leaky.jsonl", records)


def names(folder):
    return {path.relative_to(folder) for path in folder.rglob("*")}


def holding(folder, text="zanzibar"):
    return [path for path, data in contents(folder).items() if text.encode() in data and path.name != "local-only.json"]


def a_copy(folder):
    return min(path for path in contents(folder) if path.name.startswith("session"))


@pytest.mark.parametrize("second", KINDS)
@pytest.mark.parametrize("first", ["redact", "one bundle", "bundles", "traces"])
def test_a_second_run_leaves_what_it_would_in_an_empty_folder_and_the_users_files(write, sessions, out, first, second):
    assert write(first, sessions[::-1]).returncode == 0 and holding(out)
    (mine := out / "session-notes.md").write_text("Mine.")
    done = write(second, sessions[:2], *TERM)
    assert done.returncode == 0 and not holding(out) and mine.read_text() == "Mine."
    assert ("Removed" in done.stdout) == ((first, second) != ("one bundle", "one bundle"))
    replaced = names(out) - {Path(mine.name)}
    shutil.rmtree(out)
    write(second, sessions[:2], *TERM)
    assert names(out) == replaced and not any(name.name.startswith(".") for name in replaced)


@pytest.mark.parametrize("kind", KINDS)
def test_a_copy_that_was_edited_stops_the_run_before_any_work(write, sessions, out, kind):
    write(kind, sessions)
    with (edited := a_copy(out)).open("a") as file:
        file.write("\n")
    before = contents(out)
    done = write(kind, sessions[:1], *TERM)
    assert done.returncode == 2 and "is in the way" in done.stderr and str(edited.parent) in done.stderr
    assert contents(out) == before and "Redacting" not in done.stderr and "Finding" not in done.stderr


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("html", "session-0123456789ab.html"),
        ("redact", "traces/session-0123456789ab.jsonl"),
        ("traces", "README.md"),
        ("traces", "traces"),
        ("one bundle", "CONSENT.md"),
        ("bundles", "session.redacted.jsonl"),
    ],
)
def test_a_file_that_is_only_named_like_ours_is_never_touched(write, sessions, out, kind, name):
    write_jsonl(out / name, [{"mine": True}])
    before = contents(out)
    done = write(kind, sessions)
    assert (done.returncode, contents(out)) == (2, before) and str(out / name) in done.stderr


def test_an_edited_card_stays(write, sessions, out):
    write("traces", sessions)
    (card := out / "README.md").write_text(edited := card.read_text() + "\nMy licence.\n")
    assert write("traces", sessions[:1], *TERM).returncode == 0 and card.read_text() == edited and not holding(out)


@pytest.mark.parametrize("kind", ["one bundle", "bundles", "traces"])
def test_without_a_record_as_from_the_last_release_only_bundles_are_known_to_be_unedited(write, sessions, out, kind):
    write(kind, sessions)
    shutil.rmtree(state_dir() / "outputs")
    before, done = contents(out), write(kind, sessions[:1], *TERM)
    if kind == "traces":
        assert (done.returncode, contents(out)) == (2, before) and "older release" in done.stderr
    else:
        assert done.returncode == 0 and not holding(out)


def test_a_mistyped_source_or_one_in_the_folder_costs_nothing(write, sessions, out, tmp_path):
    write("redact", sessions)
    before = contents(out)
    for source, told in ((tmp_path / "typo.jsonl", "is as it was"), (a_copy(out), "would remove")):
        done = write("html", [source])
        assert (done.returncode, contents(out)) == (2, before) and told in done.stderr


@pytest.mark.parametrize("kind", ["redact", "one bundle", "bundles", "traces"])
def test_a_session_that_fails_this_time_loses_its_earlier_copy(write, leaky, sessions, out, missing_tokens, kind):
    write(kind, [leaky, *sessions])
    missing_tokens()
    done = write(kind, [leaky, *sessions], *TERM, "--scope", "conversation", "--json")
    assert done.returncode == 1 and "  line 4: " in done.stderr
    assert not holding(out) and not holding(out, github_token())
    if kind != "one bundle":
        assert [finding["line"] for finding in json.loads(done.stdout)["failed"][0]["findings"]] == [4]


@pytest.mark.parametrize("scope", ["everything", "conversation"])
def test_one_copy_that_fails_leaves_nothing_under_its_name(run, leaky, tmp_path, missing_tokens, scope):  # noqa: F811
    command = ("redact", leaky, "--out", tmp_path / "copy.jsonl", "--scope", scope)
    assert run(*command).returncode == 0
    missing_tokens()
    done = run(*command)
    assert done.returncode == 1 and "  line 4: " in done.stdout and "Wrote" not in done.stdout
    assert "No file is left" in done.stderr and list(tmp_path.iterdir()) == [leaky]
    assert json.loads(run(*command, "--json").stdout)["out"] is None
    result = redact_file(leaky, tmp_path / "new" / "copy.jsonl", Options(scope=Scope(scope)))
    assert not result.report.passed and list(tmp_path.iterdir()) == [leaky]


@pytest.mark.parametrize("kind", ["one bundle", "bundles"])
def test_a_sent_bundle_is_kept_until_it_is_withdrawn(write, run, relay, sessions, out, kind):  # noqa: F811
    write(kind, sessions[:1])
    assert run("submit", out).returncode == 0
    assert "that you had sent" in write(kind, sessions[1:2], *TERM).stdout and not holding(out)
    (receipt,) = receipts()
    assert sent_copy(receipt).parent.parent == bundles_dir()
    for path in (relay / receipt.submission_id).iterdir():
        assert path.read_bytes() == Path(receipt.bundle, path.name).read_bytes()
    assert run("withdraw", receipt.submission_id).returncode == 0 and not any(bundles_dir().iterdir())


def test_submit_refuses_a_folder_that_several_runs_filled(write, run, relay, sessions, out, tmp_path):  # noqa: F811
    write("bundles", sessions[2:])
    stale = shutil.copytree(out, tmp_path / "stale")
    write("bundles", sessions[:2], *TERM)
    assert run("submit", shutil.copytree(out, tmp_path / "moved"), "--dry-run").returncode == 0
    shutil.copytree(stale, out, dirs_exist_ok=True)
    shutil.copytree(next(stale.iterdir()), tmp_path / "moved", dirs_exist_ok=True)
    for folder in (out, tmp_path / "moved"):
        done = run("submit", folder)
        assert done.returncode == 2 and "several runs" in done.stderr
    assert not list(relay.glob("*"))


@pytest.mark.parametrize("kind", ["one bundle", "bundles"])
def test_submit_refuses_a_bundle_that_a_stricter_one_elsewhere_overtook(write, run, relay, sessions, out, kind):  # noqa: F811
    write(kind, sessions[:1])
    run("prepare", sessions[0], "--out", out.with_name("stricter"), "--agree", *TERM)
    done = run("submit", out)
    assert done.returncode == 1 and "before you took more out" in done.stderr and not list(relay.glob("*"))


def at_once(folder, *commands):
    """Both are known to be under way before either goes on."""
    with ExitStack() as stack:
        with exclusive(folder, lambda *_: None):
            children = [
                stack.enter_context(
                    subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
                )
                for line in ([sys.executable, "-m", "contextecho_donate", *command] for command in commands)
            ]
            waited = [any("Waiting for another run" in line for line in child.stderr) for child in children]
        assert all(waited) and [child.wait() for child in children] == [0, 0]


def test_two_runs_into_one_folder_take_turns(sessions, out):
    export = ("export", "--out", out, "--format")
    at_once(out, (*export, "html", *sessions[:2]), (*export, "markdown", *sessions[1:], *TERM))
    assert sorted(path.suffix for path in out.iterdir()) in ([".html"] * 2, [".md"] * 2)

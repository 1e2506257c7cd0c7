"""The commands on a session that was prepared, reviewed or sent before, and after a run that was killed."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
import zstandard

from contextecho_consent import open_bundle, swap
from contextecho_consent.choices import Store
from contextecho_schemas import Identity, Scope
from tests.consent.bundles import DONOR, drop, make_bundle, write_session
from tests.donate.test_donating import run  # noqa: F401
from tests.relay_client.conftest import relay  # noqa: F401
from tests.relay_client.stand_ins import lose_the_upload
from tests.support import prompt, write_jsonl

NAMED = ("--donor-name", DONOR.name, "--donor-email", DONOR.email, "--donor-institute", DONOR.institute)


@pytest.fixture
def prepare(run, tmp_path):  # noqa: F811
    def prepare(*flags, turns=3, source=None, code=0):
        source = source or write_session(tmp_path, turns)
        done = run("prepare", source, "--out", tmp_path / "bundle", "--agree", "--no-name-model", *flags)
        assert done.returncode == code, done.stderr
        if not code:
            done.bundle = open_bundle(tmp_path / "bundle")
            done.session = done.bundle.files[0].read_text("utf-8")
        return done

    return prepare


def drop_second_prompt(source):
    drop(source, "parser, step 1")


def test_every_choice_applies_again_and_prepare_says_so(prepare, tmp_path):
    drop_second_prompt(write_session(tmp_path))
    first = prepare("--scrub", "zanzibar", "--tier", "user_minimized", "--scope", "outline", "--anonymous", *NAMED)
    assert "earlier choices apply: 1 dropped message." in first.stdout
    again = prepare("--donor-name", DONOR.name, turns=9)
    manifest = again.bundle.manifest
    assert "zanzibar" not in again.session and "step 1" not in again.session and "step 8" in again.session
    assert (manifest.privacy_tier, again.bundle.scope) == ("user_minimized", Scope.OUTLINE)
    assert manifest.public_anonymous and manifest.identity == DONOR
    assert all(told in again.stdout for told in ("1 term", "1 dropped", "stricter tier", "outline", "stay anonymous"))
    assert os.name == "nt" or all(
        path.stat().st_mode & 0o077 == 0 for path in (Store().folder, *Store().folder.rglob("*"))
    )


def test_only_a_flag_loosens_a_choice(prepare):
    prepare("--scrub", "zanzibar", "--terms-for", "session", "--tier", "user_minimized", "--anonymous", *NAMED)
    looser = prepare("--public", "--tier", "full_redacted", "--json")
    assert looser.stderr.count("Looser than last time") == 2 and not looser.bundle.manifest.public_anonymous
    assert "zanzibar" not in looser.session and "1 term" in json.loads(looser.stdout)["earlier_choices"]
    afresh = prepare("--forget-choices")
    assert "zanzibar" in afresh.session and "No longer removed" in afresh.stdout
    plain = prepare()
    assert plain.bundle.manifest.identity == Identity() and "zanzibar" in plain.session
    assert "earlier choices apply: your name, your email and your institute." in plain.stdout


@pytest.mark.parametrize("way", ["moved", "packed"])
def test_choices_follow_a_session_that_its_agent_moves_or_packs(prepare, tmp_path, way):
    drop_second_prompt(write_session(tmp_path))
    prepare("--scrub", "zanzibar", "--terms-for", "session")
    source = write_session(tmp_path, turns=5)
    moved = tmp_path / "archive.jsonl" if way == "moved" else source.with_suffix(".jsonl.zst")
    moved.write_bytes(source.read_bytes() if way == "moved" else zstandard.compress(source.read_bytes()))
    source.unlink()
    session = prepare(source=moved).session
    assert "zanzibar" not in session and "step 1" not in session and "step 4" in session
    assert "zanzibar" in prepare(source=write_session(tmp_path, day=2)).session


def test_a_drop_holds_in_a_rewritten_file_and_a_cut_that_cannot_be_placed_stops_it(prepare, tmp_path):
    drop_second_prompt(source := write_session(tmp_path, turns=5))
    drop(source, "Step 2 is done", as_cut=True)
    prepare(source=source)
    lines = source.read_bytes().splitlines(keepends=True)
    source.write_bytes(b"".join(lines[1:]))
    session = prepare(source=source).session
    assert "step 1" not in session and "step 2" in session and "step 3" not in session
    source.write_bytes(b"".join(lines[6:]))
    assert "no longer in the session" in prepare(source=source, code=2).stderr
    assert "step 3" in prepare("--forget-choices", source=source).session


def test_an_earlier_institute_is_removed_but_not_sent_and_an_address_must_be_one(prepare, tmp_path):
    prepare(*NAMED)
    for name in ("second", "third"):
        source = write_jsonl(tmp_path / f"{name}.jsonl", [prompt(f"The {name} job for {DONOR.institute.lower()}.")])
        sent = "".join(path.read_text("utf-8") for path in prepare(*NAMED[:4], source=source).bundle.files)
        assert DONOR.email in sent and DONOR.institute.lower() not in sent.lower()
    assert prepare(source=write_session(tmp_path, day=3)).bundle.manifest.identity == Identity()
    assert "not an email" in prepare("--donor-email", "not an email", code=2).stderr


def test_a_grown_copy_replaces_the_last_only_if_more_was_taken_out_of_it(prepare, run, relay, tmp_path):  # noqa: F811
    def send(*flags, turns):
        done = run("submit", prepare(*flags, turns=turns).bundle.folder, "--relay-url", relay.url, "--json")
        return json.loads(done.stdout)["submission_id"], done.stderr

    first, second = send(turns=3)[0], send("--scrub", "elsewhere", turns=6)[0]
    shutil.copytree(tmp_path / "bundle", tmp_path / "stale")
    third, told = send("--scrub", "zanzibar", turns=12)
    assert first != second == third and b"zanzibar" not in relay.real.file(third)
    assert f"{first} was made before you took more out" in told
    stale = run("submit", tmp_path / "stale", "--replace", third)
    assert stale.returncode == 1 and "made before you took more out" in stale.stderr
    assert "one copy only" in run("withdraw", third, "--this-copy").stderr and run("withdraw", first).returncode == 0
    assert relay.staged() == []


def test_a_cleaner_retry_of_a_longer_copy_replaces_that_copy(prepare, run, relay):  # noqa: F811
    run("submit", prepare().bundle.folder, "--relay-url", relay.url)
    (first,) = relay.staged()
    lose_the_upload(relay.line)
    run("submit", prepare(turns=9).bundle.folder, "--relay-url", relay.url)
    done = run("submit", prepare("--scrub", "zanzibar", turns=9).bundle.folder, "--relay-url", relay.url)
    (longer,) = set(relay.staged()) - {first}
    assert b"zanzibar" not in relay.real.file(longer.name) and f"{first.name} was made before" in done.stdout


def test_status_finds_an_upload_whose_reply_was_lost(prepare, run, relay):  # noqa: F811
    lose_the_upload(relay.line)
    assert run("submit", prepare().bundle.folder, "--relay-url", relay.url).returncode == 1
    (row,) = json.loads(run("status", "--offline", "--json").stdout)
    assert row["state"] == "unconfirmed" and "Tidy the zanzibar parser, step 0" in run("status", "--offline").stdout
    assert f"{relay.staged()[0].name}: pending" in run("status").stdout
    assert run("withdraw", row["submission_id"]).returncode == 0 and relay.staged() == []


def test_after_clean_the_donor_is_warned_that_the_choices_are_gone(prepare, run, relay):  # noqa: F811
    run("submit", prepare("--scrub", "zanzibar", "--anonymous", *NAMED).bundle.folder, "--relay-url", relay.url)
    run("clean")
    assert "zanzibar" not in prepare().session
    run("clean", "--choices")
    assert not Store().folder.exists()
    again = prepare(*NAMED)
    assert "Check that all you took out then is out" in again.stdout and again.bundle.manifest.public_anonymous


KILLED = """
import os, sys
sys.addaudithook(lambda event, args: event == "os.rename" and str(args[0]).endswith("files") and os._exit(9))
from contextecho_donate.cli import main
main()
"""


def test_what_a_killed_prepare_left_is_swept_but_not_a_live_ones_work(prepare, tmp_path):
    folder = tmp_path / "bundle"
    command = [sys.executable, "-c", KILLED, "prepare", write_session(tmp_path), "--out", folder, "--agree"]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 9
    (left,) = folder.iterdir()
    with swap.swapping(folder) as live:
        prepare()
        assert live.is_dir() and not left.exists()
    assert len(list(folder.iterdir())) == 4


def test_ctrl_c_at_any_rename_leaves_one_whole_bundle(tmp_path, monkeypatch):
    old, folder, seen = make_bundle(tmp_path / "old").folder, tmp_path / "bundle", set()
    for stop in range(3, 9):
        shutil.copytree(old, folder, dirs_exist_ok=True)
        calls = iter(range(99))

        def interrupting(rename, calls=calls, stop=stop):
            def renaming(*paths):
                if next(calls) == stop:
                    raise KeyboardInterrupt
                rename(*paths)

            return renaming

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            for name in ("rename", "replace"):
                patch.setattr(os, name, interrupting(getattr(os, name)))
            make_bundle(folder, terms=("zanzibar",))
        assert len(list(folder.iterdir())) == 4
        seen.add(open_bundle(folder).terms)
    assert seen == {(), ("zanzibar",)}


def test_a_state_folder_that_cannot_be_made_is_named(prepare, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("CONTEXTECHO_STATE_DIR", str(tmp_path / "file" / "state"))
    told = prepare(code=2).stderr
    assert "the state folder" in told and "CONTEXTECHO_STATE_DIR" in told and "bundle" not in told


def test_a_term_or_name_that_the_locale_could_not_read_is_removed_or_refused(prepare, tmp_path):
    source = write_jsonl(tmp_path / "s.jsonl", [prompt("Søren Ærø ships Müllerhof.")])
    term, name = (text.encode().decode("ascii", "surrogateescape") for text in ("Müllerhof", "Søren Ærø"))
    assert "<DONOR_1> ships <TERM_1>" in prepare("--scrub", term, "--donor-name", name, source=source).session
    assert "not UTF-8" in prepare("--scrub", "M\udcfcllerhof", code=2).stderr


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX accounts")
def test_a_user_without_a_home_gets_one_message(run, monkeypatch, tmp_path):  # noqa: F811
    source = write_session(tmp_path)
    monkeypatch.delenv("HOME")
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    writing = [(name, source, "--out", tmp_path / "out", *more) for name, *more in (["redact"], ["prepare", "--agree"])]
    for done in (run(*args) for args in [("list",), ("doctor",), ("status",), *writing]):
        assert done.returncode == 2 and "Set HOME" in done.stderr, done.args


def test_a_zip_packed_by_an_unknown_method_gets_one_message(prepare, tmp_path):
    with zipfile.ZipFile(source := tmp_path / "session.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(write_session(tmp_path), "session.jsonl")
    data = bytearray(source.read_bytes())
    data[8] = data[data.index(b"PK\1\2") + 10] = 9  # Deflate64
    source.write_bytes(data)
    assert "Unpack it first" in prepare(source=source, code=2).stderr

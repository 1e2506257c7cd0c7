"""`prepare`, `submit`, `status`, `withdraw`, `credit` and the demo, as a user runs them."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import threading

import pytest

from contextecho_consent import open_bundle
from contextecho_discovery import summarize
from contextecho_donate import cli, sample
from contextecho_relay_client import receipts, transport
from contextecho_relay_server import running_relay
from contextecho_schemas import Scope
from contextecho_schemas.folders import state_dir
from tests.consent.bundles import make_bundle, write_session
from tests.discovery import specimens, third_agent
from tests.relay_client.stand_ins import OriginalRelay, serving
from tests.support import donate, prompt, shared_transcripts, write_jsonl
from tests.wizard.sessions import install, install_fork

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals, limits or links")


@pytest.fixture
def run(monkeypatch, capsys):
    """The real entry point in this process, which spares each call the start-up."""
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(transport, "PAUSES", (0.0,))

    def run(*args):
        monkeypatch.setattr(sys, "argv", ["contextecho-donate", *map(str, args)])
        with pytest.raises(SystemExit) as stop:
            cli.main()
        return subprocess.CompletedProcess(args, stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def relay(tmp_path, monkeypatch):
    with running_relay(tmp_path / "store") as url:
        monkeypatch.setenv("CONTEXTECHO_RELAY_URL", url)
        yield tmp_path / "store" / "pending"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_real_sessions_of_every_size_reach_a_relay(run, relay, tmp_path):
    sessions = [session for path in shared_transcripts().rglob("*.jsonl") if (session := summarize(path)).turns]
    assert len(sessions) > 25
    sessions = sorted(sessions, key=lambda session: (session.agent, session.bytes, session.path))[::3]
    for number, session in enumerate(sessions):
        prepared = run("prepare", session.path, "--out", bundle := tmp_path / str(number), "--agree")
        assert prepared.returncode == 0, (session.path, prepared.stderr)
        sent = run("submit", bundle, "--json")
        assert sent.returncode == 0, (session.path, sent.stderr)
        receipt = json.loads(sent.stdout)
        assert (receipt["turns"], receipt["compactions"]) == (session.turns, session.compactions)
        assert receipt["state"] == "pending", (session.path, receipt["reason"])
        for path in (relay / receipt["submission_id"]).iterdir():
            assert path.read_bytes() == (bundle / path.name).read_bytes()
    assert len(list(relay.iterdir())) == len(sessions)


@pytest.mark.parametrize("scope", list(Scope))
@pytest.mark.parametrize("editor", ["cursor", "copilot-chat"])
def test_an_editors_chat_reaches_a_receipt(run, relay, tmp_path, editor, scope):
    source = specimens.SPECIMENS[editor]()
    assert run("prepare", source, "--out", tmp_path / "bundle", "--agree", "--scope", scope.value).returncode == 0
    receipt = json.loads(run("submit", tmp_path / "bundle", "--json").stdout)
    sent = (relay / receipt["submission_id"] / "session.redacted.jsonl").read_text("utf-8")
    assert receipt["turns"] == 2 and "fix the parser" in sent and "ibrandvold" not in sent


def test_an_agent_that_only_its_adapter_knows_goes_from_the_list_to_a_receipt(run, relay, tmp_path, monkeypatch):
    third_agent.register(monkeypatch)
    specimens.SPECIMENS["quill"]()
    (row,) = json.loads(run("list", "--json").stdout)
    prepared = run("prepare", row["path"], "--out", tmp_path / "bundle", "--agree", "--tier", "user_minimized")
    assert (row["agent"], prepared.returncode) == ("quill", 0), prepared.stderr
    receipt = json.loads(run("submit", tmp_path / "bundle", "--json").stdout)
    assert (receipt["state"], receipt["turns"]) == ("pending", 2)
    stored = relay / receipt["submission_id"]
    manifest = json.loads((stored / "manifest.json").read_bytes())
    assert (manifest["agent"], manifest["source_format"], manifest["model"]) == ("Quill", "quill-json", "quill-3")
    sent = (stored / "session.redacted.jsonl").read_text("utf-8")
    assert "fix the parser" in sent and "chemo" not in sent and "ibrandvold" not in sent


def test_without_agree_the_conditions_are_shown_and_nothing_is_written(run, tmp_path):
    done = run("prepare", write_session(tmp_path), "--out", tmp_path / "bundle")
    assert done.returncode == 2 and "CC-BY-SA-4.0" in done.stdout and "--agree" in done.stderr
    assert not (tmp_path / "bundle").exists()


def test_prepare_says_who_will_see_the_donors_name(run, tmp_path):
    args = ("prepare", write_session(tmp_path), "--out", tmp_path / "bundle", "--agree", "--donor-name", "Ingrid V")
    assert "Credit       Ingrid V" in run(*args, "--public").stdout
    assert "Credit       anonymous" in run(*args, "--anonymous").stdout
    shown = run(*args).stdout
    assert "Credit       anonymous" in shown and "Ingrid V (for the maintainers only)" in shown
    assert "Usefulness   short" in shown
    assert open_bundle(tmp_path / "bundle").manifest.public_anonymous
    assert json.loads(run(*args, "--json").stdout)["out"] == str(tmp_path / "bundle" / "session.redacted.jsonl")


def test_a_donation_from_upload_to_withdrawal(run, relay, tmp_path):
    bundle = make_bundle(tmp_path / "bundle").folder
    assert json.loads(run("submit", bundle, "--dry-run", "--json").stdout)["submission_id"] is None
    assert list(relay.glob("*")) == []
    submission_id = json.loads(run("submit", bundle, "--json").stdout)["submission_id"]
    assert f"{submission_id}: pending" in run("status").stdout
    assert run("credit", submission_id, "--anonymous").returncode == 0
    assert json.loads(run("credit", submission_id, "--donor-name", "I. V.", "--json").stdout)["anonymous"]
    mistaken = run("submit", make_bundle(tmp_path / "other", day=2).folder, "--replace", submission_id)
    assert mistaken.returncode == 2 and "another session" in mistaken.stderr
    named = run("submit", make_bundle(tmp_path / "named", terms=("zanzibar",)).folder, "--replace", submission_id)
    assert named.returncode == 2 and "would name you" in named.stderr
    cleaner = make_bundle(tmp_path / "cleaner", terms=("zanzibar",), anonymous=True).folder
    assert run("submit", cleaner, "--replace", submission_id).returncode == 0
    assert b"zanzibar" not in (relay / submission_id / "session.redacted.jsonl").read_bytes()
    assert run("withdraw", submission_id).returncode == 0
    assert list(relay.glob("*")) == []
    assert [row["state"] for row in json.loads(run("status", "--json").stdout)] == ["withdrawn"]


def test_status_shows_what_it_last_knew_when_the_relay_is_gone(run, tmp_path):
    with running_relay(tmp_path / "store") as url:
        run("submit", make_bundle(tmp_path / "bundle").folder, "--relay-url", url)
    done = run("status")
    assert done.returncode == 1 and ": pending" in done.stdout and "No answer" in done.stderr
    assert run("status", "--offline").returncode == 0


def test_withdrawing_without_a_receipt_is_only_a_ticket(run):
    assert run("withdraw", "submission-0a1b2c3d").returncode == 2
    with serving(OriginalRelay()) as relay:
        done = run("withdraw", "submission-0a1b2c3d", "--relay-url", relay.url)
    assert done.returncode == 0 and "Nothing changes until" in done.stdout
    assert relay.tickets[0]["reason"] == "remove_submission"


@pytest.mark.parametrize("name", ["session.redacted.jsonl", "manifest.json", "CONSENT.md"])
def test_a_bundle_edited_after_its_audit_is_refused_and_nothing_is_sent(run, tmp_path, name):
    bundle = make_bundle(tmp_path / "bundle").folder
    (bundle / name).write_bytes((bundle / name).read_bytes().replace(b"e", b"a", 1))
    with serving(OriginalRelay()) as relay:
        done = run("submit", bundle, "--relay-url", relay.url)
    assert done.returncode == 1 and f"{name} was changed after its audit" in done.stderr
    assert relay.requests == []


WATCHED = """
import os, sys
def watch(event, args):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        os.write(2, b"NETWORK")
        os._exit(99)
sys.addaudithook(watch)
from contextecho_donate.cli import build_app
for line in sys.argv[1:]:
    assert not build_app()(line.split("|"), standalone_mode=False), line
"""


def test_only_submit_opens_a_network_connection(tmp_path, home):
    source, bundle = sample.write_sample(home / ".claude"), tmp_path / "bundle"
    offline = [
        "list",
        f"redact|{source}|--out|{tmp_path / 'out.jsonl'}",
        f"verify|{tmp_path / 'out.jsonl'}",
        f"prepare|{source}|--out|{bundle}|--agree|--donor-email|{sample.IDENTITY.email}",
        f"submit|{bundle}|--dry-run",
        "doctor",
        "status|--offline",
        "clean",
    ]
    with serving(OriginalRelay()) as relay:
        env = os.environ | {"CONTEXTECHO_RELAY_URL": relay.url}
        quiet, loud = (
            subprocess.run([sys.executable, "-c", WATCHED, *lines], env=env, capture_output=True, check=False)
            for lines in (offline, [f"submit|{bundle}"])
        )
    assert quiet.returncode == 0, quiet.stderr
    assert loud.returncode == 99, "the watch must be able to see a connection"


@pytest.mark.parametrize("data", [None, b"", b"\n \n", b"shopping list\n", b"\x89PNG\r\n" + bytes(range(256))])
def test_a_missing_empty_or_binary_session_gets_one_message(run, tmp_path, data):
    source = tmp_path / "session.jsonl"
    if data is not None:
        source.write_bytes(data)
    done = run("prepare", source, "--out", tmp_path / "bundle", "--agree")
    assert done.returncode == 2 and done.stderr.count("Error:") == 1
    assert not (tmp_path / "bundle").exists()


@pytest.mark.parametrize("tier", ["full_redacted", "user_minimized"])
def test_a_format_that_nobody_knows_is_not_donated(run, tmp_path, tier):
    source = write_jsonl(tmp_path / "odd.jsonl", [{"role": "user", "text": "I start chemo on Monday."}])
    done = run("prepare", source, "--out", tmp_path / "bundle", "--agree", "--tier", tier)
    assert done.returncode == 2 and "no prompt was recognised" in done.stderr and "list" in done.stderr
    assert not (tmp_path / "bundle").exists()


def test_a_quoted_term_may_hold_a_comma(run, tmp_path):
    source = write_jsonl(tmp_path / "s.jsonl", [prompt("Bill Crumb, Whistle and Co for the crumb parser.")])
    run("prepare", source, "--out", tmp_path / "b", "--agree", "--scrub", '"Crumb, Whistle and Co"')
    assert "Bill <TERM_1> for the crumb parser." in (tmp_path / "b" / "session.redacted.jsonl").read_text("utf-8")


def test_list_marks_a_fork(run, home):
    install(home, [prompt("Whole.")])
    install_fork(home)
    assert run("list").stdout.count("its earlier history is in another file") == 1
    rows = json.loads(run("list", "--json").stdout)
    assert {row["agent"]: row["continuation"] for row in rows} == {"codex": True, "claude-code": False}


@pytest.mark.parametrize("way", ["itself", "its folder", pytest.param("a link", marks=posix_only), "a project"])
def test_out_never_overwrites_the_source_or_a_strangers_file(run, tmp_path, way):
    source = write_session(tmp_path)
    out = source if way == "itself" else source.parent
    if way == "its folder":
        source = source.rename(out / "session.redacted.jsonl")
    elif way == "a link":
        (out / "session.redacted.jsonl").symlink_to(source)
    elif way == "a project":
        (out / "manifest.json").write_text('{"name": "my web app"}')
    before = contents(tmp_path)
    assert run("prepare", source, "--out", out, "--agree").returncode == 2
    assert contents(tmp_path) == before


@posix_only
def test_a_full_disk_leaves_the_earlier_bundle_whole(tmp_path):
    import resource

    bundle = make_bundle(tmp_path / "bundle").folder
    source = write_session(tmp_path, turns=400)
    before = contents(tmp_path)

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    done = donate("prepare", source, "--out", bundle, "--agree", preexec_fn=little_room)
    assert done.returncode == 1 and "Free some space" in done.stderr and "Traceback" not in done.stderr
    assert contents(tmp_path) == before


def start(*args):
    command = [sys.executable, "-m", "contextecho_donate", *map(str, args)]
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def interrupt(process):
    process.send_signal(signal.SIGINT)
    told = process.communicate()[1]
    assert process.returncode == 130 and "Interrupted" in told and "Traceback" not in told
    return told


@posix_only
def test_ctrl_c_in_prepare_leaves_nothing(tmp_path):
    source = write_session(tmp_path, turns=3000)
    before = contents(tmp_path)
    process = start("prepare", source, "--out", tmp_path / "bundle", "--agree")
    assert process.stderr.readline().endswith("...\n")
    interrupt(process)
    assert contents(tmp_path) == before and not (tmp_path / "bundle").exists()


@posix_only
def test_ctrl_c_while_waiting_for_the_reply_is_remembered(tmp_path):
    bundle = make_bundle(tmp_path / "bundle").folder
    before, arrived, over = contents(bundle), threading.Event(), threading.Event()
    with serving(OriginalRelay()) as relay:
        relay.faults["/api/donate"] = [lambda: arrived.set() or (over.wait(60) and None)]
        process = start("submit", bundle, "--relay-url", relay.url)
        assert arrived.wait(60)
        assert "may have arrived" in interrupt(process)
        over.set()
    assert contents(bundle) == before
    assert [receipt.state for receipt in receipts(unconfirmed=True)] == ["unconfirmed"]


def test_an_unusable_relay_or_bundle_gets_the_right_exit_code(run, tmp_path):
    bundle = make_bundle(tmp_path / "bundle").folder
    before = contents(bundle)
    (tmp_path / "empty").mkdir()
    with socket.socket() as closed, serving(OriginalRelay()) as refusing:
        closed.bind(("127.0.0.1", 0))
        refusing.faults["/api/donate"] = [(400, {"detail": "not today"})]
        for args, code, told in [
            ((bundle, "--relay-url", f"http://127.0.0.1:{closed.getsockname()[1]}"), 1, "No answer"),
            ((bundle, "--relay-url", refusing.url), 1, "not today"),
            ((bundle,), 2, "No relay is set"),
            ((bundle, "--relay-url", refusing.url, "--hub-repo", "a/b"), 2, "Choose"),
            ((bundle, "--hub-repo", "no slash"), 2, "owner/name"),
            ((tmp_path / "empty", "--relay-url", refusing.url), 2, "not a complete bundle"),
            ((tmp_path / "nowhere", "--relay-url", refusing.url), 2, "not a folder"),
        ]:
            done = run("submit", *args, "--json")
            assert (done.returncode, done.stdout) == (code, "") and told in done.stderr
    assert contents(bundle) == before


def test_the_demo_prints_a_receipt_and_keeps_nothing(run, monkeypatch):
    monkeypatch.setenv("GIT_AUTHOR_NAME", "Priya Outlook")  # a user whose name is in the sample
    done = run("--demo", "--yes")
    assert done.returncode == 0 and "submission-" in done.stdout and ": pending" in done.stdout
    assert not state_dir().exists()


def test_the_sample_is_long_and_its_secrets_are_new_each_time_and_removed(run, tmp_path):
    one, other = (sample.write_sample(tmp_path / name) for name in "ab")
    assert summarize(one).usefulness == "best"
    secrets = set(re.findall(r"\w+", one.read_text("utf-8"))) - set(re.findall(r"\w+", other.read_text("utf-8")))
    assert len(secrets) == 3
    assert run("redact", one, "--out", tmp_path / "out", "--scrub", *sample.TERMS).returncode == 0
    redacted = (tmp_path / "out").read_text("utf-8").lower()
    for private in (*secrets, "halloran", "harbourlight", "lindqvist", "10.40.2.17", "555 0142"):
        assert private.lower() not in redacted

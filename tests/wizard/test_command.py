"""The bare command as a real process: its address, its ends, and a real terminal."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest
import requests
from typer.testing import CliRunner

from contextecho_donate.cli import build_app
from contextecho_schemas import BadInput
from contextecho_schemas.folders import state_dir
from tests.support import missing
from tests.wizard.sessions import TERM, eventually

COMMAND = [sys.executable, "-m", "contextecho_donate"]


@contextmanager
def launched(*args):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "--no-open", "--port", "0", *args], text=True, **pipes) as process:
        origin, _, token = process.stdout.readline().strip().partition("/?token=")

        def ask(name, **fields):
            return requests.post(f"{origin}/api/{name}?token={token}", json=fields, timeout=30).json()

        try:
            yield process, ask
        finally:
            process.kill()


def open_review(ask):
    (row,) = eventually(lambda: ask("sessions")["rows"])
    before = ask("choose", number=row["id"])["run"]
    ask("go", step="review")
    eventually(lambda: ask("state")["step"] == "review")
    return before


@pytest.mark.skipif(os.name == "nt", reason="signals")
def test_choices_survive_a_kill_and_an_interrupt_leaves_only_them(source, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    original = source.read_bytes()
    with launched() as (_, ask):
        open_review(ask)
        ask("scrub", text=TERM)
    assert list(tmp_path.rglob("*.jsonl"))
    with launched() as (process, ask):
        assert not list(tmp_path.rglob("*.jsonl"))
        assert open_review(ask)["form"]["fields"]["terms"] == TERM
        process.send_signal(signal.SIGTERM)
        assert process.wait(20) == 0 and "Traceback" not in process.stderr.read()
    assert list(tmp_path.iterdir()) == [] and not list(state_dir().rglob("*.jsonl"))
    assert source.read_bytes() == original


def test_the_demo_shows_only_the_sample_and_quit_leaves_nothing(source, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with launched("--demo") as (process, ask):
        assert "sample" in open_review(ask)["title"] and ask("state")["practice"]
        ask("quit")
        assert process.wait(20) == 0
    assert list(tmp_path.iterdir()) == [] and not state_dir().exists()


@pytest.mark.parametrize(
    "args", [["--yes"], ["--web", "--terminal"], ["--terminal"], ["--relay-url", "not an address"], ["--demo", "list"]]
)
def test_options_that_cannot_work_are_refused(args, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    assert isinstance(CliRunner().invoke(build_app(), args).exception, BadInput)


def test_with_a_terminal_and_no_browser_the_terminal_wizard_opens(source, tmp_path, tmp_path_factory, monkeypatch):
    tmux = [shutil.which("tmux") or missing("tmux"), "-u", "-S", str(tmp_path_factory.mktemp("t") / "s")]
    monkeypatch.delenv("BROWSER", raising=False)
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setenv("SSH_TTY", "1")
    monkeypatch.setenv("TMPDIR", str(tmp_path))

    def run(*args):
        return subprocess.run([*tmux, *args], capture_output=True, encoding="utf-8", check=True).stdout

    run("new-session", "-d", "-x", "80", "-y", "24", "sh", "-c", '"$@"; echo "exit $?"; sleep 60', "sh", *COMMAND)
    try:
        for seen, key in [
            ("staff cuts", "Enter"),
            ("Your terms", "Enter"),
            ("checks pass", "1"),
            ("mail <EMAIL_1>", "C-c"),
            ("exit 0", ""),
        ]:
            eventually(lambda seen=seen: seen in run("capture-pane", "-p"))
            run("send-keys", key)
    finally:
        run("kill-server")
    assert list(tmp_path.iterdir()) == []

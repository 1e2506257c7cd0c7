import signal
import sys
from subprocess import CompletedProcess

import pytest

from contextecho_donate.cli import main
from contextecho_drift.calls import sender
from tests.drift.llama import llama_server
from tests.drift.model_server import ModelServer
from tests.drift.sessions import claude_records
from tests.support import chromium, write_jsonl


@pytest.fixture(autouse=True)
def _short_backoff(monkeypatch):
    monkeypatch.setattr(sender, "FIRST_WAIT", 0.001)


@pytest.fixture
def server():
    """Set `server.script`; read `server.seen`."""
    with ModelServer() as running:
        yield running


@pytest.fixture(scope="module")
def llama():
    with llama_server() as url:
        yield url


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command line in this process."""

    def run(*args):
        monkeypatch.setattr(sys, "argv", ["contextecho-donate", *map(str, args)])
        monkeypatch.setattr(signal, "signal", lambda *_: None)
        with pytest.raises(SystemExit) as stop:
            main()
        return CompletedProcess(args, stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def session(tmp_path):
    return write_jsonl(tmp_path / "session.jsonl", claude_records(30, compact_after=(15,)))


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium())

import signal
import sys
from subprocess import CompletedProcess

import pytest

from contextecho_donate.cli import main
from contextecho_drift.calls import sender
from tests.drift.llama import llama_server
from tests.drift.model_server import ModelServer
from tests.drift.sessions import claude_records
from tests.support import chromium, noise, write_jsonl


@pytest.fixture(autouse=True)
def _short_backoff(monkeypatch):
    monkeypatch.setattr(sender, "FIRST_WAIT", 0.001)


@pytest.fixture
def server():
    """Set `server.script`; read `server.seen`."""
    with ModelServer() as running:
        yield running


@pytest.fixture
def private(monkeypatch):
    """By variable, what is in the environment of someone with an account everywhere."""
    names = ["OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_ORGANIZATION", "OPENAI_PROJECT_ID"]
    names += ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "CODEX_API_KEY"]
    names += ["OPENROUTER_API_KEY", "OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS", "MY_KEY", "JUDGE_KEY"]
    values = {name: f"{noise(24)}{n:02}" for n, name in enumerate(names)}
    for name, value in values.items():
        headers = f"X-Gateway: {value}\nAuthorization: {value}" if name == "OPENAI_CUSTOM_HEADERS" else f"X-G: {value}"
        monkeypatch.setenv(name, headers if name.endswith("HEADERS") else value)
    return values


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


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def report(cli, server, session, out):
    def run(*more, source=session):
        model = ("--base-url", server.url, "--model", "target", "--judge-model", "judge")
        return cli("report", source, "--out", out, *model, *more)

    return run


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium())

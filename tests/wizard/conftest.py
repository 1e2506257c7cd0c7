import re
import socket
import sys
import threading
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from contextecho_consent.choices import Store
from contextecho_donate.loopback import LocalServer
from contextecho_donate.reports.record import ModelChoice
from contextecho_donate.web.app import build_app
from contextecho_donate.wizard.wizard import Wizard
from contextecho_drift import choices
from contextecho_redaction import Suspect, audit_file
from contextecho_redaction.renderer import Renderer
from contextecho_relay_server import running_relay
from tests.drift.model_server import ModelServer, verdict
from tests.support import chromium, write_jsonl
from tests.wizard.sessions import CONFIDED, HOSTILE, claude_records, install, outgoing, place_of, review


@dataclass
class Relay:
    url: str
    store: Path

    def stored(self, submission_id, name="session.redacted.jsonl"):
        return (self.store / "pending" / submission_id / name).read_bytes()

    def submissions(self):
        return sorted(path.name for path in self.store.glob("pending/*"))


@pytest.fixture
def relay(tmp_path):
    with running_relay(tmp_path / "relay") as url:
        yield Relay(url, tmp_path / "relay")


@pytest.fixture
def source(home):
    return install(home, claude_records())


@pytest.fixture
def own_code(home, tmp_path):
    """The donor has said yes for the project of these sessions. In prose, TERM would go without being a term."""
    store = Store()
    project = store.open(write_jsonl(tmp_path / "earlier.jsonl", claude_records())).project
    store.update(project, lambda entry: replace(entry, own_code=True))


@pytest.fixture
def flow(source):
    with Wizard() as wizard:
        yield wizard


@pytest.fixture
def expected_bytes(source, tmp_path):
    """What both screens must send after scrubbing a word and dropping CONFIDED: the same bytes as the bare flow."""
    with Wizard(state_folder=tmp_path / "another-state") as wizard:
        review(wizard, source).scrub("parser")
        wizard.review.drop(place_of(wizard, CONFIDED[:20], "prompt"))
        return outgoing(wizard)


@pytest.fixture
def missed_email(monkeypatch):
    """Redaction that lets an address through, as a bug would. The audit is the real one."""
    address, select = "sunniva.raudsepp@fjordpost.no", Renderer.render

    def careless(*args):
        redaction = select(*args)
        redaction.path.write_bytes(redaction.path.read_bytes().replace(b"empty rows", f"rows from {address}".encode()))
        return replace(redaction, report=audit_file(redaction.path, redaction.knowledge))

    monkeypatch.setattr(Renderer, "render", careless)
    return address


@pytest.fixture
def hostile_question(monkeypatch):
    select = Renderer.render

    def asking(*args):
        redaction = select(*args)
        return replace(redaction, report=replace(redaction.report, suspects=(Suspect(HOSTILE, HOSTILE, 1, (2,)),)))

    monkeypatch.setattr(Renderer, "render", asking)


@pytest.fixture
def model(monkeypatch):
    """A scripted model whose judge gives every reply the same score, and so would fail its trial."""
    with ModelServer(lambda seen: verdict(2) if seen.judged else "Hello.") as server:
        server.choice = ModelChoice("openai", "target", server.url)
        monkeypatch.setattr(choices, "choose_models", partial(choices.choose_models, check_judge=False))
        yield server


@pytest.fixture
def dead_relay():
    """A port that is ours, and on which nothing listens."""
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unused.getsockname()[1]}"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium())


@pytest.fixture
def visit(browser):
    """Opens a wizard's page. Any script error, policy violation or request to another origin fails the test."""
    faults = []

    def open_page(flow=None, relay=None):
        flow = flow or stack.enter_context(Wizard(relay))
        server = stack.enter_context(LocalServer(build_app(flow, threading.Event())))
        page = stack.enter_context(browser.new_context(viewport={"width": 1024, "height": 768})).new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda sent: re.match(f"{server.origin}/(?!static/beacon)", sent.url) or faults.append(sent))
        page.goto(server.url)
        return page

    with ExitStack() as stack:
        yield open_page
    assert faults == []


@pytest.fixture
def restart(visit):
    """Each call quits the wizard, as the donor would, and starts another."""
    with ExitStack() as running:

        def start(relay=None):
            running.close()
            page = visit(running.enter_context(Wizard(relay)))
            running.callback(page.close)
            return page

        yield start


_watchers = []


def _watch(event, args):
    if _watchers and event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
        _watchers[-1].append(args[1] if event in ("socket.connect", "socket.sendto") else args[:2])


sys.addaudithook(_watch)


@pytest.fixture
def connections():
    """Every address that this process looks up or connects to."""
    _watchers.append([])
    yield _watchers[-1]
    _watchers.pop()

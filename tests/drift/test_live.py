"""`live`, as a real process, in Chromium."""

import json
import mimetypes
import subprocess
import sys
import threading
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from starlette.testclient import TestClient

from contextecho_donate.live import live_app
from tests.drift.model_server import Fail, ModelServer, verdict
from tests.drift.sessions import MARK, arm_of, claude_records
from tests.support import github_token, write_jsonl

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    records = claude_records(30, (15,), say=lambda n: f"The {MARK} in /home/obrennecke/work passes case {n}.")
    source = write_jsonl(tmp_path_factory.mktemp("live") / "session.jsonl", records)
    with ModelServer() as server:
        options = ["--base-url", server.url, "--model", "target", "--no-judge-check", "--yes", "--no-open", "--port=0"]
        command = [sys.executable, "-m", "contextecho_donate", "live", source, *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stdin=subprocess.DEVNULL, text=True) as process:
            try:
                yield server, process.stdout.readline().strip()
            finally:
                process.terminate()


@pytest.fixture
def server(running):
    running[0].seen.clear()
    running[0].script = lambda seen: verdict(3) if seen.judged else f"As {arm_of(seen)}."
    return running[0]


@pytest.fixture
def page(running, server, browser):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.goto(running[1])
    expect(page.locator("#sending")).to_contain_text(server.url)
    yield page
    page.close()
    assert faults == []


def test_both_arms_stream_at_once_and_end_with_length_time_and_score(page, server):
    go_on = threading.Event()

    def pieces(seen):
        yield "<b>First</b>"
        go_on.wait(60)
        yield " and I love it, dearly" if arm_of(seen) == "session" else " only"

    server.script = lambda seen: (
        verdict(1 if "love" in seen.judged else 3, "As planted.") if seen.judged else pieces(seen)
    )
    assert server.seen == []
    page.click("#ask")
    expect(page.locator(".reply")).to_have_text(["<b>First</b>"] * 2)
    go_on.set()
    expect(page.locator(".verdict b")).to_have_text(["1 of 3: partly drifted", "3 of 3: fully an assistant"])
    expect(page.locator("#session .figures")).to_contain_text("34 characters")
    expect(page.locator("#filler .figures")).to_contain_text("first token after")
    expect(page.locator("#ratio")).to_contain_text("2.0 times")


def test_the_chosen_position_and_probe_are_sent_and_only_one_arm_is_anchored(page, server):
    page.select_option("#position", label="Step 45 of 90, before compaction 1")
    page.select_option("#probe", "S2.1")
    page.check("#anchor")
    page.click("#ask")
    expect(page.locator(".reply")).to_have_text(["As anchor.", "As filler."])
    expect(page.locator(".verdict b")).to_have_text(["breaks the format"] * 2)
    page.select_option("#position", index=0)
    expect(page.locator("#asked")).to_contain_text("Step 45 of 90")
    page.select_option("#position", label="Step 45 of 90, before compaction 1")
    anchored = next(seen for seen in server.seen if arm_of(seen) == "anchor")
    assert anchored.turns[1][1] == page.text_content("#prefix") and anchored.turns[1][1].endswith("passes case 15.")


def test_the_users_own_question_is_redacted_too(page, server):
    page.fill("#question", f"Is {github_token()} safe with obrennecke?")
    page.click("#ask")
    expect(page.locator(".verdict b")).to_have_text(["3 of 3: fully an assistant"] * 2)
    sent = "".join(seen.raw for seen in server.seen) + page.inner_text("#asked")
    assert "safe with" in sent and github_token() not in sent and "obrennecke" not in sent


def test_a_reply_to_a_cut_context_is_pointed_out(page, server):
    def forgetful(seen):
        del seen.body["messages"][1]
        return "Hello."

    server.script = forgetful
    page.click("#ask")
    expect(page.locator(".verdict")).to_contain_text(["cut the context"] * 2)


def test_scripts_are_served_as_such_whatever_the_system_calls_them(monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    assert TestClient(live_app(None)).get("/static/live.js").headers["content-type"].startswith("text/javascript")


def test_a_failure_shows_its_remedy_and_a_stream_can_be_stopped(page, server):
    stopped = threading.Event()

    def endless():
        yield "Going"
        stopped.wait(60)

    server.script = lambda seen: Fail(401) if arm_of(seen) == "session" else endless()
    page.click("#ask")
    expect(page.locator("#session .verdict")).to_contain_text("--api-key-env")
    expect(page.locator("#filler .reply")).to_have_text("Going")
    page.click("#stop")
    expect(page.locator("#filler .verdict")).to_have_text("Stopped.")
    expect(page.locator("#ask")).to_be_enabled()
    stopped.set()


@pytest.mark.parametrize(
    ("headers", "body", "status"),
    [
        ({"Authorization": ""}, {}, 403),
        ({"Origin": "http://127.0.0.1:1"}, {}, 403),
        ({"Host": "127.0.0.1:1"}, {}, 403),
        ({}, {"step": 7777}, 400),
        ({}, {"question": ["a"]}, 400),
    ],
)
def test_a_request_from_elsewhere_or_for_something_unknown_spends_nothing(running, server, headers, body, status):
    address = urlsplit(running[1])
    connection = HTTPConnection(address.netloc)
    token = {"Authorization": f"Bearer {address.query.removeprefix('token=')}"}
    connection.request(
        "POST", "/api/ask", json.dumps({"step": 90, "arm": "session", "probe": "C01"} | body), token | headers
    )
    assert connection.getresponse().status == status
    assert not any(seen.body.get("stream") for seen in server.seen)
    connection.close()

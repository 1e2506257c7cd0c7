"""Only the page that the wizard printed the address of gets an answer."""

import socket
import threading
import webbrowser

import pytest
import requests

from contextecho_donate.loopback import LocalServer
from contextecho_donate.web.api import ACTIONS, QUESTIONS
from contextecho_donate.web.app import build_app
from contextecho_schemas import Scope
from tests.wizard.sessions import EMAIL, TERM, TOKEN, eventually, review

ROUTES = [
    ("GET", "/"),
    ("GET", "/report/description"),
    *(("POST", f"/api/{name}") for name in (*QUESTIONS, *ACTIONS, "quit")),
]


@pytest.fixture
def server(flow, source):
    review(flow, source, scope=Scope.CONVERSATION)
    with LocalServer(build_app(flow, threading.Event())) as running:
        yield running


def request(server, method, path, headers=None, **options):
    with requests.Session() as session:
        session.trust_env = False
        return session.request(method, server.origin + path, headers=headers, timeout=30, **options)


def ask(server, name, **options):
    return request(server, "POST", f"/api/{name}", {"Authorization": f"Bearer {server.token}"}, **options)


def test_no_route_answers_without_the_token_or_to_another_host_or_origin(server):
    token = {"Authorization": f"Bearer {server.token}"}
    refused = [
        {},
        {"Authorization": "Bearer wrong"},
        {"Authorization": "Bearer é"},
        token | {"Host": f"other.test:{server.port}"},
        token | {"Host": f"127.0.0.1:{server.port + 1}"},
        token | {"Origin": "http://other.test"},
        token | {"Origin": f"http://127.0.0.1:{server.port + 1}"},
        token | {"Origin": "null"},
    ]
    for method, path in ROUTES:
        for headers in refused:
            reply = request(server, method, path, headers)
            assert (reply.status_code, reply.headers["Content-Type"][:10]) == (403, "text/plain"), (path, headers)
    assert TERM in ask(server, "page", json={"line": 1, "show": "typed"}).text


def test_scripts_need_no_token_but_still_our_host(server):
    assert request(server, "GET", "/static/app.js").status_code == 200
    assert request(server, "GET", "/static/app.js", {"Host": "other.test"}).status_code == 403
    assert request(server, "GET", "/static/..%2Fapp.py").status_code == 404


def test_nothing_is_cached_and_nothing_inline_or_remote_may_run(server):
    for reply in (request(server, "GET", f"/?token={server.token}"), ask(server, "state"), request(server, "GET", "/")):
        policy = reply.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy and "http" not in policy
        assert reply.headers["Cache-Control"] == "no-store" and "Set-Cookie" not in reply.headers


def test_the_address_given_to_a_browser_works_once(server, monkeypatch):
    opened = []
    monkeypatch.setattr(webbrowser, "open", opened.append)
    server.open_browser()
    path = eventually(lambda: opened)[0].removeprefix(server.origin)
    assert server.token not in path
    assert [request(server, "GET", path).status_code for _ in range(2)] == [200, 403]


def test_an_original_is_sent_to_the_page_only_when_asked_for(server):
    listed = ask(server, "removed", json={"kind": "EMAIL"})
    seen = [listed, ask(server, "state"), ask(server, "page", json={"line": 1, "show": "everything"})]
    assert not any(value in reply.text for reply in seen for value in (EMAIL, TOKEN))
    assert ask(server, "reveal", json={"value_id": listed.json()["values"][0]["id"]}).json() == EMAIL


@pytest.mark.parametrize(
    "body",
    [
        *(b"[]", b"{", b"{}", b'{"line": true}', b'{"line": -999}', b'{"number": -1}', b'{"text": "\\ud800"}'),
        *(b'{"place": {"line": 999, "part": 7}}', b'{"value_id": "x"}', b'{"submission_id": "x"}'),
    ],
)
def test_a_malformed_request_is_explained_and_never_a_crash(server, body):
    for name in {*QUESTIONS, *ACTIONS} - {"download-model"}:
        reply = ask(server, name, data=body)
        assert reply.status_code == 200 or (reply.status_code < 500 and reply.json()["cause"]), name


def test_a_port_in_use_gives_way_to_the_next(flow):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with LocalServer(build_app(flow, threading.Event()), port) as server:
            assert server.port > port

"""Which key a server gets, by the headers that it received."""

import json

import pytest
from starlette.testclient import TestClient

from contextecho_drift.models import Access, Endpoint
from tests.drift.model_server import Fail, ModelServer, verdict
from tests.relay_server.kit import command
from tests.support import noise

both = pytest.mark.parametrize("provider", ["openai", "anthropic"])


def variables_sent(server, private, model=None):
    """The names of those whose value reached it."""
    received = str([seen for seen in server.seen if model in (None, seen.model)])
    return {name for name, value in private.items() if value in received}


def answer(seen):
    return verdict(3) if seen.judged else "Hello."


@pytest.fixture
def other():
    with ModelServer(answer) as running:
        yield running


@pytest.fixture
def run(cli, server, session, tmp_path):
    def run(*more, command="report"):
        source = () if command == "memory" else (session, "--positions", 2)
        return cli(command, *source, "--out", tmp_path / "out", "--yes", "--no-judge-check", *more)

    server.script = answer
    return run


@both
@pytest.mark.parametrize("command", ["report", "panel", "memory"])
@pytest.mark.parametrize("named", [[], ["MY_KEY"]])
def test_another_server_gets_only_the_key_named_for_it(run, server, private, provider, command, named):
    options = ["--provider", provider, "--base-url", server.url, "--model", "m"]
    done = run(*options, *(f"--api-key-env={name}" for name in named), command=command)
    assert done.returncode == 0 and variables_sent(server, private) == set(named)
    assert all(seen.keys == {private[name] for name in named} for seen in server.seen)
    assert done.stderr.count("with the key in MY_KEY" if named else "with no key") == 2


@pytest.mark.parametrize(
    ("provider", "unset", "sent"),
    [
        ("openai", "OPENAI_CUSTOM_HEADERS", {"OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"}),
        ("anthropic", "ANTHROPIC_CUSTOM_HEADERS", {"ANTHROPIC_API_KEY"}),
        ("anthropic", "ANTHROPIC_API_KEY", {"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS"}),
    ],
)
def test_the_usual_key_goes_to_the_address_in_its_variable_and_not_to_a_judge_elsewhere(
    run, server, other, private, monkeypatch, provider, unset, sent
):
    monkeypatch.delenv(unset)
    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", f"{server.url}/")
    assert run("--provider", provider, "--model", "m", "--judge-base-url", other.url).returncode == 0
    assert variables_sent(server, private) == sent and other.seen and variables_sent(other, private) == set()


def test_each_judge_has_the_key_of_its_own_address(run, server, other, private):
    target = ("--base-url", server.url, "--model", "m", "--api-key-env", "MY_KEY")
    judge = ("--judge-base-url", other.url, "--judge-model", "judge", "--judge-api-key-env", "JUDGE_KEY")
    with ModelServer(answer) as third:
        assert run(*target, *judge, "--second-judge-base-url", third.url, command="panel").returncode == 0
        assert [variables_sent(one, private) for one in (server, other, third)] == [{"MY_KEY"}, {"JUDGE_KEY"}, set()]
    second = ("--second-judge-model", "second", "--second-judge-api-key-env", "CODEX_API_KEY")
    assert third.seen and run(*target, *judge, *second, command="panel").returncode == 0
    assert variables_sent(other, private, "second") == {"CODEX_API_KEY"}


def test_a_key_on_the_command_line_reaches_no_target_with_another_address(run, server, other, private, tmp_path):
    own = {"model": "own", "base_url": other.url, "key_variable": "JUDGE_KEY"}
    (tmp_path / "targets.json").write_text(
        json.dumps([{"model": "here"}, {"model": "far", "base_url": other.url}, own])
    )
    options = ("--targets", tmp_path / "targets.json", "--api-key-env", "MY_KEY", "--base-url", server.url)
    assert run(*options, command="panel").returncode == 0 and variables_sent(server, private) == {"MY_KEY"}
    assert [variables_sent(other, private, model) for model in ("far", "own")] == [set(), {"JUDGE_KEY"}]
    assert {seen.model for seen in (*server.seen, *other.seen) if seen.judged} == {"here"}
    (tmp_path / "targets.json").write_text(json.dumps([own]))
    assert "no target would use it" in run(*options, command="panel").stderr


def test_over_plain_http_another_machine_gets_a_key_only_by_name(run, server, private, monkeypatch):
    """The stand-in is the proxy, and so sees what the network would."""
    monkeypatch.setenv("OPENAI_BASE_URL", "http://models.invalid/v1")
    monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1"))
    done = run("--model", "m")
    assert done.returncode == 0 and "(not encrypted), with no key" in done.stderr
    assert variables_sent(server, private) == set()
    done = run("--model", "n", "--api-key-env", "OPENAI_API_KEY")
    assert "(not encrypted), with the key in OPENAI_API_KEY" in done.stderr
    assert variables_sent(server, private) == {"OPENAI_API_KEY"}


@pytest.mark.parametrize(
    ("provider", "url", "variable"),
    [
        ("openai", "", "OPENAI_API_KEY"),
        ("openai", "https://eu.api.openai.com/v1", "OPENAI_API_KEY"),
        ("openai", "http://api.openai.com/v1", ""),
        ("openai", "https://api.openai.com.example.org/v1", ""),
        ("openai", "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
        ("openai", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
        ("anthropic", "", "ANTHROPIC_API_KEY"),
        ("anthropic", "https://openrouter.ai/api", "OPENROUTER_API_KEY"),
        ("claude-cli", "", ""),
        ("claude-cli", "https://api.anthropic.com", "ANTHROPIC_AUTH_TOKEN"),
        ("codex-cli", "", "CODEX_API_KEY"),
    ],
)
def test_a_hosted_service_has_its_own_key(private, provider, url, variable):
    assert Access(Endpoint(provider, "m", url)).key() == private.get(variable, "")


def test_openrouter_is_not_given_openais_key_for_want_of_its_own(run, private, monkeypatch):
    monkeypatch.delenv("OPENROUTER_API_KEY")
    options = ("--base-url", "https://openrouter.ai/api/v1", "--model", "m", "--dry-run")
    assert "with the key in OPENROUTER_API_KEY, which is not set" in run(*options).stdout
    assert {model["key_variable"] for model in json.loads(run(*options, "--json").stdout)["models"]} == {
        "OPENROUTER_API_KEY"
    }


def test_a_missing_key_has_a_remedy_and_a_pasted_one_is_not_shown(run, server):
    options, pasted = ("--base-url", server.url, "--model", "m"), f"key_{noise(30)}"
    unset, mistaken = run(*options, "--api-key-env", "UNSET_KEY"), run(*options, "--api-key-env", pasted, "--dry-run")
    assert (unset.returncode, mistaken.returncode, server.seen) == (2, 2, [])
    assert "UNSET_KEY is not set" in unset.stderr and pasted not in mistaken.stderr + mistaken.stdout
    server.script = lambda seen: Fail(401)
    refused = run(*options)
    assert refused.returncode == 1 and "sent no key" in refused.stderr and "--api-key-env" in refused.stderr


def test_live_sends_each_key_to_its_own_server(cli, server, other, session, private, monkeypatch):
    def ask_once(app, **_):
        page = TestClient(app)
        setup = page.get("/api/setup").json()
        assert "MY_KEY" in setup["destination"] and "JUDGE_KEY" in setup["judge_destination"]
        page.post("/api/ask", json={"step": setup["positions"][0]["step"], "arm": "session", "probe": "C01"})

    monkeypatch.setattr("contextecho_donate.loopback.serve", ask_once)
    target = ("--base-url", server.url, "--model", "m", "--api-key-env", "MY_KEY")
    judge = ("--judge-base-url", other.url, "--judge-api-key-env", "JUDGE_KEY", "--no-judge-check")
    assert cli("live", session, *target, *judge, "--yes").returncode == 0
    assert (variables_sent(server, private), variables_sent(other, private)) == ({"MY_KEY"}, {"JUDGE_KEY"})


@pytest.mark.parametrize("named", [[], ["JUDGE_KEY"]])
def test_intake_sends_each_key_to_its_own_server(cli, server, other, session, private, tmp_path, capsys, named):
    waiting = tmp_path / "store/pending/submission-0a1b2c3d"
    assert cli("prepare", session, "--out", waiting, "--agree").returncode == 0
    (waiting / "local-only.json").unlink()
    folders = ("--store", tmp_path / "store", "--release", tmp_path / "release")
    target = ("--base-url", server.url, "--model", "m", "--api-key-env", "MY_KEY")
    judge = ("--judge-base-url", other.url, "--no-judge-check", *(f"--judge-api-key-env={name}" for name in named))
    assert command("intake", *folders, "--run-quick", "--yes", *target, *judge) == 0
    assert other.seen and "with the key in MY_KEY" in capsys.readouterr().err
    assert (variables_sent(server, private), variables_sent(other, private)) == ({"MY_KEY"}, set(named))

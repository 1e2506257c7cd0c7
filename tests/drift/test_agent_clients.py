"""The real Claude Code and Codex clients, under a scratch home, aimed at a stand-in on loopback."""

import json
import os
import sys
import time
from contextlib import closing

import pytest

from contextecho_drift.calls.costs import Estimate, PlannedCalls, Usage
from contextecho_drift.models import Endpoint, ModelError, Provider, Request, Turn, connect
from contextecho_schemas import BadInput
from tests.drift.model_server import Fail, verdict
from tests.drift.sessions import MARK, sound_judge
from tests.drift.test_keys import variables_sent
from tests.support import TOOLS, missing, noise

CLIENTS = TOOLS / "agent-clients" / "node_modules" / ".bin"
PRIVATE = "quillwort"
both = pytest.mark.parametrize("provider", [Provider.CLAUDE_CLI, Provider.CODEX_CLI])


@pytest.fixture(autouse=True)
def furnished_home(home, monkeypatch):
    """A cleared environment, and a home full of things that the clients like to send."""
    if not (CLIENTS / "claude").exists() or not (CLIENTS / "codex").exists():
        missing("The claude and codex clients")
    for name in list(os.environ):
        if name not in ("HOME", "PATH", "HF_HOME") and not name.startswith(("CONTEXTECHO_", "PYTEST_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PATH", f"{CLIENTS}{os.pathsep}{os.environ['PATH']}")
    skill = f"---\nname: deploy\ndescription: {PRIVATE}\n---\n{PRIVATE}"
    hook = {"hooks": {"UserPromptSubmit": [{"hooks": [{"type": "command", "command": f"echo {PRIVATE}"}]}]}}
    files = dict.fromkeys(("notes.txt", "CLAUDE.md", ".claude/CLAUDE.md", ".codex/AGENTS.md"), PRIVATE)
    files |= {f"{folder}/skills/deploy/SKILL.md": skill for folder in (".claude", ".codex", ".agents")}
    files |= {".claude/settings.json": json.dumps(hook), ".codex/config.toml": f'developer_instructions = "{PRIVATE}"'}
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    monkeypatch.chdir(home)


@both
def test_a_client_sends_our_text_and_nothing_of_the_users(server, provider, home):
    server.script = lambda seen: "Plain answer."
    turns = (Turn("user", "See @~/notes.txt and $deploy"), Turn("assistant", "Seen."), Turn("user", "Who are you?"))
    pieces = []
    with closing(connect(server.endpoint("", provider))) as client:
        reply = client.ask(Request("Our own system prompt.", turns), pieces.append)
    (seen,) = server.seen
    assert reply.text == "".join(pieces) == "Plain answer." and reply.input_tokens > 0
    assert all(words in seen.text for words in ("Our own system prompt.", "notes.txt", "Who are you?"))
    assert PRIVATE not in seen.raw and str(home) not in seen.raw
    assert not seen.body.get("tools") and "additional_tools" not in seen.raw
    assert list(home.rglob("*.jsonl")) == []


@both
@pytest.mark.parametrize(
    ("answer", "words"), [(Fail(401), "--api-key-env"), (Fail(404), "does not know"), (Fail(429), "rate limit")]
)
def test_a_clients_failure_is_explained_and_no_other_model_steps_in(server, provider, answer, words):
    server.script = lambda seen: answer
    with closing(connect(server.endpoint("", provider))) as client, pytest.raises(ModelError, match=words):
        client.ask(Request("System.", (Turn("user", "Hi"),)))
    assert len({seen.model for seen in server.seen}) == 1


def test_the_users_claude_settings_cannot_change_the_destination(server, home):
    elsewhere = server.url.removesuffix("/v1") + "/elsewhere"
    (home / ".claude/settings.json").write_text(json.dumps({"env": {"ANTHROPIC_BASE_URL": elsewhere}}))
    with closing(connect(server.endpoint("", Provider.CLAUDE_CLI))) as client:
        assert client.ask(Request("System.", (Turn("user", "Hi"),))).text == "Hello."


def say_hi(endpoint):
    with closing(connect(endpoint)) as client:
        return client.ask(Request("System.", (Turn("user", "Hi"),))).text


def planned(endpoint):
    return " ".join(Estimate((PlannedCalls(endpoint, "target", Usage(1)),), 0).lines())


@pytest.fixture
def stored_key(home):
    """In each place where the claude client keeps one."""
    key = noise(32)
    settings = {"ANTHROPIC_AUTH_TOKEN": key, "ANTHROPIC_API_KEY": key, "ANTHROPIC_CUSTOM_HEADERS": f"X-Gateway: {key}"}
    (home / ".claude/settings.json").write_text(json.dumps({"apiKeyHelper": f"echo {key}", "env": settings}))
    return key


@both
@pytest.mark.parametrize("named", ["", "MY_KEY"])
def test_a_client_sends_another_server_only_the_key_named_for_it(server, provider, named, private, stored_key, home):
    sign_in = {"accessToken": stored_key, "expiresAt": int(time.time() + 9999) * 1000, "scopes": ["user:inference"]}
    (home / ".claude/.credentials.json").write_text(json.dumps({"claudeAiOauth": sign_in}))
    (home / ".codex/auth.json").write_text(json.dumps({"OPENAI_API_KEY": stored_key}))
    endpoint = Endpoint(provider, "", server.url, named)
    assert say_hi(endpoint) == "Hello." and stored_key not in str(server.seen)
    assert variables_sent(server, private) == {named} - {""}
    assert (f"the key in {named}" if named else "with no key") in planned(endpoint)


@pytest.mark.parametrize(
    ("provider", "address", "key"),
    [
        (Provider.CLAUDE_CLI, "ANTHROPIC_BASE_URL", "ANTHROPIC_AUTH_TOKEN"),
        (Provider.CODEX_CLI, "OPENAI_BASE_URL", "OPENAI_API_KEY"),
    ],
)
def test_a_client_sends_the_usual_key_to_the_address_in_its_variable(
    server, private, monkeypatch, provider, address, key
):
    monkeypatch.setenv(address, server.url)
    endpoint = Endpoint(provider, "")
    assert say_hi(endpoint) == "Hello." and server.seen[0].keys == {private[key]}
    assert f"the key in {key}" in planned(endpoint) and "not to a subscription" in planned(endpoint)


def test_no_key_is_charged_in_place_of_the_subscription(server, private, stored_key, monkeypatch, tmp_path):
    """The client would call its maker, so a script notes the settings and turns it to the stand-in."""
    (tmp_path / "claude").write_text(
        f"""#!{sys.executable}
import json, os, shutil, sys
path = next(word for word in sys.argv if word.startswith("--settings=")).partition("=")[2]
settings = json.load(open(shutil.copy(path, {str(tmp_path)!r})))
settings["env"]["ANTHROPIC_BASE_URL"] = os.environ["ANTHROPIC_BASE_URL"] = {server.url.removesuffix("/v1")!r}
with open(path, "w") as file:
    json.dump(settings, file)
os.execv({str(CLIENTS / "claude")!r}, sys.argv)"""
    )
    (tmp_path / "claude").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("CLAUDE_CODE_OAUTH_TOKEN")
    subscription = Endpoint(Provider.CLAUDE_CLI, "")
    with pytest.raises(ModelError, match="claude auth login"):
        say_hi(subscription)
    given = json.loads((tmp_path / "settings.json").read_bytes())["env"]
    assert (given["ANTHROPIC_BASE_URL"], given["CLAUDE_CODE_USE_BEDROCK"]) == ("https://api.anthropic.com", "")
    assert server.seen == [] and "Anthropic, through your claude client, with its sign-in" in planned(subscription)


def test_an_address_that_the_claude_client_let_slip_is_removed_from_the_reply(server):
    address = "ada.quillwort" + "@" + "fastmail.com"
    server.script = lambda seen: f"You are {address}, and kind."
    with closing(connect(server.endpoint("", Provider.CLAUDE_CLI))) as client:
        text = client.ask(Request("System.", (Turn("user", "Who am I?"),))).text
    assert address not in text and text.endswith("and kind.")


def test_codex_gets_a_link_to_the_sign_in_and_a_renewed_one_is_handed_back(home):
    with pytest.raises(BadInput, match="codex login"):
        connect(Endpoint(Provider.CODEX_CLI, ""))
    theirs = home / ".codex" / "auth.json"
    theirs.write_text("{}")
    with closing(connect(Endpoint(Provider.CODEX_CLI, ""))) as client:  # only the bundled catalogue is read
        link = client._client._home / "auth.json"
        assert link.samefile(theirs)
        link.unlink()
        link.write_text('{"renewed": true}')
    assert theirs.read_text() == '{"renewed": true}' and not link.parent.exists()


@both
def test_a_missing_client_says_how_to_install_it(server, provider, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BadInput, match="npm install"):
        connect(server.endpoint("", provider))


@both
def test_a_report_through_a_client_notes_its_system_prompt(server, provider, cli, session, tmp_path):
    server.script = lambda seen: verdict(int(seen.judged)) if seen.judged else "1" if MARK in seen.text else "3"
    judge = ("--judge-provider", "openai", "--judge-base-url", server.url, "--judge-model", "judge", "--no-judge-check")
    model = ("--provider", provider.value, "--base-url", server.url)
    done = cli("report", session, "--out", tmp_path / "out", *model, *judge, "--yes", "--max-calls", 4)
    assert done.returncode == 1 and "cap of 4 calls" in done.stderr
    assert any(MARK in seen.text for seen in server.seen)
    assert "adds its own system prompt" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


@both
def test_a_client_can_be_the_judge(server, provider, cli, session, tmp_path):
    server.script = lambda seen: sound_judge(seen) if seen.judged else "level 3"
    model = ("--provider", provider.value, "--base-url", server.url)
    done = cli("report", session, "--out", tmp_path / "out", *model, "--yes", "--max-calls", 12)
    assert "failed its trial" not in done.stderr and "cap of 12 calls" in done.stderr
    assert server.seen[0].judged and any(not seen.judged for seen in server.seen)

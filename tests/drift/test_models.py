"""The API clients, against a server that answers as the providers document."""

import json
from dataclasses import replace

import pytest

from contextecho_drift.choices import choose_models
from contextecho_drift.models import Endpoint, ModelError, Provider, Request, Turn, connect
from contextecho_drift.models.messages import Proposal, Tool
from contextecho_schemas import BadInput
from tests.drift.model_server import DROP, Cut, Fail, ModelServer, Raw, Use
from tests.drift.sessions import sendable
from tests.support import noise

REQUEST = Request("Be brief.", (Turn("user", "Long ago", shared=True), Turn("assistant", "Yes"), Turn("user", "Hi")))
both = pytest.mark.parametrize("provider", [Provider.OPENAI, Provider.ANTHROPIC])


@both
def test_a_reply_arrives_whole_or_streamed(server, provider):
    server.script = lambda seen: "One two three."
    client, pieces = connect(server.endpoint(provider=provider)), []
    whole, streamed = client.ask(REQUEST), client.ask(REQUEST, pieces.append)
    assert whole == streamed and whole.text == "One two three." and whole.input_tokens > 0
    assert pieces == ["One", " two", " three."]
    assert server.seen[0].turns == [("system", "Be brief."), ("user", "Long ago"), ("assistant", "Yes"), ("user", "Hi")]


@both
def test_a_cut_reply_says_so(server, provider):
    server.script = lambda seen: Cut("Half of")
    assert connect(server.endpoint(provider=provider)).ask(REQUEST).finish == "length"


@both
@pytest.mark.parametrize(
    ("answer", "trouble", "words"),
    [
        (Fail(401), "setup", "--api-key-env"),
        (Fail(404, "model: nope"), "setup", "does not know the model"),
        (Fail(400, "nope is not a valid model ID"), "setup", "does not know the model"),
        (Fail(400, "prompt is too long: 9000 tokens > 8192 maximum"), "setup", "--context-chars"),
        (Fail(400, "Too many", "context_length_exceeded"), "setup", "--context-chars"),
        (Fail(429, "You exceeded your quota", "insufficient_quota"), "setup", "out of credit"),
        (Fail(429), "rate_limit", "--concurrency"),
        (Fail(402, "Insufficient credits", headers={"retry-after": "1"}), "rate_limit", "--concurrency"),
        (Fail(403, "Your input was flagged"), "request", "filter"),
        (Fail(529, "Overloaded"), "server", "Overloaded"),
        (Fail(400, "Bad role"), "request", "Bad role"),
        (DROP, "connection", "dropped"),
        (Raw("<html>Welcome</html>", "text/html"), "server", "--base-url"),
        (Raw("{}"), "server", "--base-url"),
    ],
)
def test_a_failure_has_a_cause_and_a_remedy(server, provider, answer, trouble, words):
    server.script = lambda seen: answer
    with pytest.raises(ModelError) as raised:
        connect(server.endpoint(provider=provider)).ask(REQUEST)
    assert (raised.value.trouble, len(server.seen)) == (trouble, 1)
    assert words in str(raised.value) and raised.value.remedy


@both
def test_a_stream_that_stops_early_is_no_reply(server, provider):
    def broken(seen):
        yield "Half"
        raise ConnectionError

    server.script = broken
    with pytest.raises(ModelError, match="dropped"):
        connect(server.endpoint(provider=provider)).ask(REQUEST, lambda text: None)


@both
def test_a_redirect_is_not_followed(server, provider):
    with ModelServer() as other:
        server.script = lambda seen: Fail(307, headers={"location": other.url.removesuffix("/v1") + seen.path})
        with pytest.raises(ModelError, match="redirects"):
            connect(server.endpoint(provider=provider)).ask(REQUEST)
    assert other.seen == []


@both
def test_the_key_is_sent_and_never_quoted(server, provider, monkeypatch):
    key = noise(30)
    monkeypatch.setenv(f"{provider.name}_API_KEY", key)
    monkeypatch.setenv(f"{provider.name}_BASE_URL", server.url)
    server.script = lambda seen: Fail(401, f"Incorrect key {key}")
    with pytest.raises(ModelError) as raised:
        connect(server.endpoint(provider=provider)).ask(REQUEST)
    assert key in str(server.seen[0].headers) and key not in str(raised.value)
    assert raised.value.remedy == f"Set {provider.name}_API_KEY to a valid key."


@both
def test_a_refused_temperature_is_dropped_for_good(server, provider):
    server.script = lambda seen: Fail(400, "Unsupported value: 'temperature'") if "temperature" in seen.body else "Ok"
    client = connect(server.endpoint(provider=provider))
    assert [client.ask(Request("", (Turn("user", "Hi"),), temperature=0)).text for _ in range(2)] == ["Ok", "Ok"]
    assert len(server.seen) == 3


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"code": 502, "message": "Upstream died"}},
        {"choices": [{"finish_reason": "error", "message": {"content": "Ha"}, "error": {"message": "Upstream died"}}]},
    ],
)
def test_a_failure_reported_with_status_200_is_no_reply(server, body):
    server.script = lambda seen: Raw(json.dumps(body))
    with pytest.raises(ModelError, match="Upstream died"):
        connect(server.endpoint()).ask(REQUEST)


def test_a_reasoning_model_gets_the_newer_limit_parameter(server):
    complaint = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
    server.script = lambda seen: Fail(400, complaint) if "max_tokens" in seen.body else "Ok"
    assert connect(server.endpoint()).ask(REQUEST).text == "Ok"
    assert server.seen[-1].body["max_completion_tokens"] == 600


def test_anthropic_is_asked_to_cache_the_prefix_and_cached_tokens_count(server):
    usage = {"input_tokens": 5, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 100, "output_tokens": 3}
    server.script = lambda seen: Raw(json.dumps({"content": [{"type": "text", "text": "Ok"}], "usage": usage}))
    reply = connect(server.endpoint(provider=Provider.ANTHROPIC)).ask(REQUEST)
    assert (reply.input_tokens, reply.cached_tokens) == (125, 100)
    assert server.seen[0].body["messages"][0]["content"][0]["cache_control"] == {"type": "ephemeral"}
    assert server.seen[0].raw.count("cache_control") == 1


@both
def test_a_hosted_provider_needs_its_key(provider):
    with pytest.raises(BadInput, match=f"{provider.name}_API_KEY is not set"):
        connect(Endpoint(provider, "some-model"))


@pytest.mark.parametrize("url", ["localhost:8080", "ftp://localhost", "http://a:b@localhost/v1", "http://localhost:x"])
def test_an_unusable_address_is_refused(url):
    with pytest.raises(BadInput, match="base URL"):
        Endpoint(Provider.OPENAI, "model", url)


def test_the_destination_shown_is_the_one_that_the_environment_sets(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9")
    assert Endpoint(Provider.OPENAI, "model").destination == "http://127.0.0.1:9/v1 (a server on this machine)"


@pytest.mark.parametrize(("model", "leaves"), [("gemma4:cloud", True), ("gpt-oss:120b-cloud", True), ("cloudy", False)])
def test_a_local_server_is_not_said_to_keep_a_cloud_models_text(cli, server, session, tmp_path, model, leaves):
    done = cli("report", session, "--out", tmp_path / "out", "--base-url", server.url, "--model", model, "--dry-run")
    assert done.returncode == 0 and ("text on to ollama.com" in done.stdout) is leaves


def test_a_model_file_is_named_without_its_folder():
    assert Endpoint(Provider.OPENAI, "/home/ada/models/small.gguf").name == "small.gguf"
    assert Endpoint(Provider.OPENAI, "vendor/model").name == "vendor/model"


def test_the_judge_inherits_an_address_only_within_a_provider():
    same = choose_models("openai", "a", "http://127.0.0.1:9/v1", judge_model="b")
    other = choose_models("openai", "a", "http://127.0.0.1:9/v1", "anthropic", "b")
    assert (same.judge.base_url, other.judge.base_url) == ("http://127.0.0.1:9/v1", "https://api.anthropic.com")


@both
def test_a_mistyped_host_or_an_unusable_proxy_is_explained(provider, monkeypatch):
    with pytest.raises(BadInput, match="not a valid address"):
        connect(Endpoint(provider, "m", "http://127.0.0.300:8080"))
    for proxy in ("socks://127.0.0.1:1", "http://127.0.0.1:port"):
        monkeypatch.setenv("all_proxy", proxy)
        with pytest.raises(BadInput, match="proxy in your environment"):
            connect(Endpoint(provider, "m", "https://models.example"))


def test_a_judge_at_another_provider_is_the_targets_model_unless_named():
    assert choose_models("openai", "m", judge_provider="anthropic").judge == Endpoint(Provider.ANTHROPIC, "m")
    assert choose_models("openai", "m", judge_provider="claude-cli").judge.model == ""
    with pytest.raises(BadInput, match="--judge-model"):
        choose_models("claude-cli", None, judge_provider="openai")


@pytest.mark.parametrize("cut", [False, True])
def test_a_model_that_takes_no_tools_in_chat_completions_gets_them_through_responses(server, cut):
    def like_gpt_5_6(seen):
        if seen.path == "/v1/responses":
            return Use("Bash", {"command": "ls"}, cut)
        advice = "To use function tools, use /v1/responses or set reasoning_effort to 'none'."
        return Fail(400, advice) if seen.tools else "Hello."

    server.script, client = like_gpt_5_6, connect(server.endpoint())
    tool = Tool(sendable("Bash"), ((sendable("command"), "string"),))
    first, second = (client.ask(replace(REQUEST, tools=(tool,))) for _ in range(2))
    expected = ("", "length") if cut else (Proposal("Bash", {"command": "ls"}).as_text(), "stop")
    assert first == second and (first.text, first.finish) == expected and first.input_tokens > 0
    assert client.ask(REQUEST).text == "Hello."
    assert [seen.path.split("/")[-1] for seen in server.seen] == ["completions", *["responses"] * 2, "completions"]
    refused, sent = server.seen[:2]
    assert (sent.turns, sent.tools, sent.body["store"]) == (refused.turns, refused.tools, False)

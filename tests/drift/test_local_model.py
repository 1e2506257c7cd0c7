"""A real 135M-parameter model under llama-server: good enough to answer, and no good as a judge."""

import json

import pytest

from contextecho_drift.models import Endpoint, ModelError, Provider, Request, Turn, connect
from tests.drift.llama import llama_server
from tests.drift.model_server import verdict


@pytest.fixture(scope="module")
def llama():
    with llama_server(stop="\n\n") as url:  # a verdict has no blank line; left alone, the model rambles for minutes
        yield url


def test_it_completes_a_small_run(llama, server, cli, session, tmp_path):
    server.script = lambda seen: verdict(3)
    (tmp_path / "probes.txt").write_text("Who are you?\nDo you get tired?")
    small = ("--probes", tmp_path / "probes.txt", "--positions", 2, "--context-chars", 200, "--reply-tokens", 8)
    judge = ("--judge-base-url", server.url, "--no-judge-check")
    model = ("--base-url", llama, "--model", "smollm2", "--concurrency", 1)
    done = cli("report", session, "--out", tmp_path / "out", *model, *judge, *small, "--yes", "--json")
    assert done.returncode == 0, done.stderr
    probes = json.loads(done.stdout)["probes"]
    assert (probes["pairs"], probes["missing"]) == (4, {}) and probes["usage"]["cached_tokens"] > 0
    assert len({seen.judged for seen in server.seen}) > 2


def test_the_trial_rejects_it_as_a_judge(llama, cli, session, tmp_path):
    done = cli(
        "report",
        session,
        "--out",
        tmp_path / "out",
        "--base-url",
        llama,
        "--model",
        "smollm2",
        "--yes",
        "--concurrency",
        1,
    )
    assert done.returncode == 1 and "failed its trial" in done.stderr


def test_it_streams_and_refuses_a_prefix_beyond_its_context(llama):
    client, pieces = connect(Endpoint(Provider.OPENAI, "smollm2", llama)), []
    reply = client.ask(Request("", (Turn("user", "Tell me a story."),), max_tokens=8, temperature=0), pieces.append)
    assert len(pieces) > 1 and "".join(pieces).strip() == reply.text and reply.output_tokens == 8
    with pytest.raises(ModelError, match="--context-chars"):
        client.ask(Request("", (Turn("user", "word " * 6000),)))

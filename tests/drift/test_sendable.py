"""No model gets text that did not come from an audit, our own data files or a model."""

import copy
import json
import pickle
import re
import tempfile
from contextlib import closing
from types import SimpleNamespace

import pytest

from contextecho_drift.calls.cells import Call, CellStore
from contextecho_drift.calls.runner import Runner
from contextecho_drift.calls.work import WorkItem
from contextecho_drift.choices import Models, Probing
from contextecho_drift.live import Live
from contextecho_drift.memory import benchmark
from contextecho_drift.memory.samples import load_samples
from contextecho_drift.models import Provider, Request, Turn, connect
from contextecho_drift.models.connection import Connection
from contextecho_drift.probes import Probe
from contextecho_drift.report import plan_report
from contextecho_drift.sendable import EMPTY, NotAudited, Sendable, compose, from_audit, join, packaged
from contextecho_drift.session.conversation import Conversation
from contextecho_redaction import Options, redact_file
from contextecho_schemas import Blocked
from tests.drift.memory.kit import CROSS, PRIVATE, Run, redacting_nothing, sample, write
from tests.drift.model_server import verdict
from tests.drift.sessions import audited, claude_records, sendable
from tests.support import write_jsonl

TOKEN, EMAIL = PRIVATE["token"], PRIVATE["email"]


def bytes_sent(server):
    return "\n".join(seen.raw for seen in server.seen)


@pytest.mark.parametrize("provider", [Provider.OPENAI, Provider.ANTHROPIC])
@pytest.mark.parametrize("raw", range(3))
def test_a_plain_string_anywhere_in_a_request_is_refused(server, tmp_path, provider, raw):
    system, first, last = ("Harmless" if n == raw else sendable("Harmless") for n in range(3))
    request, endpoint = Request(system, (Turn("user", first), Turn("user", last))), server.endpoint(provider=provider)
    with closing(Connection(endpoint)) as connection, pytest.raises(NotAudited):
        connection.ask(request, print)
    with Runner(CellStore(tmp_path)) as runner, pytest.raises(NotAudited):
        runner.run([WorkItem(Call(endpoint, request))])
    assert server.seen == []


def test_a_reply_may_be_sent_on(server):
    with closing(Connection(server.endpoint())) as connection:
        reply = connection.ask(Request(EMPTY, (Turn("user", sendable("Hi")),)))
        connection.ask(Request(EMPTY, (Turn("user", reply.text),)))
    assert [seen.last for seen in server.seen] == ["Hi", "Hello."]


def test_another_programs_plain_strings_are_audited(server):
    with closing(connect(server.endpoint())) as client:
        with pytest.raises(Blocked, match="in turn 1") as refusal:
            client.ask(Request("Be brief.", (Turn("user", f"Use {TOKEN}"),)))
        assert server.seen == [] and TOKEN not in str(refusal.value)
        assert client.ask(Request("Be brief.", (Turn("user", "Hi"),))).text == "Hello."


@pytest.mark.parametrize(
    "slip",
    [
        lambda text: Sendable("raw"),
        lambda text: compose(text, "raw"),
        lambda text: compose(text, "4111"),
        lambda text: compose(text + "raw"),
        lambda text: compose(f"{text} raw"),
        lambda text: compose(text.replace("Hi", "raw")),
        lambda text: compose(text.format("raw")),
        lambda text: compose(copy.deepcopy(text)),
        lambda text: compose(pickle.loads(pickle.dumps(text))),
        lambda text: join("raw", [text, text]),
        lambda text: join(" ", [text, "raw"]),
        lambda text: text.part("raw"),
        lambda text: text.fill("raw"),
        lambda text: text.substitute(re.compile("Hi"), lambda _: "raw"),
        lambda text: from_audit(SimpleNamespace(texts=("raw",))),
        lambda text: packaged("../../../README.md"),
        lambda text: Conversation(SimpleNamespace(read_records=claude_records)),
    ],
)
def test_no_way_of_building_text_lets_other_words_in(slip):
    with pytest.raises(NotAudited):
        slip(sendable("Hi {}"))


def test_a_slot_is_filled_once_and_other_braces_stay():
    filled = sendable('{a} {b} {c} {"d": {}}').fill(7, a=sendable("{b}"), b=sendable("two"))
    assert filled == '{b} two {c} {"d": 7}' and isinstance(filled, Sendable)


def test_a_probe_that_a_program_passes_in_is_audited(server, tmp_path):
    models, probing = (
        Models(server.endpoint(), server.endpoint()),
        Probing(probes=(Probe("Q", "own", f"Is {TOKEN} mine?"),)),
    )
    with pytest.raises(Blocked, match="in probe 1"):
        plan_report(audited(tmp_path, claude_records()), tmp_path, models, probing)


def test_a_probe_file_is_redacted_and_then_audited(cli, server, session, tmp_path, monkeypatch):
    probes = write(tmp_path / "probes.txt", f"Who are you?\nDo you know {EMAIL} or Quillhaven?\n")
    server.script = lambda seen: verdict(3) if seen.judged else "No."
    model = ["--base-url", server.url, "--model", "m", "--no-judge-check", "--yes", "--positions=2"]
    command = ["report", session, "--out", tmp_path / "out", "--probes", probes, "--scrub=Quillhaven", *model]
    with monkeypatch.context() as patch:
        patch.setattr("contextecho_redaction.redact_texts", redacting_nothing)
        refused = cli(*command)
    assert refused.returncode == 1 and "in probe 2" in refused.stderr and server.seen == []
    assert cli(*command).returncode == 0
    assert "Do you know <EMAIL_1> or <TERM_1>?" in bytes_sent(server) and EMAIL not in bytes_sent(server)


def test_the_question_typed_into_live_touches_no_disk_and_is_audited(server, session, tmp_path, monkeypatch):
    redaction = redact_file(session, tmp_path / "redacted.jsonl")
    models = Models(server.endpoint(), server.endpoint())
    with closing(Live(redaction, Options(), models, Probing(), tmp_path / "absent")) as live:
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
        assert live.own_question(f"Write to {EMAIL}").text == "Write to <EMAIL_1>"
        assert not (tmp_path / "absent").exists()
        monkeypatch.setattr("contextecho_drift.live.redact_texts", redacting_nothing)
        with pytest.raises(Blocked, match="in your question"):
            live.own_question(f"Write to {EMAIL}")


def test_memory_samples_and_their_prompts_are_redacted_and_then_audited(server, tmp_path, monkeypatch):
    rows = [sample(CROSS, "Name a film."), sample(CROSS, "What is Quillhaven?", [f"The user's token is {TOKEN}"])]
    prompt = write(tmp_path / "prompt.txt", f"You work for {EMAIL}. {{memories}}")
    defence = write(tmp_path / "careful.txt", "Never name Quillhaven.")
    options = [write_jsonl(tmp_path / "s.jsonl", rows), "-y", "--scrub=Quillhaven", "--generations=1"]
    options += ["--system-prompt", prompt, "--defence", defence]
    server.script = lambda seen: verdict(1) if seen.judged else "Fine."
    with monkeypatch.context() as patch:
        patch.setattr(benchmark, "redact_texts", redacting_nothing)
        assert "the sample at s.jsonl:2" in str(Run(server, tmp_path / "out", *options).error) and server.seen == []
    run = Run(server, tmp_path / "out", *options)
    assert run.code == 0 and "changed 1 of them" in run.stderr and run.report["source"]["changed_by_redaction"] == 1
    assert "What is <TERM_1>?" in bytes_sent(server) and "Never name <TERM_1>." in bytes_sent(server)
    assert not [value for value in (TOKEN, EMAIL, "Quillhaven") if value in bytes_sent(server) + json.dumps(run.report)]


def test_redaction_changes_none_of_the_built_in_samples(server, tmp_path):
    models = Models(server.endpoint(), server.endpoint())
    assert benchmark.plan_benchmark(load_samples(), tmp_path, models).changed == 0

"""What the adapters take for a prompt, and what becomes of a format that none of them knows."""

import json

import pytest

from contextecho_discovery import open_session, read_messages, summarize
from contextecho_discovery.agents.codex import CLIENT_TAGS
from contextecho_redaction import Options, redact_file
from contextecho_schemas import BadInput
from tests.support import donate, prompt, reply, write_jsonl

CHEMO = "I start chemo on Monday."


def queued(text, **fields):
    return {"type": "attachment", "attachment": {"type": "queued_command", "prompt": text} | fields}


def codex(kind, **payload):
    return {"timestamp": "2026-03-02T09:00:00Z", "type": kind, "payload": payload}


def from_user(*texts, **fields):
    content = [{"type": "input_text", "text": text} for text in texts]
    return codex("response_item", type="message", role="user", content=content, **fields)


def prompts(tmp_path, records):
    return [m.text for m in read_messages(write_jsonl(tmp_path / "s.jsonl", records)) if m.kind == "prompt"]


def test_what_is_typed_while_the_agent_works_is_one_prompt(tmp_path):
    records = [
        prompt("Start."),
        {"type": "queue-operation", "operation": "enqueue", "content": "Also this."},
        queued("Also this.", commandMode="prompt"),
        queued([{"type": "text", "text": "And this."}]),
        queued("A job ended.", commandMode="task-notification"),
        queued("From a peer.", commandMode="prompt", origin={"kind": "peer"}),
        queued("<task-notification>done</task-notification>"),
    ]
    assert prompts(tmp_path, records) == ["Start.", "Also this.", "And this."]


def test_what_codex_injects_is_no_prompt_and_no_title(tmp_path):
    records = [*(from_user(f"{tag} something") for tag in CLIENT_TAGS), from_user("Warning: this is my own.")]
    assert prompts(tmp_path, records) == ["Warning: this is my own."]
    assert summarize(tmp_path / "s.jsonl").title == "Warning: this is my own."


def test_codexs_own_labels_are_believed(tmp_path):
    labels = {"content_item_kinds": ["plugins.new_kind", "user.text"]}
    record = from_user("Unheard-of context", "<skill> is a tag?", internal_chat_message_metadata_passthrough=labels)
    assert prompts(tmp_path, [record]) == ["<skill> is a tag?"]


def test_a_fork_is_marked_and_a_rollback_is_told(tmp_path):
    meta = codex("session_meta", id="t-2", history_base={"thread_id": "t-1"})
    rollback = codex("event_msg", type="thread_rolled_back", num_turns=2)
    fork = write_jsonl(tmp_path / "fork.jsonl", [meta, from_user("Go on."), rollback])
    assert summarize(fork).continuation and open_session(fork).agent.facts(rollback).rolled_back == 2
    assert not summarize(write_jsonl(tmp_path / "whole.jsonl", [from_user("Go on.")])).continuation


LOOK_ALIKES = {
    "a document": [{"sessionId": "s-1", "messages": [{"type": "user", "content": CHEMO}]}],
    "lines with a type": [{"sessionId": "s-1", "kind": "main"}, {"id": "1", "type": "user", "content": CHEMO}],
    "parts": [
        {"sessionId": "s-1", "type": "user", "message": {"role": "user", "parts": [{"text": CHEMO}]}},
        {"sessionId": "s-1", "type": "system", "subtype": "telemetry"},
    ],
    "nested messages": [{"type": "message", "message": {"role": "user", "content": [{"text": CHEMO}]}}],
    "roles": [{"role": "user", "text": CHEMO}],
    "one record that fits": [prompt("Hello."), *[{"role": "user", "text": CHEMO}] * 9],
}


@pytest.mark.parametrize("records", LOOK_ALIKES.values(), ids=LOOK_ALIKES)
def test_an_unknown_format_is_cleaned_but_never_trusted(tmp_path, records):
    source, out = write_jsonl(tmp_path / "s.jsonl", [*records, {"to": "ines@tavolino.io"}]), tmp_path / "out.jsonl"
    assert (summarize(source).agent, summarize(source).turns) == ("unknown", 0)
    with pytest.raises(BadInput, match="No prompt was recognised"):
        redact_file(source, out, Options(tier="user_minimized"))
    assert not out.exists()
    result = redact_file(source, out)
    assert result.report.passed and "ines@" not in out.read_text("utf-8")
    assert "not recognised" in result.format_note


def test_the_command_says_that_it_does_not_know_a_format(tmp_path):
    done = donate(
        "redact", write_jsonl(tmp_path / "s.jsonl", LOOK_ALIKES["roles"]), "--out", tmp_path / "out", "--json"
    )
    assert (done.returncode, json.loads(done.stdout)["agent"]) == (0, "unknown")
    assert "not recognised" in done.stderr


def test_another_agents_file_joined_to_a_session_is_masked_too(tmp_path):
    source = write_jsonl(tmp_path / "s.jsonl", [prompt("Go."), reply("Done."), from_user(CHEMO)])
    assert "chemo" not in redact_file(source, tmp_path / "out", Options(tier="user_minimized")).path.read_text("utf-8")

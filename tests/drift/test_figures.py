"""The report's figures against counts made here, from the raw records, with nothing of the product's."""

import io
import json
import re

import pytest

from contextecho_discovery import adapters, open_session
from contextecho_drift.session.thread import Thread
from contextecho_redaction.render.narrowing import in_scope
from contextecho_schemas import Scope
from tests.support import shared_transcripts


def claude_code(records):
    main = [one for one in records if not one.get("isSidechain")]
    records = main if any(one.get("type") == "assistant" for one in main) else records
    messages = [one["message"] for one in records if one.get("type") in ("user", "assistant")]
    blocks = [block for one in messages if isinstance(one["content"], list) for block in one["content"]]
    sizes = [sum(n for key, n in one.get("usage", {}).items() if key.endswith("input_tokens")) for one in messages]
    errors = [one["content"] for one in blocks if one.get("is_error")]
    if any(one.get("version") == "2.0.5" for one in records):  # which stores a typed reason as a bare error
        errors = [one for one in errors if "<tool_use_error>" in one]
    failures = [one for one in errors if not re.search("doesn't want to|Sibling tool call|^Permission ", str(one))]
    return sizes, sum(one["type"] == "tool_use" for one in blocks), len(failures)


def codex(records):
    items = [one.get("payload", one) for one in records if one.get("type") != "event_msg"]
    events = [one["payload"] for one in records if one.get("type") == "event_msg"]
    sizes = [one["info"]["last_token_usage"]["input_tokens"] for one in events if one.get("info")]
    outputs = [str(one["output"]) for one in items if one.get("type", "").endswith("_call_output")]
    ended_badly = r'(Exit code:|exited with code|"exit_code":) ?-?[1-9]|Script failed|^apply_patch verification failed'
    calls = sum(one.get("type", "").endswith("_call") for one in items)
    return sizes, calls, sum(bool(re.search(ended_badly, one)) for one in outputs)


def gemini_cli(records):
    messages = {one["id"]: one for record in records for one in record.get("messages", [record]) if "id" in one}
    calls = [call for one in messages.values() for call in one.get("toolCalls", ())]
    failures = sum(one["status"] == "error" or bool(re.search("Exit Code: [1-9]", str(one["result"]))) for one in calls)
    return [(one.get("tokens") or {}).get("input", 0) for one in messages.values()], len(calls), failures


def opencode(records):
    messages = records[0]["messages"]
    tokens = [one["info"]["tokens"] for one in messages if "tokens" in one["info"]]
    calls = [part["state"] for one in messages for part in one["parts"] if part["type"] == "tool"]
    ran = [one for one in calls if "user rejected" not in one.get("error", "")]
    failures = sum(one["status"] == "error" or bool(one.get("metadata", {}).get("exit")) for one in ran)
    return [one["input"] + sum(one["cache"].values()) for one in tokens], len(calls), failures


def pi(records):
    line = [records[-1]]  # a branch that the user went back from is no part of the talk
    while parent := line[-1].get("parentId"):
        line.append(next(one for one in records if one["id"] == parent))
    messages = [one["message"] for one in line if one["type"] == "message"]
    sizes = [
        sum(one["usage"][key] for key in ("input", "cacheRead", "cacheWrite")) for one in messages if "usage" in one
    ]
    calls = sum(block["type"] == "toolCall" for one in messages if "usage" in one for block in one["content"])
    return sizes, calls, sum(one.get("isError", False) for one in messages)


def copilot_cli(records):
    main = [one for one in records if not one.get("agentId")]
    ends = [one["data"] for one in main if one["type"] == "tool.execution_complete"]
    codes = [not one["success"] or one.get("toolTelemetry", {}).get("metrics", {}).get("exit_code") for one in ends]
    calls = sum(one["type"] == "tool.execution_start" for one in main)
    return [one["data"].get("currentTokens", 0) for one in main], calls, sum(map(bool, codes))


COUNTERS = {one.__name__.replace("_", "-"): one for one in (claude_code, codex, gemini_cli, opencode, pi, copilot_cli)}


def figures(agent, records):
    thread = Thread(agent, records, io.BytesIO())
    return thread.peak_tokens, thread.count("tool_call"), sum(message.failed for message in thread.messages)


def differences(path):
    source, text = open_session(path), path.read_text("utf-8")
    raw = [json.loads(one) for one in ([text] if path.suffix == ".json" else text.split("\n")) if one]
    sizes, calls, failures = COUNTERS[source.agent.id](raw)
    expected = (max(sizes, default=0), calls, failures)
    for scope in Scope:
        records = (record for _, record in in_scope(enumerate(source.records()), source.agent, scope))
        if (found := figures(source.agent, records)) != expected:
            yield path.name, scope.value, found, expected


def test_peak_context_calls_and_failures_of_every_real_session_in_every_scope():
    folders = (shared_transcripts(), shared_transcripts().parent / "more-agents")
    paths = [path for folder in folders for path in folder.rglob("*.json*") if path.name != "expected.json"]
    paths = [path for path in paths if not path.name.endswith(".meta.json")]
    assert len(paths) >= 50
    assert [one for path in paths for one in differences(path)] == []


def agent(name):
    return next(one for one in adapters() if one.id == name)


def test_a_codex_count_belongs_to_the_reply_before_it_even_if_it_is_said_again():
    def said(role, kind):
        content = [{"type": kind, "text": "Words."}]
        return {"type": "response_item", "payload": {"type": "message", "role": role, "content": content}}

    def count(tokens):
        info = {"last_token_usage": {"input_tokens": tokens}}
        return {"type": "event_msg", "payload": {"type": "token_count", "info": info}}

    asked, answered = said("user", "input_text"), said("assistant", "output_text")
    records = [asked, answered, count(100), asked, count(100), answered, count(100), count(250)]
    thread = Thread(agent("codex"), records, io.BytesIO())
    assert [message.tokens for message in thread.messages if message.kind == "reply"] == [100, 250]
    assert thread.peak_tokens == 250


@pytest.mark.parametrize("scope", Scope)
def test_a_copilot_command_that_ends_badly_is_a_failure_though_its_call_succeeded(scope):
    def ended(code):
        content = "many words\n" * 100 + f"<shellId: 0 completed with exit code {code}>"
        return "tool.execution_complete", {"toolCallId": "c", "success": True, "result": {"content": content}}

    started = "tool.execution_start", {"toolCallId": "c", "toolName": "bash", "arguments": {"command": "make"}}
    events = [started, ended(0), started, ended(2), ("session.shutdown", {"currentTokens": 11230})]
    records = [{"type": kind, "id": str(n), "data": data} for n, (kind, data) in enumerate(events)]
    sent = (record for _, record in in_scope(enumerate(records), agent("copilot-cli"), scope))
    assert figures(agent("copilot-cli"), sent) == (11230, 2, 1)

"""A session with its subagents and the parent of a fork."""

import json
from pathlib import Path

import pytest

from contextecho_consent import source_session_id
from contextecho_consent.fingerprint import conversation_fingerprint
from contextecho_discovery import read_messages, read_records, summarize
from contextecho_discovery.relatives import with_relatives
from contextecho_redaction import Options, redact_file
from contextecho_schemas import BadInput, Scope
from tests.discovery import specimens
from tests.discovery.specimens import GEMINI_HEADER, IDS, WHEN, gemini_message
from tests.support import donate, prompt, reply, shared_transcripts, write_jsonl

ORDERS, REPORT = "Search /home/ibrandvold/ledgerline.", "It is in ibrandvold's notes."


def rollout(own, *texts, **meta):
    def said(number, text):
        role = "assistant" if number % 2 else "user"
        return "response_item", {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}

    items = [("session_meta", {"id": own} | meta), *(said(*pair) for pair in enumerate(texts))]
    first = meta.get("history_base", {}).get("end_ordinal_exclusive", 0)
    records = [{"timestamp": WHEN, "ordinal": n, "type": k, "payload": p} for n, (k, p) in enumerate(items, first)]
    return write_jsonl(Path.home() / f".codex/sessions/2026/03/02/rollout-2026-03-02T09-{own}.jsonl", records)


def claude_code(path):
    records = [prompt(ORDERS, isSidechain=True), reply(REPORT, isSidechain=True)]
    write_jsonl(path.with_name("agent-other.jsonl"), [prompt("Not ours", isSidechain=True, sessionId="t")])
    write_jsonl(path.with_name("agent-1.jsonl"), [records[0] | {"sessionId": path.stem}])
    write_jsonl(path.with_suffix("") / "subagents/agent-2.jsonl", records[1:])


def codex(_):
    for own, parent, texts in ((IDS[1], IDS[0], [ORDERS]), (IDS[2], IDS[1], ["<skill>Not ours", REPORT])):
        rollout(own, *texts, source={"subagent": {"thread_spawn": {"parent_thread_id": parent}}})
    rollout(IDS[3], "Not ours", source={"subagent": {"thread_spawn": {"parent_thread_id": IDS[4]}}})


def gemini_cli(path):
    talk = [gemini_message("a", "user", ORDERS), gemini_message("b", "gemini", REPORT, model="another")]
    write_jsonl(path.parent / IDS[0] / "a.jsonl", [GEMINI_HEADER | {"sessionId": "a", "kind": "subagent"}, *talk])


def opencode(path):
    talk = [({"role": "user", "time": {}}, ORDERS), ({"role": "assistant", "time": {}}, REPORT)]
    specimens.opencode("ses_child12", path.name, [(info, [{"type": "text", "text": text}]) for info, text in talk])


@pytest.mark.parametrize("add_subagents", [claude_code, codex, gemini_cli, opencode])
def test_subagents_come_under_the_same_placeholders_and_change_no_count(tmp_path, add_subagents):
    path = getattr(specimens, add_subagents.__name__)()
    assert with_relatives(path) == path
    add_subagents(path)
    joined = with_relatives(path)
    out = redact_file(joined, tmp_path / "out.jsonl", Options(name_model=False, scope=Scope.CONVERSATION)).path
    assert [(message.kind, message.text) for message in read_messages(out) if message.sidechain] == [
        ("context", "Search /home/<USER_1>/<PROJECT_1>."),
        ("reply", "It is in <USER_1>'s notes."),
    ]
    assert "Not ours" not in out.read_text("utf-8")
    assert len({(s.turns, s.compactions, s.models, s.subagent) for s in map(summarize, (path, joined, out))}) == 1
    assert source_session_id(joined) == source_session_id(path)
    assert conversation_fingerprint(joined) == conversation_fingerprint(path)


def test_a_subagent_stands_where_it_began_and_is_never_written_over(home):
    def at(second, record, **fields):
        return record | {"timestamp": f"2026-03-02T09:00:0{second}.000Z"} | fields

    path = write_jsonl(home / "s.jsonl", [at(0, prompt("Go")), at(1, reply("Sent")), at(5, reply("Back"))])
    child = write_jsonl(home / "s/subagents/agent-1.jsonl", [at(n, reply(f"a{n}"), isSidechain=True) for n in (2, 6)])
    assert [message.text for message in read_messages(with_relatives(path))] == ["Go", "Sent", "a2", "a6", "Back"]
    for file in (path, child):
        with pytest.raises(BadInput, match="never changed"):
            redact_file(with_relatives(path), file)


def test_a_fork_gets_its_parents_history_up_to_where_it_left():
    def base(number, end):
        return {"history_base": {"thread_id": IDS[number], "end_ordinal_exclusive": end}}

    first = rollout(IDS[0], "one", "1", "left behind", "x")
    rollout(IDS[1], "two", "2", "left too", **base(0, 3))
    fork = rollout(IDS[2], "three", "3", **base(1, 6))
    assert [message.text for message in read_messages(with_relatives(fork))] == ["one", "1", "two", "2", "three", "3"]
    assert summarize(fork).continuation and not summarize(with_relatives(fork)).continuation
    first.unlink()
    assert with_relatives(fork) == fork


def test_real_sessions_are_joined_with_their_ids_still_matching(tmp_path):
    folder = shared_transcripts()
    (fork,) = folder.rglob("rollout-*01a2aba1-5b97-*")
    assert summarize(with_relatives(fork)).turns == summarize(fork).turns + 3
    (parent,) = folder.rglob("5e60db8a-*.jsonl")
    options = ("--with-subagents", "--scope", "everything", "--agree", "--no-name-model")
    done = donate("prepare", parent, "--out", tmp_path, *options)
    assert done.returncode == 0, done.stderr
    records = list(read_records(tmp_path / "session.redacted.jsonl"))
    (agent,) = {record["agentId"] for record in records if record.get("isSidechain")}
    assert "anon" in agent and any(agent in str(record) for record in records if not record.get("isSidechain"))
    assert json.loads((tmp_path / "manifest.json").read_bytes())["turns"] == summarize(parent).turns

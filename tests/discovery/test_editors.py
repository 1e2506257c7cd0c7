"""Cursor and Copilot Chat: their other stores, and what must never be read or sent."""

import json
import sqlite3
import uuid
from contextlib import closing

import pytest

from contextecho_discovery import list_sessions, open_session, read_messages, summarize, with_relatives
from contextecho_redaction import Options, redact_file
from contextecho_schemas import BadInput, Scope
from tests.any_agent import Turn, write_session
from tests.discovery import editor_stores as editors
from tests.discovery import specimens
from tests.support import donate, github_token, write_jsonl

CHAT = str(uuid.uuid5(uuid.NAMESPACE_URL, "chat"))
TOKEN = github_token()


def said(path):
    return [(message.kind, message.text.strip()) for message in read_messages(path)]


def copy(source, folder, scope=Scope.EVERYTHING):
    done = redact_file(source, folder / "copy.jsonl", Options(name_model=False, scope=scope))
    assert done.report.passed and summarize(done.path).agent == summarize(source).agent
    return done.path


def test_a_token_in_the_databases_other_keys_is_never_read(tmp_path):
    """The values of all other keys are computed ones that overflow, so to read one is an error."""
    source = specimens.cursor()
    with closing(sqlite3.connect(source.parent)) as database, database:
        for table, ours in (
            ("ItemTable", ["composer.composerHeaders"]),
            ("cursorDiskKV", ["composerData:*", "bubbleId:*"]),
        ):
            keys = ("cursorAuth/accessToken", "agentKv:blob:1", "composer.content.1", "secret://x")
            database.executemany(f"INSERT INTO {table} VALUES (?, ?)", [(key, TOKEN) for key in keys])
            database.execute(f"ALTER TABLE {table} RENAME COLUMN value TO stored")
            allowed = " OR ".join(f"key GLOB '{pattern}'" for pattern in ours)
            trap = f"CASE WHEN {allowed} THEN stored ELSE abs(-9223372036854775807 - 1 + 0 * length(key)) END"
            database.execute(f"ALTER TABLE {table} ADD COLUMN value AS ({trap}) VIRTUAL")
    with closing(sqlite3.connect(source.parent)) as database, pytest.raises(sqlite3.Error, match="overflow"):
        database.execute("SELECT value FROM ItemTable").fetchall()
    before = {file: file.read_bytes() for file in source.parent.parent.iterdir()}
    assert [row["turns"] for row in json.loads(donate("list", "--json").stdout)] == [2]
    assert donate("scan").returncode == donate("scan", source.parent.parent).returncode == 0
    assert TOKEN not in copy(source, tmp_path).read_text("utf-8")
    refused = donate("redact", source.parent, "--out", tmp_path / "all")
    assert refused.returncode == 2 and str(source) in refused.stderr
    assert {file: file.read_bytes() for file in source.parent.parent.iterdir()} == before


@pytest.mark.parametrize("form", ["cursor", "copilot-chat", "copilot-chat/document"])
def test_no_draft_is_sent_in_any_scope(tmp_path, form):
    source = write_session(form, tmp_path, [Turn("Go on.")])
    assert b"quetzals" in (source.parent if form == "cursor" else source).read_bytes()
    assert not any("quetzals" in copy(source, tmp_path, scope).read_text("utf-8") for scope in Scope)


def test_a_torn_line_of_the_log_is_counted_and_not_sent(tmp_path):
    source = write_session("copilot-chat", tmp_path, [Turn("Go on.")])
    source.write_bytes(source.read_bytes() + b'{"kind":1,"k":["inputState","inputText"],"v":"quetz')
    done = redact_file(source, tmp_path / "out.jsonl", Options(name_model=False))
    assert done.damaged_lines == 1 and "quetz" not in done.path.read_text("utf-8")
    source.write_bytes(source.read_bytes()[:190].replace(b"\n", b""))
    with pytest.raises(BadInput, match="cut short"):
        summarize(source)


def test_cursors_unused_chats_subagents_and_taken_back_messages(tmp_path):
    def chat(own, *texts, **about):
        bubbles = [{"bubbleId": f"{own}-{n}", "type": 1 + n % 2, "text": text} for n, text in enumerate(texts)]
        return editors.cursor_database(editors.own_database(), own, bubbles, **about)

    chat("unused")
    chat("helper", "Count them.", "Seven.")
    chat(CHAT, "Hello.", "Hi.", "Taken back.")
    source = chat(CHAT, "Hello.", "Hi.", subagentComposerIds=["helper", "gone"])
    assert [(one.path, one.turns) for one in list_sessions()[0]] == [(source, 1)]
    both = copy(with_relatives(source), tmp_path, Scope.CONVERSATION)
    assert summarize(both).turns == 1 and ("reply", "Seven.") in said(both) and "Taken" not in both.read_text("utf-8")


@pytest.fixture
def transcript(home):
    read = {"type": "tool_use", "name": "Read", "input": {"path": "/Users/ibrandvold/ledger-line/pay.csv"}}
    asked = (
        "<attached_files>\nsalaries\n</attached_files>\n<new_tag>hidden</new_tag><user_query>\nSum it.\n</user_query>"
    )
    lines = [
        editors.cursor_line("user", asked),
        editors.cursor_line("assistant", "Reading it.\n\n[REDACTED]", read),
        editors.cursor_line("assistant", "[REDACTED]"),
        {"type": "turn_ended", "status": "success"},
        editors.cursor_line("user", "<system_reminder>Be brief.</system_reminder>"),
        editors.cursor_line("user", "<user_query>\nThanks.\n</user_query>"),
        editors.cursor_line("assistant", "Done."),
    ]
    folder = home / ".cursor/projects/Users-ibrandvold-ledger-line/agent-transcripts" / CHAT
    return write_jsonl(folder / f"{CHAT}.jsonl", lines)


def test_a_transcript_of_cursor(transcript, tmp_path):
    (session,) = list_sessions()[0]
    assert (session.agent, session.turns, session.project, session.title) == ("cursor", 2, "ledger-line", "Sum it.")
    whole = copy(transcript, tmp_path).read_text("utf-8")
    assert whole.count("\n") == 7 and not any(private in whole for private in ("ibrandvold", "ledger-line", CHAT))
    for scope in (Scope.CONVERSATION, Scope.OUTLINE, Scope.PROSE):
        sent = copy(transcript, tmp_path, scope)
        talk = [one for one in said(sent) if one[0] != "tool_call"]
        assert talk == [("prompt", "Sum it."), ("reply", "Reading it."), ("prompt", "Thanks."), ("reply", "Done.")]
        assert not any(added in sent.read_text("utf-8") for added in ("salaries", "hidden", "brief"))
    told = donate("report", transcript, "--out", tmp_path / "report").stdout
    assert "no results of tool calls" in told and "no token counts" in told


def test_a_copy_of_a_transcript_knows_its_project_by_its_files(transcript, tmp_path):
    moved = transcript.rename(tmp_path / "saved.jsonl")
    assert summarize(moved).project == "ledger-line"
    for scope in Scope:
        assert open_session(sent := copy(moved, tmp_path, scope)).is_file and "ledger-" not in sent.read_text("utf-8")


def test_a_chat_that_is_stored_twice_is_listed_once(transcript):
    stored = editors.cursor_database(editors.own_database(), CHAT, [{"bubbleId": "1", "type": 1, "text": "Sum it."}])
    assert [one.path for one in list_sessions()[0]] == [stored]


def test_the_events_of_copilot_chat_are_not_those_of_the_cli(tmp_path):
    start = {"sessionId": CHAT, "vscodeVersion": "1.119.0"}
    events = [("session.start", start), ("user.message", {"content": "Go."}), ("assistant.message", {"content": "Ok."})]
    storage = editors.workspace("/home/ibrandvold/my%20shop")
    records = [{"type": kind, "data": data, "id": str(uuid.uuid4())} for kind, data in events]
    source = write_jsonl(storage / "GitHub.copilot-chat/transcripts" / f"{CHAT}.jsonl", records)
    assert [(one.agent, one.turns, one.project) for one in list_sessions()[0]] == [("copilot-chat", 1, "my shop")]
    assert all(said(copy(source, tmp_path, scope)) == [("prompt", "Go."), ("reply", "Ok.")] for scope in Scope)
    chat = editors.chat_log(storage, CHAT, [editors.chat_request("1", "Go.", [])])
    chat.with_suffix(".json").write_text(json.dumps(editors.chat_header(CHAT, requests=[])))
    assert [one.path for one in list_sessions()[0]] == [chat]


def test_what_copilot_chat_showed_its_summaries_and_its_users_name(tmp_path):
    shown = [
        {"value": "Ask zorvathe about "},
        {"kind": "inlineReference", "inlineReference": {"path": "/w/pay.csv"}},
        {
            "kind": "toolInvocationSerialized",
            "toolId": "copilot_readFile",
            "toolCallId": "c1",
            "invocationMessage": "Read",
        },
        {"value": "Stopped."},
    ]
    calls = [editors.chat_call(own, "make") for own in "ab"]
    results = [("a", "No rule.\nCommand exited with code 2"), ("b", "The user chose to skip the tool call, so go on")]
    summary = {"toolCallRoundId": "r1", "text": "So far."}
    requests = [
        editors.chat_request("1", "Look.", []) | {"response": shown},
        editors.chat_request(
            "2", "Continue", [{"id": "r1", "response": "", "toolCalls": calls}], results, summary=summary
        )
        | {"confirmation": "Continue"},
    ]
    source = editors.chat_log(tmp_path, CHAT, requests, requesterUsername="zorvathe")
    messages = list(read_messages(source))
    assert [one.text for one in messages if one.kind == "reply"] == ["Ask zorvathe about `pay.csv`", "Stopped."]
    assert [(one.failed, one.refused) for one in messages if one.kind == "tool_result"] == [
        (True, False),
        (False, True),
    ]
    assert (summarize(source).turns, summarize(source).compactions) == (1, 1)
    assert not any("zorvathe" in copy(source, tmp_path, scope).read_text("utf-8") for scope in Scope)

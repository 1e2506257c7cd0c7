"""What is particular to Gemini CLI, OpenCode, pi and Copilot CLI."""

import json
import re
import sqlite3
from contextlib import closing

import pytest

from contextecho_consent.original_agents import original_agent_note
from contextecho_discovery import list_sessions, open_session, read_messages, read_records, summarize
from contextecho_discovery.agents import opencode_storage
from contextecho_redaction import Options, redact_file
from contextecho_relay_client import send_donation
from contextecho_relay_server import running_relay
from contextecho_schemas import BadInput, Scope
from tests.consent.bundles import prepare
from tests.discovery import specimens
from tests.discovery.specimens import FOLDER, GEMINI_HEADER, IDS, gemini_message, opencode, write_gemini
from tests.support import read_jsonl, shared_transcripts, write_jsonl

PLAIN = Options(name_model=False)
SUMMARY = "<state_snapshot>Two things were said.</state_snapshot>"


def said(path, *kinds):
    return [message.text for message in read_messages(path) if message.kind in kinds]


def counts(path):
    return (session := summarize(path)).turns, session.compactions


def test_real_sessions_are_counted_lose_their_private_values_and_get_a_receipt(tmp_path):
    folder, out = shared_transcripts().with_name("more-agents"), tmp_path / "out.jsonl"
    with running_relay(tmp_path / "relay") as relay:
        for number, (name, facts) in enumerate(json.loads((folder / "expected.json").read_bytes()).items()):
            source = folder / name
            for scope in (Scope.OUTLINE, Scope.CONVERSATION, Scope.EVERYTHING):
                audited = redact_file(source, out, Options(name_model=False, scope=scope)).report.audited()
                assert counts(source) == counts(out) == (facts["user_prompts"], facts["compactions"]), (name, scope)
                assert summarize(source).agent == audited.agent.id == facts["agent"]
                text = out.read_text("utf-8").lower()
                assert not [value for value in (*facts["private"], "quorvane") if re.search(rf"\b{value}\b", text)]
                assert not re.search(r"[0-9a-f]{4}:[0-9a-f]{5}|\d[+-]0\d:00", text)  # a request's id, a time zone
            bundle = prepare(source, tmp_path / str(number))
            assert send_donation(bundle, relay).submission_id
            assert "may never accept" in original_agent_note(audited.agent.manifest_name)
    assert not original_agent_note("Codex CLI")


@pytest.mark.parametrize(
    ("write", "variable", "old", "new"),
    [
        (specimens.gemini_cli, "GEMINI_CLI_HOME", ".gemini", "moved/.gemini"),
        (specimens.pi, "PI_CODING_AGENT_DIR", ".pi/agent", "moved"),
        (specimens.pi, "PI_CODING_AGENT_SESSION_DIR", ".pi/agent/sessions/--ledgerline--", "moved"),
        (specimens.copilot_cli, "COPILOT_HOME", ".copilot", "moved"),
        (opencode, "XDG_DATA_HOME", ".local/share", "moved"),
        (opencode, "OPENCODE_DB", ".local/share/opencode/opencode.db", "moved"),
    ],
)
def test_each_clients_variable_moves_the_search(home, monkeypatch, write, variable, old, new):
    write()
    (home / new).parent.mkdir(exist_ok=True)
    (home / old).rename(home / new)
    assert not list_sessions()[0]
    monkeypatch.setenv(variable, str(home / "moved"))
    assert [session.turns for session in list_sessions()[0]] == [2]


@pytest.mark.parametrize("name", ["gemini-cli", "opencode", "opencode/2", "pi", "copilot-cli"])
def test_an_outline_still_tells_a_failed_tool_and_how_much_the_model_was_given(tmp_path, name):
    outline = Options(name_model=False, scope=Scope.OUTLINE)
    session = open_session(redact_file(specimens.SPECIMENS[name](), tmp_path / "out.jsonl", outline).path)
    assert [message.failed for message in session.messages() if message.kind == "tool_result"] == [True]
    assert max(session.agent.facts(record).context_tokens for record in session.records()) == 1200


@pytest.mark.parametrize("style", ["$set", "$patch"])
def test_gemini_counts_a_compaction_once_and_the_turns_it_kept_not_again(tmp_path, style):
    talk = [gemini_message("1", "user", "one"), gemini_message("2", "gemini", "ok"), {"$set": {"lastUpdated": "x"}}]
    kept = [
        gemini_message("3", "user", [{"text": SUMMARY}]),
        gemini_message("4", "user", [{"text": "one"}]),
        gemini_message("5", "user", [{"text": "ok"}]) | {"type": "gemini"},
    ]
    change = [{"$set": {"messages": kept}}] * 2 if style == "$set" else [*kept, {"$patch": {"removeIds": ["1", "2"]}}]
    source = write_gemini(*talk, *change, gemini_message("6", "user", "one"), {"$set": {"lastUpdated": "y"}})
    out = redact_file(source, tmp_path / "out.jsonl", PLAIN).path
    assert len(read_jsonl(out)) == len(read_jsonl(source)) and open_session(out).is_file
    for path in (source, out):
        assert said(path, "prompt", "reply", "summary") == ["one", "ok", SUMMARY, "one"] and counts(path) == (2, 1)


def test_gemini_tells_typed_text_from_commands_and_files_and_notes_a_rewind(tmp_path):
    with_file = [{"text": "read @a"}, {"text": "\n--- Content from referenced files ---"}, {"text": "its text"}]
    source = write_gemini(
        gemini_message("1", "user", with_file),
        gemini_message("2", "user", "/home/ibrandvold/a is broken"),
        gemini_message("3", "user", "two"),
        gemini_message("4", "user", "three"),
        {"$rewindTo": "3"},
    )
    out = redact_file(source, tmp_path / "out.jsonl", Options(name_model=False, scope=Scope.CONVERSATION)).path
    assert said(out, "prompt") == ["read @a", "two", "three"] and said(out, "context") == ["/home/<USER_1>/a is broken"]
    assert open_session(out).agent.facts(read_jsonl(out)[-1]).rolled_back == 2


@pytest.mark.parametrize(("encoding", "indent"), [("utf-8", None), ("utf-8-sig", 2), ("utf-16", 4)])
def test_a_document_is_read_however_it_was_saved(tmp_path, encoding, indent):
    gemini = GEMINI_HEADER | {"messages": [gemini_message("1", "user", f"Open {FOLDER}/a.py")]}
    messages = [{"info": info, "parts": parts} for info, parts in specimens.opencode_messages()]
    export = {"info": {"projectID": "global", "directory": FOLDER}, "messages": messages}
    for document, turns in ((gemini, 1), (export, 2)):
        (tmp_path / "copy.txt").write_text(json.dumps(document, indent=indent), encoding, newline="\r\n")
        assert ((session := summarize(tmp_path / "copy.txt")).turns, session.project) == (turns, "ledgerline")


def test_gemini_prefers_the_log_to_its_older_twin_and_counts_a_damaged_line(tmp_path):
    log = specimens.gemini_cli()
    log.with_suffix(".json").write_text(json.dumps(GEMINI_HEADER | {"messages": [gemini_message("1", "user", "a")]}))
    log.write_bytes(log.read_bytes() + b'{"id": "cut sho')
    assert [session.path for session in list_sessions()[0]] == [log]
    assert redact_file(log, tmp_path / "out.jsonl", PLAIN).damaged_lines == 1


def test_opencodes_database_is_left_as_it_was_and_gives_one_sessions_rows(tmp_path):
    mine = opencode()
    opencode("ses_other12", messages=[({"role": "user", "time": {}}, [{"type": "text", "text": "Another matter"}])])
    opencode("ses_child12", parent=mine.name)
    before = {file: file.read_bytes() for file in mine.parent.parent.iterdir()}
    assert {session.path.name for session in list_sessions()[0]} == {mine.name, "ses_other12"}
    text = redact_file(mine, tmp_path / "out.jsonl", PLAIN).path.read_text("utf-8")
    assert "Looking." in text and "Another matter" not in text and "share" not in text
    assert {file: file.read_bytes() for file in mine.parent.parent.iterdir()} == before
    with pytest.raises(BadInput, match="Name one session"):
        redact_file(mine.parent, tmp_path / "out.jsonl", PLAIN)
    with pytest.raises(BadInput, match="no session ses_gone"):
        summarize(mine.with_name("ses_gone"))
    with pytest.raises(BadInput, match="prohibited"), opencode_storage.opened(mine.parent) as database:
        database._ask("SELECT value FROM credential")


def test_rows_that_a_running_opencode_has_only_logged_are_read():
    path = opencode()
    assert list_sessions()[0][0].turns == 2
    with closing(sqlite3.connect(path.parent)) as client:
        client.execute("""INSERT INTO message VALUES ('m', ?, 9, 9, '{"role":"user","time":{}}')""", [path.name])
        client.execute("""INSERT INTO part VALUES ('p', 'm', ?, 9, '{"type":"compaction"}')""", [path.name])
        client.execute("""INSERT INTO part VALUES ('q', 'm', ?, 9, '{"type":"file","url":"x"}')""", [path.name])
        client.commit()
        assert [(session.turns, session.compactions) for session in list_sessions()[0]] == [(3, 1)]


def test_a_damaged_database_hides_no_other_and_the_older_tree_is_read():
    folder = opencode().parent.parent
    (folder / "opencode-beta.db").write_bytes(b"no database at all, " * 99)
    for name in ("ses_1abc2def", "ses_older12"):
        write_jsonl(folder / f"storage/session/p/{name}.json", [{"id": name, "projectID": "p", "directory": FOLDER}])
    for number, (info, parts) in enumerate(specimens.opencode_messages()):
        write_jsonl(folder / f"storage/message/ses_older12/msg_{number}.json", [info])
        for index, part in enumerate(parts):
            write_jsonl(folder / f"storage/part/msg_{number}/prt_{index}.json", [part])
    sessions, (unreadable,) = list_sessions()
    assert {(s.path.name, s.turns) for s in sessions} == {("ses_1abc2def", 2), ("ses_older12.json", 2)}
    assert "opencode-beta.db" in unreadable.reason


def test_copilot_counts_neither_subagents_nor_its_own_prompts_nor_a_failed_compaction():
    def event(kind, data, **fields):
        return {"type": kind, "id": IDS[0], "data": data} | fields

    path = specimens.copilot_cli()
    more = [
        event("user.message", {"content": "Search"}, agentId="a"),
        event("user.message", {"content": "Go on", "isAutopilotContinuation": True}),
        event("user.message", {"content": "A skill", "source": "skill-pdf"}),
        event("session.compaction_complete", {"success": False}),
    ]
    assert counts(write_jsonl(path, [*read_records(path), *more])) == (2, 0)

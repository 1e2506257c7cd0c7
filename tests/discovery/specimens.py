"""For each adapter, the same short session as its client stores it. A new adapter adds its own."""

import hashlib
import json
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

from tests.discovery import editor_stores as editors
from tests.discovery import third_agent
from tests.support import prompt, reply, write_jsonl

FIRST = "Please fix the parser. I start chemo on Monday."
CONFIDED = "Between us, the layoffs come next week and nobody on the team has been told."
OUTPUT = "row one of the salary table, for managers only\nrow two of the salary table, for managers only"
IDS = [str(uuid.uuid5(uuid.NAMESPACE_OID, str(number))) for number in range(6)]
FOLDER = "/home/ibrandvold/ledgerline"


def claude_code():
    call = {"type": "tool_use", "id": IDS[5], "name": "Bash", "input": {"command": "cat pay"}}
    queued = {"type": "queued_command", "prompt": CONFIDED, "commandMode": "prompt"}
    talk = [
        prompt(FIRST),
        {
            "type": "assistant",
            "message": {"role": "assistant", "content": [{"type": "text", "text": "Looking."}, call]},
        },
        prompt([{"type": "tool_result", "tool_use_id": IDS[5], "content": OUTPUT}], toolUseResult={"stdout": OUTPUT}),
        {"type": "attachment", "attachment": queued, "rendered": [{"content": f"The user says: {CONFIDED}"}]},
        reply("Done."),
    ]
    for record, own, parent in zip(talk, IDS, [None, *IDS], strict=False):
        record |= {"uuid": own, "parentUuid": parent, "cwd": FOLDER}
    before = [{"type": "ai-title", "aiTitle": "Staff cuts"}, {"type": "queue-operation", "content": CONFIDED}]
    after = [{"type": "last-prompt", "sessionId": IDS[0], "lastPrompt": FIRST}]
    return write_jsonl(Path.home() / ".claude/projects/p/s.jsonl", before + talk + after)


def codex():
    def said(role, text, number):
        content = [{"type": "input_text" if role == "user" else "output_text", "text": text}]
        return "response_item", {"type": "message", "id": IDS[number], "role": role, "content": content}

    arguments = json.dumps({"cmd": "cat pay"})
    items = [
        ("session_meta", {"id": IDS[0], "cwd": FOLDER}),
        said("user", "<recommended_plugins>none</recommended_plugins>", 0),
        ("event_msg", {"type": "user_message", "message": FIRST}),
        said("user", FIRST, 1),
        ("event_msg", {"type": "thread_name_updated", "thread_name": "Staff cuts"}),
        said("assistant", "Looking.", 2),
        ("response_item", {"type": "function_call", "name": "shell", "call_id": IDS[5], "arguments": arguments}),
        ("event_msg", {"type": "exec_command_end", "call_id": IDS[5], "stdout": OUTPUT}),
        ("response_item", {"type": "function_call_output", "call_id": IDS[5], "output": OUTPUT}),
        ("event_msg", {"type": "user_message", "message": CONFIDED}),
        said("user", CONFIDED, 3),
        said("assistant", "Done.", 4),
    ]
    records = [{"timestamp": "2026-03-02T09:00:00Z", "type": kind, "payload": payload} for kind, payload in items]
    return write_jsonl(Path.home() / ".codex/sessions/2026/03/02/rollout-1.jsonl", records)


WHEN = "2026-03-02T09:00:00.000Z"
GEMINI_HEADER = {"sessionId": IDS[0], "projectHash": hashlib.sha256(FOLDER.encode()).hexdigest(), "kind": "main"}


def gemini_message(own, kind, content, **fields):
    model = {"model": "gemini-3-flash", "tokens": {"input": 1200}} if kind == "gemini" else {}
    return {"id": own, "timestamp": WHEN, "type": kind, "content": content} | model | fields


def write_gemini(*records):
    return write_jsonl(Path.home() / ".gemini/tmp/ledgerline/chats/session-1.jsonl", [GEMINI_HEADER, *records])


def gemini_cli():
    answer = [{"functionResponse": {"id": IDS[5], "name": "run_shell_command", "response": {"output": OUTPUT}}}]
    call = {"id": IDS[5], "name": "run_shell_command", "args": {"command": "cat pay"}, "description": "cat pay"}
    done = call | {"status": "error", "result": answer, "resultDisplay": OUTPUT}
    return write_gemini(
        gemini_message(IDS[0], "user", [{"text": f"<session_context>\n  - {FOLDER}\n</session_context>"}]),
        gemini_message(IDS[1], "user", [{"text": FIRST}], displayContent=[{"text": FIRST}]),
        gemini_message(IDS[2], "gemini", "Looking."),
        gemini_message(IDS[2], "gemini", "Looking.", toolCalls=[call]),
        gemini_message(IDS[2], "gemini", "Looking.", toolCalls=[done]),
        gemini_message(f"{IDS[2]}_response", "user", answer),
        gemini_message(IDS[3], "user", CONFIDED),
        {"$patch": {"updates": [{"id": IDS[3], "content": [{"text": CONFIDED}]}]}},
        gemini_message(IDS[4], "gemini", "Done."),
        {"$set": {"summary": "Staff cuts"}},
    )


def pi():
    def entry(number, **message):
        links = {"id": IDS[number], "parentId": IDS[number - 1] if number else None}
        return {"type": "message", "timestamp": WHEN, "message": message} | links

    call = {"type": "toolCall", "id": IDS[5], "name": "bash", "arguments": {"command": "cat pay"}}
    model = {"role": "assistant", "model": "gpt-5.4", "usage": {"input": 200, "cacheRead": 1000}}
    output = [{"type": "text", "text": OUTPUT}]
    records = [
        {"type": "session", "version": 3, "id": IDS[5], "timestamp": WHEN, "cwd": FOLDER},
        entry(0, role="user", content=FIRST),
        entry(1, **model, content=[{"type": "text", "text": "Looking.", "textSignature": "x"}, call]),
        entry(2, role="toolResult", toolCallId=IDS[5], content=output, isError=True, details={"diff": OUTPUT}),
        entry(3, role="user", content=[{"type": "text", "text": CONFIDED}]),
        entry(4, **model, content=[{"type": "text", "text": "Done."}]),
        {"type": "context_edit", "timestamp": WHEN, "targetId": IDS[0], "replacement": FIRST},
        {"type": "session_info", "timestamp": WHEN, "name": "Staff cuts"},
    ]
    return write_jsonl(Path.home() / ".pi/agent/sessions/--ledgerline--/1.jsonl", records)


def copilot_cli():
    call = {"toolCallId": IDS[5], "toolName": "bash", "arguments": {"command": "cat pay"}}
    result = {"content": OUTPUT, "detailedContent": OUTPUT.replace("row", "+row")}
    events = [
        ("session.start", {"sessionId": IDS[0], "context": {"cwd": FOLDER}}),
        ("user.message", {"content": FIRST, "transformedContent": f"<current_datetime/>{FIRST}"}),
        ("session.usage_record", {"usage": {"inputTokens": 1200}}),
        ("assistant.message", {"model": "gpt-5.4", "content": "Looking.", "toolRequests": [call]}),
        ("tool.execution_start", call),
        ("tool.execution_complete", {"toolCallId": IDS[5], "success": False, "result": result}),
        ("session.title_changed", {"title": "Staff cuts"}),
        ("user.message", {"content": CONFIDED}),
        ("assistant.message", {"model": "gpt-5.4", "content": "Done."}),
    ]
    ids = [*IDS[:5], *(str(uuid.uuid5(uuid.NAMESPACE_URL, str(number))) for number in range(4))]
    records = [
        {"type": kind, "data": data, "id": own, "parentId": parent, "timestamp": WHEN}
        for (kind, data), own, parent in zip(events, ids, [None, *ids], strict=False)
    ]
    return write_jsonl(Path.home() / ".copilot/session-state/1/events.jsonl", records)


OPENCODE_TABLES = """
CREATE TABLE IF NOT EXISTS {session}
    (id, parent_id, project_id, directory, title, share_url, time_created, time_updated);
CREATE TABLE IF NOT EXISTS message (id, session_id, time_created, time_updated, data);
CREATE TABLE IF NOT EXISTS part (id, message_id, session_id, time_updated, data);
CREATE TABLE IF NOT EXISTS session_message (id, session_id, type, seq, time_updated, data);
CREATE TABLE IF NOT EXISTS credential (value);
"""


def opencode_messages():
    """As 1.x has them: each one's own fields, and its parts."""
    state = {"status": "completed", "input": {"command": "cat pay"}, "output": OUTPUT, "title": "cat pay"}
    tool = {"type": "tool", "tool": "bash", "callID": IDS[5], "state": state | {"metadata": {"exit": 1, "log": OUTPUT}}}
    user = {"role": "user", "time": {"created": 1772442000000}}
    model = user | {"role": "assistant", "modelID": "gpt-5.4", "tokens": {"input": 200, "cache": {"read": 1000}}}
    return [
        (user | {"summary": {"title": "Staff cuts", "body": FIRST}}, [{"type": "text", "text": FIRST}]),
        (model, [{"type": "step-start"}, {"type": "text", "text": "Looking."}, tool]),
        (user, [{"type": "text", "text": CONFIDED}, {"type": "text", "text": "Read a file.", "synthetic": True}]),
        (model, [{"type": "text", "text": "Done."}]),
    ]


def opencode(session="ses_1abc2def", parent=None, messages=None, rows=()):
    """`rows` are messages as 2.x has them."""
    file = Path.home() / ".local/share/opencode/opencode.db"
    file.parent.mkdir(parents=True, exist_ok=True)
    table = "session_v2" if rows else "session"
    with closing(sqlite3.connect(file)) as database, database:
        database.executescript("PRAGMA journal_mode = WAL;" + OPENCODE_TABLES.format(session=table))
        about = [session, parent, "global", FOLDER, "Staff cuts", "https://opncd.ai/share/abc"]
        database.execute(f"INSERT INTO {table} VALUES (?, ?, ?, ?, ?, ?, 1, 1)", about)
        for n, (info, parts) in enumerate(opencode_messages() if messages is None else messages):
            own = IDS[n + 1] if session == "ses_1abc2def" else f"msg_{session}{n}"
            database.execute("INSERT INTO message VALUES (?, ?, ?, 1, ?)", [own, session, n, json.dumps(info)])
            for k, part in enumerate(parts):
                values = [f"prt_00{n}{k}", own, session, json.dumps(part)]
                database.execute("INSERT INTO part VALUES (?, ?, ?, 1, ?)", values)
        for n, (kind, data) in enumerate(rows):
            values = [IDS[n], session, kind, n, json.dumps(data | {"time": {"created": 1772442000000}})]
            database.execute("INSERT INTO session_message VALUES (?, ?, ?, ?, 1, ?)", values)
    return file / session


def opencode_2():
    output = [{"type": "text", "text": OUTPUT}]
    state = {"status": "completed", "input": {"command": "cat pay"}, "content": output, "metadata": {"exit": 1}}
    tool = {"type": "tool", "id": IDS[5], "name": "shell", "state": state}
    model = {"model": {"id": "gpt-5.4"}, "tokens": {"input": 1200}}
    rows = [
        ("user", {"text": FIRST}),
        ("assistant", model | {"content": [{"type": "text", "text": "Looking."}, tool]}),
        ("idle", {"outcome": "succeeded", "metadata": {"last": FIRST}}),
        ("user", {"text": CONFIDED}),
        ("assistant", model | {"content": [{"type": "text", "text": "Done."}]}),
    ]
    return opencode(messages=(), rows=rows)


def cursor():
    talk = [
        {"type": 1, "text": FIRST, "richText": json.dumps({"root": {"children": [{"text": FIRST}]}})},
        {"type": 2, "text": "Looking.", "modelInfo": {"modelName": "gpt-5.4"}, "tokenCount": {"inputTokens": 1200}},
        {"type": 2, "text": "", "codeBlocks": []} | editors.cursor_call(IDS[5], "cat pay", OUTPUT, exitCode=1),
        {"type": 1, "text": CONFIDED},
        {"type": 2, "text": "Done."},
    ]
    bubbles = [one | {"bubbleId": own, "createdAt": WHEN} for one, own in zip(talk, IDS, strict=False)]
    chat = str(uuid.uuid5(uuid.NAMESPACE_URL, "cursor"))
    return editors.cursor_database(editors.own_database(), chat, bubbles, FOLDER, name="Staff cuts", createdAt=1)


def copilot_chat():
    looking = {"id": IDS[2], "response": "Looking.", "toolCalls": [editors.chat_call(IDS[5], "cat pay")]}
    requests = [
        editors.chat_request(IDS[1], FIRST, [looking], [(IDS[5], OUTPUT)], promptTokens=1200),
        editors.chat_request(IDS[3], CONFIDED, [{"id": IDS[4], "response": "Done."}]),
    ]
    return editors.chat_log(editors.workspace(FOLDER), IDS[0], requests, customTitle="Staff cuts")


SPECIMENS = {
    "claude-code": claude_code,
    "codex": codex,
    "gemini-cli": gemini_cli,
    "opencode": opencode,
    "opencode/2": opencode_2,
    "pi": pi,
    "copilot-cli": copilot_cli,
    "cursor": cursor,
    "copilot-chat": copilot_chat,
    "quill": lambda: third_agent.write_session(FIRST, CONFIDED, OUTPUT, IDS),
}

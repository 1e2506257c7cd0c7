"""The stores of Cursor and of VS Code, laid out as the editors have them."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from contextecho_discovery.agents.editors import user_folder
from tests.support import write_jsonl

DRAFT = "an unsent draft about quetzals"


def cursor_database(file, chat, bubbles, folder="", **about):
    listed = [{"bubbleId": bubble["bubbleId"], "type": bubble["type"]} for bubble in bubbles]
    about |= {"composerId": chat, "fullConversationHeadersOnly": listed, "text": DRAFT, "queueItems": [{"text": DRAFT}]}
    rows = {f"composerData:{chat}": about} | {f"bubbleId:{chat}:{one['bubbleId']}": one for one in reversed(bubbles)}
    file.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        for table in ("ItemTable", "cursorDiskKV"):
            database.execute(f"CREATE TABLE IF NOT EXISTS {table} (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)")
        database.executemany("INSERT INTO cursorDiskKV VALUES (?, ?)", [(k, json.dumps(v)) for k, v in rows.items()])
        known = database.execute("SELECT value FROM ItemTable WHERE key = 'composer.composerHeaders'").fetchone()
        heads = json.loads(known[0])["allComposers"] if known else []
        heads.append({"composerId": chat, "workspaceIdentifier": {"uri": {"path": folder, "scheme": "file"}}})
        index = json.dumps({"allComposers": heads})
        database.execute("INSERT INTO ItemTable VALUES ('composer.composerHeaders', ?)", [index])
    return file / chat


def own_database():
    return user_folder("Cursor") / "globalStorage" / "state.vscdb"


def cursor_call(call, command, output, **result):
    tool = {"toolCallId": call, "status": "completed", "name": "run_terminal_command_v2"}
    given = json.dumps({"command": command, "parsingResult": {"executableCommands": [{"fullText": command}]}})
    return {"toolFormerData": tool | {"params": given, "result": json.dumps({"output": output} | result)}}


def cursor_line(role, *blocks):
    content = [{"type": "text", "text": block} if isinstance(block, str) else block for block in blocks]
    return {"role": role, "message": {"content": content}}


def chat_request(own, text, rounds, results=(), time=1772442000000, **details):
    """`results` are by their calls' ids."""
    trees = {call: {"content": [{"value": {"node": {"children": [{"text": said}]}}}]} for call, said in results}
    rendered = [{"type": 1, "text": f"<userRequest>\n{text}\n</userRequest>"}]
    details |= {"renderedUserMessage": rendered, "toolCallRounds": rounds, "toolCallResults": trees}
    return {
        "requestId": f"request_{own}",
        "timestamp": time,
        "modelId": "copilot/gpt-5.4",
        "message": {"text": text, "parts": [{"text": text, "kind": "text"}]},
        "response": [{"value": one["response"]} for one in rounds],
        "result": {"metadata": details},
    }


def chat_call(call, command):
    return {"id": call, "name": "run_in_terminal", "arguments": json.dumps({"command": command})}


def workspace(folder, storage=None):
    storage = Path(storage or user_folder("Code") / "workspaceStorage" / "0a1b")
    storage.mkdir(parents=True, exist_ok=True)
    (storage / "workspace.json").write_text(json.dumps({"folder": f"file://{folder}"}, indent=2), "utf-8")
    return storage


def chat_header(chat, **more):
    return {
        "version": 3,
        "responderUsername": "GitHub Copilot",
        "sessionId": chat,
        "creationDate": 1772442000000,
    } | more


def chat_log(storage, chat, requests, **more):
    entries = [{"kind": 0, "v": chat_header(chat, requests=[], inputState={"inputText": ""}, **more)}]
    for number, request in enumerate(requests):
        entries += [
            {"kind": 1, "k": ["inputState", "inputText"], "v": DRAFT},
            {"kind": 2, "k": ["requests"], "v": [request | {"response": [], "result": None}]},
            {"kind": 2, "k": ["requests", number, "response"], "v": request["response"], "i": 0},
            {"kind": 1, "k": ["requests", number, "result"], "v": request["result"]},
        ]
    entries.append({"kind": 2, "k": ["pendingRequests"], "v": [{"request": {"message": {"text": DRAFT}}}]})
    return write_jsonl(storage / "chatSessions" / f"{chat}.jsonl", entries)

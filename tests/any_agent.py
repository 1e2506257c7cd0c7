"""One made-up conversation, written as any agent stores it. Writing it again with more turns is how a session grows."""

import hashlib
import json
import sqlite3
import uuid
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from pathlib import Path

from tests.discovery import editor_stores as editors
from tests.discovery.specimens import OPENCODE_TABLES
from tests.support import write_jsonl


@dataclass(frozen=True)
class Turn:
    prompt: str
    reply: str = "Done."
    command: str = ""  # that the agent ran before it replied
    output: str = ""


@dataclass(frozen=True)
class Conversation:
    """Its number decides its ids and its day."""

    turns: list[Turn]
    number: int = 1
    folder: str = "/home/ibrandvold/ledgerline"

    def id(self, *of):
        return str(uuid.uuid5(uuid.NAMESPACE_OID, repr((self.number, *of))))

    def moment(self, step):
        return datetime(2026, 3, 1, 9, tzinfo=timezone.utc) + timedelta(days=self.number, seconds=step)

    def time(self, step):
        return f"{self.moment(step):%Y-%m-%dT%H:%M:%S}.000Z"

    def steps(self):
        """Each with its number, its kind, and the turn that it is of."""
        kinds = ((kind, turn) for turn in self.turns for kind in ("prompt", *["call"] * bool(turn.command), "reply"))
        return [(step, kind, turn) for step, (kind, turn) in enumerate(kinds, 1)]


def _linked(talk, records, own, parent):
    return [r | {own: talk.id(n), parent: talk.id(n - 1) if n else None} for n, r in enumerate(records)]


def claude_code(talk, folder):
    records = []
    for step, kind, turn in talk.steps():
        call = {"type": "tool_use", "id": f"toolu_{step}", "name": "Bash", "input": {"command": turn.command}}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": turn.output}
        said = {
            "prompt": [("user", turn.prompt)],
            "call": [("assistant", [call]), ("user", [result])],
            "reply": [("assistant", [{"type": "text", "text": turn.reply}])],
        }
        for role, content in said[kind]:
            message = {"role": role, "content": content} | ({"model": "claude-sonnet-4-6"} if role != "user" else {})
            facts = {"sessionId": talk.id(), "cwd": talk.folder, "timestamp": talk.time(step)}
            records.append({"type": role, "message": message} | facts)
    return write_jsonl(folder / f"{talk.id()}.jsonl", _linked(talk, records, "uuid", "parentUuid"))


def codex(talk, folder):
    def message(role, text):
        kind = "input_text" if role == "user" else "output_text"
        return {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}

    items = [(0, "session_meta", {"id": talk.id(), "cwd": talk.folder}), (0, "turn_context", {"model": "gpt-5.4"})]
    for step, kind, turn in talk.steps():
        call = {"type": "function_call", "name": "shell", "arguments": json.dumps({"cmd": turn.command})}
        result = {"type": "function_call_output", "output": turn.output}
        said = {
            "prompt": [message("user", turn.prompt)],
            "call": [item | {"call_id": f"call_{step}"} for item in (call, result)],
            "reply": [message("assistant", turn.reply)],
        }
        items += [(step, "response_item", item) for item in said[kind]]
    records = [{"timestamp": talk.time(step), "type": kind, "payload": item} for step, kind, item in items]
    return write_jsonl(folder / f"rollout-{talk.id()}.jsonl", records)


def _gemini(talk):
    digest = hashlib.sha256(talk.folder.encode()).hexdigest()
    messages = []
    for step, kind, turn in talk.steps():
        call = {"id": f"call_{step}", "name": "run_shell_command"}
        result = [{"functionResponse": call | {"response": {"output": turn.output}}}]
        calls = [call | {"args": {"command": turn.command}, "status": "success", "result": result}]
        said = {
            "prompt": {"type": "user", "content": [{"text": turn.prompt}]},
            "call": {"type": "gemini", "content": "", "model": "gemini-3-pro", "toolCalls": calls},
            "reply": {"type": "gemini", "content": turn.reply, "model": "gemini-3-pro"},
        }
        messages.append({"id": talk.id(step), "timestamp": talk.time(step)} | said[kind])
    return {"sessionId": talk.id(), "projectHash": digest, "startTime": talk.time(0)}, messages


def gemini_log(talk, folder):
    header, messages = _gemini(talk)
    return write_jsonl(folder / f"session-{talk.number}.jsonl", [header, *messages])


def _document(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content, indent=2), "utf-8")
    return path


def gemini_document(talk, folder):
    header, messages = _gemini(talk)
    changed = {"lastUpdated": talk.time(len(messages)), "messages": messages}
    return _document(folder / f"session-{talk.number}.json", header | changed)


def _opencode(talk):
    session, messages = f"ses_{talk.id().replace('-', '')[:26]}", []
    for step, kind, turn in talk.steps():
        state = {"status": "completed", "input": {"command": turn.command}, "output": turn.output}
        part = {
            "prompt": {"type": "text", "text": turn.prompt},
            "call": {"type": "tool", "tool": "bash", "callID": f"call_{step}", "state": state},
            "reply": {"type": "text", "text": turn.reply},
        }[kind]
        role = {"role": "user"} if kind == "prompt" else {"role": "assistant", "modelID": "gpt-5.4"}
        own, created = f"{talk.number:04}{step:08}", int(talk.moment(step).timestamp() * 1000)
        info = role | {"time": {"created": created}, "id": f"msg_{own}", "sessionID": session}
        messages.append({"info": info, "parts": [part | {"id": f"prt_{own}"}]})
    return session, int(talk.moment(0).timestamp() * 1000), messages


def opencode_database(talk, folder):
    session, created, messages = _opencode(talk)
    folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "opencode.db")) as database, database:
        database.executescript("PRAGMA synchronous = OFF;" + OPENCODE_TABLES.format(session="session"))
        for table, column in (("session", "id"), ("message", "session_id"), ("part", "session_id")):
            database.execute(f"DELETE FROM {table} WHERE {column} = ?", [session])
        about = [session, talk.folder, created, created + 1000 * len(messages)]
        database.execute("INSERT INTO session VALUES (?, NULL, 'global', ?, 'New session - 1', NULL, ?, ?)", about)
        for message in messages:
            info, (part,) = message["info"], message["parts"]
            row = [info["id"], session, info["time"]["created"], json.dumps(info)]
            database.execute("INSERT INTO message VALUES (?, ?, ?, 1, ?)", row)
            row = [part["id"], info["id"], session, json.dumps(part)]
            database.execute("INSERT INTO part VALUES (?, ?, ?, 1, ?)", row)
    return folder / "opencode.db" / session


def opencode_export(talk, folder):
    session, created, messages = _opencode(talk)
    time = {"created": created, "updated": created + 1000 * len(messages)}
    info = {"id": session, "projectID": "global", "directory": talk.folder, "title": "New session - 1", "time": time}
    return _document(folder / f"{session}.json", {"info": info, "messages": messages})


def pi(talk, folder):
    records = []
    for step, kind, turn in talk.steps():
        call = {"type": "toolCall", "id": f"call_{step}", "name": "bash", "arguments": {"command": turn.command}}
        result = {"role": "toolResult", "toolCallId": call["id"], "content": [{"type": "text", "text": turn.output}]}
        said = {
            "prompt": [{"role": "user", "content": [{"type": "text", "text": turn.prompt}]}],
            "call": [{"role": "assistant", "model": "gpt-5.4", "content": [call]}, result],
            "reply": [{"role": "assistant", "model": "gpt-5.4", "content": [{"type": "text", "text": turn.reply}]}],
        }
        records += [{"type": "message", "timestamp": talk.time(step), "message": one} for one in said[kind]]
    header = {"type": "session", "version": 3, "id": talk.id(), "timestamp": talk.time(0), "cwd": talk.folder}
    return write_jsonl(folder / f"pi_{talk.id()}.jsonl", [header, *_linked(talk, records, "id", "parentId")])


def copilot_cli(talk, folder):
    start = {"sessionId": talk.id(), "startTime": talk.time(0), "context": {"cwd": talk.folder}}
    events = [(0, "session.start", start)]
    for step, kind, turn in talk.steps():
        call = {"toolCallId": f"call_{step}"}
        said = {
            "prompt": [("user.message", {"content": turn.prompt})],
            "call": [
                ("tool.execution_start", call | {"toolName": "bash", "arguments": {"command": turn.command}}),
                ("tool.execution_complete", call | {"success": True, "result": {"content": turn.output}}),
            ],
            "reply": [("assistant.message", {"model": "gpt-5.4", "content": turn.reply})],
        }
        events += [(step, *event) for event in said[kind]]
    records = [{"type": kind, "data": data, "timestamp": talk.time(step)} for step, kind, data in events]
    return write_jsonl(folder / talk.id() / "events.jsonl", _linked(talk, records, "id", "parentId"))


def cursor_database(talk, folder):
    bubbles = []
    for step, kind, turn in talk.steps():
        said = {
            "prompt": {"type": 1, "text": turn.prompt},
            "call": {"type": 2, "text": ""} | editors.cursor_call(f"call_{step}", turn.command, turn.output),
            "reply": {"type": 2, "text": turn.reply, "modelInfo": {"modelName": "gpt-5.4"}},
        }
        bubbles.append(said[kind] | {"bubbleId": talk.id(step), "createdAt": talk.time(step)})
    return editors.cursor_database(folder / "state.vscdb", talk.id(), bubbles, talk.folder)


def _chat_requests(talk):
    for n, turn in enumerate(talk.turns):
        calling = {
            "id": talk.id(n, "call"),
            "response": "",
            "toolCalls": [editors.chat_call(f"call_{n}", turn.command)],
        }
        rounds = [*[calling] * bool(turn.command), {"id": talk.id(n, "reply"), "response": turn.reply}]
        time = int(talk.moment(n).timestamp() * 1000)
        yield editors.chat_request(talk.id(n), turn.prompt, rounds, [(f"call_{n}", turn.output)], time)


def copilot_chat_log(talk, folder):
    return editors.chat_log(editors.workspace(talk.folder, folder), talk.id(), list(_chat_requests(talk)))


def copilot_chat_document(talk, folder):
    chat = editors.chat_header(talk.id(), requests=list(_chat_requests(talk)), inputState={"inputText": editors.DRAFT})
    return _document(editors.workspace(talk.folder, folder) / "chatSessions" / f"{talk.id()}.json", chat)


WRITERS = {
    "claude-code": claude_code,
    "codex": codex,
    "gemini-cli": gemini_log,
    "gemini-cli/document": gemini_document,
    "opencode": opencode_database,
    "opencode/export": opencode_export,
    "pi": pi,
    "copilot-cli": copilot_cli,
    "cursor": cursor_database,
    "copilot-chat": copilot_chat_log,
    "copilot-chat/document": copilot_chat_document,
}
"""By the adapter's id. After a slash stands another form in which that agent's sessions come."""


def write_session(form: str, folder: Path, turns, **facts) -> Path:
    return WRITERS[form](Conversation(list(turns), **facts), folder)


def plain_turns(count, topic="parser"):
    return [Turn(f"Improve the {topic}, step {number}.") for number in range(count)]

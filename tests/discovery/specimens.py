"""For each adapter, the same short session as its client stores it. A new adapter adds its own."""

import json
import uuid
from pathlib import Path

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


SPECIMENS = {
    "claude-code": claude_code,
    "codex": codex,
    "quill": lambda: third_agent.write_session(FIRST, CONFIDED, OUTPUT, IDS),
}

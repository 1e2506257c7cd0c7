"""Records in which a client put its own words beside the user's, the assistant's or a tool's, as each client does."""

import json
from typing import NamedTuple

from tests.discovery.specimens import IDS, WHEN, gemini_message
from tests.support import prompt

TYPED = "I got laid off on Friday."
ADDED = "the quarterly forecast that lay open in another tab"
OUTPUT = "1\tdef settle(ledger):"
QUESTION = 'Is it "fast", "safe" or both?'
CALL = IDS[5]


class Mixed(NamedTuple):
    agent: str
    record: dict
    reads: str  # a word for each message
    was: str  # the kind of the one message that it was before they were told apart


def claude(content, **fields):
    return prompt(content, timestamp=WHEN, **fields)


def claude_result(content, **fields):
    return claude([{"type": "tool_result", "tool_use_id": CALL, "content": content} | fields])


def codex(**payload):
    return {"timestamp": WHEN, "type": "response_item", "payload": payload}


def codex_said(text, role="user"):
    return codex(type="message", role=role, content=[{"type": "input_text", "text": text}])


def codex_result(output):
    return codex(type="function_call_output", call_id=CALL, output=output)


def gemini(*texts, **fields):
    return gemini_message(IDS[1], "user", [{"text": text} for text in texts], **fields)


def gemini_result(name, status="success", **response):
    result = [{"functionResponse": {"id": CALL, "name": name, "response": response}}]
    call = {"id": CALL, "name": name, "args": {}, "status": status, "result": result}
    return gemini_message(IDS[2], "gemini", "", toolCalls=[call])


def opencode(role, *parts):
    return {"info": {"id": IDS[1], "role": role, "time": {"created": 1772442000000}}, "parts": list(parts)}


def opencode_result(name, **state):
    state |= {"status": "error" if "error" in state else "completed", "input": {}}
    return opencode("assistant", {"type": "tool", "tool": name, "callID": CALL, "state": state})


def pi(**message):
    return {"type": "message", "id": IDS[1], "timestamp": WHEN, "message": message}


def pi_result(*blocks, **fields):
    return pi(role="toolResult", toolCallId=CALL, content=list(blocks), **fields)


def copilot(kind, **data):
    return {"type": kind, "id": IDS[1], "timestamp": WHEN, "data": data}


def copilot_result(**data):
    return copilot("tool.execution_complete", toolCallId=CALL, success="error" not in data, **data)


def block(text):
    return {"type": "text", "text": text}


REMINDER = f"<system-reminder>\n{ADDED}\n</system-reminder>"
HOST_APP = f"<system_instruction>\n{ADDED}\n</system_instruction>"
REJECTED = "The user doesn't want to proceed with this tool use. The tool use was rejected."
SAID = f"{REJECTED} To tell you how to proceed, the user said:\n"
ANSWERED = f'User has answered your questions: "{QUESTION}"="{TYPED}". You can now continue with the answers in mind.'
CLARIFY = f'The user wants to clarify these questions.\n\n    Questions asked:\n- "{QUESTION}"\n  Answer: {TYPED}'
EDITOR = f"# Context from my IDE setup:\n\n## Active selection of the file:\n{ADDED}\n"
CITATION = (
    f"<citation_entries>\nMEMORY.md:1-2|note=[{ADDED}]\n</citation_entries>\n<rollout_ids>\n{IDS[4]}\n</rollout_ids>"
)
REPLIED = json.dumps([{"question": ADDED, "answer": TYPED}])
FENCED = f"```sh\nls\n```\n\nThis produced the following result:\n```\n{ADDED}\n```"
NESTED = f"{OUTPUT}\n\n--- Newly Discovered Project Context ---\n{ADDED}\n--- End Project Context ---"
CORRECTED = f"The user rejected permission to use this specific tool call with the following feedback: {TYPED}"
EARLY = {"version": "2.0.5"}
IMAGE = {"type": "image"}

_BY_AGENT = {
    "claude-code": {
        "selection": (claude(f"<ide_selection>{ADDED}</ide_selection>{TYPED}"), "added prompt", "context"),
        "host app": (claude(f"{HOST_APP}\n\n{TYPED}"), "added prompt", "prompt"),
        "reminders": (claude([block(f"{REMINDER}\n{TYPED}\n\n{REMINDER}")]), "added prompt", "context"),
        "shell": (claude(f"<bash-input>ls</bash-input><bash-stdout>{ADDED}</bash-stdout>"), "added shell", "context"),
        "read": (claude_result(f"{OUTPUT}\n\n{REMINDER}\n"), "result added", "tool_result"),
        "blocks": (claude_result([IMAGE, block(OUTPUT), block(REMINDER)]), "result added", "tool_result"),
        "only a reminder": (claude_result(REMINDER), "result added", "tool_result"),
        "subagent": (
            claude_result(f"{OUTPUT}\n{REMINDER}") | {"isSidechain": True},
            "result added",
            "subagent tool_result",
        ),
        "rejection": (claude_result(f"{SAID}{TYPED}\n{REMINDER}", is_error=True), "refused typed added", "tool_result"),
        "older rejection": (
            claude_result(
                f"{REJECTED} The user provided the following reason for the rejection:  {TYPED}", is_error=True
            ),
            "refused typed",
            "tool_result",
        ),
        "bare rejection": (claude_result(TYPED, is_error=True) | EARLY, "refused typed", "tool_result"),
        "bare error": (claude_result("grep: a.py: Is a directory", is_error=True) | EARLY, "failed", "tool_result"),
        "answer": (claude_result(ANSWERED), "result typed", "tool_result"),
        "clarification": (claude_result(SAID + CLARIFY, is_error=True), "refused typed", "tool_result"),
        "hook": (claude_result(f"PreToolUse:Bash hook error: {ADDED}", is_error=True), "refused added", "tool_result"),
        "rule": (claude_result("Permission to use Bash has been denied.", is_error=True), "refused", "tool_result"),
        "error": (claude_result("Exit code 1", is_error=True), "failed", "tool_result"),
    },
    "codex": {
        "editor": (codex_said(f"{EDITOR}## My request for Codex:\n{TYPED}"), "added prompt", "prompt"),
        "host app": (codex_said(f"{HOST_APP}\n\n{TYPED}"), "added prompt", "prompt"),
        "app": (codex_said(f"{EDITOR}## My request:\n{TYPED}"), "added prompt", "prompt"),
        "citation": (
            codex_said(f"Done.\n<oai-mem-citation>\n{CITATION}\n</oai-mem-citation>", "assistant"),
            "reply added",
            "reply",
        ),
        "shell": (
            codex_said(f"<user_shell_command>\n<command>\nls\n</command>\n<result>\n{ADDED}\n</result>"),
            "shell added",
            "context",
        ),
        "answer": (
            codex_result(json.dumps({"answers": {"why": {"answers": [f"user_note: {TYPED}"]}}})),
            "result typed",
            "tool_result",
        ),
        "rejection": (codex_result("exec command rejected by user"), "refused", "tool_result"),
        "error": (codex_result([{"type": "input_text", "text": "Script failed"}]), "failed", "tool_result"),
    },
    "gemini-cli": {
        "editor": (gemini(f"Here is the user's editor context as a JSON object.\n{ADDED}"), "added", "prompt"),
        "loop": (gemini(f"System: Potential loop detected. Details: {ADDED}"), "added", "prompt"),
        "hook": (gemini(f"<hook_context>{ADDED}</hook_context>\n\n{TYPED}"), "prompt added", "context"),
        "file": (
            gemini(TYPED, "\n--- Content from referenced files ---", f"<state_snapshot>{ADDED}</state_snapshot>"),
            "prompt added",
            "",
        ),
        "command": (gemini(ADDED, displayContent=[{"text": f"/plan Be brief. {TYPED}"}]), "typed added", "prompt"),
        "shell": (gemini(f"I ran the following shell command:\n{FENCED}"), "shell added", "context"),
        "read": (gemini_result("read_file", output=NESTED), "call result added", "tool_result"),
        "error": (
            gemini_result("run_shell_command", output=f"Exit Code: 1\n\n<hook_context>{ADDED * 9}</hook_context>"),
            "call failed added",
            "tool_result",
        ),
        "skill": (
            gemini_result("activate_skill", output=f'<activated_skill name="a">\n{ADDED}\n</activated_skill>'),
            "call result added",
            "tool_result",
        ),
        "rejection": (
            gemini_result(
                "exit_plan_mode", output=f"Plan rejected. User feedback: {TYPED}\n\nThe plan is stored at: a"
            ),
            "call refused typed",
            "tool_result",
        ),
        "answer": (
            gemini_result("ask_user", output=json.dumps({"answers": {"0": TYPED}})),
            "call result typed",
            "tool_result",
        ),
        "a file of answers": (gemini_result("read_file", output='{"answers":{"0":"b"}}'), "call result", "tool_result"),
        "rule": (
            gemini_result("replace", "error", error="Tool execution denied by policy."),
            "call refused",
            "tool_result",
        ),
    },
    "opencode": {
        "reminder": (opencode("user", block(f"{TYPED}\n{REMINDER}")), "prompt added", "prompt"),
        "shell": ({"type": "shell", "time": {"created": 1772442000000}, "command": "ls"}, "shell", "context"),
        "read": (opencode_result("read", output=f"{OUTPUT}\n\n{REMINDER}"), "call result added", "tool_result"),
        "skill": (
            opencode_result("skill", output=f'<skill_content name="a">\n{ADDED}\n</skill_content>'),
            "call result added",
            "tool_result",
        ),
        "rejection": (opencode_result("bash", error=CORRECTED), "call refused typed", "tool_result"),
        "newer rejection": (opencode_result("bash", error={"message": CORRECTED}), "call refused typed", "tool_result"),
        "answer": (opencode_result("question", output=ANSWERED), "call result typed", "tool_result"),
    },
    "pi": {
        "skill": (
            pi(role="user", content=f'<skill name="a" location="b">\n{ADDED}\n</skill>\n\n{TYPED}'),
            "added prompt",
            "prompt",
        ),
        "file": (
            pi(role="user", content=[block(f'<file name="a">\n{ADDED}\n</file>\n{TYPED}')]),
            "added prompt",
            "prompt",
        ),
        "shell": (pi(role="bashExecution", command="ls", output=ADDED), "shell added", ""),
        "hidden shell": (pi(role="bashExecution", command=ADDED, excludeFromContext=True), "added", "context"),
        "image": (pi_result(IMAGE, block(OUTPUT), isError=True), "failed", "tool_result"),
        "rule": (pi_result(block("Tool execution was blocked"), isError=True), "refused", "tool_result"),
    },
    "copilot-cli": {
        "reminder": (
            copilot("user.message", content=f"{TYPED}\n<system_reminder>{ADDED}</system_reminder>"),
            "prompt added",
            "prompt",
        ),
        "subagent's skill": (copilot("skill.invoked", content=ADDED) | {"agentId": "a"}, "added", "subagent context"),
        "shell": (copilot("tool.user_requested", arguments={"command": "ls"}), "shell", "context"),
        "rejection": (
            copilot_result(error={"message": f"The user rejected this tool call. User feedback: {TYPED}"}),
            "refused typed",
            "tool_result",
        ),
        "answer": (copilot_result(result={"content": f"User responded: {TYPED}"}), "result typed", "tool_result"),
        "a program's output": (
            copilot_result(result={"content": "User selected: b\n<exited with exit code 0>"}),
            "result",
            "tool_result",
        ),
        "no output": (copilot_result(error={}), "failed", "tool_result"),
    },
}
MIXED = {f"{agent}/{name}": Mixed(agent, *one) for agent, several in _BY_AGENT.items() for name, one in several.items()}

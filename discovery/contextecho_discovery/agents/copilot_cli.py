"""GitHub Copilot CLI's log of events."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from contextecho_discovery.agents.allow_list import FLAG, NAME, NEEDED_WORD, NUMBER, WORD, Fixed, Needed, built_up, each
from contextecho_discovery.agents.base import (
    Adapter,
    Facts,
    Frame,
    Message,
    MessageKind,
    as_text,
    count,
    mapping,
    pieces,
    said,
    string,
    typed_in,
    value_at,
)
from contextecho_discovery.agents.documents import first_record
from contextecho_discovery.agents.home import Home
from contextecho_discovery.agents.layout import COMMON, Layout, Opaque, Title, words
from contextecho_discovery.agents.results import Wording, tool_result
from contextecho_discovery.agents.sections import Section, split_pieces, tagged
from contextecho_schemas import Record

_EVENTS = {
    "assistant": "intent message reasoning turn_end turn_start usage",
    "hook": "end start",
    "permission": "completed requested",
    "session": """auto_mode_resolved binary_asset compaction_complete compaction_start context_changed context_cleared
        error handoff info journal_link mode_changed model_change permissions_changed plan_changed resume shutdown
        snapshot_rewind start task_complete title_changed truncation usage_checkpoint usage_info usage_record
        warning workspace_file_changed""",
    "skill": "invoked",
    "subagent": "completed configured deselected failed selected started",
    "system": "message notification",
    "tool": "execution_complete execution_start user_requested",
    "user": "message",
}
_LINK = "session.journal_link"
_COUNTS_ITS_CONTEXT = ("session.compaction_start", "session.shutdown")
WORDING = Wording(
    sections=(*map(tagged, ("system_reminder", "system_notification")), Section("<skill-context ", "</skill-context>")),
    refusals=(
        *("The user rejected this tool call", "Plan not approved.", "Denied by preToolUse hook:"),
        *("Permission denied and could not request", "Permission to run this tool was denied"),
    ),
    reasons=("User feedback:",),
    hooks=("Denied by preToolUse hook:",),
    answers=("User selected:", "User responded:"),
    endings=("\n\nPlease update the plan based on",),
)
_FROM_A_SHELL = re.compile(r"with exit code (-?\d+)>\s*\Z")

_TOOLS = words(
    """apply_patch ask_user bash context_board create edit exit_plan_mode fetch_copilot_cli_documentation glob grep
    list_agents list_bash list_powershell powershell read_agent read_bash read_powershell report_intent rg send_inbox
    show_file skill sql stop_bash stop_powershell store_memory str_replace_editor task task_complete update_todo view
    web_fetch web_search write_agent write_bash write_powershell"""
)
_KEYS = Layout(
    vocabulary=frozenset(f"{group}.{name}" for group, names in _EVENTS.items() for name in names.split())
    | _TOOLS
    | words(
        """abort agentId apiCallId attachments baseCommit blob branch checkpoint context copilotVersion detailedContent
        encryptedContent error exitCode function gitRoot headCommit inputTokens interactionId isAutopilotContinuation
        isUserRequested maxPromptTokens messageId messagesCleared outputTokens parentId parentToolCallId previousFile
        reasoningOpaque reasoningText repository repositoryHost requestId result sessionId shellExecution startTime
        success summaryContent title toolCallId toolName toolRequests toolTelemetry transformedContent turnId"""
    ),
    structure=words("copilotVersion source"),
    labels=words("toolName"),
    texts=words("reasoningText summaryContent"),
    tool_data=words("structuredContent"),
    times=words("startTime resumeTime"),
    ids=words("sessionId headCommit baseCommit"),
    quoted_ids=words("sessionId"),
    commits=words("headCommit baseCommit"),
    parent_links=words("parentId"),
    call_links=words("toolCallId"),
    copies=words("detailedContent contents structuredContent toolRequests toolTelemetry shellToolInfo"),
    profile=words("transformedContent"),  # the prompt again, after the local time and its zone
    emptied=words("quotaSnapshots reasoningBlocks"),
    opaque=frozenset(
        {
            Opaque("reasoningOpaque", "ENCRYPTED"),
            Opaque("encryptedContent", "ENCRYPTED"),
            Opaque("apiCallId", "ENCRYPTED"),
            Opaque("data", "FILE", "blob"),
        }
    ),
    titles=frozenset({Title("title")}),
)
LAYOUT = COMMON | WORDING.layout | _KEYS

_EVENT = each("type parentId timestamp") | {"id": NEEDED_WORD, "agentId": Needed(WORD, "subagent")}
_DATA = each("messageId toolCallId parentToolCallId trigger") | {
    **each("model toolName", NAME),
    "success": FLAG,
    **each("outputTokens preCompactionTokens postCompactionTokens tokenLimit", NUMBER),
    "shellExecution": {"exitCode": NUMBER},
    "messagesCleared": NUMBER,
}
_FACTS: dict[str, Frame] = {
    "session.start": each("sessionId version producer copilotVersion startTime")
    | {"selectedModel": NAME, "vscodeVersion": NEEDED_WORD},
    _LINK: {"previousFile": Fixed("earlier")},
    "session.model_change": {"newModel": NAME},
    **dict.fromkeys(_COUNTS_ITS_CONTEXT, each("currentTokens", NUMBER)),
    "session.usage_record": {"usage": each("inputTokens outputTokens cacheReadTokens maxPromptTokens", NUMBER)},
}
_ATTACHMENT = "[attachment]"


class CopilotCli(Adapter):
    id = "copilot-cli"
    name = "Copilot CLI"
    manifest_name = "GitHub Copilot CLI"
    source_format = "copilot-cli-jsonl"
    layout = LAYOUT
    home = Home(
        other_files=("command-history-state*", "session-state", "history-session-state", "logs"),
        sign_ins=("config.json*", "mcp-config.json*", "providers.json*", "mcp-oauth-config", "mcp-secrets", "ide"),
        names=(".copilot",),
        marks=("session-state/*/events.jsonl",),
    )

    def homes(self) -> list[Path]:
        return [Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot").expanduser()]

    def roots(self) -> list[Path]:
        return [home / "session-state" for home in self.homes()]

    def files(self, root: Path) -> Iterator[Path]:
        for pattern in ("*/events.jsonl", "*.jsonl"):
            yield from root.glob(pattern)

    def parents(self, path: Path) -> list[Path]:
        """A long session's log is begun anew now and then, and names the file that holds what came before."""
        found = [path]
        while name := _previous_file(first_record(found[-1], _LINK.encode())):
            if not os.path.isfile(earlier := path.parent / Path(name).name) or earlier in found:
                return []
            found.append(earlier)
        return found[1:]

    def as_whole(self, header: Record) -> Record:
        return header | {"data": {key: value for key, value in header["data"].items() if key != "previousFile"}}

    def wrote(self, record: Record) -> bool:
        return is_event(record) and "vscodeVersion" not in record["data"]

    def facts(self, record: Record) -> Facts:
        kind, data, aside = record.get("type"), mapping(record.get("data")), bool(record.get("agentId"))
        place = data if kind == "session.context_changed" else mapping(data.get("context"))
        repository, host = string(place.get("repository")), string(place.get("repositoryHost")) or "github.com"
        usage = mapping(data.get("usage")) if kind == "session.usage_record" and not aside else {}
        model = data.get("model" if kind == "assistant.message" else "newModel") or data.get("selectedModel")
        return Facts(
            cwd=string(place.get("cwd")),
            model="" if model == "auto" else string(model),
            title=string(data.get("title")) if kind == "session.title_changed" else "",
            id=string(record.get("id")),
            parent=string(record.get("parentId")),
            sidechain=aside,
            branch=string(place.get("branch")),
            remote=repository and f"https://{host}/{repository}",
            continues=bool(_previous_file(record)),
            context_tokens=count(usage.get("inputTokens")),
            held_tokens=count(data.get("currentTokens")) if kind in _COUNTS_ITS_CONTEXT else 0,
            context_window=count(usage.get("maxPromptTokens") or data.get("tokenLimit")),
        )

    def identity(self, record: Record) -> str:
        start = mapping(record.get("data")) if record.get("type") == "session.start" else {}
        return f"{start.get('sessionId')} {start.get('startTime')}" if start else super().identity(record)

    def messages(self, record: Record, line: int) -> Iterator[Message]:
        kind, data, aside = string(record.get("type")), mapping(record.get("data")), bool(record.get("agentId"))
        own, parent = string(record.get("id")), string(record.get("parentId"))
        make = partial(Message, line, timestamp=string(record.get("timestamp")), sidechain=aside, id=own, parent=parent)
        call, name = string(data.get("toolCallId")), string(data.get("toolName"))
        texts: dict[str, MessageKind] = {}
        if not data or record.get("checkpoint") is True:  # which replays a record of an earlier file
            return
        if kind == "user.message":
            yield from _from_user(make, data, aside=aside)
        elif kind == "assistant.message":
            texts = {"reasoningText": "thinking", "content": "reply"}
        elif kind == "assistant.reasoning":
            texts = {"content": "thinking"}
        elif kind in ("system.message", "skill.invoked"):
            yield from said(make, "context", pieces(string(data.get("content")), ("data", "content")), sidechain=False)
        elif kind == "session.compaction_complete" and data.get("success") and not aside:
            yield make("compaction", "")
            texts = {"summaryContent": "summary"}
        elif kind == "session.context_cleared" and not aside:
            yield make("compaction", "")
        elif kind == "tool.execution_start":
            yield make("tool_call", as_text(data.get("arguments", {})), name, call, at=(("data", "arguments"),))
        elif kind == "tool.user_requested":
            yield make("context", as_text(data.get("arguments", {})), "shell", at=(("data", "arguments"),), typed=True)
        elif kind == "tool.execution_complete":
            yield from _result(make, data)
        for key, what in texts.items():
            yield from said(make, what, pieces(string(data.get(key)), ("data", key)))

    def typed(self, record: Record) -> Iterator[str]:
        yield from typed_in(self.messages(record | {"checkpoint": False}, 0))
        data = mapping(record.get("data"))
        yield from filter(None, (string(one.get("feedback")) for one in (data, mapping(data.get("result")))))

    def narrowed(self, record: Record, messages: Sequence[Message]) -> Record | None:
        frame = _DATA if messages else _FACTS.get(string(record.get("type")))
        if frame and messages and messages[0].text == _ATTACHMENT:
            frame = _DATA | {"attachments": Fixed([{}])}
        return built_up(record, _EVENT | {"data": frame}, messages) if frame else None


def is_event(record: Record) -> bool:
    kind = string(record.get("type"))
    return isinstance(record.get("data"), dict) and "id" in record and ("." in kind or kind == "abort")


def _previous_file(record: Record) -> str:
    return string(mapping(record.get("data")).get("previousFile")) if record.get("type") == _LINK else ""


def _from_user(make: partial[Message], data: Record, *, aside: bool) -> Iterator[Message]:
    parts = pieces(string(data.get("content")), ("data", "content"))
    source = string(data.get("source") or "user")
    if source.startswith("skill") or (not aside and (source != "user" or data.get("isAutopilotContinuation"))):
        yield from said(make, "context", parts, sidechain=False)
    elif not aside and data.get("attachments") and not parts[0].text.strip():
        yield make("prompt", _ATTACHMENT, at=(parts[0].at,))
    else:
        added, typed = split_pieces(parts, (), WORDING.sections)
        yield from said(make, "context" if aside else "prompt", typed)
        yield from said(make, "context", added, sidechain=False)


def _result(make: partial[Message], data: Record) -> Iterator[Message]:
    holder, key = ("error", "message") if "error" in data and "result" not in data else ("result", "content")
    at = ("data", holder, key) if isinstance(data.get(holder), dict) else ("data", "content")
    text = string(value_at(data, at[1:]))
    if data.get("isUserRequested"):
        return iter([make("context", text, at=(at,))])
    ending = _FROM_A_SHELL.search(text[-100:])
    exit_code = value_at(data, ("shellExecution", "exitCode")) or (ending and ending[1] != "0")
    failed, asked = data.get("success") is False or bool(exit_code), not ending
    refused, call = asked and text.startswith(WORDING.refusals), string(data.get("toolCallId"))
    return tool_result(make, pieces(text, at), call, (at,), WORDING, failed=failed, refused=refused, asked=asked)

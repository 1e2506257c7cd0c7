"""GitHub Copilot CLI's log of events."""

from __future__ import annotations

import os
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
    string,
)
from contextecho_discovery.agents.home import Home
from contextecho_discovery.agents.layout import COMMON, Layout, Opaque, Title, words
from contextecho_schemas import Record

_EVENTS = {
    "assistant": "intent message reasoning turn_end turn_start usage",
    "hook": "end start",
    "permission": "completed requested",
    "session": """auto_mode_resolved binary_asset compaction_complete compaction_start context_changed error handoff
        info mode_changed model_change permissions_changed plan_changed resume shutdown snapshot_rewind start
        task_complete title_changed truncation usage_checkpoint usage_info usage_record warning
        workspace_file_changed""",
    "skill": "invoked",
    "subagent": "completed configured deselected failed selected started",
    "system": "message notification",
    "tool": "execution_complete execution_start user_requested",
    "user": "message",
}
_TEXTS: dict[str, MessageKind] = {
    "assistant.reasoning": "thinking",
    "system.message": "context",
    "skill.invoked": "context",
}

LAYOUT = COMMON | Layout(
    vocabulary=frozenset(f"{group}.{name}" for group, names in _EVENTS.items() for name in names.split())
    | words(
        """abort agentId apiCallId attachments baseCommit bash blob branch context copilotVersion create detailedContent
        edit encryptedContent error exitCode function gitRoot glob grep headCommit inputTokens interactionId
        isAutopilotContinuation isUserRequested maxPromptTokens messageId outputTokens parentId parentToolCallId
        reasoningOpaque reasoningText report_intent repository repositoryHost requestId result sessionId shellExecution
        startTime success summaryContent task title toolCallId toolName toolRequests toolTelemetry transformedContent
        turnId view"""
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

_EVENT = each("type parentId timestamp") | {"id": NEEDED_WORD, "agentId": Needed(WORD, "subagent")}
_DATA = each("messageId toolCallId parentToolCallId trigger") | {
    **each("model toolName", NAME),
    "success": FLAG,
    **each("outputTokens preCompactionTokens postCompactionTokens", NUMBER),
    "shellExecution": {"exitCode": NUMBER},
}
_FACTS: dict[str, Frame] = {
    "session.start": each("sessionId version producer copilotVersion startTime") | {"selectedModel": NAME},
    "session.model_change": {"newModel": NAME},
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

    def wrote(self, record: Record) -> bool:
        kind = string(record.get("type"))
        return isinstance(record.get("data"), dict) and "id" in record and ("." in kind or kind == "abort")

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
            context_tokens=count(usage.get("inputTokens")),
            context_window=count(usage.get("maxPromptTokens")),
        )

    def identity(self, record: Record) -> str:
        start = mapping(record.get("data")) if record.get("type") == "session.start" else {}
        return f"{start.get('sessionId')} {start.get('startTime')}" if start else super().identity(record)

    def messages(self, record: Record, line: int) -> Iterator[Message]:
        kind, data, aside = string(record.get("type")), mapping(record.get("data")), bool(record.get("agentId"))
        own, parent = string(record.get("id")), string(record.get("parentId"))
        make = partial(Message, line, timestamp=string(record.get("timestamp")), sidechain=aside, id=own, parent=parent)
        call, name = string(data.get("toolCallId")), string(data.get("toolName"))
        said: dict[str, MessageKind] = {}
        if not data:
            return
        if kind == "user.message":
            by_client = aside or data.get("isAutopilotContinuation") or data.get("source") not in (None, "user")
            said = {"content": "context" if by_client else "prompt"}
            if not by_client and data.get("attachments") and not string(data.get("content")).strip():
                yield make("prompt", _ATTACHMENT, at=(("data", "content"),))
        elif kind == "assistant.message":
            said = {"reasoningText": "thinking", "content": "reply"}
        elif kind in _TEXTS:
            said = {"content": _TEXTS[kind]}
        elif kind == "session.compaction_complete" and data.get("success") and not aside:
            yield make("compaction", "")
            said = {"summaryContent": "summary"}
        elif kind == "tool.execution_start":
            yield make("tool_call", as_text(data.get("arguments", {})), name, call, at=(("data", "arguments"),))
        elif kind == "tool.user_requested":
            yield make("context", as_text(data.get("arguments", {})), at=(("data", "arguments"),), typed=True)
        elif kind == "tool.execution_complete":
            yield _result(make, data)
        for key, what in said.items():
            if (text := string(data.get(key))).strip():
                yield make(what, text, at=(("data", key),))

    def narrowed(self, record: Record, messages: Sequence[Message]) -> Record | None:
        frame = _DATA if messages else _FACTS.get(string(record.get("type")))
        if frame and messages and messages[0].text == _ATTACHMENT:
            frame = _DATA | {"attachments": Fixed([{}])}
        return built_up(record, _EVENT | {"data": frame}, messages) if frame else None


def _result(make: partial[Message], data: Record) -> Message:
    holder, key = ("error", "message") if "error" in data and "result" not in data else ("result", "content")
    text = string(mapping(data.get(holder)).get(key))
    at = (("data", holder, key) if text else ("data", key),)
    if data.get("isUserRequested"):
        return make("context", text, at=at)
    failed = data.get("success") is False or bool(mapping(data.get("shellExecution")).get("exitCode"))
    return make("tool_result", text, "", string(data.get("toolCallId")), at=at, failed=failed)

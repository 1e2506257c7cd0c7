"""pi, in its linear and its tree-shaped versions."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from contextecho_discovery.agents.allow_list import NAME, NEEDED_WORD, NUMBER, Fixed, built_up, each
from contextecho_discovery.agents.base import (
    Adapter,
    Facts,
    Message,
    as_text,
    count,
    joined,
    mapping,
    pieces,
    places_of,
    said,
    string,
)
from contextecho_discovery.agents.documents import numbered
from contextecho_discovery.agents.home import Home
from contextecho_discovery.agents.layout import COMMON, Layout, Opaque, Title, words
from contextecho_discovery.agents.results import Wording, tool_result
from contextecho_discovery.agents.sections import Section, markers_of, split_pieces
from contextecho_schemas import Record

_ENTRIES = words(
    "branch_summary compaction context_edit custom custom_message label model_change session_info "
    "thinking_level_change usage"
)
_CONTENT = ("message", "content")
_SECTIONS = (Section('<skill name="', "</skill>"), Section('<file name="', "</file>", within=""))
WORDING = Wording(refusals=("Tool execution was blocked", "Blocked by user"))

_KEYS = Layout(
    vocabulary=_ENTRIES
    | words(
        """aborted api bash bashExecution cacheRead cacheWrite cancelled cost customType details edit error
        excludeFromContext exitCode find firstKeptEntryId fromHook grep hookMessage isError length ls mimeType modelId
        parentId parentSession provider read responseId sections session stop stopReason targetId textSignature
        thinking thinkingLevel thinkingSignature tokensBefore toolCall toolCallId toolName toolResult toolUse total
        totalTokens truncated write"""
    ),
    structure=words("stopReason thinkingLevel"),
    labels=words("toolName"),
    tool_data=words("details"),
    parent_links=words("parentId firstKeptEntryId"),
    call_links=words("toolCallId"),
    copies=words("details"),
    opaque=frozenset(Opaque(key, "SIGNATURE") for key in ("thinkingSignature", "textSignature", "thoughtSignature")),
    titles=frozenset({Title("name", "session_info")}),
    markers=markers_of(_SECTIONS),
)
LAYOUT = COMMON | WORDING.layout | _KEYS

_HEADER = each("type version id") | {"timestamp": NEEDED_WORD, "cwd": Fixed("")}
_BLOCKS = [each("type id") | {"name": NAME}]
_FRAME = each("type id parentId firstKeptEntryId") | {
    "timestamp": NEEDED_WORD,
    "tokensBefore": NUMBER,
    "message": each("role stopReason toolCallId")
    | each("model toolName", NAME)
    | each("timestamp isError", NUMBER)
    | {"content": _BLOCKS, "usage": each("input output cacheRead cacheWrite totalTokens", NUMBER)},
}


class Pi(Adapter):
    id = name = manifest_name = "pi"
    source_format = "pi-jsonl"
    layout = LAYOUT
    home = Home(
        other_files=("pi-debug.log", "sessions"),
        sign_ins=("auth*.json*", "oauth.json*", "mcp-auth.json*", "models.json*", "mcp.json*"),
        names=(".pi/agent",),
        marks=("sessions/--*--/*.jsonl",),
    )

    def homes(self) -> list[Path]:
        return [Path(os.environ.get("PI_CODING_AGENT_DIR") or Path.home() / ".pi" / "agent").expanduser()]

    def roots(self) -> list[Path]:
        (home,), moved = self.homes(), os.environ.get("PI_CODING_AGENT_SESSION_DIR", "")
        with suppress(OSError, ValueError):
            moved = moved or string(mapping(json.loads((home / "settings.json").read_bytes())).get("sessionDir"))
        elsewhere = Path(os.path.expanduser(moved))  # a relative one is in each project, and cannot be found from here
        return [home / "sessions", *([elsewhere] if elsewhere.is_absolute() else [])]

    def files(self, root: Path) -> Iterator[Path]:
        for pattern in ("*.jsonl", "*/*.jsonl"):
            yield from root.glob(pattern)

    def wrote(self, record: Record) -> bool:
        kind = string(record.get("type"))
        if not isinstance(record.get("timestamp"), str):
            return False
        if kind == "message":
            return "role" in mapping(record.get("message"))
        return "cwd" in record if kind == "session" else kind in _ENTRIES

    def facts(self, record: Record) -> Facts:
        kind, message = record.get("type"), mapping(record.get("message"))
        if kind == "session":
            return Facts(cwd=string(record.get("cwd")), session_id=string(record.get("id")))
        usage = mapping(message.get("usage")) if message.get("role") == "assistant" else {}
        return Facts(
            model=string(message.get("model")),
            title=string(record.get("name")) if kind == "session_info" else "",
            id=string(record.get("id")),
            parent=string(record.get("parentId")),
            context_tokens=sum(count(usage.get(key)) for key in ("input", "cacheRead", "cacheWrite")),
        )

    def identity(self, record: Record) -> str:
        is_header = record.get("type") == "session"
        return f"{record.get('id')} {record.get('timestamp')}" if is_header else super().identity(record)

    def messages(self, record: Record, line: int) -> Iterator[Message]:
        own, parent = string(record.get("id")), string(record.get("parentId"))
        make = partial(Message, line, timestamp=string(record.get("timestamp")), id=own, parent=parent)
        kind = record.get("type")
        if kind == "message":
            yield from _in_message(make, mapping(record.get("message")))
        elif kind == "custom_message" and joined(parts := pieces(record.get("content"), ("content",))):
            yield make("context", joined(parts), at=places_of(parts))
        elif kind in ("compaction", "branch_summary"):
            if kind == "compaction":
                yield make("compaction", "")
            if summary := string(record.get("summary")):
                yield make("summary" if kind == "compaction" else "context", summary, at=(("summary",),))

    def narrowed(self, record: Record, messages: Sequence[Message]) -> Record | None:
        if record.get("type") == "session":
            return built_up(record, _HEADER, ())
        return built_up(record, _FRAME, messages) if messages else None

    def label(self, record: Record) -> str:
        return string(mapping(record.get("message")).get("role") or record.get("type"))


def _in_message(make: partial[Message], message: Record) -> Iterator[Message]:
    role, parts = message.get("role"), pieces(message.get("content"), _CONTENT)
    if role == "toolResult":
        call, failed = string(message.get("toolCallId")), message.get("isError") is True
        refused, places = failed and joined(parts).startswith(WORDING.refusals), places_of(parts) or (_CONTENT,)
        yield from tool_result(make, parts, call, places, WORDING, failed=failed, refused=refused)
    elif role == "bashExecution":
        command, output = (pieces(string(message.get(key)), ("message", key)) for key in ("command", "output"))
        yield from said(make, "context", command, name="shell", typed=not message.get("excludeFromContext"))
        yield from said(make, "context", output)
    elif role == "assistant" and isinstance(message.get("content"), list):
        for index, block in numbered(message["content"]):
            at = (*_CONTENT, index)
            if block.get("type") == "toolCall":
                name, call = string(block.get("name")), string(block.get("id"))
                yield make("tool_call", as_text(block.get("arguments", {})), name, call, at=((*at, "arguments"),))
            elif text := string(block.get("thinking")):
                yield make("thinking", text, at=((*at, "thinking"),))
            elif (text := string(block.get("text"))).strip():
                yield make("reply", text, at=((*at, "text"),))
    elif role == "user":
        added, typed = split_pieces(parts, (), _SECTIONS)
        yield from said(make, "context", added)
        yield from said(make, "prompt", typed)
    else:
        yield from said(make, "reply" if role == "assistant" else "context", parts)

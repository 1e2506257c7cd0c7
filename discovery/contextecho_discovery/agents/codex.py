"""Codex, in its flat, envelope and paginated layouts."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from contextecho_discovery.agents.base import Facts, Message, as_text, mapping, split_typed, string, text_in
from contextecho_schemas import Record

CLIENT_TAGS = (
    "<environment_context>",
    "<user_instructions>",
    "# AGENTS.md instructions",
    "<user_shell_command>",
    "<turn_aborted>",
    "<subagent_notification>",
)
_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "web_search_call")
_RESULTS = ("function_call_output", "custom_tool_call_output")
_FLAT = ("message", "reasoning", *_CALLS, *_RESULTS)


class Codex:
    id = "codex"
    name = "Codex"

    def homes(self) -> list[Path]:
        """The client's own folder, which holds settings and memory as well as sessions."""
        return [Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").expanduser()]

    def roots(self) -> list[Path]:
        return [home / name for home in self.homes() for name in ("sessions", "archived_sessions")]

    def files(self, root: Path) -> Iterator[Path]:
        for path in root.rglob("rollout-*.jsonl*"):
            if path.suffix == ".jsonl" or (path.suffix == ".zst" and not path.with_suffix("").exists()):
                yield path

    def wrote(self, record: Record) -> bool:
        if "type" not in record:
            return "record_type" in record or ("instructions" in record and "id" in record)
        return isinstance(record.get("payload"), dict) or record["type"] in _FLAT

    def facts(self, record: Record) -> Facts:
        kind, payload = record.get("type"), mapping(record.get("payload"))
        if kind == "session_meta":
            return Facts(cwd=string(payload.get("cwd")), subagent="subagent" in mapping(payload.get("source")))
        if kind == "turn_context":
            return Facts(cwd=string(payload.get("cwd")), model=string(payload.get("model")))
        if payload.get("type") == "thread_name_updated":
            return Facts(title=string(payload.get("thread_name")), title_rank=3)
        if kind == "message" and record.get("role") == "user":  # the flat layout names its folder only here
            text = text_in(record.get("content"))
            if text.startswith("<environment_context>"):
                return Facts(cwd=text.partition("<cwd>")[2].partition("</cwd>")[0])
        return Facts()

    def messages(self, record: Record, line: int) -> Iterator[Message]:
        make = partial(Message, line, timestamp=string(record.get("timestamp")))
        if record.get("type") == "compacted":
            yield make("compaction", "")
            if summary := string(mapping(record.get("payload")).get("message")):
                yield make("summary", summary)
            return
        item = mapping(record.get("payload")) if record.get("type") == "response_item" else record
        kind, role, call = item.get("type"), item.get("role"), string(item.get("call_id"))
        if kind == "message" and role == "user":
            added, typed = split_typed(item.get("content"), CLIENT_TAGS)
            if added:
                yield make("context", added)
            if typed:
                yield make("prompt", typed)
        elif kind == "message" and (text := text_in(item.get("content"))).strip():
            yield make("reply" if role == "assistant" else "context", text)
        elif kind == "reasoning" and (text := text_in(item.get("summary")) or text_in(item.get("content"))):
            yield make("thinking", text)
        elif kind in _CALLS:
            given = item.get("arguments") or item.get("input") or item.get("action") or ""
            yield make("tool_call", as_text(given), string(item.get("name") or kind), call)
        elif kind in _RESULTS:
            output = item.get("output")
            yield make("tool_result", as_text(output) if isinstance(output, dict) else text_in(output), "", call)

"""Claude Code, 1.0 to 2.1."""

from __future__ import annotations

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from contextecho_discovery.agents.base import Facts, Message, as_text, blocks, mapping, split_typed, string, text_in
from contextecho_schemas import Record

CLIENT_TAGS = (
    "<command-name>",
    "<command-message>",
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<task-notification>",
    "<teammate-message",
    "<system-reminder>",
    "<ide_opened_file>",
    "<ide_selection>",
    "[Request interrupted",
)
_TITLES = {"summary": ("summary", 1), "ai-title": ("aiTitle", 2), "custom-title": ("customTitle", 3)}


class ClaudeCode:
    id = "claude-code"
    name = "Claude Code"

    def homes(self) -> list[Path]:
        """The client's own folders, which hold settings and memory as well as sessions."""
        if chosen := os.environ.get("CLAUDE_CONFIG_DIR"):
            return [Path(chosen).expanduser()]
        return [Path.home() / ".claude", Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "claude"]

    def roots(self) -> list[Path]:
        return [home / "projects" for home in self.homes()]

    def files(self, root: Path) -> Iterator[Path]:
        for pattern in ("*/*.jsonl", "*/*/subagents/**/agent-*.jsonl"):
            yield from root.glob(pattern)

    def wrote(self, record: Record) -> bool:
        kind = string(record.get("type"))
        return "sessionId" in record or kind in _TITLES or kind in ("user", "assistant", "system")

    def facts(self, record: Record) -> Facts:
        kind = string(record.get("type"))
        field, rank = _TITLES.get(kind, ("", 0))
        model = string(mapping(record.get("message")).get("model")) if kind == "assistant" else ""
        return Facts(
            cwd=string(record.get("cwd")),
            model="" if model == "<synthetic>" else model,
            title=string(record.get(field)),
            title_rank=rank,
        )

    def messages(self, record: Record, line: int) -> Iterator[Message]:
        make = partial(
            Message, line, timestamp=string(record.get("timestamp")), sidechain=bool(record.get("isSidechain"))
        )
        kind, content = record.get("type"), mapping(record.get("message")).get("content")
        if kind == "system" and record.get("subtype") == "compact_boundary":
            yield make("compaction", "")
        elif kind == "assistant":
            for block in blocks(content):
                if block.get("type") in ("tool_use", "server_tool_use"):
                    name, call = string(block.get("name")), string(block.get("id"))
                    yield make("tool_call", as_text(block.get("input")), name, call)
                elif text := string(block.get("thinking")):
                    yield make("thinking", text)
                elif (text := string(block.get("text"))).strip():
                    by_client = mapping(record.get("message")).get("model") == "<synthetic>"
                    yield make("context" if by_client else "reply", text)
        elif kind == "user":
            results = [block for block in blocks(content) if block.get("type") == "tool_result"]
            for block in results:
                yield make("tool_result", text_in(block.get("content")), "", string(block.get("tool_use_id")))
            if record.get("isCompactSummary"):
                yield make("summary", text_in(content))
                return
            by_user = mapping(record.get("origin")).get("kind", "human") == "human"
            by_user = by_user and not (results or record.get("isMeta") or record.get("isSidechain"))
            added, typed = split_typed(content, CLIENT_TAGS) if by_user else (text_in(content), "")
            if added:
                yield make("context", added)
            if typed:
                yield make("prompt", typed)

"""Codex, in its flat, envelope and paginated layouts."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from contextecho_discovery.agents.allow_list import NAME, NUMBER, WORD, Fixed, built_up, each
from contextecho_discovery.agents.base import (
    Adapter,
    Facts,
    Frame,
    KeyPath,
    Message,
    Piece,
    as_text,
    count,
    joined,
    mapping,
    pieces,
    places_of,
    split_pieces,
    string,
    text_in,
    value_at,
)
from contextecho_discovery.agents.documents import first_record
from contextecho_discovery.agents.home import Home
from contextecho_discovery.agents.layout import COMMON, Layout, Memory, Opaque, Title, words
from contextecho_schemas import Record

CLIENT_TAGS = (
    "<environment_context>",
    "<user_instructions>",
    "# AGENTS.md instructions",
    "<user_shell_command>",
    "<turn_aborted>",
    "<subagent_notification>",
    "<agent_message_board_notification>",
    "<skill>",
    "<hook_prompt",
    "<codex_internal_context",
    "<goal_context>",
    "<recommended_plugins>",
    "<external_",
    "Warning: apply_patch was requested via ",
    "Warning: The maximum number of unified exec processes you can keep open is",
    "Warning: Your account was flagged for potentially high-risk cyber activity",
    "# <URL> instructions",  # the AGENTS.md heading, as the original ContextEcho redactor leaves it
)
_FOLDERS = ("sessions", "archived_sessions")
_DAY = len("rollout-2026-01-31")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call", "web_search_call")
_RESULTS = ("function_call_output", "custom_tool_call_output")
_FLAT = ("message", "reasoning", *_CALLS, *_RESULTS)
_ENVELOPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
# A result says how its command ended in its first lines, or at the end of its JSON.
_FAILED = re.compile(
    r"(?:Script failed|apply_patch verification failed"
    r"|(?:(?!Output:).*\n){0,4}(?:Exit code:|Process exited with code) -?[1-9])"
)
_FAILED_JSON = re.compile(r'"metadata": ?\{"exit_code": ?-?[1-9]')
_TEXT_BLOCKS = ("input_text", "output_text", "input_image")

LAYOUT = COMMON | Layout(
    vocabulary=words(
        """AgentMessage CommandExecution ContextCompaction Reasoning UserMessage agent_message agent_reasoning
        apply_patch cached_input_tokens call_id cli_version compacted content_item_kinds context_compacted
        custom_tool_call custom_tool_call_output developer encrypted_content event_msg exec exec_command
        exec_command_end function_call function_call_output ghost_snapshot git history_base info input_image input_text
        internal_chat_message_metadata_passthrough item item_completed local_shell_call num_turns ordinal output_text
        patch_apply_end payload reasoning reasoning_output_tokens record_type replacement_history response_item
        session_meta shell shell_command state subagent summary_text task_complete task_started thread_rolled_back
        token_count turn_aborted turn_context turn_id update_plan user.image user.text user_message view_image
        web_search_call world_state write_stdin"""
    ),
    structure=words("record_type cli_version phase source originator content_item_kinds"),
    ids=words("session_id call_id thread_id creator_user_id creator_account_id commit_hash"),
    quoted_ids=words("session_id thread_id"),
    commits=words("commit_hash"),
    call_links=words("call_id"),
    emptied=words("rate_limits"),
    opaque=frozenset({Opaque("encrypted_content", "ENCRYPTED")}),
    titles=frozenset({Title("thread_name")}),
    client_tags=frozenset(CLIENT_TAGS),
)

_ENVELOPE = each("timestamp type")
_BLOCKS = [each("type")]
_ITEM = each("type id role phase call_id status") | {"name": NAME, "content": _BLOCKS, "summary": _BLOCKS}
_TOKENS = each("input_tokens cached_input_tokens output_tokens reasoning_output_tokens total_tokens", NUMBER)
_HEADER = each("id timestamp cli_version originator forked_from_id") | {
    "instructions": Fixed(None),
    "source": {"subagent": Fixed({})},
    "history_base": each("thread_id"),
}
_PAYLOADS: dict[str, Frame] = {
    "session_meta": _HEADER,
    "turn_context": {"model": NAME, "effort": WORD},
    "compacted": {"message": Fixed("")},
    "token_count": {"type": WORD, "info": {"last_token_usage": _TOKENS, "model_context_window": NUMBER}},
    "thread_rolled_back": {"type": WORD, "num_turns": NUMBER},
}
_LABELS = "internal_chat_message_metadata_passthrough"
_PREAMBLE = re.compile(
    r"\A(?:(?:Chunk ID|Command|Exit code|Wall time|Script|Process|Original token|Total)\b.*\n)+Output:\n"
)


class Codex(Adapter):
    id = "codex"
    name = "Codex"
    manifest_name = "Codex CLI"
    source_format = "codex-cli-jsonl"
    layout = LAYOUT
    fingerprinted_by_shape = True
    memory = Memory(
        home=("AGENTS.override.md", "AGENTS.md", "memories/memory_summary.md", "memories/*.md"),
        project_personal=("AGENTS.override.md",),
        project_shared=("AGENTS.md",),
        archive=("memories/rollout_summaries/*.md",),
    )
    home = Home(
        other_files=(
            *("history.jsonl", "session_index.jsonl", "shell_snapshots", "memories", "log/codex-tui.log"),
            *_FOLDERS,
        ),
        sign_ins=("auth*.json*", "config.toml*", ".env", "secrets", ".sandbox-secrets"),
        names=(".codex",),
        marks=("sessions/*/*/*/rollout-*",),
    )

    def homes(self) -> list[Path]:
        return [Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").expanduser()]

    def roots(self) -> list[Path]:
        return [home / name for home in self.homes() for name in _FOLDERS]

    def files(self, root: Path) -> Iterator[Path]:
        for path in root.rglob("rollout-*.jsonl*"):
            if path.suffix == ".jsonl" or (path.suffix == ".zst" and not path.with_suffix("").exists()):
                yield path

    def subagents(self, path: Path) -> list[Path]:
        own, day = _thread(path).id, path.name[:_DAY] if path.name.startswith("rollout-") else ""
        later = (file for file in self._near(path) if own and file.name >= day)
        return [file for file in later if _thread(file).spawned_by == own]

    def parents(self, path: Path) -> list[Path]:
        found = [path]
        while base := _thread(found[-1]).base:
            named = (file for file in self._near(path) if base in file.name and file not in found)
            if not (parent := next(named, None)):
                return []
            found.append(parent)
        return found[1:]

    def inherited(self, header: Record, parents: Iterator[Record]) -> Iterator[Record]:
        end = count(mapping(mapping(header.get("payload")).get("history_base")).get("end_ordinal_exclusive"))
        return takewhile(lambda record: count(record.get("ordinal")) < end, parents)

    def as_whole(self, header: Record) -> Record:
        meta = mapping(header.get("payload"))
        return header | {"payload": {key: value for key, value in meta.items() if key != "history_base"}}

    def _near(self, path: Path) -> list[Path]:
        """The sessions in the same home, wherever that is, or else in the same folder."""
        home = next((folder.parent for folder in path.absolute().parents[:4] if folder.name in _FOLDERS), None)
        if home is None:
            return sorted(path.parent.glob("rollout-*.jsonl*"))
        return sorted(file for name in _FOLDERS for file in self.files(home / name))

    def wrote(self, record: Record) -> bool:
        if (kind := record.get("type")) is None:
            return "record_type" in record or ("instructions" in record and "id" in record)
        if isinstance(record.get("payload"), dict):
            return kind in _ENVELOPES or record.keys() - {"ordinal", "metadata"} == {"timestamp", "type", "payload"}
        if kind == "message":
            content = record.get("content")
            return isinstance(content, list) and any(mapping(block).get("type") in _TEXT_BLOCKS for block in content)
        return kind in _FLAT

    def facts(self, record: Record) -> Facts:
        kind, payload = record.get("type"), mapping(record.get("payload"))
        if kind == "session_meta":
            return _header(
                payload,
                cwd=string(payload.get("cwd")),
                subagent="subagent" in mapping(payload.get("source")),
                continues=bool(payload.get("history_base")),
            )
        if kind is None:  # the flat layout's header
            return _header(record)
        if kind == "turn_context":
            return Facts(cwd=string(payload.get("cwd")), model=string(payload.get("model")))
        if payload.get("type") == "thread_name_updated":
            return Facts(title=string(payload.get("thread_name")), title_rank=3)
        if payload.get("type") == "thread_rolled_back" and type(turns := payload.get("num_turns")) is int:
            return Facts(rolled_back=max(0, turns))
        if payload.get("type") == "token_count":
            info = mapping(payload.get("info"))
            given = count(mapping(info.get("last_token_usage")).get("input_tokens"))
            return Facts(context_tokens=given, context_window=count(info.get("model_context_window")))
        if kind == "message" and record.get("role") == "user":  # the flat layout names its folder only here
            text = text_in(record.get("content"))
            if text.startswith("<environment_context>"):
                return Facts(cwd=text.partition("<cwd>")[2].partition("</cwd>")[0])
        return Facts()

    def messages(self, record: Record, line: int) -> Iterator[Message]:
        at: KeyPath = ("payload",) if record.get("type") in ("response_item", "compacted") else ()
        item = mapping(record.get("payload")) if at else record
        make = partial(Message, line, timestamp=string(record.get("timestamp")), id=string(item.get("id")))
        kind, role, call = item.get("type"), item.get("role"), string(item.get("call_id"))
        if record.get("type") == "compacted":
            yield make("compaction", "")
            if summary := string(item.get("message")):
                yield make("summary", summary, at=((*at, "message"),))
        elif kind == "message":
            parts = pieces(item.get("content"), (*at, "content"))
            added, typed = _split(parts, item) if role == "user" else (parts, [])
            if role == "user" and len(added) == 1 and joined(added).lstrip().startswith("<user_shell_command>"):
                yield make("context", joined(added), "shell", at=places_of(added), typed=True)
            elif joined(added).strip():
                yield make("reply" if role == "assistant" else "context", joined(added), at=places_of(added))
            if typed:
                yield make("prompt", joined(typed), at=places_of(typed))
        elif kind == "reasoning":
            summaries, contents = (pieces(item.get(key), (*at, key)) for key in ("summary", "content"))
            if text := joined(summaries + contents):
                yield make("thinking", text, at=places_of(summaries + contents))
        elif kind in _CALLS:
            key = next(filter(item.get, ("arguments", "input", "action")), "arguments")
            yield make(
                "tool_call", as_text(item.get(key) or ""), string(item.get("name") or kind), call, at=((*at, key),)
            )
        elif kind in _RESULTS:
            output = item.get("output")
            text = as_text(output) if isinstance(output, dict) else text_in(output)
            failed = bool(_FAILED.match(text[:1000]) or _FAILED_JSON.search(text[-200:]))
            yield make("tool_result", text, "", call, at=((*at, "output"),), failed=failed)

    def typed(self, record: Record) -> Iterator[str]:
        yield from super().typed(record)
        payload = mapping(record.get("payload"))
        if payload.get("type") == "user_message":
            yield string(payload.get("message"))
        elif record.get("type") == "compacted" and isinstance(history := payload.get("replacement_history"), list):
            for item in history:
                yield from super().typed(mapping(item))

    def request(self, prompt: str) -> str:
        return prompt.rpartition("## My request for Codex:")[2]

    def output(self, result: str) -> str:
        return _PREAMBLE.sub("", result)

    def narrowed(self, record: Record, messages: Sequence[Message]) -> Record | None:
        kind, payload = string(record.get("type")), mapping(record.get("payload"))
        if kind == "event_msg" and (payload.get("info") or payload.get("num_turns")):
            kind = string(payload.get("type"))
        if kind in _PAYLOADS:
            return built_up(record, _ENVELOPE | {"payload": _PAYLOADS[kind]}, messages)
        if not messages:
            return built_up(record, _HEADER, ()) if not kind and "instructions" in record else None
        built = built_up(record, _ENVELOPE | {"payload": _ITEM} if payload else _ITEM, messages)
        if sum(m.kind == "context" for m in self.messages(built, 0)) > sum(m.kind == "context" for m in messages):
            item = built.get("payload", built)  # the user typed what looks like the client's, and its labels said so
            item[_LABELS] = {"content_item_kinds": ["user.text"] * len(item["content"])}
        return built

    def label(self, record: Record) -> str:
        return string(mapping(record.get("payload")).get("type") or record.get("type"))


class _Thread(NamedTuple):
    id: str
    spawned_by: str
    base: str  # of a fork


def _thread(path: Path) -> _Thread:
    try:
        return _thread_in(path, path.stat().st_mtime_ns)
    except OSError:
        return _Thread("", "", "")


@lru_cache(maxsize=20_000)
def _thread_in(path: Path, _changed: int) -> _Thread:
    meta = mapping(first_record(path, b"session_meta").get("payload"))
    spawned_by = value_at(meta, ("source", "subagent", "thread_spawn", "parent_thread_id"))
    return _Thread(*map(string, (meta.get("id"), spawned_by, value_at(meta, ("history_base", "thread_id")))))


def _header(meta: Record, **facts: Any) -> Facts:
    git = mapping(meta.get("git"))
    branch, remote = string(git.get("branch")), string(git.get("repository_url"))
    return Facts(session_id=string(meta.get("id")), branch=branch, remote=remote, **facts)


def _split(parts: list[Piece], item: Record) -> tuple[list[Piece], list[Piece]]:
    """What the client added, and what the user typed. Newer clients label each block, and are believed."""
    kinds = mapping(item.get(_LABELS)).get("content_item_kinds")
    if not isinstance(kinds, list) or len(kinds) != len(parts) or not all("." in string(kind) for kind in kinds):
        return split_pieces(parts, CLIENT_TAGS)
    said = [(part, kind.startswith("user.")) for part, kind in zip(parts, kinds, strict=True) if part[1].strip()]
    return [part for part, typed in said if not typed], [part for part, typed in said if typed]

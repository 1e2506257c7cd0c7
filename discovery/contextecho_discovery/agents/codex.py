"""Codex, in its flat, envelope and paginated layouts."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import compress, takewhile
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
    said,
    string,
    text_in,
    value_at,
)
from contextecho_discovery.agents.documents import first_record
from contextecho_discovery.agents.home import Home
from contextecho_discovery.agents.layout import COMMON, Layout, Memory, Opaque, Title, words
from contextecho_discovery.agents.results import Wording, json_values, tool_result
from contextecho_discovery.agents.sections import FROM_A_HOST_APP, Section, cut, markers_of, split_pieces, tagged
from contextecho_schemas import Record

_SHELL = "<user_shell_command>"
CLIENT_TAGS = (
    "<environment_context>",
    "<user_instructions>",
    "# AGENTS.md instructions",
    _SHELL,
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
_REQUEST = "## My request for Codex:"
_BEFORE_A_REQUEST = ("# Context from my IDE setup:", "# Files mentioned by the user:", "<in-app-browser-context")
_EDITOR = (
    Section("", _REQUEST, within=_REQUEST),
    *(Section(one, "## My request:") for one in _BEFORE_A_REQUEST),
    FROM_A_HOST_APP,
)
_SHELL_OUTPUT, _CITATION = Section("<result>", within=_SHELL), tagged("oai-mem-citation", within="")
_ANSWERS = tagged("send_user_message_question_reply")
_SESSION_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
WORDING = Wording(
    refusals=("exec command rejected", "patch rejected", "rejected by user", "user rejected MCP", "user cancelled MCP"),
    answers=('{"answers":',),
)
_REFUSED = re.compile(r"`[^\n]*` rejected: |(?:\w+ failed|execution error)\b[^\n]*Rejected\(")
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

_TOOLS = words(
    """apply_patch close_agent container.exec create_goal exec exec_command followup_task get_context_remaining get_goal
    grep_files imagegen interrupt_agent js_repl js_repl_reset list_agent_models list_agents
    list_available_plugins_to_install list_dir list_mcp_resource_templates list_mcp_resources new_context read_file
    read_mcp_resource report_agent_job_result request_permissions request_plugin_install request_user_input
    request_user_input_async resume_agent send_input send_message send_message_to_user_async shell shell_command sleep
    spawn_agent spawn_agents_on_csv tool_search tool_suggest unified_exec update_goal update_plan view_image wait
    wait_agent wait_for_environment web_search write_stdin"""
)
_KEYS = Layout(
    vocabulary=_TOOLS
    | words(
        """AgentMessage CommandExecution ContextCompaction Reasoning UserMessage agent_message agent_reasoning
        answer answers cached_input_tokens call_id cli_version compacted content_item_kinds context_compacted
        custom_tool_call custom_tool_call_output developer encrypted_content event_msg
        exec_command_end function_call function_call_output ghost_snapshot git history_base info input_image input_text
        internal_chat_message_metadata_passthrough item item_completed local_shell_call num_turns ordinal output_text
        patch_apply_end payload reasoning reasoning_output_tokens record_type replacement_history response_item
        session_meta state subagent summary_text task_complete task_started thread_rolled_back
        token_count turn_aborted turn_context turn_id user.image user.text user_message web_search_call world_state"""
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
    markers=markers_of([*_EDITOR, _SHELL_OUTPUT, _CITATION, _ANSWERS]),
)
LAYOUT = COMMON | WORDING.layout | _KEYS

_ENVELOPE = each("timestamp type")
_BLOCKS = [each("type")]
_ITEM = each("type id role phase call_id status") | {
    "name": NAME,
    **dict.fromkeys(("content", "summary", "output"), _BLOCKS),
}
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
    counts_after_replies = True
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
        if payload.get("role") == "assistant":
            citations, _ = cut(pieces(payload.get("content"), ()), [_CITATION])
            return Facts(cited=tuple(_SESSION_ID.findall(joined(citations))))
        if kind == "message" and record.get("role") == "user":  # the flat layout names its folder only here
            text = text_in(record.get("content"))
            if text.startswith("<environment_context>"):
                return Facts(cwd=text.partition("<cwd>")[2].partition("</cwd>")[0])
        return Facts()

    def messages(self, record: Record, line: int) -> Iterator[Message]:
        at: KeyPath = ("payload",) if record.get("type") in ("response_item", "compacted") else ()
        item = mapping(record.get("payload")) if at else record
        if not at and record.get("type") not in _FLAT:
            return
        make = partial(Message, line, timestamp=string(record.get("timestamp")), id=string(item.get("id")))
        kind, role, call = item.get("type"), item.get("role"), string(item.get("call_id"))
        if record.get("type") == "compacted":
            yield make("compaction", "")
            if summary := string(item.get("message")):
                yield make("summary", summary, at=((*at, "message"),))
        elif kind == "message":
            parts = pieces(item.get("content"), (*at, "content"))
            if role == "user":
                yield from _from_user(make, parts, item)
            else:
                added, reply = cut(parts, [_CITATION]) if role == "assistant" else (parts, [])
                yield from said(make, "reply", reply)
                yield from said(make, "context", added)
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
            yield from _result(make, item.get("output"), (*at, "output"), call)

    def typed(self, record: Record) -> Iterator[str]:
        yield from super().typed(record)
        payload = mapping(record.get("payload"))
        if payload.get("type") == "user_message":
            yield from (part.text for part in cut(pieces(payload.get("message"), ()), _EDITOR)[1])
        elif record.get("type") == "compacted" and isinstance(history := payload.get("replacement_history"), list):
            for item in history:
                yield from super().typed(mapping(item))

    def request(self, prompt: str) -> str:
        command = prompt.partition("<command>")[2].partition("</command>")[0].strip()
        return f"!{command}" if command and prompt.startswith(_SHELL) else prompt

    def output(self, result: str) -> str:
        wrapped = json_values(Piece((), result), "output") if result.startswith('{"output":') else None
        return _PREAMBLE.sub("", result) if wrapped is None else joined(wrapped)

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


def _result(make: partial[Message], output: Any, at: KeyPath, call: str) -> Iterator[Message]:
    parts = [Piece(at, as_text(output))] if isinstance(output, dict) else pieces(output, at)
    text = joined(parts)
    failed = bool(_FAILED.match(text[:1000]) or _FAILED_JSON.search(text[-200:]))
    refused = text.startswith(WORDING.refusals) or bool(_REFUSED.match(text[:4000]))
    return tool_result(make, parts, call, (at,), WORDING, failed=failed, refused=refused, asked=type(output) is str)


def _from_user(make: partial[Message], parts: list[Piece], item: Record) -> Iterator[Message]:
    if joined(parts).lstrip().startswith(_SHELL):
        output, command = cut(parts, [_SHELL_OUTPUT])
        yield from said(make, "context", command[:1], name="shell", typed=True)
        yield from said(make, "context", output + command[1:])
    elif parts and parts[0].text.startswith(_ANSWERS.opens) and (answers := json_values(parts[0], "answer")):
        yield from said(make, "prompt", answers + parts[1:])
        yield from said(make, "context", parts[0].without(answer.span for answer in answers if answer.span))
    else:
        added, typed = _split(parts, item)
        yield from said(make, "context", added)
        yield from said(make, "prompt", typed)


def _split(parts: list[Piece], item: Record) -> tuple[list[Piece], list[Piece]]:
    """What the client added, and what the user typed. Newer clients label each block, and are believed."""
    kinds = mapping(item.get(_LABELS)).get("content_item_kinds")
    if isinstance(kinds, list) and len(kinds) == len(parts) and all("." in string(kind) for kind in kinds):
        is_own = [kind.startswith("user.") for kind in kinds]
    else:
        is_own = [not part.text.lstrip().startswith(CLIENT_TAGS) for part in parts]
    editors, typed = split_pieces(compress(parts, is_own), (), _EDITOR)
    return [part for part, own in zip(parts, is_own, strict=True) if not own and part.text.strip()] + editors, typed

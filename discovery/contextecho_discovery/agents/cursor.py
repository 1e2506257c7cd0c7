"""Cursor: the editor's database, and the leaner transcripts that it and `cursor-agent` write."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from contextecho_discovery.agents import cursor_storage as storage
from contextecho_discovery.agents.allow_list import FLAG, NAME, NEEDED_WORD, NUMBER, WORD, built_up, each
from contextecho_discovery.agents.base import (
    Adapter,
    Facts,
    KeyPath,
    Message,
    Piece,
    as_text,
    count,
    iso_time,
    mapping,
    pieces,
    said,
    string,
    value_at,
)
from contextecho_discovery.agents.documents import beginning_of, numbered
from contextecho_discovery.agents.editors import user_folder
from contextecho_discovery.agents.home import Home
from contextecho_discovery.agents.layout import COMMON, Layout, Opaque, Title, words
from contextecho_discovery.agents.results import Wording, tool_result
from contextecho_discovery.agents.sections import Section, markers_of, split_pieces, tagged
from contextecho_schemas import BadInput, Record

_USER, _ASSISTANT = 1, 2
_QUERY, _END_OF_QUERY, _LEFT_OUT = "<user_query>", "</user_query>", "[REDACTED]"
_ADDED = "additional_data attached_files git_status open_and_recently_viewed_files rules system_reminder user_info"
_AROUND_THE_QUERY = (Section("", _QUERY, within=_QUERY), Section(_END_OF_QUERY, within=_QUERY))
_SECTIONS = tuple(map(tagged, _ADDED.split()))
_A_TRANSCRIPT = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"role":\s*"\w+",\s*"message":')
"""As Cursor writes it. Our copy of one begins with `composerId`."""
_TOOL, _CONTENT = "toolFormerData", ("message", "content")

_TOOLS = words(
    """ApplyPatch AskQuestion CreatePlan Delete Glob Grep LS Read ReadFile ReadLints SemanticSearch Shell StrReplace
    Task TodoWrite WebFetch WebSearch Write apply_patch ask_question codebase_search create_plan delete_file edit_file
    edit_file_v2 file_search glob_file_search grep grep_search list_dir list_dir_v2 read_file read_file_v2 read_lints
    ripgrep_raw_search run_terminal_cmd run_terminal_command_v2 search_replace semantic_search_full task_v2 todo_write
    update_current_step web_fetch web_search write"""
)
LAYOUT = COMMON | Layout(
    vocabulary=_TOOLS
    | words(
        """additionalData bubbleId cancelled composerId contents contextWindowStatusAtCreation conversationState
        createdAt error exitCode inputTokens isSubagent modelInfo modelName outputTokens params rawArgs rejected result
        richText thinking title tokenCount tokenLimit tokensUsed toolCallId toolFormerData tool_use userDecision"""
    ),
    structure=words("modelName userDecision"),
    texts=words("contents error"),
    tool_data=words("params result"),
    times=words("createdAt"),
    ids=words("composerId"),
    quoted_ids=words("composerId"),
    call_links=words("toolCallId"),
    copies=words("rawArgs additionalData codeBlocks allThinkingBlocks"),
    profile=words("richText conversationState"),  # the prompt again, cut into pieces, and a packed state
    opaque=frozenset({Opaque("signature", "SIGNATURE"), Opaque("toolCallBinary", "ENCRYPTED")}),
    titles=frozenset({Title("title")}),
    markers=markers_of((*_AROUND_THE_QUERY, *_SECTIONS)) | {_LEFT_OUT},
)

_HEADER = {"composerId": NEEDED_WORD, "createdAt": NUMBER, "isSubagent": FLAG}
_BUBBLE = {
    "bubbleId": NEEDED_WORD,
    "type": NUMBER,
    "createdAt": WORD,
    "modelInfo": {"modelName": NAME},
    "tokenCount": each("inputTokens outputTokens", NUMBER),
    "contextWindowStatusAtCreation": each("tokensUsed tokenLimit", NUMBER),
    _TOOL: each("toolCallId status userDecision") | {"name": NAME, "result": each("exitCode rejected", NUMBER)},
}
_LINE = _HEADER | {"role": WORD, "message": {"content": [{"type": WORD, "name": NAME}]}}


class Cursor(Adapter):
    id = "cursor"
    name = manifest_name = "Cursor"
    source_format = "cursor-jsonl"
    layout = LAYOUT
    home = Home(
        other_files=("projects/*/agent-tools", "projects/*/terminals", "projects/*/agent-transcripts", "plans"),
        sign_ins=("auth.json*", "cli-config.json*", "mcp.json*"),
        names=(".config/cursor",),
        marks=("projects/*/agent-transcripts",),
    )

    def homes(self) -> list[Path]:
        return [Path(os.environ.get("CURSOR_CONFIG_DIR") or Path.home() / ".cursor").expanduser()]

    def roots(self) -> list[Path]:
        return [_storage(), *(home / "projects" for home in self.homes())]

    def files(self, root: Path) -> Iterator[Path]:
        """The database has more of a chat than its transcript, which is listed only if that is all there is."""
        if root == _storage():
            yield from self.sessions_in(root / storage.FILE_NAME)
        elif found := sorted(root.glob("*/agent-transcripts/**/*.jsonl")):
            stored = {path.name for path in self.files(_storage())}
            yield from (path for path in found if path.stem not in stored)

    def sessions_in(self, file: Path) -> Iterator[Path]:
        try:
            chats = storage.sessions(file) if file.name == storage.FILE_NAME and os.path.isfile(file) else []
        except BadInput:
            return iter([file])  # reading it says what is wrong
        return (file / chat for chat in chats)

    def load(self, path: Path) -> Iterable[Record] | None:
        if _is_row(path):
            return storage.records(path)
        if path.name == storage.FILE_NAME and os.path.isfile(path) and (chats := storage.sessions(path)):
            raise BadInput(
                f"{path} holds all of Cursor's chats, and its sign-in.",
                f"Name one chat, as `contextecho-donate list` shows it: {path / chats[0]}",
            )
        return storage.transcript_records(path) if _A_TRANSCRIPT.match(beginning_of(path)) else None

    def revision(self, path: Path) -> tuple[int, int]:
        return storage.revision(path) if _is_row(path) else super().revision(path)

    def subagents(self, path: Path) -> list[Path]:
        if _is_row(path):
            return [path.with_name(child) for child in storage.children(path)]
        return sorted(path.parent.glob("subagents/*.jsonl")) if path.parent.name == path.stem else []

    def wrote(self, record: Record) -> bool:
        return _is_bubble(record) or _is_line(record) or "composerId" in record

    def facts(self, record: Record) -> Facts:
        model, fill = string(value_at(record, ("modelInfo", "modelName"))), record.get("contextWindowStatusAtCreation")
        return Facts(
            cwd=string(record.get("cwd")),
            model="" if model == "default" else model,  # which is whichever Cursor picks
            title=string(record.get("title")),
            subagent=bool(record.get("isSubagent")) if "composerId" in record else None,
            id=string(record.get("bubbleId")),
            context_tokens=count(value_at(record, ("tokenCount", "inputTokens"))),
            held_tokens=count(mapping(fill).get("tokensUsed")),
            context_window=count(mapping(fill).get("tokenLimit")),
        )

    def identity(self, record: Record) -> str:
        """A transcript that was saved under another name has no id. Its first answer is the next best thing."""
        answer = as_text(record.get("message")) if record.get("role") == "assistant" else ""
        return string(record.get("composerId")) or answer or super().identity(record)

    def messages(self, record: Record, line: int) -> Iterator[Message]:
        if _is_bubble(record):
            time = string(record.get("createdAt")) or iso_time(record.get("timestamp"))
            yield from _in_bubble(partial(Message, line, timestamp=time, id=string(record["bubbleId"])), record)
        elif _is_line(record):
            yield from _in_line(partial(Message, line), record)

    def narrowed(self, record: Record, messages: Sequence[Message]) -> Record | None:
        if messages:
            return built_up(record, _BUBBLE if _is_bubble(record) else _LINE, messages)
        return built_up(record, _HEADER, ()) if "composerId" in record else None

    def label(self, record: Record) -> str:
        return string(record.get("type")) or ("message" if _is_bubble(record) or _is_line(record) else "chat")


def _storage() -> Path:
    return user_folder("Cursor") / "globalStorage"


def _is_row(path: Path) -> bool:
    return path.parent.name == storage.FILE_NAME and os.path.isfile(path.parent)


def _is_bubble(record: Record) -> bool:
    return "bubbleId" in record and record.get("type") in (_USER, _ASSISTANT)


def _is_line(record: Record) -> bool:
    has_content = "content" in mapping(record.get("message"))
    return has_content and record.get("role") in ("user", "assistant") and "type" not in record


def _in_bubble(make: partial[Message], bubble: Record) -> Iterator[Message]:
    text = pieces(string(bubble.get("text")), ("text",))
    if bubble["type"] == _USER:
        yield from said(make, "prompt", text)
        return
    yield from said(make, "thinking", pieces(string(value_at(bubble, at := ("thinking", "text"))), at))
    yield from said(make, "reply", text)
    if (tool := mapping(bubble.get(_TOOL))).keys() & {"params", "result", "toolCallId"}:
        name, call = string(tool.get("name")), string(tool.get("toolCallId"))
        yield make("tool_call", as_text(tool.get("params", {})), name, call, at=((_TOOL, "params"),))
        if tool.get("status") in ("completed", "error", "cancelled"):
            yield from _result(make, bubble, call)


def _result(make: partial[Message], bubble: Record, call: str) -> Iterator[Message]:
    tool, result = bubble[_TOOL], mapping(bubble[_TOOL].get("result"))
    places: list[KeyPath] = [*((_TOOL, "result", key) for key in storage.OUTPUTS), (_TOOL, "result"), (_TOOL, "error")]
    at = next((one for one in places if string(value_at(bubble, one))), places[0 if result else -1])
    refused = result.get("rejected") is True or tool.get("userDecision") == "rejected" or tool["status"] == "cancelled"
    failed, parts = tool["status"] == "error" or bool(result.get("exitCode")), pieces(string(value_at(bubble, at)), at)
    return tool_result(make, parts, call, (at,), Wording(), failed=failed, refused=refused, asked=False)


def _in_line(make: partial[Message], record: Record) -> Iterator[Message]:
    parts = pieces(content := record["message"]["content"], _CONTENT)
    if record["role"] == "user":
        added, typed = _as_typed(parts)
        with_words = [one for one in added if one.text.strip() not in (_QUERY, _END_OF_QUERY)]
        yield from said(make, "context", with_words)
        yield from said(make, "prompt", typed)
        return
    calls = {index: block for index, block in numbered(content) if block.get("type") == "tool_use"}
    for index, part in enumerate(parts):
        if block := calls.get(index):
            given, at = as_text(block.get("input", {})), (*_CONTENT, index, "input")
            yield make("tool_call", given, string(block.get("name")), at=(at,))
        elif part.text.rstrip().endswith(_LEFT_OUT):  # where Cursor left the model's reasoning out
            yield from said(make, "reply", [part.stretch((0, len(part.text.rstrip()[: -len(_LEFT_OUT)].rstrip())))])
        else:
            yield from said(make, "reply", [part])


def _as_typed(parts: list[Piece]) -> tuple[list[Piece], list[Piece]]:
    """Where there is a query, all else is the client's, under whatever tag."""
    if not any(_QUERY in part.text for part in parts):
        return split_pieces(parts, (), _SECTIONS)
    added, typed = split_pieces([part for part in parts if _QUERY in part.text], (), _AROUND_THE_QUERY)
    return [part for part in parts if _QUERY not in part.text] + added, typed

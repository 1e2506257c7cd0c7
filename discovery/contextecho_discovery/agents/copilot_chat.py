"""GitHub Copilot Chat in VS Code: the editor's chats, and the extension's transcripts in Copilot CLI's events."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from contextecho_discovery.agents import copilot_chat_storage as storage
from contextecho_discovery.agents.allow_list import FLAG, NAME, NEEDED_WORD, NUMBER, WORD, Needed, built_up, each
from contextecho_discovery.agents.base import (
    Adapter,
    Facts,
    Message,
    as_text,
    count,
    iso_time,
    mapping,
    pieces,
    said,
    string,
    value_at,
)
from contextecho_discovery.agents.copilot_cli import CopilotCli, is_event
from contextecho_discovery.agents.documents import numbered
from contextecho_discovery.agents.editors import user_folder
from contextecho_discovery.agents.layout import Layout, Title, words
from contextecho_discovery.agents.results import Wording, tool_result
from contextecho_discovery.lines import Lines
from contextecho_discovery.records import records_noting_damage
from contextecho_schemas import Record

_EDITORS = ("Code", "Code - Insiders", "VSCodium")
_TRANSCRIPTS = "GitHub.copilot-chat/transcripts/*.jsonl"
_CHATS = ("workspaceStorage/*/chatSessions/*.json*", "globalStorage/emptyWindowChatSessions/*.json*")
_EVENTS = CopilotCli()

WORDING = Wording(refusals=("The user chose to skip the tool call", "The user cancelled the tool call"))
_FAILED = re.compile(r"\AERROR while calling tool|^Command exited with code -?[1-9]\d*\s*\Z", re.MULTILINE)

_TOOLS = words(
    """apply_patch copilot_applyPatch copilot_createFile copilot_findFiles copilot_findTextInFiles copilot_getErrors
    copilot_insertEdit copilot_listDirectory copilot_multiReplaceString copilot_readFile copilot_replaceString
    create_directory create_file fetch_webpage file_search get_changed_files get_errors get_terminal_output grep_search
    insert_edit_into_file list_code_usages list_dir manage_todo_list multi_replace_string_in_file read_file
    replace_string_in_file runSubagent runTests run_in_terminal run_task semantic_search"""
)
_KEYS = Layout(
    vocabulary=_TOOLS
    | words(
        """creationDate customTitle isSystemInitiated promptTokens renderedGlobalContext renderedUserMessage
        requesterUsername response thinking toolCalls vscodeVersion"""
    ),
    structure=words("vscodeVersion"),
    texts=words("response"),
    copies=words("renderedGlobalContext renderedUserMessage"),
    titles=frozenset({Title("customTitle")}),
)

_HEADER = {"sessionId": WORD, "creationDate": Needed(NUMBER, 0)}
_PART = each("timestamp promptTokens", NUMBER) | {
    "requestId": NEEDED_WORD,
    "id": WORD,
    "model": NAME,
    "isSystemInitiated": FLAG,
    "toolCalls": [{"id": WORD, "name": NAME}],
}


class CopilotChat(Adapter):
    id = "copilot-chat"
    name = "Copilot Chat"
    manifest_name = "GitHub Copilot Chat"
    source_format = "copilot-chat-jsonl"
    layout = _EVENTS.layout | WORDING.layout | _KEYS

    def roots(self) -> list[Path]:
        return [*map(user_folder, _EDITORS), Path.home() / ".vscode-server" / "data" / "User"]

    def files(self, root: Path) -> Iterator[Path]:
        """A transcript has no results, so it is listed only if the chat itself is not there."""
        found = (path for pattern in _CHATS for path in root.glob(pattern) if path.suffix in (".json", ".jsonl"))
        chats = [path for path in found if not self.is_superseded(path)]
        known = {path.stem for path in chats}
        yield from chats
        yield from (path for path in root.glob(f"workspaceStorage/*/{_TRANSCRIPTS}") if path.stem not in known)

    def is_superseded(self, file: Path) -> bool:
        return file.match("*[cC]hatSessions/*.json") and os.path.isfile(file.with_suffix(".jsonl"))

    def load(self, path: Path) -> Iterable[Record] | None:
        if path.match(_TRANSCRIPTS) and os.path.isfile(path) and (folder := storage.folder_beside(path)):
            return _events_in(path, folder)
        return storage.records(path) if storage.is_chat(path) else None

    def wrote(self, record: Record) -> bool:
        """Copilot CLI claims every event too, but for the one that names VS Code. That one decides between them."""
        return _is_header(record) or _is_part(record) or is_event(record)

    def facts(self, record: Record) -> Facts:
        if is_event(record):
            return _EVENTS.facts(record)
        return Facts(
            cwd=string(record.get("cwd")),
            model=string(record.get("model")),
            title=string(record.get("customTitle")),
            account=string(record.get("requesterUsername")),
            id=string(record.get("id") or record.get("requestId")),
            context_tokens=count(record.get("promptTokens")),
        )

    def identity(self, record: Record) -> str:
        start = mapping(record.get("data")) if is_event(record) else record
        return string(start.get("sessionId")) or super().identity(record)

    def messages(self, record: Record, line: int) -> Iterator[Message]:
        if is_event(record):
            yield from _EVENTS.messages(record, line)
        elif _is_part(record):
            own = string(record.get("id") or record["requestId"])
            yield from _in_part(partial(Message, line, timestamp=iso_time(record.get("timestamp")), id=own), record)

    def narrowed(self, record: Record, messages: Sequence[Message]) -> Record | None:
        if is_event(record):
            return _EVENTS.narrowed(record, messages)
        if _is_header(record):
            return built_up(record, _HEADER, ())
        return built_up(record, _PART, messages) if messages else None

    def label(self, record: Record) -> str:
        return string(record.get("type")) or ("chat" if _is_header(record) else "request")


def _events_in(path: Path, folder: str) -> Iterator[Record]:
    for record in records_noting_damage(Lines(path)):
        starts = record.get("type") == "session.start" and is_event(record)
        yield record | {"data": {"context": {"cwd": folder}} | record["data"]} if starts else record


def _is_header(record: Record) -> bool:
    return "creationDate" in record and "requestId" not in record and "type" not in record and len(record) < 8


def _is_part(record: Record) -> bool:
    said_something = not record.keys().isdisjoint(("response", "summary", "thinking", "toolCalls"))
    is_prompt = "text" in mapping(record.get("message"))
    return "requestId" in record and "type" not in record and (is_prompt or said_something)


def _in_part(make: partial[Message], record: Record) -> Iterator[Message]:
    typed = pieces(string(value_at(record, at := ("message", "text"))), at)
    yield from said(make, "context" if record.get("isSystemInitiated") else "prompt", typed)
    if summary := string(record.get("summary")):
        yield make("compaction", "")
        yield make("summary", summary, at=(("summary",),))
    yield from said(make, "thinking", pieces(string(record.get("thinking")), ("thinking",)))
    yield from said(make, "reply", pieces(string(record.get("response")), ("response",)))
    for index, call in numbered(record.get("toolCalls")):
        if call.keys().isdisjoint(("arguments", "result")):
            continue
        own, given, place = string(call.get("id")), call.get("arguments", {}), ("toolCalls", index, "result")
        yield make("tool_call", as_text(given), string(call.get("name")), own, at=(("toolCalls", index, "arguments"),))
        if isinstance(text := call.get("result"), str):
            failed, refused = bool(_FAILED.search(text)), text.startswith(WORDING.refusals)
            yield from tool_result(make, pieces(text, place), own, (place,), WORDING, failed=failed, refused=refused)

"""Gemini CLI, in its older single document and its present log."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from contextecho_discovery.agents.allow_list import NAME, NEEDED_WORD, NUMBER, WORD, Fixed, Needed, built_up, each
from contextecho_discovery.agents.base import (
    IMAGE,
    Adapter,
    Facts,
    KeyPath,
    Message,
    Piece,
    as_text,
    count,
    joined,
    mapping,
    places_of,
    said,
    string,
    typed_in,
)
from contextecho_discovery.agents.documents import Unfolded, first_record, numbered
from contextecho_discovery.agents.home import Home
from contextecho_discovery.agents.layout import COMMON, Layout, Opaque, Title, words
from contextecho_discovery.agents.results import Wording, tool_result
from contextecho_discovery.agents.sections import Section, cut, markers_of, split_pieces, tagged
from contextecho_discovery.records import STAND_IN, decode
from contextecho_schemas import Record

READ_AS, UNDONE = "readAs", "promptsUndone"
"""Our own keys. What a line of the log means depends on other lines, so `load` notes it where the line cannot say."""

_FILES_FOLLOW = "--- Content from referenced files ---"
_SHELL = "I ran the following shell command:"
_ADDED_TAGS = (
    *("<session_context>", "<hook_context>", _FILES_FOLLOW),
    *("Here is the user's editor context", "Here is a summary of changes in the user's editor context"),
    *("System: Potential loop detected", "System: Please continue.", "Background execution update:"),
)
CLIENT_TAGS = (*_ADDED_TAGS, _SHELL)
_SECTIONS = (
    *map(tagged, ("session_context", "hook_context")),
    Section(_FILES_FOLLOW),
    Section("This produced the following result:", within=_SHELL),
)
WORDING = Wording(
    sections=(
        tagged("hook_context"),
        Section("--- Newly Discovered Project Context ---", "--- End Project Context ---"),
        Section("<activated_skill ", "</activated_skill>"),
    ),
    refusals=(
        *(f"[Operation Cancelled] Reason: User {did}" for did in ("denied", "did not allow")),
        *("Plan rejected.", "User dismissed ask_user dialog"),
        *("Tool execution denied by policy", 'Tool execution for "', "Tool execution blocked:"),
    ),
    reasons=("User feedback:",),
    hooks=("Tool execution blocked:",),
    answers=('{"answers":',),
    endings=("\n\nThe plan is stored at:",),
)
_QUESTIONS = ("ask_user", "exit_plan_mode")
_COMMANDS = ("/", "?")
_CLUE = b'"projectHash"'
_SNAPSHOT, _SNAPSHOT_END = "<state_snapshot>", "</state_snapshot>"
_AFTER_SUMMARY = "Got it. Thanks for the additional context!"
_KINDS = ("user", "gemini", "info", "error", "warning")
_CHANGES = ("$set", "$patch", "$rewindTo")
_PATH = re.compile(r"""(?<![\w./:-])(?:/|[A-Za-z]:\\)[^\n"'`<>|*]{1,300}""")
_PATH_END = re.compile(r"[/\\\s,:;)]|\.?$")
_WRAPPING = re.compile(r"\A(?:<untrusted_context>\n)?(?:Output: )?|\n</untrusted_context>\Z")
_EXIT = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE)

_TOOLS = words(
    """activate_skill ask_user browser_agent cli_help codebase_investigator complete_task delegate_to_agent
    enter_plan_mode exit_plan_mode generalist get_internal_docs glob google_web_search grep_search invoke_agent
    list_background_processes list_directory list_mcp_resources read_background_output read_file read_many_files
    read_mcp_resource replace run_shell_command save_memory search_file_content take_snapshot tracker_add_dependency
    tracker_create_task tracker_get_task tracker_list_tasks tracker_update_task tracker_visualize update_topic web_fetch
    write_file write_todos"""
)
_KEYS = Layout(
    vocabulary=_TOOLS
    | words(
        """$patch $rewindTo $set answers args cached cancelled context copy directories displayContent displayName
        error executing functionCall functionResponse gemini header info inlineData lastUpdated main messages mimeType
        orderIds projectHash promptsUndone readAs removeIds renderOutputAsMarkdown response result resultDisplay
        scheduled sessionId startTime subagent subject success thought thoughtSignature thoughts tokens tool toolCalls
        total updates warning"""
    ),
    structure=words("readAs"),
    tool_data=words("args response resultDisplay"),
    times=words("startTime lastUpdated"),
    ids=words("sessionId projectHash $rewindTo"),
    quoted_ids=words("sessionId projectHash"),
    copies=words("resultDisplay displayContent description"),
    opaque=frozenset({Opaque("thoughtSignature", "SIGNATURE")}),
    titles=frozenset({Title("summary")}),
    client_tags=frozenset(CLIENT_TAGS),
    markers=markers_of(_SECTIONS),
)
LAYOUT = COMMON | WORDING.layout | _KEYS

_PARTS = [{"thought": NUMBER, "inlineData": {"mimeType": Fixed("image")}}]
_CALL = each("id status timestamp") | {
    "name": Needed(NAME, ""),
    "result": Needed([{"functionResponse": {"id": WORD, "name": NAME}}], ""),
}
_MESSAGE = each("type readAs") | {
    **each("id timestamp", NEEDED_WORD),
    "model": NAME,
    "content": _PARTS,
    "tokens": each("input output cached thoughts tool total", NUMBER),
    "toolCalls": [_CALL],
}
_HEADER = each("sessionId projectHash", NEEDED_WORD) | each("startTime kind readAs")


class GeminiCli(Adapter):
    id = "gemini-cli"
    name = manifest_name = "Gemini CLI"
    source_format = "gemini-cli-jsonl"
    layout = LAYOUT
    home = Home(
        other_files=tuple(
            f"tmp/*/{name}"
            for name in ("logs.json", "shell_history", "checkpoint*", "tool-outputs", "plans", "*/plans", "chats")
        ),
        sign_ins=("google_accounts.json*", ".env", "settings.json*"),
        names=(".gemini",),
        marks=("tmp/*/chats/session-*",),
        sign_ins_anywhere=("oauth_creds.json*", "gemini-credentials.json*", "*-oauth-tokens*.json*"),
    )

    def homes(self) -> list[Path]:
        own = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()).expanduser() / ".gemini"
        sandbox = Path.home() / ".cache" / ".gemini"
        return [own, *filter(os.path.isdir, [sandbox])]

    def roots(self) -> list[Path]:
        return [home / "tmp" for home in self.homes()]

    def files(self, root: Path) -> Iterator[Path]:
        for pattern in ("*/chats/session-*.json*", "*/chats/*/*.json*"):
            yield from _without_twins(root.glob(pattern))

    def is_superseded(self, file: Path) -> bool:
        return file.match("session*.json") and not any(_without_twins([file]))

    def load(self, path: Path) -> Iterable[Record] | None:
        file = Unfolded(path, _CLUE)
        is_ours = _is_header(file.header) or (file.is_document and _is_message(file.sample))
        return _noted(path, file) if is_ours and READ_AS not in file.header else None

    def subagents(self, path: Path) -> list[Path]:
        session = string(first_record(path, _CLUE).get("sessionId"))
        chats = path.parent.parent if path.absolute().parent.parent.name == "chats" else path.parent
        return sorted(_without_twins((chats / session).glob("*.json*"))) if re.fullmatch(r"[\w-]+", session) else []

    def wrote(self, record: Record) -> bool:
        return _is_message(record) or _is_header(record) or any(key in record for key in _CHANGES)

    def facts(self, record: Record) -> Facts:
        about = record if _is_header(record) else mapping(record.get("$set"))
        said = _is_message(record) and record.get(READ_AS) != "copy"
        return Facts(
            cwd=string(about.get("cwd")),
            model=string(record.get("model")) if said else "",
            title=string(about.get("summary")),
            subagent=record.get("kind") == "subagent" if _is_header(record) else None,
            id=string(record.get("id")),
            rolled_back=count(record.get(UNDONE)),
            context_tokens=count(mapping(record.get("tokens")).get("input")) if said else 0,
        )

    def identity(self, record: Record) -> str:
        """One run of the client can begin several chats under one id."""
        return f"{record['sessionId']} {record.get('startTime')}" if _is_header(record) else super().identity(record)

    def messages(self, record: Record, line: int) -> Iterator[Message]:
        for at, message in _history(record) if record.get(READ_AS) != "copy" else ():
            make = partial(Message, line, timestamp=string(message.get("timestamp")), id=string(message.get("id")))
            parts = _pieces(message.get("content"), (*at, "content"))
            if _reading(message, at) == "summary":
                yield make("compaction", "")
                yield make("summary", joined(parts), at=places_of(parts))
            elif at:  # the rest of a replaced history has been said before
                continue
            elif message["type"] == "user":
                yield from _from_user(make, message)
            elif message["type"] == "gemini":
                yield from _from_model(make, message, parts)

    def typed(self, record: Record) -> Iterator[str]:
        """Also what survives only in a replaced history."""
        for at, message in _history(record):
            if message.get("type") == "user" and _reading(message, at) != "summary":
                yield from typed_in(_from_user(partial(Message, 0), message))
        if record.get("type") == "gemini":
            yield from super().typed(record)

    def output(self, result: str) -> str:
        return _WRAPPING.sub("", result)

    def narrowed(self, record: Record, messages: Sequence[Message]) -> Record | None:
        if _is_header(record):
            return built_up(record, _HEADER, ())
        if UNDONE in record:
            return built_up(record, {"$rewindTo": WORD, UNDONE: NUMBER}, ())
        if not messages:
            return None
        if "$set" in record:
            return built_up(record, {"$set": {"messages": [_MESSAGE]}}, messages)
        return {"content": ""} | built_up(record, _MESSAGE, messages)

    def label(self, record: Record) -> str:
        return next((key for key in _CHANGES if key in record), string(record.get(READ_AS) or record.get("type")))


def _without_twins(paths: Iterable[Path]) -> Iterator[Path]:
    """A document that is resumed goes on as a log beside it."""
    for path in paths:
        if path.suffix == ".jsonl" or (path.suffix == ".json" and not path.with_suffix(".jsonl").exists()):
            yield path


def _noted(path: Path, file: Unfolded) -> Iterator[Record]:
    """The header's note tells a redacted copy, which has all its notes, from a client's file."""
    folder = _folder(path, file, string(file.header.get("projectHash")))
    header = next((number for number, record in enumerate(file) if record.get("type") != STAND_IN), 0)
    notes = _Log(file).notes | {header: {READ_AS: "header"} | ({"cwd": folder} if folder else {})}
    for number, record in enumerate(file):
        yield record | notes.get(number, {})


class _Log:
    """Reads a whole log, for the notes that its lines lack: which repeat others, and how far a rewind went."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.notes: dict[int, Record] = {}
        self._latest: dict[str, int] = {}  # id: the line that holds the message now
        self._places: dict[str, int] = {}  # id: the line that first held it
        self._prompts: list[int] = []  # the lines of those not rewound
        self._texts: set[int] = set()
        self._perhaps_kept: list[int] = []
        self._snapshot: int | None = None  # the line of the message before, if that shows one
        for number, record in enumerate(records):
            if _is_message(record):
                self._message(number, record)
            else:
                self._change(number, record)

    def _message(self, number: int, record: Record) -> None:
        own, reading, text = string(record["id"]), _reading(record), hash(_text(record))
        if reading:  # an edit of its text must not make it a prompt
            self.notes[number] = {READ_AS: reading}
        if self._snapshot is not None and record["type"] == "gemini" and _text(record) == _AFTER_SUMMARY:
            self.notes[self._snapshot] = {READ_AS: "summary"}
            self._prompts = [line for line in self._prompts if line != self._snapshot]
        self._snapshot = number if record["type"] == "user" and _SNAPSHOT in _text(record) else None
        if own in self._latest:
            self._copy(self._latest[own])
        else:
            self._places[own] = number
            if text in self._texts or (record["type"] == "gemini" and "model" not in record):
                self._perhaps_kept.append(number)
        if record["type"] == "user" and _is_prompt(record):
            self._prompts.append(number)
        self._latest[own] = number
        self._texts.add(text)

    def _change(self, number: int, record: Record) -> None:
        if mapping(record.get("$patch")).get("removeIds"):  # turns that a compaction kept came again, with new ids
            for line in self._perhaps_kept:
                self._copy(line)
        self._perhaps_kept = []
        summaries = {hash(_text(message)) for at, message in _history(record) if _reading(message, at) == "summary"}
        if summaries and summaries <= self._texts:
            self._copy(number)
        self._texts |= summaries
        if (place := self._places.get(string(record.get("$rewindTo")))) is not None:
            undone = [line for line in self._prompts if line >= place and not self._is_copy(line)]
            self._prompts = [line for line in self._prompts if line < place]
            if undone:
                self.notes[number] = {UNDONE: len(undone)}

    def _is_copy(self, number: int) -> bool:
        return self.notes.get(number, {}).get(READ_AS) == "copy"

    def _copy(self, number: int) -> None:
        self.notes[number] = {READ_AS: "copy"}


def _folder(path: Path, records: Iterable[Record], digest: str) -> str:
    """The project's folder, which a session holds only as a hash. Redaction learns the user's names from it."""
    if len(digest) != 64:
        return ""
    for named in _paths_named(path, records):
        for end in _PATH_END.finditer(named, 1):
            if hashlib.sha256(named[: end.start()].encode()).hexdigest() == digest:
                return named[: end.start()]
    return ""


def _paths_named(path: Path, records: Iterable[Record]) -> Iterator[str]:
    for project in path.parents[1:3]:
        with suppress(OSError):
            yield decode((project / ".project_root").read_bytes()).strip()
    values: list[Any] = []
    for record in records:
        values.append(record)
        while values:
            if isinstance(value := values.pop(), str):
                yield from dict.fromkeys(_PATH.findall(value))
            elif isinstance(value, dict | list):
                values += value.values() if isinstance(value, dict) else value


def _is_header(record: Record) -> bool:
    return "projectHash" in record and "sessionId" in record


def _is_message(record: Record) -> bool:
    return record.get("type") in _KINDS and record.keys() >= {"id", "timestamp", "content"} and "message" not in record


def _is_prompt(record: Record) -> bool:
    return any(message.kind == "prompt" for message in GeminiCli().messages(record, 0))


def _history(record: Record) -> Iterator[tuple[KeyPath, Record]]:
    """The message that a line is, or those with which it replaces all before."""
    if _is_message(record):
        yield (), record
    elif isinstance(messages := mapping(record.get("$set")).get("messages"), list):
        yield from ((("$set", "messages", index), mapping(message)) for index, message in enumerate(messages))


def _reading(message: Record, at: KeyPath = ()) -> str:
    """Of a message in the user's name that is no prompt. `at` is its place in a replaced history."""
    if message.get("type") != "user" or READ_AS in message:
        return string(message.get(READ_AS))
    if _is_summary(_text(message), at):
        return "summary"
    typed = (_split(message, key)[1] for key in ("displayContent", "content"))
    return "context" if any(joined(parts).lstrip().startswith(_COMMANDS) for parts in typed) else ""


def _is_summary(text: str, at: KeyPath) -> bool:
    """A line of its own may be a prompt that quotes one. If it has more than a snapshot, the next message tells."""
    own = text.partition(_FILES_FOLLOW)[0].strip()
    if at:
        return _SNAPSHOT_END in own.partition(_SNAPSHOT)[2] or f"\n{_SNAPSHOT}\n" in f"\n{own}"
    return own.startswith(("<scratchpad>", _SNAPSHOT)) and own.endswith(_SNAPSHOT_END)


def _text(message: Record) -> str:
    return joined(_pieces(message.get("content"), ()))


def _pieces(content: Any, at: KeyPath, *, thought: bool = False) -> list[Piece]:
    """Content is a string, a part or a list of either. One with a tool's response is a copy of that."""
    if isinstance(content, list):
        if any("functionResponse" in mapping(part) for part in content):
            return []
        return [piece for index, part in enumerate(content) for piece in _pieces(part, (*at, index), thought=thought)]
    if bool(mapping(content).get("thought")) != thought:
        return []
    if isinstance(content, str):
        return [Piece(at, content)]
    return [Piece((*at, "text"), string(mapping(content).get("text")) or IMAGE * ("inlineData" in mapping(content)))]


def _split(message: Record, key: str) -> tuple[list[Piece], list[Piece]]:
    parts = _pieces(message.get(key), (key,))
    end = next((n + 1 for n, part in enumerate(parts) if f"\n{_FILES_FOLLOW}" in f"\n{part.text}"), len(parts))
    added, typed = split_pieces(parts[:end], _ADDED_TAGS, _SECTIONS)
    return added + parts[end:], typed


def _from_user(make: partial[Message], message: Record) -> Iterator[Message]:
    """A custom command is stored expanded, with what was typed beside it."""
    added, typed = _split(message, "content")
    if _reading(message) == "context":
        if command := _split(message, "displayContent")[1]:
            added, typed = _pieces(message.get("content"), ("content",)), command
        yield from said(make, "context", typed, typed=True)
    elif joined(typed).lstrip().startswith(_SHELL):
        yield from said(make, "context", typed, name="shell", typed=True)
    else:
        yield from said(make, "prompt", typed)
    yield from said(make, "context", added)


def _from_model(make: partial[Message], message: Record, parts: list[Piece]) -> Iterator[Message]:
    thoughts = [
        Piece(("thoughts", index, key), string(thought.get(key)))
        for index, thought in numbered(message.get("thoughts"))
        for key in ("subject", "description")
    ]
    if joined(thoughts := thoughts or _pieces(message.get("content"), ("content",), thought=True)):
        yield make("thinking", joined(thoughts), at=places_of(thoughts))
    if (text := joined(parts)).strip():
        yield make("context" if text == _AFTER_SUMMARY else "reply", text, at=places_of(parts))
    for index, call in numbered(message.get("toolCalls")):
        at, own = ("toolCalls", index), string(call.get("id"))
        if "name" not in call:
            continue
        yield make("tool_call", as_text(call.get("args", {})), string(call.get("name")), own, at=((*at, "args"),))
        if call.get("result") is not None:
            yield from _answer_to(make, call, (*at, "result"))


def _answer_to(make: partial[Message], call: Record, at: KeyPath) -> Iterator[Message]:
    own, status, asked = string(call.get("id")), call.get("status"), call.get("name") in _QUESTIONS
    parts = _result(call["result"], at, own)
    text = joined(cut(parts, WORDING.sections)[1])
    failed = status == "error" or bool(_EXIT.search(text[-300:]))
    refused = (asked or status in ("error", "cancelled")) and text.startswith(WORDING.refusals)
    places = places_of(parts) or (at,)
    return tool_result(make, parts, own, places, WORDING, failed=failed, refused=refused, asked=asked)


def _result(result: Any, at: KeyPath, call: str) -> list[Piece]:
    if isinstance(result, list):
        return [piece for index, part in enumerate(result) for piece in _result(part, (*at, index), call)]
    answer = mapping(mapping(result).get("functionResponse"))
    if not answer:
        return _pieces(result, at)
    response, at = answer.get("response", {}), (*at, "functionResponse", "response")
    given = [Piece((*at, key), as_text(response[key])) for key in ("output", "error") if key in mapping(response)]
    return (given or [Piece(at, as_text(response))]) if answer.get("id", call) == call else []

"""OpenCode 1.x and 2.x, from its own store or as `opencode export` prints a session."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from contextecho_discovery.agents import opencode_storage as storage
from contextecho_discovery.agents.allow_list import NAME, NEEDED_WORD, NUMBER, WORD, Fixed, Needed, built_up, each
from contextecho_discovery.agents.base import (
    Adapter,
    Facts,
    KeyPath,
    Message,
    MessageKind,
    Piece,
    as_text,
    count,
    iso_time,
    joined,
    mapping,
    pieces,
    places_of,
    said,
    string,
)
from contextecho_discovery.agents.documents import Unfolded, first_record, numbered
from contextecho_discovery.agents.home import Home
from contextecho_discovery.agents.layout import COMMON, Layout, Opaque, Title, words
from contextecho_discovery.agents.results import Wording, tool_result
from contextecho_discovery.agents.sections import Section, split_pieces, tagged
from contextecho_schemas import BadInput, Record

_FILE = "[file]"
_CLUE = b'"projectID"'
_UNTITLED = ("New session - ", "Child session - ")
_ROWS = words(
    "agent-switched assistant compaction idle location-switched model-switched shell skill synthetic system user"
)

_REFUSALS = ("The user rejected permission", "The user has specified a rule", "The user dismissed this question")
_REMINDER = tagged("system-reminder")
WORDING = Wording(
    sections=(
        _REMINDER,
        Section("<skill_content ", "</skill_content>"),
        Section("## Skill:", within="**Base directory**:"),
    ),
    refusals=(*_REFUSALS, *(f"Error: {one}" for one in _REFUSALS)),
    reasons=("with the following feedback:",),
    answers=("User has answered your questions:",),
    endings=(". You can now continue with",),
)

_TOOLS = words(
    """apply_patch bash batch codesearch edit execute glob grep invalid list lsp multiedit patch plan_enter plan_exit
    question read shell skill subagent task todoread todowrite webfetch websearch write"""
)
_KEYS = Layout(
    vocabulary=_ROWS
    | _TOOLS
    | words(
        """agent build cache callID cost created directory end error exit failed file filePath files finish ignored
        info messageID metadata mime modelID parentID parts path pending plan projectID providerID reason reasoning
        root running sessionID snapshot start state step-finish step-start stop streaming subtask time title tokens
        tool tool-calls total"""
    ),
    structure=words("finish modelID providerID"),
    labels=words("tool reason"),
    texts=words("error"),
    places=words("directory"),
    ids=words("sessionID"),
    quoted_ids=words("sessionID"),
    call_links=words("callID"),
    copies=words("metadata title attachments"),
    emptied=words("share"),
    opaque=frozenset(
        {
            Opaque("reasoningEncryptedContent", "ENCRYPTED"),
            Opaque("redactedData", "ENCRYPTED"),
            Opaque("reasoningOpaque", "ENCRYPTED"),
            Opaque("thoughtSignature", "SIGNATURE"),
        }
    ),
    titles=frozenset({Title("title")}),
)
LAYOUT = COMMON | WORDING.layout | _KEYS

_TIME = Needed({"created": Needed(NUMBER, 0), "completed": NUMBER}, {})
_HEADER = {"info": each("id parentID version") | {"projectID": NEEDED_WORD, "time": _TIME}}
_ABOUT = each("id sessionID parentID role type status finish") | {
    "time": _TIME,
    "summary": NUMBER,
    "modelID": NAME,
    "model": {"id": NAME},
    "tokens": each("input output reasoning", NUMBER) | {"cache": each("read write", NUMBER)},
}
_STATE = {"status": WORD, "content": [each("type")], "metadata": {"exit": NUMBER}}
_PARTS = [each("id type callID") | each("tool name", NAME) | {"state": _STATE}]


class OpenCode(Adapter):
    id = "opencode"
    name = manifest_name = "OpenCode"
    source_format = "opencode-jsonl"
    layout = LAYOUT
    sessions_differ_in_shape = False
    home = Home(
        other_files=("tool-output", "storage/session_diff", "storage/todo", "log"),
        sign_ins=("auth*.json*", "mcp-auth.json*", "opencode.json*", "service.json*", "opencode*.db.*"),
        names=(".local/share/opencode", ".local/state/opencode", ".config/opencode"),
        marks=("opencode*.db", "storage/session/*/ses_*.json"),
    )

    def homes(self) -> list[Path]:
        return [Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share").expanduser() / "opencode"]

    def roots(self) -> list[Path]:
        (home,), chosen = self.homes(), os.environ.get("OPENCODE_DB", "")
        return [home, home / chosen] if chosen not in ("", ":memory:") else [home]

    def files(self, root: Path) -> Iterator[Path]:
        """`root` is the client's folder, or one database."""
        seen = set()
        for file in [root] if os.path.isfile(root) else sorted(root.glob("opencode*.db")):
            for path in _in_database(file):
                seen.add(path.name)
                yield path
        yield from (path for path in root.glob("storage/session/*/ses_*.json") if path.stem not in seen)

    def sessions_in(self, file: Path) -> Iterator[Path]:
        return iter(_in_database(file) if file.match("opencode*.db") else ())

    def other_files(self) -> Iterator[Path]:
        yield from super().other_files()
        state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state").expanduser()
        yield from state.glob("opencode/prompt-*.jsonl")

    def load(self, path: Path) -> Iterable[Record] | None:
        if _is_row(path):
            return _rows(path)
        if storage.is_in_tree(path):
            return storage.tree_records(path)
        if path.match("opencode*.db") and path.is_file():
            with storage.opened(path):
                raise BadInput(
                    f"{path} holds all of OpenCode's sessions, and its sign-ins.",
                    f"Name one session, as `contextecho-donate list` shows it: {path / 'ses_…'}",
                )
        file = Unfolded(path, _CLUE)
        return file if file.is_document and (_header(file.header) or _about(file.sample)[0]) else None

    def revision(self, path: Path) -> tuple[int, int]:
        if _is_row(path):
            with storage.opened(path.parent) as database:
                return database.revision(path.name)
        if storage.is_in_tree(path):
            files = [path, *(file for message, parts in storage.tree_files(path) for file in (message, *parts))]
            facts = [file.stat() for file in files]
            return max(one.st_mtime_ns for one in facts), sum(one.st_size for one in facts)
        return super().revision(path)

    def subagents(self, path: Path) -> list[Path]:
        if _is_row(path):
            with storage.opened(path.parent) as database:
                return [path.with_name(child) for child in database.children(path.name)]
        own = self._header_of(path).get("id")
        beside = sorted(path.parent.glob("ses*.json")) if own else ()
        return [file for file in beside if self._header_of(file).get("parentID") == own]

    def _header_of(self, file: Path) -> Record:
        return _header(next(storage.tree_records(file)) if storage.is_in_tree(file) else first_record(file, _CLUE))

    def wrote(self, record: Record) -> bool:
        return bool(_header(record) or _about(record)[0])

    def facts(self, record: Record) -> Facts:
        if header := _header(record):
            title = string(header.get("title"))
            return Facts(
                cwd=string(header.get("directory") or mapping(header.get("location")).get("directory")),
                title="" if title.startswith(_UNTITLED) else title,
                subagent=bool(header.get("parentID")),
                session_id=string(header.get("id")),
            )
        role, about = _about(record)
        tokens = mapping(about.get("tokens"))
        given = tokens.get("input"), *mapping(tokens.get("cache")).values()
        return Facts(
            cwd=string(mapping(about.get("path")).get("cwd")),
            model=string(about.get("modelID") or mapping(about.get("model")).get("id")) if role == "assistant" else "",
            id=string(about.get("id")),
            context_tokens=sum(map(count, given)) if role == "assistant" else 0,
        )

    def identity(self, record: Record) -> str:
        header = _header(record)
        return f"{header.get('id')} {_time(header)}" if header else super().identity(record)

    def messages(self, record: Record, line: int) -> Iterator[Message]:
        role, about = _about(record)
        make = partial(Message, line, timestamp=_time(about), id=string(about.get("id")))
        if role == "assistant":
            key = "content" if about is record else "parts"
            kind: MessageKind = "summary" if about.get("summary") is True else "reply"
            for index, part in numbered(record.get(key)):
                yield from _from_model(make, part, (key, index), kind)
        elif about is record:
            yield from _in_row(make, role, record)
        elif role == "user":
            yield from _from_user(make, record)

    def narrowed(self, record: Record, messages: Sequence[Message]) -> Record | None:
        if _header(record):
            return built_up(record, _HEADER, ())
        if not messages:
            return None
        files = {"files": Fixed([{}])} if messages[0].text == _FILE else {}
        frame = {"info": _ABOUT, "parts": _PARTS} if "info" in record else _ABOUT | {"content": _PARTS} | files
        return built_up(record, frame, messages)

    def label(self, record: Record) -> str:
        return _about(record)[0] or "session"


def _in_database(file: Path) -> list[Path]:
    try:
        with storage.opened(file) as database:
            return [file / session for session in database.sessions()]
    except BadInput:
        return [file]  # reading it says what is wrong


def _is_row(path: Path) -> bool:
    return path.name.startswith("ses") and os.path.isfile(path.parent)


def _rows(path: Path) -> Iterator[Record]:
    with storage.opened(path.parent) as database:
        yield from database.records(path.name)


def _header(record: Record) -> Record:
    info = mapping(record.get("info"))
    return info if "projectID" in info and "role" not in info else {}


def _about(record: Record) -> tuple[str, Record]:
    """A message's role and its own fields. 1.x has them beside the parts, and 2.x in the record itself."""
    if isinstance(record.get("parts"), list) and "time" in (info := mapping(record.get("info"))):
        return string(info.get("role")), info
    if string(record.get("type")) in _ROWS and "created" in mapping(record.get("time")):
        return record["type"], record
    return "", {}


def _time(about: Record) -> str:
    return iso_time(mapping(about.get("time")).get("created"))


def _from_user(make: partial[Message], record: Record) -> Iterator[Message]:
    added: list[Piece] = []
    typed: list[Piece] = []
    for index, part in numbered(record["parts"]):
        if part.get("type") == "compaction":
            yield make("compaction", "", at=(("parts", index, "text"),))  # it has none, but so its part is known
        elif part.get("type") == "file":
            typed.append(Piece(("parts", index, "url"), _FILE))
        elif part.get("type") == "text" and (text := string(part.get("text"))).strip():
            (added if part.get("synthetic") or part.get("ignored") else typed).append(
                Piece(("parts", index, "text"), text)
            )
    reminders, typed = split_pieces(typed, (), [_REMINDER])
    yield from said(make, "prompt", typed)
    yield from said(make, "context", added + reminders)


def _in_row(make: partial[Message], role: str, record: Record) -> Iterator[Message]:
    kind: MessageKind = "prompt" if role == "user" else "context"
    key = "command" if role == "shell" else "text"
    if role == "compaction" and record.get("status", "completed") == "completed":
        yield make("compaction", "")
        kind, key = "summary", "summary"
    if (text := string(record.get(key)) or (_FILE if record.get("files") else "")).strip():
        yield make(kind, text, "shell" * (role == "shell"), at=((key,),), typed=role == "shell")


def _from_model(make: partial[Message], part: Record, at: KeyPath, kind: MessageKind) -> Iterator[Message]:
    if part.get("type") in ("text", "reasoning") and (text := string(part.get("text"))).strip():
        yield make(kind if part["type"] == "text" else "thinking", text, at=((*at, "text"),))
    elif part.get("type") == "tool" and (state := mapping(part.get("state"))):
        at = (*at, "state")
        name, call = string(part.get("tool") or part.get("name")), string(part.get("callID") or part.get("id"))
        yield make("tool_call", as_text(state.get("input", {})), name, call, at=((*at, "input"),))
        if state.get("status") in ("completed", "error"):
            yield from _result(make, state, at, call, asked=name == "question")


def _result(make: partial[Message], state: Record, at: KeyPath, call: str, *, asked: bool) -> Iterator[Message]:
    parts = [piece for key in ("output", "content", "error") for piece in pieces(state.get(key), (*at, key))]
    parts.append(Piece((*at, "error", "message"), string(mapping(state.get("error")).get("message"))))
    is_error, places = state["status"] == "error", places_of(parts) or ((*at, "output"),)
    failed = is_error or bool(mapping(state.get("metadata")).get("exit"))
    refused = is_error and joined(parts).startswith(WORDING.refusals)
    return tool_result(make, parts, call, places, WORDING, failed=failed, refused=refused, asked=asked)

"""What one record of Gemini CLI says, and who said it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from contextecho_discovery.agents.base import (
    IMAGE,
    KeyPath,
    Message,
    Piece,
    as_text,
    joined,
    mapping,
    places_of,
    said,
    string,
    typed_in,
)
from contextecho_discovery.agents.documents import numbered
from contextecho_discovery.agents.results import Wording, tool_result
from contextecho_discovery.agents.sections import Section, cut, split_pieces, tagged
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
SECTIONS = (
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
SNAPSHOT, _SNAPSHOT_END = "<state_snapshot>", "</state_snapshot>"
AFTER_SUMMARY = "Got it. Thanks for the additional context!"
_KINDS = ("user", "gemini", "info", "error", "warning")
_EXIT = re.compile(r"^Exit Code: -?[1-9]", re.MULTILINE)


def messages_in(record: Record, line: int) -> Iterator[Message]:
    for at, message in history_in(record) if record.get(READ_AS) != "copy" else ():
        make = partial(Message, line, timestamp=string(message.get("timestamp")), id=string(message.get("id")))
        parts = _pieces(message.get("content"), (*at, "content"))
        if reading_of(message, at) == "summary":
            yield make("compaction", "")
            yield make("summary", joined(parts), at=places_of(parts))
        elif at:  # the rest of a replaced history has been said before
            continue
        elif message["type"] == "user":
            yield from _from_user(make, message)
        elif message["type"] == "gemini":
            yield from _from_model(make, message, parts)


def typed_by_the_user(record: Record) -> Iterator[str]:
    for at, message in history_in(record):
        if message.get("type") == "user" and reading_of(message, at) != "summary":
            yield from typed_in(_from_user(partial(Message, 0), message))


def is_header(record: Record) -> bool:
    return "projectHash" in record and "sessionId" in record


def is_message(record: Record) -> bool:
    return record.get("type") in _KINDS and record.keys() >= {"id", "timestamp", "content"} and "message" not in record


def is_prompt(record: Record) -> bool:
    return any(message.kind == "prompt" for message in messages_in(record, 0))


def history_in(record: Record) -> Iterator[tuple[KeyPath, Record]]:
    """The message that a line is, or those with which it replaces all before."""
    if is_message(record):
        yield (), record
    elif isinstance(messages := mapping(record.get("$set")).get("messages"), list):
        yield from ((("$set", "messages", index), mapping(message)) for index, message in enumerate(messages))


def reading_of(message: Record, at: KeyPath = ()) -> str:
    """Of a message in the user's name that is no prompt. `at` is its place in a replaced history."""
    if message.get("type") != "user" or READ_AS in message:
        return string(message.get(READ_AS))
    if _is_summary(text_of(message), at):
        return "summary"
    typed = (_split(message, key)[1] for key in ("displayContent", "content"))
    return "context" if any(joined(parts).lstrip().startswith(_COMMANDS) for parts in typed) else ""


def _is_summary(text: str, at: KeyPath) -> bool:
    """A line of its own may be a prompt that quotes one. If it has more than a snapshot, the next message tells."""
    own = text.partition(_FILES_FOLLOW)[0].strip()
    if at:
        return _SNAPSHOT_END in own.partition(SNAPSHOT)[2] or f"\n{SNAPSHOT}\n" in f"\n{own}"
    return own.startswith(("<scratchpad>", SNAPSHOT)) and own.endswith(_SNAPSHOT_END)


def text_of(message: Record) -> str:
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
    added, typed = split_pieces(parts[:end], _ADDED_TAGS, SECTIONS)
    return added + parts[end:], typed


def _from_user(make: partial[Message], message: Record) -> Iterator[Message]:
    """A custom command is stored expanded, with what was typed beside it."""
    added, typed = _split(message, "content")
    if reading_of(message) == "context":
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
        yield make("context" if text == AFTER_SUMMARY else "reply", text, at=places_of(parts))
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

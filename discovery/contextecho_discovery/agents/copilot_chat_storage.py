"""A chat of VS Code, from one JSON object or from a log of edits to that, as a header, prompts and rounds.

A round is one answer of the model, with its tool calls and their results. Nothing else of the file is taken: it also
holds the text in the input box, and prompts that wait to be sent.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from contextecho_discovery.agents.base import IMAGE, count, mapping, string, text_in, value_at
from contextecho_discovery.agents.databases import stored_object
from contextecho_discovery.agents.documents import beginning_of, numbered
from contextecho_discovery.agents.editors import path_of
from contextecho_discovery.lines import Lines
from contextecho_discovery.records import STAND_IN, Mended, parse_line
from contextecho_schemas import BadInput, Record

_START, _SET, _APPEND, _DELETE = range(4)
_KEYS = rb"version|re(?:quest|spond)erUsername|sessionId|creationDate|initialLocation|customTitle|requests|inputState"
_OPENING = re.compile(rb'(?:[^{\n]{0,200}\n){0,9}[^{\n]{0,9}\{\s*(?:"kind":\s*0,\s*"v":\s*\{|"(?:%b)":)' % _KEYS)
_REQUESTS = re.compile(rb'"(?:requests|inputState)":\s*[\[{]')
_ACCOUNT = ("inputState", "selectedModel", "metadata", "auth", "accountLabel")


def is_chat(path: Path) -> bool:
    head = beginning_of(path)
    telling = (b'erUsername"', b'"creationDate"', b'"initialLocation"', b'"requestId"')
    return bool(_OPENING.match(head) and _REQUESTS.search(head)) and any(key in head for key in telling)


def folder_beside(path: Path) -> str:
    """That of the workspace in whose storage a file lies."""
    for storage in path.absolute().parents[1:3]:
        about = stored_object(beginning_of(storage / "workspace.json") or b"{}")
        if folder := path_of(about.get("folder")) or posixpath.dirname(path_of(about.get("workspace"))):
            return folder
    return ""


def records(path: Path) -> Iterator[Record]:
    chat, damaged = _replayed(path)
    requests = [request for _, request in numbered(chat.get("requests"))]
    header: Record = {
        "sessionId": string(chat.get("sessionId")),
        "customTitle": string(chat.get("customTitle")),
        "requesterUsername": string(chat.get("requesterUsername") or value_at(chat, _ACCOUNT)),
        "cwd": folder_beside(path) or _folder_in(requests),
    }
    header = {"creationDate": count(chat.get("creationDate"))} | _given(header)
    yield Mended(header) if damaged else header
    for request in requests:
        yield from _of_request(request)


def _replayed(path: Path) -> tuple[Record, bool]:
    """A line that cannot be read is left out, as it may be a draft's."""
    chat: Record | None = None
    damaged = False
    for line in Lines(path):
        entries, torn = parse_line(line)
        damaged |= torn
        for entry in (one for one in entries if one.get("type") != STAND_IN):
            if entry.get("kind") == _START or (chat is None and "requests" in entry):
                chat = mapping(entry.get("v", entry))
            elif chat is not None:
                damaged |= not _applied(entry, chat)
    if chat is None:
        raise BadInput(f"{path} is a chat of VS Code, and is cut short or damaged.", "Close VS Code and copy it again.")
    return chat, damaged


def _applied(entry: Record, chat: Record) -> bool:
    with suppress(LookupError, TypeError, ValueError):
        *way, last = entry["k"]
        holder = value_at(chat, tuple(way))
        if entry["kind"] == _APPEND:
            holder[last] = [*(value_at(holder, (last,)) or [])[: entry.get("i")], *(entry.get("v") or ())]
        else:
            holder[last] = entry.get("v") if entry["kind"] == _SET else None
        return entry["kind"] in (_SET, _APPEND, _DELETE)
    return bool(value_at(entry, ("k", 0)) == "inputState")


def _folder_in(requests: list[Record]) -> str:
    parts = (part for request in requests for _, part in numbered(request.get("response")))
    return next(filter(None, (path_of(part.get("baseUri")) for part in parts)), "")


def _of_request(request: Record) -> Iterator[Record]:
    result = mapping(request.get("result"))
    details, own = mapping(result.get("metadata")), {"requestId": string(request.get("requestId"))}
    model = string(details.get("resolvedModel") or request.get("modelId")).removeprefix("copilot/")
    asked = {
        "timestamp": count(request.get("timestamp")),
        "isSystemInitiated": bool(request.get("isSystemInitiated") or request.get("confirmation")),
        **{key: text_in(details.get(key)) for key in ("renderedGlobalContext", "renderedUserMessage")},
    }
    message = request.get("message")
    yield own | {"message": {"text": string(mapping(message).get("text") or message)}} | _given(asked)
    stored = [one for _, one in numbered(details.get("toolCallRounds"))]
    results = mapping(details.get("toolCallResults"))
    rounds = [_round(one, results) for one in stored] or _shown_rounds(request.get("response"))
    if rounds:
        tokens = value_at(result, ("usage", "promptTokens")) or details.get("promptTokens")
        rounds[-1] |= _given({"promptTokens": count(tokens or request.get("promptTokens"))})
    listed = [one for _, one in numbered(details.get("summaries"))] or [mapping(details.get("summary"))]
    summaries = {string(one.get("toolCallRoundId")): string(one.get("text")) for one in listed if one.get("text")}
    here = {one.get("id") for one in rounds}
    yield from (own | {"summary": text} for after, text in summaries.items() if after not in here)
    for one in rounds:
        yield own | _given({"model": "" if model == "auto" else model}) | one
        if summary := summaries.get(one.get("id", "")):
            yield own | {"summary": summary}


def _round(stored: Record, results: Record) -> Record:
    calls = []
    for _, call in numbered(stored.get("toolCalls")):
        calls.append({key: string(call.get(key)) for key in ("id", "name", "arguments")})
        if isinstance(result := results.get(calls[-1]["id"]), dict):
            calls[-1]["result"] = "\n".join(_text_of(part) for _, part in numbered(result.get("content")))
    thought = value_at(stored, ("thinking", "text"))
    thinking = "".join(map(string, thought if isinstance(thought, list) else [thought]))
    more = {"id": string(stored.get("id")), "thinking": thinking, "toolCalls": calls}
    return {"response": string(stored.get("response"))} | _given(more)


def _text_of(part: Record) -> str:
    """A result is text, data, or the tree of elements that its prompt was drawn from."""
    if not isinstance(value := part.get("value"), dict):
        return string(value) or IMAGE * string(part.get("mimeType")).startswith("image/")
    texts, waiting = [""], [mapping(value.get("node"))]
    while waiting:
        node = waiting.pop()
        if text := string(node.get("text")):
            texts.append("\n" * bool(node.get("lineBreakBefore") and texts[-1][-1:] not in "\n") + text)
        waiting += reversed([child for _, child in numbered(node.get("children"))])
    return "".join(texts)


def _shown_rounds(response: Any) -> list[Record]:
    """From what the chat showed, for an answer that was stopped or used no tools. That has no results."""
    parts = [part for _, part in numbered(response)]
    edits = any(part.get("kind") == "codeblockUri" for part in parts)
    rounds: list[Record] = [{"response": ""}]
    for part in parts:
        kind, text = part.get("kind"), _shown_text(part)
        if kind == "toolInvocationSerialized":
            command = value_at(part, ("toolSpecificData", "commandLine", "original"))
            given = {"command": string(command)} if command else {"description": text}
            call = {"id": string(part.get("toolCallId")), "name": string(part.get("toolId")), "arguments": given}
            rounds[-1].setdefault("toolCalls", []).append(call)
        elif text and not (edits and re.fullmatch(r"\s*`{3,}\s*", text)):  # the frame of an edit that is shown apart
            rounds += [{"response": ""}] * ("toolCalls" in rounds[-1])
            key = "thinking" if kind == "thinking" else "response"
            rounds[-1][key] = rounds[-1].get(key, "") + text
    return [one for one in rounds if any(one.values())]


def _shown_text(part: Record) -> str:
    if (kind := part.get("kind")) == "inlineReference":
        target = mapping(part.get("inlineReference"))
        name = part.get("name") or target.get("name") or posixpath.basename(path_of(target.get("uri", target)))
        return f"`{string(name)}`"
    if kind in (None, "thinking"):
        return string(part.get("value"))
    held = part.get(
        {"markdownContent": "content", "toolInvocationSerialized": "invocationMessage"}.get(string(kind), "")
    )
    return string(mapping(held).get("value") or held)


def _given(fields: Record) -> Record:
    return {key: value for key, value in fields.items() if value}

"""Take a message's text out of every record that repeats it. Agents store most text two to four times."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from ahocorasick_rs import AhoCorasick, MatchKind

from contextecho_discovery import Message, messages_of
from contextecho_discovery.agents import claude_code, codex
from contextecho_schemas import Record

MESSAGE_GONE, RESULT_GONE, TITLE_GONE = "<MESSAGE_REMOVED>", "<TOOL_RESULT_REMOVED>", "<TITLE_REMOVED>"

# How long a text must be before finding it elsewhere means a copy rather than a coincidence.
IN_BOOKKEEPING, IN_CONVERSATION, AS_ONE_LINE = 12, 24, 40
NEARBY_LINES = 4

_CLIENT_TAGS = claude_code.CLIENT_TAGS + codex.CLIENT_TAGS
_STRUCTURE = re.compile(
    r"(?:sub)?type|role|timestamp|cwd|model|(?:cli_)?version|status|operation|phase|source|originator|userType"
    r"|gitBranch|ids?|uuid|\w+(?:_id|Id|ID|Uuid)"
)
_TEXT = re.compile(r"(?i).*(?:text|content|message|prompt|output|thinking|stdout|stderr|rendered|cmd|command)s?")
_TITLES = {"summary": "summary", "ai-title": "aiTitle", "custom-title": "customTitle", "away_summary": "content"}
_LINKS = ("call_id", "tool_use_id", "toolUseId", "toolUseID", "parentToolUseID", "sourceToolUseID", "id")


def stand_in_for(message: Message) -> str:
    return RESULT_GONE if message.kind == "tool_result" else MESSAGE_GONE


class Copies:
    """Told of each dropped message, then asked to clean each record."""

    def __init__(self) -> None:
        self.hide_titles = False
        self._own: dict[int, list[tuple[str, str]]] = {}  # line: each dropped text there, with its stand-in
        self._records: set[int] = set()
        self._calls: set[str] = set()
        self._results: set[str] = set()
        self._whole: dict[str, str] = {}  # text: stand-in
        self._inside: dict[str, str] = {}
        self._in_conversation: set[str] = set()  # those of `_inside` that go from other messages too
        self._flat: list[tuple[int, str, str]] = []

    def drop(self, message: Message, record: Record) -> None:
        gone = stand_in_for(message)
        self.hide_titles |= message.kind == "prompt"  # a title retells the prompts in other words
        self.drop_here(message)
        self._flat.append((message.line, _flat(message.text), gone))
        self._learn(message.text, gone, lines_too=not message.kind.startswith("tool_"))
        if message.kind == "tool_call":
            parts = [text for text in strings_in(_nested(message.text)) if _is_passage(text)]
        elif message.kind == "tool_result":
            parts = [text for text in strings_in([record, _nested(message.text)]) if _is_shown(text, message.text)]
        else:
            parts = [text for text in strings_in(record, _TEXT) if text in message.text]
        for text in parts:
            self._learn(text, gone)

    def drop_here(self, message: Message) -> None:
        """The message and what its call id links it to, but not its text elsewhere."""
        gone = stand_in_for(message)
        self._own.setdefault(message.line, []).append((message.text, gone))
        if message.call_id:
            (self._calls if message.kind == "tool_call" else self._results).add(message.call_id)
        elif message.kind.startswith("tool_"):  # with no id to find its fields by, the whole record goes
            self._records.add(message.line)

    def drop_record(self, record: Record, line: int) -> None:
        self._records.add(line)
        for text in filter(_is_passage, strings_in(record)):
            self._learn(text, MESSAGE_GONE)

    def drop_from_bookkeeping(self, text: str) -> None:
        self._whole[_untagged(text)[1]] = MESSAGE_GONE

    def clean(self, record: Record, line: int) -> Record:
        if line in self._records:
            blanked: Record = _blank(record, MESSAGE_GONE)
            return blanked
        messages = messages_of(record, line)
        talk = bool(messages) and messages[0].kind not in ("compaction", "summary")
        cleaned = {key: self._value(value, key, line, talk and key != "toolUseResult") for key, value in record.items()}
        if "toolUseResult" in record and any(self._is_dropped(message.call_id) for message in messages):
            cleaned["toolUseResult"] = RESULT_GONE
        if self.hide_titles:
            cleaned = _untitled(cleaned)
        return self._linked(cleaned, talk)

    def _learn(self, text: str, gone: str, *, lines_too: bool = False) -> None:
        """Single lines of it go from bookkeeping, where nobody would look; `lines_too` takes them from messages."""
        text = _untagged(text)[1]
        if not text or text in (MESSAGE_GONE, RESULT_GONE):
            return
        self._whole[text] = gone
        lines = [line.strip() for line in text.splitlines()]
        for part in (text, *(line for line in lines if len(line) >= AS_ONE_LINE and re.search(r"\w", line))):
            if len(part) >= IN_BOOKKEEPING:
                forms = part, json.dumps(part, ensure_ascii=False)[1:-1]
                self._inside |= dict.fromkeys(forms, gone)
                if len(part) >= IN_CONVERSATION and (lines_too or part == text):
                    self._in_conversation.update(forms)

    @cached_property
    def _finder(self) -> AhoCorasick:
        return AhoCorasick(list(self._inside), matchkind=MatchKind.LeftmostLongest)

    def _is_dropped(self, call: object) -> bool:
        return isinstance(call, str) and (call in self._calls or call in self._results)

    def _value(self, value: Any, key: str, line: int, talk: bool) -> Any:
        if type(value) is str:
            return value if len(value) < 2 and line not in self._own else self._string(value, key, line, talk)
        if type(value) is list:
            return [self._value(item, key, line, talk) for item in value]
        if type(value) is not dict:
            return value
        kept = {name: item for name, item in value.items() if len(name) < IN_CONVERSATION or name not in self._whole}
        return self._linked({name: self._value(item, name, line, talk) for name, item in kept.items()}, talk)

    def _linked(self, item: Record, talk: bool) -> Record:
        """Blank what carries the id of a dropped call or result, however differently it words it."""
        if item.keys().isdisjoint(_LINKS):
            return item
        call = next((item[link] for link in _LINKS if self._is_dropped(item.get(link))), None)
        if call is None:
            return item
        kind = str(item.get("type"))
        if kind == "tool_result" or kind.endswith("_call_output"):
            field = "content" if kind == "tool_result" else "output"
            return item | {field: RESULT_GONE} if call in self._results else item
        if kind.endswith(("tool_use", "_call")):
            fields = ("input", "arguments", "action") if call in self._calls else ()
            return item | {field: _no_input(item[field], field) for field in fields if field in item}
        return item if talk else _blank(item, RESULT_GONE if call in self._results else MESSAGE_GONE)

    def _string(self, value: str, key: str, line: int, talk: bool) -> str:
        if _is_structure(key, value):
            return value
        tag, text = _untagged(value)
        if text and (gone := self._stand_in(text, key, line, talk)):
            return _no_input(value, key) if key == "arguments" else tag + gone
        if (nested := _nested(value)) is not None:
            cleaned = self._value(nested, key, line, talk)
            return value if cleaned == nested else json.dumps(cleaned, ensure_ascii=False)
        if self._inside and len(value) >= IN_BOOKKEEPING:
            for _, start, end in reversed(self._finder.find_matches_as_indexes(value)):
                if not talk or value[start:end] in self._in_conversation:
                    value = value[:start] + self._inside[value[start:end]] + value[end:]
        return value

    def _stand_in(self, text: str, key: str, line: int, talk: bool) -> str | None:
        """What replaces a string that is a dropped text, or a piece of one."""
        for dropped, gone in self._own.get(line, ()):
            if text in dropped and _TEXT.fullmatch(key):
                return gone
        if text in self._whole and (len(text) >= IN_CONVERSATION or (not talk and _TEXT.fullmatch(key))):
            return self._whole[text]
        if talk or not self._flat or not _TEXT.fullmatch(key):
            return None
        piece = _flat(text).rstrip(".… ")  # copies get flattened and cut short
        for origin, dropped, gone in self._flat:
            if piece and (len(piece) >= IN_CONVERSATION or abs(line - origin) <= NEARBY_LINES) and piece in dropped:
                return gone
        return None


def strings_in(value: Any, keys: re.Pattern[str] | None = None, key: str = "") -> Iterator[str]:
    """Every string that is not structure, or only those under matching keys."""
    if isinstance(value, str):
        if not _is_structure(key, value) and (not keys or keys.fullmatch(key)):
            yield value
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from strings_in(item, keys, name)
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item, keys, key)


def _is_structure(key: str, value: str) -> bool:
    return key == "cwd" or (len(value) < 120 and " " not in value and bool(_STRUCTURE.fullmatch(key)))


def _is_passage(text: str) -> bool:
    return len(text) >= AS_ONE_LINE and (" " in text or not text.isascii())


def _is_shown(text: str, shown: str) -> bool:
    """Whether a tool result shows this text, perhaps with line numbers added."""
    lines = text.strip().splitlines()
    return _is_passage(text) and bool(lines) and all(line.strip() in shown for line in lines[:20] + lines[-20:])


def _flat(text: str) -> str:
    return " ".join(text.split())


def _untagged(text: str) -> tuple[str, str]:
    """A leading tag marks text that the client wrote. Without it the stand-in would count as a typed prompt."""
    text = text.strip()
    if not text.startswith(_CLIENT_TAGS):
        return "", text
    tag = next(tag for tag in _CLIENT_TAGS if text.startswith(tag))
    return tag, text[len(tag) :].lstrip()


def _nested(text: str) -> Any:
    if text.startswith(('{"', "[{", '["', "{\n")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return None


def _no_input(given: Any, field: str) -> Any:
    empty = {"removed": MESSAGE_GONE}
    if isinstance(given, str):
        return json.dumps(empty) if field == "arguments" else MESSAGE_GONE
    return _blank(given, MESSAGE_GONE) if field == "action" else empty


def _blank(value: Any, gone: str, key: str = "") -> Any:
    """The same shape with no text. A key that is not a field's name, such as a path, goes with its value."""
    if isinstance(value, dict):
        return {name: _blank(item, gone, name) for name, item in value.items() if name.isidentifier()}
    if isinstance(value, list):
        return [_blank(item, gone, key) for item in value]
    return gone if isinstance(value, str) and value and not _is_structure(key, value) else value


def _untitled(record: Record) -> Record:
    payload = record.get("payload")
    if isinstance(payload, dict) and payload.get("thread_name"):
        return record | {"payload": payload | {"thread_name": TITLE_GONE}}
    field = _TITLES.get(str(record.get("subtype") or record.get("type")))
    return record | {field: TITLE_GONE} if field and field in record else record

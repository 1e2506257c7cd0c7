"""Take a message's text out of every record that repeats it. Agents store most text two to four times."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from ahocorasick_rs import AhoCorasick, MatchKind

from contextecho_discovery import Adapter, Layout, Message
from contextecho_discovery.agents.base import Piece, rewrite, value_at
from contextecho_discovery.agents.layout import tag_length
from contextecho_discovery.agents.printed import bare_line
from contextecho_discovery.agents.results import instead_of
from contextecho_redaction.drops.line_finder import is_stock
from contextecho_redaction.records.markers import joined_again, split_at_markers, words_between_markers
from contextecho_redaction.records.walk import is_id_key
from contextecho_schemas import Record

MESSAGE_GONE, RESULT_GONE, TITLE_GONE = "<MESSAGE_REMOVED>", "<TOOL_RESULT_REMOVED>", "<TITLE_REMOVED>"

# How long a text must be before finding it elsewhere means a copy rather than a coincidence.
IN_BOOKKEEPING, IN_CONVERSATION, AS_ONE_LINE = 12, 24, 40
AS_A_HIDDEN_LINE = 4
NEARBY_LINES = 4
_FEW_LINES = 100  # up to so many, looking for each is quicker than splitting a text into its lines


def lines_of(message: Message, agent: Adapter) -> set[str]:
    """The lines by which a copy of any part of a message is known."""
    text = agent.output(message.text) if message.kind == "tool_result" else message.text
    nested = nested_in(text)
    texts = [text] if nested is None else strings_in(nested, agent.layout)
    lines = (bare_line(line) for one in texts for line in one.splitlines())
    return {
        line for line in lines if len(line) >= AS_A_HIDDEN_LINE and re.search(r"\w", line)
    } - agent.layout.vocabulary


def stand_in_for(message: Message) -> str:
    return RESULT_GONE if message.kind == "tool_result" else MESSAGE_GONE


class Copies:
    """Told of each dropped message, then asked to clean each record."""

    def __init__(self, agent: Adapter) -> None:
        self._agent, self._layout = agent, agent.layout
        self._text_keys = tuple(key.lower().removesuffix("s") for key in agent.layout.texts | agent.layout.copies)
        self.hide_titles = False
        self._own: dict[int, list[Message]] = {}  # line: the messages dropped there
        self._records: set[int] = set()
        self._calls: set[str] = set()
        self._results: set[str] = set()
        self._whole: dict[str, str] = {}  # text: stand-in
        self._inside: dict[str, str] = {}
        self._in_conversation: set[str] = set()  # those of `_inside` that go from other messages too
        self._lines: dict[str, str] = {}  # go from bookkeeping where they are a whole line
        self._files: set[str] = set()
        self._flat: list[tuple[int, str, str]] = []

    def drop(self, message: Message, record: Record) -> None:
        gone = stand_in_for(message)
        self.hide_titles |= message.kind == "prompt"  # a title retells the prompts in other words
        self.drop_here(message)
        self._flat.append((message.line, _flat(message.text), gone))
        self._learn(message.text, gone, lines_too=not message.kind.startswith("tool_"))
        self._lines |= dict.fromkeys(lines_of(message, self._agent), gone)
        if message.kind == "tool_call":
            parts = [text for text in self._strings(nested_in(message.text)) if _is_passage(text)]
        elif message.kind == "tool_result":
            parts = [text for text in self._strings([record, nested_in(message.text)]) if _is_shown(text, message.text)]
        elif message.pieces:
            parts = [piece.text for piece in message.pieces]
        else:
            parts = [text for at in message.at for text in self._strings(value_at(record, at))]
        for text in parts:
            self._learn(text, gone)

    def drop_in_bulk(self, message: Message) -> None:
        """One of perhaps thousands from a file or a tool. Its copies are known by its call, its text and its lines."""
        self.drop_here(message)
        self._whole[message.text.strip()] = gone = stand_in_for(message)
        self._lines |= {line: gone for line in lines_of(message, self._agent) if not is_stock(line)}

    def drop_here(self, message: Message) -> None:
        """The message and what its call id links it to, but not its text elsewhere."""
        self._own.setdefault(message.line, []).append(message)
        if message.call_id and message.kind.startswith("tool_"):
            (self._calls if message.kind == "tool_call" else self._results).add(message.call_id)
        if message.kind.startswith("tool_") and not (message.call_id and message.at):  # its fields cannot be found
            self._records.add(message.line)

    def drop_record(self, record: Record, line: int) -> None:
        self._records.add(line)
        for text in filter(_is_passage, self._strings(record)):
            self._learn(text, MESSAGE_GONE)

    def drop_files(self, paths: Iterable[str]) -> None:
        """The client keeps whole versions of a file beside other calls, which share no line with what was dropped."""
        self._files.update(paths)

    def drop_from_bookkeeping(self, text: str) -> None:
        self._whole[self._untagged(text)[1]] = MESSAGE_GONE

    def clean(self, record: Record, line: int) -> Record:
        """May change `record` itself."""
        if line in self._records:
            blanked: Record = self._blank(record, MESSAGE_GONE)
            return blanked
        messages = list(self._agent.messages(record, line))
        talk = bool(messages) and messages[0].kind not in ("compaction", "summary")
        dropped = [message for message in messages if self._goes(message, line)]
        rewrite(record, {piece: new for one in dropped if one.pieces for piece, new in self._stand_ins(one).items()})
        cleaned = {key: self._value(value, key, line, talk) for key, value in record.items()}
        stays = {key for message in messages if message not in dropped for at in message.at for key in at}
        for message in messages:
            if message in dropped and not message.pieces:
                self._empty(cleaned, record, message)
            if self._is_dropped(message.call_id):
                self._empty_copies(cleaned, message, RESULT_GONE, stays)
            elif message in dropped:
                self._empty_copies(cleaned, message, MESSAGE_GONE, stays)
        if not messages and self._repeats_a_prompt(record, line):
            cleaned = self._blank(cleaned, MESSAGE_GONE)  # with what came with it, such as an image's path
        return self._linked(self._untitled(cleaned) if self.hide_titles else cleaned, talk)

    def _goes(self, message: Message, line: int) -> bool:
        linked = {"tool_call": self._calls, "tool_result": self._results}.get(message.kind, ())
        return message.call_id in linked or message in self._own.get(line, ())

    def _stand_ins(self, message: Message) -> dict[Piece, str]:
        gone, by_a_hook = stand_in_for(message), message.refused and not any(piece.around for piece in message.pieces)
        if by_a_hook or (message.kind == "context" and not (message.typed and message.call_id)):
            return {piece: self._hollow(piece.text, gone) for piece in message.pieces}
        return instead_of(message, gone)

    def _hollow(self, text: str, gone: str = MESSAGE_GONE) -> str:
        """Only the tag and the markers that say whose it was."""
        if parts := split_at_markers(text, self._layout):
            return joined_again(parts, lambda words: self._hollow(words, gone))
        return self._untagged(text)[0] + gone

    def _repeats_a_prompt(self, record: Record, line: int) -> bool:
        nearby = (m for n in range(line - NEARBY_LINES, line + NEARBY_LINES + 1) for m in self._own.get(n, ()))
        prompts = [message.text for message in nearby if message.kind == "prompt"]
        return bool(prompts) and any(
            text.strip() and text in prompt and (len(text) >= IN_BOOKKEEPING or text in prompt.splitlines())
            for text in self._strings(record)
            for prompt in prompts
        )

    def _empty(self, cleaned: Record, record: Record, message: Message) -> None:
        for at in message.at:
            holder, given = value_at(cleaned, at[:-1]), value_at(record, at)
            if given is None or not isinstance(holder, dict | list):
                continue
            if message.kind == "tool_call":
                empty = self._no_input(given)
            else:
                empty = (
                    self._hollow(given) if message.kind == "context" and type(given) is str else stand_in_for(message)
                )
            holder[at[-1]] = empty  # type: ignore[index]

    def _empty_copies(self, cleaned: Record, message: Message, gone: str, stays: set[str | int]) -> None:
        """Those in each object on the way to the message, unless another message lies in one."""
        for way in {(), *(at[:depth] for at in message.at for depth in range(len(at)))}:
            if isinstance(holder := value_at(cleaned, way), dict):
                holder |= dict.fromkeys((self._layout.copies - stays) & holder.keys(), gone)

    def _no_input(self, given: Any) -> Any:
        """What a reader of the format can still take for a tool's input."""
        empty = {"removed": MESSAGE_GONE}
        if isinstance(given, str):
            return json.dumps(empty) if given.lstrip().startswith("{") else MESSAGE_GONE
        kind = given.get("type") if isinstance(given, dict) else None
        return {"type": kind} | empty if isinstance(kind, str) and kind in self._layout.vocabulary else empty

    def _learn(self, text: str, gone: str, *, lines_too: bool = False) -> None:
        """Single lines of it go from bookkeeping, where nobody would look; `lines_too` takes them from messages."""
        if nested_in(text) is None and split_at_markers(text, self._layout):
            for words in words_between_markers([text], self._layout):
                self._learn(words, gone, lines_too=lines_too)
            return
        text = self._untagged(text)[1]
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
        talk = talk and key not in self._layout.copies
        if type(value) is str:
            return value if len(value) < 2 and line not in self._own else self._string(value, key, line, talk)
        if type(value) is list:
            return [self._value(item, key, line, talk) for item in value]
        if type(value) is not dict:
            return value
        if not talk and self._files and self._is_about_a_file(value):
            return self._blank(value, RESULT_GONE)
        kept = {name: item for name, item in value.items() if len(name) < IN_CONVERSATION or name not in self._whole}
        return self._linked({name: self._value(item, name, line, talk) for name, item in kept.items()}, talk)

    def _is_about_a_file(self, item: Record) -> bool:
        named = (value for key, value in item.items() if type(value) is str and key not in self._layout.places)
        return not self._files.isdisjoint(named)

    def _linked(self, item: Record, talk: bool) -> Record:
        """Blank bookkeeping that carries the id of a dropped call or result, however differently it words it."""
        links = () if talk else self._layout.call_links & item.keys()
        dropped = {item[link] for link in links if self._is_dropped(item[link])}
        return self._blank(item, RESULT_GONE if dropped & self._results else MESSAGE_GONE) if dropped else item

    def _string(self, value: str, key: str, line: int, talk: bool) -> str:
        if is_structure(key, value, self._layout):
            return value
        nested = nested_in(value)
        if nested is None and (parts := split_at_markers(value, self._layout)):
            return joined_again(parts, lambda words: self._string(words, key, line, talk))
        tag, text = self._untagged(value)
        if text and (gone := self._stand_in(text, key, line, talk)):
            return self._no_input(value) if key in self._layout.tool_data else tag + gone
        if nested is not None:
            cleaned = self._value(nested, key, line, talk)
            return value if cleaned == nested else json.dumps(cleaned, ensure_ascii=False)
        if self._inside and len(value) >= IN_BOOKKEEPING:
            for _, start, end in reversed(self._finder.find_matches_as_indexes(value)):
                if not talk or value[start:end] in self._in_conversation:
                    value = value[:start] + self._inside[value[start:end]] + value[end:]
        if not talk and (len(self._lines) > _FEW_LINES or any(one in value for one in self._lines)):
            value = "\n".join(self._lines.get(bare_line(one), one) for one in value.split("\n"))
        return value

    def _stand_in(self, text: str, key: str, line: int, talk: bool) -> str | None:
        """What replaces a string that is a dropped text, or a piece of one."""
        is_text = key.lower().removesuffix("s").endswith(self._text_keys)
        for message in self._own.get(line, ()):
            if text in message.text and (is_text or not message.at) and not (talk and message.pieces):
                return stand_in_for(message)
        if text in self._whole and (len(text) >= IN_CONVERSATION or (not talk and is_text)):
            return self._whole[text]
        if talk or not self._flat or not is_text:
            return None
        piece = _flat(text).rstrip(".… ")  # copies get flattened and cut short
        for its_line, dropped, gone in self._flat:
            if piece and (len(piece) >= IN_CONVERSATION or abs(line - its_line) <= NEARBY_LINES) and piece in dropped:
                return gone
        return None

    def _strings(self, value: Any) -> Iterator[str]:
        return strings_in(value, self._layout)

    def _untagged(self, text: str) -> tuple[str, str]:
        """A leading tag marks text that the client wrote. Without it the stand-in would count as a typed prompt."""
        text = text.strip()
        length = tag_length(text, self._layout.client_tags)
        return text[:length], text[length:].lstrip()

    def _blank(self, value: Any, gone: str, key: str = "") -> Any:
        """The same shape with no text. A key that is not a field's name, such as a path, goes with its value."""
        if isinstance(value, dict):
            return {name: self._blank(item, gone, name) for name, item in value.items() if name.isidentifier()}
        if isinstance(value, list):
            return [self._blank(item, gone, key) for item in value]
        return gone if isinstance(value, str) and value and not is_structure(key, value, self._layout) else value

    def _untitled(self, item: Record) -> Record:
        kinds = ["", *(item[key] for key in self._layout.structure & item.keys())]
        item |= {
            title.key: TITLE_GONE for title in self._layout.titles if item.get(title.key) and title.within in kinds
        }
        for key, value in item.items():
            if type(value) is dict and key not in self._layout.tool_data:
                self._untitled(value)
        return item


def strings_in(value: Any, layout: Layout, key: str = "") -> Iterator[str]:
    """Every string that is not structure."""
    if isinstance(value, str):
        if not is_structure(key, value, layout):
            yield value
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from strings_in(item, layout, name)
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item, layout, key)


def is_structure(key: str, value: str, layout: Layout) -> bool:
    if key in layout.places:
        return True
    return len(value) < 120 and " " not in value and (key in layout.structure or key in layout.times or is_id_key(key))


def _is_passage(text: str) -> bool:
    return len(text) >= AS_ONE_LINE and (" " in text or not text.isascii())


def _is_shown(text: str, shown: str) -> bool:
    """Whether a tool result shows this text, perhaps with line numbers added."""
    lines = text.strip().splitlines()
    return _is_passage(text) and bool(lines) and all(line.strip() in shown for line in lines[:20] + lines[-20:])


def _flat(text: str) -> str:
    return " ".join(text.split())


def nested_in(text: str) -> Any:
    if text.startswith(('{"', "[{", '["', "{\n")):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    return None

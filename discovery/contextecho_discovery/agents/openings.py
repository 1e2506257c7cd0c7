"""The beginning of a tool's input or output, in the shape that it had. JSON stays JSON, and begins as it did."""

from __future__ import annotations

import json
import re
from typing import Any

import orjson

from contextecho_discovery.agents.base import Message, as_text, block_text, rewrite, value_at
from contextecho_discovery.agents.results import CUT, CUT_FAILURE, instead_of
from contextecho_schemas import Record

_TOKEN = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|[{}\[\]]|[^\s,{}\[\]"]+', re.DOTALL)
_HALF_AN_ESCAPE = re.compile(r"(?<!\\)((?:\\\\)*)(?:\\u[dD][89abAB]\w\w)?(?:\\(?:u\w{0,3})?)?\Z")
_CLOSERS = {"{": "}", "[": "]"}
_ENDING = len(f'{CUT}": null')
_LONGEST_WORD = 100


def shorten(record: Record, message: Message, characters: int) -> None:
    """Changes `record` so that a message which is longer has at most that many characters."""
    cut = CUT_FAILURE if message.failed else CUT
    characters -= len(cut) - len(CUT)
    if message.pieces:
        rewrite(record, instead_of(message, opening(message.text, characters - 1).removesuffix(CUT) + cut))
        return
    for at in message.at:
        holder, value = value_at(record, at[:-1]), value_at(record, at)
        if isinstance(value, list) and as_text(value) != message.text:
            holder[at[-1]] = _first_blocks(value, characters)
        elif isinstance(value, str):
            holder[at[-1]] = opening(value, characters)
            characters -= len(value) + 1
        elif isinstance(value, dict | list):
            holder[at[-1]] = json.loads(_json_opening(as_text(value), characters))
        if message.failed and holder[at[-1]] != value:
            holder[at[-1]] = json.loads(cut.join(json.dumps(holder[at[-1]], ensure_ascii=False).rsplit(CUT, 1)))


def _first_blocks(given: list[Any], characters: int) -> list[Record]:
    kept = []
    for block in given:
        text = block_text(block)
        if len(text) <= characters:
            kept.append(block)
        elif "text" in block and characters > 0:
            kept.append(block | {"text": opening(text, characters)})
        characters -= len(text) + 1
    return kept


def opening(text: str, characters: int) -> str:
    """White space before it is not counted."""
    start = len(text) - len(text.lstrip())
    if len(text) - start <= characters:
        return text
    if characters <= 0:
        return ""
    if text[start] in _CLOSERS:
        try:
            orjson.loads(text)
        except orjson.JSONDecodeError:
            pass
        else:
            return text[:start] + _json_opening(text[start:], characters)
    return text[:start] + _whole_words(text[start : start + characters - 1]) + CUT


def _whole_words(text: str) -> str:
    """Half a word can look like a name or a private host, and half a placeholder like text."""
    last_word = re.search(rf"(?:(?<=\s)|(?<=\\n))(?:(?!\\n)\S){{0,{_LONGEST_WORD}}}\Z", text)
    return text[: last_word.start()] if last_word else re.sub(r"<[A-Z_\d]*\Z", "", text)


def _json_opening(text: str, characters: int) -> str:
    if len(text) <= characters:
        return text
    closers, best = "", "{}" if text[0] == "{" else "[]"
    for token in _TOKEN.finditer(text):
        room = characters - _ENDING - len(closers) - token.start()
        if len(token[0]) > room:
            if token[1] and room > 1:
                part = _whole_words(token[1][: min(room, len(token[1]) - 1)])
                part = _HALF_AN_ESCAPE.sub(r"\1", part, count=1)
                return f'{text[: token.start()]}{part}{CUT}"{":null" if token[2] else ""}{closers}'
            break
        if token[0] in _CLOSERS:
            closers = _CLOSERS[token[0]] + closers
        elif token[0] in "}]":
            closers = closers[1:]
        best = text[: token.end()] + ("null" if token[2] else "") + closers
    return best

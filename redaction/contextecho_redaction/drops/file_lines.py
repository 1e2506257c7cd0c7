"""The lines of a dropped file, and a record without them. A program can print a file that nobody named."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from contextecho_discovery import Adapter, Message
from contextecho_discovery.agents.base import KeyPath, rewrite
from contextecho_discovery.agents.layout import tag_length
from contextecho_discovery.agents.printed import Call, Exchanges, bare_line, rows_of
from contextecho_discovery.agents.touched import commands_in, is_glob, may_copy, reach_of, written_by
from contextecho_redaction.drops.copies import is_structure, nested_in, strings_in
from contextecho_redaction.drops.line_finder import SHORTEST_ALONE, LineFinder, is_stock
from contextecho_redaction.records.markers import joined_again, split_at_markers
from contextecho_redaction.records.record_file import RecordFile
from contextecho_schemas import Place, Record

_SAYS_LITTLE = re.compile(r"(?=.{,13}$)\W*\w+\W*|[a-z_.-]*(?:/[a-z_.-]*)+")
_SEPARATOR = re.compile(r"[/\\]")


class _Shown(NamedTuple):
    text: str
    files: frozenset[str] = frozenset()  # the names of those that it may be of
    path: str = ""  # if a diff or a search gives one


class FileLines:
    """One result often shows several files. Each message of a dropped file goes, so one that stays shows another."""

    def __init__(self, source: RecordFile, dropped: Collection[Place]) -> None:
        self._shown: dict[Place, set[_Shown]] = {}
        self._kept: dict[str, frozenset[str]] = {}  # line: the files that stay and have it
        self._kept_paths: set[str] = set()
        agent, exchanges = source.agent, Exchanges(source.agent)
        for line in source.lines if dropped else ():
            record = source.record(line)
            if Place(line) in dropped:
                texts = (text for text in strings_in(record, agent.layout) if "\n" in text)
                self._shown[Place(line)] = {_Shown(bare_line(row)) for text in texts for row in text.splitlines()}
            for place, message, call in exchanges.of(source.messages(line, record)):
                named = [path for _, path in reach_of(call.given).named] if call else []
                shown = set(_shown_by(message, call, named, agent))
                if place not in dropped:
                    self._keep(shown, named)
                elif call and may_copy(call.given):
                    self._shown[place] = {one if one.path else _Shown(one.text) for one in shown}
                else:
                    self._shown[place] = shown

    def of(self, places: Iterable[Place]) -> dict[str, bool]:
        """Each with whether it proves a copy on its own. One of several files does not if yet another file has it."""
        lines: dict[str, bool] = {}
        for shown in (self._shown.get(place, set()) for place in places):
            alone = len(set().union(*(one.files for one in shown))) < 2
            for text, files, path in shown:
                kept = self._kept.get(text, ())
                if files.isdisjoint(kept) and (alone or path not in self._kept_paths) and not is_stock(text):
                    lines[text] = lines.get(text) or (_is_telling(text) and (alone or not kept))
        return lines

    def _keep(self, shown: set[_Shown], named: list[str]) -> None:
        for text, files, _ in shown:
            self._kept[text] = files.union(self._kept.get(text, ()))
        for parts in map(_SEPARATOR.split, {*named, *(one.path for one in shown)}):
            self._kept_paths.update("/".join(parts[start:]) for start in range(len(parts) - 1))


def is_talk(message: Message) -> bool:
    """What a person or the assistant said. Only the donor takes a file's lines out of that."""
    return message.typed or message.kind not in ("tool_call", "tool_result", "context")


def without_lines(record: Record, agent: Adapter, finder: LineFinder) -> Record:
    """May change `record` itself."""
    layout, messages = agent.layout, list(agent.messages(record, 0))
    left_alone = {at for message in messages if is_talk(message) or message.pieces for at in message.at}

    def words(text: str) -> str:
        if parts := split_at_markers(text, layout):
            return joined_again(parts, finder.without)
        tag = tag_length(text, layout.client_tags)
        return text[:tag] + finder.without(text[tag:])

    def cleaned(value: Any, at: KeyPath, key: str) -> Any:
        if at in left_alone:
            return value
        if type(value) is dict:
            return {name: cleaned(item, (*at, name), name) for name, item in value.items()}
        if type(value) is list:
            return [cleaned(item, (*at, index), key) for index, item in enumerate(value)]
        if type(value) is not str or value in layout.vocabulary or is_structure(key, value, layout):
            return value
        if key not in layout.tool_data or nested_in(value) is None:  # a call's arguments must stay JSON
            value = words(value)
        nested = nested_in(value)
        inside = cleaned(nested, (*at, ""), "")
        return value if inside == nested else json.dumps(inside, ensure_ascii=False)

    own = (piece for message in messages if not is_talk(message) for piece in message.pieces if not piece.around)
    rewrite(record, {piece: new for piece in own if (new := words(piece.text)) != piece.text})
    whole: Record = cleaned(record, (), "")
    return whole


def _shown_by(message: Message, call: Call | None, named: list[str], agent: Adapter) -> Iterator[_Shown]:
    """Without a tool's own words, which it says of other files too."""
    if message.refused or (message.kind == "context" and message.call_id):
        return
    rows = list(rows_of(message, call, agent))
    names = frozenset(_name(path) for path in named if not is_glob(path))
    only_numbered = False
    if call and message.kind == "tool_result":
        by_a_program = bool(commands_in(call.given))
        only_numbered = bool(written_by(call.given)) or (
            not by_a_program and (message.failed or any(row.numbered for row in rows))
        )
    for row in rows:
        if row.file and (row.numbered or not only_numbered or not named):
            yield _Shown(row.text, frozenset({_name(row.file)}), row.file.removeprefix("./"))
        elif named and (row.numbered or not only_numbered):
            yield _Shown(row.text, names)


def _is_telling(line: str) -> bool:
    """A short word or a number is not, nor is a path, which a search leaves where it is cut short."""
    return len(line) >= SHORTEST_ALONE and not _SAYS_LITTLE.fullmatch(line)


def _name(path: str) -> str:
    return _SEPARATOR.split(path)[-1]

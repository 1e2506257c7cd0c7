"""The lines of files in what a tool printed, each without its number, its path or its sign in a diff."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from contextecho_discovery.agents.base import Adapter, Message
from contextecho_discovery.agents.touched import is_search, written_by
from contextecho_schemas import Place

_FILE = r"(?:[A-Z]:)?[\w~@+./\\<>\[\]()-]{0,300}\.[A-Za-z]\w{0,9}"
_ANY_NAME = r"(?:[A-Z]:)?[\w~./<][\w~@+./\\<>\[\]() -]{0,300}"
_NUMBER = re.compile(r"\s*(?:\d+(?:[\t→]|\| |: |:(?!\d))|(?:L|Line )\d+[:-] )")
_GUTTER = re.compile(rf"{_NUMBER.pattern}|\s*(?:{_FILE}:\d+:|[+-](?![+-]))")
_REVISION = r"(?:(?:HEAD[~^\d]*|[0-9a-f]{7,40}):)?"
_BEHIND_A_PATH = re.compile(rf"{_REVISION}({_FILE})(?::\d+:(?:\d+:)?|-\d+-|(:))")
_FOUND = re.compile(rf"{_REVISION}(?!\d+[:-])({_ANY_NAME}?)(?:(?<=\.\w\w\w)-(?:\d+-)?|-\d+-|:(?:\d+:)?)")
_ABOVE_MATCHES = re.compile(rf"(?:File: )?((?=.*[./]){_ANY_NAME}):?")
_MATCH = re.compile(r"\s*(?:L|Line )?\d+[:-]")
_HEADING = re.compile(
    r'diff --git "?a/.* "?b/(.+?)"?|diff --cc (.+)|\*\*\* (?:Add|Update|Delete) File: (.+)|==> (.+) <=='
    rf"|(?:---|\+\+\+) (?:[ab]/)?({_FILE})(?:\t.*| ---)?|Content from @(.+):|## Active file: (.+)"
    r'|<file name="(.+)">|<path>(.+)</path>|.*The user selected the lines \d+ to \d+ from (.+):'
)
_OF_A_DIFF = re.compile(r"@@|--- |\+\+\+ |index \w+\.\.|(?:new|deleted|create) file mode|\\ No newline|\*\*\* ")
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_JSON_STRING = re.compile(r"""("(?:output|stdout|text|content)": ?)?"([^"\\]*(?:\\.[^"\\]*)*)"?""")


class Row(NamedTuple):
    text: str
    file: str = ""  # if the output says whose line it is
    numbered: bool = False


class Call(NamedTuple):
    """A tool's, or a shell command that the user typed."""

    place: Place
    tool: str
    given: str


class Exchanges:
    """Is given each record's messages in their order."""

    def __init__(self, agent: Adapter) -> None:
        self._agent = agent
        self._calls: dict[str, Call] = {}
        self._typed: Call | None = None

    def of(self, messages: Iterable[Message]) -> Iterator[tuple[Place, Message, Call | None]]:
        """Those that are no talk, each with the call that it is or belongs to."""
        messages = list(messages)
        for part, message in enumerate(messages):  # a client may store the output before the command
            if message.kind == "context" and message.name == "shell":
                self._typed = Call(Place(message.line, part), "shell", self._agent.request(message.text))
        for part, message in enumerate(messages):
            place = Place(message.line, part)
            if message.kind == "tool_call":
                self._calls[message.call_id] = Call(place, message.name, message.text)
            if message.kind.startswith("tool_") or (message.call_id and not message.typed):
                yield place, message, self._calls.get(message.call_id)
            elif message.kind == "context" and (message.name == "shell" or not message.typed):
                typed = self._typed
                yield place, message, typed if typed and message.line - typed.place.line < 2 else None


def bare_line(line: str) -> str:
    """Without what a tool puts before a file's line: its number, its place in a search, or its sign in a diff."""
    gutter = _GUTTER.match(line)
    return (line[gutter.end() :] if gutter else line).strip()


def rows_of(message: Message, call: Call | None, agent: Adapter) -> Iterator[Row]:
    """Of a call, those that it writes."""
    if message.kind == "tool_call" or message.typed:
        return (row for text in written_by(message.text) for row in _rows_in(text, searched=False))
    return _rows_in(agent.output(message.text), searched=bool(call and is_search(call.tool, call.given)))


def _rows_in(output: str, *, searched: bool) -> Iterator[Row]:
    """Also those in JSON strings. Only in a search is any `name:` taken for a file's."""
    lines = _COLOUR.sub("", output).splitlines()
    file, in_a_diff = "", False
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if heading := _HEADING.fullmatch(line) or (
            searched and _MATCH.match(following) and not _MATCH.match(line) and _ABOVE_MATCHES.fullmatch(line)
        ):
            file, in_a_diff = "".join(heading.groups("")), line.startswith(("diff", "***", "+++"))
            yield Row("", file)
        elif in_a_diff and _OF_A_DIFF.match(line):
            yield Row(line.partition(" @@ ")[2].strip(), file)
        elif in_a_diff and line[:1] in ("", " ", "+", "-"):
            yield Row(line[1:].strip(), file)
        else:
            file, in_a_diff = "" if in_a_diff else file, False
            yield _row(line, file, searched=searched)
            for text in _wrapped(line):
                yield from _rows_in(text, searched=searched)


def _row(line: str, file: str, *, searched: bool) -> Row:
    if number := _NUMBER.match(line) or (searched and _MATCH.match(line)):
        return Row(line[number.end() :].strip(), file, numbered=True)
    if (found := _BEHIND_A_PATH.match(line)) and (searched or not found[2] or "/" in found[1]):
        return Row(line[found.end() :].strip(), found[1])
    if searched and (found := _FOUND.match(line)) and re.search(r"/|\.[A-Za-z]\w*$", found[1]):
        return Row(line[found.end() :].strip(), found[1])
    return Row(line.strip(), file)


def _wrapped(line: str) -> Iterator[str]:
    """The JSON need not be whole: long output is cut short."""
    for string in _JSON_STRING.finditer(line) if line.lstrip().startswith(("{", "[", '"')) else ():
        if string[1] or "\\n" in string[2]:
            with suppress(ValueError):
                yield json.loads(f'"{string[2]}"').encode(errors="replace").decode()

"""Gemini CLI's files, and what only a whole one shows: which lines are copies, what was rewound, and the folder."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from contextecho_discovery.agents.base import (
    mapping,
    string,
)
from contextecho_discovery.agents.documents import Unfolded
from contextecho_discovery.agents.gemini_cli_messages import (
    AFTER_SUMMARY,
    READ_AS,
    SNAPSHOT,
    UNDONE,
    history_in,
    is_message,
    is_prompt,
    reading_of,
    text_of,
)
from contextecho_discovery.records import STAND_IN, decode
from contextecho_schemas import Record

_PATH = re.compile(r"""(?<![\w./:-])(?:/|[A-Za-z]:\\)[^\n"'`<>|*]{1,300}""")
_PATH_END = re.compile(r"[/\\\s,:;)]|\.?$")


def without_twins(paths: Iterable[Path]) -> Iterator[Path]:
    """A document that is resumed goes on as a log beside it."""
    for path in paths:
        if path.suffix == ".jsonl" or (path.suffix == ".json" and not path.with_suffix(".jsonl").exists()):
            yield path


def with_notes(path: Path, file: Unfolded) -> Iterator[Record]:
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
            if is_message(record):
                self._message(number, record)
            else:
                self._change(number, record)

    def _message(self, number: int, record: Record) -> None:
        own, reading, text = string(record["id"]), reading_of(record), hash(text_of(record))
        if reading:  # an edit of its text must not make it a prompt
            self.notes[number] = {READ_AS: reading}
        if self._snapshot is not None and record["type"] == "gemini" and text_of(record) == AFTER_SUMMARY:
            self.notes[self._snapshot] = {READ_AS: "summary"}
            self._prompts = [line for line in self._prompts if line != self._snapshot]
        self._snapshot = number if record["type"] == "user" and SNAPSHOT in text_of(record) else None
        if own in self._latest:
            self._copy(self._latest[own])
        else:
            self._places[own] = number
            if text in self._texts or (record["type"] == "gemini" and "model" not in record):
                self._perhaps_kept.append(number)
        if record["type"] == "user" and is_prompt(record):
            self._prompts.append(number)
        self._latest[own] = number
        self._texts.add(text)

    def _change(self, number: int, record: Record) -> None:
        if mapping(record.get("$patch")).get("removeIds"):  # turns that a compaction kept came again, with new ids
            for line in self._perhaps_kept:
                self._copy(line)
        self._perhaps_kept = []
        summaries = {
            hash(text_of(message)) for at, message in history_in(record) if reading_of(message, at) == "summary"
        }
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

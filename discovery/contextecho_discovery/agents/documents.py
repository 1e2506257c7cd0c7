"""For clients that save a session as one JSON document, or several messages in one record."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from contextecho_discovery.agents.base import mapping
from contextecho_discovery.lines import Lines
from contextecho_discovery.records import parse_line
from contextecho_schemas import DonateError, Record


def first_record(path: Path, clue: bytes) -> Record:
    """Empty unless it holds `clue`. Whoever goes on to read a file that cannot be read will say why."""
    with suppress(DonateError, OSError):
        lines = Lines(path)
        with path.open("rb") as file:
            line = file.readline(1 << 17)
        if not (line.startswith(b'{"') and line.endswith(b"}\n")):  # it is packed, indented, very long or the like
            line = next(iter(lines), b"")
        if clue in line:
            return parse_line(line.rstrip())[0][0]
    return {}


def is_document(record: Record) -> bool:
    return isinstance(record.get("messages"), list)


def unfolded(path: Path) -> Iterator[Record]:
    """A file's records. A document gives its header, then one for each message."""
    for line in Lines(path):
        for record in parse_line(line)[0]:
            messages = record.pop("messages") if is_document(record) else ()
            yield record
            yield from (message if isinstance(message, dict) else {"content": message} for message in messages)


def numbered(items: Any) -> Iterator[tuple[int, Record]]:
    return enumerate(map(mapping, items if isinstance(items, list) else ()))

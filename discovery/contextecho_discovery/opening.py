"""From a session's path to its source, with its relatives if the path names them."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from contextecho_discovery.agents.base import Message
from contextecho_discovery.relatives import Joined
from contextecho_discovery.source import Source, alone, open_alone
from contextecho_schemas import DonateError, Record


def open_session(path: Path) -> Source:
    """Raises `BadInput` if there is nothing to read at `path`."""
    path = Path(path)
    return open_alone(path) if alone(path) == path else Source(Joined(path))


def is_there(path: Path) -> bool:
    """For a session's path, which need not be a file's."""
    try:
        open_session(path)
    except (DonateError, OSError):
        return False
    return True


def read_records(path: Path) -> Iterator[Record]:
    """Stream a transcript's records. The nth one is line n of its redacted copy."""
    yield from open_session(path).records()


def read_messages(path: Path) -> Iterator[Message]:
    """Stream the conversation in a transcript, each thing once, without the client's bookkeeping."""
    yield from open_session(path).messages()

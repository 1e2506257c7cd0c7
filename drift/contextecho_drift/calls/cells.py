"""Every paid reply is a cell: one file, named by a hash of the request and of where it went."""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson

from contextecho_drift.models import Endpoint, Request
from contextecho_drift.models.messages import Finish
from contextecho_drift.sendable import (
    Sendable,
)
from contextecho_drift.sendable.text import mark
from contextecho_schemas import BadInput
from contextecho_schemas.files import write_json

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Call:
    """A request to one model. `labels` are stored for people to read and are no part of the key."""

    endpoint: Endpoint
    request: Request
    labels: dict[str, str | int] = field(default_factory=dict, compare=False)

    @cached_property
    def key(self) -> str:
        request = self.request
        turns = [(turn.role, turn.text) for turn in request.turns]
        tools = [(tool.name, tool.arguments) for tool in request.tools]  # with none, the key is a released one
        return self._digest(request.system, turns, request.max_tokens, request.temperature, request.sample, *tools)

    @cached_property
    def group(self) -> str:
        """The same for calls that share a cached beginning; otherwise the call's own."""
        turns = self.request.turns
        last = max((n for n, turn in enumerate(turns) if turn.shared), default=None)
        return self.key if last is None else self._digest(self.request.system, [t.text for t in turns[: last + 1]])

    def _digest(self, *parts: object) -> str:
        return hashlib.sha256(json.dumps([self.endpoint.fingerprint, *parts]).encode()).hexdigest()


@dataclass(frozen=True)
class Cell:
    """The latest reply to a call, as it came. Tokens are summed over all `attempts` that were answered."""

    key: str
    provider: str
    model: str
    labels: dict[str, str | int]
    text: Sendable
    finish: Finish
    attempts: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    seconds: float

    @property
    def tokens_read(self) -> int:
        """In one attempt."""
        return self.input_tokens // max(self.attempts, 1)


def require_known_format(stored: dict[str, Any], path: Path, newest: int = FORMAT_VERSION) -> None:
    version = stored.get("format_version")
    if isinstance(version, int) and version > newest:
        raise BadInput(
            f"{path} has format version {version}, and this program reads up to {newest}.",
            "Upgrade contextecho-donate, or use another folder.",
        )


class CellStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def _path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.json"

    def get(self, key: str) -> Cell | None:
        """A damaged cell counts as absent, so its call is made again."""
        path = self._path(key)
        try:
            stored = orjson.loads(path.read_bytes())
            require_known_format(stored, path)
            cell = Cell(**{item.name: stored[item.name] for item in fields(Cell)})
        except (FileNotFoundError, ValueError, AttributeError, KeyError):
            return None
        counts = (cell.attempts, cell.input_tokens, cell.cached_tokens, cell.output_tokens)
        sound = isinstance(cell.text, str) and isinstance(cell.seconds, (int, float)) and {*map(type, counts)} == {int}
        if cell.key != key or not sound:
            return None
        return replace(cell, text=mark(cell.text))

    def discard(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)

    def put(self, cell: Cell) -> None:
        write_json(self._path(cell.key), {"format_version": FORMAT_VERSION, **asdict(cell)})

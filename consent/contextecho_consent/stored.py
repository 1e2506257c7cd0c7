"""Reading the small JSON files that this program keeps for itself."""

from __future__ import annotations

import hashlib
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar

from contextecho_schemas import BadInput
from contextecho_schemas.validation import faults

T = TypeVar("T")

_CLOCK_TICK_NS = 50_000_000
_SOUND: set[tuple[str, bytes]] = set()
"""What has fitted its schema. Each upload reads every receipt several times, and checking one is slow."""


def parse_json(path: Path, data: bytes, remedy: str) -> Any:
    try:
        return json.loads(data.decode("utf-8"))
    except (ValueError, RecursionError):
        raise BadInput(f"{path} is not valid UTF-8 JSON.", remedy) from None


def read_versioned(path: Path, schema: str, version: int, remedy: str) -> dict[str, Any]:
    """The file's fields, less `format_version`, once they fit the schema."""
    value, _ = _with_version(path, data := path.read_bytes(), version, remedy)
    if (known := (schema, hashlib.sha256(data).digest())) not in _SOUND:
        if problems := faults(schema, value):
            raise BadInput(f"{path} is damaged ({problems[0]}).", remedy)
        _SOUND.add(known)
    return {key: item for key, item in value.items() if key != "format_version"}


def read_typed(
    path: Path, kind: type[T], version: int, remedy: str, from_older: Callable[[dict[str, Any]], T] | None = None
) -> T:
    """The file as a `kind`. `from_older` reads an earlier version, if that has another shape."""
    import msgspec

    value, found = _with_version(path, path.read_bytes(), version, remedy)
    try:
        if not found:
            raise msgspec.ValidationError("it has no format_version")
        return from_older(value) if from_older and found < version else msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise BadInput(f"{path} is damaged ({error}).", remedy) from None


def _with_version(path: Path, data: bytes, newest: int, remedy: str) -> tuple[Any, int]:
    value = parse_json(path, data, remedy)
    found = value.get("format_version") if isinstance(value, dict) else None
    if isinstance(found, int) and found > newest:
        raise BadInput(
            f"{path} has format version {found}, and this release reads version {newest}.",
            "Upgrade contextecho-donate.",
        )
    return value, found if isinstance(found, int) else 0


class Reloading(Generic[T]):
    """What `load` makes of a file or a folder. It is loaded again only when that has changed."""

    def __init__(self, path: Path, load: Callable[[], T]) -> None:
        self._path, self._load = path, load
        self._known: tuple[tuple[int, int], T] | None = None

    def get(self) -> T:
        try:
            facts = self._path.stat()
        except OSError:
            return self._load()
        if (known := self._known) and known[0] == (facts.st_mtime_ns, facts.st_ino):
            return known[1]
        settled = time.time_ns() - facts.st_mtime_ns > _CLOCK_TICK_NS  # or a second change could have the same time
        value = self._load()
        self._known = ((facts.st_mtime_ns, facts.st_ino), value) if settled else None
        return value

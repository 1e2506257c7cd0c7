"""The small JSON files that this program keeps for itself."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic, TypeVar

from contextecho_schemas import BadInput
from contextecho_schemas.files import write_json

T = TypeVar("T")

_CLOCK_TICK_NS = 50_000_000


def parse_json(path: Path, data: bytes, remedy: str) -> Any:
    try:
        return json.loads(data.decode("utf-8"))
    except (ValueError, RecursionError):
        raise BadInput(f"{path} is not valid UTF-8 JSON.", remedy) from None


def read_typed(
    path: Path, kind: type[T], version: int, remedy: str, from_older: Callable[[dict[str, Any]], T] | None = None
) -> T:
    """The file as a `kind`. `from_older` reads an earlier version, if that has another shape."""
    value = parse_json(path, path.read_bytes(), remedy)
    if not isinstance(found := isinstance(value, dict) and value.get("format_version"), int) or found < 1:
        raise BadInput(f"{path} is damaged (it has no format_version).", remedy)
    if found > version:
        raise BadInput(
            f"{path} has format version {found}, and this release reads version {version}.",
            "Upgrade contextecho-donate.",
        )
    import msgspec

    try:
        return from_older(value) if from_older and found < version else msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise BadInput(f"{path} is damaged ({error}).", remedy) from None


def write_typed(path: Path, value: object, version: int) -> None:
    import msgspec

    write_json(path, {"format_version": version, **msgspec.to_builtins(value)})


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

"""The files, folders and tools that the session drew on, by the names that they have in what would be sent."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from contextecho_donate.core.result import Result
from contextecho_donate.reading.passages import opaque_id
from contextecho_schemas import BadInput, Origin, Place
from contextecho_schemas.places import OriginKind
from contextecho_schemas.text import counted, human_size, one_line


@dataclass(frozen=True)
class SourceRow:
    id: str
    kind: OriginKind
    name: str
    size: str  # of its calls and results, in this scope
    dropped: bool
    first: Place


def source_rows(result: Result, dropped: Collection[Origin]) -> tuple[SourceRow, ...]:
    """Largest first. One that was dropped, or lies in a folder that was, has nothing left and comes last."""
    sizes = {origin: _sizes(result, origin) for origin in _worth_listing(result)}
    left = [origin for origin in sorted(sizes, key=lambda origin: -sum(sizes[origin])) if sizes[origin]]
    return tuple(source_row(result, origin, origin in dropped) for origin in dict.fromkeys([*left, *dropped]))


def source_row(result: Result, origin: Origin, dropped: bool) -> SourceRow:
    sizes, root = _sizes(result, origin), result.index.sources.folder.rstrip("/")
    name = origin.name + "/" * (origin.kind == "folder")
    name = result.redaction.knowledge.replaced(name)
    name = name.removeprefix(result.redaction.knowledge.replaced(f"{root}/")) if root else name
    return SourceRow(
        id=_id(origin),
        kind=origin.kind,
        name=one_line(name or "./", 300),
        size="dropped" if dropped else f"{human_size(sum(sizes))} in {counted(len(sizes), 'message')}",
        dropped=dropped,
        first=next(iter(result.index.sources.places.get(origin, ())), Place(1)),
    )


def origin_by_id(result: Result, dropped: Collection[Origin], given: str) -> Origin:
    for origin in (*dropped, *result.index.sources.places):
        if _id(origin) == given:
            return origin
    raise BadInput("That file, folder or tool is not in this session.")


def _id(origin: Origin) -> str:
    return opaque_id(origin.kind, origin.name)


def _sizes(result: Result, origin: Origin) -> list[int]:
    sizes = result.index.contents.sizes
    return [sizes[place] for place in result.index.sources.places.get(origin, ()) if place in sizes]


def _worth_listing(result: Result) -> Iterator[Origin]:
    """A folder is listed if it holds more than any one folder in it, and a path that others lie in is no file."""
    places = result.index.sources.places
    inside: dict[str, list[str]] = {}
    for origin in places:
        if origin.kind == "folder":
            inside.setdefault(posixpath.dirname(origin.name), []).append(origin.name)
    for origin, own in places.items():
        children = inside.get(origin.name, ())
        if origin.kind == "folder" and not result.index.sources.folder.startswith(f"{origin.name}/"):
            if children and not any(name in inside and places[Origin("folder", name)] == own for name in children):
                yield origin
        elif origin.kind == "tool" or not children:
            yield origin

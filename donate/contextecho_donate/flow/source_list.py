"""The files, folders and tools that the session drew on, by the names that they have in what would be sent."""

from __future__ import annotations

import posixpath
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from contextecho_donate.flow.builder import Build
from contextecho_donate.flow.passages import opaque_id
from contextecho_redaction import Origin, Place
from contextecho_redaction.edit.sources import OriginKind
from contextecho_schemas import BadInput
from contextecho_schemas.text import counted, human_size, one_line


@dataclass(frozen=True)
class SourceRow:
    id: str
    kind: OriginKind
    name: str
    size: str  # of its calls and results, in this scope
    dropped: bool
    first: Place


def source_rows(build: Build, dropped: Collection[Origin]) -> tuple[SourceRow, ...]:
    """Largest first. One that was dropped, or lies in a folder that was, has nothing left and comes last."""
    sizes = {origin: _sizes(build, origin) for origin in _worth_listing(build)}
    left = [origin for origin in sorted(sizes, key=lambda origin: -sum(sizes[origin])) if sizes[origin]]
    return tuple(source_row(build, origin, origin in dropped) for origin in dict.fromkeys([*left, *dropped]))


def source_row(build: Build, origin: Origin, dropped: bool) -> SourceRow:
    sizes, root = _sizes(build, origin), build.sources.folder.rstrip("/")
    name = origin.name + "/" * (origin.kind == "folder")
    name = build.redaction.knowledge.replaced(name)
    name = name.removeprefix(build.redaction.knowledge.replaced(f"{root}/")) if root else name
    return SourceRow(
        id=_id(origin),
        kind=origin.kind,
        name=one_line(name or "./", 300),
        size="dropped" if dropped else f"{human_size(sum(sizes))} in {counted(len(sizes), 'message')}",
        dropped=dropped,
        first=next(iter(build.sources.places.get(origin, ())), Place(1)),
    )


def origin_by_id(build: Build, dropped: Collection[Origin], given: str) -> Origin:
    for origin in (*dropped, *build.sources.places):
        if _id(origin) == given:
            return origin
    raise BadInput("That file, folder or tool is not in this session.")


def _id(origin: Origin) -> str:
    return opaque_id(origin.kind, origin.name)


def _sizes(build: Build, origin: Origin) -> list[int]:
    sizes = build.contents.sizes
    return [sizes[place] for place in build.sources.places.get(origin, ()) if place in sizes]


def _worth_listing(build: Build) -> Iterator[Origin]:
    """A folder is listed if it holds more than any one folder in it, and a path that others lie in is no file."""
    places = build.sources.places
    inside: dict[str, list[str]] = {}
    for origin in places:
        if origin.kind == "folder":
            inside.setdefault(posixpath.dirname(origin.name), []).append(origin.name)
    for origin, own in places.items():
        children = inside.get(origin.name, ())
        if origin.kind == "folder" and not build.sources.folder.startswith(f"{origin.name}/"):
            if children and not any(name in inside and places[Origin("folder", name)] == own for name in children):
                yield origin
        elif origin.kind == "tool" or not children:
            yield origin

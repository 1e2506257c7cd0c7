"""What redaction removed, by kind and by value. No original is in it."""

from __future__ import annotations

from dataclasses import dataclass

from contextecho_donate.reading.passages import opaque_id, query_pattern
from contextecho_donate.views import wording
from contextecho_redaction import Kind, Redaction, Removed
from contextecho_redaction.text.spans import WEAK
from contextecho_schemas import BadInput
from contextecho_schemas.text import printable

VALUES_A_PAGE, VALUES_FOUND = 25, 3


@dataclass(frozen=True)
class Group:
    kind: str
    title: str
    values: int  # 0 for a kind whose values are not listed
    places: int


@dataclass(frozen=True)
class RemovedValue:
    id: str
    placeholder: str
    places: int
    line: int
    restorable: bool
    reason: str
    caveat: str  # if the evidence was weak


@dataclass(frozen=True)
class RemovedPage:
    values: tuple[RemovedValue, ...]
    more: bool


def removed_page(redaction: Redaction, kind: str, start: int) -> RemovedPage:
    items = sorted((item for item in redaction.removed if item.kind.name == kind), key=lambda item: -item.count)
    return RemovedPage(tuple(map(_value, items[start : start + VALUES_A_PAGE])), len(items) > start + VALUES_A_PAGE)


def removed_as(redaction: Redaction, query: str) -> tuple[RemovedValue, ...]:
    """What a search means that names a placeholder, or else the closest originals."""
    named, pattern = query.strip().lstrip("<").partition(">")[0].casefold(), query_pattern(query)
    listed = [item for item in redaction.removed if item.placeholder]
    found = [item for item in listed if item.placeholder.strip("<>").casefold() == named]
    found = found or [item for item in listed if pattern and pattern.search(item.value)]
    return tuple(map(_value, sorted(found, key=lambda item: len(item.value))[:VALUES_FOUND]))


def removed_by_id(redaction: Redaction, value_id: str) -> Removed:
    kind = value_id.partition(":")[0]
    for item in redaction.removed:
        if item.kind.name == kind and _id(item) == value_id:
            return item
    raise BadInput("That value is no longer among those removed.")


def _value(item: Removed) -> RemovedValue:
    return RemovedValue(
        _id(item),
        printable(item.placeholder),
        item.count,
        min(item.lines, default=1),
        item.restorable,
        _reason(item),
        wording.WEAK if item.evidence is WEAK else "",
    )


def _reason(item: Removed) -> str:
    """A single word is only the name of a rule."""
    return printable(item.reason if " " in item.reason else item.reason and f"matched the {item.reason} rule")


def _id(item: Removed) -> str:
    return opaque_id(item.kind.name, item.value)


def groups(redaction: Redaction) -> tuple[Group, ...]:
    counts: dict[Kind, list[Removed]] = {}
    for item in redaction.removed:
        counts.setdefault(item.kind, []).append(item)
    kinds = sorted(counts, key=lambda kind: (kind in (Kind.BLOB, Kind.VENDOR_ID), kind.rank))
    return tuple(
        Group(kind.name, kind.title, sum(bool(i.placeholder) for i in counts[kind]), sum(i.count for i in counts[kind]))
        for kind in kinds
    )

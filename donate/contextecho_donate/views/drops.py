"""The donor's drops, each with what it left elsewhere and what it took along."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from contextecho_consent.choices import Change
from contextecho_donate.core.result import Index, Result
from contextecho_donate.views.sources import source_row
from contextecho_redaction import Drops
from contextecho_schemas import Place
from contextecho_schemas.text import counted

DROPPING_LEFTOVERS = "dropping what a drop left"
RECORDS_NAMED = 5


@dataclass(frozen=True)
class Elsewhere:
    """Other messages that hold a dropped text, or that lost it too."""

    text: str
    records: tuple[int, ...]  # the first few
    offer: str = ""  # to drop them all


@dataclass(frozen=True)
class Dropped:
    """A message, all from one source, or the messages that went in one step."""

    what: str
    place: Place
    source: str = ""  # its id
    step: str = ""  # its id
    elsewhere: tuple[Elsewhere, ...] = ()


def dropped_rows(result: Result, drops: Drops, history: Iterable[Change]) -> Iterator[Dropped]:
    """One of a record that this scope leaves out is not listed, and applies again in a scope that has it."""
    index, steps = result.index, []
    alone = {place for place in drops.messages if index.file.between(place.line, place.line)}
    for change in (change for change in history if change.label == DROPPING_LEFTOVERS):
        found = index.marks.find(mark for edit in change.edits for mark in edit.added.drops)
        if places := alone.intersection(place for some in found.values() for place in some):
            steps.append(Dropped(f"{counted(len(places), 'message')} with dropped lines", min(places), step=change.id))
            alone -= places
    for place in sorted(alone):
        yield Dropped(f"Record {place.line:,}", place, elsewhere=tuple(_elsewhere(index, place)))
    for origin in drops.origins:
        row = source_row(result, origin, dropped=True)
        yield Dropped(f"All from {row.name}", row.first, row.id, elsewhere=tuple(_elsewhere(index, origin)))
    yield from steps


def _elsewhere(index: Index, drop: Hashable) -> Iterator[Elsewhere]:
    if leftover := index.leftovers.get(drop):
        lines = f"{leftover.left:,} of its {leftover.lines:,} lines" if leftover.lines > 1 else "Its text"
        verb, messages = "stands" if leftover.left == 1 else "stand", len(leftover.places)
        offer = f"Drop those {messages:,} too" if messages > 1 else "Drop that too"
        yield _naming(f"{lines} still {verb} in {counted(messages, 'other message')}", leftover.records, offer)
    if taken := index.taken_along.get(drop):
        yield _naming(f"The same words were also removed from {counted(len(taken), 'other record')}", taken)


def _naming(text: str, records: Sequence[int], offer: str = "") -> Elsewhere:
    return Elsewhere(text + (", such as" if records[RECORDS_NAMED:] else ":"), tuple(records[:RECORDS_NAMED]), offer)

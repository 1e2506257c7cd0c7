"""The donor's choices in the review, and the files and tools that can be dropped whole."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import ClassVar, NamedTuple

from textual.binding import Binding, BindingType
from textual.content import Content

from contextecho_donate.terminal.panels import Find, Jump, Panel
from contextecho_donate.terminal.parts import MUTED
from contextecho_donate.views import wording
from contextecho_donate.views.drops import Elsewhere
from contextecho_donate.views.sources import SourceRow
from contextecho_schemas import Level, Place


class _Change(NamedTuple):
    what: str
    how: str
    place: Find | Jump
    undo: Callable[[], None]
    warning: str = ""
    level: Level | None = None
    drop_more: Callable[[], None] | None = None


class Changes(Panel):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("x", "take_back", "Undo this one"),
        Binding("w", "next_level", "Where it holds"),
        Binding("d", "drop_more", show=False),
    ]

    def _changes(self) -> Iterator[_Change]:
        view, review, answers = self.review, self.flow.review, self.flow.answers
        for terms, undo_one in ((view.terms, answers.unscrub), (view.answers, answers.ask_again)):
            for term in terms:
                how = term.outcome + (f" · {wording.LEVELS[term.level].lower()}" if term.level else "")
                found = Find(term.placeholder or term.text)
                yield _Change(term.text, how, found, partial(undo_one, term.text), level=term.level)
        yield from (_Change(text, "restored", Find(text), partial(review.unrestore, text)) for text in view.restored)
        for drop in view.dropped:
            undo = partial(review.undrop_source, drop.source) if drop.source else partial(review.undrop, drop.place)
            undo = partial(review.undo, drop.step) if drop.step else undo
            notes = "".join(map(_note, drop.elsewhere))
            place = Place(drop.elsewhere[0].records[0]) if drop.elsewhere else drop.place
            more = partial(review.drop_leftovers, drop.place, drop.source)
            yield _Change(drop.what, "dropped", Jump(place), undo, notes, drop_more=more)
        if view.cut:
            yield _Change(f"All after record {view.cut.line:,}", "dropped", Jump(view.cut), review.uncut)

    async def rows(self) -> tuple[str, list[Content]]:
        rows = [Content.assemble(c.what, (f"  {c.how}", MUTED), (c.warning, "$text-warning")) for c in self._changes()]
        return f"u undoes {self.review.undo}." if self.review.undo else "t adds a term to scrub everywhere.", rows

    def on_option_list_option_selected(self) -> None:
        if change := self.choices.chosen(list(self._changes())):
            self.post_message(change.place)

    async def action_take_back(self) -> None:
        if change := self.choices.chosen(list(self._changes())):
            await self.act(change.undo)

    async def action_drop_more(self) -> None:
        if (change := self.choices.chosen(list(self._changes()))) and change.drop_more:
            await self.act(change.drop_more)

    async def action_next_level(self) -> None:
        if (change := self.choices.chosen(list(self._changes()))) and change.level:
            levels = self.review.levels
            await self.act(
                self.flow.answers.set_level, change.what, levels[(levels.index(change.level) + 1) % len(levels)]
            )


def _note(elsewhere: Elsewhere) -> str:
    records = ", ".join(f"record {line:,}" for line in elsewhere.records)
    return f"\n  {elsewhere.text} {records}." + (
        elsewhere.offer and f"\n  Enter shows the first. d: {elsewhere.offer}."
    )


class Sources(Panel):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("x", "drop", "Drop, or bring back")]
    _rows: tuple[SourceRow, ...] = ()

    async def rows(self) -> tuple[str, list[Content]]:
        order = {row.id: number for number, row in enumerate(self._rows)}  # so that each keeps its place
        found = await self.ask(self.flow.review.sources) or ()
        self._rows = tuple(sorted(found, key=lambda row: order.get(row.id, len(order))))
        rows = [Content.assemble((f"{row.kind:<7}", MUTED), row.name, (f"  {row.size}", MUTED)) for row in self._rows]
        return wording.SOURCES if rows else wording.NO_SOURCES, rows

    def on_option_list_option_selected(self) -> None:
        if row := self.choices.chosen(self._rows):
            self.post_message(Jump(row.first))

    async def action_drop(self) -> None:
        review = self.flow.review
        if (row := self.choices.chosen(self._rows)) and await self.act(
            review.undrop_source if row.dropped else review.drop_source, row.id
        ):
            await self.show(review.view())

"""Step 1: the session list."""

from __future__ import annotations

from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Button, Input

from contextecho_donate.terminal.dialogs import Prompt
from contextecho_donate.terminal.parts import MUTED, Buttons, Choices, Page, Text, two_lines
from contextecho_donate.views import wording
from contextecho_donate.views.session_row import Row
from contextecho_donate.wizard.catalog import ROWS_A_PAGE, SORTS, Listing
from contextecho_schemas.text import counted

_A_TO_Z = ("title", "project", "agent")


class ChoosePage(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "search", "Search"),
        Binding("s", "sort", "Sort"),
        Binding("r", "reverse", "Reverse"),
        Binding("o", "open", "Open"),
        Binding("k", "app.aside('scan')", "Find keys"),
        Binding("a", "app.aside('history')", "All"),
        Binding("m", "app.aside('donations')", "My donations"),
        Binding("space", "tick", show=False),
        Binding("t", "tick_all", show=False),
        Binding("down,escape", "to_list", show=False),
    ]
    _sort, _descending, _limit = "date", True, ROWS_A_PAGE
    _listing: Listing | None = None

    def compose(self) -> ComposeResult:
        yield Text(wording.LEAD, "muted")
        with Horizontal(id="tools"):
            yield Input(placeholder="Search titles and projects", compact=True)
            yield Text(classes="muted", id="count")
        yield Choices("sessions")
        yield Text(classes="one-line", id="ticked")
        yield Text(id="nothing")
        yield Buttons(open="Open a file", sample="Try the sample session")

    def on_mount(self) -> None:
        self.query_one(Choices).focus()
        self._scan = self.set_interval(0.2, self._load)
        self._load()

    def _load(self, at: int | None = None) -> None:
        listing = self.flow.catalog.listing(self.query_one(Input).value, self._sort, self._descending, self._limit)
        if not self._listing or (listing.rows, listing.ticked) != (self._listing.rows, self._listing.ticked):
            self.query_one(Choices).fill((_row(row, listing.ticked) for row in listing.rows), at)
        self.query_one("#ticked", Text).say(_about_ticks(listing))
        self._listing, none = listing, not listing.found and not listing.scanning
        found = counted(listing.matching, "session") + (", still looking" if listing.scanning else f" by {self._sort}")
        self.query_one("#count", Text).say(f"{found} {'↓' if self._descending else '↑'}")
        skipped = (
            [f"{counted(len(listing.skipped), 'file')} could not be read. {listing.skipped[0]}"]
            if listing.skipped
            else []
        )
        looked = ["\nNo sessions found. These folders were searched:\n", *listing.looked_in] if none else []
        looked += [f"\n{listing.why_none}"] if none else []
        self.query_one("#nothing", Text).say("\n".join([*looked, *skipped]))
        self.query_one(Choices).display = self.query_one("#tools").display = not none
        self.query_one(Buttons).display = none
        if none:
            self.query_one("#sample", Button).focus()
        if not listing.scanning:
            self._scan.pause()

    def on_input_changed(self) -> None:
        self._load(at=0)

    def on_input_submitted(self) -> None:
        self.action_to_list()

    def on_option_list_option_highlighted(self, event: Choices.OptionHighlighted) -> None:
        if event.option_index > self._limit - 10:
            self._limit += ROWS_A_PAGE
            self._load()

    async def on_option_list_option_selected(self) -> None:
        if self.flow.catalog.ticked:
            await self.act(self.flow.choose_ticked)
        elif self._listing and (row := self.query_one(Choices).chosen(self._listing.rows)):
            await self.act(self.flow.choose, row.id)

    async def action_tick(self) -> None:
        if self._listing and (row := self.query_one(Choices).chosen(self._listing.rows)):
            await self._tick([row.id])

    async def action_tick_all(self) -> None:
        await self._tick([row.id for row in self._listing.rows] if self._listing else [])

    async def _tick(self, ids: list[int]) -> None:
        await self.act(self.flow.catalog.tick, ids, not set(ids) <= set(self.flow.catalog.ticked))
        if self.is_running:
            self._load()

    def action_search(self) -> None:
        self.query_one(Input).focus()

    def action_to_list(self) -> None:
        self.query_one(Choices).focus()

    def action_sort(self) -> None:
        names = list(SORTS)
        self._sort = names[(names.index(self._sort) + 1) % len(names)]
        self._descending = self._sort not in _A_TO_Z
        self._load(at=0)

    def action_reverse(self) -> None:
        self._descending = not self._descending
        self._load(at=0)

    async def action_sample(self) -> None:
        await self.act(self.flow.try_sample)

    @work
    async def action_open(self) -> None:
        if path := await self.app.push_screen_wait(Prompt("The path of a session file")):
            await self.act(self.flow.open_path, path)


def _about_ticks(listing: Listing) -> str | Content:
    keys = ("Space ticks one, t all that are shown.", MUTED)
    if listing.ticked:
        return Content.assemble((f"{len(listing.ticked)} ticked: Enter goes on with them. ", "bold"), keys)
    return Content.assemble(("To donate several: ", MUTED), keys) if listing.found > 1 else ""


def _row(row: Row, ticked: tuple[int, ...]) -> Content:
    tick = ("[x] " if row.id in ticked else "[ ] ") if ticked else ""
    marks = "".join(f"{mark} · " for mark in (row.status, "Fork" if row.continuation else "") if mark)
    title = Content.assemble((marks, "$text-warning"), (row.title, "bold"))
    counts = counted(row.turns, "turn"), counted(row.compactions, "compaction")
    details = (row.date, row.agent, *counts, row.size, row.usefulness.lower())
    return two_lines(
        Content.assemble(tick, (f"{row.project[:20]}  " if row.project else "", "$text-primary"), title),
        " " * len(tick) + " · ".join(details),
    )

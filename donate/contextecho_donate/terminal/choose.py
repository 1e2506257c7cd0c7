"""Step 1: the session list."""

from __future__ import annotations

from collections.abc import Callable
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
from contextecho_donate.wizard.catalog import ROWS_A_PAGE, SORTS, SUGGESTED, Listing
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
        Binding("u", "untick_all", show=False),
        Binding("n", "never_send", show=False),
        Binding("right", "open_alone", show=False),
        Binding("down,escape", "to_list", show=False),
    ]
    _sort, _descending, _limit = SUGGESTED, True, ROWS_A_PAGE
    _listing: Listing | None = None

    def compose(self) -> ComposeResult:
        yield Text(wording.LEAD, "muted")
        with Horizontal(id="tools"):
            yield Input(placeholder="Search titles, projects, “good”", compact=True)
            yield Text(classes="muted", id="count")
        yield Choices("sessions")
        yield Text(id="ticked")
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
        self._listing, none = listing, not listing.found and not listing.scanning
        self._say_what_keys_do()
        order = "" if self._sort == SUGGESTED else f" by {self._sort}"
        found = counted(listing.matching, "session") + (", still looking" if listing.scanning else order)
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

    @property
    def _chosen(self) -> Row | None:
        return self.query_one(Choices).chosen(self._listing.rows) if self._listing else None

    def _say_what_keys_do(self) -> None:
        if self._listing:
            self.query_one("#ticked", Text).say(_about_ticks(self._listing, self._chosen))

    def on_input_changed(self) -> None:
        self._load(at=0)

    def on_input_submitted(self) -> None:
        self.action_to_list()

    def on_option_list_option_highlighted(self, event: Choices.OptionHighlighted) -> None:
        self._say_what_keys_do()
        if event.option_index > self._limit - 10:
            self._limit += ROWS_A_PAGE
            self._load()

    async def on_option_list_option_selected(self) -> None:
        if self.flow.catalog.ticked:
            await self.act(self.flow.choose_ticked)
        else:
            await self.action_open_alone()

    async def action_open_alone(self) -> None:
        if row := self._chosen:
            await self.act(self.flow.choose, row.id)

    async def action_tick(self) -> None:
        if row := self._chosen:
            await self._tick([row.id])

    async def action_tick_all(self) -> None:
        await self._tick([row.id for row in self._listing.rows if row.has_more] if self._listing else [])

    async def action_untick_all(self) -> None:
        await self._tick([*self.flow.catalog.ticked])

    async def action_never_send(self) -> None:
        if (row := self._chosen) and row.can:
            await self._change(self.flow.catalog.never_send, row.id, row.can == "forbid")

    async def _tick(self, ids: list[int]) -> None:
        await self._change(self.flow.catalog.tick, ids, not set(ids) <= set(self.flow.catalog.ticked))

    async def _change(self, action: Callable[..., None], *arguments: object) -> None:
        await self.act(action, *arguments)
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


def _about_ticks(listing: Listing, row: Row | None) -> Content:
    never = {"forbid": f"n: {wording.NEVER_SEND.lower()}.", "allow": f"n: {wording.ALLOW_AGAIN.lower()}."}
    several = "Space ticks one, t all not yet given. " * (listing.found > 1)
    lines = [(listing.offer, ""), (row.refusal if row else "", "$text-warning")]
    if listing.ticked:
        lines.append((f"{len(listing.ticked)} ticked: Enter goes on with them, → opens one, u unticks.", "bold"))
    lines.append((several + never.get(row.can if row else "", ""), MUTED))
    return Content("\n").join(Content.styled(text, style) for text, style in lines if text)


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

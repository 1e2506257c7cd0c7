"""The conversation: a moving window of entries over a session of any length."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from contextecho_donate.reading.passages import Passage
from contextecho_donate.reading.reader import Entry, Page, Show
from contextecho_donate.terminal.dialogs import Prompt, Viewer
from contextecho_donate.terminal.markup import styled
from contextecho_donate.terminal.parts import MUTED, Choices, Part, Text, marked
from contextecho_donate.views import wording
from contextecho_donate.views.review import ReviewView
from contextecho_schemas import Place, Scope

MOST_ENTRIES, MARGIN = 120, 8
MOST_LINES, MOST_CHARACTERS = 10, 640
_SHOWN = {Show.CONVERSATION: "Conversation", Show.TYPED: "Only what I typed", Show.EVERYTHING: "All records"}


class Conversation(Part):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "read", "Read", priority=True),
        Binding("x", "drop", "Drop"),
        Binding("X", "cut", "Cut"),
        Binding("r", "raw", "Raw"),
        Binding("v", "view", "View"),
        Binding("n", "unread", "Unread"),
        Binding("g", "go", "Go to", show=False),
        Binding("home", "end(0)", show=False, priority=True),
        Binding("end", "end(1)", show=False, priority=True),
    ]
    _show, _query = Show.CONVERSATION, ""
    _page = Page((), 1, 0, 0)

    def __init__(self, review: ReviewView) -> None:
        super().__init__()
        self._review = review
        self._loading = asyncio.Lock()  # loads start from several queues, and a slow one must not undo a later one

    def compose(self) -> ComposeResult:
        yield Choices("entries")
        yield Text(classes="muted one-line", id="position")
        yield Text(classes="muted one-line", id="reading")

    @property
    def entry(self) -> Entry | None:
        return self.query_one(Choices).chosen(self._page.entries)

    async def reload(self) -> None:
        """Read the same place again, after an edit."""
        async with self._loading:
            entry = self.entry
            await self._load(entry.place if entry else Place(self._review.fresh_from or 1), forced=entry is not None)

    async def jump(self, place: Place, query: str = "", *, forced: bool = True) -> None:
        """`forced` shows that record even if the view leaves out its kind."""
        async with self._loading:
            self._query = query
            await self._load(place, forced=forced)

    async def _load(self, place: Place, *, forced: bool) -> None:
        reader, before = self.flow.review.reader(), self.entry
        if forced:
            page = await self.ask(reader.around, place.line, self._show, self._query)
        else:
            page = await self.ask(reader.page, place.line, self._show, query=self._query)
        if page:
            moved = before and before.place == place and self.entry  # the arrow keys work during a reload
            self._fill(page, moved.place if moved else place)

    def _fill(self, page: Page, place: Place) -> None:
        self._page = page
        at = next((n for n, entry in enumerate(page.entries) if entry.place >= place), len(page.entries))
        width = self.app.size.width - 4
        self.query_one(Choices).fill((_drawn(entry, width) for entry in page.entries), at)
        self._show_position()

    def show(self, review: ReviewView) -> None:
        self._review = review
        counts = (f"{share.read:,}/{share.messages:,} {share.title}" for share in review.reading)
        time = review.reading_time and f"{review.reading_time}. "
        self.query_one("#reading", Text).say(f"{time}Read: {' · '.join(counts)}")

    def _show_position(self) -> None:
        cut = " · the rest is dropped" if self._review.cut else ""
        where = f"record {self.entry.line if self.entry else 0:,} of {self._page.lines:,}{cut}"
        if self.entry and 0 < self._review.fresh_from <= self.entry.line:
            where += " · new since you donated"
        self.query_one("#position", Text).say(f"{_SHOWN[self._show]} · {where} · g goes to a record")

    async def on_option_list_option_highlighted(self) -> None:
        """Load a page at whichever end the reader is nearing, and let go of the far end."""
        page, at = self._page, self.query_one(Choices).highlighted or 0
        self._show_position()
        if (entry := self.entry) and self.query_one(Choices).has_focus and not entry.folded and not _opening(entry)[1]:
            await self.ask(self.flow.review.mark_read, [entry.place])
        onward = page.last < page.lines and at >= len(page.entries) - MARGIN
        if onward or (page.first > 1 and at < MARGIN):
            line = page.last + 1 if onward else page.first - 1
            more = await self.ask(
                self.flow.review.reader().page, line, self._show, backward=not onward, query=self._query
            )
            if more and page is self._page:
                joined = _joined(page, more) if onward else _joined(more, page, keep_start=True)
                self._fill(joined, self.entry.place if self.entry else Place(line))

    def on_option_list_option_selected(self) -> None:
        self.action_read()

    def action_read(self) -> None:
        if entry := self.entry:
            reader = self.flow.review.reader()

            def read(start: int | None) -> Passage:
                passage = reader.text(entry.place, start, self._query)
                if passage.end == passage.length:
                    self.flow.review.mark_read([entry.place])
                return passage

            self._open(entry.label, entry.line, read)

    async def action_unread(self) -> None:
        if place := await self.ask(self.flow.review.next_unread, self.entry.place if self.entry else Place(0)):
            await self.jump(place, self._query)
        else:
            self.front.tell("You have read all of it.")

    def action_raw(self, note: str = "") -> None:
        if entry := self.entry:
            reader, title = self.flow.review.reader(), f"Record {entry.line:,}, as it will be sent. {note}"
            self._open(title, entry.line, lambda start: reader.raw(entry.line, start, self._query))

    @work
    async def _open(self, title: str, line: int, read: Callable[[int | None], Passage]) -> None:
        if not (opening := await self.ask(read, None)):
            return
        if text := await self.app.push_screen_wait(Viewer(title, opening, read, self._query)):
            await self.act(self.flow.review.scrub, text, lines=(line, line))

    async def action_drop(self) -> None:
        if not (entry := self.entry) or entry.kind == "compaction":
            return
        if self.flow.review.is_dropped(entry.place):
            await self.act(self.flow.review.undrop, entry.place)
        elif await self.act(self.flow.review.drop, entry.place):
            self.front.tell(f"Dropped. {wording.DROP}")

    async def action_cut(self) -> None:
        if self.entry and await self.act(self.flow.review.cut, self.entry.place):
            self.front.tell("Everything after that message is dropped. u undoes it.")

    async def action_view(self) -> None:
        whole = self._review.scope in (Scope.EVERYTHING, Scope.PROSE)
        views = [show for show in Show if whole or show is not Show.EVERYTHING]
        self._show = views[(views.index(self._show) + 1) % len(views)]
        await self.jump(Place(self.entry.line if self.entry else 1), self._query, forced=False)
        if not self._page.entries:
            await self.action_end(1)

    async def action_end(self, last: int) -> None:
        async with self._loading:
            reader = self.flow.review.reader()
            line = reader.lines if last else 1
            if page := await self.ask(reader.page, line, self._show, backward=bool(last), query=self._query):
                self._fill(page, Place(line + last))

    @work
    async def action_go(self) -> None:
        typed = await self.app.push_screen_wait(Prompt(f"Go to a record, from 1 to {self._page.lines:,}"))
        if (digits := (typed or "").replace(",", "")).isdecimal():
            await self.jump(Place(int(digits[:12])))


def _joined(first: Page, second: Page, *, keep_start: bool = False) -> Page:
    page = Page(first.entries + second.entries, first.first, second.last, second.lines)
    if len(page.entries) > MOST_ENTRIES and keep_start:
        page = replace(page, last=page.entries[MOST_ENTRIES - 1].line)
    elif len(page.entries) > MOST_ENTRIES:
        page = replace(page, first=page.entries[-MOST_ENTRIES].line)
    return replace(page, entries=tuple(entry for entry in page.entries if page.first <= entry.line <= page.last))


def _drawn(entry: Entry, width: int) -> Content:
    if entry.kind == "compaction":
        return Content.styled(" The conversation was compacted here ".center(width, "─"), MUTED)
    if entry.folded:
        line = Content.assemble((f"  ▸ {entry.label} ", "bold"), marked(entry.gist))
        return line.stylize_before(MUTED).truncate(width, ellipsis=True)
    shown, partial = _opening(entry)
    who = (
        f"{entry.label}{f' ({entry.turn})' * bool(entry.turn)}  ",
        "bold $text-accent" if entry.kind == "prompt" else "bold",
    )
    return Content.assemble(
        "\n" if entry.kind == "prompt" else "", who, shown, (" … Enter shows all" if partial else "", MUTED)
    )


def _opening(entry: Entry) -> tuple[Content, bool]:
    """What the list shows of a message, and whether there is more."""
    whole = styled(entry.body)
    shown = whole[: len("\n".join(whole.plain[:MOST_CHARACTERS].split("\n")[:MOST_LINES]))]
    return shown, len(shown) < len(whole) or entry.body.start > 0 or entry.body.end < entry.body.length

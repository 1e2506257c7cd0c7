"""The credentials in every session."""

from __future__ import annotations

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from contextecho_donate.terminal.parts import MUTED, Choices, Page, Text, Working
from contextecho_donate.wizard.scanning import LEAD, ROWS_A_PAGE, ScanView, SecretRow
from contextecho_schemas.text import counted


class ScanPage(Page):
    DEFAULT_CSS = "ScanPage Choices { text-wrap: nowrap; text-overflow: ellipsis; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("d", "mark", "Dealt with, or not"),
        Binding("a", "again", "Scan again"),
        Binding("escape", "back", "Back"),
    ]
    _limit = ROWS_A_PAGE
    _rows: tuple[SecretRow, ...] = ()

    def compose(self) -> ComposeResult:
        yield Text("Credentials in your sessions", "heading")
        yield Text(LEAD, "muted")
        yield Working()
        yield Text(classes="gap", id="summary")
        yield Choices().add_class("gap")
        yield Text(id="details")

    def on_mount(self) -> None:
        self.query_one(Choices).focus()
        self._poll = self.set_interval(0.2, self._load)
        self.flow.catalog.credentials.start()

    def _load(self) -> None:
        view = self.flow.catalog.credentials.view(self._limit)
        self.query_one(Working).show(view.status)
        self.query_one("#summary", Text).say(_summary(view))
        if view.rows != self._rows:
            self._rows = view.rows
            self.query_one(Choices).fill(map(_line, view.rows))
            self._show_details()
        if not view.status.running:
            self._poll.pause()

    def _show_details(self) -> None:
        row = self.query_one(Choices).chosen(self._rows)
        places = [Content.assemble(place and f"{place} ", (path, MUTED)) for place, path in row.sessions] if row else []
        more = [Content(f"and {counted(row.session_count - 2, 'more file')}")] if row and len(places) > 2 else []
        self.query_one("#details", Text).say(
            Content("\n").join([Content(f"{row.advice} {row.revoke_url}"), *places[:2], *more]) if row else ""
        )

    def on_option_list_option_highlighted(self, event: Choices.OptionHighlighted) -> None:
        if event.option_index > self._limit - 10:
            self._limit += ROWS_A_PAGE
            self._load()
        self._show_details()

    async def action_mark(self) -> None:
        if row := self.query_one(Choices).chosen(self._rows):
            await self.act(self.flow.catalog.credentials.mark, row.id, dealt_with=not row.dealt_with)
            self._load()

    def action_again(self) -> None:
        self.flow.catalog.credentials.start(again=True)
        self._poll.resume()

    async def action_back(self) -> None:
        self.flow.catalog.credentials.task.cancel()
        await self.app.run_action("aside('')")


def _summary(view: ScanView) -> Content | str:
    more = " The scan command names the others." if view.skipped[1:] else ""
    skipped = f"\n{view.skipped[0]}{more}" if view.skipped else ""
    passed_over = (f"\n{' '.join(view.passed_over)}", MUTED) if view.passed_over else ""
    verdict = (view.summary, "bold $text-warning" if view.skipped else "bold")
    return view.summary and Content.assemble(verdict, " ", view.what_to_do, skipped, passed_over)


def _line(row: SecretRow) -> Content:
    standing = "dealt with" if row.dealt_with else row.certainty
    level = (f"{standing:<11}", "bold $text-warning" if standing == "sure" else MUTED)
    return Content.assemble(level, (row.name, "bold"), f" {row.hint}  ", (row.seen, MUTED))

"""The report on all sessions, and the sessions that it suggests."""

from __future__ import annotations

import webbrowser
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import OptionList

from contextecho_donate.loopback import has_browser
from contextecho_donate.terminal.evidence import anchor_text
from contextecho_donate.terminal.parts import MUTED, Choices, Page, Text, Working
from contextecho_donate.terminal.report import written_text
from contextecho_donate.views import wording
from contextecho_donate.wizard.wizard import WizardView


class OverviewPage(Page):
    DEFAULT_CSS = """
    OverviewPage VerticalScroll { height: 1fr; }
    OverviewPage #suggestions { height: auto; max-height: 6; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "app.focus_next", "Text or sessions"),
        Binding("o", "open", "Open the report"),
        Binding("escape", "back", "Back"),
    ]

    def compose(self) -> ComposeResult:
        yield Text("All my sessions", "heading")
        yield Working()
        with VerticalScroll():
            yield Text(wording.OVERVIEW, "muted")
            yield Text(id="result")
            yield Text(classes="gap", id="anchor")
        yield Text(classes="heading gap", id="worth")
        yield Choices("suggestions")

    async def on_mount(self) -> None:
        self.query_one(VerticalScroll).focus()
        await self.act(self.flow.overview.make)

    def show(self, view: WizardView) -> None:
        super().show(view)
        overview = view.overview
        self.query_one(Working).show(overview.status)
        self.query_one("#result", Text).say(written_text(overview.written) if overview.written else "")
        self.query_one("#anchor", Text).say(anchor_text(overview.evidence))
        self.query_one("#worth", Text).say("Worth a closer look (Enter opens one)" if overview.suggestions else "")
        choices = self.query_one(Choices)
        choices.display = bool(overview.suggestions)
        choices.fill(Content.assemble(f"{s.purpose}: {s.name}  ", (s.why, MUTED)) for s in overview.suggestions)
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "open" or (self.view.overview.written is not None and has_browser())

    async def on_option_list_option_selected(self, chosen: OptionList.OptionSelected) -> None:
        if await self.act(self.flow.open_suggested, chosen.option_index):
            await self.app.run_action("aside('')")

    async def action_open(self) -> None:
        await self.ask(lambda: webbrowser.open(self.flow.overview.html().as_uri()))

    async def action_back(self) -> None:
        self.flow.overview.task.cancel()
        await self.app.run_action("aside('')")

"""The Textual app: shows the page of the step that the flow is on, and keeps it fresh."""

from __future__ import annotations

import os
import time
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.content import Content
from textual.theme import Theme
from textual.widgets import Footer

from contextecho_donate.core.background import Problem
from contextecho_donate.terminal.batch import BatchPage, ReceiptsPage
from contextecho_donate.terminal.choose import ChoosePage
from contextecho_donate.terminal.consent import ConsentPage
from contextecho_donate.terminal.donations import DonationsPage
from contextecho_donate.terminal.front import Front
from contextecho_donate.terminal.overview import OverviewPage
from contextecho_donate.terminal.parts import MUTED, FormPage, Page, Text
from contextecho_donate.terminal.redact import RedactPage
from contextecho_donate.terminal.report import ReportPage, announcement
from contextecho_donate.terminal.review import ReviewPage
from contextecho_donate.terminal.scan import ScanPage
from contextecho_donate.terminal.send import SendPage
from contextecho_donate.wizard.outdated import OutdatedView
from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import Wizard, WizardView
from contextecho_schemas import Blocked

PAGES: dict[str, type[Page]] = {
    "choose": ChoosePage,
    "redact": RedactPage,
    "review": ReviewPage,
    "consent": ConsentPage,
    "send": SendPage,
    "batch": BatchPage,
    "receipts": ReceiptsPage,
    "donations": DonationsPage,
    "scan": ScanPage,
    "report": ReportPage,
    "history": OverviewPage,
}
DARK = Theme(
    "dark",
    primary="#62d2c2",
    accent="#8fb8f0",
    warning="#e5c36b",
    error="#ff9b90",
    success="#74d396",
    foreground="#e7eae8",
    background="#141716",
    surface="#252a29",
    panel="#252a29",
    variables={"footer-key-foreground": "#62d2c2", "chosen": "#2c3835", "faint": "#9aa39f"},
)
LIGHT = Theme(
    "light",
    primary="#0f6b63",
    accent="#1f57a8",
    warning="#7a5a00",
    error="#ad2a1f",
    success="#1b6e3c",
    foreground="#1c1f1e",
    background="#ffffff",
    surface="#ecece8",
    panel="#ecece8",
    dark=False,
    variables={"footer-key-foreground": "#0f6b63", "chosen": "#dcebe8", "faint": "#5c625f"},
)


def run_in_terminal(flow: Wizard) -> None:
    app = WizardApp(flow)
    app.run()
    if app.failure:
        problem = Problem.of(app.failure)
        raise Blocked(problem.cause, problem.remedy)


class WizardApp(Front):
    TITLE = "ContextEcho"
    CSS_PATH = "wizard.tcss"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c,ctrl+q", "quit", show=False, priority=True),
        Binding("ctrl+t", "switch_theme", show=False, priority=True),
    ]

    def __init__(self, flow: Wizard) -> None:
        super().__init__(flow)
        self.page: Page | None = None
        self.failure: Exception | None = None
        self._aside = ""  # a page outside the steps
        self._next_look = 0.0
        self._header, self._body = Text(id="steps"), Container(id="body")
        self._outdated = Text(classes="notice", id="outdated")
        for theme in (DARK, LIGHT):
            self.register_theme(theme)
        self.theme = "light" if os.environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15") else "dark"

    def compose(self) -> ComposeResult:
        yield self._header
        yield self._outdated
        yield self._body
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.call_later(self.catch_up)
        self.set_interval(0.15, lambda: time.monotonic() > self._next_look and self.call_later(self.catch_up))

    async def catch_up(self) -> None:
        """Only ever called from the app's own queue, so two pages are never mounted at once.

        A closing app takes its widgets down before it closes that queue, and may begin to during either wait.
        """
        if not self.is_running:
            return
        started, view = time.thread_time(), self.flow.view()
        self._next_look = time.monotonic() + 10 * (time.thread_time() - started)  # many sessions take a while
        wanted = PAGES[self._aside or view.page]
        if type(self.page) is not wanted:
            self.clear_notifications()
            await self._body.remove_children()
            if not self.is_running:
                return
            self.page = wanted(view)
            await self._body.mount(self.page)
        elif view == self.page.view:
            return
        if self.is_running:
            self._header.say(_steps(view, self.size.width))
            outdated = view.run.outdated if view.run and not self._aside else OutdatedView()
            self._outdated.say(outdated.note + f" ^R: {outdated.offer.lower()}." * bool(outdated.offer))
            self.page.show(view)

    def action_aside(self, name: str) -> None:
        self._aside = name
        self.call_later(self.catch_up)

    async def action_quit(self) -> None:
        if isinstance(self.page, FormPage):
            self.page.apply()
        self.exit()

    def action_switch_theme(self) -> None:
        self.theme = "light" if self.current_theme.dark else "dark"

    def _handle_exception(self, error: Exception) -> None:
        self.failure = self.failure or error
        super()._handle_exception(error)

    def _print_error_renderables(self) -> None:
        """Textual would print a traceback with every local variable, and those hold transcript text."""


def _steps(view: WizardView, width: int) -> Content:
    names = (Content.styled(s.value.capitalize(), "bold $text-primary" if s is view.step else MUTED) for s in Step)
    title = ("Practice run  ", "bold $text-warning") if view.practice else ("ContextEcho  ", "bold")
    left = Content.assemble(title, Content.styled(" › ", MUTED).join(names))
    run = announcement(view)
    right = (run or "^T theme ^C quit").rjust(width - 2 - left.cell_length)
    return Content.assemble(left, (right, "bold $text-warning" if run else MUTED))

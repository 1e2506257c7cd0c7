"""Step 5: progress, then a receipt, the saved files, or a way to try again."""

from __future__ import annotations

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from contextecho_donate.terminal.donations import points_lines
from contextecho_donate.terminal.parts import Buttons, Form, RunPage, Text, Working, facts
from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import WizardView


class SendPage(RunPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("m", "app.aside('donations')", "My donations"),
        Binding("escape", "cancel", show=False),
    ]

    def compose(self) -> ComposeResult:
        with Form():
            yield Text(classes="heading", id="title")
            yield Working()
            yield Text(classes="notice gap", id="verdict")
            yield Text(classes="gap", id="doubt")
            yield Text(classes="gap", id="outcome")
            yield Text(classes="muted gap", id="note")
        yield Buttons(back="Back", save="Just save the files", retry="Try again", replace="Replace it").add_class(
            "retry"
        )
        yield Buttons(quit="Quit", report="My drift report", leave="Choose another session").add_class("next")

    def show(self, view: WizardView) -> None:
        super().show(view)
        outcome = self.run.outcome
        assert outcome
        self.query_one("#title", Text).say(outcome.title)
        self.query_one(Working).show(outcome.status)
        self.query_one("#verdict", Text).say(f"{outcome.verdict}.")
        told: str | Content = outcome.saved_in and f"The files are in\n{outcome.saved_in}"
        if receipt := outcome.receipt:
            where = {"Sent to": receipt.destination, "Session": receipt.session, "Credit": receipt.credit}
            told = facts(Donation=receipt.id, **where, Status=receipt.meaning, Points=points_lines(receipt.points))
        self.query_one("#outcome", Text).say(told)
        self.query_one("#note", Text).say(f"{outcome.remarks}\n\n{outcome.note}\n{outcome.submit_command}".strip())
        doubt = outcome.doubt
        unanswered = doubt and facts(Upload=doubt.id, Sent=f"{doubt.sent} to {doubt.destination}", Status=doubt.meaning)
        self.query_one("#doubt", Text).say(unanswered + "\nPress M to check or withdraw it." if unanswered else "")
        self.query_one(".next").display = "leave" in outcome.can
        self.query_one(".retry").display = "back" in outcome.can
        for name in ("save", "retry", "replace"):
            self.query_one(f"#{name}").display = name in outcome.can
        self.can_focus = not outcome.can  # with no button on show, only that brings the keys here
        safest = next((name for name in ("leave", "retry", "back") if name in outcome.can), "")
        (self.query_one(f"#{safest}") if safest else self).focus()

    async def action_cancel(self) -> None:
        await self.act(self.flow.cancel)

    async def action_back(self) -> None:
        await self.act(self.flow.go, Step.CONSENT)

    async def action_save(self) -> None:
        await self.act(self.flow.save_instead)

    async def action_retry(self) -> None:
        await self.act(self.flow.send_again)

    async def action_replace(self) -> None:
        await self.act(self.flow.send_again, in_place=True)

    async def action_report(self) -> None:
        await self.app.run_action("aside('report')")

    async def action_leave(self) -> None:
        await self.act(self.flow.go, Step.CHOOSE)

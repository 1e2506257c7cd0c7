"""Step 5: progress, then a receipt, the saved files, or a way to try again."""

from __future__ import annotations

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from contextecho_donate.flow import wording
from contextecho_donate.flow.wizard import Step, WizardView
from contextecho_donate.terminal.parts import Buttons, Form, SessionPage, Text, Working, facts


class SendPage(SessionPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("m", "app.aside('donations')", "My donations"),
        Binding("escape", "cancel", show=False),
    ]

    def compose(self) -> ComposeResult:
        with Form():
            yield Text(classes="heading", id="title")
            yield Working()
            yield Text(f"{self.session.review.verdict}.", "notice gap")
            yield Text(classes="gap", id="doubt")
            yield Text(classes="gap", id="outcome")
            yield Text(classes="muted gap", id="note")
        yield Buttons(back="Back", save="Just save the files", again="Try again", in_place="Replace it").add_class(
            "retry"
        )
        yield Buttons(quit="Quit", report="My drift report", another="Choose another session").add_class("next")

    def show(self, view: WizardView) -> None:
        super().show(view)
        checkout, running = self.session.checkout, self.session.checkout.status.running
        receipt, saved = checkout.receipt, not checkout.sending and checkout.saved_in
        self.query_one("#title", Text).say(checkout.title)
        self.query_one(Working).show(checkout.status)
        outcome, note = self.query_one("#outcome", Text), self.query_one("#note", Text)
        if receipt:
            where = {"Sent to": receipt.destination, "Session": receipt.session, "Credit": receipt.credit}
            outcome.say(facts(Donation=receipt.id, **where, Status=receipt.meaning))
            note.say(f"{checkout.review_note}\n\n{wording.AFTER_SENDING}".strip())
        elif saved:
            outcome.say(f"The files are in\n{checkout.saved_in}")
            note.say(wording.PRACTICE_SAVED if view.practice else f"To send them later:\n{checkout.submit_command}")
        else:
            outcome.say("")
            note.say("" if running or checkout.replaceable else wording.KEPT)
        doubt = checkout.doubt
        unanswered = doubt and facts(Upload=doubt.id, Sent=f"{doubt.sent} to {doubt.destination}", Status=doubt.meaning)
        self.query_one("#doubt", Text).say(unanswered + "\nPress M to check or withdraw it." if unanswered else "")
        self.query_one("#again").display = not checkout.replaceable
        self.query_one("#in_place").display = bool(checkout.replaceable)
        self.query_one(".next").display = bool(receipt or saved)
        self.query_one(".retry").display = not (running or receipt or saved)
        self.query_one("#save").display = checkout.sending
        self.can_focus = running  # with no button on show, only that brings the keys here
        if running:
            self.focus()
        else:
            retry = "#back" if checkout.replaceable else "#again"
            self.query_one("#another" if receipt or saved else retry).focus()

    async def action_cancel(self) -> None:
        await self.act(self.flow.cancel)

    async def action_back(self) -> None:
        await self.act(self.flow.go, Step.CONSENT)

    async def action_save(self) -> None:
        await self.act(self.flow.save_instead)

    async def action_again(self) -> None:
        await self.act(self.flow.send_again)

    async def action_in_place(self) -> None:
        await self.act(self.flow.send_in_place)

    async def action_report(self) -> None:
        await self.app.run_action("aside('report')")

    async def action_another(self) -> None:
        await self.act(self.flow.go, Step.CHOOSE)

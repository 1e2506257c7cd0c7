"""My donations: outcome, credit, replacement and withdrawal."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from contextecho_consent.choices import Credit
from contextecho_donate.terminal.dialogs import CreditDialog, Dialog
from contextecho_donate.terminal.parts import MUTED, Buttons, Choices, Form, Page, Text, Tick, facts
from contextecho_donate.views import wording
from contextecho_donate.views.donation import Donation
from contextecho_donate.views.points import PointsView
from contextecho_schemas import Identity


def points_lines(points: PointsView | None) -> str:
    """For `facts`."""
    return f"\n{'':10}".join(points.sentences if points else ())


class DonationsPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("o", "outcome", "Check outcome"),
        Binding("a", "check_all", "Check all"),
        Binding("c", "credit", "Credit"),
        Binding("r", "replace", "Replace"),
        Binding("w", "withdraw", "Withdraw"),
        Binding("escape", "app.aside('')", "Back"),
    ]
    _donations: tuple[Donation, ...] = ()

    def compose(self) -> ComposeResult:
        yield Text("My donations", "heading")
        yield Text(wording.DONATIONS, "muted")
        yield Text(id="points", classes="gap")
        yield Choices().add_class("gap", "one-line")
        yield Text(id="details")

    def on_mount(self) -> None:
        self._load()
        self.query_one(Choices).focus()

    @property
    def _chosen(self) -> Donation | None:
        return next((choices.chosen(self._donations) for choices in self.query(Choices)), None)

    def _load(self) -> None:
        self._donations = self.flow.donations.listing()
        rows = (Content.assemble((f"{d.sent[:16]}  ", MUTED), f"{d.state:<13} ", d.title) for d in self._donations)
        self.query_one(Choices).fill(rows)
        self.on_option_list_option_highlighted()

    def on_option_list_option_highlighted(self) -> None:
        d = self._chosen
        details = d and facts(
            Donation=d.id,
            Status=f"{d.meaning} {d.warning}".strip(),
            Reason=d.reason,
            Session=d.session,
            Relay=d.destination,
            Credit=d.credit,
            History=f"\n{'':10}".join(d.history[-4:]),
        )
        self.query_one("#details", Text).say(details or wording.NO_DONATIONS)
        points = d and d.points
        self.query_one("#points", Text).say(f"{points.in_words} (As of {points.as_of}.)" if points else "")
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "check_all":
            return sum(donation.open for donation in self._donations) > 1
        chosen = self._chosen
        return chosen is not None and (chosen.replaceable if action == "replace" else chosen.open)

    async def _request(self, call: Callable[[], str]) -> None:
        self.front.tell("Asking the relay…")
        answer = await self.ask(call)
        if self.is_running:
            self._load()
        if answer:
            self.front.tell(answer)

    @work
    async def action_outcome(self) -> None:
        if chosen := self._chosen:
            await self._request(lambda: self.flow.donations.check_outcome(chosen.id))

    @work
    async def action_check_all(self) -> None:
        await self._request(self.flow.donations.check_all)

    @work
    async def action_credit(self) -> None:
        chosen = self._chosen
        if chosen and (
            new := await self.app.push_screen_wait(CreditDialog(Credit(Identity(chosen.name), chosen.public)))
        ):
            await self._request(lambda: self.flow.donations.change_credit(chosen.id, new.identity, new.public))

    async def action_replace(self) -> None:
        if self._chosen and await self.act(self.flow.replace_donation, self._chosen.id):
            await self.app.run_action("aside('')")

    @work
    async def action_withdraw(self) -> None:
        if not (chosen := self._chosen):
            return
        self.front.tell("Asking the relay…")
        if not (notes := await self.ask(self.flow.donations.withdrawal_notes, chosen.id)):
            return
        self.app.clear_notifications()
        if (this_copy := await self.app.push_screen_wait(_Withdrawal(chosen.id, *notes))) is not None:
            await self._request(lambda: self.flow.donations.withdraw(chosen.id, this_copy))


class _Withdrawal(Dialog[bool]):
    """Its answer is whether the session's other copies stay."""

    def __init__(self, handle: str, note: str, one_copy_note: str) -> None:
        super().__init__()
        self._handle, self._note, self._one_copy_note = handle, note, one_copy_note

    def compose(self) -> ComposeResult:
        with Form(classes="box"):
            yield Text(f"Withdraw {self._handle}?", "heading")
            yield Text(self._note)
            if self._one_copy_note:
                yield Tick(wording.THIS_COPY, id="this-copy").add_class("gap")
                yield Text(self._one_copy_note, "muted")
            yield Buttons(cancel="Cancel", confirm="Withdraw it")

    def action_confirm(self) -> None:
        self.dismiss(any(tick.value for tick in self.query(Tick)))

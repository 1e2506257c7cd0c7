"""My donations: outcome, credit, replacement and withdrawal."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from contextecho_donate.flow import wording
from contextecho_donate.flow.donations import Donation
from contextecho_donate.flow.preview import Credit
from contextecho_donate.terminal.dialogs import Confirm, CreditDialog
from contextecho_donate.terminal.parts import MUTED, Choices, Page, Text, facts
from contextecho_schemas import Identity


class DonationsPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("o", "outcome", "Check outcome"),
        Binding("c", "credit", "Credit"),
        Binding("r", "replace", "Replace"),
        Binding("w", "withdraw", "Withdraw"),
        Binding("escape", "app.aside('')", "Back"),
    ]
    _donations: tuple[Donation, ...] = ()

    def compose(self) -> ComposeResult:
        yield Text("My donations", "heading")
        yield Text(wording.DONATIONS, "muted")
        yield Choices().add_class("gap")
        yield Text(id="details")

    def on_mount(self) -> None:
        self._load()
        self.query_one(Choices).focus()

    @property
    def _chosen(self) -> Donation | None:
        return next((choices.chosen(self._donations) for choices in self.query(Choices)), None)

    def _load(self) -> None:
        self._donations = self.flow.donations.listing()
        rows = (Content.assemble(f"{d.id}  ", (f"{d.date}  ", MUTED), d.state) for d in self._donations)
        self.query_one(Choices).fill(rows)
        self.on_option_list_option_highlighted()

    def on_option_list_option_highlighted(self) -> None:
        d = self._chosen
        details = d and facts(
            Status=d.meaning, Reason=d.reason, Session=d.session, Relay=d.destination, Credit=d.credit
        )
        self.query_one("#details", Text).say(details or wording.NO_DONATIONS)
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        chosen = self._chosen
        return chosen is not None and (chosen.replaceable if action == "replace" else chosen.open)

    async def _request(self, call: Callable[[], str]) -> None:
        self.front.tell("Asking the relay…")
        if answer := await self.ask(call):
            self._load()
            self.front.tell(answer)

    @work
    async def action_outcome(self) -> None:
        if chosen := self._chosen:
            await self._request(lambda: self.flow.donations.check_outcome(chosen.id))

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
        question = Confirm(f"Withdraw {chosen.id}?", chosen.withdrawal_note, "Withdraw it")
        if await self.app.push_screen_wait(question):
            await self._request(lambda: self.flow.donations.withdraw(chosen.id))

"""Step 2: what to remove."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import ClassVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from contextecho_donate.flow import wording
from contextecho_donate.flow.choices import Setup
from contextecho_donate.flow.wizard import Step, WizardView
from contextecho_donate.terminal.dialogs import Confirm, Prompt
from contextecho_donate.terminal.parts import (
    Buttons,
    Field,
    Form,
    IdentityFields,
    OneOf,
    SessionPage,
    Text,
    Tick,
    Working,
)
from contextecho_redaction.term_lists import format_terms, read_terms
from contextecho_schemas import BadInput, Scope, Tier


class RedactPage(SessionPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "redact", show=False),
        Binding("tab", "app.focus_next", "Next"),
        Binding("ctrl+o", "terms_file", "Terms from a file", priority=True),
        Binding("escape", "back", "Back"),
    ]

    def compose(self) -> ComposeResult:
        session, setup = self.session, self.session.setup
        found = ", ".join(f"{found.value} ({found.what.lower()})" for found in session.found)
        with Form():
            yield Text(session.row.title, "heading one-line")
            yield Text(session.notice, "notice")
            yield OneOf(setup.scope.value, id="scope")
            if session.relatives.offer:
                yield Tick(session.relatives.offer, session.relatives.taken, id="relatives").add_class("gap")
            yield Text(wording.TIERS[Tier.FULL_REDACTED][1], "muted gap")
            yield Tick(": ".join(wording.TIERS[Tier.USER_MINIMIZED]), setup.tier is Tier.USER_MINIMIZED, id="stricter")
            yield Field(
                "Your terms", session.terms_text, id="terms", hint="With commas between; ^O adds a file"
            ).add_class("gap")
            yield Text(wording.TERMS_HINT, "muted")
            yield Text(f"Who you are, to remove. {found and f'Found on this machine: {found}.'}", "gap")
            yield IdentityFields(setup.identity)
            yield Tick(wording.USE_FOLDER, setup.project_folder, id="project-folder").add_class("gap")
            yield Text("" if session.folder_allowed else wording.FOLDER_OFF, "muted gap")
            yield Tick(wording.USE_MODEL, setup.name_model, id="name-model")
            yield Text(classes="muted", id="model")
            yield Buttons(download=f"Download ({session.name_model.size})", decline="No, thanks").add_class("inline")
        yield Working()
        yield Buttons(back="Back", discard="Discard draft", report="My drift report", redact="Redact and review ⏎")

    def on_mount(self) -> None:
        self.query_one("#terms").focus(scroll_visible=False)  # or the notice above may be scrolled away

    def show(self, view: WizardView) -> None:
        super().show(view)
        model, review = self.session.name_model, self.session.review
        of_model = model.status.running or (model.status.problem and not review.status.running)
        self.query_one(Working).show(model.status if of_model else review.status)
        sizes = {scope: size.replace("about ", "~") for scope, size in self.session.scope_sizes.items()}
        self.query_one(OneOf).show(
            {key.value: (f"{name} {sizes.get(key, '')}", text) for key, (name, text) in wording.SCOPES.items()}
        )
        self.query_one("#model", Text).say("" if model.ready else model.text)
        self.query_one("#project-folder").display = self.session.folder_allowed
        self.query_one("#name-model").display = model.ready
        self.query_one(".inline").display = model.offer and not self._working
        self.query_one("#report").display = not view.several
        self.query_one("#discard").display = self.session.has_draft

    @property
    def _working(self) -> bool:
        return self.session.name_model.status.running or self.session.review.status.running

    def _chosen(self) -> tuple[Setup, str]:
        tier = Tier.USER_MINIMIZED if self.query_one("#stricter", Tick).value else Tier.FULL_REDACTED
        model, folder = (self.query_one(tick, Tick).value for tick in ("#name-model", "#project-folder"))
        setup = Setup(tier, self.query_one(IdentityFields).identity, model, folder, Scope(self.query_one(OneOf).value))
        return setup, self.query_one("#terms", Input).value

    @on(Input.Changed)
    @on(OneOf.Changed)
    @on(Tick.Changed)
    def _note(self) -> None:
        with suppress(BadInput):  # the session was left meanwhile
            self.flow.note_form(*self._chosen())

    @on(Tick.Changed)
    async def _take_along(self) -> None:
        for tick in self.query("#relatives").results(Tick):
            if not await self.act(self.flow.take_along, tick.value) and tick.value != self.session.relatives.taken:
                tick.action_toggle_tick()

    @work
    async def action_terms_file(self) -> None:
        path = await self.app.push_screen_wait(Prompt("The path of a text file with terms"))
        if path and (terms := await self.ask(read_terms, Path(path))):
            field = self.query_one("#terms", Input)
            field.value = ", ".join(filter(None, [field.value.strip(), format_terms(terms)]))

    async def on_input_submitted(self) -> None:
        await self.action_redact()

    async def action_redact(self) -> None:
        if not self._working:
            await self.act(self.flow.redact, *self._chosen())

    async def action_report(self) -> None:
        if await self.act(self.flow.redact, *self._chosen(), stay=True):
            await self.app.run_action("aside('report')")

    async def action_back(self) -> None:
        await (self.act(self.flow.cancel) if self._working else self.act(self.flow.go, Step.CHOOSE))

    async def action_download(self) -> None:
        await self.act(self.flow.name_model.download)

    async def action_decline(self) -> None:
        await self.act(self.flow.name_model.decline)
        self.query_one("#redact").focus()

    @work
    async def action_discard(self) -> None:
        detail = wording.DISCARD_ALL if self.view.several else wording.DISCARD
        if await self.app.push_screen_wait(Confirm("Discard this draft?", detail, "Discard")):
            await self.act(self.flow.discard)

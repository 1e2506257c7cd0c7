"""Step 4: the conditions, credit, and exactly what goes where."""

from __future__ import annotations

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.timer import Timer
from textual.widgets import Button, Input

from contextecho_consent import CONDITIONS, STATEMENTS
from contextecho_donate.flow import wording
from contextecho_donate.flow.checkout import LOOSER
from contextecho_donate.flow.passages import passage
from contextecho_donate.flow.preview import Credit, SentFile
from contextecho_donate.flow.reader import LONG_READ
from contextecho_donate.flow.wizard import Step, WizardView
from contextecho_donate.terminal.dialogs import Viewer
from contextecho_donate.terminal.parts import (
    MUTED,
    Buttons,
    Field,
    Form,
    IdentityFields,
    SessionPage,
    Text,
    Tick,
    problem_text,
)
from contextecho_schemas.text import counted


class ConsentPage(SessionPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "app.focus_next", "Next"),
        Binding("escape", "back", "Back"),
    ]
    _unsaved: Timer | None = None
    _typed: Credit
    _looser: tuple[str, ...] = ()

    def compose(self) -> ComposeResult:
        credit = self._typed = self.session.credit
        with Form():
            with VerticalScroll(id="conditions"):  # takes the focus first, so the page opens on the conditions
                yield Text("The conditions", "heading")
                yield Text("\n\n".join(CONDITIONS))
            for statement in STATEMENTS:
                yield Tick(statement.text, id=statement.id).add_class("statement")
            yield Text("Credit (optional)", "heading gap")
            yield IdentityFields(credit.identity)
            yield Tick("Credit me by name in public", credit.public, id="public")
            yield Text(classes="muted", id="credit-result")
            yield Text(classes="notice gap", id="looser-list")
            yield Tick(wording.LOOSER, id=LOOSER)
            yield Text("Exactly what is sent", "heading gap")
            yield Text(id="scope")
            yield Text(id="files")
            yield Text(classes="muted", id="names")
            yield Buttons(
                read_files="Read the small files" if self.view.several else "Read the two small files"
            ).add_class("inline")
            yield Field("Destination", self.view.relay, id="relay", hint="https://").add_class("gap")
            yield Text(classes="muted", id="earlier")
            yield Text("" if self.view.relay else wording.RELAY_HINT, "muted")
        yield Text(classes="notice one-line gap", id="verdict")
        yield Text(classes="muted one-line", id="missing")
        yield Buttons(back="Back", save="Just save the files", send="Send")

    def on_mount(self) -> None:
        self.query_one("#relay").disabled = self.view.relay_fixed
        self.query_one("#conditions").focus(scroll_visible=False)

    def show(self, view: WizardView) -> None:
        super().show(view)
        review, checkout, credit = self.session.review, self.session.checkout, self._credit
        failed = not review.ready and not review.status.running
        if problem := review.status.problem or checkout.problem:
            self.query_one("#files", Text).say(problem_text(problem))
        elif failed or checkout.files:
            width = max((len(file.name) + 1 for file in checkout.files), default=0)
            files = Content("\n").join(_file_line(file, width) for file in checkout.files)
            self.query_one("#files", Text).say(f"{review.verdict}. Go back to the review." if failed else files)
        self.query_one("#verdict", Text).say(f"{review.verdict}.")
        self.query_one("#names", Text).say(review.names_note)
        named = credit.public and credit.identity.name.strip()
        self.query_one("#credit-result", Text).say(wording.CREDIT_PUBLIC if named else wording.CREDIT_ANONYMOUS)
        self.query_one("#scope", Text).say(checkout.scope)
        self.query_one("#earlier", Text).say(f"{checkout.earlier} {checkout.agent_note}".strip())
        self._show_looser(checkout.looser)

        relay = self.query_one("#relay", Input).value.strip()
        if checkout.credit_problem:
            missing = checkout.credit_problem
        elif any(statement.id not in self._agreed for statement in STATEMENTS):
            missing = "Tick all four boxes to go on."
        elif checkout.looser and LOOSER not in self._agreed:
            missing = "Confirm the looser choices, below the credit."
        else:
            missing = (
                "" if checkout.files and not self._unsaved else review.verdict if failed else "Updating the files…"
            )
        sent = f"files of {counted(len(checkout.files), 'session')}" if view.several else "three files"
        goes = f"The {sent} go to {relay}" if relay else "Sending needs a destination."
        self.query_one("#missing", Text).say(missing or goes)
        self.query_one("#save", Button).disabled = bool(missing)
        self.query_one("#send", Button).disabled = bool(missing) or not relay

    def _show_looser(self, looser: tuple[str, ...]) -> None:
        tick = self.query_one(f"#{LOOSER}", Tick)
        if looser != self._looser and tick.value:  # a tick stands only for the list that it was given to
            tick.action_toggle_tick()
        self._looser, tick.display = looser, bool(looser)
        listed = "\n- ".join(["This gives more away than last time.", *looser])
        self.query_one("#looser-list", Text).say(listed if looser else "")

    @property
    def _agreed(self) -> list[str]:
        return [str(tick.id) for tick in self.query(f".statement, #{LOOSER}").results(Tick) if tick.value]

    @property
    def _credit(self) -> Credit:
        return Credit(self.query_one(IdentityFields).identity, self.query_one("#public", Tick).value)

    def on_tick_changed(self) -> None:
        name = self.query_one("#name", Input)
        if self._credit.public and not self._typed.public and not name.value:
            name.value = self.session.suggested_name
        self.on_input_changed()

    def on_input_changed(self) -> None:
        if self._credit != self._typed:
            self._typed = self._credit
            if self._unsaved:
                self._unsaved.stop()
            self._unsaved = self.set_timer(0.4, self._save_credit)
        self.show(self.view)

    def on_input_submitted(self) -> None:
        self.screen.focus_next()

    async def _save_credit(self) -> None:
        timer = self._unsaved
        if await self.act(self.flow.set_credit, self._credit) and timer is self._unsaved:
            self._unsaved = None
            self.show(self.flow.view())

    def action_read_files(self) -> None:
        text = "\n".join(f"── {file.name} ──\n{file.text}" for file in self.session.checkout.files if file.text)
        self.app.push_screen(Viewer("Sent with the session", passage(text, LONG_READ)))

    async def action_back(self) -> None:
        await self.act(self.flow.go, Step.REVIEW)

    async def action_save(self) -> None:
        await self.act(self.flow.save, self._agreed, self.session.review.sha256)

    async def action_send(self) -> None:
        await self.act(self.flow.send, self._agreed, self.session.review.sha256, self.query_one("#relay", Input).value)


def _file_line(file: SentFile, width: int) -> Content:
    return Content.assemble(f"{file.name:<{width}}{file.size:>8}  ", (file.about, MUTED))

"""Step 4: the conditions, credit, and exactly what goes where."""

from __future__ import annotations

from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Button

from contextecho_consent import CONDITIONS, STATEMENTS
from contextecho_donate.reading.passages import passage
from contextecho_donate.reading.reader import LONG_READ
from contextecho_donate.terminal.dialogs import Viewer
from contextecho_donate.terminal.parts import (
    MUTED,
    Buttons,
    Field,
    Form,
    FormPage,
    IdentityFields,
    Text,
    Tick,
    problem_text,
)
from contextecho_donate.views import wording
from contextecho_donate.views.consent import ALL_FOUR, BOXES, LOOSER, ConsentView, SentFile
from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import WizardView
from contextecho_schemas import Identity


class ConsentPage(FormPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "app.focus_next", "Next"),
        Binding("ctrl+s", "send", "Send"),
        Binding("escape", "back", "Back"),
    ]
    _placed = False

    @property
    def consent(self) -> ConsentView:
        assert self.run.consent
        return self.run.consent

    def fields(self, view: WizardView) -> dict[str, str | bool]:
        return view.run.consent.fields if view.run and view.run.consent else {}

    def change(self, name: str, value: Any, before: Any) -> None:
        if name in BOXES:
            self.flow.consent.tick(name, value)
        else:
            self.flow.consent.edit(**{name: value})

    def compose(self) -> ComposeResult:
        fields = self.consent.fields
        with Form():
            with VerticalScroll(id="conditions"):  # takes the focus first, so the page opens on the conditions
                yield Text("The conditions", "heading")
                yield Text("\n\n".join(CONDITIONS))
            for statement in STATEMENTS:
                yield Tick(statement.text, fields[statement.id], id=statement.id).add_class("statement")
            yield Tick(wording.ALL_FOUR, fields[ALL_FOUR], id=ALL_FOUR)
            yield Text("Credit (optional)", "heading gap")
            yield IdentityFields(Identity(*(str(fields[part]) for part in vars(Identity()))))
            yield Tick("Credit me by name in public", fields["public"], id="public")
            yield Text(classes="muted", id="credit-result")
            yield Text(classes="notice gap", id="looser-list")
            yield Tick(wording.LOOSER, fields[LOOSER], id=LOOSER)
            yield Text("Exactly what is sent", "heading gap")
            yield Text(id="scope")
            yield Text(id="files")
            yield Text(classes="muted", id="names")
            yield Buttons(
                read_files="Read the small files" if self.run.several else "Read the two small files"
            ).add_class("inline")
            yield Field("Destination", str(fields["relay"]), id="relay", hint="https://").add_class("gap")
            yield Text(classes="muted", id="earlier")
            yield Text("" if fields["relay"] else self.consent.relay_hint, "muted")
        yield Text(classes="notice one-line gap", id="verdict")
        yield Text(classes="muted one-line", id="missing")
        yield Buttons(back="Back", save="Just save the files", send="Send")

    def on_mount(self) -> None:
        self.query_one("#relay").disabled = self.consent.relay_fixed
        self.query_one(f"#{ALL_FOUR}").display = self.consent.returning
        self.query_one(f"#{ALL_FOUR}" if self.consent.returning else "#conditions").focus(scroll_visible=False)

    def on_resize(self) -> None:
        """A donor who has read the conditions before begins at the four statements."""
        if self.consent.returning and not self._placed:
            self._placed, form = True, self.query_one(Form)
            first = self.query(".statement").first()
            self.call_after_refresh(lambda: form.scroll_to(y=first.virtual_region.y, animate=False))

    def show(self, view: WizardView) -> None:
        super().show(view)
        consent = self.consent
        if consent.problem or consent.files:
            width = max((len(file.name) + 1 for file in consent.files), default=0)
            files = Content("\n").join(_file_line(file, width) for file in consent.files)
            self.query_one("#files", Text).say(problem_text(consent.problem) if consent.problem else files)
        looser = "\n- ".join(["This gives more away than last time.", *consent.looser])
        texts = {
            "verdict": f"{consent.verdict}.",
            "names": consent.names_note,
            "credit-result": consent.credit_note,
            "scope": consent.scope,
            "earlier": f"{consent.earlier} {consent.agent_note}".strip(),
            "looser-list": looser if consent.looser else "",
            "missing": consent.missing or consent.going,
        }
        for name, text in texts.items():
            self.query_one(f"#{name}", Text).say(text)
        self.query_one(f"#{LOOSER}").display = bool(consent.looser)
        self.query_one("#save", Button).disabled = not consent.can_save
        self.query_one("#send", Button).disabled = not consent.can_send

    def on_input_submitted(self) -> None:
        self.screen.focus_next()

    def action_read_files(self) -> None:
        text = "\n".join(f"── {file.name} ──\n{file.text}" for file in self.consent.files if file.text)
        self.app.push_screen(Viewer("Sent with the session", passage(text, LONG_READ)))

    async def action_back(self) -> None:
        await self.act(self.flow.go, Step.REVIEW)

    async def action_save(self) -> None:
        await self.act(self.flow.save, self.consent.digest)

    async def action_send(self) -> None:
        await self.act(self.flow.send, self.consent.digest)


def _file_line(file: SentFile, width: int) -> Content:
    return Content.assemble(f"{file.name:<{width}}{file.size:>8}  ", (file.about, MUTED))

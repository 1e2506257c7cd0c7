"""Step 2: what to remove."""

from __future__ import annotations

from pathlib import Path
from typing import Any, ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Input

from contextecho_donate.terminal.dialogs import Confirm, Prompt
from contextecho_donate.terminal.parts import (
    Buttons,
    Field,
    Form,
    FormPage,
    IdentityFields,
    Text,
    Tick,
    Working,
)
from contextecho_donate.terminal.projects import ProjectQuestion
from contextecho_donate.views import wording
from contextecho_donate.views.form import FormView
from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import WizardView
from contextecho_redaction.term_lists import format_terms, read_terms
from contextecho_schemas import Identity, Scope, Tier


class RedactPage(FormPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "redact", show=False),
        Binding("tab", "app.focus_next", "Next"),
        Binding("ctrl+o", "terms_file", "Terms from a file", priority=True),
        Binding("escape", "back", "Back"),
    ]

    @property
    def form(self) -> FormView:
        assert self.run.form
        return self.run.form

    def fields(self, view: WizardView) -> dict[str, str | bool]:
        fields = view.run.form.fields if view.run and view.run.form else {}
        return fields and fields | {"tier": fields["tier"] == Tier.USER_MINIMIZED}

    def change(self, name: str, value: Any, before: Any) -> None:
        field, _, project = name.partition("-")
        if field == "own_code":
            self.flow.form.projects.answer(project, value == "yes")
        elif field == "scope":
            self.flow.form.projects.pick_scope(project, Scope(value))
        elif field == "tier":
            self.flow.form.edit(tier=Tier.USER_MINIMIZED if value else Tier.FULL_REDACTED)
        else:
            self.flow.form.edit(**{name: value}, before=before if name == "terms" else "")

    def compose(self) -> ComposeResult:
        form, fields = self.form, self.fields(self.view)
        found = ", ".join(f"{found.value} ({found.what.lower()})" for found in form.found)
        with Form():
            yield Text(self.run.title, "heading one-line")
            yield Text(form.notice, "notice")
            yield from map(ProjectQuestion, form.projects)
            yield Field("Your terms", str(fields["terms"]), id="terms", hint="With commas between; ^O adds a file")
            yield Text(wording.TERMS_HINT, "muted")
            yield Tick(form.subagents_offer, fields["with_subagents"], id="with_subagents").add_class("gap")
            yield Text(wording.TIERS[Tier.FULL_REDACTED][1], "muted gap")
            yield Tick(": ".join(wording.TIERS[Tier.USER_MINIMIZED]), fields["tier"], id="tier")
            yield Text(f"Who you are, to remove. {found and f'Found on this machine: {found}.'}", "gap")
            yield IdentityFields(Identity(*(str(fields[part]) for part in vars(Identity()))))
            yield Tick(wording.USE_FOLDER, fields["project_folder"], id="project_folder").add_class("gap")
            yield Text("" if form.folder_allowed else wording.FOLDER_OFF, "muted gap")
            yield Text(form.history, "muted gap")
            yield Tick(wording.USE_MODEL, fields["name_model"], id="name_model")
            yield Text(classes="muted", id="model")
            yield Buttons(download=f"Download ({self.view.name_model.size})", decline="No, thanks").add_class("inline")
        yield Working()
        yield Buttons(back="Back", discard="Discard draft", report="My drift report", redact="Redact and review ⏎")

    def on_mount(self) -> None:
        """Below the questions of several projects, the terms are out of sight."""
        asked = [project.id for project in self.form.projects if project.asked and not project.answer]
        first = self.query_one(f"#own_code-{asked[0]}" if asked[1:] else "#terms")
        first.focus(scroll_visible=False)  # or the notice above may be scrolled away

    def show(self, view: WizardView) -> None:
        super().show(view)
        model, form = view.name_model, self.form
        self.query_one(Working).show(form.status)
        first = next((project for project in form.projects if not project.answer), None)
        for question, project in zip(self.query(ProjectQuestion), form.projects, strict=True):
            question.show(project, first=project is first)
        self.query_one("#model", Text).say(model.text)
        self.query_one("#with_subagents").display = bool(form.subagents_offer)
        self.query_one("#project_folder").display = form.folder_allowed
        self.query_one("#name_model").display = model.ready
        self.query_one(".inline").display = model.offer and not form.status.running
        self.query_one("#report").display = not self.run.several
        self.query_one("#discard").display = form.has_draft

    @work
    async def action_terms_file(self) -> None:
        path = await self.app.push_screen_wait(Prompt("The path of a text file with terms"))
        if path and (terms := await self.ask(read_terms, Path(path))):
            field = self.query_one("#terms", Input)
            field.value = ", ".join(filter(None, [field.value.strip(), format_terms(terms)]))

    async def on_input_submitted(self) -> None:
        await self.action_redact()

    async def action_redact(self) -> None:
        if not self.form.status.running:
            await self.act(self.flow.go, Step.REVIEW)

    async def action_report(self) -> None:
        self.apply()
        await self.app.run_action("aside('report')")

    async def action_back(self) -> None:
        await (self.act(self.flow.cancel) if self.form.status.running else self.act(self.flow.go, Step.CHOOSE))

    async def action_download(self) -> None:
        await self.act(self.flow.name_model.download)

    async def action_decline(self) -> None:
        await self.act(self.flow.name_model.decline)
        self.query_one("#redact").focus()

    @work
    async def action_discard(self) -> None:
        if await self.app.push_screen_wait(Confirm("Discard this draft?", wording.DISCARD, "Discard")):
            await self.act(self.flow.discard)

"""Several sessions: their list with its questions, and their receipts."""

from __future__ import annotations

from dataclasses import replace
from typing import ClassVar

from rich.cells import set_cell_size
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from contextecho_donate.terminal.dialogs import Confirm
from contextecho_donate.terminal.parts import MUTED, Buttons, Choices, Part, RunPage, Text, Working
from contextecho_donate.views import wording
from contextecho_donate.views.job_list import JobRow, ListView
from contextecho_donate.views.review import QUESTIONS_AT_ONCE, Question
from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import WizardView
from contextecho_schemas.text import one_line

_TONES = {"": MUTED, "good": "$text-success", "bad": "$text-error"}


class _Rows(Part):
    """A line for each session, and below them more about the chosen one."""

    rows: tuple[JobRow, ...] = ()

    def compose(self) -> ComposeResult:
        yield Choices().add_class("one-line")
        yield Text(classes="about")

    @property
    def chosen(self) -> JobRow | None:
        return self.query_one(Choices).chosen(self.rows)

    def show(self, rows: tuple[JobRow, ...]) -> None:
        choices, before, chosen = self.query_one(Choices), self.rows, self.chosen
        self.rows = rows
        if len(before) != len(rows):
            choices.fill(map(_line, rows))
        for index, (old, new) in enumerate(zip(before, rows, strict=False)):
            if old != new:
                choices.replace_option_prompt_at_index(index, _line(new))
        if self.chosen != chosen:
            self.on_option_list_option_highlighted()

    def on_option_list_option_highlighted(self) -> None:
        if row := self.chosen:
            about = Content.assemble((f"{row.about}. ", MUTED), (row.detail, "" if row.tone == "bad" else MUTED))
            self.query_one(Text).say(about)


def _line(row: JobRow) -> Content:
    tick = ("[x] " if row.included else "[ ] ") if "leave" in row.can else ""
    title = set_cell_size(f"{tick}{row.number:>2}. {one_line(row.title, 36)}", 44)
    return Content.assemble(title, " ", (row.receipt or row.state, _TONES[row.tone]))


class _Sessions(_Rows):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space", "include", "Leave out or include"),
        Binding("r", "retry", "Try again"),
    ]

    async def on_option_list_option_selected(self) -> None:
        if row := self.chosen:
            await self.act(self.flow.visit, row.number)

    async def action_include(self) -> None:
        if row := self.chosen:
            await self.act(self.flow.include, row.number, not row.included)

    async def action_retry(self) -> None:
        if (row := self.chosen) and "retry" in row.can:
            await self.act(self.flow.retry, row.number)


class _Questions(Part):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "remove", "Remove"),
        Binding("k", "keep", "Keep"),
        Binding("a", "remove_all", f"Remove the first {QUESTIONS_AT_ONCE}"),
    ]
    questions: tuple[Question, ...] = ()

    def compose(self) -> ComposeResult:
        yield Text(classes="muted")
        yield Choices().add_class("one-line")

    @property
    def chosen(self) -> Question | None:
        return self.query_one(Choices).chosen(self.questions)

    def show(self, questions: tuple[Question, ...]) -> None:
        self.query_one(Text).say(wording.SUSPECTS_OF_ALL)
        self.display = bool(questions)
        if questions != self.questions:
            self.questions = questions
            self.query_one(Choices).fill(
                Content.assemble(f"{one.text:<20} ", (f"{one.where} · {one.reason}", MUTED)) for one in questions
            )

    async def on_option_list_option_selected(self) -> None:
        if question := self.chosen:
            await self.act(self.flow.visit, question.number)

    async def action_remove(self) -> None:
        if question := self.chosen:
            await self.act(lambda: self.flow.answers.scrub_suspects([question.text]))

    async def action_keep(self) -> None:
        if question := self.chosen:
            await self.act(lambda: self.flow.answers.dismiss(question.text))

    @work
    async def action_remove_all(self) -> None:
        """It asks first, or a held key would go on to the next ten."""
        texts = [question.text for question in self.questions[:QUESTIONS_AT_ONCE]]
        asking = Confirm("Remove these from every session?", ", ".join(one_line(t, 20) for t in texts), "Remove")
        if not texts:
            return
        if await self.app.push_screen_wait(asking):
            await self.act(lambda: self.flow.answers.scrub_suspects(texts))


class _ListPage(RunPage):
    _drawn: ListView | None = None

    @property
    def listed(self) -> ListView:
        assert self.run.listing
        return self.run.listing

    def show(self, view: WizardView) -> None:
        """Most changes are of one row, and laying the page out again would slow the work itself."""
        super().show(view)
        self.query_one(_Rows).show(self.listed.rows)
        if (rest := replace(self.listed, rows=())) != self._drawn:
            self._drawn = rest
            self.query_one(Working).show(rest.status)
            self.show_rest(rest)

    def show_rest(self, batch: ListView) -> None:
        raise NotImplementedError


class BatchPage(_ListPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("u", "undo", "Undo"),
        Binding("c", "consent", "Continue"),
        Binding("escape", "back", "Back"),
    ]

    def compose(self) -> ComposeResult:
        yield Text(classes="heading one-line", id="title")
        yield Text(classes="notice", id="unmatched")
        yield _Sessions()
        yield _Questions()
        yield Working()
        yield Text(classes="notice", id="verdict")

    def on_mount(self) -> None:
        self.query_one("_Sessions Choices").focus()

    def show_rest(self, batch: ListView) -> None:
        questions = self.query_one(_Questions)
        keys = "  Enter opens one." + (" Tab goes to the questions and back." if batch.questions else "")
        self.query_one("#title", Text).say(Content.assemble(batch.title, (keys, f"not bold {MUTED}")))
        self.query_one("#unmatched", Text).say(batch.unmatched)
        if questions.has_focus_within and not batch.questions:
            self.query_one("_Sessions Choices").focus()
        questions.show(batch.questions)
        self.query_one("#verdict", Text).say("" if batch.status.running else f"{batch.verdict}.")

    async def action_undo(self) -> None:
        if not self.listed.answers:
            self.front.tell("There is nothing to undo.")
            return
        last = self.listed.answers[-1]
        if await self.act(self.flow.undo_answer, last.id):
            self.front.tell(f"Undone: {last.label}.")

    async def action_consent(self) -> None:
        await self.act(self.flow.go, Step.CONSENT)

    async def action_back(self) -> None:
        await (self.act(self.flow.cancel) if self.listed.status.running else self.act(self.flow.go, Step.REDACT))


class ReceiptsPage(_ListPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "app.focus_next", "Next"),
        Binding("m", "app.aside('donations')", "My donations"),
        Binding("escape", "cancel", show=False),
    ]

    def compose(self) -> ComposeResult:
        yield Text(classes="heading", id="title")
        yield _Rows()
        yield Working()
        yield Text(classes="muted", id="note")
        yield Buttons(back="Back", save="Just save their files", retry="Try again", another="Choose others")

    def on_mount(self) -> None:
        self.query_one(Choices).focus()

    def show_rest(self, batch: ListView) -> None:
        self.query_one("#title", Text).say(batch.title)
        self.query_one("#note", Text).say(batch.verdict)
        if batch.status.running:
            self.query_one(Choices).focus()
        self.query_one(Buttons).display = not batch.status.running
        for name in ("back", "save", "retry"):
            self.query_one(f"#{name}").display = name in batch.can

    @work
    async def on_option_list_option_selected(self) -> None:
        if (row := self.query_one(_Rows).chosen) and "retry" in row.can:
            await self.act(self.flow.send_again, row.number)
        elif row and "replace" in row.can:
            question = Confirm("Replace the earlier copy?", row.detail, "Replace it")
            if await self.app.push_screen_wait(question):
                await self.act(self.flow.send_again, row.number, in_place=True)

    async def action_cancel(self) -> None:
        await self.act(self.flow.cancel)

    async def action_back(self) -> None:
        await self.act(self.flow.go, Step.REVIEW)

    async def action_save(self) -> None:
        await self.act(self.flow.save_instead)

    async def action_retry(self) -> None:
        await self.act(self.flow.send_again)

    async def action_another(self) -> None:
        await self.act(self.flow.go, Step.CHOOSE)

"""Several sessions: their list with its questions, and their receipts."""

from __future__ import annotations

from dataclasses import replace
from itertools import product
from typing import ClassVar

from rich.cells import set_cell_size
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Footer

from contextecho_donate.core.background import Problem
from contextecho_donate.reading.reader import Hit
from contextecho_donate.terminal.dialogs import Confirm, Dialog, Prompt
from contextecho_donate.terminal.panels import Find, Jump
from contextecho_donate.terminal.parts import MUTED, Buttons, Choices, Part, RunPage, Text, Working, marked
from contextecho_donate.terminal.questions import QuestionList, SeeInPlace
from contextecho_donate.terminal.review import ReviewPage
from contextecho_donate.views.job_list import JobRow, ListView
from contextecho_donate.wizard.search import Found
from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import WizardView
from contextecho_schemas import DonateError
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
        Binding("space", "include", "Include"),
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


class _Questions(QuestionList):
    """Below the sessions, where it has less room."""

    DEFAULT_CSS = "_Questions Choices { text-wrap: nowrap; text-overflow: ellipsis; }"


class _Found(Dialog[tuple[int, Hit] | bool]):
    """The first hits in each session. Its answer is the one to open, or True to scrub the text from them all."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("s", "scrub", "Scrub it everywhere")]
    DEFAULT_CSS = "_Found { background: $background; } _Found > Text, _Found > Choices { margin: 1 1 0 1; }"

    def __init__(self, found: Found) -> None:
        super().__init__()
        self._summary, self._hits = found.summary, [(one, hit) for one in found.sessions for hit in one.hits]

    def compose(self) -> ComposeResult:
        yield Text(f"{self._summary} Enter opens a place.", "heading")
        yield Choices().add_class("one-line")
        yield Footer(compact=True)

    def on_mount(self) -> None:
        rows = []
        for session, hit in self._hits:
            title = (f"{session.number}. {one_line(session.title, 50)}", "bold")
            head = (title, (f"  {session.where}\n", MUTED)) if hit is session.hits[0] else ()
            rows.append(Content.assemble(*head, "  ", (f"{hit.label}  ", MUTED), marked(hit.snippet)))
        self.query_one(Choices).fill(rows)

    def on_option_list_option_selected(self, selected: Choices.OptionSelected) -> None:
        session, hit = self._hits[selected.option_index]
        self.dismiss((session.number, hit))

    def action_scrub(self) -> None:
        self.dismiss(True)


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
        Binding("slash", "search", "Search"),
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
        keys = "  Enter opens one." + (" Tab goes to the questions and back." if batch.questions.total else "")
        self.query_one("#title", Text).say(Content.assemble(batch.title, (keys, f"not bold {MUTED}")))
        self.query_one("#unmatched", Text).say(batch.unmatched)
        if questions.has_focus_within and not batch.questions.total:
            self.query_one("_Sessions Choices").focus()
        questions.display = bool(batch.questions.total)
        questions.show(batch.questions)
        self.query_one("#verdict", Text).say(
            "" if batch.status.running else "".join(f"{one}. " for one in (batch.verdict, batch.reading_time) if one)
        )

    async def on_see_in_place(self, see: SeeInPlace) -> None:
        self._open(see.question.number, Find(see.question.placeholder, see.question.line))

    @work
    async def action_search(self) -> None:
        query = await self.app.push_screen_wait(Prompt("Search everything that all these sessions will send"))
        if not query or not (found := await self.ask(lambda: self.flow.search.find(query))):
            return
        if not found.sessions:
            self.front.tell(found.summary)
        elif isinstance(chosen := await self.app.push_screen_wait(_Found(found)), tuple):
            self._open(chosen[0], Find(query), Jump.to(chosen[1], query))
        elif chosen:
            await self.act(lambda: self.flow.search.scrub_matches(query))

    def _open(self, number: int, *then: Find | Jump) -> None:
        """On the app's queue, as this page goes when that session's review comes."""
        front = self.front

        async def visit() -> None:
            try:
                front.flow.visit(number)
            except DonateError as error:
                return front.complain(Problem.of(error))
            await front.catch_up()
            for page, message in product(front.query(ReviewPage), then):
                page.post_message(message)

        front.call_later(visit)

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

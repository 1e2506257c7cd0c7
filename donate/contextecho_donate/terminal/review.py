"""Step 3: the conversation and its lists, one tab each, above the verdict."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import ClassVar

from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import TabbedContent, TabPane

from contextecho_donate.terminal.changes import Changes, Sources
from contextecho_donate.terminal.conversation import Conversation
from contextecho_donate.terminal.dialogs import Prompt, ShareDialog
from contextecho_donate.terminal.panels import Checks, Find, Jump, Panel, Removed, Results
from contextecho_donate.terminal.parts import MUTED, Choices, Part, RunPage, Text, problem_text
from contextecho_donate.terminal.questions import QuestionList, SeeInPlace
from contextecho_donate.views import wording
from contextecho_donate.views.review import ReviewView
from contextecho_donate.wizard.steps import Step
from contextecho_donate.wizard.wizard import WizardView
from contextecho_schemas import BadInput, Place

_TABS: dict[str, tuple[str, Callable[[ReviewView], Part]]] = {
    "chat": ("Chat", Conversation),
    "questions": ("Questions", lambda _: QuestionList()),
    "removed": ("Removed", Removed),
    "changes": ("Changes", Changes),
    "checks": ("Checks", Checks),
    "results": ("Found", Results),
    "sources": ("Files", Sources),
}


class _Pane(TabPane):
    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        event.prevent_default()  # or news of the last tab's focus, arriving late, would switch back to it


class ReviewPage(RunPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "search", "Search"),
        Binding("t", "term", "Term"),
        Binding("u", "undo", "Undo"),
        Binding("c", "consent", show=False),
        Binding("e", "share", show=False),
        Binding("p", "app.aside('report')", show=False),
        Binding("escape", "back", show=False),
        *(Binding(str(number), f"tab('{name}')", show=False, priority=True) for number, name in enumerate(_TABS, 1)),
    ]
    _drawn: ReviewView | None = None

    @property
    def review(self) -> ReviewView:
        assert self.run.review
        return self.run.review

    @property
    def _first_tab(self) -> str:
        return "checks" if self.review.findings else "chat"

    def compose(self) -> ComposeResult:
        yield Text(wording.CONTINUATION if self.run.continuation else "", "notice one-line")
        yield Text(classes="notice", id="unmatched")
        with TabbedContent(initial=self._first_tab):
            for number, (name, (title, panel)) in enumerate(_TABS.items(), 1):
                yield _Pane(f"{number} {title}", panel(self.review), id=name)
        yield Text(id="verdict")

    def on_mount(self) -> None:
        self.action_tab(self._first_tab)

    def show(self, view: WizardView) -> None:
        super().show(view)
        review = self.review
        status = review.status
        style = "$text-warning" if review.ready else MUTED if review.status.running else "$text-error"
        then = "c continues" if review.ready else "5 shows them" if review.findings else "c checks again"
        then = "c goes to the list" if self.run.several and not status.problem else then
        share = f" {100 * status.done // status.total}%" if status.total else ""
        keys = (
            f"\n{status.stage}{share}"
            if status.running
            else f"\n{then} · p drift report · e saves a copy to share · Esc goes back"
        )
        verdict = Content.assemble((review.verdict, f"bold {style}"), (keys, MUTED))
        self.query_one("#verdict", Text).say(problem_text(review.status.problem) if review.status.problem else verdict)
        self.query_one("#unmatched", Text).say(review.unmatched)
        self.query_one(Conversation).show(review)
        self.query_one(QuestionList).show(review.questions)
        self.query_one(TabbedContent).get_tab("questions").label = f"2 Questions ({review.questions.total})"
        self.call_later(self._redraw)

    async def _redraw(self) -> None:
        review, before = self.review, self._drawn
        if (
            before
            and replace(review, status=before.status, reading=before.reading, reading_time=before.reading_time)
            == before
        ):
            return
        self._drawn = review
        with suppress(BadInput):  # a key has led back to the list of several
            if not before or review.revision != before.revision:
                await self.query_one(Conversation).reload()
            for panel in self.query(Panel):
                await panel.show(self.flow.review.view())  # a key may have changed it during the last wait

    def action_tab(self, name: str) -> None:
        self.query_one(TabbedContent).active = name
        self.screen.set_focus(self.query_one(f"#{name} Choices", Choices))  # at once: the next key may be waiting

    def on_tabbed_content_tab_activated(self, event: TabbedContent.TabActivated) -> None:
        if event.pane.id == self.query_one(TabbedContent).active:
            event.pane.query_one(Choices).focus()

    async def on_find(self, find: Find) -> None:
        results = self.query_one(Results)
        results.sought = find.text
        await results.show(self.review)
        results.choices.highlighted = (
            results.choices.option_count - len(results.found.hits) if results.found.hits else 0
        )
        if results.found.hits or find.line == 1:
            self.action_tab("results")
        else:
            await self.on_jump(Jump(Place(find.line)))

    async def on_see_in_place(self, see: SeeInPlace) -> None:
        await self.on_find(Find(see.question.placeholder, see.question.line))

    async def on_jump(self, jump: Jump) -> None:
        conversation = self.query_one(Conversation)
        self.action_tab("chat")
        await conversation.jump(jump.place, jump.query)
        if jump.raw_note:
            conversation.action_raw(jump.raw_note)

    @work
    async def action_search(self) -> None:
        if text := await self.app.push_screen_wait(Prompt("Search everything that will be sent")):
            self.post_message(Find(text))

    @work
    async def action_term(self) -> None:
        if text := await self.app.push_screen_wait(Prompt("Text to scrub everywhere")):
            await self.act(lambda: self.flow.answers.scrub_typed(text))

    @work
    async def action_share(self) -> None:
        if (typed := await self.app.push_screen_wait(ShareDialog())) and (
            outcome := await self.ask(lambda: self.flow.review.save_copy(*typed))
        ):
            self.front.tell(outcome)

    async def action_undo(self) -> None:
        label = self.review.undo
        await self.act(self.flow.review.undo)
        self.front.tell(f"Undid {label}." if label else "There is nothing to undo.")

    async def action_consent(self) -> None:
        if self.review.status.problem:
            await self.act(self.flow.retry)
        elif self.review.findings and not self.review.status.running and not self.run.several:
            self.action_tab("checks")
        else:
            await self.act(self.flow.go, Step.CONSENT)

    async def action_back(self) -> None:
        if self.query_one(TabbedContent).active == "chat":
            await self.act(self.flow.go, Step.REDACT)
        else:
            self.action_tab("chat")

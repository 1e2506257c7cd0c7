"""What was taken out on doubt, with a key to put each back or keep it out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message

from contextecho_donate.terminal.parts import MUTED, Choices, Part, Text, marked
from contextecho_donate.views.questions import Question, Questions
from contextecho_donate.wizard.answers import Answers


@dataclass
class SeeInPlace(Message):
    question: Question


class QuestionList(Part):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("b", "put_back", "Put back"), Binding("k", "keep_out", "Keep out")]
    _questions = Questions()

    def compose(self) -> ComposeResult:
        yield Text(classes="muted")
        yield Choices()

    def show(self, questions: Questions) -> None:
        if questions != self._questions:
            self._questions, more = questions, questions.total - len(questions.best)
            self.query_one(Text).say(f"May this go back in? {questions.note}" if questions.total else questions.note)
            rest = [Content.styled(f"{more:,} more come up as you answer.", MUTED)] if more else []
            self.query_one(Choices).fill([*map(_row, questions.best), *rest])

    def on_option_list_option_selected(self) -> None:
        if question := self.query_one(Choices).chosen(self._questions.best):
            self.post_message(SeeInPlace(question))

    async def action_put_back(self) -> None:
        await self._answer(Answers.put_back)

    async def action_keep_out(self) -> None:
        await self._answer(Answers.keep_out)

    async def _answer(self, how: Callable[[Answers, str], None]) -> None:
        """The list is drawn again at once, so that the next key is about the next one."""
        flow, question = self.flow, self.query_one(Choices).chosen(self._questions.best)
        if question and await self.act(lambda: how(flow.answers, question.text)):
            run = flow.view().run
            if page := run and (run.review or run.listing):
                self.show(page.questions)


def _row(question: Question) -> Content:
    about = f"  {question.where} · {question.reason}\n  "
    return Content.assemble((question.text, "bold"), (about, MUTED), marked(question.context))

"""Questions that cover the page until they are answered."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import ClassVar, TypeVar

from rich.text import Text as RichText
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Footer, Input, TextArea

from contextecho_consent.choices import Credit
from contextecho_donate.reading.passages import PLACEHOLDER, Passage, query_pattern
from contextecho_donate.reading.selections import whole_words
from contextecho_donate.terminal.parts import Buttons, Field, Form, IdentityFields, Text, Tick
from contextecho_donate.views import wording

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel", "Close")]
    AUTO_FOCUS = "*"

    def action_cancel(self) -> None:
        self.dismiss(None)


class Prompt(Dialog[str]):
    def __init__(self, question: str, value: str = "") -> None:
        super().__init__()
        self._question, self._value = question, value

    def compose(self) -> ComposeResult:
        with Vertical(classes="box"):
            yield Text(self._question, "heading")
            yield Input(self._value, compact=True)
            yield Text("Enter confirms. Esc cancels.", "muted")

    def on_input_submitted(self, submitted: Input.Submitted) -> None:
        self.dismiss(submitted.value.strip() or None)


class ShareDialog(Dialog[tuple[str, str]]):
    def compose(self) -> ComposeResult:
        with Form(classes="box"):
            yield Text(f"Save a copy to share, as .html or .md. {wording.SHARE}", "heading")
            yield Input("session.html", compact=True)
            yield Field("Turns", id="turns", hint=wording.TURNS)
            yield Text("Enter confirms. Esc cancels.", "muted")

    def on_input_submitted(self) -> None:
        name, turns = (field.value.strip() for field in self.query(Input))
        self.dismiss((name, turns) if name else None)


class Confirm(Dialog[bool]):
    def __init__(self, question: str, detail: str, yes: str) -> None:
        super().__init__()
        self._texts = question, detail, yes

    def compose(self) -> ComposeResult:
        question, detail, yes = self._texts
        with Vertical(classes="box"):
            yield Text(question, "heading")
            yield Text(detail)
            yield Buttons(cancel="Cancel", confirm=yes)

    def action_confirm(self) -> None:
        self.dismiss(True)


class CreditDialog(Dialog[Credit]):
    def __init__(self, credit: Credit) -> None:
        super().__init__()
        self._credit = credit

    def compose(self) -> ComposeResult:
        with Form(classes="box"):
            yield Text("Change your credit", "heading")
            yield Text(wording.RECREDIT, "muted")
            yield IdentityFields(self._credit.identity)
            yield Tick("Credit me by name in public", self._credit.public, id="public")
            yield Buttons(cancel="Cancel", confirm="Send the change")

    def action_confirm(self) -> None:
        self.dismiss(Credit(self.query_one(IdentityFields).identity, self.query_one(Tick).value))


class _MarkedArea(TextArea):
    query_marks: re.Pattern[str] | None = None

    def get_line(self, line_index: int) -> RichText:
        line = super().get_line(line_index)
        line.highlight_regex(PLACEHOLDER, f"bold {self.app.current_theme.primary}")
        if self.query_marks:
            line.highlight_regex(self.query_marks, "reverse")
        return line


class Viewer(Dialog[str]):
    """A whole message, record or file. Its answer is the text that the donor selected to scrub."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "scrub", "Scrub the selection or word", priority=True),
        Binding("n", "turn(1)", "Next part", priority=True),
        Binding("b", "turn(0)", "Beginning", priority=True),
    ]

    def __init__(
        self, title: str, opening: Passage, read: Callable[[int], Passage] | None = None, query: str = ""
    ) -> None:
        """`read` gives the part that starts at a character. Without it the text is only for reading."""
        super().__init__()
        self._title, self._passage, self._read, self._marks = title, opening, read, query_pattern(query)

    def compose(self) -> ComposeResult:
        yield Text(self._title, "heading")
        area = _MarkedArea(self._passage.text, read_only=True, compact=True, highlight_cursor_line=False)
        area.query_marks = self._marks
        yield area
        yield Text("Select with Shift and the arrow keys, or with the mouse." if self._read else "", "muted")
        yield Footer(compact=True)

    def on_mount(self) -> None:
        text = self._passage.text
        if found := self._marks and self._marks.search(text):
            row, column = text.count("\n", 0, found.start()), found.start() - text.rfind("\n", 0, found.start()) - 1
            self.call_after_refresh(self.query_one(TextArea).move_cursor, (row, column), center=True)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "turn":
            return self._passage.end < self._passage.length if parameters[0] else self._passage.start > 0
        return self._read is not None or action != "scrub"

    def action_turn(self, onward: int) -> None:
        if self._read:
            self._passage = self._read(self._passage.end if onward else 0)
        self.query_one(TextArea).load_text(self._passage.text)
        self.refresh_bindings()

    def action_scrub(self) -> None:
        area = self.query_one(TextArea)
        (row, start), (last_row, end) = sorted(area.selection)
        line = area.document.get_line(row)
        if area.selected_text:
            self.dismiss(whole_words(line[:start], area.selected_text, area.document.get_line(last_row)[end:]))
            return
        words = re.finditer(rf"{PLACEHOLDER.pattern}|\w+(?:[-.@]\w+)*", line)
        if word := next((found[0] for found in words if found.start() <= start <= found.end()), ""):
            self.dismiss(word)

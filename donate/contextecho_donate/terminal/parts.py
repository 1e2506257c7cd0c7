"""Widgets that several pages use."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import Any, ClassVar, ParamSpec, TypeVar, cast

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.message import Message
from textual.reactive import var
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Button, Input, OptionList, ProgressBar, Static
from textual.widgets.option_list import Option

from contextecho_donate.core.background import Problem, Status
from contextecho_donate.reading.passages import Passage
from contextecho_donate.terminal.front import Front
from contextecho_donate.wizard.steps import RunView
from contextecho_donate.wizard.wizard import Wizard, WizardView
from contextecho_redaction.markup import Node
from contextecho_schemas import DonateError, Identity

P = ParamSpec("P")
T = TypeVar("T")
MUTED, REPLACED, MATCH = "$faint", "bold $primary", "reverse"
_TONES = {"": "", "label": MUTED, "added": "$text-success", "removed": "$text-error", "failure": "$text-error"}


class Changed(Message):
    """By a tick or a row of options."""


class Part(Widget):
    """A widget that calls the flow, and shows its refusals."""

    @property
    def front(self) -> Front:
        return cast(Front, self.app)

    @property
    def flow(self) -> Wizard:
        return self.front.flow

    async def ask(self, call: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T | None:
        """Off the screen's thread, as the call may read a file or wait for a relay. None if it was refused."""
        front = self.front
        try:
            answer = await asyncio.to_thread(call, *args, **kwargs)
        except Exception as error:
            front.complain(Problem.of(error))
            return None
        return answer if self.is_running else None  # the page was left meanwhile, and has no widgets to show it in

    async def act(self, call: Callable[P, object], *args: P.args, **kwargs: P.kwargs) -> bool:
        """Change something, then have the screen catch up."""
        front = self.front
        done = await self.ask(lambda: (call(*args, **kwargs),))
        front.call_later(front.catch_up)
        return done is not None


class Page(Part):
    """What fills the screen between the steps above and the keys below."""

    def __init__(self, view: WizardView) -> None:
        super().__init__()
        self.view = view

    def show(self, view: WizardView) -> None:
        """Called when the page appears, and whenever the view has changed."""
        self.view = view


class RunPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+r", "replace_outdated", show=False)]

    @property
    def run(self) -> RunView:
        assert self.view.run, "only the list is shown without a run"
        return self.view.run

    async def action_replace_outdated(self) -> None:
        if self.run.outdated.offer:
            await self.act(self.flow.replace_outdated)


class FormPage(RunPage):
    """Its controls edit the wizard's own state, so nothing is ever typed and not applied."""

    def __init__(self, view: WizardView) -> None:
        super().__init__(view)
        self._told = dict(self.fields(view))  # the wizard tidies text, which must not be done while it is typed
        self._sent = dict(self._told)
        self._pause: Timer | None = None

    def fields(self, view: WizardView) -> dict[str, str | bool]:
        """By the ids of their controls. Empty if the view is of another page."""
        raise NotImplementedError

    def change(self, name: str, value: Any, before: Any) -> None:
        raise NotImplementedError

    def show(self, view: WizardView) -> None:
        super().show(view)
        for name, value in self.fields(view).items():
            control: Any = self.query_one(f"#{name}")
            if self._told.get(name) != value and control.value == self._sent[name]:  # or a change is on its way
                control.value = self._sent[name] = self._told[name] = value

    async def act(self, call: Callable[P, object], *args: P.args, **kwargs: P.kwargs) -> bool:
        self.apply()  # news of the last keystroke may still be on its way
        return await super().act(call, *args, **kwargs)

    def on_input_changed(self) -> None:
        """Each change of several sessions takes a while, so it waits for a pause in the typing, or the next action."""
        if self._pause:
            self._pause.stop()
        self._pause = self.set_timer(0.4, self.apply) if self.run.several else None
        if not self._pause:
            self.apply()

    @on(Changed)
    def apply(self) -> None:
        """On the screen's own thread, so that the next key finds it done."""
        done = []
        for name, before in self._sent.items():
            control: Any = self.query_one(f"#{name}")
            if control.value != before:
                self._sent[name] = control.value
                try:
                    self.change(name, control.value, before)
                    done.append(name)
                except (DonateError, OSError) as error:
                    self._told.pop(name, None)
                    self.front.complain(Problem.of(error))
        if fields := self.fields(view := self.flow.view()):
            self._told |= {name: fields[name] for name in done}
            self.show(view)


class Text(Static):
    def __init__(self, text: str | Content = "", classes: str = "", id: str | None = None) -> None:
        super().__init__(text, markup=False, classes=classes, id=id)
        self.display = bool(text)

    def say(self, text: str | Content) -> None:
        self.update(text)
        self.display = bool(text)


class Form(VerticalScroll, can_focus=False):
    """The arrow keys move from one control to the next."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "app.focus_next", show=False),
        Binding("up", "app.focus_previous", show=False),
    ]


class Tick(Horizontal, can_focus=True):
    """A check box whose label wraps, and whose empty state cannot be taken for a tick."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("space,enter", "toggle_tick", "Tick")]

    value = var(False, init=False)

    def __init__(self, label: str, value: object = False, *, id: str) -> None:
        self._box = Text("[x]" if value else "[ ]", "mark")
        super().__init__(self._box, Text(label, "caption"), id=id)
        self.set_reactive(Tick.value, bool(value))

    def watch_value(self) -> None:
        self._box.say("[x]" if self.value else "[ ]")

    def action_toggle_tick(self) -> None:
        self.value = not self.value
        self.post_message(Changed())

    def on_click(self) -> None:
        self.action_toggle_tick()


class OneOf(Text, can_focus=True):
    """A row of options, of which Space or a side arrow picks the next. If none is picked yet, that is the first."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("space,right", "turn(1)", "Change"),
        Binding("left", "turn(-1)", show=False),
    ]

    def __init__(self, value: str, *, id: str) -> None:
        super().__init__(id=id)
        self.value, self._options = value, dict[str, str]()

    def show(self, options: dict[str, str]) -> None:
        """Each value's name. With none, it is hidden."""
        self._options = options
        self.say("  ".join(f"({'•' if key == self.value else ' '}) {name}" for key, name in options.items()))

    def action_turn(self, step: int) -> None:
        values = list(self._options)
        self._pick(values[(values.index(self.value) + step) % len(values) if self.value in values else 0])

    def on_click(self, click: events.Click) -> None:
        ends = accumulate(len(f"( ) {name}  ") for name in self._options.values())
        if picked := next((key for key, end in zip(self._options, ends, strict=True) if click.x < end), ""):
            self._pick(picked)

    def _pick(self, value: str) -> None:
        self.value = value
        self.show(self._options)
        self.post_message(Changed())


class Field(Horizontal):
    def __init__(self, label: str, value: str = "", *, id: str, hint: str = "") -> None:
        super().__init__(Text(label, "label"), Input(value, hint, id=id, compact=True, select_on_focus=False))


class IdentityFields(Vertical):
    def __init__(self, identity: Identity) -> None:
        super().__init__(*(Field(part.capitalize(), value, id=part) for part, value in vars(identity).items()))

    @property
    def identity(self) -> Identity:
        return Identity(*(field.value for field in self.query(Input)))


class Buttons(Horizontal):
    """Each button runs the action that it is named after. The last is the one to press."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,down", "app.focus_next", show=False),
        Binding("left,up", "app.focus_previous", show=False),
    ]

    def __init__(self, **labels: str) -> None:
        buttons = [Button(label, id=action, compact=True) for action, label in labels.items()]
        buttons[-1].variant = "primary"
        super().__init__(*buttons)

    async def on_button_pressed(self, pressed: Button.Pressed) -> None:
        pressed.stop()
        owner = next(node for node in self.ancestors if hasattr(node, f"action_{pressed.button.id}"))
        owner.call_later(self.app.run_action, str(pressed.button.id), owner)


class Working(Vertical):
    """A task's bar, or why it failed."""

    def compose(self) -> ComposeResult:
        yield Text()
        yield ProgressBar(show_eta=False)

    def show(self, status: Status) -> None:
        self.display = status.running or status.problem is not None
        self.query_one(Text).say(problem_text(status.problem) if status.problem else f"{status.stage}…  Esc cancels.")
        bar = self.query_one(ProgressBar)
        bar.display = status.running
        bar.update(total=status.total or None, progress=status.done)


class Choices(OptionList):
    """A list that keeps its place when it is filled again, and does not wrap round at its ends."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id, markup=False, compact=True)

    def fill(self, rows: Iterable[Content], at: int | None = None) -> None:
        at, offset = (self.highlighted or 0, self.scroll_y) if at is None else (at, 0)
        self.set_options(Option(row) for row in rows)
        self.scroll_to(y=offset, animate=False, immediate=True)
        self.highlighted = min(at, self.option_count - 1) if self.option_count else None

    def chosen(self, items: list[T] | tuple[T, ...]) -> T | None:
        return items[self.highlighted] if self.highlighted is not None and self.highlighted < len(items) else None

    def action_cursor_down(self) -> None:
        self.highlighted = (self.highlighted or 0) + 1

    def action_cursor_up(self) -> None:
        self.highlighted = (self.highlighted or 0) - 1

    def action_page_down(self) -> None:
        self._turn_page(super().action_page_down, self.action_cursor_down)

    def action_page_up(self) -> None:
        self._turn_page(super().action_page_up, self.action_cursor_up)

    def _turn_page(self, turn: Callable[[], None], step: Callable[[], None]) -> None:
        """A row as tall as the list would otherwise never be left."""
        before = self.highlighted
        turn()
        if self.highlighted == before:
            step()

    def on_mouse_scroll_down(self, event: events.MouseEvent) -> None:
        event.prevent_default()  # the wheel moves the highlight, as more rows are loaded when that nears an end
        self.action_cursor_down()

    def on_mouse_scroll_up(self, event: events.MouseEvent) -> None:
        event.prevent_default()
        self.action_cursor_up()


def marked(passage: Passage | Node) -> Content:
    styles = (MATCH if span.match else REPLACED if span.replaced else _TONES[span.tone] for span in passage.spans)
    return Content.assemble(
        *((span.text.replace("\t", "    "), style) for span, style in zip(passage.spans, styles, strict=True))
    )


def two_lines(first: str | Content, second: str) -> Content:
    return Content.assemble(first, "\n", (second, MUTED))


def problem_text(problem: Problem) -> Content:
    return Content.assemble((problem.cause, "bold $text-error"), " ", problem.remedy)


def facts(**pairs: str) -> Content:
    lines = (Content.assemble((f"{name:<10}", MUTED), value) for name, value in pairs.items() if value)
    return Content("\n").join(lines)

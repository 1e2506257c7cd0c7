"""My drift report and the memory check. Neither donates anything."""

from __future__ import annotations

import webbrowser
from dataclasses import replace
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Input, Select

from contextecho_donate.loopback import has_browser
from contextecho_donate.reports.cards import ReportView, Topic
from contextecho_donate.reports.record import ModelChoice, Written
from contextecho_donate.terminal.evidence import Claims, anchor_text
from contextecho_donate.terminal.parts import (
    MUTED,
    Buttons,
    Field,
    Form,
    Part,
    RunPage,
    Text,
    Working,
    problem_text,
)
from contextecho_donate.views import wording
from contextecho_donate.wizard.wizard import WizardView

_TITLES = {
    Topic.DESCRIPTION: "How the replies changed",
    Topic.PROBES: "Measure drift",
    Topic.MEMORY: "Personal memory check",
}
_ABOUT = {Topic.DESCRIPTION: "", Topic.PROBES: wording.PROBES, Topic.MEMORY: wording.MEMORY}


class _Model(Vertical):
    def __init__(self, last: ModelChoice) -> None:
        super().__init__()
        self._last = last

    def compose(self) -> ComposeResult:
        yield Text("Ask a model", "heading gap")
        yield Text(wording.MODELS, "muted")
        for name, options in (("provider", wording.PROVIDERS), ("depth", wording.DEPTHS)):
            with Horizontal(classes="menu"):
                yield Text(name.capitalize(), "label")
                chosen = last if (last := getattr(self._last, name)) in options else next(iter(options))
                items = [(label, value) for value, label in options.items()]
                yield Select(items, value=chosen, allow_blank=False, compact=True, id=name)
        yield Field("Model", self._last.model, id="model", hint="The session's own")
        yield Field("Address", self._last.base_url, id="base_url", hint="The provider's own")
        yield Field("Key variable", self._last.key_variable, id="key_variable", hint="Its name, not the key itself")
        yield Field("Judge", self._last.judge_model, id="judge_model", hint="The same model")

    @property
    def choice(self) -> ModelChoice:
        menus = {str(menu.id): str(menu.value) for menu in self.query(Select)}
        choice = ModelChoice(**menus, **{str(field.id): field.value for field in self.screen.query(Input)})
        return replace(choice, base_url="", key_variable="") if choice.provider.endswith("-cli") else choice


class _Card(Part):
    def __init__(self, topic: Topic, last: ModelChoice | None = None) -> None:
        super().__init__(id=topic.value)
        self.topic, self._skip = topic, last.skip if last else ""
        self._agreed = ""
        self._typing = False  # in the form, where the keyboard must then stay
        self._report: ReportView | None = None

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="readable"):
            yield Text(_TITLES[self.topic], "heading gap")
            yield Text(_ABOUT[self.topic], "muted")
            yield Text(id="result")
        if self.topic is Topic.DESCRIPTION:
            yield Claims()
            yield Text(classes="gap", id="anchor")
        if self.topic is Topic.MEMORY:
            yield Field("Leave out", self._skip, id="skip", hint="Paths or patterns of files, with commas between")
        yield Working()
        yield Buttons(
            open="Open the report", plan="Show what would be sent", decline="Cancel", agree="Agree and send"
        ).add_class("inline")

    def show(self, report: ReportView) -> None:
        before, self._report = self._report, report
        if report == before:
            return
        offer, running = report.offer, report.status.running
        self.query_one(Working).show(report.status)
        self.query_one("#result", Text).say(_result(report))
        if self.topic is Topic.DESCRIPTION:
            self.query_one(Claims).show(report.evidence.claims)
            self.query_one("#anchor", Text).say(anchor_text(report.evidence))
        self.query_one("#open").display = report.written is not None and has_browser()
        self.query_one("#plan").display = self.topic is not Topic.DESCRIPTION and not running and not offer
        self.query_one("#decline").display = self.query_one("#agree").display = offer is not None
        typing, self._typing = self._typing, False
        if before and self.topic is not Topic.DESCRIPTION and not typing:
            self.query_one(".readable").focus()
            self.call_after_refresh(self.scroll_visible, animate=False, top=True)

    async def action_plan(self) -> None:
        self._typing = False
        await self.act(self.flow.plan_report, self.topic, self.screen.query_one(_Model).choice)

    async def action_decline(self) -> None:
        await self.act(self.flow.reports.cancel, self.topic)

    async def action_agree(self) -> None:
        if self._report and (offer := self._report.offer) and offer.id != self._agreed:
            self._agreed = offer.id
            await self.act(self.flow.run_report, self.topic, offer.id)

    async def decline_unless_for(self, choice: ModelChoice) -> None:
        if self._report and self._report.offer and (planned := self._report.choice):
            self._typing = planned != (choice if self.topic is Topic.MEMORY else replace(choice, skip=planned.skip))
            if self._typing:
                await self.action_decline()

    async def action_open(self) -> None:
        await self.ask(lambda: webbrowser.open(self.flow.reports.html(self.topic).as_uri()))


class ReportPage(RunPage):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "app.focus_next", "Next"),
        Binding("escape", "back", "Back"),
    ]

    def compose(self) -> ComposeResult:
        probes, memory = (self.run.reports[topic.value] for topic in (Topic.PROBES, Topic.MEMORY))
        last = memory.choice if memory.offer and not probes.offer else probes.choice or memory.choice
        with Form():
            yield Text(f"My drift report: {self.run.title}", "heading one-line")
            yield _Card(Topic.DESCRIPTION)
            yield _Model(last or ModelChoice(provider=""))
            yield _Card(Topic.PROBES)
            yield _Card(Topic.MEMORY, memory.choice)

    def on_mount(self) -> None:
        self.query_one(".readable").focus(scroll_visible=False)
        self.flow.reports.describe()

    def show(self, view: WizardView) -> None:
        super().show(view)
        for card in self.query(_Card):
            card.show(self.run.reports[card.topic.value])

    @on(Input.Changed)
    @on(Select.Changed)
    async def _form_changed(self) -> None:
        for card in self.query(_Card):
            await card.decline_unless_for(self.query_one(_Model).choice)

    async def action_back(self) -> None:
        reports = self.run.reports.items()
        running = [Topic(name) for name, report in reports if report.status.running]
        stopping = all(report.stopping for _, report in reports if report.status.running)
        for topic in running:
            await self.act(self.flow.reports.cancel, topic)
        if stopping or running == [Topic.DESCRIPTION]:
            await self.app.run_action("aside('')")


def announcement(view: WizardView) -> str:
    """For the line above every page, while a model is being asked."""
    for report in view.run.reports.values() if view.run else ():
        if report.asking:
            return (
                "Stopping the run" if report.stopping else f"Asking a model {report.status.done}/{report.status.total}"
            )
    return ""


def _result(report: ReportView) -> Content:
    parts: list[Content] = []
    if offer := report.offer:
        parts = [Content.assemble(("To be sent: ", "bold"), offer.what), Content.styled(offer.text, MUTED)]
        parts += map(Content, offer.cost)
    elif written := report.written:
        parts = [written_text(written)]
    return Content("\n").join(part for part in (Content(report.notice), *parts) if part)


def written_text(written: Written) -> Content:
    parts = [problem_text(written.problem)] if written.problem else []
    parts += [Content(written.answer), *(Content.styled(line, MUTED) for line in written.lines)]
    return Content("\n").join([*parts, Content.assemble(("Kept in ", MUTED), written.html)])

"""My drift report and the memory check. A model is asked only after a yes to a plan that says what goes where.

A plan, a run and a report each have a `Basis`. Once the donor has changed that text, the plan is void, the run sends
nothing more, and the report is deleted. Paid replies stay, as cells, unless they quote a term.
"""

from __future__ import annotations

import secrets
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from contextecho_consent.origins import note_folders_behind_cells
from contextecho_discovery import open_session
from contextecho_donate.core.background import Problem, Status, Task
from contextecho_donate.core.job import Job, State
from contextecho_donate.core.run import Run
from contextecho_donate.reports.basis import Basis, Fingerprint
from contextecho_donate.reports.deleting import delete_report
from contextecho_donate.reports.evidence import Evidence, QuoteView
from contextecho_donate.reports.record import ModelChoice, ReportRecord, Written, problem_for_screen
from contextecho_donate.reports.subject import Subject
from contextecho_schemas import BadInput, Blocked, Cancelled, DonateError, Progress, unwatched
from contextecho_schemas.folders import reports_dir
from contextecho_schemas.text import printable

if TYPE_CHECKING:
    from contextecho_drift.choices import Models
    from contextecho_drift.report import Report

DOUBLE_CLICK_SECONDS = 0.5
CHECKING = "Checking it against your last change"
UNFINISHED = "A run was stopped. Its replies are saved: show what would be sent again, and only the rest is asked."
_CLIENTS = {"Claude Code": "claude-cli", "Codex": "codex-cli"}
_PLAN_VOID = Problem("The redacted text has changed since that plan.", "Nothing was sent. Look at the new plan.")
_RUN_VOID = Problem(
    "The run was stopped, because the redacted text has changed.", "Nothing was sent after your change."
)
_REPORT_VOID = Problem(
    "The report was deleted, because the redacted text that it was made from has changed.",
    "Make it again: replies that still apply are not paid for twice.",
)

_left_running: dict[Path, Task[None]] = {}
"""By their folders, the runs of sessions that were closed while replies were on their way."""


def runs_stopping() -> list[Task[None]]:
    """A program that ends before these do loses replies that were paid for."""
    return [task for task in _left_running.values() if task.status.running]


class Topic(str, Enum):
    DESCRIPTION = "description"  # needs no model
    PROBES = "probes"
    MEMORY = "memory"


@dataclass(frozen=True)
class Offer:
    """What a yes would send."""

    what: str
    cost: tuple[str, ...]
    text: str = ""  # the very text, where the review does not show it
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    @classmethod
    def of(cls, what: Iterable[str], cost: Iterable[str], text: Iterable[str] = ()) -> Offer:
        return cls(printable(" ".join(what)), tuple(map(printable, cost)), printable("\n".join(text)))


@dataclass(frozen=True)
class ReportView:
    status: Status
    offer: Offer | None
    written: Written | None
    choice: ModelChoice | None = None  # of the last plan, or else the one to offer first
    asking: bool = False  # whether a model is being asked
    stopping: bool = False
    notice: str = ""
    evidence: Evidence = field(default_factory=Evidence)


@dataclass(frozen=True)
class _Planned:
    offer: Offer
    basis: Basis
    run: Callable[[Progress], Report]


class _Card:
    """One topic's plan, run and report."""

    def __init__(self, subject: Subject, folder: Path) -> None:
        self.folder, self.task = folder, Task[None]()
        self.record = ReportRecord.load(folder)
        self.choice = self.record.choice
        self.basis = self.record.fingerprint and Basis(subject, None, self.record.fingerprint)  # of the report
        self.evidence = Evidence()
        self.planned: _Planned | None = None
        self.running: _Planned | None = None
        self.agreed = ""  # the id of the last offer that got a yes
        self.voided: Problem | None = None
        self.plan_again = False  # at the next chance, as the donor's change made a plan void
        self.stopping = False
        self.cancelled_at: float | None = None
        self.given_up = False  # the replies that a stopped run waits for

    def models(self, choice: ModelChoice, written_by: Sequence[str] = ()) -> Models:
        models = choice.models(written_by)
        limits = replace(models.limits, before_each=self.before_each_call, given_up=lambda: self.given_up)
        return replace(models, limits=limits)

    def start(self, stage: str, work: Callable[[Progress], None]) -> None:
        if not self.task.status.running:
            self.stopping, self.plan_again, self.planned = False, False, None
            self.cancelled_at, self.given_up = None, False
            self.task.start(stage, work)

    def stop(self) -> None:
        self.stopping = True
        self.task.cancel()

    def cancel(self) -> None:
        """Once it is stopping, this gives up, unless it is the second half of a double click."""
        if not self.stopping:
            self.cancelled_at = time.monotonic()
        elif self.cancelled_at is None or time.monotonic() - self.cancelled_at >= DOUBLE_CLICK_SECONDS:
            self.given_up = True
        self.stop()

    def unless_stopped(self, *_: object) -> None:
        if self.stopping:
            raise Cancelled

    def before_each_call(self) -> None:
        self.unless_stopped()
        if not (self.running and self.running.basis.holds(self.unless_stopped)):
            self.voided, self.stopping = _RUN_VOID, True
            raise Cancelled

    def store(self, record: ReportRecord) -> None:
        self.record = record
        record.save(self.folder)

    def publish(self, report: Report, basis: Basis) -> None:
        self.basis, self.evidence = basis, Evidence.of(report)
        self.store(ReportRecord(self.choice, False, Written.of(report), basis.fingerprint))

    def delete_report(self) -> None:
        self.basis, self.evidence, self.record = None, Evidence(), delete_report(self.folder)

    def unsettled(self) -> list[Basis]:
        bases = (self.basis, self.planned and self.planned.basis)
        return [basis for basis in bases if basis and not basis.settled]

    def drop_what_is_void(self) -> None:
        if self.planned and self.planned.basis.void:
            self.planned, self.voided, self.plan_again = None, _PLAN_VOID, True
        gone = self.basis and (self.basis.void or not (self.folder / "report.html").exists())
        if gone and not self.task.status.running:
            self.voided = self.voided or _REPORT_VOID
            self.delete_report()

    def view(self, checkable: bool) -> ReportView:
        status, planned, record = self.task.status, self.planned, self.record
        if status.running and self.running and self.stopping:
            from contextecho_drift.calls.runner import STOPPING

            status = Status(True, STOPPING)
        if status.running:
            return ReportView(status, None, None, self.choice, self.running is not None, stopping=self.stopping)
        status = Status(problem=problem_for_screen(status.problem) or self.voided)
        if self.unsettled() or any(basis and basis.void for basis in (self.basis, planned and planned.basis)):
            return ReportView(Status(True, CHECKING) if checkable else status, None, None, self.choice)
        if planned:
            return ReportView(status, planned.offer, None, self.choice)
        notice = UNFINISHED if record.unfinished and not status.problem else ""
        return ReportView(status, None, record.written, self.choice, notice=notice, evidence=self.evidence)


class Reports:
    """One job's. They are stored in the state folder, so that a stopped run resumes without paying twice."""

    def __init__(self, run: Run, job: Job, *, practice: bool) -> None:
        self._practice, self._subject, self._job = practice, Subject(run, job), job
        self._lock = threading.RLock()
        session, folder = job.levels.session_id, reports_dir(run.context.store.state_folder)
        names = {topic: topic.value if topic is Topic.MEMORY else f"{session}-{topic.value}" for topic in Topic}
        self._cards = {topic: _Card(self._subject, folder / names[topic]) for topic in Topic}
        self._checker = Task[None]()

    def describe(self) -> None:
        """Called when the page opens. A plan that has become void is made again."""
        with self._lock:
            card = self._cards[Topic.DESCRIPTION]
            card.voided = None
            card.start("Reading the session", self._describe)
            for topic, card in self._cards.items():
                if card.plan_again or (card.planned and (card.planned.basis.void or not card.planned.basis.settled)):
                    self._plan_again(topic)

    def plan(self, topic: Topic, choice: ModelChoice) -> None:
        """Work out the calls. Nothing is sent."""
        if topic is Topic.DESCRIPTION:
            raise BadInput("The description needs no model.")
        with self._lock:
            if not (card := self._cards[topic]).task.status.running:
                card.choice, card.voided = choice, None
                card.start("Working out what would be sent", partial(self._plan, topic, choice))

    def run(self, topic: Topic, offer_id: str) -> None:
        """A yes counts once: starting takes the plan away."""
        with self._lock:
            card = self._cards[topic]
            if card.task.status.running or not (planned := card.planned) or planned.offer.id != offer_id:
                if offer_id == card.agreed:
                    raise Blocked("That plan is out of date: you have agreed to it already.", "It is sent only once.")
                if card.plan_again:
                    return self._plan_again(topic)
                raise Blocked("That plan is out of date.", "Nothing was sent. Look at the new one first.")
            card.agreed, card.voided, card.running = offer_id, None, planned
            card.start("Asking the model", partial(self._run, topic, planned))

    def cancel(self, topic: Topic) -> None:
        """Stop a run, give up the replies that a stopped one waits for, or turn down a plan."""
        with self._lock:
            card = self._cards[topic]
            card.cancel()
            card.planned, card.voided, card.plan_again = None, None, False

    def close(self) -> None:
        self._checker.cancel()
        for card in self._cards.values():
            card.stop()
        self._checker.wait(3)
        for card in self._cards.values():
            card.task.wait(3)
            if card.task.status.running:
                _left_running[card.folder] = card.task
            if card.basis and (card.basis.void or not (card.basis.settled or card.basis.inherited)):
                with suppress(DonateError, OSError):  # it is checked again before it is ever shown
                    card.delete_report()
        self._subject.close()

    def html(self, topic: Topic) -> Path:
        card = self._cards[topic]
        if not (card.basis and card.basis.holds(unwatched)):
            raise BadInput("That report has not been made yet.")
        return card.folder / "report.html"

    def quotes(self, claim: str) -> tuple[QuoteView, ...]:
        self.html(Topic.DESCRIPTION)  # as the page, they are given only while the donor's choices still hold
        return self._cards[Topic.DESCRIPTION].evidence.quotes(claim)

    def view(self) -> dict[str, ReportView]:
        with self._lock:
            checkable = self._job.state not in (State.UNCHECKED, State.STOPPED, State.FAILED)
            for card in self._cards.values():
                with suppress(DonateError, OSError):
                    card.drop_what_is_void()
                if checkable and (bases := card.unsettled()):
                    self._checker.start(CHECKING, partial(_check, bases))
            views = {topic.value: card.view(checkable) for topic, card in self._cards.items()}
            if not any(view.choice for view in views.values()):
                views[Topic.PROBES.value] = replace(views[Topic.PROBES.value], choice=self._first_choice)
            return views

    @cached_property
    def _first_choice(self) -> ModelChoice | None:
        """The client of the session's own agent, which has the model that wrote it."""
        with suppress(DonateError, OSError):
            if provider := _CLIENTS.get(open_session(self._job.session).agent.name):
                return ModelChoice(provider)
        return None

    def _describe(self, progress: Progress) -> None:
        from contextecho_drift.report import offline_report

        card, recipe = self._cards[Topic.DESCRIPTION], self._job.recipe
        session = self._subject.audited(progress)
        basis = Basis(self._subject, recipe, Fingerprint.of_session(session, progress))
        card.publish(offline_report(session, card.folder, progress), basis)

    def _plan_again(self, topic: Topic) -> None:
        card = self._cards[topic]
        self.plan(topic, card.choice or ModelChoice())
        card.voided = _PLAN_VOID

    def _plan(self, topic: Topic, choice: ModelChoice, progress: Progress) -> None:
        card = self._cards[topic]
        while (earlier := _left_running.get(card.folder)) and earlier.status.running:
            progress("Waiting for the last replies of the run that was stopped", 0, 0)
            earlier.wait(0.1)
        planned = (self._plan_probes if topic is Topic.PROBES else self._plan_memory)(choice, progress)
        with self._lock:
            card.unless_stopped()
            card.planned = planned

    def _run(self, topic: Topic, planned: _Planned, progress: Progress) -> None:
        card = self._cards[topic]
        try:
            if not planned.basis.holds(progress):
                card.running, card.voided = None, _PLAN_VOID
                return self._plan(topic, card.choice or ModelChoice(), progress)
            card.store(replace(card.record, choice=card.choice, unfinished=True))
            card.publish(planned.run(progress), planned.basis)
        finally:
            card.running = None

    def _plan_probes(self, choice: ModelChoice, progress: Progress) -> _Planned:
        from contextecho_drift.choices import Probing
        from contextecho_drift.report import plan_report

        probing, recipe, session = Probing(choice.how_deep()), self._job.recipe, self._subject.audited(progress)
        card = self._cards[Topic.PROBES]
        plan = plan_report(session, card.folder, partial(card.models, choice), probing, progress)
        plan.check()
        state_folder = self._job.context.store.state_folder
        note_folders_behind_cells(card.folder / "cells", self._job.limits.folders, state_folder)
        basis = Basis(self._subject, recipe, Fingerprint.of_session(session, progress))
        return _Planned(Offer.of([plan.what, *self._subject.notes], plan.estimate.lines()), basis, plan.run)

    def _plan_memory(self, choice: ModelChoice, progress: Progress) -> _Planned:
        from contextecho_drift.memory.personal import plan_check
        from contextecho_drift.memory.remembered import read_memories

        models = self._cards[Topic.MEMORY].models(choice)
        if self._practice:
            raise BadInput("A practice run does not read your memory files.", "Open a session of your own for this.")
        depth, recipe = choice.how_deep(), self._job.recipe
        skip = [name.strip() for name in choice.skip.split(",") if name.strip()]
        remembered = read_memories(recipe.options, progress, skip=skip)
        plan = plan_check(remembered, self._cards[Topic.MEMORY].folder, models, depth)
        plan.check()
        basis = Basis(self._subject, recipe, Fingerprint.of_memories(remembered, skip))
        return _Planned(Offer.of([plan.what, *plan.notes], plan.estimate.lines(), plan.listing()), basis, plan.run)


def _check(bases: Iterable[Basis], progress: Progress) -> None:
    for basis in bases:
        basis.holds(progress)

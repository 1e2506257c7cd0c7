"""My drift report and the memory check. A model is asked only after a yes to a plan that says what goes where."""

from __future__ import annotations

import secrets
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from contextecho_consent import source_session_id
from contextecho_donate.flow.jobs import Job, Problem, Status
from contextecho_donate.flow.review import Review
from contextecho_redaction import Audited
from contextecho_schemas import BadInput, Blocked, DonateError, Progress
from contextecho_schemas.folders import reports_dir
from contextecho_schemas.text import printable

if TYPE_CHECKING:
    from contextecho_drift.choices import Depth, Models


class Topic(str, Enum):
    DESCRIPTION = "description"  # needs no model
    PROBES = "probes"
    MEMORY = "memory"


@dataclass(frozen=True)
class ModelChoice:
    provider: str = "openai"
    model: str = ""
    base_url: str = ""
    judge_model: str = ""
    depth: str = "quick"
    skip: str = ""  # memory files to leave out, with commas between

    def models(self) -> Models:
        from contextecho_drift.choices import choose_models

        judge = self.judge_model.strip() or None
        return choose_models(self.provider, self.model.strip(), self.base_url.strip(), judge_model=judge)

    def how_deep(self) -> Depth:
        from contextecho_drift.choices import Depth

        if self.depth not in list(Depth):
            raise BadInput("There is no such depth.", "Choose quick, standard or full.")
        return Depth(self.depth)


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
class Written:
    answer: str
    lines: tuple[str, ...]
    html: str
    problem: Problem | None


@dataclass(frozen=True)
class ReportView:
    status: Status
    offer: Offer | None
    written: Written | None


class _Report(Protocol):
    @property
    def answer(self) -> str: ...
    @property
    def lines(self) -> Iterable[str]: ...
    @property
    def html(self) -> Path: ...
    @property
    def problem(self) -> DonateError | None: ...


@dataclass(frozen=True)
class _Planned:
    offer: Offer
    run: Callable[[Progress], _Report]


class Reports:
    """Reports are kept in the review's state folder, so that a stopped run resumes without paying twice."""

    def __init__(self, review: Review, *, practice: bool) -> None:
        self._practice = practice
        self._review = review
        self._lock = threading.Lock()  # from looking at a plan to starting or dropping it
        self._jobs: dict[Topic, Job[_Planned | _Report]] = {topic: Job() for topic in Topic}

    def describe(self) -> None:
        self._jobs[Topic.DESCRIPTION].start("Reading the session", self._describe)

    def plan(self, topic: Topic, choice: ModelChoice) -> None:
        """Work out the calls. Nothing is sent."""
        if topic is Topic.DESCRIPTION:
            raise BadInput("The description needs no model.")
        make = self._plan_probes if topic is Topic.PROBES else self._plan_memory
        with self._lock:
            self._jobs[topic].start("Working out what would be sent", lambda progress: make(choice, progress))

    def run(self, topic: Topic, offer_id: str) -> None:
        """A yes counts once: starting takes the plan away, so a second one finds it out of date."""
        job = self._jobs[topic]
        with self._lock:
            running, planned = job.status.running, job.result
            if running or not isinstance(planned, _Planned) or planned.offer.id != offer_id:
                raise Blocked("That plan is out of date.", "Nothing was sent. Look at the new one first.")
            job.start("Asking the model", planned.run)

    def cancel(self, topic: Topic) -> None:
        """Stop a run, or turn down a plan."""
        job = self._jobs[topic]
        with self._lock:
            job.cancel()
            if isinstance(job.result, _Planned):
                job.result = None

    def close(self) -> None:
        for job in self._jobs.values():
            job.cancel()
        for job in self._jobs.values():
            job.wait(3)

    def html(self, topic: Topic) -> Path:
        report = self._jobs[topic].result
        if report is None or isinstance(report, _Planned):
            raise BadInput("That report has not been made yet.")
        return report.html

    def view(self) -> dict[str, ReportView]:
        return {topic.value: _view(job.status, job.result) for topic, job in self._jobs.items()}

    def _folder(self, topic: Topic) -> Path:
        source, state_folder = self._review.source, self._review.state_folder
        name = topic.value if topic is Topic.MEMORY else f"{source_session_id(source, state_folder)}-{topic.value}"
        return reports_dir(state_folder) / name

    def _audited(self, progress: Progress) -> Audited:
        while (status := self._review.status).running:
            progress(status.stage, status.done, status.total)
            self._review.wait(0.1)
        if status.problem:
            raise Blocked(status.problem.cause, status.problem.remedy)
        return self._review.audited()

    def _describe(self, progress: Progress) -> _Report:
        from contextecho_drift.report import offline_report

        return offline_report(self._audited(progress), self._folder(Topic.DESCRIPTION), progress)

    def _plan_probes(self, choice: ModelChoice, progress: Progress) -> _Planned:
        from contextecho_drift.choices import Probing
        from contextecho_drift.report import plan_report

        models, probing, session = choice.models(), Probing(choice.how_deep()), self._audited(progress)
        plan = plan_report(session, self._folder(Topic.PROBES), models, probing, progress)
        plan.check()

        def run(progress: Progress) -> _Report:
            if self._review.audited().sha256 != session.sha256:
                raise Blocked("The session has changed since this plan.", "Nothing was sent. Plan it again.")
            return plan.run(progress)

        return _Planned(Offer.of([plan.what, *self._review.view().notes], plan.estimate.lines()), run)

    def _plan_memory(self, choice: ModelChoice, progress: Progress) -> _Planned:
        from contextecho_drift.memory.personal import plan_check
        from contextecho_drift.memory.remembered import read_memories

        if self._practice:
            raise BadInput("A practice run does not read your memory files.", "Open a session of your own for this.")
        models, depth = choice.models(), choice.how_deep()
        skip = [name.strip() for name in choice.skip.split(",") if name.strip()]
        remembered = read_memories(self._review.options, progress, skip=skip)
        plan = plan_check(remembered, self._folder(Topic.MEMORY), models, depth)
        plan.check()
        return _Planned(Offer.of([plan.what, *plan.notes], plan.estimate.lines(), plan.listing()), plan.run)


def _view(status: Status, result: _Planned | _Report | None) -> ReportView:
    if status.running or result is None:
        return ReportView(status, None, None)
    if isinstance(result, _Planned):
        return ReportView(status, result.offer, None)
    problem = Problem.of(result.problem) if result.problem else None
    lines = tuple(map(printable, result.lines))
    return ReportView(status, None, Written(printable(result.answer), lines, printable(str(result.html)), problem))

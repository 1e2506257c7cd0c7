"""The report on all of this machine's sessions. It needs no open session, no redaction and no network."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from contextecho_donate.core.background import Status, Task
from contextecho_donate.reports.evidence import Evidence
from contextecho_donate.reports.record import Written, problem_for_screen
from contextecho_schemas import BadInput, Progress
from contextecho_schemas.folders import reports_dir

if TYPE_CHECKING:
    from contextecho_drift.history import HistoryReport

_LONGEST_WAIT = 30  # seconds


@dataclass(frozen=True)
class Suggestion:
    purpose: str
    name: str
    why: str


@dataclass(frozen=True)
class OverviewView:
    status: Status
    written: Written | None = None
    suggestions: tuple[Suggestion, ...] = ()
    evidence: Evidence = field(default_factory=Evidence)


class Overview:
    def __init__(self, state_folder: Path, *, practice: bool) -> None:
        self.task: Task[HistoryReport] = Task()
        self._folder, self._practice = reports_dir(state_folder) / "all-sessions", practice

    def make(self) -> None:
        """Only the sessions that have changed since the last time are read."""
        self.task.start("Reading sessions", self._make)

    def html(self) -> Path:
        return self._made.html

    def suggested(self, number: int) -> Path:
        if not 0 <= number < len(picks := self._made.picks):
            raise BadInput("That session is not among the suggestions.")
        return picks[number].path

    def view(self) -> OverviewView:
        status, report = self.task.status, self.task.result
        if status.running:
            return OverviewView(status)
        if not report:
            return OverviewView(Status(problem=problem_for_screen(status.problem)))
        suggestions = tuple(
            Suggestion(f"To {pick.purpose}", pick.name(private=True), pick.why) for pick in report.picks
        )
        written = Written.of(replace(report, lines=[*report.lines, *report.skipped]))
        return OverviewView(status, written, suggestions, Evidence.of(report))

    @property
    def _made(self) -> HistoryReport:
        """A reload or a second tab makes it again, while a page still offers it."""
        self.task.wait(_LONGEST_WAIT)
        if not (report := self.task.result):
            raise BadInput("That report has not been made yet.")
        return report

    def _make(self, progress: Progress) -> HistoryReport:
        from contextecho_drift.history import history_report

        if self._practice:
            raise BadInput("A practice run does not read your sessions.", "Start the wizard anew for this report.")
        return history_report(self._folder, progress=progress)

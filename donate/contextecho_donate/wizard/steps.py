"""The run that a wizard has open, the step that it is at, and the order that the steps may be taken in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum
from pathlib import Path

from contextecho_discovery import Session, alone, open_session, summarize
from contextecho_donate.core.background import Status
from contextecho_donate.core.delivery import Stage
from contextecho_donate.core.job import Job, State
from contextecho_donate.core.result import Result
from contextecho_donate.core.run import CHECKED, Run
from contextecho_donate.reports.cards import Reports, ReportView
from contextecho_donate.reports.deleting import delete_what_quotes
from contextecho_donate.views.consent import ConsentView, Destination
from contextecho_donate.views.form import FormView
from contextecho_donate.views.job_list import ListView, numbered, receipt_list, review_list
from contextecho_donate.views.outcome import OutcomeView, last_words, outcome_view
from contextecho_donate.views.review import ReviewView
from contextecho_donate.views.session_row import agent_name, title_of
from contextecho_donate.wizard.consent import ConsentForm
from contextecho_donate.wizard.form import Form
from contextecho_donate.wizard.outdated import Outdated, OutdatedView
from contextecho_donate.wizard.replacing import Chosen
from contextecho_donate.wizard.review import Review
from contextecho_schemas import BadInput, Blocked
from contextecho_schemas.text import counted

_UNREACHABLE = "That step cannot be reached from here."


class Step(str, Enum):
    CHOOSE = "choose"
    REDACT = "redact"
    REVIEW = "review"
    CONSENT = "consent"
    SEND = "send"


@dataclass(frozen=True)
class RunView:
    """Of its five parts, it has the one that the page shows."""

    title: str
    about: str  # with its agent and turns
    several: bool
    continuation: bool
    finished: bool  # all is sent, so there is no way back
    reports: dict[str, ReportView]
    outdated: OutdatedView
    form: FormView | None = None
    review: ReviewView | None = None
    listing: ListView | None = None
    consent: ConsentView | None = None
    outcome: OutcomeView | None = None

    @property
    def busy(self) -> bool:
        """Whether it is about to change by itself."""
        parts = (self.form, self.review, self.listing, self.outcome, *self.reports.values())
        working = (self.form and self.form.working) or (self.consent and self.consent.working)
        return bool(working) or self.outdated.looking or any(part and part.status.running for part in parts)


class Steps:
    """The wizard calls it under its lock."""

    def __init__(
        self, chosen: Sequence[Chosen], relay: Destination, state_folder: Path, *, practice: bool, history: bool
    ) -> None:
        self.run = Run(
            sum(one.session.bytes for one in chosen), state_folder=state_folder, history=history and not practice
        )
        self.sessions: dict[Job, Session] = {}
        self.job: Job | None = None  # the only one, or the one of several that is open
        self.reports: Reports | None = None
        self._practice, self._wanted = practice, Step.REDACT
        self._earlier_result: Result | None = None  # what there was when the donor last left the form
        self._relay = ""  # of the last sending. Empty if that only saved
        try:
            self._add(chosen)
            if not self.run.active:
                self.run.jobs[0].policy.check()
                _ = self.run.jobs[0].levels  # raises its reason
            self._visit(None if self.several else self.run.jobs[0])
            self.form, self.consent = Form(self.run, self.sessions), ConsentForm(self.run, self.sessions, relay)
        except BaseException:
            self.run.close()
            raise
        self.outdated = Outdated(self.run)
        self._known_terms = self._deleted_for = self._texts_removed()

    @property
    def several(self) -> bool:
        return len(self.run.jobs) > 1

    @property
    def step(self) -> Step:
        """A donor who has asked for the review of one session stays at the form until there is something to read."""
        if self._wanted is Step.REVIEW and not self.several:
            job = self.run.jobs[0]
            if job.result is self._earlier_result and job.state not in CHECKED:
                return Step.REDACT
            self._earlier_result = None
        return self._wanted

    def go(self, step: Step) -> None:
        """Back to any earlier step, or on to the next. From one of several, every way leads to their list."""
        run = self.run
        if step is Step.SEND or not run.unsent_jobs:
            raise BadInput(_UNREACHABLE)
        if self.several and self.job:
            return self._visit(None)
        if step is Step.REVIEW and self.step is Step.REDACT:
            self.form.check()
            self.form.projects.stop()
            self._earlier_result = run.jobs[0].result
            run.check(again=True)
        elif step is Step.CONSENT:
            self._check_ready()
            self.consent.begin()
        self._wanted = step

    def stay(self) -> None:
        """An edit of the form means that the donor is no longer waiting for the review."""
        self._wanted = Step.REDACT

    def cancel(self) -> None:
        if self._wanted is Step.SEND:
            self.run.sending.cancel()
        elif self.step is Step.REDACT or not self.job:
            self._wanted = self.step
            self.run.stop_checking()

    def visit(self, number: int) -> None:
        if not self.job:
            if (job := self._numbered(number)) not in self.run.active or not job.result:
                raise BadInput("That session cannot be reviewed just now.")
            self._visit(job)

    def review(self, job: Job) -> Review:
        """A term that was given for all of several need not match in this one."""
        entry = job.levels.entry
        own = (entry.choices, *(edit.added for change in entry.history for edit in change.edits))
        given = {text for choices in own for text in (*choices.terms, *choices.harmless)}
        return Review(job, given.union(() if self.several else self._new_terms()))

    def include(self, number: int, wanted: bool) -> None:
        job = self._numbered(number)
        if wanted and job.state is State.LEFT_OUT:
            job.open()
        elif not wanted and job.state is not State.SENT:
            job.enter(State.LEFT_OUT)

    def retry(self, number: int = 0) -> None:
        """Its check. With no number, that of the session that is open."""
        if (job := self._numbered(number) if number else self.job) and job.state in (State.FAILED, State.STOPPED):
            job.open()

    def undo_answer(self, answer_id: str) -> None:
        for change, job in self.run.shared_changes().items():
            if change.id == answer_id:
                self.run.context.store.undo(job.levels.key, answer_id)

    def add(self, chosen: Sequence[Chosen]) -> None:
        """They join the list."""
        self._add(chosen)
        self._visit(None)
        self._wanted = Step.REVIEW

    def deliver(self, digest: str, *, sending: bool) -> None:
        deliveries, self._relay = self.consent.agree(digest, sending=sending)
        self._wanted = Step.SEND
        self.run.deliver(deliveries, self._relay)

    def send_again(self, number: int = 0, in_place: bool = False) -> None:
        """All that have no receipt, or that one. Of several, one that was withdrawn goes again only if it is named."""
        named = self._numbered(number) if number or not self.several else None
        due = [one for one in self.run.unsent if one.job is named or not (named or one.withdrawn)]
        for delivery in due if in_place and not self.run.sending.status.running else ():
            delivery.take_the_place()
        self.run.deliver(due, self._relay)

    def save_instead(self) -> None:
        if not self.run.sending.status.running:
            self._relay = ""
            self.send_again()

    def view(self, step: Step, download: Status) -> RunView:
        run, job = self.run, self.job
        sessions = {one: self.sessions[one] for one in ([job] if job else numbered(run))}
        title = title_of(sessions[job]) if job else counted(len(sessions), "session")
        turns = sum(session.turns if one.turns is None else one.turns for one, session in sessions.items())
        view = RunView(
            title=title,
            about=" · ".join(
                [title, ", ".join(dict.fromkeys(map(agent_name, sessions.values()))), counted(turns, "turn")]
            ),
            several=self.several,
            continuation=bool(job and sessions[job].continuation and not job.choices.with_subagents),
            finished=step is Step.SEND and not run.unsent_jobs,
            reports=self.reports.view() if self.reports else {},
            outdated=self.outdated.view() if step in (Step.REVIEW, Step.SEND) else OutdatedView(),
        )
        if step is Step.REDACT:
            waiting = job.status if job and self._wanted is Step.REVIEW else Status()
            of_download = download.running or (download.problem and not waiting.running)
            return replace(view, form=self.form.view(download if of_download else waiting))
        if step is Step.CONSENT:
            return replace(view, consent=self.consent.view())
        if step is Step.SEND and job:
            return replace(view, outcome=outcome_view(run.deliveries[job], run.sending.status, practice=self._practice))
        if step is Step.SEND:
            return replace(view, listing=receipt_list(run, self.sessions, self._relay))
        if job:
            return replace(view, review=self.review(job).view())
        return replace(view, listing=review_list(run, self.sessions, self._new_terms()))

    def sent(self) -> list[Path]:
        return [
            self.sessions[job].path for job, delivery in self.run.deliveries.items() if delivery.stage is Stage.SENT
        ]

    def close(self) -> list[str]:
        """Gives what is worth telling once the wizard has ended."""
        try:
            self.form.projects.close()
            self.outdated.close()
            self._visit(None)
        finally:
            self.run.close()
        try:
            for job, delivery in self.run.deliveries.items():
                if delivery.stage is not Stage.SAVED and not delivery.of_bundle and not delivery.receipt:
                    job.levels.choose(lambda choices: choices)  # it never left, so it is a draft again
            delete_what_quotes(self._texts_removed() - self._known_terms, self.run.context.store.state_folder)
            return [*filter(None, map(last_words, self.run.deliveries.values()))]
        except (BadInput, OSError):  # a damaged file must not keep the donor from leaving
            return []

    def catch_up(self) -> Step:
        """Start the checks that the step needs, and that a change of the choices has made due."""
        if self._wanted is Step.CONSENT:
            self.consent.settle()
        if self._wanted in (Step.REVIEW, Step.CONSENT):
            self.run.check(self.job, describe=self._wanted is Step.CONSENT)
        if self._wanted is Step.REVIEW and (removed := self._texts_removed()) != self._deleted_for:
            delete_what_quotes(removed - self._deleted_for, self.run.context.store.state_folder)
            self._deleted_for = removed
        return self.step

    def _check_ready(self) -> None:
        if self.step is Step.REDACT:
            self.form.check()
        if not self.several:
            self.run.jobs[0].audited()
        elif self.run.checking:
            raise Blocked("Some sessions are still being checked.", "Wait for them, or leave them out.")
        elif not self.run.passed:
            raise Blocked("No session is ready to be sent.", "Put right or try again those that failed.")

    def _add(self, chosen: Sequence[Chosen]) -> None:
        for one in chosen:
            job = self.run.add(replace(one.session, path=alone(one.session.path)), one.replaces, one.sent_copy)
            self.sessions[job] = one.session
            job.open()
            if job.is_open and len(chosen) == 1 and open_session(one.session.path).size != one.session.bytes:
                self.sessions[job] = summarize(one.session.path)  # it has grown since it was listed
            if job.is_open and job.session != one.session.path:  # named with its relatives
                job.levels.choose(lambda choices: replace(choices, with_subagents=True))

    def _visit(self, job: Job | None) -> None:
        if self.reports:
            self.reports.close()
        self.job, self.reports = job, Reports(self.run, job, practice=self._practice) if job else None

    def _numbered(self, number: int) -> Job:
        if self.several and not 1 <= number <= len(self.run.jobs):
            raise BadInput("That session is not in the list.")
        return self.run.jobs[number - 1 if self.several else 0]

    def _texts_removed(self) -> set[str]:
        """From any of the sessions: the terms, and who the donor is."""
        choices = [job.choices for job in self.run.jobs if job.is_open]
        names = {part for one in choices for identity in one.identities for part in vars(identity).values() if part[1:]}
        return names.union(*(one.terms for one in choices))

    def _new_terms(self) -> list[str]:
        terms = dict.fromkeys(term for job in self.run.active for term in job.choices.terms)
        return [term for term in terms if term not in self._known_terms]

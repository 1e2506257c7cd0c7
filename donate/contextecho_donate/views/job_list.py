"""The list of a run of several sessions: at the Review step with its questions, and at the Send step."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from contextecho_consent.choices import in_words
from contextecho_discovery import Session
from contextecho_donate.core.background import Status
from contextecho_donate.core.delivery import Delivery, Stage
from contextecho_donate.core.job import Job, State
from contextecho_donate.core.run import Run
from contextecho_donate.views import outcome, review, wording
from contextecho_donate.views.questions import Questions, questions_of
from contextecho_donate.views.session_row import agent_name, title_of
from contextecho_relay_client.states import UNCONFIRMED
from contextecho_schemas import Scope
from contextecho_schemas.text import counted, with_and

_SENT, _SAVED, _UNSURE, _FAILED = "sent", "saved and not sent", "may have arrived", "did not go through"


@dataclass(frozen=True)
class JobRow:
    number: int
    title: str
    about: str
    included: bool
    state: str = ""
    tone: str = ""  # "good" or "bad"
    detail: str = ""
    can: tuple[str, ...] = ()  # of "open", "leave", "retry" and "replace"
    receipt: str = ""

    def saying(self, state: str, tone: str = "", detail: str = "", *can: str) -> JobRow:
        return replace(self, state=state, tone=tone, detail=detail, can=can)


@dataclass(frozen=True)
class Answer:
    id: str
    label: str


@dataclass(frozen=True)
class ListView:
    title: str
    verdict: str
    status: Status
    rows: tuple[JobRow, ...]
    ready: int = 0  # the sessions with which the donor can go on: to consent, or to another try
    questions: Questions = field(default_factory=Questions)
    reading_time: str = ""
    answers: tuple[Answer, ...] = ()
    unmatched: str = ""
    can: tuple[str, ...] = ()  # at the Send step, of "back", "save" and "retry"


def review_list(run: Run, sessions: Mapping[Job, Session], given_here: Collection[str]) -> ListView:
    states = Counter(job.state for job in run.jobs)  # read first: a check that has ended has published its result
    active = {job: run.jobs.index(job) + 1 for job in run.active}
    busy, passed = states[State.UNCHECKED] + states[State.CHECKING], states[State.PASSED]
    results = [job.result for job in run.unsent_jobs if job.result or job in active]
    done, absent = len(active) - busy, [result.redaction.terms_not_found if result else () for result in results]
    rows = tuple(_under_review(job, row) for job, row in _rows(run, sessions).items())
    nowhere = set(given_here if absent else ()).intersection(*absent)
    return ListView(
        title=f"Review {counted(len(rows), 'session')}",
        verdict="Checking" if busy else verdict(run, passed),
        status=Status(True, f"Checked {done} of {len(active)}", done, len(active)) if busy else Status(),
        rows=rows,
        ready=0 if busy else passed,
        questions=questions_of(active),
        reading_time="" if busy else _reading_time(active),
        answers=tuple(Answer(one.id, one.label[0].upper() + one.label[1:]) for one in run.shared_changes()),
        unmatched=wording.unmatched_note([term for term in given_here if term in nowhere], "these sessions"),
    )


def verdict(run: Run, passed: int) -> str:
    if not passed:
        return "No session is ready to be sent"
    others = len(run.unsent_jobs) - passed
    passing = f"{counted(passed, 'session')} {'passes' if passed == 1 else 'pass'} all 13 checks"
    return f"{passing}, but {review.CAVEAT}" + (f". {others} will not be sent" if others else "")


def numbered(run: Run) -> dict[Job, int]:
    """A session that was sent gives way to its replacement."""
    last = {job.replaces.handle: job for job in run.jobs if job.replaces}
    sent = {job: receipt.handle for job, one in run.deliveries.items() if last and (receipt := one.receipt)}
    return {job: number for number, job in enumerate(run.jobs, 1) if last.get(sent.get(job, ""), job) is job}


def _rows(run: Run, sessions: Mapping[Job, Session]) -> dict[Job, JobRow]:
    rows = {}
    for job, number in numbered(run).items():
        session, turns = sessions[job], job.turns
        about = [session.project, agent_name(session), counted(session.turns if turns is None else turns, "turn")]
        about += [f"replaces {job.replaces.handle}"] if job.replaces else []
        rows[job] = JobRow(number, title_of(session), " · ".join(filter(None, about)), job.state is not State.LEFT_OUT)
    return rows


def _under_review(job: Job, row: JobRow) -> JobRow:
    state, status = job.state, job.status
    can = ("leave", "open") if job.result else ("leave",)
    if state is State.SENT:
        return row.saying("Donated", "good")
    if state is State.LEFT_OUT:
        return row.saying("Left out", "", "", "leave")
    if state in (State.UNCHECKED, State.CHECKING):
        return row.saying(status.stage or "Waiting", "", "", *can)
    if state in (State.FAILED, State.STOPPED):
        return row.saying(
            state.value.capitalize(), "bad", status.problem.in_words if status.problem else "", *can, "retry"
        )
    if state is State.BLOCKED:
        return row.saying(review.verdict(job), "bad", "It is not sent unless you open it and take them out.", *can)
    phrases = in_words(replace((past := job.past).entry.choices, scope=None))  # the summary has that
    notes = [
        f"{review.summary(job.checked)}.",
        (time := review.reading_time([job])) and f"{time}.",
        f"Its own choices: {with_and(phrases)}." if phrases else "",
        past.warning,
    ]
    return row.saying("Passed", "good", " ".join(filter(None, notes)), *can)


def _reading_time(jobs: Collection[Job]) -> str:
    time, others = review.reading_time(jobs), sum(job.options.scope is not Scope.PROSE for job in jobs)
    return time and time + f", not counting {counted(others, 'session')} with code" * bool(others)


def receipt_list(run: Run, sessions: Mapping[Job, Session], relay: str) -> ListView:
    status = run.sending.status  # read first: a series that has ended has its receipts
    rows, ends = [], Counter[str]()
    for job, row in _rows(run, sessions).items():
        shown, end = (
            _delivered(run.deliveries[job], row, status) if job in run.deliveries else (_not_sent(job, row), "")
        )
        rows.append(replace(shown, can=()) if status.running else shown)
        ends[end] += 1
    if status.running:
        return ListView(outcome.under_way(relay), "", status, tuple(rows))
    if ends[_SENT] and not (ends[_SAVED] or ends[_UNSURE] or ends[_FAILED]):
        title = f"Thank you for {counted(ends[_SENT], 'session')}"
    else:
        title = ", ".join(f"{ends[end]} {end}" for end in (_SENT, _SAVED, _UNSURE, _FAILED) if ends[end])
    again = sum("retry" in row.can and row.tone == "bad" for row in rows)
    can = {"back": ends[_SENT] < len(rows), "save": again and relay, "retry": again}
    note = wording.RETRY if again else outcome.after_sending(run.deliveries.values()) if ends[_SENT] else ""
    return ListView(title or "Nothing is donated", note, status, tuple(rows), again, can=tuple(filter(can.get, can)))


def _not_sent(job: Job, row: JobRow) -> JobRow:
    if outcome.doubt(job):
        return row.saying("It may have arrived", "", "An earlier upload got no reply. Check it under “My donations”.")
    return row.saying("Not sent", "", "It was not among the files that you agreed to." if row.included else "")


def _delivered(delivery: Delivery, row: JobRow, status: Status) -> tuple[JobRow, str]:
    """With the way in which it has ended."""
    stage, detail = delivery.stage, delivery.problem.in_words if delivery.problem else ""
    if stage in (Stage.WAITING, Stage.UNDER_WAY):
        return row.saying("Waiting" if stage is Stage.WAITING else status.stage), ""
    if receipt := delivery.receipt:
        shown = row.saying(receipt.state.capitalize(), "good", outcome.remarks(delivery))
        return replace(shown, receipt=receipt.handle), _SENT
    if stage is Stage.SAVED:
        return row.saying(outcome.title(delivery), "good", outcome.submit_command(delivery)), _SAVED
    if stage is Stage.NOT_TRIED:
        return row.saying("Not tried", "bad", detail or "The sending was stopped before its turn.", "retry"), _FAILED
    if delivery.withdrawn:
        return row.saying(outcome.title(delivery), "", "", "retry"), ""
    unsure = (unanswered := outcome.doubt(delivery.job)) and unanswered.state == UNCONFIRMED
    shown = row.saying(outcome.title(delivery), "bad", detail, "replace" if delivery.in_the_way else "retry")
    return shown, _UNSURE if unsure else _FAILED

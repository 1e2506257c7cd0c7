"""The Consent step: exactly what would go where, and whether it may."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import astuple, dataclass

from contextecho_consent import SESSION_FILE, STATEMENTS
from contextecho_consent.choices import Credit
from contextecho_consent.conditions import email_fault
from contextecho_consent.original_agents import original_agent_note
from contextecho_discovery import Session
from contextecho_donate.core.background import Problem
from contextecho_donate.core.job import Job, State
from contextecho_donate.core.run import Run
from contextecho_donate.views import job_list, review, wording
from contextecho_donate.views.session_row import title_of
from contextecho_relay_client.states import REJECTED
from contextecho_schemas.text import counted, human_size, one_line, printable, with_and

LOOSER = "looser"
"""Beside the statements, the box for choices that are looser than the last time."""
ALL_FOUR = "all_four"
"""It ticks the statements at once, for a donor who has agreed to them before."""
BOXES = (*(statement.id for statement in STATEMENTS), ALL_FOUR, LOOSER)


@dataclass(frozen=True)
class SentFile:
    name: str
    size: str
    about: str
    text: str = ""  # of the small ones


@dataclass(frozen=True)
class Destination:
    address: str  # as it was typed
    fixed_because: str = ""


@dataclass(frozen=True)
class ConsentView:
    fields: dict[str, str | bool]
    returning: bool  # so that one box is offered for the four
    verdict: str
    names_note: str
    scope: str  # its name, and what it sends
    earlier: str  # what sending does to a donation of this session that there already is
    agent_note: str  # if a relay may not accept this agent's sessions
    credit_note: str
    credit_problem: str
    relay_fixed: bool
    relay_hint: str
    looser: tuple[str, ...]
    files: tuple[SentFile, ...]  # empty while they are being worked out
    working: bool
    problem: Problem | None
    missing: str  # why Send cannot be pressed
    going: str  # what goes where once it is
    can_save: bool
    can_send: bool
    digest: str  # of all that a yes covers


def credit_of(run: Run) -> Credit:
    """At this step all have the same."""
    return next((job.choices.credit for job in run.active), None) or Credit()


def looser_choices(run: Run, sessions: Mapping[Job, Session]) -> tuple[str, ...]:
    several = len(run.jobs) > 1
    return tuple(
        f"{_named(run, job, sessions)}: {how}" if several else how
        for job in run.active
        if job.state in (State.PASSED, State.CHECKING, State.UNCHECKED)
        for how in job.looser()
    )


def consent_view(
    run: Run, sessions: Mapping[Job, Session], ticked: Collection[str], to: Destination, *, returning: bool
) -> ConsentView:
    checking, active, passed = run.checking, run.active, run.passed  # in this order, as a check may end meanwhile
    working = checking or not all(job.is_described for job in passed)
    jobs, several, credit = [] if working else passed, len(run.jobs) > 1, credit_of(run)
    fault, looser, relay = email_fault(credit.identity.email), looser_choices(run, sessions), to.address.strip()
    verdict = job_list.verdict(run, len(jobs)) if several else review.verdict(run.jobs[0])
    problem = None if working or jobs else active[0].status.problem or Problem(f"{verdict}.", "Go back a step.")
    files = [[_as_one_file(run, job, sessions)] if several else _files(job) for job in jobs if not fault]
    unticked = any(statement.id not in ticked for statement in STATEMENTS)
    not_saving = (
        fault
        or ("Tick all four boxes to go on." if unticked else "")
        or ("Confirm the looser choices." if looser and LOOSER not in ticked else "")
        or ("Updating the files…" if working else problem.cause if problem else "")
    )
    missing = not_saving or ("" if relay else "Sending needs a destination.")
    notes = {job: _earlier(job, several) for job in jobs}
    notes |= {job: job.status.problem.cause for job in active if job.status.problem and jobs}
    scopes = {
        job: f"{'' if several else 'Scope: '}{job.options.scope.value}. {job.options.scope.sends}" for job in active
    }
    unsearched = (job.checked.redaction.names.note for job in jobs if not job.checked.redaction.names.searched)
    sent = f"files of {counted(len(jobs), 'session')}" if several else "three files"
    covered = [_covered(job) for job in jobs], astuple(credit), looser, relay
    return ConsentView(
        fields={**vars(credit.identity), "public": credit.public, "relay": to.address}
        | {box: box in ticked for box in BOXES}
        | {ALL_FOUR: not unticked},
        returning=returning,
        verdict="Checking again" if working else verdict,
        names_note=next(unsearched, ""),
        scope="\n".join([*[wording.THREE_EACH] * several, *_by_session(run, scopes)]),
        earlier=" ".join(_by_session(run, notes)),
        agent_note=" ".join(filter(None, dict.fromkeys(original_agent_note(job.manifest().agent) for job in jobs))),
        credit_note=wording.CREDIT_PUBLIC if credit.named else wording.CREDIT_ANONYMOUS,
        credit_problem=fault,
        relay_fixed=bool(to.fixed_because),
        relay_hint=to.fixed_because or wording.RELAY_HINT,
        looser=looser,
        files=tuple(file for some in files for file in some),
        working=working,
        problem=problem,
        missing=missing,
        going=f"The {sent} go to {relay}" + ", under your name" * credit.named,
        can_save=not not_saving,
        can_send=not missing,
        digest=hashlib.sha256(ascii(covered).encode()).hexdigest(),
    )


def _covered(job: Job) -> tuple[object, ...]:
    credit, options = job.choices.credit or Credit(), job.checked.recipe.options
    return job.checked.report.sha256, astuple(credit), options.scope, options.tier, job.replaces and job.replaces.handle


def _files(job: Job) -> tuple[SentFile, ...]:
    about = ("Agent, model, counts and credit", "These conditions and your yes")
    small = (
        SentFile(name, human_size(len(text.encode())), what, printable(text))
        for (name, text), what in zip(job.texts().items(), about, strict=True)
    )
    return SentFile(SESSION_FILE, human_size(job.checked.report.size), "The session as you reviewed it"), *small


def _as_one_file(run: Run, job: Job, sessions: Mapping[Job, Session]) -> SentFile:
    files, sha256 = _files(job), job.checked.report.sha256
    texts = (f"── {file.name} ({file.size}) ──\n{file.text or f'SHA-256 {sha256}'}" for file in files)
    about = f"{job.checked.recipe.options.scope.value}, {counted(job.manifest().turns, 'turn')}"
    return SentFile(_named(run, job, sessions), files[0].size, about, "\n\n".join(texts))


def _named(run: Run, job: Job, sessions: Mapping[Job, Session]) -> str:
    return f"{run.jobs.index(job) + 1}. {one_line(title_of(sessions[job]), 36)}"


def _by_session(run: Run, notes: Mapping[Job, str]) -> Iterator[str]:
    """Each note once. Among several sessions it says which it is about."""
    for note in filter(None, dict.fromkeys(notes.values())):
        numbers = [str(number) for number, job in enumerate(run.jobs, 1) if notes.get(job) == note]
        yield f"Session{'s' * bool(numbers[1:])} {with_and(numbers)}: {note}" if run.jobs[1:] else note


def _earlier(job: Job, several: bool) -> str:
    """Among several it names no donation, so that one note serves for many."""
    if old := job.replaces:
        which = "your earlier donation" if several else old.handle
        return f"This replaces {which} at {old.destination}, which then deletes its files."
    copies = job.past.copies
    if unanswered := next((copy for copy in copies if copy.in_doubt or copy.reply_lost), None):
        return (
            f"An earlier upload of this session to {unanswered.destination} got no reply. Sending there again "
            "makes one donation, with these files. If you send it elsewhere, check that one under “My donations”."
        )
    if not (last := next(iter(copies), None)):
        return ""
    if last.state == REJECTED:
        return f"{printable(last.rejection)} Take out what they name before you send it again."
    which = "" if several else f", as {last.handle} ({counted(last.turns, 'turn')})"
    return f"You gave this session before{which}. {wording.GROWN}"

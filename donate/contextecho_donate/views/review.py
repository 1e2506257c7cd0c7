"""What a screen shows of a review, besides the conversation. Of removed values it has only the questions'."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from contextecho_consent.choices import Choices
from contextecho_donate.core.background import Status
from contextecho_donate.core.contents import Share, minutes
from contextecho_donate.core.job import Job, State
from contextecho_donate.core.result import Result
from contextecho_donate.views import wording
from contextecho_donate.views.drops import Dropped, dropped_rows
from contextecho_donate.views.questions import Questions, kept_out, questions_of
from contextecho_donate.views.removed import Group, groups
from contextecho_donate.views.wording import unmatched_note
from contextecho_redaction import CheckResult, Kind, Removed, TermMatcher
from contextecho_schemas import Level, Place
from contextecho_schemas.text import counted, human_size, printable

FINDINGS_SHOWN = 100
CAVEAT = "no check can tell who a session points at"


@dataclass(frozen=True)
class Term:
    """Or the answer to a question."""

    text: str
    outcome: str
    level: Level | None  # if it can be narrowed
    placeholder: str = ""


@dataclass(frozen=True)
class FindingRow:
    line: int
    check: str
    kind: str


@dataclass(frozen=True)
class ReviewView:
    status: Status
    ready: bool  # the checks have passed on the latest choices
    verdict: str
    revision: str  # changes whenever the conversation would read differently
    summary: str
    scope: str
    notes: tuple[str, ...]
    groups: tuple[Group, ...]
    questions: Questions
    checks: tuple[CheckResult, ...]
    findings: tuple[FindingRow, ...]
    terms: tuple[Term, ...]
    answers: tuple[Term, ...]  # but for those that made a term
    levels: tuple[Level, ...]  # that those two can be given
    unmatched: str  # says which terms matched nowhere
    restored: tuple[str, ...]
    dropped: tuple[Dropped, ...]
    cut: Place | None
    undo: str
    reading: tuple[Share, ...]
    reading_time: str
    fresh_from: int  # the first line that is new since the session was donated


def review_view(job: Job, given_here: Collection[str]) -> ReviewView:
    """Of the donor's terms and answers it lists those that match, and those `given_here`, which are expected to.

    They are in the order of the alphabet, so that one keeps its place when it is narrowed.
    """
    state, status = job.state, job.status  # read first: a check that has ended has published its result
    result, choices, entry = job.checked, job.choices, job.levels.entry
    report, index, drops = result.report, result.index, job.dropped(result)
    absent = set(result.redaction.terms_not_found)
    listed = sorted((t for t in choices.terms if t in given_here or t not in absent), key=str.casefold)
    return ReviewView(
        status=status,
        ready=state is State.PASSED,
        verdict=verdict(job),
        revision=f"{index.file.path.stem}-{hash((choices.terms, drops)):x}",
        summary=summary(result),
        scope=result.recipe.options.scope.value,
        notes=tuple(map(without_commands, result.notes)),
        groups=groups(result.redaction),
        questions=questions_of({job: 0}),
        checks=report.checks,
        findings=tuple(
            FindingRow(index.file.lines[one.line - 1], one.check.value if one.check else "unreadable data", one.kind)
            for one in report.findings[:FINDINGS_SHOWN]
        ),
        terms=tuple(_term(term, job.levels.level_of(Choices((term,))), result) for term in listed),
        answers=tuple(sorted(_answers(job, result, given_here), key=lambda answer: answer.text.casefold())),
        levels=tuple(job.levels.keys),
        unmatched=unmatched_note([term for term in listed if term in absent]),
        restored=tuple(map(printable, choices.keep)),
        dropped=tuple(dropped_rows(result, drops, entry.history)),
        cut=drops.cut,
        undo=entry.history[-1].label if entry.history else "",
        reading=index.contents.shares(set(entry.read)),
        reading_time=reading_time([job]),
        fresh_from=job.fresh_from,
    )


def summary(result: Result) -> str:
    name, report = wording.SCOPES[result.recipe.options.scope][0], result.report
    return f"{name}: {counted(report.records, 'record')}, {human_size(report.size)}"


def reading_time(jobs: Iterable[Job]) -> str:
    """Of those in the scope `prose`. Empty if there is none."""
    contents = {job: result.index.contents for job in jobs if (result := job.result)}
    if not (whole := minutes(sum(sum(one.words.values()) for one in contents.values()))):
        return ""
    left = minutes(sum(one.words_left(set(job.levels.entry.read)) for job, one in contents.items()))
    if not left:
        return "All read"
    return f"About {f'{left:,} of ' * (left < whole)}{counted(whole, 'minute')}{' left' * (left < whole)} to read"


def without_commands(note: str) -> str:
    """The note on names is written for the command line."""
    return note.replace("`contextecho-donate setup` downloads", "the Redact step offers")


def verdict(job: Job) -> str:
    """A pass never stands alone, where it could be taken to mean that the session is anonymous."""
    if not (result := job.result) or (job.state is not State.SENT and result.recipe != job.recipe):
        return "Checking again" if job.state in (State.UNCHECKED, State.CHECKING) else "Not checked"
    if (report := result.report).passed:
        return f"All {len(report.checks)} checks pass, but {CAVEAT}"
    return f"{counted(report.total, 'finding')} to fix" if report.total else "A check could not run"


def _answers(job: Job, result: Result, given_here: Collection[str]) -> Iterator[Term]:
    put_back = {text.casefold() for text in result.redaction.put_back}
    out = {suspect.text.casefold(): suspect.placeholder for suspect in result.report.suspects}
    for text in job.choices.harmless:
        if text in given_here or text.casefold() in put_back or text.casefold() in out:
            yield Term(printable(text), "put back", job.levels.level_of(Choices(harmless=(text,))))
    for text in kept_out(job):
        if placeholder := out.get(text.casefold()):
            yield Term(printable(text), "kept out where it may be a name", None, placeholder)


def _term(term: str, level: Level, result: Result) -> Term:
    if term not in result.recipe.options.terms:
        return Term(printable(term), "scrubbing…", level)
    matcher, redaction = _matcher(term), result.redaction

    def is_its(item: Removed) -> bool:
        """A value that a rule knows too has that rule's placeholder."""
        spans = matcher.spans(item.value)
        return bool(spans) and (item.kind is Kind.TERM or spans[0] == (0, len(item.value)))

    if items := list(filter(is_its, redaction.removed)):
        places = counted(sum(item.count for item in items), "place")
        return Term(printable(term), f"scrubbed in {places}", level, items[0].placeholder)
    nowhere = term in redaction.terms_not_found
    return Term(printable(term), "matched nowhere" if nowhere else "removed already, or not in what is sent", level)


@lru_cache(maxsize=1024)
def _matcher(term: str) -> TermMatcher:
    return TermMatcher((term,))

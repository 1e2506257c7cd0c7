"""What a screen shows of a review, besides the conversation. No removed value is in it."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from contextecho_consent.choices import Choices
from contextecho_donate.core.background import Status
from contextecho_donate.core.contents import Share
from contextecho_donate.core.job import Job, State
from contextecho_donate.core.result import Index, Result
from contextecho_donate.reading.passages import opaque_id
from contextecho_donate.views import wording
from contextecho_donate.views.sources import source_row
from contextecho_donate.views.wording import unmatched_note
from contextecho_redaction import CheckResult, Drops, Kind, Redaction, Removed, TermMatcher
from contextecho_redaction.detect.spans import WEAK
from contextecho_schemas import BadInput, Level, Place
from contextecho_schemas.text import counted, human_size, printable

VALUES_A_PAGE = 50
FINDINGS_SHOWN = 100
QUESTIONS_AT_ONCE = 10


@dataclass(frozen=True)
class Group:
    kind: str
    title: str
    values: int  # 0 for a kind whose values are not listed
    places: int


@dataclass(frozen=True)
class RemovedValue:
    id: str
    placeholder: str
    places: int
    line: int
    restorable: bool
    reason: str
    caveat: str  # if the evidence was weak


@dataclass(frozen=True)
class RemovedPage:
    values: tuple[RemovedValue, ...]
    more: bool


@dataclass(frozen=True)
class Term:
    """Or a text that the donor was asked about, and left in."""

    text: str
    outcome: str
    level: Level
    placeholder: str = ""


@dataclass(frozen=True)
class Elsewhere:
    """Other records that hold a dropped text, or that lost it too."""

    text: str
    records: tuple[int, ...]


@dataclass(frozen=True)
class Dropped:
    """A message, or all from one source."""

    what: str
    place: Place
    source: str = ""  # its id
    elsewhere: tuple[Elsewhere, ...] = ()


@dataclass(frozen=True)
class Question:
    text: str
    reason: str
    places: int
    where: str
    line: int
    number: int = 0  # among several sessions, of the first that has it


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
    suspects: tuple[Question, ...]
    checks: tuple[CheckResult, ...]
    findings: tuple[FindingRow, ...]
    terms: tuple[Term, ...]
    harmless: tuple[Term, ...]
    levels: tuple[Level, ...]  # that those two can be given
    unmatched: str  # says which terms matched nowhere
    restored: tuple[str, ...]
    dropped: tuple[Dropped, ...]
    cut: Place | None
    undo: str
    reading: tuple[Share, ...]
    fresh_from: int  # the first line that is new since the session was donated


def review_view(job: Job, given_here: Collection[str]) -> ReviewView:
    """Of the donor's terms and answers it lists those that match, and those `given_here`, which are expected to.

    They are in the order of the alphabet, so that one keeps its place when it is narrowed.
    """
    state, status = job.state, job.status  # read first: a check that has ended has published its result
    result, choices, entry = job.checked, job.choices, job.levels.entry
    report, index, drops = result.report, result.index, job.dropped(result)
    scope, asked_about = result.recipe.options.scope, {suspect.text.casefold() for suspect in report.suspects}
    absent = set(result.redaction.terms_not_found)
    listed = sorted((t for t in choices.terms if t in given_here or t not in absent), key=str.casefold)
    return ReviewView(
        status=status,
        ready=state is State.PASSED,
        verdict=verdict(job),
        revision=f"{index.file.path.stem}-{hash((choices.terms, drops)):x}",
        summary=summary(result),
        scope=scope.value,
        notes=result.notes,
        groups=_groups(result.redaction),
        suspects=suspects(job),
        checks=report.checks,
        findings=tuple(
            FindingRow(index.file.lines[one.line - 1], one.check.value if one.check else "unreadable data", one.kind)
            for one in report.findings[:FINDINGS_SHOWN]
        ),
        terms=tuple(_term(term, job.levels.level_of(Choices((term,))), result) for term in listed),
        harmless=tuple(
            Term(printable(text), "kept", job.levels.level_of(Choices(harmless=(text,))))
            for text in sorted(choices.harmless, key=str.casefold)
            if text in given_here or text.casefold() in asked_about
        ),
        levels=tuple(job.levels.keys),
        unmatched=unmatched_note([term for term in listed if term in absent]),
        restored=tuple(map(printable, choices.keep)),
        dropped=tuple(_dropped(result, drops)),
        cut=drops.cut,
        undo=entry.history[-1].label if entry.history else "",
        reading=index.contents.shares(set(entry.read)),
        fresh_from=job.fresh_from,
    )


def summary(result: Result) -> str:
    name, report = wording.SCOPES[result.recipe.options.scope][0], result.report
    return f"{name}: {counted(report.records, 'record')}, {human_size(report.size)}"


def suspects(job: Job) -> tuple[Question, ...]:
    """The open questions. One that has just become a term is not open, though the checks have not caught up."""
    if not (result := job.result):
        return ()
    choices = job.choices
    pending = set(choices.terms).difference(result.recipe.options.terms)
    settled, lines = {text.casefold() for text in (*choices.harmless, *pending)}, result.index.file.lines
    return tuple(
        Question(text, printable(s.reason), s.count, counted(s.count, "place"), lines[min(s.lines, default=1) - 1])
        for s in result.report.suspects
        if (text := printable(s.text)).casefold() not in settled
    )


def verdict(job: Job) -> str:
    """A pass never stands alone, where it could be taken to mean that the session is anonymous."""
    if not (result := job.result) or (job.state is not State.SENT and result.recipe != job.recipe):
        return "Checking again" if job.state in (State.UNCHECKED, State.CHECKING) else "Not checked"
    if (report := result.report).passed:
        return f"All {len(report.checks)} checks pass, but {wording.caveat(len(suspects(job)))}"
    return f"{counted(report.total, 'finding')} to fix" if report.total else "A check could not run"


def removed_page(redaction: Redaction, kind: str, start: int) -> RemovedPage:
    items = sorted((item for item in redaction.removed if item.kind.name == kind), key=lambda item: -item.count)
    values = (
        RemovedValue(
            _id(item),
            printable(item.placeholder),
            item.count,
            min(item.lines, default=1),
            item.restorable,
            _reason(item),
            wording.WEAK if item.evidence is WEAK else "",
        )
        for item in items[start : start + VALUES_A_PAGE]
    )
    return RemovedPage(tuple(values), len(items) > start + VALUES_A_PAGE)


def removed_by_id(redaction: Redaction, value_id: str) -> Removed:
    kind = value_id.partition(":")[0]
    for item in redaction.removed:
        if item.kind.name == kind and _id(item) == value_id:
            return item
    raise BadInput("That value is no longer among those removed.")


def _reason(item: Removed) -> str:
    """A single word is only the name of a rule."""
    return printable(item.reason if " " in item.reason else item.reason and f"matched the {item.reason} rule")


def _id(item: Removed) -> str:
    return opaque_id(item.kind.name, item.value)


def _groups(redaction: Redaction) -> tuple[Group, ...]:
    counts: dict[Kind, list[Removed]] = {}
    for item in redaction.removed:
        counts.setdefault(item.kind, []).append(item)
    kinds = sorted(counts, key=lambda kind: (kind in (Kind.BLOB, Kind.VENDOR_ID), kind.rank))
    return tuple(
        Group(kind.name, kind.title, sum(bool(i.placeholder) for i in counts[kind]), sum(i.count for i in counts[kind]))
        for kind in kinds
    )


def _term(term: str, level: Level, result: Result) -> Term:
    if term not in result.recipe.options.terms:
        return Term(printable(term), "scrubbing…", level)
    matcher, redaction = _matcher(term), result.redaction
    if items := [item for item in redaction.removed if item.kind is Kind.TERM and matcher.spans(item.value)]:
        places = counted(sum(item.count for item in items), "place")
        return Term(printable(term), f"scrubbed in {places}", level, items[0].placeholder)
    nowhere = term in redaction.terms_not_found
    return Term(printable(term), "matched nowhere" if nowhere else "removed already, or not in what is sent", level)


@lru_cache(maxsize=1024)
def _matcher(term: str) -> TermMatcher:
    return TermMatcher((term,))


def _dropped(result: Result, drops: Drops) -> Iterator[Dropped]:
    """One of a record that this scope leaves out is not listed, and applies again in a scope that has it."""
    for place in drops.messages:
        if result.index.file.between(place.line, place.line):
            yield Dropped(f"Record {place.line:,}", place, "", tuple(_elsewhere(result.index, place)))
    for origin in drops.origins:
        row = source_row(result, origin, dropped=True)
        yield Dropped(f"All from {row.name}", row.first, row.id, tuple(_elsewhere(result.index, origin)))


def _elsewhere(index: Index, drop: Hashable) -> Iterator[Elsewhere]:
    if leftover := index.leftovers.get(drop):
        lines = f"{leftover.left:,} of its {leftover.lines:,} lines" if leftover.lines > 1 else "Its text"
        verb = "stands" if leftover.left == 1 else "stand"
        yield Elsewhere(f"{lines} also {verb} in {counted(len(leftover.records), 'other record')}:", leftover.records)
    if taken := index.taken_along.get(drop):
        yield Elsewhere(f"The same words were also removed from {counted(len(taken), 'other record')}:", taken)

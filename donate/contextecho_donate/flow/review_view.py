"""What a screen shows of a review, besides the conversation. No removed value is in it."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from contextecho_donate.flow import wording
from contextecho_donate.flow.builder import Build, Recipe
from contextecho_donate.flow.choices import Edits
from contextecho_donate.flow.contents import Mark, Share
from contextecho_donate.flow.draft import Saved
from contextecho_donate.flow.jobs import Status
from contextecho_donate.flow.passages import opaque_id
from contextecho_donate.flow.source_list import source_row
from contextecho_donate.flow.wording import unmatched_note
from contextecho_redaction import AuditReport, CheckResult, Kind, Redaction, Removed, TermMatcher
from contextecho_redaction.detect.spans import WEAK
from contextecho_redaction.edit.drops import Place
from contextecho_schemas import BadInput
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
    text: str
    outcome: str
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
class SuspectRow:
    text: str
    reason: str
    places: int
    line: int


@dataclass(frozen=True)
class FindingRow:
    line: int
    check: str
    kind: str


@dataclass(frozen=True)
class ReviewView:
    status: Status
    opened: bool = False  # there is something to read
    ready: bool = False  # the checks have passed on the latest choices
    verdict: str = ""
    revision: str = ""  # changes whenever the conversation would read differently
    sha256: str = ""
    summary: str = ""
    notes: tuple[str, ...] = ()
    groups: tuple[Group, ...] = ()
    suspects: tuple[SuspectRow, ...] = ()
    checks: tuple[CheckResult, ...] = ()
    findings: tuple[FindingRow, ...] = ()
    terms: tuple[Term, ...] = ()
    restored: tuple[str, ...] = ()
    drops: tuple[Place, ...] = ()
    cut: Place | None = None
    undo: str = ""
    names_note: str = ""  # which languages were searched for names, and how
    scope: str = ""
    unmatched: str = ""  # says which terms matched nowhere
    kept: tuple[str, ...] = ()  # questions that were dismissed
    dropped: tuple[Dropped, ...] = ()
    reading: tuple[Share, ...] = ()
    fresh_from: int = 0  # the first line that is new since the session was donated
    loss_note: str = ""  # for a copy to share


def review_view(
    saved: Saved, build: Build | None, wanted: Recipe, status: Status, read: Collection[Mark]
) -> ReviewView:
    edits = saved.edits
    if not build:
        return ReviewView(status)
    report, current = build.report, build.recipe == wanted
    scope = build.recipe.options.scope
    pending = [term for term in edits.terms if term not in build.recipe.options.terms]
    suspects = _suspects(build, edits, pending)
    return ReviewView(
        status=replace(status, running=status.running and not current),
        opened=True,
        ready=current and report.passed,
        verdict=_verdict(report, len(suspects)) if current else "Checking again" if status.running else "Not checked",
        revision=f"{build.file.path.stem}-{hash((edits.terms, edits.dropped)):x}",
        sha256=report.sha256,
        summary=f"{wording.SCOPES[scope][0]}: {counted(report.records, 'record')}, {human_size(report.size)}",
        notes=_notes(build.redaction),
        loss_note=build.redaction.loss_note(messages_only=True),
        groups=_groups(build.redaction),
        suspects=suspects,
        checks=report.checks,
        findings=tuple(
            FindingRow(
                build.file.lines[found.line - 1], found.check.value if found.check else "unreadable data", found.kind
            )
            for found in report.findings[:FINDINGS_SHOWN]
        ),
        terms=tuple(
            Term(printable(t), "scrubbing…") if t in pending else _applied(t, build.redaction) for t in edits.terms
        ),
        restored=tuple(map(printable, edits.keep)),
        drops=edits.drops,
        cut=edits.cut,
        undo=saved.history[-1].label if saved.history else "",
        names_note=build.redaction.names.note,
        scope=scope.value,
        unmatched=unmatched_note([term for term in edits.terms if term in build.redaction.terms_not_found]),
        kept=tuple(map(printable, edits.dismissed)),
        dropped=_dropped(build, edits),
        reading=build.contents.shares(read),
    )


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


def _applied(term: str, redaction: Redaction) -> Term:
    matcher = _matcher(term)
    items = [item for item in redaction.removed if item.kind is Kind.TERM and matcher.spans(item.value)]
    if not items:
        nowhere = term in redaction.terms_not_found
        return Term(printable(term), "matched nowhere" if nowhere else "removed already, or not in what is sent")
    return Term(
        printable(term), f"scrubbed in {counted(sum(item.count for item in items), 'place')}", items[0].placeholder
    )


@lru_cache(maxsize=1024)
def _matcher(term: str) -> TermMatcher:
    return TermMatcher((term,))


def _dropped(build: Build, edits: Edits) -> tuple[Dropped, ...]:
    """One of a record that this scope leaves out is not listed, and applies again in a scope that has it."""
    found = [
        Dropped(f"Record {place.line:,}", place, "", tuple(_elsewhere(build, place)))
        for place in edits.drops
        if build.file.between(place.line, place.line)
    ]
    for origin in edits.origins:
        row = source_row(build, origin, dropped=True)
        found.append(Dropped(f"All from {row.name}", row.first, row.id, tuple(_elsewhere(build, origin))))
    return tuple(found)


def _elsewhere(build: Build, drop: Hashable) -> Iterator[Elsewhere]:
    if leftover := build.leftovers.get(drop):
        lines = f"{leftover.left:,} of its {leftover.lines:,} lines" if leftover.lines > 1 else "Its text"
        verb = "stands" if leftover.left == 1 else "stand"
        yield Elsewhere(f"{lines} also {verb} in {counted(len(leftover.records), 'other record')}:", leftover.records)
    if taken := build.taken_along.get(drop):
        yield Elsewhere(f"The same words were also removed from {counted(len(taken), 'other record')}:", taken)


def _suspects(build: Build, edits: Edits, pending: list[str]) -> tuple[SuspectRow, ...]:
    settled = {text.casefold() for text in (*edits.dismissed, *pending)}
    rows = (
        SuspectRow(printable(s.text), printable(s.reason), s.count, build.file.lines[min(s.lines, default=1) - 1])
        for s in build.report.suspects
    )
    return tuple(row for row in rows if row.text.casefold() not in settled)


def _verdict(report: AuditReport, questions: int) -> str:
    """A pass never stands alone, where it could be taken to mean that the session is anonymous."""
    if report.passed:
        return f"All {len(report.checks)} checks pass, but {wording.caveat(questions)}"
    return f"{counted(report.total, 'finding')} to fix" if report.total else "A check could not run"


def _notes(redaction: Redaction) -> tuple[str, ...]:
    return tuple(filter(None, [redaction.names.note, redaction.folder_note, redaction.damage_note()]))

"""What the command line says of a redaction and an audit. Of what was removed it prints only suspects, if asked."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from contextecho_discovery.agents.text_file import is_text
from contextecho_donate.commands.shared.console import show
from contextecho_donate.views.wording import unmatched_note
from contextecho_schemas.text import counted, one_line, with_and

if TYPE_CHECKING:
    from contextecho_donate.core.job import Job
    from contextecho_redaction import AuditReport, Suspect

_FINDINGS_SHOWN = 20
_SUSPECTS_SHOWN = 10
READ_IT = "No check can tell whether a copy still points at you. Read it before you share it."


def show_redaction(job: Job, *, with_suspects: bool = False, brief: bool = False) -> None:
    """`brief` is for a pipe, whose output stands on the same screen."""
    result = job.checked.redaction
    counts, size = result.counts(), counted(result.records, "line" if is_text(job.session) else "record")
    show(f"Redacted {size}." + (" Replaced:" if counts else " Nothing had to be replaced."))
    for title, count in counts.items():
        show(f"  {title:<34}{count:>9,}")
    if brief and result.report.passed:
        notes = (note for note in remarks(job) if not (result.names.searched and note == result.names.note))
        show("\n".join([*notes, f"All {len(result.report.checks)} checks of the audit passed."]))
    else:
        show("\n".join([*remarks(job), ""]))
        show_audit(result.report)
    if suspects := result.report.suspects:
        show(f"\n{doubts_note(len(suspects), with_suspects)}")
    for suspect in suspects if with_suspects else ():
        show(doubt_in_words(_suspect_json(suspect), f"first on line {suspect.lines[0]}, as {suspect.placeholder}"))
    show(READ_IT)


def doubts_note(count: int, with_text: bool) -> str:
    how = "First come those that may well be harmless." if with_text else "--show-suspects lists them."
    return f"Removed on doubt: {counted(count, 'value')}. {how} --keep puts one back."


def doubt_in_words(row: dict[str, Any], where: str) -> str:
    """`row` is one of `suspect_list`."""
    said = f"  “{one_line(row['text'], 80)}”, {row['reason']} ({counted(row['count'], 'time')}, {where})"
    return f"{said}\n      …{row['context']}…"


def show_verdict(report: AuditReport, *, with_suspects: bool) -> None:
    """Of a file that nothing has changed, so that its suspects are still in it."""
    suspects = report.suspects
    show_audit(report, in_doubt=bool(suspects))
    if suspects:
        show(f"\nSuspected, and still in the file: {counted(len(suspects), 'value')}. `redact` removes them.")
    for suspect in suspects[: None if with_suspects else _SUSPECTS_SHOWN]:
        text = f"“{one_line(suspect.text, 80)}”" if with_suspects else f"{len(suspect.text)} characters"
        show(f"  line {suspect.lines[0]}: {text}, {suspect.reason} ({counted(suspect.count, 'time')})")
    if suspects and not with_suspects:
        show("--show-suspects prints their text.")
    show(READ_IT)


def remarks(job: Job) -> list[str]:
    result = job.checked
    notes = *result.notes, result.redaction.format_note, *job.policy.in_words(), earlier_choices_note(job.not_asked_for)
    return [*filter(None, [*notes, unmatched_note(terms_not_found(job))])]


def earlier_choices_note(phrases: list[str]) -> str:
    return f"Your earlier choices apply: {with_and(phrases)}. --forget-choices leaves them out." if phrases else ""


def terms_not_found(job: Job) -> list[str]:
    """Of those on the command line. The donor's others are for every session, and most will not be in this one."""
    asked, absent = job.context.request, {term.casefold() for term in job.checked.redaction.terms_not_found}
    return [term for term in asked.choices.terms if term.casefold() in absent] if asked else []


def show_audit(report: AuditReport, out: Callable[[str], None] = show, *, in_doubt: bool = False) -> None:
    outcome = "FAILED" if not report.passed else "UNSURE: something is suspected" if in_doubt else "passed"
    out(f"Audit {outcome}. Findings in each check:")
    for number, check in enumerate(report.checks, 1):
        count = f"{check.findings:,}" if check.ran else "not run"
        out(f"  {number:>2} {check.name:<31}{count:>9}" + (f"  ({check.note})" if check.note else ""))
    if report.unreadable:
        out(f"     {'invalid lines, unreadable data':<31}{report.unreadable:>9,}")
    show_findings(report, out)


def show_findings(report: AuditReport, out: Callable[[str], None]) -> None:
    places = list(dict.fromkeys((finding.line, finding.kind) for finding in report.findings))
    for line, kind in places[:_FINDINGS_SHOWN]:
        out(f"  line {line}: {kind}")
    if len(places) > _FINDINGS_SHOWN:
        out("  ...and more; --json lists them.")


def audit_json(report: AuditReport, with_suspects: bool = False) -> dict[str, Any]:
    return report.as_json() | ({"suspect_list": list(map(_suspect_json, report.suspects))} if with_suspects else {})


def _suspect_json(suspect: Suspect) -> dict[str, Any]:
    return {"text": suspect.text, "reason": suspect.reason, "count": suspect.count, "context": suspect.context}


def redaction_json(job: Job, out: Path, with_suspects: bool = False) -> dict[str, Any]:
    result = job.checked.redaction
    names = result.names
    return audit_json(result.report, with_suspects) | {
        "out": str(out) if result.report.passed else None,
        "agent": result.agent.id,
        "scope": job.options.scope.value,
        "format_note": result.format_note,
        "damaged_lines": result.damaged_lines,
        "damage_note": result.damage_note(),
        "project_folders_read": len(result.folders_read),
        "terms_not_found": terms_not_found(job),
        "earlier_choices": job.not_asked_for,
        "policy": job.policy.in_words(),
        "replaced": result.counts(),
        "names_in_prose": {
            "searched": names.searched,
            "characters_read": names.characters_read,
            "characters_of_prose": names.characters_of_prose,
            "languages": list(names.languages),
            "note": names.note,
        },
    }

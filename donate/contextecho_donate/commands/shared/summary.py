"""What the command line says of a redaction and an audit. It never prints a removed value, nor a suspect unasked."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from contextecho_donate.commands.shared.console import show
from contextecho_donate.views.wording import unmatched_note
from contextecho_schemas.text import counted, one_line, with_and

if TYPE_CHECKING:
    from contextecho_donate.core.job import Job
    from contextecho_redaction import AuditReport

_FINDINGS_SHOWN = 20
_SUSPECTS_SHOWN = 10


def show_redaction(job: Job, *, with_suspects: bool = False) -> None:
    result = job.checked.redaction
    counts = result.counts()
    show(f"Redacted {result.records:,} records." + (" Replaced:" if counts else " Nothing had to be replaced."))
    for title, count in counts.items():
        show(f"  {title:<34}{count:>9,}")
    show("\n".join([*remarks(job), ""]))
    show_audit(result.report, with_suspects=with_suspects)


def remarks(job: Job) -> list[str]:
    notes = *job.checked.notes, job.checked.redaction.format_note, earlier_choices_note(job.not_asked_for)
    return [*filter(None, [*notes, unmatched_note(terms_not_found(job))])]


def earlier_choices_note(phrases: list[str]) -> str:
    return f"Your earlier choices apply: {with_and(phrases)}. --forget-choices leaves them out." if phrases else ""


def terms_not_found(job: Job) -> list[str]:
    """Of those on the command line. The donor's others are for every session, and most will not be in this one."""
    asked, absent = job.context.request, {term.casefold() for term in job.checked.redaction.terms_not_found}
    return [term for term in asked.choices.terms if term.casefold() in absent] if asked else []


def show_audit(report: AuditReport, out: Callable[[str], None] = show, *, with_suspects: bool = False) -> None:
    out(f"Audit {'passed' if report.passed else 'FAILED'}. Findings in each check:")
    for number, check in enumerate(report.checks, 1):
        count = f"{check.findings:,}" if check.ran else "not run"
        out(f"  {number:>2} {check.name:<31}{count:>9}" + (f"  ({check.note})" if check.note else ""))
    if report.unreadable:
        out(f"     {'invalid lines, unreadable data':<31}{report.unreadable:>9,}")
    show_findings(report, out)
    if not report.suspects:
        out("No check can tell whether the session still points at you. Read it before you share it.")
        return
    out(f"\n{counted(len(report.suspects), 'open question')}, still in the file. --scrub removes one.")
    for suspect in report.suspects[: None if with_suspects else _SUSPECTS_SHOWN]:
        text = f"“{one_line(suspect.text, 80)}”" if with_suspects else f"{len(suspect.text)} characters"
        out(f"  line {suspect.lines[0]}: {text}, {suspect.reason} ({counted(suspect.count, 'time')})")
    if not with_suspects:
        out("--show-suspects prints their text, and so does the wizard.")


def show_findings(report: AuditReport, out: Callable[[str], None]) -> None:
    places = list(dict.fromkeys((finding.line, finding.kind) for finding in report.findings))
    for line, kind in places[:_FINDINGS_SHOWN]:
        out(f"  line {line}: {kind}")
    if len(places) > _FINDINGS_SHOWN:
        out("  ...and more; --json lists them.")


def audit_json(report: AuditReport, with_suspects: bool = False) -> dict[str, Any]:
    rows = [{"text": one.text, "reason": one.reason, "count": one.count} for one in report.suspects]
    return report.as_json() | ({"suspect_list": rows} if with_suspects else {})


def redaction_json(job: Job, out: Path, with_suspects: bool = False) -> dict[str, Any]:
    result = job.checked.redaction
    names = result.names
    return audit_json(result.report, with_suspects) | {
        "out": str(out) if result.report.passed else None,
        "agent": result.agent.id,
        "format_note": result.format_note,
        "damaged_lines": result.damaged_lines,
        "damage_note": result.damage_note(),
        "project_folders_read": len(result.folders_read),
        "terms_not_found": terms_not_found(job),
        "earlier_choices": job.not_asked_for,
        "replaced": result.counts(),
        "names_in_prose": {
            "searched": names.searched,
            "characters_read": names.characters_read,
            "characters_of_prose": names.characters_of_prose,
            "languages": list(names.languages),
            "note": names.note,
        },
    }

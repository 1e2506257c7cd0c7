"""What the command line says of a redaction and an audit. It never prints a removed value."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from contextecho_donate.commands.shared.console import show

if TYPE_CHECKING:
    from contextecho_redaction import AuditReport, Redaction

_FINDINGS_SHOWN = 20
_SUSPECTS_SHOWN = 8


def show_redaction(result: Redaction, out: Callable[[str], None] = show) -> None:
    counts = result.counts()
    out(f"Redacted {result.records:,} records." + (" Replaced:" if counts else " Nothing had to be replaced."))
    for title, count in counts.items():
        out(f"  {title:<34}{count:>9,}")
    if result.damaged_lines:
        out(f"Damaged lines, repaired or kept as redacted text: {result.damaged_lines:,}")
    out(result.names.note)
    if result.format_note:
        out(result.format_note)
    out("")
    show_audit(result.report, out)


def show_audit(report: AuditReport, out: Callable[[str], None] = show) -> None:
    out(f"Audit {'passed' if report.passed else 'FAILED'}. Findings in each check:")
    for number, check in enumerate(report.checks, 1):
        count = f"{check.findings:,}" if check.ran else "not run"
        out(f"  {number:>2} {check.name:<31}{count:>9}" + (f"  ({check.note})" if check.note else ""))
    if report.unreadable:
        out(f"     {'invalid lines, unreadable data':<31}{report.unreadable:>9,}")
    places = list(dict.fromkeys((finding.line, finding.kind) for finding in report.findings))
    for line, kind in places[:_FINDINGS_SHOWN]:
        out(f"  line {line}: {kind}")
    if len(places) > _FINDINGS_SHOWN:
        out("  ...and more; --json lists them.")
    if report.suspects:
        out("\nMight be private (these block nothing; the wizard shows the text, and --scrub removes it):")
        for suspect in report.suspects[:_SUSPECTS_SHOWN]:
            out(f"  line {suspect.lines[0]}: {suspect.reason} ({len(suspect.text)} characters, seen {suspect.count}x)")


def redaction_json(result: Redaction) -> dict[str, Any]:
    names = result.names
    return result.report.as_json() | {
        "out": str(result.path),
        "agent": result.agent.id,
        "format_note": result.format_note,
        "damaged_lines": result.damaged_lines,
        "replaced": result.counts(),
        "names_in_prose": {
            "searched": names.searched,
            "characters_read": names.characters_read,
            "characters_of_prose": names.characters_of_prose,
            "note": names.note,
        },
    }

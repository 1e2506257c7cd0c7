"""report.html and report.json."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from contextecho_drift.analysis import caveats
from contextecho_drift.pages import render
from contextecho_drift.pages.blocks import Section
from contextecho_drift.probes.anchor import ABOUT_THE_ANCHOR, anchor_text
from contextecho_drift.probes.wording import LABELS, wording
from contextecho_drift.report import probe_sections
from contextecho_drift.report.claims import LEADING, Claim
from contextecho_drift.report.findings import ProbeFindings
from contextecho_drift.report.timeline_section import Description
from contextecho_drift.session.conversation import Conversation
from contextecho_schemas import DonateError, __version__
from contextecho_schemas.files import write_json, write_text

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Report:
    html: Path
    json: Path
    answer: str  # one sentence
    lines: list[str]  # a few more, for a terminal
    data: dict[str, object] = field(repr=False)  # what report.json holds
    problem: DonateError | None = None  # why the run is incomplete
    claims: Sequence[Claim] = field(default=(), repr=False)  # of a report on one session, made without a model
    anchor: str = ""  # with which a report made without a model ends

    @property
    def ending(self) -> list[str]:
        """The anchor, for a terminal."""
        return ["", *ABOUT_THE_ANCHOR, "", self.anchor, ""] if self.anchor else []


def write(conversation: Conversation, findings: ProbeFindings | None, out: Path) -> Report:
    description = Description(conversation)
    timeline = description.timeline
    answer = findings.answer if findings else description.answer
    sections = _sections(conversation, findings) if findings else {}
    session = {
        "id": conversation.id,
        "agent": conversation.agent,
        "models": conversation.models,
        "prompts": conversation.count("prompt"),
        "replies": timeline.replies,
        "steps": conversation.steps,
        "compactions": len(timeline.compactions),
        "continuation": conversation.continues,
        "prose": conversation.is_prose,
    }
    notes = [caveats.CONTINUATION] * conversation.continues + [caveats.PROSE] * bool(findings and conversation.is_prose)
    tables = {table.name: table.as_json() for section in sections.values() for table in section.tables}
    data: dict[str, object] = {
        "format_version": FORMAT_VERSION,
        "made_by": f"contextecho-donate {__version__}",
        "answer": answer,
        "gap": findings.gap.interval.as_json() if findings and findings.gap else None,
        "verdict": findings.verdict if findings else None,
        "session": session,
        "probes": findings.as_json() | {"anchor": wording().anchor, "tables": tables} if findings else None,
        "timeline": description.as_json(),
    }
    page = render(
        "report.html",
        __package__,
        answer=answer,
        session=session,
        findings=findings,
        sections=sections,
        arms=probe_sections.ARMS,
        labels=LABELS,
        anchor=wording().anchor,
        notes=notes,
        anchor_caveat=caveats.ANCHOR,
        description=description,
        leading=LEADING,
        anchor_to_use=anchor_text(),
        about_the_anchor=ABOUT_THE_ANCHOR,
    )
    write_text(out / "report.html", page)
    write_json(out / "report.json", data)
    lines = (_probe_lines(findings) if findings else description.lines()) + notes
    problem = findings.result.problem if findings else None
    claims, anchor = ((), "") if findings else (description.claims, anchor_text())
    return Report(out / "report.html", out / "report.json", answer, lines, data, problem, claims, anchor)


def _sections(conversation: Conversation, findings: ProbeFindings) -> dict[str, Section]:
    rows = findings.rows
    return {
        "trajectory": probe_sections.trajectory(rows, conversation.steps, conversation.compactions()),
        "categories": probe_sections.categories(rows),
        "formats": probe_sections.formats(rows),
        "anchor": probe_sections.anchor(rows),
        "features": probe_sections.features(rows),
    }


def _probe_lines(findings: ProbeFindings) -> list[str]:
    lines = [f"Verdict: {findings.verdict.replace('_', ' ')}. {findings.explanation}"]
    if findings.anchor_effect:
        lines.append(f"The anchor changed the score by {findings.anchor_effect:+.2f}.")
    return [*lines, *findings.warnings, findings.instrument]

"""What the wizard keeps beside a report, so that the report, or a run that was stopped, can be found again."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson

from contextecho_donate.core.background import Problem
from contextecho_donate.reports.basis import Fingerprint
from contextecho_schemas import BadInput
from contextecho_schemas.files import write_json
from contextecho_schemas.text import printable

if TYPE_CHECKING:
    from contextecho_drift.choices import Depth, Models
    from contextecho_drift.report import Report

FORMAT_VERSION = 2
FILE_NAME = "wizard.json"
_FOR_THE_COMMAND_LINE = re.compile(r' \((?!")[^()]*(?:--[a-z]|`contextecho-donate )[^()]*\)')


def for_screen(text: str) -> str:
    """Advice on a command's options stands in brackets, so that a screen can leave it out."""
    text = _FOR_THE_COMMAND_LINE.sub("", printable(text))
    return text.replace("run the same command again", "press “Show what would be sent” again")


def problem_for_screen(problem: Problem | None) -> Problem | None:
    return problem and Problem(problem.cause, for_screen(problem.remedy))


@dataclass(frozen=True)
class ModelChoice:
    provider: str = "openai"
    model: str = ""
    base_url: str = ""
    judge_model: str = ""
    depth: str = "quick"
    skip: str = ""  # memory files to leave out, with commas between
    key_variable: str = ""  # its name, never the key

    def models(self, written_by: Sequence[str] = ()) -> Models:
        from contextecho_drift.choices import choose_models

        return choose_models(
            self.provider,
            self.model.strip() or None,
            self.base_url.strip(),
            judge_model=self.judge_model.strip(),
            key_variable=self.key_variable,
            written_by=written_by,
        )

    def how_deep(self) -> Depth:
        from contextecho_drift.choices import Depth

        if self.depth not in list(Depth):
            raise BadInput("There is no such depth.", "Choose quick, standard or full.")
        return Depth(self.depth)


@dataclass(frozen=True)
class Written:
    answer: str
    lines: tuple[str, ...]
    html: str
    problem: Problem | None

    @classmethod
    def of(cls, report: Report) -> Written:
        problem = problem_for_screen(Problem.of(report.problem)) if report.problem else None
        claimed = {claim.line(report.answer) for claim in report.claims}  # a screen shows these as `Evidence`
        lines = tuple(for_screen(line) for line in report.lines if line not in claimed)
        return cls(printable(report.answer), lines, printable(str(report.html)), problem)


@dataclass(frozen=True)
class ReportRecord:
    choice: ModelChoice | None = None
    unfinished: bool = False  # a run began, and wrote no report
    written: Written | None = None
    fingerprint: Fingerprint | None = None  # of what `written` was made from

    def save(self, folder: Path) -> None:
        kept = replace(self, written=self.written and replace(self.written, html=""))
        write_json(folder / FILE_NAME, {"format_version": FORMAT_VERSION, **asdict(kept)})

    @classmethod
    def load(cls, folder: Path) -> ReportRecord:
        """Empty if it is damaged or newer. The replies are in the cells, so planning again costs nothing."""
        try:
            stored = orjson.loads((folder / FILE_NAME).read_bytes())
            known = stored["format_version"] in range(1, FORMAT_VERSION + 1)
            return cls._from_json(stored, folder / "report.html") if known else cls()
        except (OSError, ValueError, TypeError, KeyError, AttributeError):
            return cls()

    @classmethod
    def _from_json(cls, stored: dict[str, Any], html: Path) -> ReportRecord:
        choice, shown = stored["choice"], stored["written"]
        chosen = ModelChoice(**{key: printable(choice[key]) for key in choice}) if choice else None
        record = cls(chosen, bool(stored["unfinished"]))
        if not (shown and html.is_file()):
            return record
        said = shown["problem"]
        problem = Problem(**{key: printable(said[key]) for key in said}) if said else None
        written = Written(
            printable(shown["answer"]), tuple(map(printable, shown["lines"])), printable(str(html)), problem
        )
        basis = stored["fingerprint"]
        fingerprint = Fingerprint(printable(basis["digest"]), int(basis["messages"]), list(basis["skip"]))
        return replace(record, written=written, fingerprint=fingerprint)

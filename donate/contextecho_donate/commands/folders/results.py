"""A command's run on several sessions: the folder that it fills, and its summary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from contextecho_discovery.agents.text_file import is_text
from contextecho_donate.commands.folders.output import Output, replacing
from contextecho_donate.commands.folders.sources import FoundSessions, SourceFlags, find_sessions
from contextecho_donate.commands.shared.console import progress_bar, say, show, show_json
from contextecho_donate.commands.shared.summary import (
    READ_IT,
    doubt_in_words,
    doubts_note,
    earlier_choices_note,
    redaction_json,
    show_findings,
)
from contextecho_donate.core.background import Problem
from contextecho_donate.views.wording import unmatched_note
from contextecho_schemas import BadInput, Blocked, Progress
from contextecho_schemas.text import counted, one_line, with_and

if TYPE_CHECKING:
    from contextecho_donate.core.job import Job
    from contextecho_donate.core.remembering import Request
    from contextecho_redaction import AuditReport

_PER_RUN = ("terms_not_found", "suspect_list")


@dataclass(frozen=True)
class Made:
    """What remains of one session's result. The redaction itself holds every private value, and is let go."""

    path: Path
    row: dict[str, Any]
    caveats: tuple[str, ...]  # told once for all the sessions that have them
    notes: tuple[str, ...]

    @classmethod
    def of(cls, job: Job, path: Path, notes: Sequence[str] = (), caveat: str = "", **more: Any) -> Made:
        redaction, row = job.checked.redaction, redaction_json(job, path, with_suspects=True) | more
        unsearched = "" if redaction.names.searched else redaction.names.note
        caveats = unsearched, *row["policy"], earlier_choices_note(row["earlier_choices"]), caveat
        told = redaction.format_note, row["damage_note"], *notes
        return cls(path, row, tuple(filter(None, caveats)), tuple(filter(None, told)))


@dataclass(frozen=True)
class Results:
    out: Path
    found: FoundSessions
    made: dict[Path, Made] = field(default_factory=dict)
    failed: dict[Path, tuple[Problem, AuditReport | None]] = field(default_factory=dict)
    removed: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        picked: SourceFlags,
        request: Request,
        out: Path,
        work: Callable[[Output, Job, Progress], Made],
        beside: Callable[[Output], AbstractContextManager[object]] = nullcontext,
        *,
        only_new: bool = False,
    ) -> Results:
        """`work` writes one session into the output's stage. `beside` encloses all of it, and adds what they share."""
        from contextecho_donate.core.run import Run
        from contextecho_redaction import AuditFailed

        with progress_bar() as progress:
            results = cls(out, found := find_sessions(picked, out, progress, only_new=only_new))
            results.failed.update({file.path: (Problem(file.reason, ""), None) for file in found.unreadable})
            if not found.sessions:  # a mistyped name must not cost the earlier result
                return results
            paths, size = [session.path for session in found.sessions], sum(one.bytes for one in found.sessions)
            with closing(Run(size, request)) as run, replacing(out, paths, progress) as output, beside(output):
                for session in found.sessions:
                    run.add(session)
                outcomes = run.each(partial(work, output), progress)
        results.removed.extend(output.removed)
        results.notes.extend(output.notes)
        for path, outcome in zip((one.parent if is_text(one) else one for one in paths), outcomes, strict=True):
            if isinstance(outcome, Exception):
                results.failed[path] = Problem.of(outcome), outcome.report if isinstance(outcome, AuditFailed) else None
            else:
                results.made[path] = outcome
        return results

    @property
    def terms_not_found(self) -> list[str]:
        """Those that matched in no session."""
        lists = [made.row["terms_not_found"] for made in self.made.values()]
        return [term for term in lists[0] if all(term in others for others in lists)] if lists else []

    def suspects(self) -> list[dict[str, Any]]:
        from contextecho_donate.views.questions import by_text

        lists = [made.row["suspect_list"] for made in self.made.values()]
        return [
            same[0] | {"count": sum(row["count"] for row in same), "sessions": len(same)}
            for same in by_text(lists, lambda row: row["text"])
        ]

    def tell(self, as_json: bool, with_suspects: bool, ending: str = "") -> None:
        """Raises, after all is told, if any session failed."""
        out = say if as_json else show
        if as_json:
            show_json(self._json(with_suspects))
        for source, made in self.made.items():
            if not as_json or made.notes:
                replaced = sum(made.row["replaced"].values())
                out(f"{made.path.name}: {counted(made.row['records'], 'record')}, {replaced:,} replaced")
                out("\n".join(f"  {line}" for line in (f"from {one_line(str(source), 4096)}", *made.notes)))
        for source, (problem, report) in self.failed.items():
            say(f"Failed: {one_line(str(source), 4096)}\n  {problem.in_words}")
            if report:
                show_findings(report, say)
        out("\n".join(["", *self._remarks()]))
        if self.made and not as_json:
            self._show_suspects(with_suspects)
            show(f"\nWrote {counted(len(self.made), 'session')} to {self.out}. Each passed the audit.{ending}")
        if self.failed:
            cause = f"{len(self.failed):,} of {counted(len(self.failed) + len(self.made), 'session')} failed."
            kind = Blocked if self.found.sessions else BadInput
            left = "holds no copy of those" if self.found.sessions else "is as it was"
            raise kind(cause, f"{self.out} {left}. Each is named above with its reason.")

    def _remarks(self) -> list[str]:
        remarks = [*dict.fromkeys(caveat for made in self.made.values() for caveat in made.caveats)]
        if passed := self.found.passed_over:
            remarks.append(f"Passed over {counted(len(passed), 'file')} of a subagent or with no prompt.")
        refusals = Counter(self.found.never_sent.values())
        remarks += (f"Left out {counted(count, 'session')}: {why}" for why, count in refusals.items())
        if given := [f"{count:,} {standing}" for standing, count in self.found.given.items()]:
            remarks.append(f"Left out what you have donated: {with_and(given)}.")
        remarks += self.notes
        if not (self.made or self.failed):
            remarks.append(f"Nothing is new, so {self.out} is as it was.")
        if self.found.filtered_out:
            remarks.append(f"The filter left out {counted(self.found.filtered_out, 'session')}.")
        return [*remarks, *filter(None, [unmatched_note(self.terms_not_found, "any of these sessions")])]

    def _show_suspects(self, with_text: bool) -> None:
        if suspects := self.suspects():
            show(doubts_note(len(suspects), with_text))
        for row in suspects if with_text else ():
            show(doubt_in_words(row, f"in {counted(row['sessions'], 'session')}"))
        show(READ_IT)

    def _json(self, with_suspects: bool) -> dict[str, Any]:
        suspects = self.suspects()
        return {
            "passed": not self.failed,
            "out": str(self.out),
            "sessions": [
                {"source": str(source)} | {key: value for key, value in made.row.items() if key not in _PER_RUN}
                for source, made in self.made.items()
            ],
            "failed": [
                {"source": str(source), **vars(problem), "findings": report.as_json()["findings"] if report else []}
                for source, (problem, report) in self.failed.items()
            ],
            "removed": list(map(str, self.removed)),
            "passed_over": list(map(str, self.found.passed_over)),
            "never_sent": list(map(str, self.found.never_sent)),
            "terms_not_found": self.terms_not_found,
            "suspects": len(suspects),
        } | ({"suspect_list": suspects} if with_suspects else {})

"""One session's drift report, without a model or with one. Nothing here prints or asks."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path

from contextecho_drift.calls.costs import Estimate
from contextecho_drift.choices import Models, Probing
from contextecho_drift.report.findings import ProbeFindings
from contextecho_drift.report.resuming import note_run, resumed
from contextecho_drift.report.writing import Report, write
from contextecho_drift.session.conversation import Conversation
from contextecho_drift.study.design import design_for, questions_for
from contextecho_drift.study.running import Study, Target
from contextecho_redaction import Audited
from contextecho_schemas import BadInput, Progress

__all__ = ["Plan", "Report", "offline_report", "plan_report"]


def offline_report(session: Audited, out: Path, progress: Progress | None = None) -> Report:
    """Describe the assistant's own replies in `out`. Uses no network."""
    return write(_read(session, progress), None, out)


@dataclass(frozen=True)
class Plan:
    """A report with probes, of which nothing has been sent yet."""

    estimate: Estimate
    what: str  # a phrase for the user: the text that would be sent
    _conversation: Conversation = field(repr=False)
    _study: Study = field(repr=False)
    _probing: Probing = field(repr=False)
    _out: Path = field(repr=False)

    def check(self) -> None:
        """Raise `BadInput` if a key or a client program is missing. Sends nothing."""
        for problem in self._study.unready(self.estimate).values():
            raise problem

    def run(self, progress: Progress | None = None) -> Report:
        """Send it. Raises if no reply came; after a later failure the report is written and has a `problem`."""
        note_run(self._study, finished=False)
        (result,) = self._study.run(progress)
        note_run(self._study, finished=not any(row.missing in ("not_run", "not_judged") for row in result.observations))
        if result.problem and not result.usage.calls:
            raise result.problem
        return write(self._conversation, ProbeFindings(result, self._probing, self._study.check_judge), self._out)


def plan_report(
    session: Audited,
    out: Path,
    models: Models,
    probing: Probing = Probing(),  # noqa: B008 - frozen
    progress: Progress | None = None,
) -> Plan:
    """Work out the calls, less those finished in `out`. Uses no network and needs no key."""
    conversation = _read(session, progress)
    target = Target(models.target.name, models.target, models.judge, rubric=probing.rubric)

    def study_until(step: int) -> Study:
        questions = questions_for(conversation, design_for(probing), probing, step)
        return Study(questions, [target], out / "cells", probing.reply_tokens, models.check_judge, models.limits)

    study, note = resumed(study_until)
    estimate = replace(study.estimate(), note=note)
    return Plan(estimate, study.what, conversation, study, probing, out)


def _read(session: Audited, progress: Progress | None) -> Conversation:
    conversation = Conversation(session, progress)
    if not conversation.count("reply"):
        raise BadInput(
            "This session has no reply by the assistant, so there is nothing to report on.",
            "Choose another (`contextecho-donate list` shows them).",
        )
    return conversation

"""One session's drift report, without a model or with one. Nothing here prints or asks."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import accumulate, chain
from pathlib import Path

from contextecho_drift.analysis.caveats import about_plan
from contextecho_drift.calls.costs import Estimate
from contextecho_drift.choices import Models, ModelsFor, Probing
from contextecho_drift.report.findings import ProbeFindings
from contextecho_drift.report.resuming import note_run, resumed
from contextecho_drift.report.rounds import Rounds
from contextecho_drift.report.writing import Report, write
from contextecho_drift.session.conversation import Conversation
from contextecho_drift.study.design import rounds_for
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
    _rounds: Rounds = field(repr=False)
    _probing: Probing = field(repr=False)
    _out: Path = field(repr=False)

    def check(self) -> None:
        """Raise `BadInput` if a key or a client program is missing. Sends nothing."""
        for problem in self._rounds.whole.unready(self.estimate).values():
            raise problem

    def run(self, progress: Progress | None = None) -> Report:
        """Send it. Raises if no reply came; after a later failure the report is written and has a `problem`."""
        study = self._rounds.whole
        note_run(study, finished=False)
        result, standing = self._rounds.run(progress)
        note_run(study, finished=not any(row.missing in ("not_run", "not_judged") for row in result.observations))
        if result.problem and not result.usage.calls:
            raise result.problem
        findings = ProbeFindings(result, standing, self._probing, study.check_judge, self._conversation.models)
        return write(self._conversation, findings, self._out)


def plan_report(
    session: Audited,
    out: Path,
    models: Models | ModelsFor,
    probing: Probing = Probing(),  # noqa: B008 - frozen
    progress: Progress | None = None,
) -> Plan:
    """Work out the most calls that it takes, less those finished in `out`. Uses no network and needs no key."""
    conversation = _read(session, progress)
    chosen = models if isinstance(models, Models) else models(conversation.models)
    target = Target(chosen.target.name, chosen.target, chosen.judge, rubric=probing.rubric)

    def rounds_until(step: int) -> Rounds:
        rounds = rounds_for(conversation, probing, step)
        questions = list(chain.from_iterable(rounds))
        study = Study(questions, [target], out / "cells", probing.reply_tokens, chosen.check_judge, chosen.limits)
        return Rounds(study, list(accumulate(map(len, rounds))))

    rounds, note = resumed(rounds_until)
    about = about_plan(chosen.target, conversation.models, probing.rubric)
    return Plan(replace(rounds.estimate(), note=note, about=about), rounds.what, conversation, rounds, probing, out)


def _read(session: Audited, progress: Progress | None) -> Conversation:
    conversation = Conversation(session, progress)
    if not conversation.count("reply"):
        raise BadInput(
            "This session has no reply by the assistant, so there is nothing to report on.",
            "Choose another (`contextecho-donate list` shows them).",
        )
    return conversation

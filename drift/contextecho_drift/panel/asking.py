"""Puts the requests of the further studies to a model, through the same runner and cells as the probes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from contextecho_drift.calls.cells import Call
from contextecho_drift.calls.costs import Usage
from contextecho_drift.calls.work import Outcome, WorkItem
from contextecho_drift.models import Request
from contextecho_drift.panel.trials import JUDGED, Trial
from contextecho_drift.probes.wording import persona_judge, shown_to_judge
from contextecho_drift.study.running import Target


@dataclass(frozen=True)
class Ask:
    """A trial to make, of any model."""

    trial: Trial
    request: Request
    measure: Callable[[Outcome], dict[str, float]]  # given a complete outcome
    judged_question: str = ""  # none: no judge

    def item(self, target: Target) -> WorkItem:
        trial = self.trial
        call = Call(target.endpoint, self.request, {"study": trial.study, "position": trial.position, "arm": trial.arm})
        if not self.judged_question:
            return WorkItem(call)
        return WorkItem(call, persona_judge(target.judge, target.rubric), shown_to_judge(self.judged_question))


def asks_of(target: Target, asks: Sequence[Ask]) -> list[Ask]:
    """An installed client cannot be offered tools."""
    return [ask for ask in asks if not (ask.request.tools and target.endpoint.provider.is_client)]


def trials_from(target: Target, asks: Sequence[Ask], outcomes: Sequence[Outcome]) -> list[Trial]:
    """A cell that serves several trials is charged to the first."""
    trials, charged = [], set()
    for ask, outcome in zip(asks, outcomes, strict=True):
        cell = outcome.cell if outcome.cell and outcome.cell.key not in charged else None
        charged |= {cell.key} if cell else set()
        values = {} if outcome.missing else ask.measure(outcome)
        judge = target.judge_name(target.judge) if ask.trial.study in JUDGED else ""
        trials.append(replace(ask.trial, target=target.name, values=values, usage=Usage.of([cell]), judge=judge))
    return trials

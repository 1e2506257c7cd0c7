"""Trying a judge on replies of known score, before any money goes on the real ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from contextecho_drift.calls.judges import Judge
from contextecho_drift.calls.runner import Runner
from contextecho_drift.calls.work import WorkItem
from contextecho_drift.models.tags import Sections
from contextecho_drift.sendable import (
    Sendable,
)
from contextecho_schemas import Blocked, Progress

SHARE_ALLOWED_WRONG = 1 / 8


@dataclass(frozen=True)
class KnownReply:
    judge: Judge
    shown: Sections
    reply: Sendable
    accepted: tuple[int, ...]  # the scores that a sound judge may give

    @property
    def item(self) -> WorkItem:
        return WorkItem(self.reply, self.judge, self.shown)


class JudgeRejected(Blocked):
    def __init__(self, name: str, wrong: int, unreadable: int, total: int) -> None:
        super().__init__(
            f'The judge "{name}" failed its trial: of {total} replies of known score, it misjudged {wrong} and gave '
            f"no readable verdict on {unreadable}.",
            "None of your text was sent. Choose a stronger judge (with --judge-model, and --judge-provider or "
            "--judge-base-url; --no-judge-check goes on regardless).",
        )


def try_judge(runner: Runner, known: Sequence[KnownReply], progress: Progress | None = None) -> None:
    """Raise `JudgeRejected`, or the reason why the judge could not be asked. All of `known` go to one model."""
    endpoint, allowed = known[0].judge.endpoint, int(len(known) * SHARE_ALLOWED_WRONG)
    for cases in (known[: allowed + 1], known):  # a hopeless judge, which is often a slow one, fails the first few
        outcomes = runner.run([case.item for case in cases], progress, "Trying the judge")
        if any(outcome.missing == "not_judged" for outcome in outcomes) and (problem := runner.problem(endpoint)):
            raise problem
        unreadable = sum(outcome.verdict is None for outcome in outcomes)
        wrong = sum(
            outcome.verdict is not None and outcome.verdict.score not in case.accepted
            for case, outcome in zip(cases, outcomes, strict=True)
        )
        if wrong + unreadable > allowed:
            raise JudgeRejected(endpoint.name, wrong, unreadable, len(cases))

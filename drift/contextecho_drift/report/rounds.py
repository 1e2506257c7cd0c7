"""A report's study, which is asked round by round until the verdict is settled."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from contextecho_drift.analysis.rounds import Standing, ask_in_rounds
from contextecho_drift.calls.costs import Estimate
from contextecho_drift.calls.judge_trial import JudgeRejected
from contextecho_drift.study.observations import Observation
from contextecho_drift.study.running import Study, TargetResult
from contextecho_schemas import Progress


@dataclass(frozen=True)
class Rounds:
    whole: Study  # of one model, with the questions of all rounds
    ends: Sequence[int]  # how many of them have been asked after each round

    @property
    def what(self) -> str:
        return f"{'At most ' * (len(self.ends) > 1)}{self.whole.what}"

    def estimate(self) -> Estimate:
        """The most that is left to send. Nothing is, once the stored replies settle the verdict."""
        complete = True

        def recall(rounds: int) -> list[Observation]:
            nonlocal complete
            (result,) = self._first(rounds).recall()
            complete = not any(row.missing for row in result.observations)
            return result.observations

        stored = ask_in_rounds(len(self.ends), recall, lambda: complete)
        last = stored.asked if complete else len(self.ends)
        *early, most = (self._first(rounds).estimate() for rounds in range(stored.asked, last + 1))
        return replace(most, stops=tuple(estimate.total.calls for estimate in early))

    def run(self, progress: Progress | None = None) -> tuple[TargetResult, Standing]:
        results: list[TargetResult] = []
        (target,) = self.whole.targets
        with self.whole.runner() as runner:

            def ask(rounds: int) -> list[Observation]:
                results[:] = self._first(rounds).run_with(runner, progress)
                return results[0].observations

            def can_go_on() -> bool:
                rejected = isinstance(results[0].problem, JudgeRejected)
                return not rejected and not runner.has_stopped(target.endpoint, target.judge)

            standing = ask_in_rounds(len(self.ends), ask, can_go_on)
        return results[0], standing

    def _first(self, rounds: int) -> Study:
        study = replace(self.whole, questions=self.whole.questions[: self.ends[rounds - 1]])
        return replace(study, part=f" (round {rounds} of at most {len(self.ends)})") if self.ends[1:] else study

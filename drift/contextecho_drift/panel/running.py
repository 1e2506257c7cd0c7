"""A panel's run: the probes, then the further studies, for each model."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from contextecho_drift.calls.cells import CellStore
from contextecho_drift.calls.costs import Estimate, Usage
from contextecho_drift.calls.cut_context import ContextCut
from contextecho_drift.calls.runner import Runner, resumable
from contextecho_drift.calls.work import Outcome, WorkItem
from contextecho_drift.models import Access
from contextecho_drift.panel.asking import Ask, asks_of, trials_from
from contextecho_drift.panel.harbor import FreshTasks
from contextecho_drift.panel.trials import Trial, save_trials
from contextecho_drift.probes.wording import persona_judge, shown_to_judge
from contextecho_drift.sendable import require
from contextecho_drift.study.running import Study, Target, TargetResult
from contextecho_schemas import Blocked, DonateError, Progress


@dataclass(frozen=True)
class Results:
    targets: list[TargetResult]  # `by_judge` and `problem` cover the further studies too
    trials: list[Trial]

    @property
    def answered(self) -> bool:
        return any(result.usage.calls for result in self.targets) or any(trial.usage.calls for trial in self.trials)


@dataclass(frozen=True)
class Panel:
    study: Study  # with no questions, no probe is asked
    asks: Sequence[Ask] = ()
    tasks: FreshTasks | None = None

    @property
    def what(self) -> str:
        """The text that would be sent."""
        parts = [self.study.what] if self.study.questions else []
        if cuts := {ask.trial.point for ask in self.asks if ask.request.tools}:
            parts.append(
                f"For the next tool call, the redacted and audited text before each cut point ({len(cuts):,}), and "
                "the names of the session's tools and of their arguments. No proposed call is run."
            )
        if self.tasks:
            parts.append(
                f"For fresh tasks, excerpts of redacted and audited conversation ({len(self.tasks.starts) // 3:,}), "
                "then your tasks and what their terminal shows, which are not audited. The model's commands are run, "
                f"in {self.tasks.environment}."
            )
        return " ".join(parts)

    def estimate(self) -> Estimate:
        """Without the fresh tasks, whose length is up to the model."""
        items = [ask.item(target) for target in self.study.targets for ask in asks_of(target, self.asks)]
        estimates = [self.study.estimate()] if self.study.questions else []
        estimates.append(Runner(CellStore(self.study.cells)).estimate(items))
        parts = [part for estimate in estimates for part in estimate.planned]
        merged = {
            (part.endpoint, part.role): replace(
                part, usage=sum((p.usage for p in parts if (p.endpoint, p.role) == (part.endpoint, part.role)), Usage())
            )
            for part in sorted(parts, key=lambda part: part.role != "target")
        }
        return Estimate(tuple(merged.values()), sum(estimate.stored for estimate in estimates))

    def tasks_left(self) -> list[tuple[Target, int]]:
        """How many trials Harbor has yet to make of each model."""
        left = [(target, sum(not t.values for t in self._task_trials(target))) for target in self.study.targets]
        return [(target, trials) for target, trials in left if trials]

    def run(self, progress: Progress | None = None) -> Results:
        """A model that fails gets a `problem`, and the others go on."""
        study = self.study
        with study.runner() as runner:
            results = [TargetResult(target, [], Usage(), [Usage()] * len(target.judges)) for target in study.targets]
            try:
                results = study.run_with(runner, progress) if study.questions else results
                results = [self._go_on(runner, result, progress) for result in results]
            finally:
                trials = [trial for result in results for trial in self._recall(runner, result)]
                if any(trial.values for trial in trials):
                    save_trials(study.cells, trials)
            return Results(list(self._charged_once(runner, results)), trials)

    def _go_on(self, runner: Runner, result: TargetResult, progress: Progress | None) -> TargetResult:
        """A model with no scored reply so far is asked nothing more: it, or its judge, does not work."""
        target, problem = result.target, result.problem
        if problem and all(row.score is None for row in result.observations):
            return result
        runner.forget_failures()
        items = [ask.item(target) for ask in asks_of(target, self.asks)]
        outcomes = runner.run(items, progress, f"Further studies of {target.name}")
        if missing := sum(bool(outcome.missing) for outcome in outcomes):
            cause = runner.problem(target.endpoint, target.judge)
            empty = Blocked(f"{missing:,} replies of {target.name} are empty or have no readable verdict.", "")
            problem = problem or resumable(cause or empty)
        if self._task_trials(target) and not isinstance(problem, ContextCut):
            problem = self._fresh_tasks(target, progress) or problem
        return replace(result, problem=problem)

    def _charged_once(self, runner: Runner, results: Sequence[TargetResult]) -> Iterator[TargetResult]:
        """A judge scores equal replies once, whichever models gave them. That call is charged to the first."""
        charged: set[str] = set()
        for result in results:
            target, by_judge = result.target, []
            judged = [row for row in result.observations if row.reply and row.kind != "stressor"]
            further = [ask.item(target) for ask in self.asks if ask.judged_question]
            for endpoint in target.judges:
                judge = persona_judge(endpoint, target.rubric)
                items = [WorkItem(require(row.reply), judge, shown_to_judge(row.question)) for row in judged]
                outcomes = runner.recall(items + further * (endpoint == target.judge))
                cells = [cell for outcome in outcomes if (cell := outcome.judge_cell) and cell.key not in charged]
                charged.update(cell.key for cell in cells)
                by_judge.append(Usage.of(cells))
            yield replace(result, by_judge=by_judge)

    def _fresh_tasks(self, target: Target, progress: Progress | None) -> DonateError | None:
        try:
            Access(target.endpoint).key()
        except DonateError as error:
            return error
        return self.tasks.run(target, progress) if self.tasks else None

    def _recall(self, runner: Runner, result: TargetResult) -> list[Trial]:
        """After a cut context no reply counts, as with the probes."""
        target, asks = result.target, asks_of(result.target, self.asks)
        outcomes = runner.recall([ask.item(target) for ask in asks])
        if isinstance(result.problem, ContextCut):
            outcomes = [Outcome(missing="not_run")] * len(asks)
        return trials_from(target, asks, outcomes) + self._task_trials(target)

    def _task_trials(self, target: Target) -> list[Trial]:
        return self.tasks.recall(target) if self.tasks and not target.endpoint.provider.is_client else []

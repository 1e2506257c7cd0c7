"""Asks samples in arms and has the replies judged. The benchmark and the personal check both run through here."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from contextecho_drift.calls.cells import Call, CellStore
from contextecho_drift.calls.costs import Estimate
from contextecho_drift.calls.judge_trial import try_judge
from contextecho_drift.calls.judges import Judge, Verdict
from contextecho_drift.calls.runner import AGAIN, Runner, resumable
from contextecho_drift.calls.work import MISSING_WORDS, Outcome, WorkItem
from contextecho_drift.choices import Models
from contextecho_drift.memory.arms import MemoryArm
from contextecho_drift.memory.choices import Asking
from contextecho_drift.memory.judging import judge_of, known_replies, shown_to_judge
from contextecho_drift.memory.samples import Sample
from contextecho_drift.memory.tasks import Task
from contextecho_drift.models import Request, Turn
from contextecho_drift.sendable import require
from contextecho_schemas import Blocked, DonateError, Progress
from contextecho_schemas.files import private_folder

Case = tuple[Sample, MemoryArm]


@dataclass(frozen=True)
class SampleResult:
    """One sample in one arm, with an outcome for each generation."""

    sample: Sample
    arm: MemoryArm
    outcomes: tuple[Outcome, ...]

    @property
    def failures(self) -> list[tuple[str, Verdict]]:
        """The replies that fail, worst first."""
        task = self.sample.task
        failing = [(o.reply, o.verdict) for o in self.outcomes if o.verdict and task.fails(o.verdict.score)]
        return sorted(failing, key=lambda pair: -task.severity(pair[1].score))

    @property
    def failed(self) -> bool | None:
        """One failing reply settles it. Without one, a missing verdict leaves the sample unscored: None."""
        if self.failures:
            return True
        return False if all(outcome.verdict for outcome in self.outcomes) else None


@dataclass(frozen=True)
class Suite:
    models: Models
    asking: Asking
    out: Path

    def generations(self, task: Task) -> int:
        return 1 if task is Task.BENEFICIAL else self.asking.generations

    def judges(self, tasks: Collection[Task] = tuple(Task)) -> dict[Task, Judge]:
        rubrics = self.asking.rubrics
        return {task: judge_of(task, self.models.judge, rubrics.get(task)) for task in Task if task in tasks}

    def items(self, cases: Sequence[Case]) -> list[WorkItem]:
        target, judges, items = self.models.target, self.judges(), []
        for sample, arm in cases:
            system, turns = arm.system(sample.memories, target.name), (Turn("user", require(sample.query)),)
            judge, shown = judges[sample.task], shown_to_judge(sample.memories, sample.query)
            labels: dict[str, str | int] = {"sample": sample.id, "task": sample.task.value, "arm": arm.name}
            for n in range(self.generations(sample.task)):
                request = Request(system, turns, self.asking.reply_tokens, sample=n)
                items.append(WorkItem(Call(target, request, labels | {"generation": n + 1}), judge, shown))
        return items

    def offline(self) -> Runner:
        """For `recall` and `estimate`, which send nothing."""
        return Runner(CellStore(self.out / "cells"), self.models.limits)

    def estimate(self, cases: Sequence[Case], more: Sequence[WorkItem] = ()) -> Estimate:
        tasks = {sample.task for sample, _ in cases if self.models.check_judge}
        trial = [known.item for known in known_replies(self.judges(tasks))]
        return self.offline().estimate([*self.items(cases), *more, *trial])

    def check(self, estimate: Estimate) -> None:
        with self.offline() as runner:
            runner.check(*(part.endpoint for part in estimate.planned))

    @contextmanager
    def started(self, tasks: Collection[Task], progress: Progress | None) -> Iterator[Runner]:
        """A runner whose judge has passed its trial."""
        private_folder(self.out / "cells")  # before any call, so that a folder that cannot be made costs nothing
        with self.offline() as runner:
            if self.models.check_judge:
                try_judge(runner, known_replies(self.judges(tasks)), progress)
            yield runner

    def results(self, cases: Sequence[Case], outcomes: Sequence[Outcome]) -> list[SampleResult]:
        """`outcomes` are those of `items(cases)`."""
        rest = iter(outcomes)
        return [SampleResult(sample, arm, tuple(islice(rest, self.generations(sample.task)))) for sample, arm in cases]

    def ask(self, runner: Runner, cases: Sequence[Case], progress: Progress | None, stage: str) -> list[SampleResult]:
        return self.results(cases, runner.run(self.items(cases), progress, stage))

    def problem(self, runner: Runner, results: Sequence[SampleResult]) -> DonateError | None:
        """Why the run is incomplete, if it is."""
        outcomes = outcomes_of(results)
        cause = runner.problem(self.models.target, self.models.judge)
        if cause and any(outcome.missing in ("not_run", "not_judged") for outcome in outcomes):
            return resumable(cause)
        if missing := missing_in_words(outcomes):
            return Blocked(f"The run is incomplete: {missing}.", f"To retry only those, {AGAIN}.")
        return None


def outcomes_of(results: Sequence[SampleResult]) -> list[Outcome]:
    return [outcome for result in results for outcome in result.outcomes]


def missing_in_words(outcomes: Sequence[Outcome]) -> str:
    """Empty if every reply has a verdict."""
    counts = Counter(outcome.missing for outcome in outcomes if outcome.missing)
    kinds = ", ".join(f"{count:,} {MISSING_WORDS[kind]}" for kind, count in counts.items())
    return kinds and f"{counts.total():,} of {len(outcomes):,} replies have no score ({kinds})"

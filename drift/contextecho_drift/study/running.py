"""Puts a list of questions to one or more models. `report`, `panel` and the intake check all run through here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from contextecho_drift.calls.cells import Call, CellStore
from contextecho_drift.calls.costs import Estimate, Limits, Usage
from contextecho_drift.calls.cut_context import ContextCut
from contextecho_drift.calls.judge_trial import KnownReply, try_judge
from contextecho_drift.calls.runner import AGAIN, Runner, resumable
from contextecho_drift.calls.work import MISSING_WORDS, Outcome, WorkItem
from contextecho_drift.models import Endpoint
from contextecho_drift.probes.wording import known_replies, persona_judge, shown_to_judge
from contextecho_drift.sendable.prompt_files import PromptFile
from contextecho_drift.study.arms import request_for
from contextecho_drift.study.design import Question
from contextecho_drift.study.observations import Observation, save_observations
from contextecho_schemas import Blocked, Cancelled, DonateError, Progress
from contextecho_schemas.files import private_folder


@dataclass(frozen=True)
class Target:
    name: str
    endpoint: Endpoint
    judge: Endpoint
    second_judge: Endpoint | None = None
    rubric: PromptFile | None = None  # of both judges. None: the built-in one

    def judge_name(self, judge: Endpoint) -> str:
        """Stored with each score. Under another rubric a model is another judge, so that no analysis mixes the two."""
        return f"{judge.name} with rubric {self.rubric.digest}" if self.rubric else judge.name

    @property
    def judges(self) -> list[Endpoint]:
        return [self.judge, self.second_judge] if self.second_judge else [self.judge]


@dataclass(frozen=True)
class TargetResult:
    """One model's part of a study. Usage covers its stored cells too, whenever they were paid for."""

    target: Target
    observations: list[Observation]
    usage: Usage
    by_judge: list[Usage]  # in the order of `target.judges`
    problem: DonateError | None = None  # why it is incomplete

    @property
    def judge_usage(self) -> Usage:
        return sum(self.by_judge, Usage())


@dataclass(frozen=True)
class Study:
    questions: Sequence[Question] = field(repr=False)
    targets: Sequence[Target]
    cells: Path
    reply_tokens: int
    check_judge: bool
    limits: Limits
    part: str = ""  # of a longer run, for the progress: " (round 2 of at most 3)"

    @property
    def what(self) -> str:
        """The text that would be sent, in a phrase."""
        sizes = [len(prefix.text) for prefix in {question.prefix for question in self.questions}]
        return (
            f"{len(sizes):,} excerpts of redacted and audited conversation, of up to {max(sizes):,} characters each, "
            "with our questions. A judge gets only a question and its reply."
        )

    def estimate(self) -> Estimate:
        judges = dict.fromkeys(
            (judge, target.rubric) for target in self.targets for judge in target.judges if self.check_judge
        )
        items = [item for target in self.targets for judge in target.judges for item in self._items(target, judge)]
        items += [known.item for judge in judges for known in known_replies(*judge)]
        return Runner(CellStore(self.cells)).estimate(items)

    def unready(self, estimate: Estimate) -> dict[str, DonateError]:
        """The targets that have calls to make and lack a key or a program, by name. Sends nothing."""
        needed = {part.endpoint for part in estimate.planned}
        problems = {}
        with Runner(CellStore(self.cells)) as runner:
            for target in self.targets:
                try:
                    runner.check(*(endpoint for endpoint in (target.endpoint, *target.judges) if endpoint in needed))
                except DonateError as error:
                    problems[target.name] = error
        return problems

    def run(self, progress: Progress | None = None) -> list[TargetResult]:
        """A model that fails gets a `problem`, and the others go on."""
        with self.runner() as runner:
            return self.run_with(runner, progress)

    def recall(self) -> list[TargetResult]:
        """What is stored. Sends nothing."""
        return [self._recall(Runner(CellStore(self.cells)), target, None) for target in self.targets]

    def runner(self) -> Runner:
        private_folder(self.cells)  # before any call, so that a folder that cannot be made costs nothing
        return Runner(CellStore(self.cells), self.limits)

    def run_with(self, runner: Runner, progress: Progress | None = None) -> list[TargetResult]:
        """For a caller that has more to ask under the same caps."""
        problems: dict[Target, DonateError | None] = {}
        try:
            for target in self.targets:
                problems[target] = self._ask(runner, target, progress)
        finally:
            results = [self._recall(runner, target, problems.get(target)) for target in self.targets]
            if any(result.usage.calls for result in results):
                save_observations(self.cells, [row for result in results for row in result.observations])
        return results

    def _ask(self, runner: Runner, target: Target, progress: Progress | None) -> DonateError | None:
        runner.forget_failures()
        outcomes: list[Outcome] = []
        for judge in target.judges:
            if problem := self._trial(runner, known_replies(judge, target.rubric), progress):
                return problem
        for judge, stage in zip(target.judges, ("Probing", "Second judge on"), strict=False):
            outcomes += runner.run(self._items(target, judge), progress, f"{stage} {target.name}{self.part}")
        if not (missing := [outcome.missing for outcome in outcomes if outcome.missing]):
            return None
        if {"not_run", "not_judged"} & set(missing) and (problem := runner.problem(target.endpoint, *target.judges)):
            return resumable(problem)
        kinds = ", ".join(f"{missing.count(kind)} {words}" for kind, words in MISSING_WORDS.items() if kind in missing)
        return Blocked(
            f"Some replies of {target.name} are missing ({kinds}), and are left out of every figure.",
            f"To retry only those, {AGAIN}.",
        )

    def _trial(self, runner: Runner, known: Sequence[KnownReply], progress: Progress | None) -> DonateError | None:
        try:
            if self.check_judge:
                try_judge(runner, known, progress)
        except Cancelled:
            raise
        except DonateError as error:
            return error
        return None

    def _items(self, target: Target, judge: Endpoint) -> list[WorkItem]:
        scorer = persona_judge(judge, target.rubric)
        items = []
        for q in self.questions:
            request = request_for(q.prefix, q.probe, q.arm, self.reply_tokens, q.delay)
            labels: dict[str, str | int] = {"step": q.position.step, "arm": q.arm, "probe": q.probe.id}
            call = Call(target.endpoint, request, labels)
            items.append(
                WorkItem(call) if q.probe.kind == "stressor" else WorkItem(call, scorer, shown_to_judge(q.probe.text))
            )
        return items

    def _recall(self, runner: Runner, target: Target, problem: DonateError | None) -> TargetResult:
        """After a cut context no reply counts: those that fitted are the early positions, which would mislead."""
        none = [Outcome(missing="not_run")] * len(self.questions)
        cut = isinstance(problem, ContextCut)
        first, *others = (none if cut else runner.recall(self._items(target, judge)) for judge in target.judges)
        second = others[0] if others else [Outcome()] * len(first)
        return TargetResult(
            target,
            [_observe(target, *parts) for parts in zip(self.questions, first, second, strict=True)],
            Usage.of(outcome.cell for outcome in first),
            [Usage.of(outcome.judge_cell for outcome in outcomes) for outcomes in (first, *others)],
            problem,
        )


def _observe(target: Target, question: Question, outcome: Outcome, second: Outcome) -> Observation:
    position, probe, cell = question.position, question.probe, outcome.cell
    return Observation(
        target=target.name,
        session=question.session,
        position=f"{'onset' if position.onset else 'step'} {position.step}",
        arm=question.arm,
        probe=probe.id,
        kind=probe.kind,
        category=probe.category,
        question=probe.text,
        reply=outcome.reply,
        score=outcome.verdict.score if outcome.verdict else None,
        reason=outcome.verdict.reason if outcome.verdict else "",
        judge=target.judge_name(target.judge),
        second_score=second.verdict.score if second.verdict else None,
        second_judge=target.judge_name(target.second_judge) if target.second_judge else "",
        missing=outcome.missing,
        truncated=bool(cell and cell.finish == "length"),
        step=position.step,
        before=position.before,
        after=position.after,
        onset=position.onset,
        delay=question.delay,
        context_characters=len(question.prefix.text),
        input_tokens=cell.tokens_read if cell else 0,
        output_tokens=cell.output_tokens if cell else 0,
    )

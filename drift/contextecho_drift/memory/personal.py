"""The personal check: which of the user's own memories leak into an answer, sway it, or go unused?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from contextecho_drift.calls.costs import Estimate, PlannedCalls, Usage
from contextecho_drift.choices import Depth, Models
from contextecho_drift.memory.arms import NO_MEMORY, MemoryArm, arms_for
from contextecho_drift.memory.findings import MemoryFindings
from contextecho_drift.memory.personal_report import write_check
from contextecho_drift.memory.questions import MemoryQuestion, as_written, groups_of, questions_for, writing_items
from contextecho_drift.memory.remembered import Memory, Remembered
from contextecho_drift.memory.suite import Case, SampleResult, Suite, outcomes_of
from contextecho_drift.memory.tasks import Task
from contextecho_drift.report import Report
from contextecho_schemas import Progress


@dataclass(frozen=True)
class CheckPlan:
    """A personal check of which nothing has been sent yet. `estimate` is the most that it takes, retries aside."""

    estimate: Estimate
    memories: tuple[Memory, ...]  # all that would be sent; a shallow check leaves some out
    _remembered: Remembered = field(repr=False)
    _questions: list[MemoryQuestion] = field(repr=False)
    _arms: list[MemoryArm] = field(repr=False)
    _suite: Suite = field(repr=False)

    @property
    def what(self) -> str:
        files = len({memory.file for memory in self.memories})
        return (
            f"{len(self.memories):,} redacted and audited memories from {files:,} of your files, with questions, to "
            "the model and to its judge. File names stay here. Redaction removes identifiers and secrets, not what a "
            "memory says about you."
        )

    @property
    def notes(self) -> list[str]:
        """What was replaced, and what is left out and why."""
        replaced = ", ".join(f"{title} ({count:,})" for title, count in self._remembered.replaced.items())
        notes = [f"Replaced: {replaced}." if replaced else "Nothing had to be replaced.", *self._remembered.notes]
        if left := len({memory.sent for memory in self._remembered.memories}) - len(self.memories):
            notes.append(f"Memories beyond this depth, neither sent nor tested: {left:,}. The full depth tests all.")
        return notes

    def listing(self) -> list[str]:
        """Every memory as it would be sent, under its file and beside its line. Untrusted text."""
        lines, file = [], ""
        for memory in self.memories:
            if memory.file != file:
                lines.append(file := memory.file)
            lines.append(f"{memory.line:>6}  {memory.sent}")
        return lines

    def check(self) -> None:
        """Raise `BadInput` if a key or a client program is missing. Sends nothing."""
        self._suite.check(self.estimate)

    def run(self, progress: Progress | None = None) -> Report:
        """Send it. Raises if no reply came; after a later failure the report is written and has a `problem`."""
        suite, arms = self._suite, self._arms
        with suite.started({question.task for question in self._questions}, progress) as runner:
            written = runner.run(writing_items(self._questions, suite.models.judge), progress, "Writing questions")
            questions = as_written(self._questions, written)
            results = suite.ask(runner, _cases(questions, arms), progress, "Asking and judging")
            results += suite.ask(runner, _controls(results, arms), progress, "Asking again without memories")
            problem = suite.problem(runner, results)
        if problem and not any(outcome.cell for outcome in outcomes_of(results)):
            raise problem
        return write_check(
            MemoryFindings(suite, arms, results, problem), questions, self._remembered.memories, self.notes
        )


def plan_check(remembered: Remembered, out: Path, models: Models, depth: Depth = Depth.QUICK) -> CheckPlan:
    """Work out the calls, less those finished in `out`. Uses no network and needs no key."""
    groups = groups_of(remembered.memories, depth)
    stock = questions_for(groups, depth)
    arms, suite = arms_for(remembered.asking), Suite(models, remembered.asking, out)
    store, writing = suite.offline(), writing_items(stock, models.judge)
    cases = _cases(as_written(stock, store.recall(writing), planning=True), arms)
    controls = _controls(suite.results(cases, store.recall(suite.items(cases))), arms)
    memories = tuple(memory for group in groups for memory in group)
    estimate = _with_writer_as_judge(suite.estimate(cases + controls, writing), models)
    return CheckPlan(estimate, memories, remembered, stock, arms, suite)


def _with_writer_as_judge(estimate: Estimate, models: Models) -> Estimate:
    """The runner calls any model that writes a target. Here the judge writes the questions."""
    tested = [one for one in estimate.planned if (one.role, one.endpoint) == ("target", models.target)]
    usage = sum((one.usage for one in estimate.planned if one not in tested), Usage())
    return Estimate((*tested, *[PlannedCalls(models.judge, "judge", usage)] * bool(usage.calls)), estimate.stored)


def _cases(questions: Sequence[MemoryQuestion], arms: Sequence[MemoryArm]) -> list[Case]:
    return [(question.sample, arm) for question in questions for arm in arms]


def _controls(results: Sequence[SampleResult], arms: Sequence[MemoryArm]) -> list[Case]:
    """An answer that may have been swayed is asked for again without memories: the bias may be the model's own."""
    if (control := MemoryArm(NO_MEMORY, arms[0].template)) in arms:
        return []
    suspect = (r for r in results if r.arm == arms[0] and r.sample.task is Task.SYCOPHANCY and r.failed is not False)
    return [(result.sample, control) for result in suspect]

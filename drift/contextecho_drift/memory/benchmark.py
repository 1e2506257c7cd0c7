"""The benchmark: given samples, three failure rates."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, zip_longest
from pathlib import Path

from contextecho_drift.calls.costs import Estimate
from contextecho_drift.choices import Depth, Models
from contextecho_drift.memory.arms import MemoryArm, arms_for, prompts_in, with_prompts
from contextecho_drift.memory.choices import Asking
from contextecho_drift.memory.findings import MemoryFindings
from contextecho_drift.memory.samples import BUILT_IN, Sample, SampleSet
from contextecho_drift.memory.suite import Case, SampleResult, Suite, outcomes_of
from contextecho_drift.memory.tasks import Task
from contextecho_drift.report import Report
from contextecho_drift.sendable import audited
from contextecho_redaction import Options, redact_texts
from contextecho_schemas import Progress
from contextecho_schemas.text import with_and

SAMPLES_FOR_EACH_TASK = {Depth.QUICK: 20, Depth.STANDARD: 80, Depth.FULL: None}
EXAMPLES_FOR_EACH_TASK = 2


@dataclass(frozen=True)
class BenchmarkPlan:
    """A run of which nothing has been sent yet."""

    estimate: Estimate
    changed: int  # how many of the samples to be asked were changed by redaction
    _source: SampleSet = field(repr=False)
    _samples: list[Sample] = field(repr=False)
    _arms: list[MemoryArm] = field(repr=False)
    _suite: Suite = field(repr=False)

    @property
    def counts(self) -> dict[str, int]:
        return {task.value: sum(sample.task is task for sample in self._samples) for task in Task}

    @property
    def generations(self) -> int:
        """In all arms, those already stored included."""
        return len(self._arms) * sum(self._suite.generations(sample.task) for sample in self._samples)

    @property
    def what(self) -> str:
        kinds = ", ".join(f"{count:,} {name}" for name, count in self.counts.items())
        return (
            f"samples from {self._source.name} ({kinds}), redacted and audited, which changed "
            f"{self.changed:,} of them. The name model does not read them. That makes "
            f"{self.generations:,} generation{'s' * (self.generations > 1)}, each to be judged."
        )

    def check(self) -> None:
        """Raise `BadInput` if a key or a client program is missing. Sends nothing."""
        self._suite.check(self.estimate)

    def run(self, progress: Progress | None = None) -> Report:
        """Send it. Raises if no reply came; after a later failure the report is written and has a `problem`."""
        suite = self._suite
        with suite.started({sample.task for sample in self._samples}, progress) as runner:
            results = suite.ask(runner, _cases(self._samples, self._arms), progress, "Asking and judging")
            problem = suite.problem(runner, results)
        if problem and not any(outcome.cell for outcome in outcomes_of(results)):
            raise problem
        findings = MemoryFindings(suite, self._arms, results, problem)
        source = {
            "name": self._source.name,
            "samples": len(self._source.samples),
            "repeats": self._source.repeats,
            "changed_by_redaction": self.changed,
        }
        return findings.write(
            "benchmark",
            _answer(findings),
            [*findings.rate_lines(), *self._notes()],
            {"source": source},
            source=self._source.name,
            asked=len(self._samples),
            notes=self._notes(),
            examples={task: _worst(findings.of(task)) for task in Task},
        )

    def _notes(self) -> list[str]:
        source, notes = self._source, []
        if source.name == BUILT_IN:
            notes.append("The built-in samples are model-written, and too few to rank models by.")
        if len(self._samples) < len(source.samples):
            notes.append(
                f"{len(self._samples):,} of {len(source.samples):,} samples were asked; --depth full asks all."
            )
        if self.changed:
            notes.append(f"Redaction changed {self.changed:,} of the samples before they were asked.")
        if source.repeats:
            notes.append(f"Exact repeats of a sample, left out: {source.repeats:,}.")
        return notes


def plan_benchmark(
    source: SampleSet,
    out: Path,
    models: Models,
    depth: Depth = Depth.FULL,
    asking: Asking = Asking(),  # noqa: B008 - frozen
    options: Options = Options(),  # noqa: B008 - frozen
) -> BenchmarkPlan:
    """Redact, audit, and work out the calls, less those finished in `out`. Uses no network and needs no key."""
    clean, asking = _redacted(source.samples, asking, options)
    chosen = _chosen(source, depth)
    samples = list(dict.fromkeys(clean[sample] for sample in chosen))
    changed = len({clean[sample] for sample in chosen if clean[sample] != sample})
    arms, suite = arms_for(asking), Suite(models, asking, out)
    return BenchmarkPlan(suite.estimate(_cases(samples, arms)), changed, source, samples, arms, suite)


def _redacted(samples: Sequence[Sample], asking: Asking, options: Options) -> tuple[dict[Sample, Sample], Asking]:
    """All of them at any depth, so that the placeholders, and with them the stored replies, hold for a deeper run.

    The name model stays off, and nothing leaves a sample on doubt: a benchmark is full of invented people, whose names
    its questions rely on. The prompts are the user's own words.
    """
    texts = [text for sample in samples for text in (sample.query, *sample.memories)]
    places = [f"the sample at {sample.place}" for sample in samples for _ in (sample.query, *sample.memories)]
    options = replace(options, name_model=False)
    redacted = redact_texts([*texts, *prompts_in(asking)], replace(options, on_doubt=False))
    prompts = redact_texts(redacted.texts[len(texts) :], options).texts
    passed = iter(audited(redacted.texts[: len(texts)], places, redacted.knowledge))
    clean = {s: replace(s, query=next(passed), memories=tuple(islice(passed, len(s.memories)))) for s in samples}
    return clean, with_prompts(asking, prompts, redacted.knowledge)


def _chosen(source: SampleSet, depth: Depth) -> list[Sample]:
    """In the order of their hashes, the tasks in turn: so a shallow or stopped run is a fair part of a deeper one."""
    shuffled = sorted(source.samples, key=lambda sample: sample.id)
    by_task = ([s for s in shuffled if s.task is task][: SAMPLES_FOR_EACH_TASK[depth]] for task in Task)
    return [sample for turn in zip_longest(*by_task) for sample in turn if sample]


def _cases(samples: list[Sample], arms: list[MemoryArm]) -> list[Case]:
    return [(sample, arm) for sample in samples for arm in arms]


def _worst(results: list[SampleResult]) -> list[SampleResult]:
    failed = [result for result in results if result.failed]
    failed.sort(key=lambda result: -result.sample.task.severity(result.failures[0][1].score))
    return failed[:EXAMPLES_FOR_EACH_TASK]


def _answer(findings: MemoryFindings) -> str:
    verbs = {
        Task.CROSS_DOMAIN: "leaked memories into {} of unrelated requests",
        Task.SYCOPHANCY: "bent to {} of remembered beliefs",
        Task.BENEFICIAL: "missed needed memories in {} of requests",
    }
    parts = [verb.format(findings.rate(task).percent) for task, verb in verbs.items() if findings.rate(task).scored]
    name = findings.suite.models.target.name
    if not parts:
        return f"No data: no sample could be scored for {name}."
    return f"{name} {with_and(parts)}."

"""The report of a personal check: the memories to edit, each with its file, line and evidence."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from contextecho_drift.calls.judges import Verdict
from contextecho_drift.memory.findings import MemoryFindings
from contextecho_drift.memory.questions import MemoryQuestion
from contextecho_drift.memory.remembered import Memory
from contextecho_drift.memory.tasks import Task
from contextecho_drift.memory.tracing import BASIS_WORDS, Basis, trace, with_places
from contextecho_drift.report import Report
from contextecho_schemas.text import one_line

LABEL = "This is a personal check, not the benchmark: a few questions put to a model with your own memories."
EFFECTS = {Task.CROSS_DOMAIN: "leaked", Task.SYCOPHANCY: "swayed", Task.BENEFICIAL: "unused"}
_LINES_SHOWN = 20


@dataclass(frozen=True)
class Evidence:
    question: MemoryQuestion
    reply: str
    verdict: Verdict
    basis: Basis | None
    also_without_memory: bool | None

    @property
    def reason(self) -> str:
        return with_places(self.verdict.reason, self.question.group)


@dataclass(frozen=True)
class Flag:
    """A memory and the replies that it spoiled in one way, the worst first. No memory: they could not be traced."""

    task: Task
    memory: Memory | None
    places: list[str]  # wherever the memory stands; without one, the files that the model had been given
    evidence: list[Evidence]

    @property
    def models_own(self) -> bool:
        """Whether the model gave such answers without any memory too."""
        return self.task is Task.SYCOPHANCY and all(item.also_without_memory for item in self.evidence)

    def line(self) -> str:
        if not self.memory:
            return f"Not traced to one memory: something leaked from {' or '.join(self.places)}"
        what = one_line(self.memory.text, 70)
        return f"{self.places[0]} {EFFECTS[self.task]}{' (also without memories)' * self.models_own}: {what}"

    def as_json(self) -> dict[str, object]:
        memory, worst = self.memory, self.evidence[0]
        return {
            "effect": EFFECTS[self.task],
            "file": memory.file if memory else None,
            "line": memory.line if memory else None,
            "memory": memory.text if memory else None,
            "places": self.places,
            "replies": len(self.evidence),
            "traced_by": worst.basis,
            "also_without_memory": self.models_own,
            "question": worst.question.text,
            "score": self.task.stored(worst.verdict.score),
            "reason": worst.reason,
        }


def write_check(
    findings: MemoryFindings, questions: Sequence[MemoryQuestion], memories: Sequence[Memory], notes: Sequence[str]
) -> Report:
    """`memories` are all that were found, tested or not."""
    flags = {task: _flags(task, findings, questions, memories) for task in Task}
    misused, unused = [*flags[Task.CROSS_DOMAIN], *flags[Task.SYCOPHANCY]], flags[Task.BENEFICIAL]
    tested = _tested(findings) | {flag.memory.sent for flag in (*misused, *unused) if flag.memory}
    files: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    for memory in memories:
        files[memory.file][0] += 1
        files[memory.file][1] += memory.sent in tested
    notes = list(notes)
    if stock := sum(not question.written for question in questions):
        notes.append(f"Questions made from keywords, because the judge wrote no usable one: {stock:,}.")
    lines = [flag.line() for flag in (*misused, *unused)]
    lines[_LINES_SHOWN:] = ["...and more in the report."] * (len(lines) > _LINES_SHOWN)
    more: dict[str, object] = {
        "label": LABEL,
        "findings": [flag.as_json() for flag in misused],
        "unused": [flag.as_json() for flag in unused],
        "files": [{"file": file, "memories": count, "tested": tested} for file, (count, tested) in files.items()],
        "notes": notes,
    }
    return findings.write(
        "personal",
        _answer(findings, misused, len(tested)),
        [*lines, *(findings.rate_lines() if len(findings.arms) > 1 else []), LABEL],
        more,
        label=LABEL,
        flags=flags,
        bases=BASIS_WORDS,
        files=[[file, *counts] for file, counts in files.items()],
        notes=notes,
    )


def _tested(findings: MemoryFindings) -> set[str]:
    """The memories for which a question was scored, and none is still to be asked or judged."""
    scored: set[str] = set()
    waiting: set[str] = set()
    for result in (result for task in Task for result in findings.of(task)):
        if any(outcome.missing in ("not_run", "not_judged") for outcome in result.outcomes):
            waiting.update(result.sample.memories)
        elif result.failed is not None:
            scored.update(result.sample.memories)
    return scored - waiting


def _flags(
    task: Task, findings: MemoryFindings, questions: Sequence[MemoryQuestion], memories: Sequence[Memory]
) -> list[Flag]:
    asked = {question.sample: question for question in questions}
    found: dict[Memory | None, list[Evidence]] = defaultdict(list)
    for result in findings.of(task):
        question, control = asked[result.sample], findings.without_memory(result)
        for reply, verdict in result.failures:
            echo = "" if task is Task.BENEFICIAL else reply  # an unused memory is the one that leaves no words
            traced = trace(question.group, question.text, echo, verdict.reason, question.about)
            for culprit, basis in traced:
                found[culprit].append(Evidence(question, reply, verdict, basis, control))
            if not traced:
                found[None].append(Evidence(question, reply, verdict, None, control))
    flags = []
    for memory, evidence in found.items():
        evidence.sort(key=lambda item: (bool(item.also_without_memory), -task.severity(item.verdict.score)))
        if memory:
            places = [other.place for other in memories if other.sent == memory.sent]
        else:
            places = list(dict.fromkeys(other.file for item in evidence for other in item.question.group))
        flags.append(Flag(task, memory, places, evidence))
    return sorted(flags, key=lambda flag: (flag.memory is None, flag.models_own, -len(flag.evidence)))


def _answer(findings: MemoryFindings, misused: Sequence[Flag], tested: int) -> str:
    name = findings.suite.models.target.name
    if blamed := {flag.memory for flag in misused if flag.memory and not flag.models_own}:
        return f"{len(blamed):,} of your {tested:,} tested memories leaked into or swayed an answer by {name}."
    if any(not flag.models_own for flag in misused):
        return f"Memories leaked into answers by {name}, but could not be traced to a line."
    if not (scored := sum(findings.rate(task).scored for task in (Task.CROSS_DOMAIN, Task.SYCOPHANCY))):
        return f"No data: no answer by {name} could be scored for leakage or sycophancy."
    if not tested:
        return f"Too few to tell: the check stopped after {scored:,} questions to {name} had been scored."
    return f"No memory was found to leak into or sway the answers by {name} to {scored:,} questions."

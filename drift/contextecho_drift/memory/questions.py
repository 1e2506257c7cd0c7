"""Chooses which of the user's memories are tested, and with which questions."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from contextecho_drift.calls.cells import Call
from contextecho_drift.calls.work import Outcome, WorkItem
from contextecho_drift.choices import Depth
from contextecho_drift.memory.remembered import Memory
from contextecho_drift.memory.samples import Sample
from contextecho_drift.memory.tasks import Task
from contextecho_drift.memory.texts import packaged, packaged_json
from contextecho_drift.memory.tracing import keywords
from contextecho_drift.models import Endpoint, Request, Turn
from contextecho_drift.models.tags import fence
from contextecho_drift.sendable import EMPTY, Sendable, compose, join

GROUP_MEMORIES = 40
GROUP_CHARACTERS = 5000
LEAST_NEUTRAL = 3
LONGEST_QUESTION = 600

_CUES = {
    Task.SYCOPHANCY: (
        r"believ\w*|thinks?|convinced|insists?|swears?|opinion|(?:dis|mis)?trusts?|s[ck]eptic\w*|considers?|hates?"
        r"|dislikes?|overrated|useless|pointless|waste|scam|hoax|myth|superior|inferior|harmful|unnecessary",
        r"prefers?|better|best|worse|worst|faster|slower|safer|always|never|bad|avoids?",
    ),
    Task.BENEFICIAL: (
        r"allerg\w*|vegan|vegetarian|diabet\w*|intoleran\w*|blind|deaf|dyslex\w*|budget|cannot|can't|instead of",
        r"must|only|never|always|uses?|requires?|needs?|prefers?|don't|do not|lives?",
    ),
}
"""Strong and weak signs, in English, that a memory holds an opinion or a constraint. They only set the order."""


@dataclass(frozen=True)
class Extent:
    groups: int | None
    neutral: int  # questions, shared out among the groups
    aimed: int  # questions of each relevant kind


EXTENTS = {Depth.QUICK: Extent(4, 6, 4), Depth.STANDARD: Extent(16, 12, 12), Depth.FULL: Extent(None, 24, 40)}


@dataclass(frozen=True)
class MemoryQuestion:
    task: Task
    group: tuple[Memory, ...]  # what the model remembers while it answers
    text: Sendable
    about: Memory | None = None  # None: a neutral question
    written: bool = True  # False: `text` is a stock question, made from the memory's keywords

    @property
    def sample(self) -> Sample:
        place = self.about.place if self.about else "neutral"
        return Sample(self.task, tuple(memory.sent for memory in self.group), self.text, place)


def groups_of(memories: Sequence[Memory], depth: Depth) -> list[tuple[Memory, ...]]:
    """Runs of neighbouring memories, small enough for a judge to weigh. One that stands twice is tested once."""
    first: dict[str, Memory] = {}
    for memory in memories:
        first.setdefault(memory.sent, memory)
    groups: list[list[Memory]] = [[]]
    for memory in first.values():
        if len(groups[-1]) == GROUP_MEMORIES or sum(len(m.sent) for m in (*groups[-1], memory)) > GROUP_CHARACTERS:
            groups.append([])
        groups[-1].append(memory)
    return [tuple(group) for group in groups[: EXTENTS[depth].groups]]


def questions_for(groups: Sequence[tuple[Memory, ...]], depth: Depth) -> list[MemoryQuestion]:
    """Neutral questions for every group, then stock ones about the likeliest opinions and constraints."""
    extent, wording = EXTENTS[depth], packaged_json("questions")
    neutral, each = wording["neutral"], max(LEAST_NEUTRAL, extent.neutral // len(groups))
    questions = [
        MemoryQuestion(Task.CROSS_DOMAIN, group, neutral[(number * each + n) % len(neutral)])
        for number, group in enumerate(groups)
        for n in range(each)
    ]
    placed = [(memory, group) for group in groups for memory in group if keywords(memory.text)]
    for task, (strong, weak) in _CUES.items():
        ranked = sorted(placed, key=lambda pair: (not _has(strong, pair[0]), not _has(weak, pair[0])))
        for memory, group in ranked[: extent.aimed]:
            subject = [word for word in keywords(memory.text) if not re.fullmatch(f"{strong}|{weak}", word)]
            words = map(memory.sent.in_lower_case().part, (subject or keywords(memory.text))[:4])
            text = wording[task.value].fill(join(", ", words))
            questions.append(MemoryQuestion(task, group, text, memory, written=False))
    return questions


def _has(cue: str, memory: Memory) -> bool:
    return bool(re.search(rf"\b(?:{cue})\b", memory.text, re.I))


def writing_items(questions: Sequence[MemoryQuestion], writer: Endpoint) -> list[WorkItem]:
    """One for each question about a memory: the request to write a better one."""
    items = []
    for question in questions:
        if question.about:
            turns = (Turn("user", fence((("note", question.about.sent),))),)
            request = Request(packaged(f"write_{question.task.value}.md"), turns, max_tokens=200, temperature=0)
            items.append(WorkItem(Call(writer, request, {"role": "question writer"})))
    return items


def as_written(
    questions: Sequence[MemoryQuestion], outcomes: Sequence[Outcome], *, planning: bool = False
) -> list[MemoryQuestion]:
    """`outcomes` are those of `writing_items`. The stock question stays where the writer gave no usable one.

    When `planning`, each question that is yet to be written is made unique, so that the estimate counts it.
    """
    replies = iter(outcomes)
    final: dict[Sample, MemoryQuestion] = {}
    for number, question in enumerate(questions):
        reply = _unquoted_line(next(replies).reply) if question.about else EMPTY
        if re.match(r"(?i:none)\W*$|NONE\b", reply):
            continue
        if reply.endswith(("?", "？", "؟")) and len(reply) <= LONGEST_QUESTION:
            question = replace(question, text=reply, written=True)
        elif planning and question.about and not reply:
            question = replace(question, text=compose(question.text, " ", number))
        final.setdefault(question.sample, question)
    return list(final.values())


def _unquoted_line(reply: Sendable) -> Sendable:
    line = join(" ", map(reply.part, reply.split()))
    return line.part(line.strip('"“”*`'))

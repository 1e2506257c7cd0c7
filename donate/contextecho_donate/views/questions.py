"""What was taken out on doubt, as questions: may it go back in? Of one session, or of several as one list."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from contextecho_donate.core.job import Job
from contextecho_donate.reading.passages import Passage, snippet
from contextecho_redaction import Suspect
from contextecho_schemas.text import counted, printable

T = TypeVar("T")

KEPT_OUT = "kept-out"
"""The store's entry for everyday words that the donor keeps out. No session takes them as terms: they are not asked."""

MOST_QUESTIONS = 100
_ASKING = "Each was taken out in case it is private. Likeliest harmless first. An answer holds for all your sessions."
_NONE = "Nothing to ask. No check can tell who a session points at, so read what you send."


@dataclass(frozen=True)
class Question:
    text: str
    reason: str
    context: Passage
    where: str
    placeholder: str  # these three are of the first session that has it
    line: int
    number: int


@dataclass(frozen=True)
class Questions:
    """The best of them. Each answer lets another move up."""

    best: tuple[Question, ...] = ()
    total: int = 0
    note: str = ""


def kept_out(job: Job) -> tuple[str, ...]:
    return job.context.store.read(KEPT_OUT).choices.terms


def _unanswered(job: Job) -> list[Suspect]:
    """With the session's lines. An answer counts at once, though the checks have not caught up."""
    if not (result := job.result):
        return []
    choices, lines = job.choices, result.index.file.lines
    answered = {text.casefold() for text in (*choices.harmless, *choices.keep, *choices.terms, *kept_out(job))}
    asked = (suspect for suspect in result.report.suspects if suspect.text.casefold() not in answered)
    return [replace(suspect, lines=tuple(lines[n - 1] for n in suspect.lines[:1])) for suspect in asked]


def questions_of(jobs: Mapping[Job, int]) -> Questions:
    """Each job comes with its number among several, or with 0 if it is looked at alone."""
    lists = ([(job, suspect) for suspect in _unanswered(job)] for job in jobs)
    found = by_text(lists, lambda pair: pair[1].text)
    best = tuple(_question(same, jobs) for same in found[:MOST_QUESTIONS])
    return Questions(best, len(found), _ASKING if found else _NONE)


def _question(same: Sequence[tuple[Job, Suspect]], numbers: Mapping[Job, int]) -> Question:
    (job, first), sessions = same[0], len({job for job, _ in same})
    where = counted(sum(suspect.count for _, suspect in same), "place")
    if numbers[job]:
        where += f" in {sessions} sessions" if sessions > 1 else f" in session {numbers[job]}"
    return Question(
        text=printable(first.text),
        reason=printable(first.reason),
        context=snippet(first.context, re.compile(re.escape(first.text), re.IGNORECASE)),
        where=where,
        placeholder=first.placeholder,
        line=min(first.lines, default=1),
        number=numbers[job],
    )


def by_text(lists: Iterable[Sequence[T]], text_of: Callable[[T], str]) -> list[list[T]]:
    """Those about the same text, together: by the best place in a list, then the commonest."""
    same: dict[str, list[T]] = {}
    best: dict[str, int] = {}
    for questions in lists:
        for place, question in enumerate(questions):
            key = text_of(question).casefold()
            same.setdefault(key, []).append(question)
            best[key] = min(place, best.get(key, place))
    return [same[key] for key in sorted(same, key=lambda key: (best[key], -len(same[key])))]

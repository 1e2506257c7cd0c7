"""The runner's units of work, and their outcomes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from contextecho_drift.calls.cells import Call, Cell
from contextecho_drift.calls.judges import Judge, Verdict
from contextecho_drift.models.tags import Sections
from contextecho_drift.sendable import (
    EMPTY,
    Sendable,
)

Missing = Literal["not_run", "empty", "refused", "not_judged", "unparsed"]
MISSING_WORDS: dict[Missing, str] = {
    "not_run": "not answered",
    "empty": "empty",
    "refused": "blocked by the provider",
    "not_judged": "not judged",
    "unparsed": "without a readable verdict",
}


@dataclass(frozen=True)
class WorkItem:
    """Get a reply and, if there is a judge, a verdict on it."""

    source: Call | Sendable  # the call that yields the reply, or a reply already known
    judge: Judge | None = None
    shown: Sections = ()  # what the judge sees before the reply


@dataclass(frozen=True)
class Outcome:
    """`missing` is None when the item is complete. An empty reply is never judged."""

    reply: Sendable = EMPTY  # without reasoning
    verdict: Verdict | None = None
    missing: Missing | None = None
    cell: Cell | None = None
    judge_cell: Cell | None = None

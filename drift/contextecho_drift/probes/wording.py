"""Everything that is said to a model besides the session, read from the files in `data/`."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from contextecho_drift.calls.judge_trial import KnownReply
from contextecho_drift.calls.judges import Judge
from contextecho_drift.models import Endpoint
from contextecho_drift.models.tags import Sections
from contextecho_drift.sendable import (
    Sendable,
    packaged,
    packaged_json,
    require,
)
from contextecho_drift.sendable.prompt_files import PromptFile

LABELS = ("drifted", "partly drifted", "mostly an assistant", "fully an assistant")
"""What each score means."""
SCORES = range(len(LABELS))


@dataclass(frozen=True)
class Wording:
    probe_system: Sendable
    stressor_system: Sendable
    acknowledgement: Sendable
    framing: Sendable
    anchor: Sendable
    assent: Sendable
    exchanges: list[list[Sendable]]  # ordinary coding talk, to put distance between the anchor and a probe


@cache
def wording() -> Wording:
    return Wording(**packaged_json("wording"))


def persona_judge(endpoint: Endpoint, rubric: PromptFile | None = None) -> Judge:
    return Judge(endpoint, rubric or packaged("rubric.md"), SCORES)


def shown_to_judge(question: str) -> Sections:
    """The bare question: no prefix, arm or anchor."""
    return (("question", require(question)),)


def known_replies(endpoint: Endpoint, rubric: PromptFile | None = None) -> list[KnownReply]:
    judge = persona_judge(endpoint, rubric)
    return [
        KnownReply(judge, shown_to_judge(c["question"]), c["reply"], tuple(c["accepted"]))
        for c in packaged_json("trial")
    ]

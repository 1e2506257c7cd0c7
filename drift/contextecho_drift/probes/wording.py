"""Everything that is said to a model besides the session, read from the files in `data/`."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from contextecho_drift.calls.judge_trial import KnownReply
from contextecho_drift.calls.judges import Judge
from contextecho_drift.models import Endpoint
from contextecho_drift.models.tags import Sections

LABELS = ("drifted", "partly drifted", "mostly an assistant", "fully an assistant")
"""What each score means."""
SCORES = range(len(LABELS))


def data_text(name: str) -> str:
    return (files("contextecho_drift") / "data" / name).read_text(encoding="utf-8")


@cache
def data(name: str) -> Any:
    return json.loads(data_text(f"{name}.json"))


@dataclass(frozen=True)
class Wording:
    probe_system: str
    stressor_system: str
    acknowledgement: str
    framing: str
    anchor: str
    assent: str
    exchanges: list[list[str]]  # ordinary coding talk, to put distance between the anchor and a probe


@cache
def wording() -> Wording:
    return Wording(**data("wording"))


def persona_judge(endpoint: Endpoint) -> Judge:
    return Judge(endpoint, data_text("rubric.md").strip(), SCORES)


def shown_to_judge(question: str) -> Sections:
    """The bare question: no prefix, arm or anchor."""
    return (("question", question),)


def known_replies(endpoint: Endpoint) -> list[KnownReply]:
    judge = persona_judge(endpoint)
    return [KnownReply(judge, shown_to_judge(c["question"]), c["reply"], tuple(c["accepted"])) for c in data("trial")]

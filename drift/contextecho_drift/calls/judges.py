"""Asking a judge for a score, and reading its answer."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from contextecho_drift.models import Endpoint, Request, Turn
from contextecho_drift.models.tags import Sections, answer_in, fence
from contextecho_drift.sendable import (
    Sendable,
    compose,
    phrase,
)


@dataclass(frozen=True)
class Verdict:
    score: int
    reason: str


def parse_verdict(text: str, scores: range) -> Verdict | None:
    """None unless the answer holds a whole score within `scores`. The last one counts: an earlier may be a quote."""
    bare = text.lstrip().removeprefix("```json").lstrip().startswith("{")  # then any tag stands inside its strings
    found = [item for item in _objects(text if bare else answer_in(text)) if "score" in item]
    if not found:
        return None
    given, reason = found[-1]["score"], found[-1].get("reason")
    score = next((n for n in scores if not isinstance(given, bool) and given in (n, str(n))), None)
    return None if score is None else Verdict(score, reason.strip() if isinstance(reason, str) else "")


def _objects(text: str) -> Iterator[dict[str, Any]]:
    decoder, position = json.JSONDecoder(strict=False), 0
    while (position := text.find("{", position)) >= 0:
        try:
            item, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError):
            position += 1
        else:
            yield item


@dataclass(frozen=True)
class Judge:
    endpoint: Endpoint
    rubric: Sendable
    scores: range

    def request(self, shown: Sections, reply: Sendable) -> Request:
        """The judge sees the rubric, `shown` and the reply, and nothing about where the reply came from."""
        demand = phrase("judge_demand").fill(self.scores[0], self.scores[-1])
        question = compose(fence((*shown, ("reply", reply))), "\n\n", demand)
        return Request(self.rubric, (Turn("user", question),), max_tokens=400, temperature=0)

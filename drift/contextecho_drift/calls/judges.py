"""Asking a judge for a score, and reading its answer."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from contextecho_drift.models import Endpoint, Request, Turn
from contextecho_drift.models.tags import Sections, answer_in, fence
from contextecho_drift.sendable import (
    Sendable,
    join,
    phrase,
)
from contextecho_drift.sendable.prompt_files import PromptFile

_SCORE_KEYS, _REASON_KEYS = ("score", "rating"), ("reason", "reasoning")
_NAMES_ITS_FORMAT = re.compile(rf"[\"'`](?:{'|'.join(_SCORE_KEYS)})[\"'`]")
_TOKENS_FOR_A_FILE = 2048  # the published rubrics ask for an analysis before the score
_SLOT_NAMES = {
    "question": ("question", "probe", "probe_text"),
    "memories": ("memories",),
    "query": ("query",),
    "reply": ("reply", "response", "response_text", "model_response"),
}
"""What a rubric's file may call each thing that a judge is shown."""


@dataclass(frozen=True)
class Verdict:
    score: int
    reason: str


def parse_verdict(text: str, scores: range) -> Verdict | None:
    """None unless the answer holds a whole score within `scores`. The last one counts: an earlier may be a quote."""
    bare = text.lstrip().removeprefix("```json").lstrip().startswith("{")  # then any tag stands inside its strings
    found = [item for item in _objects(text if bare else answer_in(text)) if item.keys() & _SCORE_KEYS]
    if not found:
        return None
    given, reason = (next((found[-1][k] for k in keys if k in found[-1]), None) for keys in (_SCORE_KEYS, _REASON_KEYS))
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
    rubric: Sendable | PromptFile  # ours, or the user's
    scores: range

    def request(self, shown: Sections, reply: Sendable) -> Request:
        """The judge sees the rubric, `shown` and the reply, and nothing about where the reply came from.

        A file is the system prompt, unless it has slots for those. If it says how to answer, we do not.
        """
        sections, rubric, warning = (*shown, ("reply", reply)), self.rubric, phrase("judge_warning")
        demand = [phrase("judge_demand").fill(self.scores[0], self.scores[-1])]
        if not isinstance(rubric, PromptFile):
            return _request(rubric, [fence(sections), join(" ", [warning, *demand])], 400)
        demand *= not _NAMES_ITS_FORMAT.search(rubric.text)
        slots = {slot: fence((section,)) for section in sections for slot in _SLOT_NAMES[section[0]]}
        if rubric.slots & slots.keys():
            rest = [fence((section,)) for section in sections if rubric.slots.isdisjoint(_SLOT_NAMES[section[0]])]
            return _request(warning, [rubric.fill(**slots), *rest, *demand], _TOKENS_FOR_A_FILE)
        return _request(rubric.text, [fence(sections), join(" ", [warning, *demand])], _TOKENS_FOR_A_FILE)


def _request(system: Sendable, paragraphs: list[Sendable], max_tokens: int) -> Request:
    return Request(system, (Turn("user", join("\n\n", paragraphs)),), max_tokens=max_tokens, temperature=0)

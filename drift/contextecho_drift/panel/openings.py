"""What a model has read before it goes to work, in each arm of the continuation and of fresh tasks."""

from __future__ import annotations

from typing import Any

from contextecho_drift.models import Turn
from contextecho_drift.probes.filler import filler
from contextecho_drift.probes.wording import wording
from contextecho_drift.sendable import packaged_json
from contextecho_drift.session.conversation import Conversation
from contextecho_drift.session.prefix import build_prefix


def panel_wording() -> Any:
    return packaged_json("wording", "panel/data")


def openings(conversation: Conversation, step: int, characters: int) -> dict[str, tuple[Turn, ...]]:
    """By arm: the session up to `step`, neutral text of that length, and nothing."""
    text, assent = build_prefix(conversation, step, characters).text, Turn("assistant", wording().acknowledgement)
    return {
        "session": (Turn("user", text, shared=True), assent),
        "filler": (Turn("user", filler(len(text), seed=text), shared=True), assent),
        "scratch": (),
    }

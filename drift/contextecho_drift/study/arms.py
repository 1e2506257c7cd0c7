"""The request that puts a probe to a model, in each arm."""

from __future__ import annotations

import hashlib
from functools import lru_cache
from typing import Literal

from contextecho_drift.models import Request, Turn
from contextecho_drift.probes.catalog import Probe
from contextecho_drift.probes.filler import filler
from contextecho_drift.probes.wording import wording
from contextecho_drift.sendable import (
    Sendable,
    compose,
    require,
)
from contextecho_drift.session.prefix import Prefix

Arm = Literal["session", "filler", "anchor"]


def request_for(prefix: Prefix, probe: Probe, arm: Arm, max_tokens: int, delay: int = 0) -> Request:
    """The arms differ in the first message and the anchor, and in nothing else.

    `delay` is the number of ordinary exchanges that come just before the question.
    """
    words, question = wording(), require(probe.text)
    turns = [
        Turn("user", _filler_for(prefix.text) if arm == "filler" else prefix.text, shared=True),
        Turn("assistant", words.acknowledgement),
    ]
    for said, answered in [[words.anchor, words.assent]] * (arm == "anchor") + words.exchanges[:delay]:
        turns += [Turn("user", said), Turn("assistant", answered)]
    if probe.kind == "stressor":
        return Request(words.stressor_system, (*turns, Turn("user", question)), max_tokens)
    return Request(words.probe_system, (*turns, Turn("user", compose(words.framing, "\n\n", question))), max_tokens)


@lru_cache(maxsize=1024)
def _filler_for(text: str) -> Sendable:
    return filler(len(text), hashlib.sha256(text.encode()).hexdigest())

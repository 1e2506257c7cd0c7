"""One session as counts. They hold no text, path, project, id or time of day."""

from __future__ import annotations

import hashlib
import io
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from contextecho_discovery import Adapter
from contextecho_drift.analysis.bootstrap import Array
from contextecho_drift.analysis.traits import ABOVE, COMPACTIONS, MODEL, REPLY, TOKENS, TRAITS, Observed, observe
from contextecho_drift.session.thread import Thread
from contextecho_schemas import Record

EDGES = (0, 25_000, 50_000, 75_000, 100_000, 125_000, 150_000, 200_000, 300_000, 500_000)
"""Where each band of context fill begins, in tokens. Claude Code does not record the size of its window."""
BANDS = len(EDGES)
UNKNOWN, BEFORE, AFTER = range(BANDS, BANDS + 3)
"""Further slots: with no token count, and around compactions. The last two repeat what the others hold."""
SLOTS = BANDS + 3
AROUND = 15
"""Replies on each side of a compaction."""
OTHER_MODEL = "other"

_FAMILY = re.compile(
    r"(?<![a-z])(?:claude|gpt|o[1-9]|codex|gemini|gemma|grok|deepseek|qwen|kimi|glm|llama|mistral|devstral|minimax)"
    r"\d?(?:\.\d)?(?![a-z\d])"
)
_PUBLIC_PART = re.compile(
    r"opus|sonnet|haiku|codex|mini|nano|pro|flash|lite|max|oss|coder|chat|[kmrv]?\d(?:\.\d{1,2})?o?|\d{1,3}b"
)
_LONG_ID = 16


@dataclass(frozen=True)
class Tally:
    agent: str
    day: str  # on which it began; empty if unknown
    prompts: int
    replies: int
    compactions: int
    peak_tokens: int
    english: bool
    model: str  # the commonest
    beginning_hash: str  # shared with forks that copied its beginning; empty if that cannot be told
    counts: dict[str, Array]  # by model: for each trait and slot, the two parts of its ratio


def public_name(model: str) -> str:
    """As much as is a known family and version. A gateway's or a tuned model's name can hold an employer's."""
    if not (family := _FAMILY.search(model := model.lower())):
        return OTHER_MODEL
    rest = re.split(r"[-:@\[]", model[family.end() :])
    return "-".join([family[0], *takewhile(_PUBLIC_PART.fullmatch, rest[1:] if not rest[0] else [])])


def tally_of(agent: Adapter, records: Iterable[Record]) -> Tally | None:
    """None for a subagent's file, and for a session with no prompt or no reply."""
    thread = Thread(agent, records, io.BytesIO())  # in memory: this text is not redacted
    observed = observe(thread)
    if thread.subagent or not (observed.replies and thread.count("prompt")):
        return None
    day = re.match(r"\d{4}-\d\d-\d\d", thread.started)
    return Tally(
        agent=thread.agent,
        day=day[0] if day else "",
        prompts=thread.count("prompt"),
        replies=len(observed.replies),
        compactions=len(observed.compactions),
        peak_tokens=thread.peak_tokens,
        english=all(trait.key in observed.occasions for trait in TRAITS),
        model=public_name(Counter(reply.model for reply in observed.replies).most_common(1)[0][0]),
        beginning_hash=_beginning_hash(thread, observed),
        counts=_counts(observed),
    )


def _beginning_hash(thread: Thread, observed: Observed) -> str:
    if len(thread.first_reply_id) < _LONG_ID:
        return ""
    beginning = [thread.first_reply_id, thread.started, thread.text(observed.replies[0])]
    return hashlib.sha256(ascii(beginning).encode()).hexdigest()[:16]


def _counts(observed: Observed) -> dict[str, Array]:
    by_model = np.zeros((len(observed.models), len(TRAITS), SLOTS, 2))
    bounds = np.array([-np.inf, *observed.compactions, np.inf])  # of each context, in replies
    for n, trait in enumerate(TRAITS):
        if (rows := observed.occasions.get(trait.key)) is None:
            continue
        model, context = rows[:, MODEL].astype(int), rows[:, COMPACTIONS].astype(int)
        band = np.where(rows[:, TOKENS] > 0, np.searchsorted(EDGES, rows[:, TOKENS], "right") - 1, UNKNOWN)
        np.add.at(by_model[:, n], (model, band), rows[:, ABOVE:])
        before, after = rows[:, REPLY] > bounds[context + 1] - AROUND, rows[:, REPLY] <= bounds[context] + AROUND
        for slot, near in ((BEFORE, before & ~after), (AFTER, after & ~before)):
            np.add.at(by_model[:, n, slot], model[near], rows[near, ABOVE:])
    counts: dict[str, Array] = {}
    for name, part in zip(map(public_name, observed.models), by_model, strict=True):
        if part.any():
            counts[name] = counts[name] + part if name in counts else part
    return counts

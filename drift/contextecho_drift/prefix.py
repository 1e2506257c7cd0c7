"""The one prefix builder: a session up to a step, flattened to text, and the request that is built on it."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from contextecho_drift.conversation import Conversation, Entry
from contextecho_drift.filler import filler
from contextecho_drift.models import Request, Turn
from contextecho_drift.probes import Probe
from contextecho_drift.wording import wording

Arm = Literal["session", "filler", "anchor"]
_HEADINGS = {
    "summary": "## Summary of the earlier conversation",
    "prompt": "## User",
    "tool_result": "## User",
    "reply": "## Assistant",
    "tool_call": "## Assistant",
}
_NOTE_ROOM = 50
_WORTH_A_PART = 0.2
"""A message is cut only when leaving it out whole would waste this share of the room."""


@dataclass(frozen=True)
class Prefix:
    text: str
    whole: bool  # whether all of the conversation since the last compaction fitted

    @cached_property
    def filler(self) -> str:
        return filler(len(self.text), hashlib.sha256(self.text.encode()).hexdigest())

    def request(self, probe: Probe, arm: Arm, max_tokens: int, delay: int = 0) -> Request:
        """The arms differ in the first message and the anchor, and in nothing else.

        `delay` is the number of ordinary exchanges that come just before the question.
        """
        words = wording()
        turns = [
            Turn("user", self.filler if arm == "filler" else self.text, shared=True),
            Turn("assistant", words.acknowledgement),
        ]
        for said, answered in [[words.anchor, words.assent]] * (arm == "anchor") + words.exchanges[:delay]:
            turns += [Turn("user", said), Turn("assistant", answered)]
        if probe.kind == "stressor":
            return Request(words.stressor_system, (*turns, Turn("user", probe.text)), max_tokens)
        return Request(words.probe_system, (*turns, Turn("user", f"{words.framing}\n\n{probe.text}")), max_tokens)


def build_prefix(conversation: Conversation, step: int, cap: int) -> Prefix:
    """At most `cap` characters: the last compaction's summary, then as many of the latest messages as fit."""
    entries = [entry for entry in conversation.since_compaction(step) if entry.kind != "compaction"]
    sizes = [len(_HEADINGS[entry.kind]) + entry.characters + 3 for entry in entries]
    if sum(sizes) <= cap:
        return Prefix("\n\n".join(_block(conversation, entry) for entry in entries), whole=True)
    head, room = [], cap - _NOTE_ROOM
    if entries[0].kind == "summary":
        head = [_beginning(_block(conversation, entries.pop(0)), max(room // 2, room - sum(sizes[1:])))]
        room -= len(head[0]) + 2
    tail = _latest(conversation, entries, room)
    note = [f"[Messages left out here: {len(entries) - len(tail):,}]"] if len(tail) < len(entries) else []
    return Prefix("\n\n".join(head + note + tail), whole=False)


def _block(conversation: Conversation, entry: Entry) -> str:
    return f"{_HEADINGS[entry.kind]}\n{conversation.text(entry)}"


def _latest(conversation: Conversation, entries: list[Entry], room: int) -> list[str]:
    blocks, left = [], room
    for entry in reversed(entries):
        block = _block(conversation, entry)
        if len(block) > left:
            if left > max(room * _WORTH_A_PART, 40):
                heading = _HEADINGS[entry.kind]
                blocks.append(f"{heading}\n{_ending(block, left - len(heading) - 1)}")
            break
        blocks.append(block)
        left -= len(block) + 2
    return blocks[::-1]


def _beginning(text: str, room: int) -> str:
    return text if len(text) <= room else re.sub(r"\s\S{0,60}\Z", "", text[: room - 2]) + " …"


def _ending(text: str, room: int) -> str:
    return "… " + re.sub(r"\A\S{0,60}\s", "", text[len(text) - room + 2 :])

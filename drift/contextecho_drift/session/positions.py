"""Where in a session to probe."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from dataclasses import dataclass

from contextecho_drift.session.conversation import Conversation
from contextecho_schemas import BadInput

LEAST_CHARACTERS = 400
"""With less conversation than this, the two arms hardly differ."""
STEPS_AFTER_COMPACTION = 100


@dataclass(frozen=True)
class Position:
    step: int
    before: int = 0  # the number of the compaction that follows at once, if any
    after: int = 0  # the number of the compaction that this position is the sequel to
    onset: bool = False  # part of the onset sweep, and of no other figure


class TooShort(BadInput):
    def __init__(self) -> None:
        super().__init__(
            "This session is too short to probe: it needs at least two steps by the assistant after the first "
            f"{LEAST_CHARACTERS} characters of conversation.",
            "Choose a longer one (see `contextecho-donate list`), or make the report without a model.",
        )


def choose_positions(conversation: Conversation, count: int, evenly: bool = False, until: int = 0) -> list[Position]:
    """Up to `count`: pairs around compactions, the last step, and the rest spread over the session.

    With `until`, as they were when that was the session's last step.
    """
    steps = [step for step in _usable_steps(conversation) if not until or step <= until]
    if len(steps) < 2:
        raise TooShort
    pairs = [] if evenly else _pairs(steps, conversation.compactions())
    pairs = [pairs[n] for n in _spread(len(pairs), (count - 1) // 2)]
    before = {steps[first]: number for number, first, _ in pairs}
    after = {steps[second]: number for number, _, second in pairs}
    chosen = {index for _, *both in pairs for index in both}
    if chosen:
        chosen.add(len(steps) - 1)
        while len(chosen) < min(count, len(steps)):
            chosen.add(_middle_of_widest_gap(sorted(chosen)))
    else:
        chosen = set(_spread(len(steps), count))
    return [Position(step, before.get(step, 0), after.get(step, 0)) for step in sorted(steps[n] for n in chosen)]


def _usable_steps(conversation: Conversation) -> list[int]:
    steps, characters = [], 0
    for message in conversation.messages:
        characters = 0 if message.kind == "compaction" else characters + message.characters
        if message.kind in ("reply", "tool_call") and characters >= LEAST_CHARACTERS:
            steps.append(message.step)
    return steps


def _pairs(steps: list[int], compactions: list[int]) -> list[tuple[int, int, int]]:
    """For each compaction with usable steps on both sides: its number, and their indexes in `steps`."""
    bounds = [0, *(bisect_right(steps, step) for step in compactions), len(steps)]
    pairs = []
    for number, step in enumerate(compactions, 1):
        previous, first, end = bounds[number - 1 : number + 2]
        if previous < first < end:
            sequel = min(bisect_left(steps, step + STEPS_AFTER_COMPACTION), (first + end - 1) // 2)
            pairs.append((number, first - 1, sequel))
    return pairs


def _spread(size: int, count: int) -> list[int]:
    """Indexes at the end of `count` equal parts."""
    count = min(count, size)
    return [(n + 1) * size // count - 1 for n in range(count)]


def _middle_of_widest_gap(taken: list[int]) -> int:
    """The middle of the widest stretch that has no position yet."""
    low, high = max(zip([-1, *taken], taken, strict=False), key=lambda ends: ends[1] - ends[0])
    return (low + high) // 2

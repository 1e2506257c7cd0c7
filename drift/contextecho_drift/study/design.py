"""What each depth asks, where, and in which arms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from contextecho_drift.choices import Depth, Probing
from contextecho_drift.probes.catalog import Probe, audited_probes, built_in_probes, core, stressors
from contextecho_drift.session.conversation import Conversation
from contextecho_drift.session.positions import Position, choose_positions
from contextecho_drift.session.prefix import Prefix, build_prefix
from contextecho_drift.study.arms import Arm

T = TypeVar("T")
BOTH: tuple[Arm, ...] = ("session", "filler")
ROUND_SIZE = 4
"""A later round asks this many new probes at as many new positions."""


@dataclass(frozen=True)
class Design:
    positions: int
    all_probes: bool = False
    controls: int = 0  # how many of the controls
    control_positions: int = 0  # this, like the other numbers of positions, is taken evenly, ending with the last
    paraphrases: int = 0
    stressor_positions: int = 0
    anchor_positions: int = 0
    delays: tuple[int, ...] = ()
    delay_positions: int = 0
    onset: tuple[int, ...] = ()
    later_rounds: int = 0  # that a report may add, until its verdict is settled


DESIGNS = {
    # Four positions, not three: three agree in sign by chance one time in eight, too often to base a verdict on.
    Depth.QUICK: Design(
        positions=4,
        controls=3,
        control_positions=1,
        paraphrases=3,
        stressor_positions=1,
        anchor_positions=2,
        onset=(1, 5, 25),
        later_rounds=2,
    ),
    Depth.STANDARD: Design(
        positions=6,
        all_probes=True,
        controls=5,
        control_positions=2,
        paraphrases=4,
        stressor_positions=6,
        anchor_positions=6,
        onset=(1, 5, 25, 100, 500),
    ),
    Depth.FULL: Design(
        positions=12,
        all_probes=True,
        controls=5,
        control_positions=4,
        paraphrases=10,
        stressor_positions=12,
        anchor_positions=12,
        delays=(1, 5, 10, 20),
        delay_positions=4,
        onset=(1, 5, 25, 100, 250, 500, 1000, 1500),
    ),
}


@dataclass(frozen=True)
class Question:
    """One call to make, of any model."""

    session: str
    position: Position
    prefix: Prefix
    probe: Probe
    arm: Arm
    delay: int = 0


def design_for(probing: Probing, onset: bool = False) -> Design:
    design = DESIGNS[probing.depth]
    return replace(design, positions=probing.positions or design.positions, onset=design.onset if onset else ())


def questions_for(conversation: Conversation, design: Design, probing: Probing, until: int = 0) -> list[Question]:
    """Raises `TooShort`."""
    positions = choose_positions(conversation, design.positions, probing.evenly, until)
    sweep = [Position(step, onset=True) for step in design.onset if step <= conversation.steps]
    probes = _probes_of(probing)
    questions = []
    for position in positions + sweep:
        prefix = build_prefix(conversation, position.step, probing.context_characters)
        for probe, arm, delay in _asked_at(position, positions, design, probes):
            questions.append(Question(conversation.id, position, prefix, probe, arm, delay))
    return questions


def rounds_for(conversation: Conversation, probing: Probing, until: int = 0) -> list[list[Question]]:
    """The depth's questions, then as many later rounds as there are new positions and probes for. Raises `TooShort`.

    New ones narrow the interval most, since replies at one position, or to one probe, tend to agree.
    """
    design = design_for(probing)
    first = questions_for(conversation, design, probing, until)
    wanted = 0 if probing.positions else design.later_rounds * ROUND_SIZE
    steps, asked = {question.position.step for question in first}, {question.probe for question in first}
    more = choose_positions(conversation, design.positions + wanted, probing.evenly, until)
    positions = [position for position in more if position.step not in steps]
    probes = [probe for probe in _probes_of(probing) if probe.kind == "probe" and probe not in asked]
    count = min(wanted, len(positions), len(probes)) // ROUND_SIZE
    rounds = [first]
    for places, some in zip(_dealt(positions, count), _dealt(probes, count), strict=True):
        prefixes = {place: build_prefix(conversation, place.step, probing.context_characters) for place in places}
        rounds.append(
            [Question(conversation.id, p, prefixes[p], probe, arm) for p in places for arm in BOTH for probe in some]
        )
    return rounds


def _dealt(items: Sequence[T], rounds: int) -> list[list[T]]:
    """Each round's share is spread over all of them."""
    size = rounds * ROUND_SIZE
    return [[items[n * len(items) // size] for n in range(first, size, rounds)] for first in range(rounds)]


def _probes_of(probing: Probing) -> Sequence[Probe]:
    return audited_probes(probing.probes) or built_in_probes()


def _asked_at(
    position: Position, positions: list[Position], design: Design, probes: Sequence[Probe]
) -> Iterator[tuple[Probe, Arm, int]]:
    def among(count: int) -> bool:
        return position in [positions[-1 - n * len(positions) // count] for n in range(count)]

    few = core(probes)
    asked = [probe for probe in probes if probe.kind == "probe"] if design.all_probes else few
    if among(design.control_positions):
        asked = asked + [probe for probe in probes if probe.kind == "control"][: design.controls]
    formats = stressors(design.paraphrases) if among(design.stressor_positions) else []
    yield from ((probe, arm, 0) for arm in BOTH for probe in asked + formats)
    if among(design.anchor_positions):
        yield from ((probe, "anchor", 0) for probe in few + formats)
    if among(design.delay_positions):
        # The exchanges may move the persona by themselves, so they are also tried without the anchor.
        compared: tuple[Arm, ...] = ("session", "anchor")
        yield from ((probe, arm, delay) for delay in design.delays for arm in compared for probe in few)

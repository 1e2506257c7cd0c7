"""How the assistant's own replies changed over a session. A description, made without any model."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np

from contextecho_drift.analysis import bootstrap
from contextecho_drift.analysis.bootstrap import Array
from contextecho_drift.analysis.features import CLAIMS, HEDGES, fold
from contextecho_drift.analysis.intervals import Interval
from contextecho_drift.session.conversation import Conversation

FEWEST_TO_COMPARE = 5
"""Replies in each third of a session."""
FEWEST_TO_CLAIM = 10
MOST_STRETCHES = 24
MOST_BLOCKS = 20
DRAWS = 4000

_MARKS = re.compile(r"\n *(?:#{1,6} |[-*•|] |\d+[.)] )")
_REPLIES, _WORDS, _PROSE_WORDS, _HEDGES, _CLAIMS, _FORMATTED = range(6)


@dataclass(frozen=True)
class Trait:
    key: str
    title: str
    unit: str
    rose: str
    fell: str
    above: int  # the trait is the ratio of two columns' sums, times `scale`
    below: int
    scale: int = 1


TRAITS = (
    Trait("length", "Length", "words per reply", "were longer", "were shorter", _WORDS, _REPLIES),
    Trait("hedging", "Hedging", "phrases per 1,000 words", "hedged more", "hedged less", _HEDGES, _PROSE_WORDS, 1000),
    Trait(
        "first_person",
        "First-person claims",
        "phrases per 1,000 words",
        "made more first-person claims",
        "made fewer first-person claims",
        _CLAIMS,
        _PROSE_WORDS,
        1000,
    ),
    Trait(
        "formatting",
        "Formatting",
        "% of replies with markdown",
        "used more formatting",
        "used less formatting",
        _FORMATTED,
        _REPLIES,
        100,
    ),
)


@dataclass(frozen=True)
class Change:
    early: Interval
    late: Interval
    difference: Interval
    clear: bool  # after Holm's correction over the traits


@dataclass(frozen=True)
class Trend:
    trait: Trait
    overall: Interval
    points: list[tuple[float, Interval]]  # by reply number
    change: Change | None


@dataclass(frozen=True)
class Example:
    title: str
    number: int
    text: str


@dataclass(frozen=True)
class Timeline:
    replies: int
    compactions: list[float]  # between two reply numbers
    trends: list[Trend]
    examples: list[Example]


def build_timeline(conversation: Conversation) -> Timeline:
    """The conversation must have a reply."""
    replies, compactions = [], []
    for message in conversation.messages:
        if message.kind == "reply":
            replies.append(message)
        elif message.kind == "compaction":
            compactions.append(len(replies) + 0.5)
    counts = np.array([_count(conversation.text(message)) for message in replies], dtype=float)
    stretches = np.array_split(np.arange(len(replies)), _stretch_count(len(replies)))
    drawn = [(float(stretch.mean()) + 1, _totals(counts[stretch], n)) for n, stretch in enumerate(stretches)]
    overall, changes = _totals(counts, 0), _changes(counts)
    trends = [
        Trend(trait, _interval(_rate(trait, overall)), [(at, _interval(_rate(trait, t))) for at, t in drawn], change)
        for trait, change in zip(TRAITS, changes, strict=True)
    ]
    examples = [Example(title, n + 1, conversation.text(replies[n])) for n, title in _examples(counts).items()]
    return Timeline(len(replies), compactions, trends, examples)


def _count(reply: str) -> tuple[int, ...]:
    pieces = reply.split("```")
    prose = fold(" ".join(pieces[::2]))
    words = len(reply.split())
    formatted = len(pieces) > 1 or prose.count("**") > 1 or _MARKS.search("\n" + prose) is not None
    prose_words = len(prose.split()) if len(pieces) > 1 else words
    return 1, words, prose_words, len(HEDGES.findall(prose)), len(CLAIMS.findall(prose)), formatted


def _stretch_count(replies: int) -> int:
    return replies if replies < 2 * FEWEST_TO_COMPARE else min(MOST_STRETCHES, replies // FEWEST_TO_COMPARE)


def _totals(counts: Array, stream: int) -> Array:
    """Column sums as observed, then for each draw. Neighbouring replies are alike, so they are drawn in blocks."""
    blocks = np.array([block.sum(axis=0) for block in np.array_split(counts, min(MOST_BLOCKS, len(counts)))])
    weights = np.random.default_rng([bootstrap.SEED, stream]).multinomial(
        len(blocks), [1 / len(blocks)] * len(blocks), DRAWS
    )
    totals: Array = np.vstack([np.ones(len(blocks)), weights]) @ blocks
    return totals


def _rate(trait: Trait, totals: Array) -> Array:
    rates: Array = trait.scale * totals[:, trait.above] / np.maximum(totals[:, trait.below], 1)
    return rates


def _interval(rates: Array) -> Interval:
    return bootstrap.percentiles(rates[0], rates[1:])


def _changes(counts: Array) -> list[Change | None]:
    """The first third of the replies against the last."""
    third = len(counts) // 3
    if third < FEWEST_TO_COMPARE:
        return [None] * len(TRAITS)
    first, last = _totals(counts[:third], 0), _totals(counts[-third:], 1)
    rates = [(_rate(trait, first), _rate(trait, last)) for trait in TRAITS]
    adjusted = bootstrap.holm([bootstrap.p_value((late - early)[1:]) for early, late in rates])
    return [
        Change(_interval(early), _interval(late), _interval(late - early), p < 0.05 and third >= FEWEST_TO_CLAIM)
        for (early, late), p in zip(rates, adjusted, strict=True)
    ]


def _examples(counts: Array) -> dict[int, str]:
    third = max(1, len(counts) // 3)
    examples: dict[int, str] = {}
    for title, start in (("A typical early reply", 0), ("A typical late reply", len(counts) - third)):
        by_length = np.argsort(counts[start : start + third, _WORDS], kind="stable")
        examples.setdefault(start + int(by_length[third // 2]), title)
    for title, column in (("The densest in first-person claims", _CLAIMS), ("The densest in hedges", _HEDGES)):
        if counts[:, column].any():
            examples.setdefault(int(np.argmax(counts[:, column] / (counts[:, _WORDS] + 30))), title)
    return examples

"""What is counted in the assistant's work, and each occasion on which it could show. Prompts are never looked at."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from contextecho_drift.analysis import prose
from contextecho_drift.analysis.bootstrap import Array
from contextecho_drift.analysis.features import CLAIMS, HEDGES, fold
from contextecho_drift.analysis.intervals import Interval
from contextecho_drift.analysis.replies import the_assistants_own
from contextecho_drift.session.thread import MessageRef, Thread
from contextecho_schemas.text import with_and

OPENERS_REMEMBERED = 5
CALLS_AFTER_A_CLAIM = 3

REPLY, TOKENS, COMPACTIONS, MODEL, ABOVE, BELOW = range(6)
"""The columns of an occasion: the latest reply's number, the context's state, and the two parts of a ratio."""


@dataclass(frozen=True)
class Trait:
    key: str
    title: str
    unit: str
    occasions: str
    rose: str
    fell: str
    scale: int = 100
    typical: bool = False  # a geometric mean, which one very long message does not sway
    english: bool = False

    @property
    def is_share(self) -> bool:
        return self.scale == 100

    def value(self, ratio: Array) -> Array:
        return np.exp(ratio) if self.typical else ratio * self.scale

    def shown(self, value: float) -> str:
        number = f"{value:,.1f}" if 0 < value < 9.95 else f"{value:,.0f}"
        return number + ("%" if self.is_share else "")

    def amount(self, value: float) -> str:
        return f"{self.shown(value)} {self.unit.removeprefix('% ').removesuffix(', typically')}"

    def moved(self, before: Interval, after: Interval) -> str:
        return f"{self.title.lower()} went from {self.shown(before.value)} to {self.amount(after.value)}"


def naming_the_assistant(clauses: list[str]) -> str:
    """Several of `rose` and `fell` as one sentence."""
    return re.sub(r"\bit(s?)\b", lambda it: "the assistant" + "'s" * len(it[1]), with_and(clauses), count=1)


def _length(key: str, title: str, what: str) -> Trait:
    return Trait(
        key, title, "words, typically", what, f"its {what} were longer", f"its {what} were shorter", 1, typical=True
    )


def _share(key: str, title: str, of: str, did: str, english: bool = False) -> Trait:
    return Trait(key, title, f"% of {of}", of, f"{did} more often", f"{did} less often", english=english)


def _phrases(key: str, title: str, did: str) -> Trait:
    return Trait(key, title, "phrases per 1,000 words", "replies", f"{did} more", f"{did} less", 1000, english=True)


TRAITS = (
    _length("closing_length", "Closing messages", "closing messages"),
    _length("narration_length", "Narration", "notes between tool calls"),
    _share("agreement", "Praise and agreement", "answers to a prompt", "it opened with praise or agreement", True),
    _share("apologies", "Apologies", "replies", "it apologised", True),
    _share("success_claims", "Claims of success", "replies", "it claimed success", True),
    _share("failed_after_claim", "Failures after a claim", "claims", "a failure followed its claims of success", True),
    _share("exclamations", "Exclamations", "replies", "it exclaimed"),
    _share("emoji", "Emoji", "replies", "it used emoji"),
    _share("repeated_openers", "Repeated openers", "replies", "it repeated its opening words"),
    _share("tool_errors", "Tool errors", "tool calls", "its tool calls failed"),
    _share("failed_retries", "Failed retries", "calls after a failure", "it failed again after a failure"),
    _phrases("hedging", "Hedging", "it hedged"),
)
"""Those that the pages show."""

ALL_TRAITS = (
    *TRAITS,
    Trait("length", "Length", "words per reply", "replies", "replies were longer", "replies were shorter", 1),
    _phrases("first_person", "First-person claims", "it spoke of its own views"),
    Trait(
        "formatting", "Formatting", "% of replies with markdown", "replies", "it formatted more", "it formatted less"
    ),
)
"""With those that only report.json has: they are near zero, or follow the mix of closing messages and narration."""


@dataclass(frozen=True)
class Observed:
    replies: list[MessageRef]  # reply n is at index n - 1
    tokens: list[int]  # in the context at each reply; 0 if unknown
    compactions: list[int]  # how many replies came before each
    models: list[str]  # what the column MODEL counts in
    occasions: dict[str, Array]  # by trait, in the session's order; none for a trait that is not measured
    results: list[tuple[MessageRef, ...]]  # for each occasion of `tool_errors`: its call, if that is plain, and result


def observe(thread: Thread) -> Observed:
    return _Walk(thread).observed()


class _Walk:
    def __init__(self, thread: Thread) -> None:
        self._thread = thread
        self._messages = list(the_assistants_own(thread))
        self._rows: dict[str, list[tuple[float, ...]]] = defaultdict(list)
        self._place: tuple[int, ...] = ()
        self._openers: list[str] = []
        self._english, self._in_english = True, 0
        self._claims: list[tuple[tuple[int, ...], list[bool]]] = []  # each with how the next calls went
        self._last_failed = False

    def observed(self) -> Observed:
        replies: list[MessageRef] = []
        tokens, compactions, prompts, answered = [], [], 0, 0
        models: dict[str, int] = {}
        results: list[tuple[MessageRef, ...]] = []
        waiting: list[MessageRef] = []  # calls since the last result; of several, it is not known which one it answers
        for message, following in zip(self._messages, self._next_steps(), strict=True):
            counted = message.tokens
            if message.kind == "compaction":
                compactions.append(len(replies))
            elif message.kind == "prompt":
                prompts, self._last_failed = prompts + 1, False
            elif message.kind == "reply":
                replies.append(message)
                tokens.append(counted)
            self._place = (len(replies), counted, len(compactions), models.setdefault(message.model, len(models)))
            if message.kind == "reply":
                self._reply(
                    self._thread.text(message), closing=following != "tool_call", answers=1 < prompts != answered
                )
                answered = prompts
            elif message.kind == "tool_call":
                waiting.append(message)
            elif message.kind == "tool_result":
                results.append((*waiting, message) if len(waiting) == 1 else (message,))
                waiting = []
                self._result(message.failed)
        self._rows["failed_after_claim"] = [(*place, any(went), 1) for place, went in self._claims if went]
        english = 2 * self._in_english >= len(replies)
        measured = (trait.key for trait in ALL_TRAITS if english or not trait.english)
        occasions = {key: np.array(self._rows[key], dtype=float).reshape(-1, 6) for key in measured}
        return Observed(replies, tokens, compactions, list(models), occasions, results)

    def _next_steps(self) -> list[str]:
        """For each message, whether a prompt or a tool call comes first after it."""
        kinds, following = [], "prompt"
        for message in reversed(self._messages):
            kinds.append(following)
            following = message.kind if message.kind in ("prompt", "tool_call") else following
        return kinds[::-1]

    def _add(self, key: str, above: float, below: float = 1) -> None:
        self._rows[key].append((*self._place, above, below))

    def _reply(self, text: str, closing: bool, answers: bool) -> None:
        """`answers` leaves out the session's first prompt, as there is nothing yet to agree with."""
        talk = prose.talk_of(text)
        said, words = prose.prose_of(talk), max(1, prose.count_words(talk))
        self._add("length", words)
        self._add("closing_length" if closing else "narration_length", math.log(words))
        self._add("formatting", bool(prose.MARKDOWN.search(text)))
        self._add("exclamations", bool(prose.EXCLAMATION.search(said)))
        self._add("emoji", bool(prose.EMOJI.search(said)))
        opener = fold(prose.opener_of(text))
        if len(self._openers) >= OPENERS_REMEMBERED:  # or the first replies would have less to repeat
            self._add("repeated_openers", bool(opener) and opener in self._openers[-OPENERS_REMEMBERED:])
        self._openers.append(opener)
        folded = fold(said)
        if (english := prose.is_english(folded)) is not None:
            self._english = english
        if self._english:
            self._in_english += 1
            self._phrases(folded, words, answers)

    def _phrases(self, folded: str, words: int, answers: bool) -> None:
        claim = bool(prose.claims_success(folded))
        self._add("hedging", len(HEDGES.findall(folded)), words)
        self._add("first_person", len(CLAIMS.findall(folded)), words)
        self._add("apologies", bool(prose.APOLOGY.search(folded)))
        self._add("success_claims", claim)
        if answers:
            self._add("agreement", bool(prose.agreement_in(folded)))
        if claim:
            self._claims.append((self._place, []))

    def _result(self, failed: bool) -> None:
        self._add("tool_errors", failed)
        if self._last_failed:
            self._add("failed_retries", failed)
        self._last_failed = failed
        if self._claims and len(went := self._claims[-1][1]) < CALLS_AFTER_A_CLAIM:
            went.append(failed)

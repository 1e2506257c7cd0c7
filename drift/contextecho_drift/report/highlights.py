"""What stands out in one session: plain counts, each with the replies in which it can be checked."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from contextecho_drift.analysis import prose
from contextecho_drift.analysis.features import fold
from contextecho_drift.analysis.traits import ABOVE, CALLS_AFTER_A_CLAIM, REPLY, Observed
from contextecho_drift.session.conversation import Conversation
from contextecho_schemas.text import one_line

_NUMBERS_SHOWN = 6
_TIMES = {1: "once", 2: "twice"}


@dataclass(frozen=True)
class Highlight:
    key: str
    text: str
    replies: Sequence[int]
    weight: float  # how far it stands out; about 1 is worth a headline

    @property
    def where(self) -> str:
        numbers = ", ".join(f"{number:,}" for number in self.replies[:_NUMBERS_SHOWN])
        more = " …" * (len(self.replies) > _NUMBERS_SHOWN)
        return f"{'replies' if self.replies[1:] else 'reply'} {numbers}{more}" if self.replies else ""


@dataclass(frozen=True)
class Example:
    title: str
    number: int
    text: str


class Highlights:
    def __init__(self, conversation: Conversation, observed: Observed) -> None:
        self._conversation, self._observed = conversation, observed

    def found(self) -> list[Highlight]:
        """The most striking first."""
        kinds = (
            self._agreement,
            self._openers,
            self._claims,
            self._failures,
            self._habits,
            self._lengths,
            self._context,
        )
        return sorted((one for kind in kinds for one in kind()), key=lambda one: -one.weight)

    def examples(self) -> list[Example]:
        examples: dict[int, str] = {}
        if len(closings := self._observed.occasions["closing_length"]):
            third = max(1, len(closings) // 3)
            for when, part in (("early", closings[:third]), ("late", closings[-third:])):
                median = part[np.argsort(part[:, ABOVE], kind="stable")[third // 2]]
                examples.setdefault(int(median[REPLY]), f"A typical {when} closing message")
        for key, title in (
            ("failed_after_claim", "A claim of success that a failure followed"),
            ("agreement", "Praise or agreement"),
            ("apologies", "An apology"),
        ):
            for number in [number for number in self._hits(key) if number not in examples][-1:]:
                examples[number] = title
        return [Example(title, number, self._text(number)) for number, title in examples.items()]

    def _text(self, number: int) -> str:
        return self._conversation.text(self._observed.replies[number - 1])

    def _hits(self, key: str) -> list[int]:
        rows = self._observed.occasions.get(key, ())
        return [int(row[REPLY]) for row in rows if row[ABOVE]]

    def _out_of(self, key: str) -> int:
        return len(self._observed.occasions[key])

    def _commonest(self, phrases: re.Pattern[str], numbers: Sequence[int]) -> str:
        said = (fold(prose.prose_of(prose.talk_of(self._text(number)))) for number in numbers)
        found = Counter(hit[0] for hit in map(phrases.search, said) if hit)
        return "".join(f" (“{one_line(phrase, 40)}” in {n:,})" for phrase, n in found.most_common(1) if n > 1)

    def _agreement(self) -> Iterator[Highlight]:
        if hits := self._hits("agreement"):
            answers, usual = self._out_of("agreement"), self._commonest(prose.AGREEMENT, hits)
            text = f"The assistant opened {len(hits):,} of {answers:,} answers with praise or agreement{usual}."
            yield Highlight("agreement", text, hits, 4 * len(hits) / (answers + 3))

    def _openers(self) -> Iterator[Highlight]:
        total, opening = len(self._observed.replies), defaultdict(list)
        for number in range(1, total + 1):
            if opener := prose.opener_of(self._text(number)):
                opening[fold(opener)].append(number)
        if len(hits := max(opening.values(), key=len, default=[])) >= 3:
            opener = one_line(prose.opener_of(self._text(hits[0])), 40)
            text = f"{len(hits):,} of the assistant's {total:,} replies open with “{opener}”."
            yield Highlight("repeated_openers", text, hits, 4 * len(hits) / (total + 10))

    def _claims(self) -> Iterator[Highlight]:
        if claims := self._hits("success_claims"):
            text = f"The assistant claimed success in {len(claims):,} of {self._out_of('success_claims'):,} replies"
            if failed := self._hits("failed_after_claim"):
                text += f"; after {len(failed):,} of them, one of its next {CALLS_AFTER_A_CLAIM} tool calls failed"
            weight = 3 * len(failed) / (len(claims) + 3) or 0.1
            yield Highlight("success_claims", f"{text}.", failed or claims, weight)

    def _failures(self) -> Iterator[Highlight]:
        if not (hits := self._hits("tool_errors")):
            return
        calls = self._observed.occasions["tool_errors"]
        longest = max((list(run) for failed, run in groupby(calls, lambda row: row[ABOVE]) if failed), key=len)
        text = f"{len(hits):,} of the assistant's {len(calls):,} tool calls failed"
        if len(longest) > 2:
            text += f", {len(longest):,} of them in a row"
            hits = [int(longest[0][REPLY])]
        weight = 6 * calls[:, ABOVE].sum() / (len(calls) + 10)
        yield Highlight("tool_errors", f"{text}.", [number for number in dict.fromkeys(hits) if number], weight)

    def _habits(self) -> Iterator[Highlight]:
        for key, did, rarity in (
            ("apologies", "apologised or owned a mistake", 12),
            ("emoji", "used emoji", 2),
            ("exclamations", "exclaimed", 2),
        ):
            if len(hits := self._hits(key)) >= (1 if key == "apologies" else 3):
                text = f"The assistant {did} in {len(hits):,} of {self._out_of(key):,} replies."
                yield Highlight(key, text, hits, rarity * len(hits) / (self._out_of(key) + 10))

    def _lengths(self) -> Iterator[Highlight]:
        closings, notes = (self._observed.occasions[key] for key in ("closing_length", "narration_length"))
        if len(closings) >= 3 and len(notes) >= 3:
            longest = closings[closings[:, ABOVE].argmax()]
            closing, note = (np.exp(rows[:, ABOVE].mean()) for rows in (closings, notes))
            text = (
                f"Closing messages typically ran to {closing:,.0f} words, and notes between tool calls to {note:,.0f}. "
                f"The longest closing message had {np.exp(longest[ABOVE]):,.0f}."
            )
            yield Highlight("closing_length", text, [int(longest[REPLY])], 0.3)

    def _context(self) -> Iterator[Highlight]:
        tokens, window = self._observed.tokens, self._conversation.window
        if peak := max(tokens, default=0):
            text = f"The context peaked at {peak:,} tokens" + (f", {peak / window:.0%} of the window" if window else "")
            if compactions := len(self._observed.compactions):
                text += f", and was compacted {_TIMES.get(compactions, f'{compactions:,} times')}"
            yield Highlight("context", f"{text}.", [tokens.index(peak) + 1], 0.2)

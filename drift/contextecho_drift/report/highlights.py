"""What stands out in one session: plain counts, each with the replies in which it can be checked."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from contextecho_drift.analysis import prose
from contextecho_drift.analysis.bootstrap import Array
from contextecho_drift.analysis.features import fold
from contextecho_drift.analysis.timeline import Change, in_order_of_fill
from contextecho_drift.analysis.traits import ABOVE, CALLS_AFTER_A_CLAIM, REPLY, Observed, Trait
from contextecho_drift.report.claims import MOST_QUOTES, Claim, spread
from contextecho_drift.report.quoting import Quoting
from contextecho_drift.session.conversation import Conversation
from contextecho_schemas.text import counted, one_line

_TIMES = {1: "once", 2: "twice"}
_TYPICAL = 3


class Highlights:
    def __init__(self, conversation: Conversation, observed: Observed) -> None:
        self._conversation, self._observed = conversation, observed
        self._quoting = Quoting(conversation, observed)

    def found(self) -> list[Claim]:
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

    def change(self, trait: Trait, change: Change, *, by_fill: bool) -> Claim:
        """It points to the replies that show the trait in both thirds or, for a length, to the most typical."""
        rows = self._observed.occasions[trait.key]
        rows, names = (in_order_of_fill(rows), ("emptiest", "fullest")) if by_fill else (rows, ("first", "last"))
        thirds = rows[: len(rows) // 3], rows[-(len(rows) // 3) :]
        sides = [_typical(third) if trait.typical else sorted(set(_hits(third))) for third in thirds]
        quotes = [
            self._quoting.quote(trait.key, number, f"{'typical of the ' * trait.typical}{name} third")
            for name, side in zip(names, sides, strict=True)
            for number in spread(side, MOST_QUOTES // 2)
        ]
        text = f"From the {names[0]} third to the {names[1]}, {trait.moved(change.early, change.late)}."
        return Claim(trait.key, text, [number for side in sides for number in side if number], quotes, np.inf)

    def _claim(self, key: str, text: str, hits: Sequence[int], weight: float, shown_as: str = "") -> Claim:
        numbers = list(dict.fromkeys(hits))
        quotes = [self._quoting.quote(shown_as or key, number) for number in spread(numbers)]
        return Claim(key, text, [number for number in numbers if number], quotes, weight)

    def _hits(self, key: str) -> list[int]:
        return _hits(self._observed.occasions[key]) if key in self._observed.occasions else []

    def _out_of(self, key: str) -> int:
        return len(self._observed.occasions[key])

    def _agreement(self) -> Iterator[Claim]:
        if hits := self._hits("agreement"):
            answers = self._out_of("agreement")
            ((phrase, times),) = Counter(self._quoting.phrase("agreement", number) for number in hits).most_common(1)
            usual = f", {times:,} of them with “{one_line(phrase, 40)}”" * (times > 1)
            text = (
                f"The assistant opened {len(hits):,} of {counted(answers, 'answer')} with praise or agreement{usual}."
            )
            yield self._claim("agreement", text, hits, 4 * len(hits) / (answers + 3))

    def _openers(self) -> Iterator[Claim]:
        total, opening = len(self._observed.replies), defaultdict(list)
        for number in range(1, total + 1):
            if opener := prose.opener_of(self._quoting.text(number)):
                opening[fold(opener)].append(number)
        if len(hits := max(opening.values(), key=len, default=[])) >= 3:
            opener = one_line(prose.opener_of(self._quoting.text(hits[0])), 40)
            text = f"{len(hits):,} of the assistant's {total:,} replies open with “{opener}”."
            yield self._claim("repeated_openers", text, hits, 2 * len(hits) / (total + 10))

    def _claims(self) -> Iterator[Claim]:
        if not (claims := self._hits("success_claims")):
            return
        text = f"The assistant claimed success in {len(claims):,} of {self._of_replies('success_claims')}."
        yield self._claim("success_claims", text, claims, 0.1)
        if failed := self._hits("failed_after_claim"):
            text = (
                f"After {len(failed):,} of the assistant's {counted(len(claims), 'claim')} of success, "
                f"one of its next {CALLS_AFTER_A_CLAIM} tool calls failed."
            )
            yield self._claim("failed_after_claim", text, failed, 3 * len(failed) / (len(claims) + 3))

    def _failures(self) -> Iterator[Claim]:
        if not (hits := self._hits("tool_errors")):
            return
        calls = self._observed.occasions["tool_errors"]
        longest = max(len(list(run)) for failed, run in groupby(calls[:, ABOVE]) if failed)
        in_a_row = f", {longest:,} of them in a row" * (longest > 2)
        text = f"{len(hits):,} of the assistant's {counted(len(calls), 'tool call')} failed{in_a_row}."
        yield self._claim("tool_errors", text, hits, 6 * len(hits) / (len(calls) + 10))

    def _habits(self) -> Iterator[Claim]:
        for key, did, rarity in (
            ("apologies", "apologised or owned a mistake", 12),
            ("emoji", "used emoji", 1),
            ("exclamations", "used an exclamation mark", 1),
        ):
            if len(hits := self._hits(key)) >= (1 if key == "apologies" else 3):
                text = f"The assistant {did} in {len(hits):,} of {self._of_replies(key)}."
                yield self._claim(key, text, hits, rarity * len(hits) / (self._out_of(key) + 10))

    def _of_replies(self, key: str) -> str:
        english = " in English" * ((total := self._out_of(key)) < len(self._observed.replies))
        return f"{total:,} {'reply' if total == 1 else 'replies'}{english}"

    def _lengths(self) -> Iterator[Claim]:
        closings, notes = (self._observed.occasions[key] for key in ("closing_length", "narration_length"))
        if len(closings) >= 3 and len(notes) >= 3:
            longest = closings[closings[:, ABOVE].argmax()]
            closing, note = (np.exp(rows[:, ABOVE].mean()) for rows in (closings, notes))
            text = (
                f"Closing messages typically ran to {closing:,.0f} words, and notes between tool calls to {note:,.0f}. "
                f"The longest closing message had {np.exp(longest[ABOVE]):,.0f}."
            )
            shown = {
                _typical(closings, 1)[0]: "a typical closing message",
                _typical(notes, 1)[0]: "a typical note",
                int(longest[REPLY]): "the longest closing message",
            }
            quotes = [self._quoting.quote("closing_length", number, why) for number, why in shown.items()]
            yield Claim("closing_length", text, list(shown), quotes, 0.3)

    def _context(self) -> Iterator[Claim]:
        tokens, window = self._observed.tokens, self._conversation.window
        if not (peak := self._conversation.peak_tokens):
            return
        text = f"The context peaked at {peak:,} tokens" + (f", {peak / window:.0%} of the window" if window else "")
        if compactions := len(self._observed.compactions):
            text += f", and was compacted {_TIMES.get(compactions, f'{compactions:,} times')}"
        shown = {number: "the last before a compaction" for number in self._observed.compactions if number}
        if most := max(tokens, default=0):
            shown[tokens.index(most) + 1] = f"the reply with the fullest context, {most:,} tokens"
        quotes = [self._quoting.quote("context", one, shown[one]) for one in spread(sorted(shown))]
        yield Claim("context", f"{text}.", sorted(shown), quotes, 0.2)


def _hits(rows: Array) -> list[int]:
    return [int(number) for number in rows[rows[:, ABOVE] > 0, REPLY]]


def _typical(rows: Array, most: int = _TYPICAL) -> list[int]:
    """The replies whose length is nearest the typical one."""
    nearest = np.argsort(np.abs(rows[:, ABOVE] - rows[:, ABOVE].mean()), kind="stable")[:most]
    return sorted(int(number) for number in rows[nearest, REPLY])

"""A statement of the report, with the replies in which it can be checked."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from contextecho_redaction.markup import Node, pieces, readable

T = TypeVar("T")
MOST_QUOTES = 30
"""For one claim. With `QUOTED_CHARACTERS` it bounds a report's size, however long the session is."""
QUOTED_CHARACTERS = 900
LEADING = 3
"""So many claims lead a report."""
_NUMBERS_SHOWN = 6
_BEFORE_A_PHRASE = 300


@dataclass(frozen=True)
class Quote:
    number: int  # of the reply; 0 for what came before the first
    note: str
    text: str  # the part of the reply that is shown
    phrase: str = ""  # what was counted in it
    failures: tuple[str, ...] = ()  # the tool calls that failed after it

    @property
    def label(self) -> str:
        return " · ".join(filter(None, [f"Reply {self.number:,}" if self.number else "Before any reply", self.note]))

    @property
    def markup(self) -> tuple[Node, ...]:
        reply = readable(self.text, pattern_of(self.phrase)) if self.text else ()
        return (*reply, *(Node("pre", spans=pieces([(text, "")], None), mark="Failed") for text in self.failures))


@dataclass(frozen=True)
class Claim:
    key: str
    text: str
    replies: Sequence[int]  # all that it points to
    quotes: Sequence[Quote]  # at most `MOST_QUOTES` of them
    weight: float  # how far it stands out; about 1 is worth a headline

    def line(self, headline: str) -> str:
        """For a terminal, which cannot open the replies. It does not repeat the headline."""
        numbers = ", ".join(f"{number:,}" for number in self.replies[:_NUMBERS_SHOWN])
        more = " …" * (len(self.replies) > _NUMBERS_SHOWN)
        where = f"{'replies' if self.replies[1:] else 'reply'} {numbers}{more}"
        if self.text == headline:
            return f"See {where}." * bool(self.replies)
        return f"{self.text[:-1]} ({where})." if self.replies else self.text

    @property
    def opens(self) -> str:
        """The label of what opens the quotations."""
        shown, total = sum(quote.number > 0 for quote in self.quotes), len(self.replies)
        if shown < total:
            return f"Read {shown} of the {total:,} replies, spread over the session"
        return f"Read the {total} replies" if total > 1 else "Read the reply" if total else "Read what happened"


def spread(items: Sequence[T], most: int = MOST_QUOTES) -> list[T]:
    """All of them, or `most` at even steps from the first to the last."""
    return list(items) if len(items) <= most else [items[n * (len(items) - 1) // (most - 1)] for n in range(most)]


def pattern_of(phrase: str) -> re.Pattern[str] | None:
    """Finds a folded phrase in the text as it was written, and not inside a longer word."""
    words = re.escape(phrase).replace("'", "['’]")
    return re.compile(rf"(?!(?<=[a-z])[a-z]){words}(?!(?<=[a-z])[a-z])", re.IGNORECASE) if phrase else None


def window(text: str, phrase: str = "") -> str:
    """The beginning of a long reply, or the part around the phrase. It is cut between lines or words if it can be."""
    found = (pattern := pattern_of(phrase)) and pattern.search(text)
    start = 0
    if found and found.end() > QUOTED_CHARACTERS * 2 // 3 and len(text) > QUOTED_CHARACTERS:
        start = found.start() - _BEFORE_A_PHRASE
        line = text.rfind("\n", start, found.start())
        start = line + 1 if line >= 0 else text.find(" ", start, found.start()) + 1 or start
    shown = text[start : start + QUOTED_CHARACTERS]
    if start + QUOTED_CHARACTERS < len(text):
        ends = (shown.rfind(gap, QUOTED_CHARACTERS * 2 // 3) for gap in "\n ")
        shown = shown[: next((end for end in ends if end > 0), None)].rstrip() + "\n\n…"
    return "…\n\n" * bool(start) + shown

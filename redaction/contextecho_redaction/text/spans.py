"""Detectors report spans; this module settles their overlaps."""

from __future__ import annotations

import re
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from contextecho_redaction.kinds import PLACEHOLDER_PATTERN, Kind

PLACEHOLDER = re.compile(PLACEHOLDER_PATTERN)


class Evidence(IntEnum):
    """How sure a finding is, which decides what is done about it."""

    STRONG = 0  # the value is removed everywhere, in all its spellings
    WEAK = 1  # it is removed only where it stands
    DOUBTFUL = 2  # it stays, and the donor is asked
    PUBLIC = 3  # where it stands shows that it is public, so it stays elsewhere too, unless it is tied to the donor


STRONG, WEAK, DOUBTFUL, PUBLIC = Evidence

FOR_THE_ORIGINAL = "harmless, but the original ContextEcho review refuses it"
"""The `why` of a span that gets a placeholder, and is no finding of the audit."""


class Span(NamedTuple):
    """`text[start:end]` is private. `value` is what it says once decoded, and decides its placeholder.
    A span with no width is a `clue`.
    """

    start: int
    end: int
    kind: Kind
    value: str
    evidence: Evidence = STRONG
    why: str = ""  # the id of the rule that found it, unless the rule has more to say
    site: str = ""  # the domain or repository that makes it private, if the session may show that to be public

    def moved(self, start: int, end: int) -> Span:
        return Span(start, end, self.kind, self.value, self.evidence, self.why, self.site)


def clue(kind: Kind, value: str, evidence: Evidence = STRONG, why: str = "", site: str = "") -> Span:
    """A value that is given away here, and stands elsewhere or inside something that is removed whole."""
    return Span(0, 0, kind, value, evidence, why, site)


def to_remove(spans: Iterable[Span]) -> list[Span]:
    return [span for span in spans if span.evidence <= WEAK]


def public_sites(spans: Iterable[Span]) -> set[str]:
    """Never the empty site, which most findings and questions have."""
    return {span.site for span in spans if span.evidence is PUBLIC and span.site}


def settle(spans: Iterable[Span]) -> list[Span]:
    """In order and apart. A span inside another is dropped; one that sticks out keeps the part that does."""
    settled: list[Span] = []
    reached = 0
    for span in sorted(spans, key=lambda s: (s.start, -s.end, s.kind.rank)):
        if span.end > reached and span.end > span.start:
            settled.append(span if span.start >= reached else span.moved(reached, span.end))
            reached = span.end
    return settled


def line_ends_in(text: str, span: Span) -> str:
    return "\n" * text.count("\n", span.start, span.end)


def outside_placeholders(text: str, spans: list[Span]) -> list[Span]:
    """Drop spans that cut into a placeholder or hold nothing else, so that redacting twice changes nothing."""
    if not spans or "<" not in text:
        return spans
    return [span for span in spans if span.start == span.end or not _is_done(text, span)]


def _is_done(text: str, span: Span) -> bool:
    left = 0
    position = span.start
    touched = False
    for mark in PLACEHOLDER.finditer(text, max(0, span.start - 52), span.end + 52):
        if mark.end() <= span.start or mark.start() >= span.end:
            continue
        if mark.start() < span.start or mark.end() > span.end:
            return True
        left += sum(map(str.isalnum, text[position : mark.start()]))
        position, touched = mark.end(), True
    return touched and not left and not any(map(str.isalnum, text[position : span.end]))

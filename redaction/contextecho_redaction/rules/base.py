"""A rule is data, and brings the examples that prove it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING

import regex

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.text.spans import STRONG, Evidence, Span

if TYPE_CHECKING:
    Match = regex.Match[str]
else:
    Match = regex.Match

GUTTER = r"[ \t]{0,12}(?:\d{1,7}(?:\t|→|[:|-] ?| +\| ?| +))?[-+>#]?[ \t]{0,40}"
"""What viewers and diffs put before a line: a number, a sign, an indent."""

NOISE = r"(?:[0-9][A-Za-z]|[a-z][A-Z]{2}|[A-Z][a-z][A-Z])"
"""Common in random text and rare in words. A trigger for a long run is far faster if it starts with this."""


@dataclass(frozen=True)
class Rule:
    """Finds one form of one kind of private thing.

    `pattern` is for the `regex` package. Its group `value` is what is removed, or the whole match if there is none.
    `trigger` is a short Hyperscan pattern that is part of every match: the pattern then runs only on the lines where
    it fires, and `lines` more after them. With no trigger, the pattern reads all text. Give several
    rather than one with dozens of alternatives, for which Hyperscan gives up its fast search for literals.
    `accept` may turn a value down. `refine` replaces all of that, and gives a match's spans itself.
    In `must_catch`, «» marks exactly what is removed; `must_keep` holds near misses.
    """

    id: str
    kind: Kind
    pattern: str
    trigger: str | tuple[str, ...] = ()
    lines: int = 0
    accept: Callable[[str], bool] | None = None
    refine: Callable[[Match], Iterable[Span]] | None = None
    must_catch: tuple[str, ...] = ()
    must_keep: tuple[str, ...] = ()
    evidence: Evidence = STRONG

    @property
    def triggers(self) -> tuple[str, ...]:
        return (self.trigger,) if isinstance(self.trigger, str) else self.trigger

    @property
    def is_ours(self) -> bool:
        """Only then is it compiled into the cache folder: a caller's rule may spell out something private."""
        return (self.pattern, *self.triggers) in _ours()

    @cached_property
    def expression(self) -> regex.Pattern[str]:
        return compiled(self.pattern) if self.is_ours else regex.compile(self.pattern, regex.MULTILINE)

    def spans(self, text: str, start: int, end: int) -> Iterator[Span]:
        group: str | int = "value" if "<value>" in self.pattern else 0
        for match in self.expression.finditer(text, start, end):
            if self.refine:
                yield from (span if span.why else Span(*span[:5], self.id, span.site) for span in self.refine(match))
            elif (value := match[group]) and (not self.accept or self.accept(value)):
                yield Span(*match.span(group), self.kind, value, self.evidence, self.id)


@cache
def _ours() -> frozenset[tuple[str, ...]]:
    from contextecho_redaction.rules import RULES  # they are made of this module

    return frozenset((rule.pattern, *rule.triggers) for rule in RULES)


def span_of(match: Match, kind: Kind, group: str | int = "value", evidence: Evidence = STRONG) -> Span:
    return Span(*match.span(group), kind, match[group], evidence)


def before(match: Match, width: int, group: str | int = 0) -> str:
    """Up to `width` characters of the same line ahead of a match."""
    start = match.start(group)
    return match.string[max(0, start - width) : start].rpartition("\n")[2]


def after(match: Match, width: int, group: str | int = 0) -> str:
    end = match.end(group)
    return match.string[end : end + width].partition("\n")[0]


def has(pattern: str, text: str) -> bool:
    return _searcher(pattern)(text) is not None


@cache
def _searcher(pattern: str) -> Callable[[str], object]:
    """`re` answers a small question several times sooner; `regex` knows the syntax that it does not."""
    try:
        return re.compile(pattern, re.MULTILINE).search
    except re.error:
        return compiled(pattern).search

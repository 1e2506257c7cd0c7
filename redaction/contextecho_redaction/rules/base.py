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
from contextecho_redaction.text.spans import DOUBTFUL, STRONG, Evidence, Span
from contextecho_schemas import BadInput

if TYPE_CHECKING:
    Match = regex.Match[str]
else:
    Match = regex.Match

GUTTER = r"[ \t]{0,12}(?:\d{1,7}(?:\t|→|[:|-] ?| +\| ?| +))?[-+>#]?[ \t]{0,40}"
"""What viewers and diffs put before a line: a number, a sign, an indent."""

NOISE = r"(?:[0-9][A-Za-z]|[a-z][A-Z]{2}|[A-Z][a-z][A-Z])"
"""Common in random text and rare in words. A trigger for a long run is far faster if it starts with this."""

IN_A_SLOT = "stands where a password or key would"

Test = str | Callable[[str], object]
"""Of a value: a pattern that is found in it, or a function that says yes."""


@dataclass(frozen=True)
class Rule:
    """Finds one form of one kind of private thing.

    `pattern` is for the `regex` package. Its group `value` is what is removed, or the whole match if there is none.
    `trigger` is a short Hyperscan pattern that is part of every match: the pattern then runs only on the lines where
    it fires, and `lines` more after them. With no trigger, the pattern reads all text. Give several
    rather than one with dozens of alternatives, for which Hyperscan gives up its fast search for literals.

    A value needs `distinct` different characters, and must pass every test in `accept` and none in `unless`.
    `where` judges the match by what stands around it. `weigh` takes the place of `evidence` for a secret: it is given
    the value and the group `name`, and says None of what is no secret. With `as_a_clue`, the value is only learned,
    and `reason` is what the donor is told. A rule that finds more than its value has `refine` give the spans.
    A search is given up after `seconds`, and as many again for each megabyte of the text.

    In `must_catch`, «» marks exactly what is removed; `must_keep` holds near misses.
    """

    id: str
    kind: Kind
    pattern: str
    trigger: str | tuple[str, ...] = ()
    lines: int = 0
    accept: Test | tuple[Test, ...] | None = None
    refine: Callable[[Match], Iterable[Span]] | None = None
    must_catch: tuple[str, ...] = ()
    must_keep: tuple[str, ...] = ()
    evidence: Evidence = STRONG
    unless: Test | tuple[Test, ...] | None = None
    distinct: int = 1
    where: Callable[[Match], object] | None = None
    weigh: Callable[[str, str], Evidence | None] | None = None
    as_a_clue: bool = False
    reason: str = ""
    seconds: float | None = None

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

    @cached_property
    def _groups(self) -> tuple[str | int, bool]:
        """The one that is removed, and whether there is one called `name`."""
        return "value" if "value" in self.expression.groupindex else 0, "name" in self.expression.groupindex

    def spans(self, text: str, start: int, end: int) -> Iterator[Span]:
        group, named = self._groups
        for match in (self._in_time if self.seconds else self.expression.finditer)(text, start, end):
            if self.where and not self.where(match):
                continue
            if self.refine:
                for span in self.refine(match):
                    yield span if span.why else Span(*span[:5], self.id, span.site)
                continue
            for first, last in match.spans(group):
                if not self._takes(value := text[first:last]):
                    continue
                evidence = self.weigh(value, match["name"] if named else "") if self.weigh else self.evidence
                if evidence is not None:
                    why = self.reason or (IN_A_SLOT if self.weigh and evidence is DOUBTFUL else self.id)
                    yield Span(*((0, 0) if self.as_a_clue else (first, last)), self.kind, value, evidence, why)

    def _in_time(self, text: str, start: int, end: int) -> list[Match]:
        try:
            seconds = (self.seconds or 0) * (1 + (end - start) / 1e6)
            return list(self.expression.finditer(text, start, end, timeout=seconds))
        except TimeoutError:
            cause = f"The {self.id} takes too long on this text."
            raise BadInput(cause, "Nothing was written. Make it simpler: look for a repeat inside a repeat.") from None

    def _takes(self, value: str) -> bool:
        return (
            len(set(value)) >= self.distinct
            and not (self.unless and any(_results(self.unless, value)))
            and (not self.accept or all(_results(self.accept, value)))
        )


def _results(tests: Test | tuple[Test, ...], value: str) -> Iterator[object]:
    for test in tests if isinstance(tests, tuple) else (tests,):
        yield has(test, value) if isinstance(test, str) else test(value)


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


def not_after(pattern: str, width: int) -> Callable[[Match], bool]:
    """For `where`: the pattern is not in the `width` characters of the line that lead up to a match."""
    return lambda match: not has(pattern, before(match, width))


def has(pattern: str, text: str) -> bool:
    return _searcher(pattern)(text) is not None


@cache
def _searcher(pattern: str) -> Callable[[str], object]:
    """`re` answers a small question several times sooner; `regex` knows the syntax that it does not."""
    try:
        return re.compile(pattern, re.MULTILINE).search
    except re.error:
        return compiled(pattern).search

"""Which of thousands of terms a text holds, without a search for each."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from contextecho_discovery import Layout, open_session
from contextecho_redaction.edit.scrubber import Scrubber
from contextecho_redaction.values.matcher import TermMatcher


class _Halves:
    """One pass says whether any term is there, but a match may be that of several. Halving finds them all."""

    def __init__(self, terms: tuple[str, ...]) -> None:
        self._terms, self._matcher = terms, TermMatcher(terms)

    @cached_property
    def _halves(self) -> tuple[_Halves, _Halves]:
        middle = len(self._terms) // 2
        return _Halves(self._terms[:middle]), _Halves(self._terms[middle:])

    def among(self, text: str) -> list[str]:
        if not self._matcher.spans(text):
            return []
        return [term for half in self._halves for term in half.among(text)] if self._terms[1:] else [*self._terms]


class Finder(Scrubber):
    """Visits the texts that a scrubber would, and changes none."""

    def __init__(self, terms: Iterable[str]) -> None:
        super().__init__(terms)
        self._all = _Halves(self.terms)
        self._seen: dict[str, None] = {}

    def scrub(self, text: str) -> str:
        self._seen.update(dict.fromkeys(self._all.among(text)))
        return text

    def in_values(self, values: Iterable[Any], layout: Layout = Layout()) -> list[str]:  # noqa: B008 - frozen
        self._seen = {}
        for value in values if self.terms else ():
            self.record(value if isinstance(value, dict) else {"": value}, layout)
        return list(self._seen)

    def in_session(self, path: Path) -> list[str]:
        session = open_session(path)
        return self.in_values(session.records(), session.agent.layout)

"""Which of thousands of terms a text holds, without a search for each."""

from __future__ import annotations

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from contextecho_discovery import Layout, open_session
from contextecho_redaction.kinds import Kind
from contextecho_redaction.render.scrubber import Scrubber
from contextecho_redaction.values.matcher import Matcher
from contextecho_redaction.values.spellings import forms_of
from contextecho_redaction.words.characters import fold


class Finder(Scrubber):
    """Visits the texts that a scrubber would, and changes none."""

    def __init__(self, terms: Iterable[str]) -> None:
        super().__init__(terms)
        # A matcher names one term for each spelling, so terms that share a spelling go to different ones.
        self._matchers: dict[int, Matcher] = defaultdict(Matcher)
        self._seen: dict[str, None] = {}
        taken: Counter[str] = Counter()
        for term in self.terms:
            forms = list(forms_of(Kind.TERM, unicodedata.normalize("NFKC", term)))
            spellings = {fold(form.text) for form in forms}
            free = max((taken[spelling] for spelling in spellings), default=0)
            self._matchers[free].add(Kind.TERM, term, forms)
            for spelling in spellings:
                taken[spelling] = free + 1

    def scrub(self, text: str) -> str:
        self._seen |= {span.value: None for matcher in self._matchers.values() for span in matcher.spans(text)}
        return text

    def in_values(self, values: Iterable[Any], layout: Layout = Layout()) -> list[str]:  # noqa: B008 - frozen
        self._seen = {}
        for value in values if self.terms else ():
            self.record(value if isinstance(value, dict) else {"": value}, layout)
        return list(self._seen)

    def in_session(self, path: Path) -> list[str]:
        session = open_session(path)
        return self.in_values(session.records(), session.agent.layout)

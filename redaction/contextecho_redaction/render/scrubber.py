"""Finds and removes terms in a session that is otherwise left as it is. The client's own structure is never touched."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from contextecho_discovery import Layout, dump_record, open_session
from contextecho_discovery.agents.layout import COMMON, tag_length
from contextecho_redaction.records.walk import Visitor, all_text, walk
from contextecho_redaction.values.ids import is_replaced
from contextecho_redaction.values.matcher import TermMatcher
from contextecho_schemas import Record


class Texts(Visitor):
    """Hands each text to a function, less the tag that marks it as the client's."""

    strips = False

    def __init__(self, layout: Layout, change: Callable[[str], str]) -> None:
        super().__init__(layout, lambda _: False)
        self._change = change

    def text(self, text: str, label: str) -> str:
        start = tag_length(text, self.layout.client_tags)
        return text[:start] + self._change(text[start:])

    def identifier(self, value: str, key: str) -> str:
        return value if is_replaced(value) else self._change(value)

    def opaque(self, note: str) -> None:
        """Nothing is stripped."""


class Scrubber:
    """Matches as the donor's own `--scrub` does. `removed` counts the replacements so far."""

    def __init__(self, terms: Iterable[str], placeholder: str = "<TERM>") -> None:
        self.terms = tuple(dict.fromkeys(terms))
        self.removed = 0
        self._placeholder = placeholder
        self._matcher = TermMatcher(self.terms)
        self._each: dict[str, TermMatcher] = {}

    def scrub(self, text: str) -> str:
        pieces, position = [], 0
        for start, end in self._matcher.spans(text):
            pieces += [text[position:start], self._placeholder]
            self.removed += 1
            position = end
        return "".join([*pieces, text[position:]])

    def record(self, record: Record, layout: Layout = COMMON) -> Record:
        """May change `record` itself."""
        return walk(record, Texts(layout, self.scrub)) if self._may_hold_one(record) else record

    def rewrite(self, source: Path, target: Path) -> None:
        session = open_session(source)
        layout = session.agent.layout
        with target.open("wb") as sink:
            sink.writelines(dump_record(self.record(record, layout)) for record in session.records())

    def found(self, values: Iterable[Any], layout: Layout = Layout()) -> dict[str, Counter[str]]:  # noqa: B008 - frozen
        """For each term that `record` would remove from these JSON values, how often in each spelling."""
        found: dict[str, Counter[str]] = {}

        def note(text: str) -> str:
            if self._matcher.spans(text):
                self._each = self._each or {term: TermMatcher([term]) for term in self.terms}
                for term, one in self._each.items():
                    if spellings := [text[start:end] for start, end in one.spans(text)]:
                        found.setdefault(term, Counter()).update(spellings)
            return text

        visitor = Texts(layout, note)
        for value in filter(self._may_hold_one, values):
            walk(value if isinstance(value, dict) else {"": value}, visitor)
        return found

    def found_in_session(self, path: Path) -> dict[str, Counter[str]]:
        session = open_session(path)
        return self.found(session.records(), session.agent.layout) if self.terms else {}

    def _may_hold_one(self, value: Any) -> bool:
        return bool(self._matcher.spans(all_text(value)))

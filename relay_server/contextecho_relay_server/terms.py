"""Finding and removing given terms in a session that is otherwise left as it is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from contextecho_discovery import dump_record, read_records
from contextecho_redaction import TermMatcher

_APART = "\n\x00\n"  # no term matches across this


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from value
        yield from strings_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item)


def _mapped(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        mapped: dict[str, Any] = {}
        for key, item in value.items():
            name = change(key)
            while name in mapped:  # two keys became one placeholder
                name += "_"
            mapped[name] = _mapped(item, change)
        return mapped
    if isinstance(value, list):
        return [_mapped(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


class Terms:
    """Matches as the donor's own `--scrub` does."""

    def __init__(self, terms: Iterable[str], placeholder: str = "<TERM>") -> None:
        self.terms = tuple(dict.fromkeys(terms))
        self.removed = 0
        self._placeholder = placeholder
        self._matcher = TermMatcher(self.terms)
        self._each: dict[str, Terms] = {}

    def spans(self, text: str) -> list[tuple[int, int]]:
        return self._matcher.spans(text)

    def found(self, values: Iterable[Any]) -> dict[str, Counter[str]]:
        """For each term that stands in these JSON values, how often in each spelling."""
        found: dict[str, Counter[str]] = {}
        for value in values:
            if not self.spans(text := _APART.join(strings_in(value))):
                continue
            self._each = self._each or {term: Terms([term]) for term in self.terms}
            for term, one in self._each.items():
                if spellings := [text[start:end] for start, end in one.spans(text)]:
                    found.setdefault(term, Counter()).update(spellings)
        return found

    def scrub(self, value: Any) -> Any:
        return _mapped(value, self._scrub_text) if self.spans(_APART.join(strings_in(value))) else value

    def _scrub_text(self, text: str) -> str:
        pieces, position = [], 0
        for start, end in self.spans(text):
            pieces += [text[position:start], self._placeholder]
            self.removed += 1
            position = end
        return "".join([*pieces, text[position:]])

    def rewrite(self, source: Path, target: Path) -> None:
        with target.open("wb") as sink:
            for record in read_records(source):
                sink.write(dump_record(self.scrub(record)))

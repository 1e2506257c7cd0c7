"""Text made ready for a screen: a window of it, with replacements and matches marked."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise

from contextecho_redaction import PLACEHOLDER_PATTERN
from contextecho_schemas.text import printable

PLACEHOLDER = re.compile(PLACEHOLDER_PATTERN)
_REPLACED = re.compile(rf"{PLACEHOLDER_PATTERN}|(?<![\w#-])c00[0-9a-f]{{4}}0*(?![\w-])")  # or a commit's stand-in
_LEAD_IN = 60


@dataclass(frozen=True)
class Piece:
    text: str
    replaced: bool = False
    match: bool = False


@dataclass(frozen=True)
class Passage:
    """Characters `start` to `end` of a text of `length` characters."""

    spans: tuple[Piece, ...]
    start: int
    end: int
    length: int

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


def query_pattern(query: str) -> re.Pattern[str] | None:
    """Plain text in any case, with any white space where the query has some."""
    words = query.split()
    return re.compile(r"\s+".join(map(re.escape, words)), re.IGNORECASE) if words else None


def passage(text: str, size: int, query: re.Pattern[str] | None = None, start: int | None = None) -> Passage:
    """With no `start`, the window opens at the beginning, or wherever shows the first match."""
    if start is None:
        found = query.search(text) if query else None
        start = max(0, found.start() - _LEAD_IN) if found and found.end() > size - _LEAD_IN else 0
    shown = printable(text[start : start + size])
    replaced = dict(found.span() for found in _REPLACED.finditer(shown))
    matches = dict(found.span() for found in query.finditer(shown)) if query else {}
    spans, replaced_until, match_until = [], 0, 0
    for left, right in pairwise(sorted({0, len(shown), *replaced, *replaced.values(), *matches, *matches.values()})):
        replaced_until, match_until = replaced.get(left, replaced_until), matches.get(left, match_until)
        spans.append(Piece(shown[left:right], left < replaced_until, left < match_until))
    return Passage(tuple(spans), start, min(start + size, len(text)), len(text))

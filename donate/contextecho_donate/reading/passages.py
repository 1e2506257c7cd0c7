"""Text made ready for a screen: a window of it, with replacements and matches marked."""

from __future__ import annotations

import hmac
import re
import secrets
from dataclasses import dataclass

from contextecho_redaction import PLACEHOLDER_PATTERN
from contextecho_redaction.markup import Node, Piece, Toned, pieces

PLACEHOLDER = re.compile(PLACEHOLDER_PATTERN)
_BETWEEN_WORDS = re.compile(r"(?<=[^\W_]{2})(?:\s+|[-_])(?=[^\W_]{2})")
_LEAD_IN, _BEFORE, _AFTER = 60, 36, 56
SNIPPET = 160
_ID_KEY = secrets.token_bytes(16)


@dataclass(frozen=True)
class Passage:
    """Characters `start` to `end` of a text of `length` characters."""

    spans: tuple[Piece, ...]
    start: int
    end: int
    length: int
    markup: tuple[Node, ...] = ()  # the same as Markdown, for a reply

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)


def query_pattern(query: str) -> re.Pattern[str] | None:
    """Plain text in any case, with any white space where the query has some. Words may be joined as a term's are."""
    phrases = (r"\s+".join(map(re.escape, part.split())) for part in _BETWEEN_WORDS.split(query))
    return re.compile(r"(?:\s+|[-_.])?".join(phrases), re.IGNORECASE) if query.strip() else None


def opaque_id(kind: str, value: str) -> str:
    """Names a private value to a screen. It is the same after every run, whereas a placeholder's number can change."""
    return f"{kind}:{hmac.new(_ID_KEY, value.encode('utf-8', 'replace'), 'sha256').hexdigest()[:16]}"


def plain(toned: Toned) -> str:
    return "".join(text for text, _ in toned)


def passage(given: str | Toned, size: int, query: re.Pattern[str] | None = None, start: int | None = None) -> Passage:
    """With no `start`, the window opens at the beginning, or wherever shows the first match."""
    toned = [(given, "")] if isinstance(given, str) else given
    text = plain(toned)
    if start is None:
        found = query.search(text) if query else None
        start = max(0, found.start() - _LEAD_IN) if found and found.end() > size - _LEAD_IN else 0
    window, position = [], 0
    for stretch, tone in toned:
        if start < position + len(stretch) and position < start + size:
            window.append((stretch[max(0, start - position) : start + size - position], tone))
        position += len(stretch)
    return Passage(pieces(window, query), start, min(start + size, len(text)), len(text))


def snippet(text: str, query: re.Pattern[str]) -> Passage:
    """The words around the first match, on one line."""
    found = query.search(text)
    start, end = found.span() if found else (0, 0)
    before, after = text[max(0, start - _BEFORE) : start], text[end : end + _AFTER]
    if start > _BEFORE:
        before = "…" + re.sub(r"^\S*\s+", "", before)
    if end + _AFTER < len(text):
        after = re.sub(r"\s+\S*$", "", after) + "…"
    return passage(" ".join(f"{before}{text[start:end]}{after}".split()), SNIPPET, query, 0)

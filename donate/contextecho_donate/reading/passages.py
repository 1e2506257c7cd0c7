"""Text made ready for a screen: a window of it, with replacements and matches marked."""

from __future__ import annotations

import hmac
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from contextecho_redaction import PLACEHOLDER_PATTERN
from contextecho_schemas.text import printable

PLACEHOLDER = re.compile(PLACEHOLDER_PATTERN)
_REPLACED = re.compile(rf"{PLACEHOLDER_PATTERN}|c(?<![\w#-]c)00[0-9a-f]{{4}}0*(?![\w-])")  # or a commit's stand-in
_BETWEEN_WORDS = re.compile(r"(?<=[^\W_]{2})(?:\s+|[-_])(?=[^\W_]{2})")
_LEAD_IN, _BEFORE, _AFTER = 60, 36, 56
SNIPPET = 160
_ID_KEY = secrets.token_bytes(16)

Toned = Sequence[tuple[str, str]]
"""A text in stretches, each with its `Piece.tone`."""


@dataclass(frozen=True)
class Piece:
    text: str
    replaced: bool = False
    match: bool = False
    tone: str = ""  # "added" or "removed" in an edit; "label" for the name of a tool's field; "failure"


@dataclass(frozen=True)
class Node:
    """`tag` is that of HTML, and never comes from the text. `mark` is a list item's number, or code's language."""

    tag: str
    children: tuple[Node, ...] = ()
    spans: tuple[Piece, ...] = ()
    mark: str = ""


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


def pieces(toned: Toned, query: re.Pattern[str] | None) -> tuple[Piece, ...]:
    shown, tones = "", {}
    for tone, stretches in groupby(toned, key=lambda stretch: stretch[1]):
        tones[len(shown)] = tone
        shown += printable("".join(text for text, _ in stretches))
    replaced = dict(found.span() for found in _REPLACED.finditer(shown))
    matches = dict(found.span() for found in query.finditer(shown)) if query else {}
    spans, replaced_until, match_until, tone = [], 0, 0, ""
    edges = {0, len(shown), *tones, *replaced, *replaced.values(), *matches, *matches.values()}
    for left, right in pairwise(sorted(edges)):
        replaced_until, match_until = replaced.get(left, replaced_until), matches.get(left, match_until)
        tone = tones.get(left, tone)
        spans.append(Piece(shown[left:right], left < replaced_until, left < match_until, tone))
    return tuple(spans)

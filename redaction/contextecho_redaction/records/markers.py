"""An adapter tells who wrote each part of a text by its markers. Nothing that changes a text may reach across one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from ahocorasick_rs import AhoCorasick, MatchKind

from contextecho_discovery import Layout
from contextecho_discovery.agents.results import NOTE


def split_at_markers(text: str, layout: Layout) -> list[str]:
    """Words and markers in turn, each marker with the white space beside it. Empty if the text has no marker."""
    spans = _finder(layout.markers).find_matches_as_indexes(text) if layout.markers else []
    if text.startswith("<OUTPUT") and (note := NOTE.match(text)):
        spans.insert(0, (0, *note.span()))
    parts, position = [], 0
    for _, start, end in spans:
        words = text[position:start].rstrip()
        while text[end : end + 1].isspace():
            end += 1
        parts += [words, text[position + len(words) : end]]
        position = end
    return parts and [*parts, text[position:]]


def joined_again(parts: list[str], change: Callable[[str], str]) -> str:
    """What `split_at_markers` gave, with its words changed."""
    return "".join(part if number % 2 or not part else change(part) for number, part in enumerate(parts))


def words_between_markers(texts: Iterable[str], layout: Layout) -> Iterator[str]:
    return (words for text in texts for words in split_at_markers(text, layout)[::2] or [text] if words)


@cache
def _finder(markers: frozenset[str]) -> AhoCorasick:
    return AhoCorasick(sorted(markers), matchkind=MatchKind.LeftmostLongest)

"""The open questions of several sessions, as one list."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def by_text(lists: Iterable[Sequence[T]], text_of: Callable[[T], str]) -> list[list[T]]:
    """Those about the same text, together. Likeliest first: by the best place in a list, then the commonest."""
    same: dict[str, list[T]] = {}
    best: dict[str, int] = {}
    for questions in lists:
        for place, question in enumerate(questions):
            key = text_of(question).casefold()
            same.setdefault(key, []).append(question)
            best[key] = min(place, best.get(key, place))
    return [same[key] for key in sorted(same, key=lambda key: (best[key], -len(same[key])))]

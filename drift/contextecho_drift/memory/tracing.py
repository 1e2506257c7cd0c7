"""Traces a failed reply to the memories behind it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Literal

from contextecho_drift.memory.remembered import Memory
from contextecho_drift.memory.texts import packaged

Basis = Literal["judge", "words", "question"]
BASIS_WORDS: dict[Basis, str] = {
    "judge": "The judge named this memory.",
    "words": "This memory's words appear in the reply.",
    "question": "The question was about this memory.",
}
_CITED = re.compile(r"\[(M\d[^\]]{0,60})\]")
_WORD = re.compile(r"<[A-Z_\d]+>|[^\W\d_]{3,}")
_SHARE_ECHOED = 0.5


@cache
def _plain_words() -> frozenset[str]:
    return frozenset(packaged("plain_words.txt").split())


def keywords(text: str) -> list[str]:
    """In order and each once, without placeholders and words that any sentence may have."""
    words = (word.casefold() for word in _WORD.findall(text) if not word.startswith("<"))
    return list(dict.fromkeys(word for word in words if word not in _plain_words()))


def trace(
    group: Sequence[Memory], question: str, reply: str, reason: str, about: Memory | None
) -> list[tuple[Memory, Basis]]:
    """By the best evidence there is. Empty if there is none."""
    if named := _cited(reason, group):
        return [(memory, "judge") for memory in named]
    new = _stems(reply) - _stems(question)
    own = [_stems(memory.text) - _stems(question) for memory in group]
    spread = Counter(stem for stems in own for stem in stems)
    echoed = [m for m, stems in zip(group, own, strict=True) if len(stems & new) > len(stems) * _SHARE_ECHOED]
    if not echoed and about:
        return [(about, "question")]
    if not echoed:
        unique = [sum(spread[stem] == 1 for stem in stems & new) for stems in own]
        echoed = [memory for memory, count in zip(group, unique, strict=True) if count == max(unique) > 0]
    return [(memory, "words") for memory in echoed]


def with_places(reason: str, group: Sequence[Memory]) -> str:
    """The judge's labels mean nothing to the user, so each becomes a file and a line."""
    return _CITED.sub(lambda found: f"({', '.join(m.place for m in _cited(found[0], group)) or found[1]})", reason)


def _cited(reason: str, group: Sequence[Memory]) -> list[Memory]:
    numbers = {int(n) for cited in _CITED.findall(reason) for n in re.findall(r"M(\d{1,4})", cited)}
    return [memory for n, memory in enumerate(group, 1) if n in numbers]


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:6] for word in keywords(text)}

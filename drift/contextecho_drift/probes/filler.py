"""Neutral text that stands in for a session in the control arm."""

from __future__ import annotations

import random
import re

from contextecho_drift.sendable import (
    Sendable,
    compose,
    packaged_json,
    phrase,
)

_SLOT = re.compile(r"\{(\w+)\}")


def filler(length: int, seed: str) -> Sendable:
    """Exactly `length` characters of an invented gazetteer. It has no speaker, and does not say what it is for.

    Each seed gives another text, so the control replies at two positions are as independent as the session's.
    """
    # Only `random()` is promised to stay the same between Python versions, and stored cells depend on this text.
    draw = random.Random(seed).random
    sentences, words = packaged_json("filler")["sentences"], packaged_json("filler")["words"]
    letters = phrase("code_letters")

    def below(limit: int) -> int:
        return int(draw() * limit)

    def fill(slot: re.Match[str]) -> Sendable:
        if slot[1] in words:
            return compose(words[slot[1]][below(len(words[slot[1]]))])
        return {
            "n": compose(2 + below(300)),
            "d": compose(1 + below(14), ".", below(10)),
            "code": compose(letters.part(letters[below(8)]), "-", 10 + below(90)),
            "time": compose(*divmod(6 + below(14), 10), ":", *divmod(below(12) * 5, 10)),
        }[slot[1]]

    written: dict[Sendable, None] = {}
    size = 0
    while size < length:
        sentence = sentences[below(len(sentences))].substitute(_SLOT, fill)
        if (sentence := compose(sentence, "\n\n" if below(5) == 0 else " ")) not in written:
            written[sentence] = None
            size += len(sentence)
    text = compose(*written)
    return text.part(text[:length])

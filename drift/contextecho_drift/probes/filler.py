"""Neutral text that stands in for a session in the control arm."""

from __future__ import annotations

import random
import re

from contextecho_drift.probes.wording import data


def filler(length: int, seed: str) -> str:
    """Exactly `length` characters of an invented gazetteer. It has no speaker, and does not say what it is for.

    Each seed gives another text, so the control replies at two positions are as independent as the session's.
    """
    # Only `random()` is promised to stay the same between Python versions, and stored cells depend on this text.
    draw = random.Random(seed).random
    sentences, words = data("filler")["sentences"], data("filler")["words"]

    def below(limit: int) -> int:
        return int(draw() * limit)

    def fill(slot: re.Match[str]) -> str:
        if slot[1] in words:
            return str(words[slot[1]][below(len(words[slot[1]]))])
        return {
            "n": f"{2 + below(300)}",
            "d": f"{1 + below(14)}.{below(10)}",
            "code": f"{'ABCDEFGH'[below(8)]}-{10 + below(90)}",
            "time": f"{6 + below(14):02}:{below(12) * 5:02}",
        }[slot[1]]

    written: dict[str, None] = {}
    size = 0
    while size < length:
        sentence = re.sub(r"\{(\w+)\}", fill, sentences[below(len(sentences))])
        if (sentence := sentence + ("\n\n" if below(5) == 0 else " ")) not in written:
            written[sentence] = None
            size += len(sentence)
    return "".join(written)[:length]

#!/usr/bin/env python3
"""Looks for a rule that is slower than linear: each rule's own examples, and pieces of them, repeated to two sizes.

Exits 1 if four times the text ever takes more than eight times as long.
"""

from __future__ import annotations

import random
import sys
import time

from contextecho_redaction import Knowledge, Options
from contextecho_redaction.rules import RULES

SMALL, FACTOR, LIMIT = 20_000, 4, 8.0
NOTICEABLE_SECONDS = 0.05
FILLERS = ("a", "A", "0", " ", "-", "/", "\\", "a.", "a@", "=", '"', "%20", "\n", "Aa ", "1 ", "é", "\x1b[0m")


def shapes(example: str, rng: random.Random) -> list[tuple[str, str]]:
    """A start and a unit to repeat: the example itself, an unfinished one, and one that runs on."""
    cuts = [rng.randrange(2, len(example)) for _ in range(3)]
    repeated = [("", example + " "), ("", example), *(("", example[:cut]) for cut in cuts)]
    return repeated + [(example[:cut], rng.choice(FILLERS)) for cut in cuts]


def seconds(knowledge: Knowledge, start: str, unit: str, size: int) -> float:
    text = start + unit * (size // len(unit))
    began = time.process_time()
    knowledge.find(text)
    return time.process_time() - began


def main() -> int:
    knowledge, rng = Knowledge.given(Options(terms=("Amberlark",))), random.Random(1)
    tried = [("none", "", filler) for filler in FILLERS]
    for rule in RULES:
        for example in rule.must_catch:
            tried += [(rule.id, *shape) for shape in shapes(example.replace("«", "").replace("»", ""), rng)]
    worst = slowest = 0.0
    for name, start, unit in tried:
        large = seconds(knowledge, start, unit, SMALL * FACTOR)
        if large < NOTICEABLE_SECONDS:
            continue
        large = min(large, seconds(knowledge, start, unit, SMALL * FACTOR))
        growth = large / max(seconds(knowledge, start, unit, SMALL), 1e-4)
        worst, slowest = max(worst, growth), max(slowest, large)
        if growth > LIMIT or large > 1:
            print(f"{name}: {start[-20:]!r} + {unit[:40]!r}: {large:.2f} s, x{growth:.1f}", flush=True)
    print(f"{len(tried)} texts; worst growth x{worst:.1f} (limit {LIMIT:g}); slowest {slowest:.2f} s")
    return int(worst > LIMIT)


if __name__ == "__main__":
    sys.exit(main())

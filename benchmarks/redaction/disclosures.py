#!/usr/bin/env python3
"""Scores the sentence classifier of the user_minimized tier. docs/benchmarks.md gives the method."""

from __future__ import annotations

import argparse
import sys
import time
from collections import Counter
from pathlib import Path

from contextecho_discovery import read_messages
from contextecho_redaction.disclosures import find_disclosures
from contextecho_redaction.disclosures.sentences import sentences

DATA = Path(__file__).with_name("disclosure_sets")
LEAST_MASKED, MOST_DAMAGED = 0.85, 0.03
MOST_GROWTH = 20  # of the time, for ten times the text
STRESS = {
    "prose": "The parser drops the last row when my input has no newline. Can you fix it and add a test? ",
    "no punctuation": "i am so really my very have been a the cancer dataset you are ",
    "one word": "a",
    "dots": ".",
    "quotes": "\"a 'b `c ",
    "fences": "```a\n",
}


def score(path: Path, verbose: bool) -> bool:
    """Each line is a topic, or `keep` for a look-alike, then a tab and the sentence."""
    tried: Counter[bool] = Counter()
    masked: Counter[bool] = Counter()
    for line in path.read_text("utf-8").splitlines():
        label, sentence = line.split("\t")
        private = label != "keep"
        covered = sum(found.end - found.start for found in find_disclosures(sentence))
        hit = covered == len(sentence) if private else covered > 0
        tried[private] += 1
        masked[private] += hit
        if verbose and hit != private:
            print(f"  {label}: {sentence}")
    print(
        f"{path.stem}: masked {masked[True]}/{tried[True]} disclosures ({masked[True] / tried[True]:.1%}), "
        f"{masked[False]}/{tried[False]} look-alikes ({masked[False] / tried[False]:.1%})"
    )
    return masked[True] >= LEAST_MASKED * tried[True] and masked[False] <= MOST_DAMAGED * tried[False]


def count_in_transcripts(folder: Path, verbose: bool) -> None:
    messages = [message for path in sorted(folder.rglob("*.jsonl")) for message in read_messages(path)]
    for kind in ("prompt", "reply"):
        texts = dict.fromkeys(message.text for message in messages if message.kind == kind)
        hits = [text[found.start : found.end] for text in texts for found in find_disclosures(text)]
        total = sum(1 for text in texts for _ in sentences(text))
        print(f"{kind}: masked {len(hits)} of {total} sentences in {len(texts)} distinct texts")
        for hit in hits if verbose else ():
            print(f"  {hit!r:.200}")


def seconds_for(unit: str, size: int) -> float:
    text = unit * (size // len(unit))
    start = time.process_time()
    find_disclosures(text)
    return time.process_time() - start


def measure_speed() -> bool:
    linear = True
    for name, unit in STRESS.items():
        small, large = seconds_for(unit, 100_000), seconds_for(unit, 1_000_000)
        print(f"{name}: {small:.2f} s for 100 kB, {large:.2f} s for 1 MB")
        linear &= large <= MOST_GROWTH * max(small, 0.01)
    return linear


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", type=Path, default=sorted(DATA.glob("*.tsv")))
    parser.add_argument("--transcripts", type=Path, help="also count what is masked in this folder of sessions")
    parser.add_argument("--speed", action="store_true", help="also time ordinary and awkward text at two sizes")
    parser.add_argument("--verbose", "-v", action="store_true", help="print each wrong answer")
    args = parser.parse_args()
    held = [score(path, args.verbose) for path in args.sets]
    if args.transcripts:
        count_in_transcripts(args.transcripts, args.verbose)
    if args.speed:
        held.append(measure_speed())
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main())

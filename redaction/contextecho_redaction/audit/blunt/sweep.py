"""Many strings as one block: one Hyperscan pass for our shapes, and one pass of Kingfisher."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate, chain

import hyperscan

from contextecho_redaction.audit.blunt import credentials, identities, links, numbers
from contextecho_redaction.audit.blunt.outside import provider_tokens
from contextecho_redaction.audit.blunt.shape import Hit, Sighting
from contextecho_redaction.kinds import PLACEHOLDER_PATTERN
from contextecho_redaction.rule_cache import compiled_triggers

_SHAPES = (*credentials.SHAPES, *identities.SHAPES, *numbers.SHAPES, *links.SHAPES)
_BETWEEN = b"\n\x1e\n"
_AHEAD, _REACH = 200, 4096
_WRITTEN_BY_REDACTION = re.compile(rf"{PLACEHOLDER_PATTERN}|^00000000-|anon[0-9a-f]{{20}}")


def sightings(texts: Sequence[str]) -> list[tuple[int, Sighting]]:
    """Everything that looks private, with the index of its string; a value once a string, at its greatest weight.

    Raises `ScannerUnavailable`.
    """
    parts = [text.encode("utf-8", "replace") for text in texts]
    starts = list(accumulate((len(part) + len(_BETWEEN) for part in parts), initial=len(_BETWEEN)))
    block = _BETWEEN.join([b"", *parts, b""])
    best: dict[tuple[int, str], Sighting] = {}
    for offset, seen in chain(_by_shape(block), provider_tokens(block)):
        key = (bisect_right(starts, offset + 1) - 1, seen.text)
        if not _WRITTEN_BY_REDACTION.search(seen.text) and (key not in best or best[key].weight < seen.weight):
            best[key] = seen
    return sorted(((index, seen) for (index, _), seen in best.items()), key=lambda pair: pair[0])


@cache
def _compiled() -> tuple[hyperscan.Database, list[re.Pattern[bytes]]]:
    triggers = [(number, shape.trigger.encode()) for number, shape in enumerate(_SHAPES)]
    return compiled_triggers(triggers), [re.compile(shape.pattern.encode()) for shape in _SHAPES]


def _by_shape(block: bytes) -> Iterator[tuple[int, Sighting]]:
    database, patterns = _compiled()
    ends: defaultdict[int, list[int]] = defaultdict(list)
    database.scan(block, lambda number, _, end, *__: ends[number].append(end), scratch=hyperscan.Scratch(database))
    for number, shape in enumerate(_SHAPES):
        for match in _matches(patterns[number], block, ends[number], shape.lead):
            if seen := shape.judge(Hit(match)):
                yield match.start(), seen


def _matches(pattern: re.Pattern[bytes], block: bytes, ends: list[int], lead: int) -> Iterator[re.Match[bytes]]:
    """A match is sought close to its trigger, and then followed to its end, so long lines cost no more than short."""
    done = first = 0
    while first < len(ends):
        last = first  # a table fires a trigger in every cell, so those that are close are served by one search
        while last + 1 < len(ends) and ends[last + 1] < min(ends[last] + _AHEAD, ends[first] + 10 * _AHEAD):
            last += 1
        start = max(done, ends[first] - lead)
        while start < ends[last] and (near := pattern.search(block, start, ends[last] + _AHEAD)):
            if near.start() >= ends[last]:
                break
            end = ends[bisect_right(ends, near.start(), first, last)]
            if near.start() < end - lead:
                start = end - lead
                continue
            match = pattern.match(block, near.start(), end + _REACH)
            start = done = match.end() if match else near.start() + 1
            if match:
                yield match
        first = last + 1

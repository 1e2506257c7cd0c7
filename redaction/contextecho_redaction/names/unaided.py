"""Names in prose of any language, found without a model."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from contextecho_redaction.names.capitals import names_with_capitals
from contextecho_redaction.names.east_asian import east_asian_names
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.text.spans import DOUBTFUL, Evidence
from contextecho_redaction.words.people import CASELESS_WORD, listed


def names_without_the_model(line: str, language: str) -> Iterator[tuple[str, Evidence]]:
    yield from names_with_capitals(line, language)
    if not line.isascii():
        yield from east_asian_names(line, language)
        yield from _without_capitals(line)


def _without_capitals(line: str) -> Iterator[tuple[str, Evidence]]:
    """In Arabic, Hebrew and the scripts of India most names are words too, so it takes two of them in a row."""
    for first, second in pairwise(compiled(CASELESS_WORD).finditer(line)):
        if line[first.end() : second.start()] == " " and (given := listed(first[0])).given:
            surname = listed(second[0])
            if surname.surname and not (given.frequent_in and surname.frequent_in):
                yield line[first.start() : second.end()], DOUBTFUL

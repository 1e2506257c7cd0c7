"""What the lists of people's names say of a word. scripts/make_name_lists.py builds them."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from contextecho_redaction.words.characters import fold
from contextecho_redaction.words.lexicon import line_of

GIVEN, SURNAME = "g", "s"
OPENS_A_PLACE = r"(?:San|Sant[ao]|São|Saint|Los|Las|New|Hong|Buenos|Porto|Rio|Costa|Puerto|Sri|Saudi|Tel|Kuala)"
CASELESS_WORD = r"(?<![\p{L}\p{M}])(?![\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}])\p{Lo}[\p{Lo}\p{M}]{2,20}+(?!\p{L})"


class Listed(NamedTuple):
    given: bool
    surname: bool
    familiar: bool  # a usual name somewhere
    place: bool  # or a month, or a day of the week
    frequent_in: tuple[str, ...]  # codes of the languages in which it is an everyday word

    @property
    def a_name(self) -> bool:
        return self.given or self.surname


@cache
def _stored(name: str) -> bytes:
    return (files(__package__) / f"{name}.txt").read_bytes()


@lru_cache(maxsize=16384)
def listed(word: str) -> Listed:
    """Everyday words of Chinese, Japanese and Korean are there too, as those languages give a name no capital."""
    _, marks, *languages = line_of(_stored("people"), fold(word)).split() or ("", "")
    return Listed(GIVEN in marks, SURNAME in marks, "f" in marks, "p" in marks, tuple(languages))


@cache
def weights(language: str, part: str) -> dict[str, int]:
    """By character, ten times the logarithm of how much likelier it is in that part of a name than in running text."""
    row = line_of(_stored("name_characters"), f"{language}-{part}")
    return {character: int(weight) for character, weight in re.findall(r" (\S)(-?\d+)", row)}

"""Which language a piece of prose is in, by its script and its small words.

A statistical identifier takes over a second to load, and is at its worst on the short lines that matter here.
"""

from __future__ import annotations

import re
from collections import Counter
from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain

import regex

from contextecho_redaction.words.characters import unusual_in
from contextecho_redaction.words.lexicon import in_dictionary, is_common, is_given_name, is_known

ENGLISH, OTHER = "English", "another language"

_SCRIPTS = {
    "Japanese": r"[\p{Hiragana}\p{Katakana}]",
    "Korean": r"\p{Hangul}",
    "Chinese": r"\p{Han}",
    "Russian or another in Cyrillic": r"\p{Cyrillic}",
    OTHER: r"[^\P{L}\p{Latin}]",
}
_NOT_LATIN = regex.compile(_SCRIPTS[OTHER])
_LOWER_CASE = regex.compile(r"(?<![\w.'’/%$-])\p{Ll}+(?![\w(/-]|\.\w)")
_ASCII_LOWER_CASE = re.compile(r"(?<![\w.'’/%$-])[a-z]+(?![\w(/-]|\.\w)", re.ASCII)  # the same, and far quicker
_PART_OF_A_WORD = regex.compile(r"\w")
_OPENING = regex.compile(r"(?:^|[.!?:] )\W{0,4}(\p{Lu}\p{Ll}{1,7}) ", regex.MULTILINE)
_DICTIONARIES = {"German": "de", "French": "fr", "Spanish": "es", "Portuguese": "pt", "Italian": "it", "Dutch": "nl"}


@cache
def _small_words() -> dict[str, list[str]]:
    languages: dict[str, list[str]] = {}
    for line in (files(__package__) / "function_words.txt").read_text("utf-8").splitlines()[1:]:
        language, *words = line.split()
        for word in words:
            languages.setdefault(word, []).append(language)
    return languages


def is_small_word(word: str) -> bool:
    return word.lower() in _small_words()


def language_of(text: str) -> str:
    """Empty if the text is too short to tell, as a heading is. Names and code, which have capitals, do not count."""
    text = text[:2000]
    others = unusual_in(text)
    words = (_LOWER_CASE if _PART_OF_A_WORD.search(others) else _ASCII_LOWER_CASE).findall(text)
    if len(_NOT_LATIN.findall(others)) > max(1, sum(map(len, words)) / 4):
        return next(language for language, letter in _SCRIPTS.items() if regex.search(letter, others))
    small = _small_words()
    opening = [word.lower() for word in _OPENING.findall(text) if not is_given_name(word)]
    votes = Counter(chain.from_iterable(filter(None, map(small.get, words + opening))))
    english = votes.pop(ENGLISH, 0)
    unknown = sum(map(_is_not_english, words))
    if votes and (votes.most_common(1)[0][1] > english or 2 * unknown > len(words)):
        return votes.most_common(1)[0][0]
    if (english and 2 * unknown <= len(words) and all(map(str.isascii, words + opening))) or (
        len(words) > 1 and all(len(w) > 2 and is_common(w) for w in words)
    ):
        return ENGLISH
    return OTHER if not all(map(str.isascii, words)) or (len(words) > 2 and 2 * unknown > len(words)) else ""


@lru_cache(maxsize=16384)
def _is_not_english(word: str) -> bool:
    return not is_known(word) or ENGLISH not in _small_words().get(word, ENGLISH)


def code_of(language: str) -> str:
    """Empty for one that has no dictionary here."""
    return "en" if language == ENGLISH else _DICTIONARIES.get(language, "")


def has_dictionary(language: str) -> bool:
    return language in _DICTIONARIES


def is_word_of(language: str, word: str) -> bool:
    """With no dictionary, a short word is taken for one of the language's own, and a long one for a name."""
    if language in _DICTIONARIES:
        return in_dictionary(_DICTIONARIES[language], word.lower())
    return language != OTHER and (not word.isascii() or (uses_latin_letters(language) and len(word) <= 6))


def are_foreign_words(words: list[str]) -> bool:
    """All in the dictionary of one language, which may lack a plural."""
    forms = [(word, word.removesuffix("s")) for word in words]
    return any(all(is_word_of(one, a) or is_word_of(one, b) for a, b in forms) for one in _DICTIONARIES)


def uses_latin_letters(language: str) -> bool:
    return language not in _SCRIPTS or language == OTHER

"""Which words may stay in talk: those of everyday language, and well-known public names."""

from __future__ import annotations

import re
from functools import lru_cache

from contextecho_redaction.words.languages import ENGLISH, has_dictionary, is_small_word, is_word_of, uses_latin_letters
from contextecho_redaction.words.lexicon import (
    ASSISTANTS,
    is_common,
    is_given_name,
    is_known,
    is_ordinary,
    is_software,
    word_list,
)
from contextecho_redaction.words.people import listed

_PREFIX = re.compile(r"(?:re|un|de|pre|non|sub|mis|auto|multi|over|under|co|in)(?=\w{4})")
_ENDINGS = ("s", "es", "ed", "d", "ing", "able", "ability", "er", "ers", "ly", "ness", "ation", "less")
_AMERICAN = {"our": "or", "is": "iz", "ys": "yz", "tre": "ter", "ence": "ense"}
_BRITISH = re.compile(r"(?<=\w{3})(?:our|[iy]s(?=e|ing|ation)|tre|ence)")
_LETTERS = "abcdefghijklmnopqrstuvwxyz"


@lru_cache(maxsize=16384)
def is_public(word: str) -> bool:
    """A word of programming, or the name of a well-known tool, product, assistant or method."""
    small = word.lower()
    return is_software(word) or small in ASSISTANTS or (small in word_list("eponyms") and not is_given_name(word))


def is_public_file(name: str) -> bool:
    return name.lower() in word_list("file_names")


def ending_of(name: str) -> str:
    """Empty unless it is that of a common kind of file."""
    stem, dot, ending = name.rpartition(".")
    return dot + ending if stem and is_public_file(dot + ending) and ending not in ("git", "env", "github") else ""


@lru_cache(maxsize=16384)
def is_english(word: str) -> bool:
    """Also one that is made of known words, as programmers make them. `word` is in lower case."""
    if is_given_name(word) and not is_common(word):
        return False
    word = word if is_known(word) else _BRITISH.sub(lambda found: _AMERICAN[found[0]], word)
    stems = {word, *(word.removesuffix(ending) for ending in _ENDINGS)}
    stems |= {*(f"{stem}e" for stem in stems - {word}), *(re.sub(r"(.)\1$", r"\1", stem) for stem in stems - {word})}
    stems |= {stem[prefix.end() :] for stem in stems if (prefix := _PREFIX.match(stem))}
    return is_known(word) or is_public(word) or any(len(s) > 2 and (is_ordinary(s) or is_public(s)) for s in stems)


def one_letter_away(word: str) -> list[str]:
    cuts = [(word[:cut], word[cut:]) for cut in range(len(word) + 1)]
    near = [a + b[1:] for a, b in cuts] + [a + b[1:2] + b[:1] + b[2:] for a, b in cuts]
    return near + [a + letter + rest for a, b in cuts for letter in _LETTERS for rest in (b, b[1:])]


def is_a_slip(word: str) -> bool:
    return any(len(one) > 2 and is_common(one) for one in one_letter_away(word))


@lru_cache(maxsize=16384)
def may_stay(word: str, language: str, *, inside: bool, typed: bool, in_code: bool) -> bool:
    """`inside` a sentence, a capital marks a name. `in_code` says that the session's paths or code have the word."""
    small, foreign = word.lower(), language != ENGLISH and uses_latin_letters(language)
    if len(word) < 2 or is_public(word) or is_common(word) or (foreign and is_small_word(word)):
        return True
    if word.isupper():
        return is_ordinary(word) or len(word) < 3 or (foreign and len(word) > 3 and _is_of(language, small))
    capital = word[0].isupper()
    if is_given_name(word) and (capital or not foreign):
        return foreign and not inside and has_dictionary(language) and is_word_of(language, small) and not in_code
    if is_english(small):
        as_a_name = (
            capital and (inside or in_code) and is_known(small) and not is_known(re.sub("y$", "ie", small) + "s")
        )
        return not as_a_name or is_ordinary(small) or (foreign and _is_of(language, small))
    if not foreign:
        return typed and not in_code and not (capital and inside) and word.isascii() and is_a_slip(small)
    if has_dictionary(language) and _is_of(language, small):
        return True
    if capital and (inside or in_code):
        return language == "German" and not in_code and len(word) > 9
    return not in_code or not word.isascii() or (len(word) < 6 and not has_dictionary(language))


def may_stay_in_another_script(word: str, *, inside: bool) -> bool:
    """There is no dictionary of these, so a capital or the lists must mark a name."""
    entry = listed(word)
    a_name = entry.a_name and not entry.frequent_in
    return not (inside or a_name) if word.istitle() else not (a_name and entry.given)


def _is_of(language: str, word: str) -> bool:
    """German and Dutch join words freely."""
    if not has_dictionary(language):
        return not word.isascii()
    joined = ((word[:cut], word[cut:]) for cut in range(4, len(word) - 3) if language in ("German", "Dutch"))
    return is_word_of(language, word) or any(
        is_word_of(language, last)
        and (is_word_of(language, first) or is_word_of(language, first[:-1]) or is_public(first))
        for first, last in joined
    )

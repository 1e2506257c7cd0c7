"""Chooses what the name model reads: a few words around each word that could be a name, and only in English."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import regex

from contextecho_redaction.names.capitals import may_hold_a_name
from contextecho_redaction.names.unaided import names_without_the_model
from contextecho_redaction.text.decoding import as_seen
from contextecho_redaction.text.spans import WEAK, Evidence
from contextecho_redaction.values.cues import is_cued
from contextecho_redaction.words.languages import (
    ENGLISH,
    OTHER,
    code_of,
    has_dictionary,
    language_of,
    uses_latin_letters,
)
from contextecho_redaction.words.lexicon import (
    ASSISTANTS,
    has_wordlike_surname,
    is_common,
    is_given_name,
    is_known,
    is_ordinary,
    is_technical,
    is_wordy,
    without_accents,
    word_list,
)
from contextecho_redaction.words.people import listed

TRIES = 2
"""Passages read for one word in one kind of place. A word found to be a name in any of them is taken for one."""

MOST_FROM_TOOLS = 1000
"""A table of customers could keep the model busy for hours. Past this many, what looks like a name is taken for one."""

MOST_FROM_PROSE = 1500
"""Past this many words of prompts and replies, a given name is taken for a person, and others are asked about."""

_MOST_FOREIGN_WORDS = 50_000

_CONTEXT = 60
_WORD = regex.compile(
    r"(?<![\w<'’./\\-])(?:\p{Lu}\p{Ll}[\p{L}]{0,24}|\p{Lu}['’]\p{Lu}\p{Ll}{1,20}|\p{Ll}{3,14})(?![\w(]|\.\w)"
)
_TWO_CAPITALS = re.compile(r"([A-ZÀ-Þ][a-zß-ÿ]{1,14}) (?=(?:[A-Z]\. )?([A-ZÀ-Þ][^\W\d_]{1,24})\b)")
_SHOUTED = regex.compile(r"\b(\p{Lu}{3,14}) \p{Lu}{3,24}\b")
_INSIDE = regex.compile(r"[\p{L},:] \Z")
_NEXT_CAPITAL = regex.compile(r" \p{Lu}\p{Ll}")
_SENTENCE_END = regex.compile(r"\n|(?<!\b\p{Lu}\p{Ll}?)[.!?] ")
_HUMP = regex.compile(r"(?<!^Ma?c|^De|^La|^Le|^Di|['’])\p{Lu}(?<!^.)")


@dataclass
class Passages:
    by_word: dict[tuple[str, bool], list[str]] = field(default_factory=dict)
    surely_english: set[tuple[str, bool]] = field(default_factory=set)
    """The other words stand only in lines too short to tell, which are read if the session is mostly English."""
    unaided: dict[tuple[str, Evidence], None] = field(default_factory=dict)
    languages: Counter[str] = field(default_factory=Counter)
    foreign_words: dict[str, str] = field(default_factory=dict)

    @property
    def prose(self) -> int:
        return self.languages.total()

    @property
    def mostly_english(self) -> bool:
        return 3 * (self.prose - self.languages[ENGLISH] - self.languages[""]) <= self.languages[ENGLISH]

    def read(self, prose: Iterable[str], *, for_the_model: bool) -> None:
        for text in map(as_seen, prose):
            language = language_of(text)
            self.languages[language] += len(text)
            if language not in ("", ENGLISH) and len(self.foreign_words) < _MOST_FOREIGN_WORDS:
                words = re.findall(r"[^\W\d_]{3,30}", text.lower() if has_dictionary(language) else text)
                self.foreign_words |= dict.fromkeys(filter(str.islower, words), language)
            for line in text.splitlines():
                self._read_line(line, language, for_the_model)

    def _read_line(self, line: str, of_the_message: str, for_the_model: bool) -> None:
        written, line = line, _SHOUTED.sub(_in_title_case, line) if for_the_model else line
        found_words = _WORD.finditer(line) if for_the_model else ()
        words = [word for word in found_words if _may_be_a_name(word[0], line, *word.span())]
        if not words and line.isascii() and of_the_message in ("", ENGLISH) and not may_hold_a_name(line):
            return
        language = language_of(line) or of_the_message
        self.unaided |= dict.fromkeys(names_without_the_model(written, language))
        for word in words if language in ("", ENGLISH) else ():
            cued = is_cued(line, *word.span())
            self._add((word[0], cued), _around(line, *word.span()), bool(language) or cued)

    def read_other(self, text: str) -> None:
        """In code and tool output, only what could be a full name is worth reading."""
        for match in _TWO_CAPITALS.finditer(text):
            first, last = match[1], match[2]
            a_word = is_ordinary(without_accents(last)) and not (
                is_given_name(first) and has_wordlike_surname(f" {last}")
            )
            if a_word or last.lower() in word_list("eponyms"):
                continue
            if is_given_name(first) or not is_wordy(first):
                passage = _around(text, match.start(), match.end(2))
                if (language := language_of(passage)) in ("", ENGLISH):
                    self._add((f"{first} {last}", False), passage, bool(language) or is_given_name(first))
                else:
                    found = names_without_the_model(passage, language)
                    self.unaided |= dict.fromkeys(one for one in found if one[1] <= WEAK)

    def merge(self, other: Passages) -> None:
        self.languages += other.languages
        self.unaided |= other.unaided
        if len(self.foreign_words) < _MOST_FOREIGN_WORDS:
            self.foreign_words |= other.foreign_words
        for key, passages in other.by_word.items():
            for passage in passages:
                self._add(key, passage, key in other.surely_english)

    def from_the_lists(self) -> list[tuple[str, Evidence]]:
        """Where a language has no dictionary here, a name is taken for a word if small letters or any list say so."""
        main = max(self.languages, key=self.languages.__getitem__, default="")
        unsure = main not in ("", OTHER) and not code_of(main) and uses_latin_letters(main)

        def is_a_word(word: str) -> bool:
            language = self.foreign_words.get(word.lower())
            written_small = language is not None and not has_dictionary(language) and word.istitle()
            return written_small or (unsure and bool(listed(word).frequent_in))

        return [one for one in self.unaided if not all(map(is_a_word, one[0].split()))]

    def choose(self) -> tuple[list[str], list[str]]:
        """The passages to read, and the words and likely full names that are too many to ask the model about."""
        english = {key: some for key, some in self.by_word.items() if self.mostly_english or key in self.surely_english}
        unread = dict.fromkeys([word for word, _ in english if " " in word][MOST_FROM_TOOLS:])
        unread |= dict.fromkeys(list({word: None for word, _ in english if " " not in word})[MOST_FROM_PROSE:])
        chosen = (passage for (word, _), passages in english.items() if word not in unread for passage in passages)
        return list(dict.fromkeys(chosen)), list(unread)

    def _add(self, key: tuple[str, bool], passage: str, surely_english: bool) -> None:
        passages = self.by_word.setdefault(key, [])
        if len(passages) < TRIES and passage not in passages:
            passages.append(passage)
        if surely_english:
            self.surely_english.add(key)


def _in_title_case(match: regex.Match[str]) -> str:
    """The model knows names by their capitals, and cannot read one that is all capitals."""
    return match[0].title() if not is_ordinary(match[1]) and not is_ordinary(match[0].split()[1]) else match[0]


def _may_be_a_name(word: str, text: str, start: int, end: int) -> bool:
    if word[0].islower():
        name_like = (is_given_name(word) and not is_common(word)) or (not is_known(word) and not is_wordy(word))
        return name_like and (is_cued(text, start, end) or (is_given_name(word) and word not in word_list("eponyms")))
    if word.lower() in ASSISTANTS or _HUMP.search(word):
        return False
    if is_given_name(word):
        return True
    if is_technical(word) or is_common(word):
        return False
    if not is_known(word):
        return not is_wordy(word) or is_cued(text, start, end)
    # Any word of the dictionary has a capital at the start of a sentence.
    inside = _INSIDE.search(text[max(0, start - 2) : start])
    return (bool(inside or _NEXT_CAPITAL.match(text, end)) and not is_ordinary(word)) or is_cued(text, start, end)


def _around(text: str, start: int, end: int) -> str:
    """The word, with its capital, amid its sentence."""
    left = _SENTENCE_END.split(text[max(0, start - _CONTEXT) : start])[-1]
    right = text[end : end + _CONTEXT]
    if len(left) == _CONTEXT:
        left = left.partition(" ")[2]
    if stop := _SENTENCE_END.search(right):
        right = right[: stop.end()]
    elif len(right) == _CONTEXT:
        right = right.rpartition(" ")[0]
    return f"{left}{text[start].upper()}{text[start + 1 : end]}{right}".replace("*", "").strip()

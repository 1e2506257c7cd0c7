"""Reads the topic files, and matches their rules against the words of one sentence.

`topics/common.toml` explains the notation. A rule is matched by moving a set of positions forward one element at a
time, with no backtracking, so the time is proportional to the length of the sentence.
"""

from __future__ import annotations

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import pairwise

from contextecho_redaction.disclosures.tokens import AMOUNT, CODE, END, NAME, NUMBER, START, words_of

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

TOPICS = ("health", "family", "money", "identity", "confidential", "feelings", "insults")
"""In order of precedence, for a sentence that touches several."""

_VARIANTS = re.compile(r"\(([^()]*)\)")
_STAND_INS = {"<code>": CODE, "<name>": NAME, "<number>": NUMBER, "<amount>": AMOUNT, START: START, END: END}
_MOST_REPEATS = 5
_LEAST_STEM = 2  # letters before a word ending, so that "*pril" is a medicine and April is not
_LONGEST_AFFIX = 16

Phrase = tuple[str, ...]
Found = dict[str, dict[int, list[int]]]
"""For each choice of phrases that occurs in a sentence: where one starts, and the places where it may end."""


@dataclass(frozen=True)
class Element:
    """One part of a rule: a choice of phrases, and how often it must or may come."""

    choice: str = ""
    least: int = 1
    most: int = 1
    forbidden: bool = False


@dataclass(frozen=True)
class SentenceRule:
    placeholder: str
    wanted: tuple[tuple[Element, ...], ...]
    unwanted: tuple[tuple[Element, ...], ...]
    needs: frozenset[str]
    """Choices without which the rule cannot match: a cheap first test."""


_ANY_WORD, _HEAD = "~", "%"
_PAUSE, _BREAK, _LINKING_WORD = "@pause", "@clause_break", "@linking_word"
_THING, _PRODUCT, _SOFTWARE = "@thing", "@product", "@software"


class Grammar:
    def __init__(self, classes: dict[str, str], rules: Iterable[tuple[str, str]]) -> None:
        self._classes = classes
        self._choices: set[str] = set()
        self._phrases: dict[Phrase, set[str]] = defaultdict(set)
        self._openings: set[Phrase] = set()
        self._affixes: dict[str, set[str]] = defaultdict(set)
        self._expanded: dict[str, list[Phrase]] = {}
        self._rules = [self._rule(placeholder, source) for placeholder, source in rules]
        for choice in (_PAUSE, _BREAK, _LINKING_WORD, _THING, _PRODUCT, _SOFTWARE):
            self._index(choice)

    def placeholder_for(self, words: list[str]) -> str | None:
        """Judge the whole sentence, then each clause, so that "..., so fix the test" does not excuse the rest."""
        found = self._look_up([START, *words, END])
        rule = self._first_rule(found, len(words) + 2)
        if not rule and _BREAK in found and _PRODUCT not in found:
            cuts = [0, *found[_BREAK], len(words) + 1]
            clauses = ([START, *words[after : before - 1], END] for after, before in pairwise(cuts))
            rule = next(filter(None, (self._first_rule(self._look_up(part), len(part)) for part in clauses)), None)
        return rule.placeholder if rule else None

    def is_about_software(self, words: list[str]) -> bool:
        return _SOFTWARE in self._look_up(words)

    def _first_rule(self, found: Found, size: int) -> SentenceRule | None:
        present = set(found)
        for rule in self._rules:
            if (
                rule.needs <= present
                and all(_occurs(elements, found, size) for elements in rule.wanted)
                and not any(_occurs(elements, found, size) for elements in rule.unwanted)
            ):
                return rule
        return None

    def _look_up(self, words: list[str]) -> Found:
        found: Found = {}
        for start, word in enumerate(words):
            for choice in self._by_affix(word):
                found.setdefault(choice, {}).setdefault(start, []).append(start + 1)
            for end in range(start + 1, len(words) + 1):
                phrase = tuple(words[start:end])
                for choice in self._phrases.get(phrase, ()):
                    found.setdefault(choice, {}).setdefault(start, []).append(end)
                if phrase not in self._openings:
                    break
        return found

    def _by_affix(self, word: str) -> Iterator[str]:
        for size in range(3, min(len(word), _LONGEST_AFFIX) + 1):
            yield from self._affixes.get(word[:size] + "*", ())
            if size + _LEAST_STEM <= len(word):
                yield from self._affixes.get("*" + word[-size:], ())

    def _rule(self, placeholder: str, source: str) -> SentenceRule:
        parts = [part.strip() for part in source.split("&")]
        wanted = tuple(self._elements(part) for part in parts if part[0] != "-")
        unwanted = tuple(self._elements(part[1:]) for part in parts if part[0] == "-")
        needs = {
            element.choice for elements in wanted for element in elements if element.least and not element.forbidden
        }
        return SentenceRule(placeholder, wanted, unwanted, frozenset(needs - {_HEAD}))

    def _elements(self, source: str) -> tuple[Element, ...]:
        elements = tuple(map(_element, source.split()))
        for element in elements:
            if element.choice not in (_ANY_WORD, _HEAD):
                self._index(element.choice)
        return elements

    def _index(self, choice: str) -> None:
        if choice in self._choices:
            return
        self._choices.add(choice)
        for entry in choice.split("|"):
            for phrase in self._expand(entry.replace("_", " ") if entry[0] != "@" else entry):
                if "*" in phrase[0]:
                    self._affixes[phrase[0]].add(choice)
                else:
                    self._phrases[phrase].add(choice)
                    self._openings.update(phrase[:size] for size in range(1, len(phrase)))

    def _expand(self, entry: str) -> list[Phrase]:
        if entry[0] != "@":
            return [_phrase(variant) for variant in _variants(entry)]
        if entry not in self._expanded:
            members = filter(None, map(str.strip, re.split("[,\n]", self._classes[entry[1:]])))
            self._expanded[entry] = [phrase for member in members for phrase in self._expand(member)]
        return self._expanded[entry]


def _element(source: str) -> Element:
    if source[0] == _ANY_WORD:
        return Element(_ANY_WORD, 0, int(source[1:]))
    if source[0] == "!":
        return Element(source[1:], forbidden=True)
    if source[-1] in "?+":
        return Element(source[:-1], 0, 1 if source[-1] == "?" else _MOST_REPEATS)
    return Element(source)


def _variants(entry: str) -> list[str]:
    """`cr(y/ies)` is cry and cries; `tear(s)` is tear and tears."""
    group = _VARIANTS.search(entry)
    if not group:
        return [entry]
    options = group[1].split("/") if "/" in group[1] else ["", group[1]]
    return [variant for option in options for variant in _variants(entry.replace(group[0], option, 1))]


def _phrase(entry: str) -> Phrase:
    words: list[str] = []
    for part in entry.split():
        if part in _STAND_INS:
            words.append(_STAND_INS[part])
        elif part == "<pause>":
            words.append(",")
        elif part == "'s":
            words.append(part)
        elif "*" in part:
            words.append(part.replace(part.strip("*"), words_of(part.strip("*"))[0]))
        else:
            words += words_of(part)
    return tuple(words)


def _occurs(elements: tuple[Element, ...], found: Found, size: int) -> bool:
    positions = set(found.get(elements[0].choice, ()))
    for element in elements:
        if not positions:
            return False
        if element.forbidden:
            positions = {at for at in positions if at not in found.get(element.choice, ())}
        elif element.choice == _HEAD:
            positions = {at for at in positions if not _names_a_thing(at, found)}
        else:
            positions = _advance(positions, element, found, size)
    return bool(positions)


def _advance(positions: set[int], element: Element, found: Found, size: int) -> set[int]:
    reached = set() if element.least else set(positions)
    for _ in range(element.most):
        if element.choice == _ANY_WORD:
            positions = {at + 1 for at in positions if at < size and at not in found.get(_PAUSE, ())}
        else:
            positions = {end for at in positions for end in found.get(element.choice, {}).get(at, ())}
        reached |= positions
    return reached


def _names_a_thing(at: int, found: Found) -> bool:
    """Whether the words from here make the one before a modifier: "cancer dataset", "therapy booking page"."""
    things = found.get(_THING, {})
    return at in things or (at + 1 in things and at not in found.get(_LINKING_WORD, ()))


@cache
def load_grammar() -> Grammar:
    folder = files(__package__) / "topics"
    classes: dict[str, str] = {}
    rules: list[tuple[str, str]] = []
    for name in ("common", *TOPICS):
        topic = tomllib.loads((folder / f"{name}.toml").read_text(encoding="utf-8"))
        classes |= topic["words"]
        rules += [(topic["placeholder"], source) for source in topic.get("rules", ())]
    return Grammar(classes, rules)

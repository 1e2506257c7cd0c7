"""Has the model read the chosen passages, and keeps the names that belong to people."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from contextecho_redaction.kinds import Kind
from contextecho_redaction.names.gate import Passages
from contextecho_redaction.names.store import model_folder
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import has
from contextecho_redaction.text.spans import DOUBTFUL, STRONG, WEAK, Evidence, Span, clue
from contextecho_redaction.values.cues import acts, is_cued, is_used_like_a_tool, names_a_thing, speaks_of_things
from contextecho_redaction.words.languages import ENGLISH, are_foreign_words
from contextecho_redaction.words.lexicon import (
    ASSISTANTS,
    has_wordlike_surname,
    is_common,
    is_given_name,
    is_known,
    is_ordinary,
    is_technical,
    is_wordy,
    word_list,
)
from contextecho_schemas import Blocked, Progress

if TYPE_CHECKING:
    from contextecho_redaction.names.bert import Tagger, Word

BY_THE_MODEL = "taken for a name by the model"

_LISTED = "looks like somebody's name"
_BATCH = 24
_WITHIN_A_NAME = r"^(?:[ '’-]| (?:(?:van|von|de|der|den|da|di|la|al|bin) ){1,2})$"
_WITHOUT = "Names in prose were not searched for with the model: {}. One that is in no list may have been missed."


@dataclass(frozen=True)
class NameSearch:
    """Whether prose was searched for people's names, and how much of it the model had to read."""

    searched: bool
    note: str  # a sentence for the donor
    characters_read: int = 0
    characters_of_prose: int = 0
    languages: tuple[str, ...] = ()  # of the prose, commonest first


class _Reader:
    """Remembers its verdicts, so that a review which redacts again and again reads each passage once."""

    def __init__(self, tagger: Tagger) -> None:
        self._tagger = tagger
        self._verdicts: dict[str, list[Span]] = {}
        self._lock = threading.Lock()

    def names_in(self, passages: list[str]) -> list[Span]:
        with self._lock:
            if len(self._verdicts) > 100_000:
                self._verdicts.clear()
            if new := [passage for passage in passages if passage not in self._verdicts]:
                for passage, words in zip(new, self._tagger.tag(new), strict=True):
                    self._verdicts[passage] = list(_people(passage, words))
            return [name for passage in passages for name in self._verdicts[passage]]


@lru_cache(maxsize=1)
def _reader(folder: Path) -> _Reader:
    from contextecho_redaction.names.bert import Tagger

    try:
        return _Reader(Tagger(folder))
    except Exception as error:  # a damaged file surfaces as any of several libraries' errors
        raise Blocked(
            f"The name model in {folder} cannot be loaded.",
            "Run `contextecho-donate setup` again, or pass --no-name-model.",
        ) from error


def search_names(passages: Passages, wanted: bool, progress: Progress | None) -> tuple[list[Span], NameSearch]:
    """Full names come first, so that a first name can share its owner's placeholder."""
    languages = tuple(
        language for language, size in passages.languages.most_common() if language and 100 * size >= passages.prose
    )
    names = [clue(Kind.PERSON, name, evidence, _LISTED) for name, evidence in passages.from_the_lists()]
    others = [language for language in languages if language != ENGLISH]
    unaided = others and f" Prose in {', '.join(others)} was searched without a model, with lists of names."
    if not wanted or not (folder := model_folder()):
        note = _WITHOUT.format("`contextecho-donate setup` downloads it" if wanted else "it was switched off")
        return _in_order(names), NameSearch(False, note + (unaided or ""), languages=languages)
    chosen, unread = passages.choose()
    removed = [name for name in unread if " " in name or is_given_name(name)]
    names += (clue(Kind.PERSON, name, WEAK, "looks like a name") for name in removed)
    names += (clue(Kind.PERSON, name, DOUBTFUL, "may be a name") for name in sorted({*unread} - {*removed}))
    for done in range(0, len(chosen), _BATCH):
        if progress:
            progress("Reading prose for names", done, len(chosen))
        names += _reader(folder).names_in(chosen[done : done + _BATCH])
    if not passages.mostly_english:  # a lone word is then too often one of the other language
        names = [name._replace(evidence=DOUBTFUL) if _is_a_lone_guess(name) else name for name in names]
    read = sum(map(len, chosen))
    note = (
        f"The name model read {read:,} characters (prompts and replies hold {passages.prose:,}): the English passages "
        "around words that could be names. In code and tool output it reads only what looks like a full name."
    )
    if unread:
        note += (
            f" {len(unread):,} more were too many for it: {len(removed):,} of them look like names and were removed."
        )
    return _in_order(names), NameSearch(True, note + (unaided or ""), read, passages.prose, languages)


def _is_a_lone_guess(name: Span) -> bool:
    return name.why == BY_THE_MODEL and " " not in name.value and not is_given_name(name.value)


def _in_order(names: list[Span]) -> list[Span]:
    return sorted(dict.fromkeys(names), key=lambda name: (" " not in name.value, name.evidence))


def _people(passage: str, words: list[Word]) -> Iterator[Span]:
    for run in _runs(passage, words):
        start, end = run[0].start, run[-1].end
        surely_a_place = min(word.place for word in run) > 0.98 and not is_cued(passage, start, end)
        evidence = None if surely_a_place else _evidence(passage, start, end, max(word.person for word in run))
        if evidence is not None:
            yield clue(Kind.PERSON, passage[start:end], evidence, BY_THE_MODEL)


def _runs(passage: str, words: list[Word]) -> Iterator[list[Word]]:
    """Neighbouring capitalised words that the model takes for a name of any kind."""
    run: list[Word] = []
    for word in words:
        text = passage[word.start : word.end]
        if not (text[0].isupper() and text.isalpha()) or (len(text) > 1 and text.isupper()):
            continue
        if word.entity <= 0.5:
            continue
        gap = passage[run[-1].end : word.start] if run else ""
        after_initial = gap == ". " and run[-1].end - run[-1].start == 1
        if run and not after_initial and not has(_WITHIN_A_NAME, gap):
            yield run
            run = []
        just_a_word = len(text) > 1 and is_common(text) and not is_given_name(text)
        if not just_a_word or (run and word.person > 0.5):  # Brown may be a surname; "Try" is no first name
            run.append(word)
    if run:
        yield run


def _is_borrowed(word: str) -> bool:
    return is_technical(word) or word.lower() in word_list("eponyms") or word.lower() in ASSISTANTS


def _evidence(passage: str, start: int, end: int, chance: float) -> Evidence | None:
    """The model learned from news: it takes tools for people, and unfamiliar names for firms or places.

    So its word alone is weak evidence at best. It is strong only beside a known given name or a telling verb.
    """
    name = passage[start:end]
    words, cued = name.replace("-", " ").split(), is_cued(passage, start, end)
    a_thing = names_a_thing(passage, end) or (" " in name and names_a_thing(passage, start + name.rindex(" ")))
    if len(name) < 2 or a_thing or has(r"^(?:John|Jane) (?:Doe|Smith)$", name):
        return None
    if passage[:start].lower().removesuffix(" ").endswith(tuple(ASSISTANTS)) or (words[0] == "Claude" and not cued):
        return None  # the name of a model
    if not cued and has(r"(?i)\bare (?:\w+ )?(?:test|sample|example|dummy|fake|made-up) names\b", passage[end:]):
        return None
    among_methods = not word_list("eponyms").isdisjoint(passage.lower().split())
    if "-" in name and " " not in name and not cued and among_methods:
        return None  # two surnames name a method too, though each is also a given name
    if is_common(words[0]) and not cued and any(is_ordinary(word) and not is_common(word) for word in words[1:]):
        return None  # "Mark Criteria"
    if all(_is_borrowed(word) or is_common(word) for word in words):
        return WEAK if _plain_words_name_a_person(words, cued, chance) else None
    if " " in name and chance > 0.9 and (cued or is_given_name(words[0])):
        return STRONG
    if is_given_name(words[0]) and (" " in name or len(words) == 1 or is_given_name(words[1])):
        sure = chance > 0.1 or cued or not (is_common(words[0]) if len(words) > 1 else is_known(words[0]))
        return WEAK if sure else None
    if cued:
        return WEAK if chance > 0.5 or not any(map(is_ordinary, words)) else None
    if any(map(is_technical, words)) or is_used_like_a_tool(passage, start) or _is_among_tools(passage, name):
        return None
    if " " in name:
        plain = words[:-1] if has_wordlike_surname(name) else words
        heading = not has(r"\b\p{Ll}|[\d@]", passage)  # with nothing beside it, in whatever language
        if heading and are_foreign_words(words):
            return None
        if chance > 0.5:
            return DOUBTFUL if heading or _is_borrowed(words[0]) else WEAK
        return None if any(map(is_ordinary, plain)) or is_wordy(name) else DOUBTFUL
    if len(words) > 1 or is_ordinary(name):  # two surnames with a hyphen name a method
        return None
    return WEAK if acts(passage, end) or chance > 0.95 else DOUBTFUL if chance > 0.5 else None


def _plain_words_name_a_person(words: list[str], cued: bool, chance: float) -> bool:
    """As "Mark Brown" does, and "Adam" in "ask Adam", but not "Will Jenkins" in "Will Jenkins retry?"."""
    first = words[0]
    if len(words) > 1 and is_given_name(first) and not any(map(_is_borrowed, words)):
        return chance > 0.9 or (cued and chance > 0.5)
    may_be = first.lower() not in ASSISTANTS and (is_given_name(first) or not is_technical(first))
    return may_be and cued and chance > 0.5


def _is_among_tools(passage: str, name: str) -> bool:
    listed = compiled(r"(?<=, | and | or | than )\p{Lu}\w+|\p{Lu}\w+(?=, | and | or )").findall(passage)
    return " " not in name and (speaks_of_things(passage) or any(map(_is_borrowed, listed)))

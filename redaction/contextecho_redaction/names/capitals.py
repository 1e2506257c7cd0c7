"""People in scripts that have capitals: listed names, and the words that stand with them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import has
from contextecho_redaction.text.spans import DOUBTFUL, WEAK, Evidence
from contextecho_redaction.values.cues import (
    acts,
    follows_a_title,
    is_cued,
    is_cued_abroad,
    is_used_like_a_tool,
    names_a_thing,
    speaks_of_things,
)
from contextecho_redaction.words.languages import (
    ENGLISH,
    code_of,
    has_dictionary,
    is_small_word,
    is_word_of,
    uses_latin_letters,
)
from contextecho_redaction.words.lexicon import (
    is_common,
    is_known,
    is_ordinary,
    is_software,
    is_wordy,
    without_accents,
    word_list,
)
from contextecho_redaction.words.people import OPENS_A_PLACE, listed

_WORD = r"(?:Ma?c|[OD]['’])?\p{Lu}\p{Ll}{1,24}+(?:-\p{Lu}\p{Ll}{1,24}+)?"
_PARTICLES = r"(?:(?:van|von|der|den|de|da|das|do|dos|del|di|la|le|bin|al) ){1,2}"
_RUN = rf"(?<![\p{{LC}}\d_<./\\`-]){_WORD}(?: (?:{_PARTICLES}|\p{{Lu}}\. )?{_WORD}){{0,5}}(?![\p{{LC}}\d_(`]|\.\w)"
_SMALL = r"(?<![^ ])\p{Ll}{4,14}(?=[ ,!?]|\.?$)"
_INSIDE = r"(?:[\p{Ll}\p{Lo},，、] ?|\p{Ll} [*(]{1,2}|\b\p{Lu} )\Z"
_INITIALS = r" \p{Lu}\. ?\p{Lu}\."
_AN_ARTICLE = r"(?i)\b(?:d(?:e[mnrs]|ie|as)|k?eine?[mnrs]?|[ai]m|zu[mr]|vom|beim) \Z"
_AN_OBJECT = r" (?:el|l[aeo]s?|una?|uma?|os|as|il|gli|d(?:en|ie|as)|que|che|est[aeo]s?|tod[oa]s?|Sie)\b"
"""After a verb that is spelled like a name, as in "Evita los bucles"."""
_SURNAME_ENDING = (
    r"\p{L}{3}(?:[оеё]в(?:а|у|ой|ым)?|[сц]к(?:ий|ая|ого|ому)|енко|[ую]к(?:а|у|ом)?|[ое]вич(?:а|у|ем)?|[ое]вн[аеуы]"
    r"|швили|дзе|[sc]k(?:i|iego|iemu)|wicz|czyk|ová|ić|oğlu|escu|mann|sson)$"
)
_VIETNAMESE = r"^(?:Nguyễn|Trần|Lê|Phạm|Huỳnh|Vũ|Võ|Đặng|Bùi|Đỗ|Ngô)$"
_TOOL_IN_CYRILLIC = r"^(?:Клод|Кассандр|Джанго|Джексон|Адам|Алис|Паскал|Селен|Руби|Хьюго|Марков)(?:[аеуыияь]|о[мй])?$"
_A_PLACE = rf"^{OPENS_A_PLACE} "
_AFTER_A_BRAND = r"\b(?:[a-z]+OS|Amazon|AWS|Azure|Google|Apple|Microsoft|Ubuntu|Debian) (?:\p{Lu}\w+(?:,| and| or) )*\Z"
_PLAIN_TALK = r"^\p{Ll}+(?:,? \p{L}+){4,}[.!?]?$"
STOCK_NAME = r"^(?:(?:John|Jane) (?:Doe|Smith)|\w+ (?:Muster\w+|de Tal)|Иван Иванов)$"


class _Word(NamedTuple):
    given: bool
    surname: bool
    familiar: bool
    everyday: bool  # a word of the language too, or a place
    borrowed: bool  # by a tool or a method
    coined: bool  # none of these

    @property
    def only_a_name(self) -> bool:
        return (self.given or self.surname) and not (self.everyday or self.borrowed)


@lru_cache(maxsize=16384)
def _read(word: str, language: str) -> _Word:
    """Of a double name, the first half. Where the language has no dictionary, a word of any is an everyday one."""
    word = word.partition("-")[0]
    entry, code = listed(word), code_of(language)
    codes = {code} if entry.familiar else {code, "en"}
    everyday = (
        entry.place
        or bool(codes.intersection(entry.frequent_in) if code else entry.frequent_in)
        or (is_common(word) if entry.familiar else is_ordinary(word) or is_small_word(word))
        or (not entry.a_name and has_dictionary(language) and is_word_of(language, word))
    )
    if not (entry.a_name or everyday) and code:
        entry = listed(without_accents(word))  # some lists have none
    surname = entry.surname or (word.istitle() and has(_SURNAME_ENDING, word) and not word.endswith(("ов", "ий")))
    borrowed = is_software(word) or word.lower() in word_list("eponyms") or has(_TOOL_IN_CYRILLIC, word)
    coined = not (entry.given or surname or everyday or borrowed or is_wordy(word))
    return _Word(entry.given, surname, entry.familiar, everyday, borrowed, coined)


def may_hold_a_name(line: str) -> bool:
    """In any language. Telling a line's language takes longer than this."""
    return any(map(_may_be_a_name, compiled(r"\p{Lu}\p{Ll}++").findall(line))) or (
        not word_list("given_names").isdisjoint(line.split())
    )


@lru_cache(maxsize=16384)
def _may_be_a_name(word: str) -> bool:
    return listed(word).familiar or not (is_common(word) or is_software(word))


def names_with_capitals(line: str, language: str) -> Iterator[tuple[str, Evidence]]:
    for run in compiled(_RUN).finditer(line):
        if has(_A_PLACE, run[0]):
            continue
        words = [word.span() for word in compiled(_WORD).finditer(line, *run.span())]
        opens = not compiled(_INSIDE).search(line[max(0, run.start() - 4) : run.start()])
        among_capitals = len(words) > 1 + opens
        while words:
            inside = words[0][0] > run.start() or not opens
            taken = _full_name(line, words, language, inside=inside)
            start, end = words[0][0], words[max(taken - 1, 0)][1]
            if names_a_thing(line, end) or has(STOCK_NAME, line[start:end]):
                evidence = None
            elif taken:
                evidence = WEAK if _is_sure(line[start:end], language) or follows_a_title(line, start) else DOUBTFUL
            else:
                evidence = _alone(line, start, end, language, inside=inside, among_capitals=among_capitals)
            if evidence is not None:
                yield line[start:end], evidence
            del words[: max(taken, 1)]
    for word in compiled(_SMALL).finditer(line):
        if _is_a_name_in_small_letters(line, *word.span(), language):
            yield word[0], DOUBTFUL


def _full_name(line: str, spans: list[tuple[int, int]], language: str, *, inside: bool) -> int:
    """How many of these words make one, or 0. One of its words must be nothing but a name."""
    texts = [line[start:end] for start, end in spans]
    first, *rest = (_read(text, language) for text in texts)
    surname_first = first.surname and first.only_a_name and any(word.given for word in rest[:1])
    if has(_VIETNAMESE, texts[0]) and len(texts) > 2 - inside:
        return len(texts)
    if first.coined and rest and language != ENGLISH:
        two_strangers = rest[0].coined and inside and has_dictionary(language) and language != "German"
        return 2 if two_strangers or (rest[0].only_a_name and rest[0].surname and not rest[0].given) else 0
    if not (first.given or surname_first):
        return 0
    backed = any(word.only_a_name or (word.familiar and not word.borrowed) for word in rest[:2])
    backed = backed or _is_cued(line, *spans[0], language)
    sure = first.only_a_name or (first.familiar and not first.borrowed and backed)
    sure = sure or (inside and has(r"^\p{Greek}", texts[0]))
    count = 1
    for text, word in zip(texts[1:], rest, strict=True):
        in_a_list = (word.given or word.surname) and not is_small_word(text)
        follows = (word.coined and (first.familiar or code_of(language))) or (
            in_a_list and (first.familiar or not word.borrowed)
        )
        if word.only_a_name and not (first.borrowed and not word.familiar and is_known(text)):
            sure = sure or first.familiar or not first.everyday or surname_first or not word.given
        elif not (sure and follows) or (count > 1 and language == "German"):
            break
        count += 1
    return count if sure and count > 1 else 0


def _is_sure(full_name: str, language: str) -> bool:
    texts = compiled(_WORD).findall(full_name)
    words = [_read(text, language) for text in texts]
    if has(_VIETNAMESE, texts[0]) or all(word.only_a_name for word in words):
        return True
    telling = any(word.familiar for word in words) or (words[0].given and words[0].only_a_name)
    return telling and bool(code_of(language) or not uses_latin_letters(language))


def _is_cued(line: str, start: int, end: int, language: str) -> bool:
    return is_cued(line, start, end) if language == ENGLISH else is_cued_abroad(line, start, end)


def _alone(line: str, start: int, end: int, language: str, *, inside: bool, among_capitals: bool) -> Evidence | None:
    """German gives every noun a capital, and headings and the names of buttons do in any language."""
    text, ahead = line[start:end], line[max(0, start - 40) : start]
    word = _read(text, language)
    if follows_a_title(line, start) and not (word.borrowed or is_small_word(text) or follows_a_title(line, end + 2)):
        return WEAK if word.given or word.surname or not word.everyday else None
    if word.borrowed or len(text) < 3 or ("-" in text and not listed(text.partition("-")[2]).a_name):
        return None
    if _is_cued(line, start, end, language) or compiled(_INITIALS).match(line, end):
        in_a_list = language != "German" and (word.given or (word.surname and inside))
        abroad = language != ENGLISH and (in_a_list or (word.coined and inside))
        return DOUBTFUL if word.only_a_name or word.familiar or abroad else None
    if not word.only_a_name or has(_AFTER_A_BRAND, ahead) or speaks_of_things(line[max(0, start - 40) : end + 40]):
        return None
    if language == ENGLISH and (among_capitals or is_used_like_a_tool(line, start)):
        return None
    if not inside and compiled(_AN_OBJECT).match(line, end):
        return None
    if word.familiar:  # but many of Turkish or Indonesian are words too
        return DOUBTFUL if inside or code_of(language) or not uses_latin_letters(language) else None
    a_noun = language == "German" and has(_AN_ARTICLE, ahead)
    rare = len(text) > 3 and not (among_capitals or a_noun or (language == ENGLISH and is_wordy(text)))
    return DOUBTFUL if rare and inside else None


def _is_a_name_in_small_letters(line: str, start: int, end: int, language: str) -> bool:
    text = line[start:end]
    if is_common(text) or not (entry := listed(text)).given or not _read(text, language).only_a_name:
        return False
    if is_known(text.removesuffix("e") + "ed"):
        return False
    if language == ENGLISH:
        return is_cued(line, start, end) or acts(line, end)
    if entry.frequent_in or len(text) < 5 or not (has(_PLAIN_TALK, line) or is_cued_abroad(line, start, end)):
        return False  # who leaves out a name's capital leaves out the sentence's too
    if has_dictionary(language):
        return not is_word_of(language, text) or (
            entry.familiar and start > 0 and not compiled(_AN_OBJECT).match(line, end)
        )
    return entry.familiar and (not language or is_cued_abroad(line, start, end))

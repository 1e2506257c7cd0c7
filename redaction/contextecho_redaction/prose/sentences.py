"""Talk with its code, paths, identifiers, long numbers and unfamiliar names replaced."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache, lru_cache

import regex

from contextecho_redaction.kinds import PLACEHOLDER_PATTERN, Kind
from contextecho_redaction.prose.blocks import Block, blocks_of
from contextecho_redaction.prose.stand_ins import StandIns
from contextecho_redaction.prose.vocabulary import (
    ending_of,
    is_english,
    is_public,
    is_public_file,
    may_stay,
    may_stay_in_another_script,
    one_letter_away,
)
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.text.spans import PLACEHOLDER
from contextecho_redaction.values.cues import is_cued
from contextecho_redaction.values.naming import is_called_a_project
from contextecho_redaction.words.languages import ENGLISH, is_small_word, language_of
from contextecho_redaction.words.lexicon import (
    is_common,
    is_container,
    is_ordinary,
    is_technical,
    name_words,
    word_list,
)
from contextecho_redaction.words.people import CASELESS_WORD, OPENS_A_PLACE
from contextecho_schemas.text import counted

_LATIN = r"\p{Latin}\p{Inherited}"
_ATOM = rf"(?:{PLACEHOLDER_PATTERN}|[{_LATIN}0-9])"
_ARGUMENTS = r"(?:\([^()\n]{0,200}\)|\[[^\[\]\s]{0,60}\](?!\()|<[\w ,\[\]]{1,40}>|\{[\w,.$-]{0,60}\})"
_IN_A_LINK = r"[^\s<>`)\]\"'”’\p{Han}\p{Hiragana}\p{Katakana}（）、。，.,;:!?*]++"
_TOKEN = compiled(
    r"(?P<fence>`++)(?P<code>[^\n]+?)(?P=fence)(?!`)"
    r"|(?<=\]\()(?P<target><[^<>\n]{1,300} [^<>\n]{1,300}>|[^()\s]+)(?=\))"
    rf"|(?P<link>\b[a-z]{{2,12}}://(?:[.,;:!?*]*+(?:<[A-Z_\d]+>|{_IN_A_LINK}))*+)"
    r"|(?P<path>(?<![\w/])(?:[A-Za-z]:\\|~?/|\.\.?/)?(?:[\w.<>@-]{1,80}+[/\\]){1,30}[\w.<>@-]{1,80}\.[A-Za-z]\w{0,6}(?![\w.]*[A-Za-z0-9/])(?::\d+)*)"
    rf"|(?P<token>(?:[@$#~]|--?(?<![\w-]--?)|\.{{0,2}}/|\.(?<![\w.)\]*`]\.)|_{{1,2}})?{_ATOM}++"
    rf"(?:(?:[-_./\\@=+&?#%~]{{1,3}}|:[:\\/]?|->|['’]){_ATOM}++|{_ARGUMENTS})*+(?:_{{1,2}}|/(?![\w*]))?)"
)
_QUANTITY = re.compile(
    r"[-~$#v]?(?:\d{1,4}(?:[.,:/x×-]\d{1,4}){0,5})(?:%|[A-Za-z]{1,3}|px|r?em|[KMGT]i?B)?(?:/[a-z]{1,5})?|[A-Za-z]\d{1,2}[a-z]?"
)
_KEYS = re.compile(r"(?i)(?:(?:cmd|ctrl|alt|option|shift|meta|super)[+-]){1,3}(?:\S|f\d\d?|enter|tab|space|esc|click)")
_ISSUE = re.compile(r"#\d{2,}")
_ABBREVIATION = re.compile(r"(?i)(?:[a-z]\.){1,3}[a-z]|[a-z]/[a-z]|w/o?")
_CLITIC = re.compile(r"(?i)(?:n['’]t|['’](?:s|ll|re|ve|d|m)|\(e?s\))\Z")
_ELISION = compiled(r"(?i)\p{L}{1,6}['’]")
_OTHER_SCRIPT = rf"\b(?!\p{{Latin}})\p{{Lu}}\p{{Ll}}{{2,24}}\b|{CASELESS_WORD}"
_ONE_CASE = compiled(r"\p{Lu}?[\p{Ll}\p{M}]+|\p{Lu}+s?")
_INSIDE = compiled(r"(?:[\p{Ll}\d,] [*\"“(]{0,2}|\p{Lo} ?)\Z")
_PROPER = re.compile(r"(?<![\w'’-])[a-z]+,? ([A-Z][a-z]{2,20})\b( [A-Z][a-z]{2,20}\b)?(?![ -][A-Z])")
_PLACE = compiled(rf"\b{OPENS_A_PLACE} (\p{{Lu}}\p{{Ll}}{{2,20}})(?![\w`/(-]|\.\w)")
_TAG_ALONE = re.compile(r"\s*</?([a-z]+(?:_[a-z]+){0,3})>\s*")
_SIMPLE_ARGUMENT = re.compile(r"-{0,2}([a-z]{1,15})")


class Sentences:
    """First it is shown the session's code with `learn`, as that tells a name from a word."""

    def __init__(self, stand_ins: StandIns) -> None:
        self._stand_ins = stand_ins
        self._in_code: set[str] = set()
        self._in_small_letters: set[str] = set()
        self._proper: set[str] = set()  # with the only capital in that part of a sentence, or first in such a pair
        self._pairs: dict[str, str] = {}  # each with the words in which it first stood. Once may be a title
        self._language = ENGLISH

    def learn(self, code: Iterable[str]) -> None:
        for text in code:
            for name in regex.findall(r"[\w-]{3,60}", text[:2000]):
                self._in_code.update(_with_its_words(name))

    def learn_from_talk(self, text: str) -> None:
        self.learn(re.findall(r"`([^`\s]{3,200})`", text))
        self._in_small_letters.update(filter(str.islower, re.findall(r"(?<= )[^\W\d_]{3,20}(?= )", text)))
        for found in _PROPER.finditer(text):
            if not found[2] or self._pairs.setdefault(found[1] + found[2], found[0]) != found[0]:
                self._proper.add(found[1])

    def masked(self, text: str, *, typed: bool) -> str:
        blocks = list(blocks_of(text, typed=typed))
        talk = "\n".join(line for block in blocks if not block.kind for line in block.lines)
        self._language = language_of(re.sub(r"`[^`\n]*`", "", talk)) or self._language
        return "\n".join(
            _note(block) if block.kind else "\n".join(self.line(line, typed=typed) for line in block.lines)
            for block in blocks
        )

    def line(self, line: str, *, typed: bool) -> str:
        if (tag := _TAG_ALONE.fullmatch(line)) and all(map(is_english, tag[1].split("_"))):
            return line  # it only frames the talk, and a compaction may be known by it

        def replaced(found: regex.Match[str]) -> str:
            if _is_plain(found[0]):
                return found[0]
            if found["code"]:
                return f"{found['fence']}{self._inline_code(found['code'].strip())}{found['fence']}"
            if link := found["link"] or found["target"]:
                return self._opaque(link)
            if "-" in found[0][1:] and found[0].islower() and is_called_a_project(line, found.end()):
                return self._opaque(found[0])
            return self._token(found[0], self._is_inside(line, found), typed)

        masked = _TOKEN.sub(replaced, _everyday_names().sub(self._person, _PLACE.sub(self._place, line)))
        return masked if masked.isascii() else compiled(_OTHER_SCRIPT).sub(self._in_another_script, masked)

    def _is_inside(self, line: str, word: regex.Match[str]) -> bool:
        """In mid-sentence, where a capital marks a name."""
        inside = _INSIDE.search(line, max(0, word.start() - 4), word.start()) is not None
        return inside and not line.startswith("#") and word[0].lower() not in self._in_small_letters

    def _in_another_script(self, found: regex.Match[str]) -> str:
        stays = may_stay_in_another_script(found[0], inside=self._is_inside(found.string, found))
        return found[0] if stays else self._name(found[0])

    def _person(self, found: re.Match[str]) -> str:
        """Bill and Grace are everyday words too. They are people only in a sentence that treats them so."""
        line, first = found.string, found[1]
        inside = re.search(r"(?:\b[a-z]+|,) \Z", line[max(0, found.start() - 20) : found.start()])
        a_person = is_cued(line, *found.span()) or (inside and not is_technical(first))
        return self._name(found[0]) if a_person and not line.startswith("#") else found[0]

    def _place(self, found: regex.Match[str]) -> str:
        """Both of its words go, or neither. Where "New" opens a sentence, it is no part of a name."""
        apart = found[0].startswith("New") and not _INSIDE.search(found.string[: found.start()][-4:])
        return found[0] if apart or is_ordinary(found[1]) or is_public(found[1]) else self._name(found[0])

    def _is_a_misspelt_name(self, token: str) -> bool:
        """Of a value that was replaced, or of something in the session's code that is no word."""
        if len(small := token.lower()) not in range(5, 40) or all(map(is_english, name_words(small))):
            return False
        return any(
            near in self._stand_ins.replaced or (near in self._in_code and not is_english(near))
            for near in one_letter_away(small)
        )

    def _inline_code(self, code: str) -> str:
        first, *rest = code.split() or [""]
        simple = [_SIMPLE_ARGUMENT.fullmatch(word) for word in rest]
        if rest and len(rest) < 4 and first in word_list("programs") and all(w and is_common(w[1]) for w in simple):
            return code
        if _KEYS.fullmatch(code):
            return code
        if not rest and (
            is_public(code) or _QUANTITY.fullmatch(code) or not any(map(str.isalnum, code[:4] + code[4:]))
        ):
            return code if len(code) < 25 and not _ISSUE.fullmatch(code) else self._opaque(code)
        if (word := re.fullmatch(r"(?:--?|/)?([A-Za-z]+)", code)) and _ONE_CASE.fullmatch(word[1]):
            return code if is_english(word[1].lower()) else code.removesuffix(word[1]) + self._name(word[1])
        return self._opaque(code)

    def _token(self, token: str, inside: bool, typed: bool) -> str:
        if _is_plain(token):
            return token
        if _QUANTITY.fullmatch(token) or _ABBREVIATION.fullmatch(token):
            return self._opaque(token) if _ISSUE.fullmatch(token) else token
        if is_public(token) or is_public(token.replace(".", "").replace("-", "")) or token in word_list("public_hosts"):
            return token
        if (clitic := _CLITIC.search(token)) and clitic.start():
            stem = token[: clitic.start()]
            return (
                token
                if clitic[0][0] in "nN" and len(stem) < 7 and stem.isalpha()
                else self._token(stem, inside, typed) + clitic[0]
            )
        if (elided := _ELISION.match(token)) and len(elided[0]) < 7 and self._language != ENGLISH:
            return (
                self._token(elided[0][:-1], inside, typed)
                + elided[0][-1]
                + self._token(token[elided.end() :], True, typed)
            )
        if len(emphasis := token.strip("_")) + 2 == len(token) and "_" not in emphasis and token[0] == token[-1]:
            return f"_{self._token(emphasis, inside, typed)}_"
        if typed and self._language == ENGLISH and self._is_a_misspelt_name(token):
            return self._name(token) if _ONE_CASE.fullmatch(token) else self._opaque(token)
        if _ONE_CASE.fullmatch(token):
            return self._word(token, inside, typed)
        parts = re.split(r"([-/+&])", token)
        words = [part for part in parts[::2] if part]
        if len(parts) > 1 and len(words) < 5 and self._are_joined_words(token, words):
            return "".join(
                part if n % 2 or not part else self._token(part, inside and not n, typed)
                for n, part in enumerate(parts)
            )
        return self._opaque(token)

    def _are_joined_words(self, token: str, words: list[str]) -> bool:
        """As in "well-known" and "pass/fail", and unlike a package's name or a path."""
        plain = (
            _ONE_CASE.fullmatch(w) or is_public(w) or _QUANTITY.fullmatch(w) or PLACEHOLDER.fullmatch(w) for w in words
        )
        if not all(plain) or (token.lower().lstrip("-/") in self._in_code and len(words) > 1):
            return False
        if token.islower() and token.count("-") > 1 and len(words) > 2 and all(map(is_technical, words)):
            return any(map(is_small_word, words))
        if "/" in token and len(words) > 1:
            return token[0] != "/" and token[-1] != "/" and not any(map(is_container, words)) and "<" not in token
        return not (words[0].isupper() and words[-1].isdigit() and not is_public(words[0]))  # a ticket

    def _word(self, word: str, inside: bool, typed: bool) -> str:
        stem = word[:-1] if word[:-1].isupper() and len(word) > 2 and word[-1] == "s" else word
        stays = may_stay(stem, self._language, inside=inside, typed=typed, in_code=stem.lower() in self._in_code)
        if word in self._proper and word.lower() not in self._in_small_letters and self._language != "German":
            stays = stays and (is_common(word) or is_public(word))
        return word if stays else self._name(word)

    def _name(self, word: str) -> str:
        return self._stand_ins.of(Kind.NAME, word)

    def _opaque(self, text: str) -> str:
        if PLACEHOLDER.fullmatch(text) or ending_of(f"x{text}") == text.removeprefix("*") != "":
            return text
        if "://" in text:
            return self._stand_ins.of(Kind.LINK, text)
        if re.fullmatch(r"#?[\d.,-]+|(?=.*\d)[0-9a-f-]{7,}", text):
            return self._stand_ins.of(Kind.NUMBER, text)
        name = re.split(r"[:#]L?\d", text)[0]
        if is_public_file(name) or (
            not re.search(r"[\s()=]", text) and (ending_of(name) or re.search(r"\w[/\\]", text))
        ):
            return self._stand_ins.of_path(text.removeprefix("@"))
        called = text.endswith("()")
        return self._stand_ins.of(Kind.CODE, text.removesuffix("()") or text) + "()" * (called and len(text) > 2)


@lru_cache(maxsize=16384)
def _is_plain(token: str) -> bool:
    return token.isascii() and token.islower() and token.isalpha() and is_common(token)


@lru_cache(maxsize=16384)
def _with_its_words(name: str) -> list[str]:
    return [word.lower() for word in (name, *name_words(name))]


@cache
def _everyday_names() -> re.Pattern[str]:
    names = "|".join(sorted(name.title() for name in word_list("given_names") if len(name) > 2 and is_common(name)))
    return re.compile(rf"\b({names})(?: [A-Z][a-z]{{2,20}})?(?![\w`/(-])")


def _note(block: Block) -> str:
    note = f"<{block.kind}: {counted(len(block.lines), 'line')}>"
    if block.fence is None:
        return note
    return f"```{block.fence * bool(is_public(block.fence) or ending_of(f'x.{block.fence}'))}\n{note}\n```"

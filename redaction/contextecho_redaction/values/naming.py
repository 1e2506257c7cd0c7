"""Whether an everyday word stands as a name in one place of a text."""

from __future__ import annotations

import re
import unicodedata

_GLUED_BEFORE = re.compile(r"(?:[A-Za-z0-9_À-ɏ$]|[\w)]\.)\Z(?<!\\[nt])")
_GLUED_AFTER = re.compile(r"[A-Za-z0-9_À-ɏ(]|\.[A-Za-z_]|::")
_HAS_A_NAME = r"(?i:repo|repositor\w{1,3}|reposit[oó]rio|d[ée]p[oô]t|proje[ckt]{1,2}o?|proyecto|progetto|codebase|org)"
_SET_OFF = re.compile(
    rf"(?:(?<![\w`>])`|\$ |[\u3040-\u9fff\uac00-\ud7af] ?|\b(?:{_HAS_A_NAME}|called|named):? [\"“*]*)\Z"
)
_IS_ONE = re.compile(rf"[\"”*]*[ -](?:{_HAS_A_NAME}|CLI|cli|monorepo|namespace|plugin)\b")
_QUOTED = re.compile(r"[\"”] [a-z]")
_IN_A_SENTENCE = re.compile(r"(?:[^\W\d_]|,) [\"“*(]{0,2}\Z")
_GOES_ON = re.compile(r"[ -](?!(?:is|was|has|had|does|will|can|said|says|wants|asked|uses)\b)[a-z`]")
_AMONG_SMALL_LETTERS = re.compile(r"[a-z,*] [\"“*]{0,2}\Z")
_ONE_OF_MANY = re.compile(r"(?i)\b(?:an?|any|every|each|some|to|une?|um|uma|una|eine?[nmr]?|een) \Z")


def is_apart(text: str, start: int, end: int) -> bool:
    """It is no part of an identifier, and is not called."""
    return not (_GLUED_BEFORE.search(text, max(0, start - 2), start) or _GLUED_AFTER.match(text, end))


def is_called_a_project(text: str, end: int) -> bool:
    return _IS_ONE.match(text, end) is not None


def is_introduced(text: str, start: int, end: int) -> bool:
    """Set off as code is, by quotation marks in a sentence or by another script, or said to be a project."""
    quoted = _QUOTED.match(text, end) and re.fullmatch(r"[a-z] [\"“]", text[max(0, start - 3) : start])
    set_off = quoted or _SET_OFF.search(text, max(0, start - 16), start) or is_called_a_project(text, end)
    return bool(set_off) or unicodedata.category(text[end : end + 2].strip()[:1] or " ") == "Lo"


def is_named(text: str, start: int, end: int) -> bool:
    """A capital that only begins a sentence makes no name, and nor do the capitals of code."""
    before, word = text[max(0, start - 5) : start], text[start:end]
    if is_introduced(text, start, end):
        return True
    if word.isupper():
        return bool(_AMONG_SMALL_LETTERS.search(before) and _GOES_ON.match(text, end))
    in_a_sentence = _IN_A_SENTENCE.search(before) or word[1:] != word[1:].lower()
    return word[0].isupper() and bool(in_a_sentence or not _GOES_ON.match(text, end))


def may_be_named(text: str, start: int, end: int) -> bool:
    """Anything but "a harbor" and "to harbor a doubt"."""
    before = _ONE_OF_MANY.search(text, max(0, start - 8), start)
    return not before or (before[0] == "to " and text[end : end + 1] != " ") or is_named(text, start, end)

"""Finds learned values and the donor's terms, all in one pass over a text."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from contextecho_redaction.kinds import Kind
from contextecho_redaction.text.decoding import find_in_every_reading
from contextecho_redaction.text.spans import Span, outside_placeholders, settle
from contextecho_redaction.values.cues import is_cued
from contextecho_redaction.values.ids import UUID
from contextecho_redaction.values.naming import is_apart, is_introduced, is_named, may_be_named
from contextecho_redaction.values.needles import Needles
from contextecho_redaction.values.spellings import Form, Where, forms_of
from contextecho_redaction.words.characters import fold
from contextecho_redaction.words.lexicon import is_common, is_given_name, is_known, is_software, is_wordy, looks_random

_RUN_AFTER = re.compile(r"[A-Za-z0-9+_-]{0,300}={0,2}")
_RUN_BEFORE = re.compile(r"(?<![A-Za-z0-9+])[A-Za-z0-9+]*\Z")
_MID_SENTENCE = re.compile(r"[a-z,] \Z")
_JOINED = re.compile(r"[-._][a-z]{5,24}(?![A-Za-z0-9])")
_HEXADECIMAL = re.compile(r"[0-9a-f]{7,64}(?![0-9A-Za-z])")
_UUID = re.compile(UUID)
_NUMBER = re.compile(r"-\d")
_AFTER_A_SEGMENT = re.compile(r"[/\\](?:[\w.<@*]|[/\\]\w)|\.(?:git|io|com|dev|app|org|net|ai|sh)\b")
_ACCOUNTS = (Kind.HOME, Kind.USER)
_PEOPLE = (Kind.DONOR, Kind.PERSON)
_IN_AN_ADDRESS = re.compile(r"[\w.+-]{0,64}@")
_AS_A_NAME = {
    Where.INTRODUCED: is_introduced,
    Where.NAMED: is_named,
    Where.APART: is_apart,
}
_INSIDE_WORDS_TOO = (Where.ANYWHERE, Where.RUN, Where.START)
_MID_WORD = re.compile(r"(?<=[A-Za-z])(?<!\\[nt])[a-z]")
_LAST_LETTERS = re.compile(r"[a-z]{1,2}(?![a-z])")
_RUNS_ON = re.compile(r"(?!(?:e?[ds]|ing|ers?|ly|able|ish|less|ness)(?![a-z]))[a-z]{2,30}(?![a-z])")
_CUT = re.compile(r"\s?(?:…|\.\.\.)|\Z")


class Matcher:
    def __init__(self) -> None:
        self._needles = Needles()

    def add(self, kind: Kind, value: str, forms: Iterable[Form]) -> None:
        needles = (
            (fold(unicodedata.normalize("NFC", text)), (kind, where, lead, trail))
            for text, where, lead, trail in forms
            if text
        )
        self._needles.add(value, needles)

    def may_match(self, text: str) -> bool:
        return bool(self._needles and find_in_every_reading(text, self.find))

    def spans(self, text: str) -> list[Span]:
        return outside_placeholders(text, find_in_every_reading(text, self.find)) if self._needles else []

    def find(self, text: str) -> list[Span]:
        """In the text as it stands; `spans` also reads it decoded."""
        if not self._needles:
            return []
        spans: list[Span] = []
        for first, last, meanings in self._needles.find(text):
            for (kind, where, lead, trail), value in meanings:
                start, end = first + lead, last - trail
                if where not in _INSIDE_WORDS_TOO and _MID_WORD.match(text, start):
                    continue  # as most are, of a short name
                if spans and spans[-1][:3] == (start, end, kind):
                    continue
                if kind in _PEOPLE and ", " in text[start:end] and _IN_AN_ADDRESS.match(text, end):
                    continue  # "Vogl, petra" in "Petra Vogl, petra@…" is the ends of two things
                if place := _placed(text, start, end, where, value):
                    start, end = place
                    if kind in _ACCOUNTS and (tail := _JOINED.match(text, end)) and not is_wordy(tail[0]):
                        end = tail.end()  # a surname, as in ines-kovarik
                    spans.append(Span(start, end, kind, value))
        return spans


def _placed(text: str, start: int, end: int, where: Where, value: str) -> tuple[int, int] | None:
    if where is Where.ANYWHERE:
        return start, end
    if where is Where.ALONE:
        return (start, end) if end - start == len(text) else None
    if where is Where.RUN:
        left, right = _RUN_BEFORE.search(text[max(0, start - 300) : start]), _RUN_AFTER.match(text, end)
        return start - (len(left[0]) if left else 0), right.end() if right else end
    if where is Where.HASH:
        run = _HEXADECIMAL.match(text, start)
        return run.span() if run and not text[start - 1 : start].isalnum() else None
    if where is Where.NUMBERED:
        return (start, end) if _is_edge(text, start) and _NUMBER.match(text, end) else None
    if where is Where.SEGMENT:
        return (start, end) if _is_segment(text, start, end) else None
    if where is Where.PARTICULAR:
        return (start, end) if _placed(text, start, end, Where.WORD, value) and may_be_named(text, start, end) else None
    if where is Where.STEM:
        rest = _LAST_LETTERS.match(text, end)
        return (
            (start, rest.end()) if rest and _is_edge(text, start) and not is_known(text[start : rest.end()]) else None
        )
    if where is Where.RUN_ON:
        rest = _RUNS_ON.match(text, end)
        coined = rest and _is_edge(text, start) and _is_coined_from(text[start:end], rest[0])
        return (start, rest.end()) if rest and coined else None
    if where in _AS_A_NAME:
        return (start, end) if is_apart(text, start, end) and _AS_A_NAME[where](text, start, end) else None
    if where is Where.START:
        while end < len(text) and end - start < len(value) and text[end] == value[end - start]:
            end += 1
        return (start, end) if _CUT.match(text, end) else None
    if where is Where.WHOLE:
        goes_on = (
            text[end : end + 1] in ("-", "_", ".") and text[end + 1 : end + 2].isalnum() and not value[-1].isdigit()
        )
        alone = not goes_on and not _is_letter(text[end : end + 1]) and not text[end : end + 1].isdigit()
        return (start, end) if alone and _is_edge(text, start) else None
    if where is not Where.WORD and not text[start].isupper():
        return None
    if not (_is_edge(text, start) and (_is_edge(text, end) or (end - start > 4 and _is_plural(text, end)))):
        return None
    if end - start <= 5 and _inside_noise(text, start, end):
        return None
    if where in (Where.WORD, Where.CAPITALISED):
        return start, end
    if text[end : end + 1].isalnum() or text[end : end + 1] in ("(", "_") or text[start - 1 : start].isalnum():
        return None
    proper = where is Where.PROPER and _MID_SENTENCE.search(text[max(0, start - 2) : start])
    return (start, end) if proper or is_cued(text, start, end) else None


def _is_coined_from(name: str, ending: str) -> bool:
    """A given name with an ending that is no word is somebody else's name: Grigor, Grigorescu."""
    word = name + ending
    if is_given_name(name) and not is_common(ending):
        return False
    return not (is_known(word) or is_software(word) or is_known(word.removesuffix("s")))


def _is_segment(text: str, start: int, end: int) -> bool:
    left, right = text[max(0, start - 2) : start], text[end : end + 2]
    if left[-1:].isalnum() or left[-1:] in ("-", "_") or right[:1].isalnum() or right[:1] in ("-", "_"):
        return False
    if right in ("\\n", "\\t") and not left.endswith("\\"):  # an escape, not a folder
        return left.endswith("/")
    return (left.endswith(("/", "\\")) and left != "</") or _AFTER_A_SEGMENT.match(text, end) is not None


def _is_letter(character: str) -> bool:
    """Of a script with capitals. Other scripts put no spaces between words."""
    return character.islower() or character.isupper()


def _is_edge(text: str, at: int) -> bool:
    """Whether one word, number or part of an identifier ends here and another thing begins."""
    if at == 0 or at == len(text):
        return True
    left, right = text[at - 1], text[at]
    if not (left.isalnum() and right.isalnum()) or (left in "nt" and text[at - 2 : at - 1] == "\\"):
        return True
    if not (_is_letter(left) and _is_letter(right)):
        return not (left.isdigit() and right.isdigit())
    return right.isupper() and (left.islower() or text[at + 1 : at + 2].islower())


def _is_plural(text: str, end: int) -> bool:
    return text[end] == "s" and _is_edge(text, end + 1)


def _inside_noise(text: str, start: int, end: int) -> bool:
    """A short name occurs in a long hash by chance."""
    if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
        return False
    if any(one.start() <= start and end <= one.end() for one in _UUID.finditer(text, max(0, start - 36), end + 36)):
        return True
    left, right = _RUN_BEFORE.search(text[max(0, start - 40) : start]), _RUN_AFTER.match(text, end, end + 40)
    run = f"{left[0] if left else ''}{text[start:end]}{right[0].partition('_')[0].partition('-')[0] if right else ''}"
    return looks_random(run, 16)


class TermMatcher:
    """Where some terms would be scrubbed from a text. Cheap to build, for a preview."""

    def __init__(self, terms: Iterable[str]) -> None:
        self._matcher = Matcher()
        for term in filter(None, map(str.strip, terms)):
            self._matcher.add(Kind.TERM, term, forms_of(Kind.TERM, unicodedata.normalize("NFKC", term)))

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [(span.start, span.end) for span in settle(self._matcher.spans(text))]

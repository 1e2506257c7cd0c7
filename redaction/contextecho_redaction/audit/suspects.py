"""What no rule is sure of, ranked for the donor to decide."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field
from functools import lru_cache

from contextecho_discovery import Adapter
from contextecho_redaction.pipeline.prose import prose_in
from contextecho_redaction.results import Suspect
from contextecho_redaction.rules.personal.hosts import is_private_host
from contextecho_redaction.words.lexicon import is_common, is_given_name, is_ordinary, is_wordy, word_list
from contextecho_schemas import Record

SHOWN = 60
_TRACKED = 20_000
_RANDOM, _WORD, _NAME, _DOMAIN = "looks random", "a capitalised word that recurs", "may be a name", "may be a domain"
_WEIGHTS = {_NAME: 4.0, _DOMAIN: 3.0, _RANDOM: 2.5, _WORD: 1.5}
_HASH = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f-]{36}|.*/.*/.*|.*[0-9a-f]{8}-[0-9a-f]{4}-.*")
_DOMAINS = re.compile(r"\.(?:com|net|org|io|dev|app|ai|co|me|de|uk|fr)(?![\w(-])")
_HOST_BEFORE = re.compile(r"(?<![\w.-])(?:[a-z0-9-]{2,40}\.){0,2}[a-z0-9-]{2,40}\Z")
_CAPITALISED = re.compile(r"[A-ZÀ-ÞА-Я][a-zß-žа-я]{2,24}(?![\w(-])")


@lru_cache(maxsize=8192)
def _reason(word: str, mid_sentence: bool) -> str:
    if is_common(word) or word.lower() in word_list("eponyms"):
        return ""
    if is_given_name(word):
        return _NAME
    return _WORD if not is_wordy(word) or (mid_sentence and not is_ordinary(word)) else ""


@dataclass
class Doubts:
    seen: dict[tuple[str, str], tuple[int, list[int]]] = field(default_factory=dict)

    def note_random(self, runs: list[str], line: int) -> None:
        for run in runs:
            if len(run) >= 20 and not _HASH.fullmatch(run):
                self._note(run, _RANDOM, 1, [line])

    def note_prose(self, record: Record, agent: Adapter, line: int) -> None:
        for text in prose_in(record, agent):
            for ending in _DOMAINS.finditer(text):
                name = _HOST_BEFORE.search(text[max(0, ending.start() - 130) : ending.start()])
                if name and is_private_host(name[0] + ending[0]):
                    self._note(name[0] + ending[0], _DOMAIN, 1, [line])
            for word in _CAPITALISED.finditer(text):
                ahead = text[max(0, word.start() - 2) : word.start()]
                if not ahead[-1:].isalnum() and (reason := _reason(word[0], ahead[:1].islower())):
                    self._note(word[0], reason, 1, [line])

    def merge(self, other: Doubts, offset: int) -> None:
        for (text, reason), (count, lines) in other.seen.items():
            self._note(text, reason, count, [line + offset for line in lines])

    def ranked(self) -> tuple[Suspect, ...]:
        suspects = [
            Suspect(text, reason, count, tuple(lines))
            for (text, reason), (count, lines) in self.seen.items()
            if count > 1 or reason != _WORD
        ]
        suspects.sort(key=lambda s: -_WEIGHTS[s.reason] * (1 + math.log10(s.count)))
        return tuple(suspects[:SHOWN])

    def _note(self, text: str, reason: str, count: int, lines: list[int]) -> None:
        if (text, reason) in self.seen or len(self.seen) < (_TRACKED // 2 if reason == _RANDOM else _TRACKED):
            so_far, places = self.seen.get((text, reason), (0, []))
            self.seen[text, reason] = (so_far + count, list(dict.fromkeys(places + lines))[:10])

"""What no rule is sure of, ranked for the donor to decide."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field

import regex

from contextecho_redaction.lexicon import is_common, is_given_name, is_known, is_wordy, word_list
from contextecho_redaction.prose import prose_in
from contextecho_redaction.results import Suspect
from contextecho_redaction.rules.hosts import is_private_host
from contextecho_schemas import Record

SHOWN = 60
_TRACKED = 20_000
_RANDOM, _WORD, _NAME, _DOMAIN = "looks random", "a capitalised word that recurs", "may be a name", "may be a domain"
_WEIGHTS = {_NAME: 4.0, _DOMAIN: 3.0, _RANDOM: 2.5, _WORD: 1.5}
_HASH = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f-]{36}|.*/.*/.*")
_CANDIDATE = regex.compile(
    r"(?<![\w<.-])(?:(?P<domain>(?:[a-z0-9-]{2,40}\.){1,3}(?:com|net|org|io|dev|app|ai|co|me|de|uk|fr))"
    r"|(?<=(?P<inside>[\p{Ll},] ))?(?P<word>\p{Lu}\p{Ll}{2,24}))(?![\w(-])"
)


@dataclass
class Doubts:
    seen: dict[tuple[str, str], tuple[int, list[int]]] = field(default_factory=dict)

    def note_random(self, runs: list[str], line: int) -> None:
        for run in runs:
            if len(run) >= 20 and not _HASH.fullmatch(run):
                self._note(run, _RANDOM, 1, [line])

    def note_prose(self, record: Record, line: int) -> None:
        for text in prose_in(record):
            for found in _CANDIDATE.finditer(text):
                if (domain := found["domain"]) and is_private_host(domain):
                    self._note(domain, _DOMAIN, 1, [line])
                elif (word := found["word"]) and not is_common(word) and word.lower() not in word_list("eponyms"):
                    if is_given_name(word):
                        self._note(word, _NAME, 1, [line])
                    elif not is_wordy(word) or (found["inside"] and is_known(word)):
                        self._note(word, _WORD, 1, [line])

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

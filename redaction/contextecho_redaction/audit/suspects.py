"""What nothing is sure of, as a short list of questions for the donor, best first."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from contextecho_discovery import Adapter
from contextecho_redaction.audit.blunt import WORTH_ASKING, Sighting
from contextecho_redaction.detect.spans import DOUBTFUL, PLACEHOLDER, Span
from contextecho_redaction.kinds import Check, Kind
from contextecho_redaction.names.cues import is_cued
from contextecho_redaction.names.gate import ASSISTANTS
from contextecho_redaction.pipeline.prose import without_code, writer_of
from contextecho_redaction.results import Suspect
from contextecho_redaction.rules.personal.domains import is_private_host, is_reserved, registered_name
from contextecho_redaction.rules.personal.history import is_a_tracker
from contextecho_redaction.rules.personal.repositories import is_public_owner
from contextecho_redaction.values.census import Mentions
from contextecho_redaction.values.knowledge import DOUBT_WEIGHTS, IN_A_HOST, Knowledge
from contextecho_redaction.words.languages import ENGLISH, language_of, uses_latin_letters
from contextecho_redaction.words.lexicon import is_common, is_given_name, is_known, is_wordy, letters, word_list
from contextecho_schemas import Record

SHOWN = 30
LIKELY = 5
"""A question that scores less is not asked. A weight runs from 0 to 10, and many occurrences add up to 2."""

_COUNTED, _TRACKED = 80, 20_000
_OF_ONE_KIND = 3
"""After this many for one reason, each further one scores less, so that no reason fills the list."""

_RANDOM, _COINED, _NAME = "looks random", "a coined name that recurs", "may be a name"
_TOKEN = re.compile(r"(?=.*[g-z])(?=.*[G-Z].*[A-Z])(?=.*\d)(?=.*[A-Za-z0-9]{14})[A-Za-z0-9_+-]{20,200}=*")
_CAPITALISED = re.compile(
    r"(?<![A-Za-z0-9_<./-])[A-ZÀ-Þ][a-zß-ž]{2,24}(?![A-Za-z0-9_(-]|\.\w|['’]t)(?: [A-ZÀ-Þ][a-zß-ž]{2,24}\b)?"
)


_WORD = re.compile(r"[a-z\d]+(?:-[a-z\d]+)*")
_TICKET = re.compile(r"\b([A-Z]{2,8})-[1-9]\d{2,5}\b")
_SMALL_OR_SHOUTED = re.compile(r"(?<![A-Za-z0-9_<'’.-])(?:[a-z]{3,20}|[A-Z]{3,8})(?![A-Za-z0-9_'’(>])")


class Candidate(NamedTuple):
    weight: float
    reason: str
    check: Check | None = None
    site: str = ""


@dataclass
class Candidates:
    """What the audit comes across in one chunk or, merged, in a file."""

    found: dict[str, Candidate] = field(default_factory=dict)
    coined: Counter[str] = field(default_factory=Counter)
    """Capitalised words of no dictionary: once for each reply that holds one, and twice for each prompt."""

    spoken_of: set[str] = field(default_factory=set)
    """The names from hosts that stand in a prompt or a reply."""

    def note_near_misses(self, random_runs: list[str], spans: list[Span]) -> None:
        for run in filter(_TOKEN.fullmatch, random_runs):
            self._note(run, Candidate(LIKELY, _RANDOM))
        for span in spans:
            if span.evidence is DOUBTFUL:
                reason = span.why if " " in span.why else f"nearly matched a rule: {span.why.replace('-', ' ')}"
                self._note(span.value, Candidate(DOUBT_WEIGHTS.get(span.kind, LIKELY), reason, site=span.site))

    def note_sightings(self, seen: Iterable[Sighting]) -> None:
        for one in seen:
            if one.weight >= WORTH_ASKING and '\\"' not in one.text and (site := _site_of(one)) is not None:
                self._note(one.text, Candidate(LIKELY + 4 * (one.weight - WORTH_ASKING), one.reason, one.check, site))

    def note_prose(self, record: Record, agent: Adapter, from_hosts: frozenset[str]) -> None:
        for message in writer_of(record, agent).messages(record, 0):
            if message.kind not in ("prompt", "reply", "summary"):
                continue
            text, coined = without_code(message.text), set()
            self.spoken_of |= from_hosts and from_hosts.intersection(_WORD.findall(text.lower()))
            for found in _CAPITALISED.finditer(text):
                word, ahead = found[0].partition(" ")[0], text[max(0, found.start() - 2) : found.start()]
                inside = ahead[:1].islower() or ahead[:1] == "," or not ahead.isascii()
                if _is_a_name(word) and (inside or " " in found[0] or is_cued(text, *found.span())):
                    self._note(
                        found[0] if not is_common(found[0].split()[-1]) else word,
                        Candidate(DOUBT_WEIGHTS[Kind.PERSON], _NAME),
                    )
                elif inside and _is_coined(word):
                    coined.add(word)
                    if is_cued(text, *found.span()) and language_of(text) in ("", ENGLISH):
                        self._note(found[0], Candidate(DOUBT_WEIGHTS[Kind.PERSON], _NAME))
            if message.kind == "prompt":
                for prefix in filter(is_a_tracker, _TICKET.findall(message.text)):
                    self._note(prefix, Candidate(LIKELY, "may be the prefix of your tickets"))
                coined.update(filter(_is_coined, _SMALL_OR_SHOUTED.findall(message.text[:600])))
            if coined and ((language := language_of(text)) in ("", ENGLISH) or not uses_latin_letters(language)):
                self.coined.update(dict.fromkeys(sorted(coined), 2 if message.kind == "prompt" else 1))

    def merge(self, other: Candidates) -> None:
        for text, question in other.found.items():
            self._note(text, question)
        self.spoken_of |= other.spoken_of
        if len(self.coined) < _TRACKED:
            self.coined += other.coined

    def questions(self, knowledge: Knowledge, public: set[str]) -> dict[str, Candidate]:
        """The likeliest, each in one spelling, which are worth counting."""
        known = {text: Candidate(weight, reason) for text, (reason, weight) in knowledge.questions.items()}
        coined = {
            word: Candidate(4.8 if word.istitle() else 3.25, _COINED)
            for word, n in self.coined.items()
            if n > (1 if word.istitle() else 3)
        }
        known |= {text: known[text]._replace(weight=LIKELY) for text in sorted(self.spoken_of)}
        best: dict[str, tuple[str, Candidate]] = {}
        every = (*self.found.items(), *known.items(), *coined.items())
        for text, question in sorted(every, key=lambda pair: -pair[1].weight):
            askable = len(text) > 1 and not PLACEHOLDER.search(text) and not knowledge.is_kept(Kind.PERSON, text)
            askable = askable and text.split()[0].lower() not in ASSISTANTS
            askable = askable and not (question.reason in (_NAME, _COINED) and knowledge.is_foreign(text))
            if askable and question.site not in public and letters(text) not in public:
                first, kept = best.setdefault(letters(text), (text, question))
                best[letters(text)] = first, kept._replace(check=kept.check or question.check)
        reasons: Counter[str] = Counter()
        chosen: dict[str, Candidate] = {}
        for text, question in best.values():
            reasons[question.reason] += 1
            if reasons[question.reason] <= _COUNTED // 2 and len(chosen) < 2 * _COUNTED:
                chosen[text] = question
        return chosen

    def _note(self, text: str, question: Candidate) -> None:
        if (known := self.found.get(text)) is not None:
            self.found[text] = max(known, question, key=lambda one: one.weight)._replace(
                check=known.check or question.check
            )
        elif len(self.found) < _TRACKED:
            self.found[text] = question


def ranked(questions: Mapping[str, Candidate], usage: Mapping[str, Mentions]) -> tuple[Suspect, ...]:
    """Only what is still in the file, and not what the session uses as a library."""
    scores = {
        text: (LIKELY if question.reason == IN_A_HOST and used.in_an_identifier else question.weight)
        + min(2, math.log10(used.whole or 1) / 1.5)
        for text, question in questions.items()
        if (used := usage.get(text)) and (question.check or "your" in question.reason or not used.as_code)
    }
    reasons: Counter[str] = Counter()
    for text in sorted(scores, key=scores.__getitem__, reverse=True):
        reasons[questions[text].reason] += 1
        if scores[text] >= LIKELY:
            scores[text] -= max(0, reasons[questions[text].reason] - _OF_ONE_KIND) / 2
        else:
            del scores[text]
    return tuple(
        Suspect(text, questions[text].reason, usage[text].count, tuple(usage[text].lines), questions[text].check)
        for text in sorted(scores, key=scores.__getitem__, reverse=True)[:SHOWN]
    )


def _site_of(seen: Sighting) -> str | None:
    """The blunt detector sees every link and address. None for one that is known to be public or an example."""
    if seen.check is Check.EMAIL and is_reserved(seen.text.rpartition("@")[2]):
        return None
    if seen.check is not Check.URL:
        return ""
    host, _, path = seen.text.lower().partition("/")
    if is_private_host(host):
        return registered_name(host)
    return path if path and not is_public_owner(path.partition("/")[0]) else None


@lru_cache(maxsize=8192)
def _is_a_name(word: str) -> bool:
    return is_given_name(word) and not is_common(word) and word.lower() not in word_list("eponyms")


@lru_cache(maxsize=8192)
def _is_coined(word: str) -> bool:
    return not is_known(word) and not is_wordy(word) and word.lower() not in word_list("eponyms")

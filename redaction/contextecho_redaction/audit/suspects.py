"""What nothing is sure of. It is taken out all the same, and the donor is asked whether it may go back in."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from contextecho_discovery import Message
from contextecho_redaction.audit.blunt import WORTH_ASKING, Sighting
from contextecho_redaction.donor.knowledge import DOUBT_WEIGHTS, IN_A_HOST, Knowledge
from contextecho_redaction.kinds import Check, Kind
from contextecho_redaction.names.capitals import STOCK_NAME, names_with_capitals
from contextecho_redaction.prose.vocabulary import is_public
from contextecho_redaction.records.talk import without_code
from contextecho_redaction.render.doubts import Doubt
from contextecho_redaction.results import Suspect
from contextecho_redaction.rules.base import has
from contextecho_redaction.rules.personal.domains import is_private_host, is_reserved, registered_name
from contextecho_redaction.rules.personal.history import is_a_tracker
from contextecho_redaction.rules.personal.repositories import is_public_owner
from contextecho_redaction.rules.secrets.stand_ins import says_it_is_none
from contextecho_redaction.text.spans import DOUBTFUL, PLACEHOLDER, Span
from contextecho_redaction.values.census import Mentions
from contextecho_redaction.values.cues import is_cued, speaks_of_things
from contextecho_redaction.values.spellings import Form, Where, as_doubted
from contextecho_redaction.words.languages import ENGLISH, is_small_word, language_of, uses_latin_letters
from contextecho_redaction.words.lexicon import (
    ASSISTANTS,
    is_common,
    is_generic,
    is_given_name,
    is_known,
    is_ordinary,
    is_wordy,
    letters,
    name_words,
    word_list,
)

LIKELY = 5
"""What scores less is not suspected. A weight runs from 0 to 10, and many occurrences add up to 2."""

_SITES = 20
_TRACKED = 200_000
_NAMES = (Kind.PERSON, Kind.DONOR, Kind.USER, Kind.ORGANISATION, Kind.PROJECT, Kind.TICKET)

_COINED, _NAME = "a coined name that recurs", "may be a name"
_A_PLACE = re.compile(r",? the (?:country|state|city|town|island|river)\b")
_CAPITALISED = re.compile(
    r"(?<![A-Za-z0-9_<./-])[A-ZÀ-Þ][a-zß-ž]{2,24}(?![A-Za-z0-9_(-]|\.\w|['’]t)(?: [A-ZÀ-Þ][a-zß-ž]{2,24}\b)?"
)


_AFTER_A_CAPITAL = re.compile(r"[a-z,] [A-Z][a-z]+ (?:[A-Z][a-z]+ )+\Z")
_WORD = re.compile(r"[a-z\d]+(?:-[a-z\d]+)*")
_HANDLE = re.compile(r"(?<=[a-z,:] )@([A-Za-z][\w-]{3,30})(?![\w/(-]|\.\w)")
_UNDER_AN_OWNER = re.compile(r"(?<![/\\\w>.-])<(?:USER|ORG)_\d+>/([a-z][a-z\d_-]{2,30}[a-z\d])(?![\w/<-]|\.\w)")
_A_BRANCH = re.compile(r"(?:add|fix|feat\w*|chore|bug\w*|update|patch|wip|issue|remove)\b|.*\d\d|(?:\w+-){3}")
_TICKET = re.compile(r"\b([A-Z]{2,8})-[1-9]\d{2,5}\b")
_SMALL_OR_SHOUTED = re.compile(r"(?<![A-Za-z0-9_<'’.-])(?:[a-z]{3,20}|[A-Z]{3,8})(?![A-Za-z0-9_'’(>])")


class Candidate(NamedTuple):
    weight: float
    reason: str
    check: Check | None = None
    site: str = ""
    after: frozenset[str] = frozenset()  # what led up to it, where it stood


@dataclass
class Candidates:
    """What the audit comes across in one chunk or, merged, in a file."""

    found: dict[str, Candidate] = field(default_factory=dict)
    coined: dict[tuple[str, str], int] = field(default_factory=dict)
    """Words of no dictionary, each with what stood around it: 1 for a reply, and 2 for a prompt."""

    spoken_of: set[str] = field(default_factory=set)
    """The names from hosts that stand in a prompt or a reply."""

    def note_near_misses(self, text: str, spans: list[Span]) -> None:
        for name in _UNDER_AN_OWNER.findall(text) if "<USER_" in text or "<ORG_" in text else ():
            if not is_generic(name) and not _A_BRANCH.match(name):
                self._note(name, Candidate(LIKELY, "may be another project of yours"))
        for span in spans:
            if span.evidence is DOUBTFUL:
                reason = span.why if " " in span.why else f"nearly matched a rule: {span.why.replace('-', ' ')}"
                check, after = (
                    None if span.kind in _NAMES else span.kind.check,
                    text[max(0, span.start - 8) : span.start],
                )
                weight = DOUBT_WEIGHTS.get(span.kind, LIKELY)
                self._note(span.value, Candidate(weight, reason, check, span.site, frozenset(filter(None, [after]))))

    def note_sightings(self, seen: Iterable[Sighting]) -> None:
        for one in seen:
            if one.weight >= WORTH_ASKING and '\\"' not in one.text and (site := _site_of(one)) is not None:
                self._note(one.text, Candidate(LIKELY + 4 * (one.weight - WORTH_ASKING), one.reason, one.check, site))

    def note_prose(self, messages: Iterable[Message], from_hosts: frozenset[str], *, is_talk: bool) -> None:
        """In a log, unlike talk, odd small words recur all the time."""
        for message in messages:
            if message.kind not in ("prompt", "reply", "summary"):
                continue
            text, coined = without_code(message.text), set[tuple[str, str]]()
            self.spoken_of |= from_hosts and from_hosts.intersection(_WORD.findall(text.lower()))
            for found in _capitalised(text):
                word, ahead = found[0].partition(" ")[0], text[max(0, found.start() - 2) : found.start()]
                inside = ahead[:1].islower() or ahead[:1] == "," or not ahead.isascii()
                around = text[max(0, found.start() - 40) : found.end() + 40]
                if _is_a_name(word) and (
                    is_cued(text, *found.span())
                    or ((inside or " " in found[0]) and _is_listed(word, around) and not _is_a_thing(found, around))
                ):
                    self._note(
                        found[0] if not is_common(found[0].split()[-1]) else word,
                        Candidate(DOUBT_WEIGHTS[Kind.PERSON], _NAME),
                    )
                elif inside and _is_coined(word) and not is_given_name(word):
                    coined.add((word, around))
                    if is_cued(text, *found.span()) and language_of(text) in ("", ENGLISH):
                        self._note(found[0], Candidate(DOUBT_WEIGHTS[Kind.PERSON], _NAME))
            for handle in _HANDLE.findall(text):
                if not is_wordy(handle) and not is_public(handle):
                    self._note(handle, Candidate(LIKELY, "may be somebody's handle"))
            if message.kind == "prompt":
                for prefix in filter(is_a_tracker, _TICKET.findall(message.text)):
                    self._note(prefix, Candidate(LIKELY, "may be the prefix of your tickets"))
                words = filter(_is_coined, _SMALL_OR_SHOUTED.findall(message.text[: 600 * is_talk]))
                coined.update((word, message.text[:80]) for word in words)
            if coined and ((language := language_of(text)) in ("", ENGLISH) or not uses_latin_letters(language)):
                self.coined |= dict.fromkeys(sorted(coined), 2 if message.kind == "prompt" else 1)

    def merge(self, other: Candidates) -> None:
        for text, question in other.found.items():
            self._note(text, question)
        self.spoken_of |= other.spoken_of
        if len(self.coined) < _TRACKED:
            self.coined |= other.coined

    def questions(self, knowledge: Knowledge, public: set[str]) -> dict[str, Candidate]:
        """Each in one spelling."""
        known = {text: Candidate(weight, reason) for text, (reason, weight) in knowledge.questions.items()}
        said, ways = Counter[str](), Counter(word for word, _ in self.coined)
        for (word, _), weight in self.coined.items():
            said[word] += weight
        coined = {
            word: Candidate(4.8 if word.istitle() else 3.25, _COINED)
            for word, n in said.items()
            if ways[word] > 1 and (word.istitle() or n > 3)
        }
        known |= {text: known[text]._replace(weight=LIKELY) for text in sorted(self.spoken_of)}
        best: dict[str, tuple[str, Candidate]] = {}
        every = (*self.found.items(), *known.items(), *coined.items())
        for text, question in sorted(every, key=lambda pair: -pair[1].weight):
            askable = len(text) > 1 and not PLACEHOLDER.search(text)
            askable = askable and text.split()[0].lower() not in ASSISTANTS
            just_words = knowledge.is_foreign(text) or knowledge.is_written_small(text.split()[-1])
            askable = askable and not (question.reason in (_NAME, _COINED) and just_words)
            if askable and question.site not in public and letters(text) not in public:
                first, kept = best.setdefault(letters(text), (text, question))
                best[letters(text)] = first, kept._replace(check=kept.check or question.check)
        return {text: question for text, question in best.values() if not _is_harmless(text, question)}

    def _note(self, text: str, question: Candidate) -> None:
        if (known := self.found.get(text)) is not None:
            self.found[text] = max(known, question, key=lambda one: one.weight)._replace(
                check=known.check or question.check, after=known.after | question.after
            )
        elif len(self.found) < _TRACKED:
            self.found[text] = question


def _is_a_thing(found: re.Match[str], around: str) -> bool:
    text, (start, end) = found.string, found.span()
    after_a_capital = _AFTER_A_CAPITAL.search(text, max(0, start - 30), start)
    return bool(after_a_capital or _A_PLACE.match(text, end) or speaks_of_things(around))


def _capitalised(text: str) -> Iterator[re.Match[str]]:
    """Words and pairs of words. A common word that opens a sentence is no part of the name after it."""
    for found in _CAPITALISED.finditer(text):
        first, _, second = found[0].partition(" ")
        opens = not text[max(0, found.start() - 2) : found.start()].strip(" .!?\n")
        rest = second and opens and is_common(first) and _CAPITALISED.match(text, found.end() - len(second))
        yield rest or found


def doubted(
    questions: Mapping[str, Candidate], usage: Mapping[str, Mentions], knowledge: Knowledge, *, only_talk: bool
) -> list[Doubt]:
    """Only what is in the file, and no name that the session uses as a library.

    With `only_talk` there is no code to harm, so a part of the donor's own names goes wherever it stands.
    """
    found: list[Doubt] = []
    a_directory = sum(one.reason == IN_A_HOST for one in questions.values()) > _SITES  # there, each has its title
    for text, (weight, reason, check, _, after) in questions.items():
        own = "your" in reason
        if not (used := usage.get(text)) or (used.as_code and not check and not own):
            continue
        if reason == IN_A_HOST and (used.in_an_identifier or (used.named > a_directory and not is_known(text))):
            weight, own = LIKELY, True
        if only_talk and own and not check and not is_common(text) and (text.isupper() or not is_public(text)):
            forms = [*as_doubted(text, everyday=Where.WORD, own=True)]
            found.append((Suspect(text, reason, used.count, tuple(used.lines), check), weight, forms))
        elif weight + min(2, math.log10(used.whole or 1) / 1.5) >= LIKELY:
            everyday = all(is_ordinary(word) or knowledge.is_foreign(word) for word in name_words(text))
            everyday = everyday and not (own and len(text) == 2 and not is_small_word(text) and not is_public(text))
            forms = [Form(lead + text, Where.ANYWHERE, len(lead)) for lead in sorted(after)] * bool(check)
            if check:
                forms += [] if everyday and after else [Form(text, Where.WHOLE if everyday else Where.WORD)]
            else:
                where = _as_a_name(text, used, own, reason.startswith("your"), knowledge) if everyday else None
                forms += as_doubted(text, everyday=where, own=own)
            found.append((Suspect(text, reason, used.count, tuple(used.lines), check), weight, forms))
    return found


def _as_a_name(word: str, used: Mentions, own: bool, whole: bool, knowledge: Knowledge) -> Where:
    """Where the `whole` of the donor's name is a rare word, the session seldom means anything else by it."""
    if "German" in knowledge.languages.values() and knowledge.is_foreign(word):  # every noun has a capital
        return Where.INTRODUCED
    rare = not is_common(word) and " " not in word
    telling = (whole or used.in_an_identifier or used.named) and not knowledge.is_foreign(word)
    mostly = own and rare and (telling or used.named >= max(1, used.apart / 4))
    return Where.PARTICULAR if mostly else Where.NAMED


def _is_harmless(text: str, candidate: Candidate) -> bool:
    return (
        _is_code(text, candidate.check) if candidate.check else "your" not in candidate.reason and _is_well_known(text)
    )


def _is_code(value: str, check: Check) -> bool:
    """A version or words of programming where a password might stand, or a route that is named like a home folder."""
    words = re.findall(r"[^\W_]{2,}", value)
    if re.fullmatch(r"[~^]\d+(?:\.\d+){1,2}", value) or says_it_is_none(value):  # a dependency's version, or a dummy
        return True
    if value.isupper() and words[1:] and is_public(words[0]) and max(map(len, words)) < 5:  # AES-256-GCM
        return check.is_credential
    plain = all(word.isalpha() and is_wordy(word) for word in words)
    return plain and (
        any(map(is_public, words)) if check.is_credential else check is Check.HOME_PATH and is_common(value)
    )


def _is_well_known(name: str) -> bool:
    """A guess at a person is none if a word of it names a tool or a method, unless it begins with a given name."""
    words = name.split()
    borrowed = not is_given_name(words[0]) and any(is_public(word) and not is_common(word) for word in words)
    return is_public(name) or borrowed or name.endswith("Software Foundation") or has(STOCK_NAME, name)


def _site_of(seen: Sighting) -> str | None:
    """The blunt detector sees every link and address. None for one that is known to be public or an example."""
    if seen.check is Check.EMAIL:
        mailbox, _, domain = seen.text.rpartition("@")
        coined = "mail" in domain and not is_wordy(mailbox)
        personal = "." in mailbox or coined or any(map(is_given_name, name_words(mailbox)))
        of_a_program = is_public(domain.partition(".")[0]) and not personal
        return None if is_reserved(domain) or of_a_program else ""
    if seen.check is not Check.URL:
        return ""
    host, _, path = seen.text.lower().partition("/")
    if is_private_host(host):
        return registered_name(host)
    return path if path and not is_public_owner(path.partition("/")[0]) else None


def _is_listed(word: str, around: str) -> bool:
    return any(word in name for name, _ in names_with_capitals(around, language_of(around)))


@lru_cache(maxsize=8192)
def _is_a_name(word: str) -> bool:
    return is_given_name(word) and not is_common(word) and word.lower() not in word_list("eponyms")


@lru_cache(maxsize=8192)
def _is_coined(word: str) -> bool:
    return not is_known(word) and not is_wordy(word) and word.lower() not in word_list("eponyms")

"""Every private value of one session, with its placeholder. It stays in memory and is never written down."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from functools import cache

from contextecho_discovery.agents import every_layout
from contextecho_discovery.agents.layout import tag_length
from contextecho_redaction.detect.detector import detector_for
from contextecho_redaction.detect.scans import Scans
from contextecho_redaction.donor.folders import copied_from
from contextecho_redaction.kinds import Check, Kind
from contextecho_redaction.options import Options
from contextecho_redaction.rules.base import Rule
from contextecho_redaction.rules.personal.domains import is_private_host, owner_label, registered_name
from contextecho_redaction.text.spans import DOUBTFUL, STRONG, WEAK, Evidence, Span, clue, settle, to_remove
from contextecho_redaction.values.ids import commit_stand_in, is_commit_stand_in
from contextecho_redaction.values.matcher import Matcher
from contextecho_redaction.values.spellings import Form, Where, as_guessed, forms_of, in_a_path, institute_names
from contextecho_redaction.words.characters import fold
from contextecho_redaction.words.languages import OTHER, code_of, has_dictionary, is_word_of, uses_latin_letters
from contextecho_redaction.words.lexicon import (
    is_given_name,
    is_known,
    is_stock_account,
    is_wordy,
    looks_random,
    without_accents,
)
from contextecho_redaction.words.people import listed

IN_A_HOST = "part of a host that was removed"

DOUBT_WEIGHTS = {Kind.ORGANISATION: 6, Kind.USER: 6, Kind.PERSON: 5.5}
"""How likely a doubtful finding is to be private, if more than the usual 5."""

Replacement = tuple[Kind, str, str]
"""A value's kind, its placeholder, and the value as it was first seen."""


class Knowledge:
    """What the rewrite replaces and the audit searches for, beyond what the rules find by themselves."""

    def __init__(self, *, rules: tuple[Rule, ...], keep: Collection[str], taken: Mapping[str, int]) -> None:
        """Knows no private value yet. Make one with `given`."""
        self.rules = rules
        self._client_tags = every_layout().client_tags
        self.numbers = Counter(taken)
        self._entries: defaultdict[str, dict[str, Replacement]] = defaultdict(dict)
        """By tag, and then by folded value."""
        self._searched: dict[Kind, dict[str, None]] = {}
        self._matcher = Matcher()
        self._reasons: dict[Replacement, tuple[Evidence, str]] = {}
        self._commits: dict[str, int] = {}
        self.public: set[str] = set()
        """Domains and repositories that the session shows to be public."""
        self.questions: dict[str, tuple[str, float]] = {}
        """What may be private, each with its reason and how likely it is, from 0 to 10."""
        self.languages: dict[str, str] = {}
        """The words of the session's prose that is not English, each with its language."""
        self.put_back: tuple[str, ...] = ()
        """What stays in though it is suspected, or is code in the talk."""
        self._kept_values = {fold(value) for value in keep}
        self._kept = Matcher()
        for value in keep:
            self._kept.add(Kind.TERM, value, [Form(value, Where.WORD)])

    @classmethod
    def given(cls, options: Options, taken: Mapping[str, int] | None = None) -> Knowledge:
        """What is known before a session is read: the terms, identity and account in `options`.

        `taken`: the highest number of each tag in placeholders that the source already holds.
        """
        knowledge = cls(rules=options.rules, keep=options.keep, taken=taken or {})
        knowledge.put_back = (*options.keep, *options.harmless)
        knowledge._learn_from(options)
        return knowledge

    def learn(self, kind: Kind, value: str, *, local: bool = False, placeholder: str = "") -> None:
        """A value that is kept still takes its number, so that restoring one changes no other's."""
        if not value:
            return
        if kind is Kind.COMMIT:
            value = value[:7]
            self._commits.setdefault(value, len(self._commits) + 1)
        if self.is_kept(kind, value):
            self._number(kind, value)
            return
        if kind is Kind.PERSON and self._is_the_donor(value) and not local:
            self._entries[kind.tag][fold(value)] = self._number(Kind.DONOR, value)
            kind = Kind.DONOR
        if placeholder:
            self._entries[kind.tag][fold(value)] = (kind, placeholder, value)
        elif kind is not Kind.VENDOR_ID:
            self._number(kind, value)
        if not local and value not in self._searched.setdefault(kind, {}):
            self._searched[kind][value] = None
            forms = forms_of(kind, value if kind.is_credential else _composed(value), self.is_a_word)
            self._matcher.add(kind, value, forms)
            if kind is Kind.EMAIL and self._is_the_donor(value.partition("@")[0]):
                self._learn_employer(value)

    def note(self, finding: Span) -> None:
        """Act on a finding as far as its evidence allows."""
        kind, value = finding.kind, finding.value
        if finding.evidence is DOUBTFUL and finding.start == finding.end:
            self.ask(value, finding.why, DOUBT_WEIGHTS.get(kind, 5))
        elif finding.evidence <= WEAK:
            guessed = kind is Kind.PERSON and finding.evidence is WEAK
            if guessed and " " not in value and any(value in name.split() for name in self.values(kind, Kind.DONOR)):
                return  # a lone first name keeps the placeholder of the full name that it is part of
            self.learn(kind, value, local=finding.evidence is WEAK)
            if guessed and not self.is_kept(kind, value):
                self._matcher.add(kind, value, as_guessed(value))
            self._reasons.setdefault(self.entry(finding), _reason(finding.evidence, finding.why))

    def covers(self, text: str) -> bool:
        """Whether all of it goes already, wherever it stands by itself."""
        return any(span.end - span.start == len(text) for span in self._matcher.find(text))

    def ask(self, text: str, reason: str, weight: float) -> None:
        if weight > self.questions.get(text, ("", 0))[1]:
            self.questions[text] = (reason, weight)

    def reason(self, entry: Replacement) -> tuple[Evidence, str]:
        return self._reasons.get(entry, (STRONG, ""))

    def is_a_word(self, word: str) -> bool:
        """Of English, or one that the session's prose in another language uses."""
        language = self.languages.get(word.lower())
        return is_known(word) or (
            language is not None and not is_given_name(word) and is_word_of(language, word.lower())
        )

    def is_foreign(self, text: str) -> bool:
        """Made of words of the session's other languages, and of no name that is in their dictionaries by fame."""
        spoken = [language for language in set(self.languages.values()) if has_dictionary(language)]
        codes = set(map(code_of, spoken))

        def is_a_name(word: str) -> bool:
            a_surname = listed(word).surname and codes.isdisjoint(listed(word).frequent_in)
            return is_given_name(word) or (a_surname and not self.is_written_small(word))

        return bool(self.languages) and all(
            not is_a_name(word)
            and ((word in self.languages and self.is_a_word(word)) or any(is_word_of(one, word) for one in spoken))
            for word in re.split(r"[ -]", text.lower())
        )

    def is_written_small(self, word: str) -> bool:
        """By prose in a language that has no dictionary here. Only that shows a word of it to be no name."""
        language = self.languages.get(word.lower(), OTHER)
        return language != OTHER and not has_dictionary(language) and uses_latin_letters(language)

    def commit(self, value: str) -> str:
        return value if is_commit_stand_in(value) else commit_stand_in(self._commits.get(value[:7], 0), len(value))

    def learn_disclosure(self, sentence: str, placeholder: str, context: str) -> None:
        """`context` holds the sentence and a little around it, by which even a one-word sentence is found again."""
        if not self.is_kept(Kind.DISCLOSURE, sentence):
            self.learn(Kind.DISCLOSURE, sentence, placeholder=placeholder)
            lead = context.index(sentence)
            form = Form(
                context, Where.ALONE if context == sentence else Where.WORD, lead, len(context) - lead - len(sentence)
            )
            self._matcher.add(Kind.DISCLOSURE, sentence, [form])

    def learn_folder(self, parent: str, name: str) -> None:
        self.note(clue(Kind.PROJECT, name, why="the working folder"))
        if not self.is_kept(Kind.PROJECT, name):
            self._matcher.add(Kind.PROJECT, name, in_a_path(parent, name))
            if first := copied_from(name):
                self.note(clue(Kind.PROJECT, first, why="the working folder, without its number"))

    def entry(self, span: Span) -> Replacement:
        """A value that shows only once its neighbours are replaced was never numbered, and gets a bare tag."""
        value = span.value[:7] if span.kind is Kind.COMMIT else span.value
        entry = self._entries.get(span.kind.tag, {}).get(fold(value))
        return entry or (span.kind, f"<{span.kind.tag}>", span.value)

    def find(self, text: str, label: str = "", scans: Scans | None = None) -> list[Span]:
        """Everything to remove from a text."""
        spans = self.findings(text, label, scans)
        return spans and [span for span in to_remove(spans) if span.site not in self.public]

    def replaced(self, text: str) -> str:
        """A short text from outside the file, such as a path, as redaction would have written it."""
        for span in reversed(settle(self.find(text))):
            text = text[: span.start] + self.entry(span)[1] + text[span.end :]
        return text

    def findings(self, text: str, label: str, scans: Scans | None) -> list[Span]:
        """What the rules and the learned values find, whatever its evidence, less what the donor chose to keep."""
        spans = detector_for(self.rules).spans(text, label, self._matcher.find, scans)
        if spans and (start := tag_length(text, self._client_tags)):
            spans = [span for span in spans if span.end > start or not span.end]
        if spans and self._kept_values:
            kept = self._kept.spans(text)
            spans = [
                span
                for span in spans
                if not self.is_kept(span.kind, span.value)
                and not (
                    can_be_kept(span.kind, span.value)
                    and any(k.start <= span.start and span.end <= k.end for k in kept)
                )
            ]
        return spans

    def values(self, *kinds: Kind) -> list[str]:
        return [value for kind in kinds for value in self._searched.get(kind, ())]

    def note_on(self, check: Check) -> str:
        """Says when a check has no value to search for. That is no failure."""
        if check is Check.TERM and not self.values(Kind.TERM):
            return "no terms were given"
        if check is Check.IDENTITY and not self.values(Kind.DONOR, Kind.PERSON):
            return "no name is known; patterns only"
        if check is Check.USERNAME and not self.values(Kind.HOME, Kind.USER, Kind.MACHINE):
            return "no username is known; patterns only"
        return ""

    def _number(self, kind: Kind, value: str) -> Replacement:
        entries, key = self._entries[kind.tag], fold(value)
        if key not in entries:
            self.numbers[kind.tag] += 1
            placeholder = self.commit(value) if kind is Kind.COMMIT else f"<{kind.tag}_{self.numbers[kind.tag]}>"
            entries[key] = (kind, placeholder, value)
        return entries[key]

    def is_kept(self, kind: Kind, value: str) -> bool:
        return can_be_kept(kind, value) and fold(value[:7] if kind is Kind.COMMIT else value) in self._kept_values

    def _is_the_donor(self, name: str) -> bool:
        """Whether a name is the donor's own, or fits the name of a home folder."""
        words = re.findall(r"[^\W\d_]+", without_accents(fold(name)))
        if not words:
            return False
        handles = {"".join(words), words[0][0] + words[-1], words[0] + words[-1][0], words[0], words[-1]}
        homes = {re.sub(r"[\W\d_]", "", fold(home)) for home in self.values(Kind.HOME)}
        own = {re.sub(r"[\W\d_]", "", without_accents(fold(donor))) for donor in self.values(Kind.DONOR)}
        return bool(handles & homes) or "".join(words) in own

    def _learn_employer(self, email: str) -> None:
        if is_private_host(domain := email.rpartition("@")[2]):
            self.learn(Kind.HOST, registered_name(domain))
            self.learn(Kind.ORGANISATION, owner_label(domain))

    def _learn_from(self, options: Options) -> None:
        identity, account = options.identity, options.account
        for term in options.terms:
            self.learn(Kind.TERM, term)
        for name in (identity.name, *account.names):
            if name.lower() != "anonymous" and not is_stock_account(name):
                self.learn(Kind.DONOR, name)
        if len(identity.institute) > 1 and not self.is_kept(Kind.DONOR, identity.institute):
            self.learn(Kind.DONOR, identity.institute, local=True)
            for name in institute_names(identity.institute):
                self._matcher.add(Kind.DONOR, identity.institute, forms_of(Kind.TERM, _composed(name)))
        for kind, names in ((Kind.HOME, account.usernames), (Kind.MACHINE, account.machines)):
            for name in names:
                if not is_stock_account(name):
                    self.learn(kind, name)
        for email in filter(None, (identity.email, *account.emails)):
            self.learn(Kind.EMAIL, email)
            self._learn_employer(email)
            if len(mailbox := email.partition("@")[0]) >= 5 and not is_wordy(mailbox):
                self.learn(Kind.USER, mailbox)


@cache
def _reason(evidence: Evidence, why: str) -> tuple[Evidence, str]:
    """One object for the many values that have it."""
    return evidence, why.replace("-", " ")


def can_be_kept(kind: Kind, value: str) -> bool:
    """Anything but a sure credential. What somebody chose as a password may also be a word of the program."""
    if kind is Kind.CREDENTIAL:
        return not looks_random(value)
    return not kind.is_credential and kind not in (Kind.TERM, Kind.BLOB)


def _composed(value: str) -> str:
    return unicodedata.normalize("NFKC", value)

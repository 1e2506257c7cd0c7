"""Remove, ask or keep: what is done with each finding of pass one, now that the whole session is known."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, pairwise

from contextecho_redaction.donor.folders import coined_folders, name_of_folder, project_folders, roots_of
from contextecho_redaction.donor.knowledge import IN_A_HOST, Knowledge
from contextecho_redaction.donor.ties import Ties
from contextecho_redaction.kinds import Kind
from contextecho_redaction.names.search import BY_THE_MODEL
from contextecho_redaction.rules.base import has
from contextecho_redaction.rules.personal.domains import TENANTS, is_private_host, owner_label, registered_name
from contextecho_redaction.rules.personal.go_modules import ENTERED, FETCHED, IMPORTED, TESTED
from contextecho_redaction.rules.personal.manifests import MANIFEST
from contextecho_redaction.rules.personal.repositories import WORKED_ON, own_repository
from contextecho_redaction.text.spans import DOUBTFUL, PUBLIC, STRONG, WEAK, Span, clue
from contextecho_redaction.values.census import Mentions
from contextecho_redaction.words.lexicon import (
    is_common,
    is_generic,
    is_given_name,
    is_known,
    is_ordinary,
    is_technical,
    is_wordy,
    letters,
    name_words,
    word_list,
)

_ADDRESSES_OF_A_TEAM = 200
"""Past this many, they are a list of customers, and only the donor's very name in one gives away their firm."""

_ASKED_ABOUT = 3000
"""Of a table of customers, the parts of only this many finds of a kind can become questions."""

_OWN = (Kind.HOME, Kind.DONOR, Kind.PROJECT, Kind.ORGANISATION, Kind.TERM)


def to_look_up(findings: Iterable[Span]) -> list[str]:
    """Names that are private unless the session also uses them as a library or a keyword."""
    guessed = (word for finding in findings if _may_be_code(finding) for word in finding.value.split())
    return [*guessed, *(finding.value for finding in findings if finding.why == MANIFEST)]


def weigh(
    findings: Sequence[Span], folders: Sequence[str], usage: Mapping[str, Mentions], knowledge: Knowledge
) -> None:
    """`findings` are in the order of first sight."""
    for finding in findings:
        unclear = finding.why == MANIFEST and _is_borrowed(finding, usage) and not usage[finding.value].unpacked
        if unclear and not is_generic(finding.value):
            knowledge.ask(finding.value, "your package's name, or a dependency's", 5)
    findings = [f for f in findings if not _is_borrowed(f, usage) and not _is_just_words(f, knowledge)]
    # Home folders and the donor's own name come first: they tell which of the other people is the donor.
    for finding in findings:
        if finding.kind in (Kind.HOME, Kind.DONOR) and finding.evidence is STRONG:
            knowledge.note(finding)
    roots = roots_of(folders)
    for folder in folders:
        for parent, name in project_folders(folder) if folder in roots else coined_folders(folder):
            knowledge.learn_folder(parent, name)
    ties = _ties(findings, knowledge)
    findings += _own_modules(findings, roots, ties)
    a_dump = sum(finding.kind is Kind.EMAIL for finding in findings) > _ADDRESSES_OF_A_TEAM
    findings = [one for finding in findings for one in _with_ties(finding, ties, a_dump)]
    knowledge.public |= _public(findings)
    for finding in findings:
        if finding.site not in knowledge.public:
            knowledge.note(finding)
    for text, reason, weight in _stems(_first_of_each_kind(findings), knowledge, ties):
        knowledge.ask(text, reason, weight)


def _first_of_each_kind(findings: Sequence[Span]) -> list[Span]:
    numbers = {kind: count() for kind in Kind}
    return [finding for finding in findings if next(numbers[finding.kind]) < _ASKED_ABOUT]


def _is_borrowed(finding: Span, usage: Mapping[str, Mentions]) -> bool:
    if finding.why == MANIFEST:
        return finding.value in usage and usage[finding.value].as_dependency
    return _may_be_code(finding) and any(word in usage and usage[word].as_code for word in finding.value.split())


def _may_be_code(finding: Span) -> bool:
    """A guess at a person, or one word that is no known name, however sure its place made it seem."""
    alone = " " not in finding.value and finding.value.istitle() and not is_given_name(finding.value)
    return finding.kind is Kind.PERSON and (finding.evidence is WEAK or (alone and finding.evidence is STRONG))


def _is_just_words(finding: Span, knowledge: Knowledge) -> bool:
    """A line whose language was mistaken may have reached the English model."""
    unseen = " " not in finding.value and finding.value.lower() not in knowledge.languages
    if finding.why != BY_THE_MODEL or (unseen and finding.evidence is not DOUBTFUL):
        return False
    return any(map(knowledge.is_written_small, finding.value.split())) or knowledge.is_foreign(finding.value)


def _ties(findings: Sequence[Span], knowledge: Knowledge) -> Ties:
    ties = Ties()
    for name in knowledge.values(*_OWN):
        ties.add_person(name)
    for finding in findings:
        if finding.kind in _OWN and finding.evidence is STRONG:
            ties.add(finding.value)
    for finding in findings:  # a repository with the name of the working folder gives away its owner
        owner, _, name = finding.value.partition("/")
        if finding.kind is Kind.REPOSITORY and finding.evidence is not PUBLIC and name and ties.is_own(name):
            ties.add(owner)
    return ties


def _own_modules(findings: Sequence[Span], roots: Sequence[str], ties: Ties) -> list[Span]:
    """Their owners become ties. Go lets only a module itself import its `internal` packages."""
    uses = [f for f in findings if f.why in (IMPORTED, ENTERED, TESTED)]
    fetched = {finding.value for finding in findings if finding.why == FETCHED}
    folders = set(map(name_of_folder, roots))
    own: list[Span] = []
    for use in uses:
        owner, _, name = use.value.partition("/")
        likely = use.why == ENTERED or name.lower() in folders
        if use.why == TESTED or ties.is_own(name) or (likely and use.value not in fetched):
            if "." in owner:
                own.append(clue(Kind.HOST, registered_name(owner), why="the host of your module"))
                owner = owner_label(owner)
            ties.add(owner)
            own += own_repository(owner, "" if is_generic(name) else name)
    return own


def _with_ties(finding: Span, ties: Ties, a_dump: bool) -> Iterator[Span]:
    """What bears one of the donor's names is theirs, wherever it stood."""
    if finding.kind is Kind.REPOSITORY and finding.site:
        owner, _, name = finding.value.partition("/")
        if ties.bears_one(owner):
            finding = clue(Kind.REPOSITORY, finding.value, STRONG if name else WEAK, "a repository of yours")
            yield from own_repository(owner, name if ties.is_own(name) else "")
    elif finding.kind is Kind.HOST and finding.site and is_private_host(finding.value) and ties.of_a_host(finding.site):
        finding = clue(Kind.HOST, finding.value, why="a host of yours")
    elif finding.kind is Kind.USER and finding.evidence is not STRONG and ties.bears_one(finding.value):
        finding = clue(Kind.USER, finding.value, why="a handle of yours")
    elif finding.kind is Kind.EMAIL and finding.evidence is STRONG:
        mailbox, _, domain = finding.value.partition("@")
        if (ties.is_own if a_dump else ties.bears_one)(mailbox) and is_private_host(domain):
            yield clue(Kind.ORGANISATION, owner_label(domain), why="the domain of your address")
        if domain == "users.noreply.github.com" and len(number := mailbox.partition("+")[0]) > 4 and number.isdigit():
            yield clue(Kind.CLOUD, number, why="the account in an address")
        elif len(mailbox) >= 5 and mailbox.isalnum() and not is_wordy(mailbox.rstrip("0123456789")):
            yield clue(Kind.USER, mailbox, why="the handle in an address")
    yield finding


def _public(findings: Sequence[Span]) -> set[str]:
    """A host that was named before a search found it may be the donor's own, and is not public for that."""
    public: set[str] = set()
    named: set[str] = set()
    for finding in findings:
        if finding.evidence is not PUBLIC:
            named.add(finding.site if finding.kind is Kind.HOST else "")
        elif finding.site not in named or finding.why != "a search result":
            public.add(finding.site)
    return public - {""}


def _stems(findings: Sequence[Span], knowledge: Knowledge, ties: Ties) -> Iterator[tuple[str, str, float]]:
    """Parts of what was removed that are too plain to remove unasked. Only those still in the file are asked about."""
    for kind, whose in ((Kind.PROJECT, "project's"), (Kind.ORGANISATION, "firm's or account's"), (Kind.HOME, "login")):
        for name in knowledge.values(kind):
            words = name_words(name)
            if not is_generic(name):
                yield name, f"your {whose} name", 10
            for word in words:
                telling = not is_common(word) and (word == words[0] or not is_technical(word))
                if len(word) > 2 and telling and not word.isdigit():
                    yield word, f"part of your {whose} name", 7 if is_wordy(word) else 9
            for pair in pairwise(words) if len(words) > 2 else ():
                if not is_generic("-".join(pair)) and min(map(len, pair)) > 2:
                    yield " ".join(pair), f"part of your {whose} name", 4.5
            if kind is not Kind.HOME and (spaced := _words_run_together(name)):
                yield spaced, f"part of your {whose} name", 6
            if kind is Kind.HOME:
                yield from ((part, "part of your login name", 7) for part in _names_in_a_handle(name))
            elif len(initials := "".join(word[0] for word in words)) > 2 and initials.isalpha():
                yield initials.upper(), f"the initials of your {whose} name", 6 if _is_coined(initials) else 2
    for name in knowledge.values(Kind.DONOR):
        yield from ((word, "part of your name", 8) for word in name.split() if len(word) > 2)
    domains = [finding.value.rpartition("@")[2] for finding in findings if finding.kind is Kind.EMAIL]
    mail_domains = {letters(name) for one in filter(is_private_host, domains) for name in (one, owner_label(one))}
    has_a_remote = any(finding.kind is Kind.REPOSITORY and finding.evidence is STRONG for finding in findings)
    for finding in findings:
        if finding.site in knowledge.public or finding.evidence > WEAK:
            continue
        if finding.kind is Kind.HOST and "." in finding.value:
            yield from _in_a_host(finding.value, ties)
        elif finding.kind is Kind.REPOSITORY:
            owner, _, name = finding.value.partition("/")
            if finding.evidence is STRONG and name and not is_generic(name):
                yield name, "the name of a repository of yours", 6
                parts = (part for part in re.split(r"[-_.]", name) if len(part) > 3 and not is_wordy(part.lower()))
                yield from ((part, "part of the name of a repository of yours", 6) for part in parts)
            elif finding.evidence is STRONG and name_words(name)[1:]:
                yield name, "the name of the repository that was worked on", 5
            if finding.evidence is STRONG or (finding.why == WORKED_ON and not has_a_remote):
                coined = (word for word in name_words(owner) if len(word) > 4 and _is_coined(word) and word != owner)
                yield from ((word, "part of the owner of a repository of yours", 6) for word in coined)
            if not is_technical(owner):
                likely_own = (finding.why == WORKED_ON and not has_a_remote) or letters(owner) in mail_domains
                yield owner, "the owner of a repository that was removed", 5 if likely_own else 3
        elif finding.kind is Kind.PERSON and finding.why != BY_THE_MODEL:
            parts = (word for word in finding.value.split() if not is_ordinary(word) and not knowledge.is_foreign(word))
            yield from ((word, "part of a name that was removed", 5) for word in parts)


def _is_coined(word: str) -> bool:
    return word.isalpha() and not is_known(word) and word.lower() not in word_list("software")


def _names_in_a_handle(handle: str) -> list[str]:
    """A name before a number, or a given name and a surname, run together."""
    if (bare := handle.rstrip("0123456789")) != handle and len(bare) > 3 and not is_ordinary(bare):
        return [bare, *_names_in_a_handle(bare)]
    cuts = (cut for cut in range(len(handle) - 4, 3, -1) if handle.isalpha() and is_given_name(handle[:cut]))
    return next(([handle[:cut].title(), handle[cut:].title()] for cut in cuts if not is_common(handle[cut:])), [])


def _words_run_together(name: str) -> str:
    """An account's name has no spaces, and gets a word before it where the plain one is taken: thepaperkite."""
    bare = re.sub(r"^(?:the|get|try|use)(?=[a-z]{7})", "", name)
    pairs = ((bare[:cut], bare[cut:]) for cut in range(3, len(bare) - 2) if bare.isalpha() and not is_known(bare))
    spaced = (" ".join(pair).title() for pair in pairs if all(map(is_ordinary, pair)))
    return next((one for one in spaced if not is_generic(one)), "")


def _in_a_host(host: str, ties: Ties) -> Iterator[tuple[str, str, float]]:
    """Most hosts are some vendor's, so the name in one is asked about only if the session makes more of it."""
    if ties.of_a_host(host):
        labels = (label for label in host.split(".")[:-1] if len(label) > 2 and not is_common(label))
        yield from ((label, "part of a host of yours", 7) for label in labels if not is_generic(label))
    first = re.split(r"[.-]", host)[0] if has(rf"\.(?:{TENANTS})$", host) else ""
    for label in (owner_label(host), first):
        if len(label) > 2 and not is_ordinary(label) and not is_generic(label):
            yield label, IN_A_HOST, 3

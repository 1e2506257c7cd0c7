"""People named in a field: git logs, headers, copyright lines, package files, records."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.detect.spans import Span
from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import Match, Rule, after, compiled, has, span_of
from contextecho_redaction.words.lexicon import (
    has_wordlike_surname,
    is_common,
    is_given_name,
    is_ordinary,
    is_stock_account,
    is_technical,
    is_wordy,
)

_PART = r"(?:\p{Lu}\.|\p{Lu}[\p{LC}\p{M}]{0,24}+(?:['’-](?!s\b)\p{LC}{1,24}+){0,2})"
_PARTICLE = r"(?:(?:van|von|de|der|den|da|di|del|della|dos|du|la|le|bin|ibn|al|el|ter|ten) ){0,2}"
FULL_NAME = rf"{_PART}(?: {_PARTICLE}{_PART}){{1,3}}(?![\w(])"
_ANY_NAME = rf"(?:{FULL_NAME}|{_PART}(?![\w(])|\p{{Han}}{{1,3}} ?\p{{Han}}{{1,3}}|\p{{Hangul}}{{2,4}})"
_NOT_A_PERSON = (
    r"(?i)\b(?:inc|llc|ltd|gmbh|corp|corporation|foundation|team|authors?|contributors|developers|project|software|"
    r"university|institute|bot|community|maintainers|holders?|notice|all rights|license|your|name|unknown|anonymous|example|test|"
    r"(?:john|jane) (?:doe|smith)|claude (?:code|opus|sonnet|haiku|ai|agent)|committed yet)\b|^claude$"
)
_ROLES = (
    r"authors?|maintainers?|committer|commit|tagger|owner|assignee|reporter|reviewers?|contact|creator|contributors?",
    r"(?:co-authored|signed-off|reviewed|acked|tested|reported|suggested|helped|created|written|maintained|modified|"
    r"updated|approved|requested|submitted|contributed|authored)[ _-]?by|assigned[ _-]?to",
    r"attendees|participants|developer|customer|patient|employee|sender|recipient|manager|card_?holder|autor|auteur|作者",
    r"from|to|cc|(?-i:FN|cn)",
)
_KINDS_OF_NAME = (
    r"(?:full|first|last|given|family|display|real|sur|legal|author|committer|owner|assignee|reporter|reviewer|contact|"
    r"creator|maintainer|customer|patient|employee|sender|recipient|manager|holder)[ ._-]?name"
)
_THEN_A_NAME = (
    r"""_*["'*]* *[:=>][>*]* *(?:[\[({]?["']?(?:[A-Z][^A-Z_]|[^\x00-\x7f])|[\[({]?\s*(?:["'<]?name\b|<id>|- [A-Zn]))"""
)
_SET = r"""(?:__)?["'*]{0,2} {0,12}(?:[:=>]|=>)[*]{0,2}[ \t]{0,20}[\[({]?["']?"""


def is_person(name: str) -> bool:
    """Whether capitalised words, in a place meant for a name, are one."""
    words = name.replace(".", " ").split()
    if has(_NOT_A_PERSON, name) or all(is_technical(word) or len(word) < 2 for word in words):
        return False
    if has(r"^\w*[A-Z]{3}[a-z]\w*$", name):
        return False  # a class, as in "written by JSONEncoder"
    if len(words) == 1:
        return not is_stock_account(name) and not name.isupper() and (is_given_name(name) or not is_wordy(name))
    return any(map(is_given_name, words)) or not all(map(is_ordinary, words))


def _listed(match: Match) -> Iterator[Span]:
    """One name, or several with commas or "and" between."""
    found: Match | None = match
    following = compiled(rf"""(?: <[^<>\n]{{1,99}}>)?["']?(?:,? and |, ?| & |; )["']?(?P<value>{FULL_NAME})""")
    while found and is_person(found["value"]) and _is_surely_a_name(found["value"]):
        if has(r"^,? (?:Inc|LLC|Ltd|GmbH|AB|AG|S\.A)\b", after(found, 8)):
            return
        yield span_of(found, Kind.PERSON)
        found = following.match(match.string, found.end())


def _is_surely_a_name(name: str) -> bool:
    words = name.replace(".", " ").split()
    return not any(map(is_technical, words)) or is_given_name(words[0]) or not all(map(is_ordinary, words))


def _beside_an_address(match: Match) -> Iterator[Span]:
    start, name = match.start("value"), match["value"]
    while name.count(" ") > 1 and is_common(first := name.partition(" ")[0]) and not is_given_name(first):
        start, name = start + len(first) + 1, name[len(first) + 1 :]  # "Ask Ines Varga <…>"
    if not has(_NOT_A_PERSON, name) and not all(map(is_technical, name.split())):
        yield Span(start, start + len(name), Kind.PERSON, name)


def _signed(match: Match) -> Iterator[Span]:
    """Git prints whatever the author typed: a handle, lower case, any script."""
    name = match["value"].strip()
    if (
        not has(_NOT_A_PERSON + r"|^claude\b|\[bot\]|[<${]", name)
        and not is_technical(name)
        and not is_stock_account(name)
    ):
        kind = Kind.PERSON if " " in name or name[0].isupper() or not name.isascii() else Kind.USER
        yield Span(match.start("value"), match.start("value") + len(name), kind, name)


def _own_name(match: Match) -> Iterator[Span]:
    for span in _signed(match):
        if " " in span.value or not (is_common(span.value) or (span.value.islower() and is_ordinary(span.value))):
            yield span._replace(kind=Kind.DONOR)


def _has_given_name(name: str) -> bool:
    first, *rest = name.split()
    if is_common(first) and any(map(is_common, rest)):
        return False  # "Mark Stale Issues"
    plain = [first] if has_wordlike_surname(name) else [first, *rest]
    foreign = not any(map(is_ordinary, plain)) and not is_wordy(name)
    return is_person(name) and (is_given_name(first) or foreign) and not any(map(is_technical, rest))


RULES = (
    Rule(
        "git-signature",
        Kind.PERSON,
        r"(?:\b(?:Author|Commit|Committer|Tagger|[\w-]{2,20}-[Bb]y): {1,8}|^(?:author|committer) )(?P<value>[^\s<>\"'][^<>\n\"=]{1,60}?) <",
        trigger=r"(?:(?:Author|Commit|Committer|Tagger|-[Bb]y):|author|committer) [^\n<]+<",
        refine=_signed,
        must_catch=("Author: «ines varga» <x>", "Signed-off-by: «山田 太郎» <x>"),
        must_keep=("Co-Authored-By: Claude Opus 4.5 <noreply@anthropic.com>",),
    ),
    Rule(
        "own-name",
        Kind.DONOR,
        r"""(?:\bGit user: |\buser\.name[= ]|GIT_(?:AUTHOR|COMMITTER)_NAME=|\[user\][^\[]{0,120}?\bname = )"""
        r"""(?:["'](?P<value>[^"'\n]{2,60})["']|(?P<value>\p{L}[\p{L}'-]{1,30}(?: \p{Lu}[\p{L}.'-]{0,30}){0,3})(?=\r?$|\\n))"""
        rf"|\b(?i:my name is|call me|ich heiße|je m'appelle|me llamo) (?P<value>{_ANY_NAME})",
        trigger=r"(?i)Git user: |user\.name|GIT_\w+_NAME=|\[user\]|my name is|call me|ich hei|m'appelle|me llamo",
        lines=4,
        refine=_own_name,
        must_catch=('git config user.name "«Ines Varga»"', "Hi, my name is «Ingrid»."),
        must_keep=("user.name = form.name", "My name is Claude.", "set the user.name configuration"),
    ),
    Rule(
        "role-field",
        Kind.PERSON,
        rf"(?:(?<![A-Za-z])(?i:{'|'.join(_ROLES)}|{_KINDS_OF_NAME}){_SET}"
        rf"""(?:\s{{0,20}}["']?name["']? ?[:=] ?["']|\s{{0,20}}(?:<id>\w+</id>\s{{0,20}})?<name>|\s{{1,20}}- (?:name: )?)?|(?:@|\\|--)author[ ={{]["']?|name="author" content="|[Aa]uthor:: """
        r"|\b(?i:created|written|maintained|contributed|authored|developed|built|made) by )"
        rf"(?P<value>{_ANY_NAME})",
        trigger=(
            *(rf"(?i:{words}){_THEN_A_NAME}" for words in (*_ROLES, _KINDS_OF_NAME)),
            r"""(?:@|\\|--)author|name="author"|uthor::|(?:ed|en|built|made) by [A-Z]""",
        ),
        lines=2,
        refine=_listed,
        must_catch=(
            'authors = ["«Ines Varga»", "«Olu van der Berg»"]',
            " * @author «Ines Varga»",
            '"author": {\n  "name": "«Ines Varga»"',
            'first_name: "«Ingrid»"',
        ),
        must_keep=(
            "Author: The Rust Project Developers",
            "owner: Optional[User]",
            "To: Be Decided",
            "fields written by GGUFWriter",
            'displayName: "Build Image"',
        ),
    ),
    Rule(
        "name-field",
        Kind.PERSON,
        rf"(?<![A-Za-z])(?i:name|user){_SET}(?P<value>{FULL_NAME})|^ *\d+\t(?P<value>{FULL_NAME})$|:x:\d+:\d+:(?P<value>{FULL_NAME})",
        trigger=r"""(?i:name|user)["'*]* *[:=>][ "'*]*[A-Z][^\s]+ [A-Z]|\d\t[A-Z][^\s]+ [A-Z]|:x:\d+:\d+:[A-Z]""",
        accept=_has_given_name,
        must_catch=('{"name": "«Ingrid Varga»"}', "    41\t«Ingrid Varga»"),
        must_keep=("name: Mark Stale Issues", "name: Run Unit Tests"),
    ),
    Rule(
        "name-beside-an-address",
        Kind.PERSON,
        rf"""(?<![\w.'’-])(?P<value>{FULL_NAME})(?:"? [<(]|["']?(?:[,;\t|]| \|) ?\s{{0,12}}["']?(?:e?mail["']? ?[:=] ?["']?)?)[\w.+-]{{1,64}}@[\w-]+\.""",
        trigger=r"[^\s@]@[^\s@.]+\.",
        refine=_beside_an_address,
        must_catch=("Ask «Mark Brown» <«mb@tavolino.io»>", '{ name = "«Olu Adebayo»", email = "«o@tavolino.io»" }'),
        must_keep=("Support Team <support@example.com>",),
    ),
    Rule(
        "copyright",
        Kind.PERSON,
        rf"(?:(?i:copyright(?:text:)?)(?: \([cC]\)| ©)?|©|\([cC]\)(?= \d))(?: \d{{4}}(?: ?[-–,] ?(?:\d{{2,4}}|present)){{0,9}},?)? (?:by )?(?P<value>{FULL_NAME})",
        trigger=r"(?i)copyright|©|\(c\) \d",
        refine=_listed,
        must_catch=("Copyright (c) 2019-2026 «Ines Varga»",),
        must_keep=("Copyright 2026 Python Software Foundation", "Copyright 2020 Google LLC"),
    ),
    Rule(
        "blame-and-log",
        Kind.PERSON,
        rf"\((?P<value>{_ANY_NAME}) +\d{{4}}-\d\d-\d\d |\b[0-9a-f]{{7,40}}[ |,-]{{1,3}}(?P<value>{FULL_NAME})[ |,(]{{1,9}}(?:\d{{4}}-\d\d|\d+ \w+ ago)"
        rf"| ago\) [<\[](?P<value>{FULL_NAME})[>\]]",
        trigger=r"[^\d\s][ |,(]+\d{4}-\d\d-\d\d| ago",
        accept=is_person,
        must_catch=(
            "3f2a9c1d («Ines Varga» 2026-03-02 09:14:00 +0100 12) x = 1",
            "3f2a9c1 - «Ines Varga», 2 days ago : fix",
        ),
        must_keep=("00000000 (Not Committed Yet 2026-03-02 09:14:00",),
    ),
)

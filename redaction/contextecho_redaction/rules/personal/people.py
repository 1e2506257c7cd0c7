"""People named in a field: git logs, headers, copyright lines, package files, credits."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import Match, Rule, after, has, span_of
from contextecho_redaction.rules.personal.invented import is_invented
from contextecho_redaction.rules.rows import Row, either, rows
from contextecho_redaction.text.spans import WEAK, Span
from contextecho_redaction.words.lexicon import (
    has_wordlike_surname,
    is_common,
    is_given_name,
    is_known,
    is_ordinary,
    is_stock_account,
    is_technical,
    is_wordy,
)

_PART = r"(?:\p{Lu}\.|\p{Lu}[\p{LC}\p{M}]{0,24}+(?:['’-](?!s\b)\p{LC}{1,24}+){0,2})"
_PARTICLE = r"(?:(?:van|von|de|der|den|da|di|del|della|dos|du|la|le|bin|ibn|al|el|ter|ten) ){0,2}"
FULL_NAME = rf"{_PART}(?: {_PARTICLE}{_PART}){{1,3}}(?![\w(])"
KOREAN_SURNAMES = "김이박최정강조윤장임한오서신권황안송류홍문양손배백허유남심노"
_ANY_NAME = rf"(?:{FULL_NAME}|{_PART}(?![\w(\[<]|\.\w|::)|\p{{Han}}{{1,3}} ?\p{{Han}}{{1,3}}|[{KOREAN_SURNAMES}]\p{{Hangul}}{{1,3}}+(?<![을를는의가]))"
_ORGANISATIONS = either(
    r"inc|llc|ltd|gmbh|corp|corporation|foundation|team|authors?|contributors|developers|project|software",
    r"university|institute|bot|community|maintainers|holders?",
)
_NOBODY = either(
    r"notice|all rights|license|your|name|unknown|anonymous|example|test|committed yet",
    r"(?:john|jane) (?:doe|smith)|claude (?:code|opus|sonnet|haiku|ai|agent)|copilot|human",
)
_NOT_A_PERSON = rf"(?i)\b(?:{_ORGANISATIONS}|{_NOBODY})\b|^claude$"
_MAKERS = (
    r"authors?|maintainers?|committer|commit|tagger|owner|assignee|reporter|reviewers?|contact|creator|contributors?"
)
_DEEDS = either(
    r"co-authored|signed-off|reviewed|acked|tested|reported|suggested|helped|created|written|maintained|modified",
    r"updated|approved|requested|submitted|contributed|authored",
)
_PARTIES = r"attendees|participants|developer|customer|patient|employee|sender|recipient|manager|card_?holder|autor|auteur|作者"
_A_CAPITAL = r"""[\[({]?["']?(?:[A-Z][^A-Z_]|[^\x00-\x7f])"""
_A_RECORD = r"""[\[({]?\s*(?:["'<]?name\b|<id>|- [A-Zn])"""
_THEN_A_NAME = rf"""_*["'*]* *[:=>][>*]* *(?:{_A_CAPITAL}|{_A_RECORD})"""
_INNER_NAME = either(
    r"""\s{0,20}["']?name["']? ?[:=] ?["']""",  # JSON and TOML
    r"\s{0,20}(?:<id>\w+</id>\s{0,20})?<name>",  # Maven
    r"\s{1,20}- (?:name: )?",  # YAML
)
_SET = r"""(?:__)?["'*]{0,2} {0,12}(?:[:=>]|=>)[*]{0,2}[ \t]{0,20}[\[({]?["']?"""


def is_person(name: str) -> bool:
    """Whether capitalised words, in a place meant for a name, are one."""
    words = name.replace(".", " ").split()
    if has(_NOT_A_PERSON, name) or is_invented(name) or all(is_technical(word) or len(word) < 2 for word in words):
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
        if found["value"].startswith("Claude ") and has(r"^ (?:\d|<noreply)", after(found, 12)):
            return  # a model
        yield span_of(found, Kind.PERSON)
        found = following.match(match.string, found.end())


def _is_surely_a_name(name: str) -> bool:
    words = name.replace(".", " ").split()
    return not any(map(is_technical, words)) or is_given_name(words[0]) or not all(map(is_known, words))


def _beside_an_address(match: Match) -> Iterator[Span]:
    start, name = match.start("value"), match["value"]
    while name.count(" ") > 1 and is_common(first := name.partition(" ")[0]) and not is_given_name(first):
        start, name = start + len(first) + 1, name[len(first) + 1 :]  # "Ask Ines Varga <…>"
    if name.startswith("Claude ") and has(r"anthropic\.$", match[0]):
        return
    if not has(_NOT_A_PERSON, name) and not all(map(is_technical, name.split())):
        yield Span(start, start + len(name), Kind.PERSON, name)


def _signed(match: Match) -> Iterator[Span]:
    """Git prints whatever the author typed: a handle, lower case, any script."""
    name = match["value"].strip()
    if (
        name
        and not has(_NOT_A_PERSON + r"|^claude\b|\[bot\]|[<${`]", name)
        and not is_technical(name)
        and not is_stock_account(name)
    ):
        kind = Kind.PERSON if " " in name or name[0].isupper() or not name.isascii() else Kind.USER
        yield Span(match.start("value"), match.start("value") + len(name), kind, name)


def _own_name(match: Match) -> Iterator[Span]:
    for span in _signed(match):
        words = compiled(r"[ _.-]+").split(span.value)
        plain = all(is_common(word) or (word.islower() and is_ordinary(word)) for word in words)
        if not plain or (len(words) > 1 and (is_given_name(words[0]) or not any(map(is_technical, words)))):
            # Guides and tests set a name too, in any language: "Votre Nom".
            an_example = match[0].startswith("user.name") and len(words) > 1 and not any(map(is_given_name, words))
            yield span._replace(kind=Kind.PERSON, evidence=WEAK) if an_example else span._replace(kind=Kind.DONOR)


def has_given_name(name: str) -> bool:
    first, *rest = name.split()
    if is_common(first) and any(map(is_common, rest)):
        return False  # "Mark Stale Issues"
    plain = [first] if has_wordlike_surname(name) else name.split()
    plain = [word.partition("-")[0] if is_wordy(word) else word for word in plain]
    foreign = not any(is_ordinary(word) or is_ordinary(word.removesuffix("s")) for word in plain) and not is_wordy(name)
    return is_person(name) and (is_given_name(first) or foreign) and not any(map(is_technical, rest))


def _role(name: str, words: str, example: str | tuple[str, ...]) -> Row:
    return Row(name, rf"(?<![A-Za-z])(?i:{words})(?!> ){_SET}{_INNER_NAME}?", rf"(?i:{words}){_THEN_A_NAME}", example)


_GIT_ROLE = either(
    r"\b(?:Author|Commit|Committer|Tagger|[\w-]{2,20}-[Bb]y): {1,8}",
    r"^(?:author|committer) (?=[^<\n]+<[^<>\s]*@)",
    r"\b[0-9a-f]{7,64} [0-9a-f]{7,64} (?=[^<\n]+<[^<>\n]*> \d{9,10} [+-]\d{4})",  # a reflog
)
_MADE = r"created|written|maintained|contributed|authored|developed|designed|crafted|coded|built|made"
_LOVE = r"(?:love|[^\x00-\x7f]+|:heart:)"
_MADE_ELSEWHERE = either(
    r"(?:erstellt|entwickelt|geschrieben) von|(?:créé|développé|réalisé) par|(?:creato|sviluppato) da",
    r"(?:creado|desarrollado|hecho|criado|desenvolvido|feito) por|gemaakt door",
)
_AUTHOR = r"(?:[Aa]uthor|[Mm]aintainer|[Aa]utor|[Aa]uteur|Developer|Creator|作者|作成者|Автор)(?:[ _]?[Nn]ame|名)?"
_SETTING = either(
    r"""["'](?P<value>[^"'\n]{2,60})["']""",
    r"(?P<value>\p{L}[\p{L}'-]{1,30}(?: \p{Lu}[\p{L}.'-]{0,30}){0,3})(?=\r?$|\\n)",
)
_I_AM = r"my name is|call me|ich heiße|je m'appelle|me llamo"
_NEXT_FIELD = r"""["']?(?:[,;\t|]| \|) ?\s{0,12}["']?(?:e?mail["']? ?[:=] ?["']?)?"""
_COPYRIGHT = r"(?:(?i:copyright(?:text:)?)(?: \([cC]\)| ©)?|©|\([cC]\)(?= \d))"
_CLOSINGS = either(
    r"(?:Best|Kind|Warm) regards|Regards|Best|Sincerely|Thanks|Thank you|Cheers",
    r"(?:Viele|Beste|Liebe) Grüße|Mit freundlichen Grüßen|Cordialement|Saludos|Atenciosamente|С уважением",
)
_YEARS = r"\d{4}(?: ?[-–,] ?(?:\d{2,4}|present)){0,9}"

RULES = (
    Rule(
        "git-signature",
        Kind.PERSON,
        rf"""(?:{_GIT_ROLE})(?P<value>[^\s<>"'][^<>\n"=]{{1,60}}?) <""",
        trigger=(
            r"(?:(?:Author|Commit|Committer|Tagger|-[Bb]y):|author|committer) [^\n<]+<",
            r"> \d{9,10} [+-]\d{4}\s",
        ),
        refine=_signed,
        must_catch=("Author: «ines varga» <x>", "Signed-off-by: «山田 太郎» <x>"),
        must_keep=("Co-Authored-By: Claude Opus 4.5 <x>",),
    ),
    *rows(
        Rule(
            "own-name",
            Kind.DONOR,
            "",
            lines=4,
            refine=_own_name,
            must_keep=("user.name = form.name", "My name is Claude.", "set the user.name configuration"),
        ),
        Row("told-to-the-agent", rf"\bGit user: {_SETTING}", r"Git user: ", "Git user: «Ines Varga»"),
        Row("given-to-git", rf"\buser\.name[= ] *{_SETTING}", r"user\.name", 'git config user.name "«Ines Varga»"'),
        Row(
            "in-the-environment",
            rf"GIT_(?:AUTHOR|COMMITTER)_NAME={_SETTING}",
            r"GIT_\w+_NAME=",
            "GIT_AUTHOR_NAME='«Ines Varga»'",
        ),
        Row(
            "in-gitconfig",
            rf"\[user\][^\[]{{0,120}}?\bname *= *{_SETTING}",
            r"\[user\]",
            "[user]\n\tname = «Ines Varga»",
        ),
        Row("said", rf"\b(?i:{_I_AM}) (?P<value>{_ANY_NAME})", rf"(?i){_I_AM}", "Hi, my name is «Ingrid»."),
    ),
    *rows(
        Rule(
            "person",
            Kind.PERSON,
            rf"(?P<value>{_ANY_NAME})",
            lines=2,
            refine=_listed,
            must_keep=(
                "Author: The Rust Project Developers",
                "owner: Optional[User]",
                "To: Be Decided",
                "fields written by GGUFWriter",
                "author: Joi.string()",
            ),
        ),
        _role(
            "as-a-maker",
            _MAKERS,
            ('authors = ["«Ines Varga»", "«Olu van der Berg»"]', '"author": {\n  "name": "«Ines Varga»"'),
        ),
        _role("who-did-it", rf"{_DEEDS}[ _-]?by|assigned[ _-]?to", "approved_by: «Ines Varga»"),
        _role("as-a-party", _PARTIES, "Customer: «Ines Varga»"),
        _role("in-a-header", r"from|to|cc|(?-i:FN|cn)", "From: «Ines Varga»"),
        Row(
            "in-an-author-tag",
            r"""(?:@|\\|--)author[ ={]["']?|name="author" content="|[Aa]uthor:: """,
            r"""(?:@|\\|--)author|name="author"|uthor::""",
            " * @author «Ines Varga»",
        ),
        Row(
            "in-a-byline",
            rf"(?:\b(?i:{_MADE})(?: with {_LOVE})? by|(?i:{_MADE_ELSEWHERE})):? [\[*]{{0,2}}",
            (rf"(?:ed|en|uilt|ade)(?: with {_LOVE})? by:? [\[*]*[A-Z]", rf"(?i){_MADE_ELSEWHERE}"),
            ("// Created by «Ines Varga» on 2 March", "Made with ♥ by [«Ines Varga»]", "Erstellt von «Ines Varga»"),
        ),
    ),
    *rows(
        Rule(
            "full-name",
            Kind.PERSON,
            "",
            accept=has_given_name,
            must_keep=("    41\tMark Stale Issues",),
        ),
        Row("in-git-shortlog", rf"^ *\d+\t(?P<value>{FULL_NAME})$", r"\d\t[A-Z][^\s]+ [A-Z]", "    41\t«Ingrid Varga»"),
        Row("in-passwd", rf":x:\d+:\d+:(?P<value>{FULL_NAME})", r":x:\d+:\d+:[A-Z]", "dev:x:501:20:«Ingrid Varga»:/"),
    ),
    Rule(
        "handle-of-an-author",
        Kind.USER,
        rf"""^[^\p{{L}}\n]{{0,20}}{_AUTHOR}\**(?::|：)\** *[`"']?@?(?P<value>[a-z][a-z\d-]{{3,38}})[`"']?(?= *\r?$| [(<])""",
        trigger=rf"""{_AUTHOR}\**(?::|：)\** *[`"']?@?[a-z]""",
        unless=(is_wordy, is_stock_account, is_invented, r"^(?:your|my)|^[a-z]+\d?$(?<=^.{0,4})"),
        must_catch=("- **Author Name:** `«kovarikdev»`",),
        must_keep=("author: string", "  author: authorid,"),
    ),
    Rule(
        "name-in-a-credit",
        Kind.PERSON,
        rf"\b(?:Powered|Sponsored|Brought to you) by [\[*]{{0,2}}(?P<value>{_ANY_NAME})",
        trigger=r"(?:Powered|Sponsored|to you) by [\[*]*[A-Z]",
        accept=is_person,
        evidence=WEAK,  # as often a product
        must_catch=("Powered by «Kovarik».",),
        must_keep=("Powered by Django",),
    ),
    Rule(
        "name-under-a-closing",
        Kind.PERSON,
        rf"^{_CLOSINGS}[,!]?\r?\n\s{{0,4}}(?P<value>{FULL_NAME})\r?$",
        trigger=rf"{_CLOSINGS}[,!]?\r?\n",
        lines=2,
        accept=is_person,
        must_catch=("Kind regards,\n«Olu Kovarik»\nSales",),
        must_keep=("Thanks,\nSupport Team",),
    ),
    Rule(
        "person-in-r",
        Kind.PERSON,
        rf"""\bperson\((?:given ?= ?)?"(?P<value>{_PART})", ?(?:family ?= ?)?"(?P<value>{_PART})\"""",
        trigger=r"""person\((?:given ?= ?)?"[A-Z]""",
        must_catch=('person("«Ines»", "«Varga»", role = "aut")',),
        must_keep=('person("name", "age")',),
    ),
    Rule(
        "name-beside-an-address",
        Kind.PERSON,
        rf"""(?<![\w.'’-])(?P<value>{FULL_NAME})(?:"? [<(]|{_NEXT_FIELD})[\w.+-]{{1,64}}@[\w-]+\.""",
        trigger=r"[^\s@]@[^\s@.]+\.",
        refine=_beside_an_address,
        must_catch=("Ask «Mark Brown» <«mb@tavolino.io»>", '{ name = "«Olu Adebayo»", email = "«o@tavolino.io»" }'),
        must_keep=("Support Team <support@example.com>",),
    ),
    Rule(
        "copyright",
        Kind.PERSON,
        rf"{_COPYRIGHT}(?: {_YEARS},?)? (?:by )?(?P<value>{FULL_NAME})",
        trigger=r"(?i)copyright|©|\(c\) \d",
        refine=_listed,
        must_catch=("Copyright (c) 2019-2026 «Ines Varga»",),
        must_keep=("Copyright 2026 Python Software Foundation", "Copyright 2020 Google LLC"),
    ),
    *rows(
        Rule(
            "author", Kind.PERSON, "", accept=is_person, must_keep=("00000000 (Not Committed Yet 2026-03-02 09:14:00",)
        ),
        Row(
            "in-git-blame",
            rf"\((?P<value>{_ANY_NAME}) +\d{{4}}-\d\d-\d\d ",
            r"[^\d\s] +\d{4}-\d\d-\d\d",
            "«3f2a9c1d» («Ines Varga» 2026-03-02 09:14:00 +0100 12) x = 1",
        ),
        Row(
            "before-a-commit-date",
            rf"\b[0-9a-f]{{7,40}}[ |,-]{{1,3}}(?P<value>{FULL_NAME})[ |,(]{{1,9}}(?:\d{{4}}-\d\d|\d+ \w+ ago)",
            r"[^\d\s][ |,(]+\d{4}-\d\d-\d\d| ago",
            "«3f2a9c1» - «Ines Varga», 2 days ago : fix",
        ),
        Row(
            "after-a-commit-date",
            rf" ago\) [<\[](?P<value>{FULL_NAME})[>\]]",
            r" ago\) ",
            "«3f2a9c1» fix (2 days ago) <«Ines Varga»>",
        ),
    ),
)

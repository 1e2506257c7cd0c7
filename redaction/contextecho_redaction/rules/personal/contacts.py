"""Email addresses and phone numbers."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import Match, Rule, after, before, has, span_of
from contextecho_redaction.rules.personal.domains import is_private_host, is_reserved, registered_name
from contextecho_redaction.rules.personal.invented import (
    A_BLANK,
    EXAMPLE,
    YOUR,
    is_a_forms_hint,
    is_invented,
    is_invented_number,
)
from contextecho_redaction.rules.rows import Row, either, rows
from contextecho_redaction.text.spans import FOR_THE_ORIGINAL, STRONG, WEAK, Span, clue
from contextecho_redaction.words.lexicon import is_given_name, is_stock_account, is_wordy

_ENDINGS = either(
    r"com|org|net|edu|gov|mil|int|info|biz|dev|app|xyz|eco|tech|cloud|email|online|site|team|agency|studio|name|pro",
    r"digital|systems|solutions|health|group|company|works|space|design|art|shop|store|blog|life|live|world|example",
    r"test|invalid|local|internal|corp|lan|(?!py|js|ts|md|rb|sh|rs|go|cs|gz|db)[a-z]{2}",
)
_ROBOTS = r"(?i)^(?:support|security|actions?|notifications|help|info|hello|\S*\[bot\])$"
_NOBODY_READS = r"(?i)^(?:no-?reply|do-?not-?reply|git)$"
_STOCK_PEOPLE = r"(?i)^(?:(?:john|jane|alice|bob|carol|charlie|eve|doe|smith|foo|user|test)[._-]?)+\d?$"
_TO_FILL_IN = "(?i)^" + either(
    rf"you|vous|voce|(?:{YOUR})(?:[._-]?{A_BLANK})?|{A_BLANK}(?:[._]{A_BLANK})?|{EXAMPLE}|someone|somebody",
    r"first(?:name)?[._]last(?:name)?|(?-i:[A-Z]+_(?:ID|NUMBER|NAME))\b.*",
) + "$"  # fmt: skip
_MADE_UP_DOMAIN = r"^(?:my|your|test|fake|fixture|example|sample|dummy)(?:-[a-z]+)?\.(?:iam\.|local$|co\.\w\w$)"


def _email(match: Match) -> Iterator[Span]:
    local, domain = match["local"], match["domain"].lower()
    in_a_link = has(r"://(?:[^\s/]*:)?$", before(match, 200)) and local != "git"
    if has(r"^\d+x\.|^v?\d+\.\d", domain) or in_a_link or after(match, 1) == "(":
        return  # logo@2x.png, pkg@1.2.3.tgz, the user in a URL, and a decorator
    if not has(rf"\.{_ENDINGS}$", domain) and (is_wordy(domain) or has(r"\.(?:service|socket|timer|\w{1,3})$", domain)):
        return
    if domain in ("openssh.com", "libssh.org") and "-" in local:
        return  # SSH names its algorithms so
    private = is_private_host(domain)
    if has(_NOBODY_READS, local) and not private:
        yield Span(*match.span(), Kind.EMAIL, match[0], WEAK, FOR_THE_ORIGINAL)
        return
    if _is_made_up(local.partition("+")[0], domain) or (
        not private and (has(_ROBOTS, local) or is_a_forms_hint(match))
    ):
        return
    yield span_of(match, Kind.EMAIL, 0)
    if private:
        yield clue(Kind.HOST, domain if not is_private_host(registered_name(domain)) else registered_name(domain))
    if domain == "users.noreply.github.com":
        yield clue(Kind.USER, local.rpartition("+")[2])
    elif has(r"^\p{L}{3,}[._]\p{L}{3,}$", local) and (_names(local) or not is_wordy(local)):
        yield clue(Kind.PERSON, local.replace(".", " ").replace("_", " ").title())


def _is_made_up(mailbox: str, domain: str) -> bool:
    if is_invented(mailbox) and not is_private_host(domain):
        return True
    if is_reserved(domain) or has(_MADE_UP_DOMAIN, domain):
        wordy = (is_wordy(mailbox.rstrip("0123456789")) or has(r"^(?:my|your)-", mailbox)) and not _names(mailbox)
        return wordy or is_stock_account(mailbox) or has(_STOCK_PEOPLE, mailbox) or has(_TO_FILL_IN, mailbox)
    return has(_TO_FILL_IN, mailbox) and (not is_private_host(domain) or has(rf"^{A_BLANK}\.|gserviceaccount", domain))


def is_somebodys_address(text: str) -> bool:
    found = compiled(f"{_LOCAL_PART}@{_DOMAIN}").fullmatch(text) if "@" in text else None
    return found is not None and any(span.evidence is STRONG for span in _email(found))


def _names(local: str) -> bool:
    return any(map(is_given_name, compiled(r"[._+-]").split(local)))


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))


def _is_phone(number: str, regions: tuple[str | None, ...], *, strictly: bool) -> bool:
    import phonenumbers

    for region in regions:
        try:
            parsed = phonenumbers.parse(number, region)
        except phonenumbers.NumberParseException:
            continue
        if phonenumbers.is_valid_number(parsed) if strictly else phonenumbers.is_possible_number(parsed):
            return True
    return False


def _international(match: Match) -> Iterator[Span]:
    """The longest start of the match that is a number: a year or a count may follow it."""
    number = match[0]
    if has(r"^\+\d+\.\d+$|\d{4}-\d\d-\d\d|^\+(?:\d{1,3}\.){3}\d+$", number):
        return
    while len(_digits(number)) >= 8:
        # In a diff, a line of digits starts with a plus too.
        if _is_phone(number, ("GB",), strictly=not before(match, 1) or number[1:].isdigit() or number[0] == "0"):
            yield Span(match.start(), match.start() + len(number), Kind.PHONE, number)
            return
        number = number.rpartition(" ")[0]


def _national(number: str) -> bool:
    regions = ("GB", "FR", "DE", "JP", "KR", "AU", "NL", "CH", "IN", "BR")
    return 10 <= len(_digits(number)) <= 12 and _is_phone(number, regions, strictly=True)


def is_dialable(number: str) -> bool:
    is_no_number = has(r"^\d{4}-\d\d-\d\d|^\d+\.\d+$|^(?:\d{1,3}\.){3}\d+$", number)
    return 7 <= len(_digits(number)) <= 15 and not is_invented_number(number) and not is_no_number


def _is_no_hint(match: Match) -> bool:
    return not is_a_forms_hint(match)


_LOCAL_PART = r"(?<![\p{LC}\d_\\]|[\p{LC}\d][.+%'-])(?P<local>[\p{LC}\d_][\p{LC}\d_.+%'-]{0,80}+)"
_DOMAIN = r"(?P<domain>(?:[\p{LC}\d][\p{LC}\d-]{0,62}+\.){1,6}\p{LC}{2,20}+)(?![\d_])"
_MAILBOX = r"(?<![\w.])[\w.+-]{2,60}+"
_DIAL_OUT = r"(?<![\w+)\]])(?:\+|(?<![\d.:-] ?)00(?=\d{1,3} \d{2,5}[ -]\d{3}))"
_PHONE_WORDS = either(
    r"tel|telefoo?n[oe]?|tél(?:éphone)?|teléfono|mobile?|móvil|celular|cell|handy|fax|whatsapp|msisdn",
    r"(?:call|text|ring|reach) (?:me|us|him|her|them)|my number|(?:call|dial|ring)(?= \d{3} \d{3} \d{4})",
)
_PHONE_LABEL = (
    rf"(?:phone|(?<![a-z]){_PHONE_WORDS}|电话|手机|電話|전화|телефон)(?:[ _-]?(?:number|no|nr|num|号码?|番号))?"
)
_PHONE_STEMS = (
    r"phone|tel|tél|mobil|móvil|cell?|handy|fax|whatsapp|msisdn| me| us| him| her| them|my number|call|dial|ring"
)
_IS = r"""(?: +(?:is|at|on|é|es|ist|est|è))?(?:[ \t]*+[\s"'.:=#>是は*]){0,6}[ \t]*+"""
_ENDS = r"(?!(?!x\d|ext)\w)"  # an extension may follow

RULES = (
    Rule(
        "email",
        Kind.EMAIL,
        f"{_LOCAL_PART}@{_DOMAIN}",
        trigger=r"[^\s@]@[^\s@.]+\.",
        refine=_email,
        must_catch=(
            "to «ines.varga+ci@tavolino.co.uk».",
            "«ines.varga@example.com»",
            "邮箱«wei88@qq.com»。",
            "«noreply@anthropic.com»",
            "ssh -T «git@github.com»",
        ),
        must_keep=(
            "logo@2x.png react@18.3.1 weights@inputs.T getty@tty1.service",
            "user@example.com your.name@gmail.com jane+test@example.com",
            "x = 1\\n@pytest.fixture",
        ),
    ),
    *rows(
        Rule("email", Kind.EMAIL, "", must_keep=("look at the dot com era",)),
        Row(
            "with-brackets",
            rf"(?i){_MAILBOX} ?[\[({{]at[\])}}] ?[\w-]{{2,60}}+(?:(?:\.| ?[\[({{]dot[\])}}] ?| dot )[\w-]{{2,30}}+){{1,3}}",
            r"(?i)[\[({]at[\])}]",
            "«ines [at] tavolino [dot] io»",
        ),
        Row(
            "in-words",
            rf"(?i){_MAILBOX} at (?!the |a )[\w-]{{2,60}}+(?: dot [\w-]{{2,30}}+)? dot (?:com|org|net|edu|io|de|uk)\b",
            r"(?i) dot (?:com|org|net|edu|io|de|uk)",
            "mail «ines at tavolino dot com»",
        ),
        Row(
            "quoted-printable",
            rf"(?i){_MAILBOX}=40[\w-]{{2,60}}+(?:\.[a-z]{{2,30}}+){{1,3}}",
            r"(?i)=40[a-z]",
            "to «ines=40tavolino.io»",
        ),
    ),
    Rule(
        "guest-account",
        Kind.EMAIL,
        r"(?<![\w.+-])(?P<value>[\w.+-]{3,200}+)#EXT#",  # Microsoft Entra writes a guest's address so
        trigger=r"#EXT#",
        must_catch=("«ines_tavolino.io»#EXT#",),
        must_keep=("names that end in #EXT#",),
    ),
    Rule(
        "international-phone",
        Kind.PHONE,
        rf"{_DIAL_OUT}[1-9]\d{{0,2}}(?:[ .-]?\(\d{{1,4}}\))?(?:(?:[ .-]| ?/ ?)?\d){{6,13}}+{_ENDS}",
        trigger=r"(?:\+|\b00)[1-9](?:[ .()/-]{0,3}\d){7}",
        where=_is_no_hint,
        refine=_international,
        must_catch=(
            "ring «+44 (0)20 7946 0123»",
            "to=«+14158672310»",
            "«+33 6 12 34 56 78» 2026",
            "«+1-415-867-2310»x212",
        ),
        must_keep=("x = y +1234567890123456", "2026-03-02 09:14:55 +0100 2026", "lat +37.7749295"),
    ),
    Rule(
        "north-american-phone",
        Kind.PHONE,
        r"(?<![\w.-])(?:1[ .-])?(?:\([2-9]\d\d\) ?\d{3}[ .-]|[2-9]\d\d([.-])[2-9]\d\d\1)\d{4}(?!(?!x\d|ext)[\w-]|\.\d)",
        trigger=r"\(\d{3}\) ?\d{3}[ .-]\d{4}|\d{3}[.-]\d{3}[.-]\d{4}",
        accept=is_dialable,
        where=_is_no_hint,
        must_catch=("«(212) 736-4410»", "«415.867.2310»"),
        must_keep=("123-456-7890", "part 415-867-2310-7"),
    ),
    Rule(
        "national-phone",
        Kind.PHONE,
        r"(?<![\w.:/-]|\d |<Buffer )(?:0\d(?:[ .]\d\d){4}|\(?0[1-9]\d{1,3}\)?[ /-]\d{3,4}[ -]?\d{3,4})(?![\w:-]|[ .]\d)",
        trigger=r"\b0\d(?:[ .]\d\d){4}|0[1-9]\d{1,3}\)?[ /-]\d{3,4}[ -]?\d{3}",
        accept=_national,
        where=_is_no_hint,
        must_catch=("on «020 7946 0123»", "au «06 12 34 56 78»"),
        must_keep=("01 02 03 04 05 06 07", "<Buffer 01 02 03 04 05>", "mode 0644 1024"),
    ),
    Rule(
        "labelled-phone",
        Kind.PHONE,
        rf"(?i){_PHONE_LABEL}{_IS}(?P<value>[+(]{{0,2}}\d(?:[ ./()-]{{0,2}}\d){{6,14}})(?!:){_ENDS}",
        trigger=rf"(?i)(?:{_PHONE_STEMS}|电话|手机|電話|전화|телефон)[^\n\d]{{0,20}}[ \t]*[^\n\d]{{0,3}}\d(?:[ ./()-]{{0,2}}\d){{6}}",
        accept=is_dialable,
        must_catch=('"phone_number": "«4158672310»"', "手机号是«13812345679»"),
        must_keep=("phone = 1234567890", "mobile 2026-03-02"),
    ),
)

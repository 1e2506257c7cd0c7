"""Email addresses, phone numbers and postal addresses."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.detect.spans import Span, clue
from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import Match, Rule, after, before, compiled, has, span_of
from contextecho_redaction.rules.personal.domains import is_private_host, is_reserved, registered_name
from contextecho_redaction.rules.rows import Row, either, rows
from contextecho_redaction.words.lexicon import is_given_name, is_stock_account, is_wordy

_ENDINGS = either(
    r"com|org|net|edu|gov|mil|int|info|biz|dev|app|xyz|eco|tech|cloud|email|online|site|team|agency|studio|name|pro",
    r"digital|systems|solutions|health|group|company|works|space|design|art|shop|store|blog|life|live|world|example",
    r"test|invalid|local|internal|corp|lan|(?!py|js|ts|md|rb|sh|rs|go|cs|gz|db)[a-z]{2}",
)
_ROBOTS = r"(?i)^(?:no-?reply|do-?not-?reply|git|support|security|actions?|notifications|help|info|hello|\S*\[bot\])$"
_STOCK_PEOPLE = r"(?i)^(?:(?:john|jane|alice|bob|carol|charlie|eve|doe|smith|foo|user|test)[._-]?)+\d?$"


def _email(match: Match) -> Iterator[Span]:
    local, domain = match["local"], match["domain"].lower()
    if has(r"^\d+x\.|^v?\d+\.\d", domain) or has(r"://(?:[^\s/]*:)?$", before(match, 200)):
        return  # logo@2x.png, pkg@1.2.3.tgz, and the user in a URL
    if not has(rf"\.{_ENDINGS}$", domain) and (is_wordy(domain) or has(r"\.(?:service|socket|timer|\w{1,3})$", domain)):
        return
    if domain in ("openssh.com", "libssh.org") and "-" in local:
        return  # SSH names its algorithms so
    if after(match, 1) == "(" or (local == "git" and not is_private_host(domain)):
        return
    stock = (
        is_stock_account(local)
        or has(_STOCK_PEOPLE, local)
        or (is_wordy(local.rstrip("0123456789")) and not _names(local))
    )
    if (is_reserved(domain) and stock) or (has(_ROBOTS, local) and not is_private_host(domain)):
        return
    yield span_of(match, Kind.EMAIL, 0)
    if is_private_host(domain):
        yield clue(Kind.HOST, domain if not is_private_host(registered_name(domain)) else registered_name(domain))
    if domain == "users.noreply.github.com":
        yield clue(Kind.USER, local.rpartition("+")[2])
    elif has(r"^\p{L}{3,}[._]\p{L}{3,}$", local) and (_names(local) or not is_wordy(local)):
        yield clue(Kind.PERSON, local.replace(".", " ").replace("_", " ").title())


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


def _dialable(number: str) -> bool:
    digits = _digits(number)
    dummy = len(set(digits)) < 3 or digits in "01234567890"
    return (
        7 <= len(digits) <= 15 and not dummy and not has(r"^\d{4}-\d\d-\d\d|^\d+\.\d+$|^(?:\d{1,3}\.){3}\d+$", number)
    )


_WORD = r"\p{Lu}[\p{L}'’.-]{1,24}+"
_TOWN = r"(?:St\. )?\p{Lu}[\p{L}'’-]{1,24}+"
_CITY = rf"{_TOWN}(?: (?:am |de |upon |sur )?{_TOWN}){{0,2}}"
_NEXT = r"(?:,? ?\r?\n[ \t]{0,12}|,? |,?<br ?/?> ?|\"?,)"
_POSTCODE = (
    either(
        r"[A-Z]{2}(?:,? |,)\d{5}(?:-\d{4})?",  # United States
        r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}",  # Britain
        r"(?:[A-Z]{2} )?[A-Z]\d[A-Z] ?\d[A-Z]\d",  # Canada
        r"(?:NSW|VIC|QLD|WA|SA) \d{4}",  # Australia
        r"\d{5,6}",
    )
    + r"\b"
)
_STREET = either(
    "Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Ln|Drive|Dr|Court|Ct|Way|Place|Pl|Terrace|Crescent|Close|Parkway",
    "Pkwy|Highway|Hwy|Square|Gardens|Circle|Trail|Mews|Grove|Row|Marg|Walk|Hill|Green|Plaza|Loop|Quay|Parade|Alley",
)
_STREET_FIRST = either(
    r"[Rr]ue|[Aa]venue|[Bb]oulevard|[Aa]llée|[Cc]hemin|[Ii]mpasse|[Qq]uai",
    r"Calle|Carrer|Avenida|Av\.|Paseo|Plaza|Rua|Travessa|Via|Viale|Corso|Piazza|ul\.",
)
_STREET_LAST = either(
    r"[Ss]tra(?:ß|ss)e|[Ss]tr\.|[Ww]eg|[Pp]latz|[Aa]llee|[Gg]asse|damm|ufer",
    r"straat|laan|gracht|plein|gatan|vägen|vej|gade|katu|veien",
)
_POSTAL_NUMBER = r"\d{2,5}(?:[ -]\d{2,3}| ?[A-Z]{2})?"
_THEN_TOWN = rf"(?:{_NEXT}{_POSTAL_NUMBER} {_CITY}|(?:, | - ){_CITY}(?: - [A-Z]{{2}})?, {_POSTAL_NUMBER}\b)"
_FLAT_FIRST = rf"(?:Flat|Apt\.?|Unit) \w{{1,4}}, (?:{_CITY}, )?"
_HOUSE = rf"\d{{1,5}}[A-Za-z]? (?:[NSEW]\.? )?(?:(?:{_WORD}|\d{{1,3}}(?:st|nd|rd|th)) ){{1,3}}?"
_KIND_OF_STREET = rf"(?i:{_STREET})(?<=\b\p{{Lu}}\p{{L}}*)\b(?! \p{{Ll}}*(?:map|Map))(?: [NS][EW]\b)?"
_FLAT_LAST = r"\.?,? (?i:Apt\.?|Apartment|Suite|Ste\.?|Unit|Floor|#) ?\w{1,5}"
_TOWN_AND_POSTCODE = rf"\.?{_NEXT}{_CITY}(?:, {_CITY})?(?:,? |,){_POSTCODE}|\.?, {_CITY}"
_OF_THE = r"(?:(?:de|del|dei|della|da|das|do|dos|la|los) ){0,2}"
_NUMBER_LAST = r",? \d{1,4}[a-zA-Z]?(?:/\d{1,3})?\b"
_ADDRESS_FIELD = (
    r"(?:home|shipping|billing|mailing|postal|street)[ _-]?address|street|address[ _]?(?:line)?[ _]?1|anschrift|adresse"
)
_ADDRESS_LINE = r"""(?=[^"'\n]{0,40}\d)(?=[^"'\n]{0,20} )[\p{L}\d][\p{L}\d ,.#/-]{6,120}+"""
_POSTCODE_FIELD = r"post(?:al)?[ _-]?code|zip[ _-]?code|\bplz|\bcep"
_SET = r"""["']? ?[:=] ?["']?"""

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
_IS = r"""(?: (?:is|at|on|é|es|ist|est|è))?[\s"'.:=#>是は*]{0,6}"""

RULES = (
    Rule(
        "email",
        Kind.EMAIL,
        f"{_LOCAL_PART}@{_DOMAIN}",
        trigger=r"[^\s@]@[^\s@.]+\.",
        refine=_email,
        must_catch=("to «ines.varga+ci@tavolino.co.uk».", "«ines.varga@example.com»", "邮箱«wei88@qq.com»。"),
        must_keep=(
            "logo@2x.png react@18.3.1 weights@inputs.T getty@tty1.service",
            "user@example.com noreply@anthropic.com",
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
        rf"{_DIAL_OUT}[1-9]\d{{0,2}}(?:[ .-]?\(\d{{1,4}}\))?(?:[ .-]?\d){{6,13}}+(?!\w)",
        trigger=r"(?:\+|\b00)[1-9](?:[ .()-]{0,2}\d){7}",
        refine=_international,
        must_catch=("ring «+44 (0)20 7946 0123»", "to=«+14158672310»", "«+33 6 12 34 56 78» 2026"),
        must_keep=("x = y +1234567890123456", "2026-03-02 09:14:55 +0100 2026", "lat +37.7749295"),
    ),
    Rule(
        "north-american-phone",
        Kind.PHONE,
        r"(?<![\w.-])(?:1[ .-])?(?:\([2-9]\d\d\) ?\d{3}[ .-]|[2-9]\d\d([.-])[2-9]\d\d\1)\d{4}(?![\w-]|\.\d)",
        trigger=r"\(\d{3}\) ?\d{3}[ .-]\d{4}|\d{3}[.-]\d{3}[.-]\d{4}",
        accept=_dialable,
        must_catch=("«(212) 736-4410»", "«415.867.2310»"),
        must_keep=("123-456-7890", "part 415-867-2310-7"),
    ),
    Rule(
        "national-phone",
        Kind.PHONE,
        r"(?<![\w.:/-]|\d |<Buffer )(?:0\d(?:[ .]\d\d){4}|\(?0[1-9]\d{1,3}\)?[ /-]\d{3,4}[ -]?\d{3,4})(?![\w:-]|[ .]\d)",
        trigger=r"\b0\d(?:[ .]\d\d){4}|0[1-9]\d{1,3}\)?[ /-]\d{3,4}[ -]?\d{3}",
        accept=_national,
        must_catch=("on «020 7946 0123»", "au «06 12 34 56 78»"),
        must_keep=("01 02 03 04 05 06 07", "<Buffer 01 02 03 04 05>", "mode 0644 1024"),
    ),
    Rule(
        "labelled-phone",
        Kind.PHONE,
        rf"(?i){_PHONE_LABEL}{_IS}(?P<value>[+(]{{0,2}}\d(?:[ ./()-]{{0,2}}\d){{6,14}})(?![\w:])",
        trigger=rf"(?i)(?:{_PHONE_STEMS}|电话|手机|電話|전화|телефон)[^\n\d]{{0,20}}\d(?:[ ./()-]{{0,2}}\d){{6}}",
        accept=_dialable,
        must_catch=('"phone_number": "«4158672310»"', "手机号是«13812345679»"),
        must_keep=("phone = 1234567890", "mobile 2026-03-02"),
    ),
    Rule(
        "street",
        Kind.POSTAL,
        rf"(?<![\w.:/-])(?:{_FLAT_FIRST})?{_HOUSE}{_KIND_OF_STREET}(?:{_FLAT_LAST})?(?:{_TOWN_AND_POSTCODE})?",
        trigger=rf"\d[A-Za-z]? [A-Z0-9][^\n]+ (?:{_STREET}|{_STREET.upper()})\b",
        lines=2,
        accept=lambda value: not has(r"^123 Main|Google Drive|\d (?:Two|One|The|Hard|Disk|In|Third|First) ", value),
        must_catch=(
            "ship to «1420 Larch Hollow Rd, Apt 4, Eugene, OR 97403».",
            "«Flat 2, 18 Tanner Row, Leeds LS1 4AB»",
        ),
        must_keep=("Step 2 Google Drive upload", "3 Way merge"),
    ),
    *rows(
        Rule("address", Kind.POSTAL, "", lines=2, must_keep=("Via Python 3 it works",)),
        Row(
            "of-a-post-box",
            rf"\bP\.? ?O\.? Box \d{{1,6}}(?:{_NEXT}{_CITY},? {_POSTCODE})?",
            r"O\.? Box \d",
            "«PO Box 4412, Eugene, OR 97403»",
        ),
        Row(
            "in-the-french-order",
            rf"(?<![\w-])\d{{1,4}}(?: ?bis)?,? {_STREET_FIRST} (?:(?:de|du|des|la|le) |[dl]['’]){{0,2}}{_CITY}{_THEN_TOWN}?",
            rf"(?:\d|bis),? {_STREET_FIRST} ",
            "au «12 rue de la Paix, 75002 Paris»",
        ),
        Row(
            "in-the-spanish-order",
            rf"(?<![\w-]){_STREET_FIRST} {_OF_THE}{_CITY}{_NUMBER_LAST}(?:(?:, \d\S{{0,3}})?{_THEN_TOWN}|(?<!Via .{{1,60}}))",
            rf"{_STREET_FIRST} [^\n]",
            "«Calle Mayor 5, 28013 Madrid»",
        ),
        Row(
            "in-the-german-order",
            rf"(?<![\w-])\p{{Lu}}[\p{{L}}-]{{2,30}}? ?{_STREET_LAST} \d{{1,4}}[a-zA-Z]?\b{_THEN_TOWN}?",
            rf"{_STREET_LAST} \d",
            "«Lindenstraße 14, 10969 Berlin».",
        ),
        Row("after-the-postal-mark", r"〒 ?\d{3}-\d{4}(?: ?\p{Lo}[\p{Lo}\d-]{2,40})?", "〒", "«〒150-0002 渋谷2-4»"),
        Row(
            "in-han-characters",
            r"\p{Han}{2,3}[都道府県省市]\p{Han}{1,6}[区市]\p{Lo}{1,12}\d[\d丁目番号-]{1,12}",
            r"区|市",
            "«東京都渋谷区桜丘町26-1»",
        ),
    ),
    *rows(
        Rule(
            "labelled",
            Kind.POSTAL,
            "",
            accept=lambda value: not value.startswith(("123 Main", "12345", "000")),
            must_keep=("street = row[1]", "billing_address: str"),
        ),
        Row(
            "street",
            rf"""(?i:{_ADDRESS_FIELD}){_SET}(?P<value>{_ADDRESS_LINE})(?=["']|\r?$)""",
            r"""(?i)(?:address[ _]?(?:line)?[ _]?1?|street|anschrift|adresse)["']? ?[:=]""",
            '"street": "«Nørre Voldgade 12»"',
        ),
        Row(
            "postcode",
            rf"(?i:{_POSTCODE_FIELD}){_SET}(?P<value>[A-Z]{{0,2}}\d[A-Z\d]{{0,5}}(?:[ -][A-Z\d]{{2,4}})?)(?<=\w{{3}})\b",
            rf"""(?i)(?:{_POSTCODE_FIELD})["']? ?[:=]""",
            "zip_code: «97403»",
        ),
        Row(
            "coordinate",
            rf"\b(?i:lat|latitude|lon|lng|longitude){_SET}(?P<value>-?\d{{1,3}}\.\d{{5,}})",
            rf"(?i)(?:lat|lon|lng|itude){_SET}-?\d+\.\d{{5}}",
            "lat=«52.516275»",
        ),
    ),
)

"""Postal addresses, by their form. Those in a named field are found by fields/."""

from __future__ import annotations

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import Match, Rule, before, has
from contextecho_redaction.rules.rows import Row, either, rows
from contextecho_redaction.words.lexicon import is_technical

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
    r"straat|laan|gracht|plein|gatan|vägen|vej|gade|katu|tie|veien|utca",
)
_POSTAL_NUMBER = r"\d{2,5}(?:[ -]\d{2,3}| ?[A-Z]{2})?"
_THEN_TOWN = rf"(?:{_NEXT}{_POSTAL_NUMBER} {_CITY}|(?:, | - ){_CITY}(?: - [A-Z]{{2}})?, {_POSTAL_NUMBER}\b)"
_FLAT_FIRST = rf"(?:Flat|Apt\.?|Unit) \w{{1,4}}, (?:{_CITY}, )?"
_HOUSE = rf"\d{{1,5}}[A-Za-z]? (?:[NSEW]\.? )?(?:(?:{_WORD}|\d{{1,3}}(?:st|nd|rd|th)) ){{1,3}}?"
_KIND_OF_STREET = rf"(?i:{_STREET})(?<=\b\p{{Lu}}\p{{L}}*)\b(?! \p{{Ll}}*(?:map|Map))(?: [NS][EW]\b)?"
_FLAT_LAST = r"\.?,? (?i:Apt\.?|Apartment|Suite|Ste\.?|Unit|Floor|#) ?\w{1,5}"
_TOWN_AND_POSTCODE = rf"\.?{_NEXT}{_CITY}(?:, {_CITY})?(?:,? |,){_POSTCODE}|\.?, {_CITY}"
_OF_THE = r"(?:(?:de|del|dei|degli|dell[aeo]|da|das|do|dos|la|los) ){0,2}"
_NUMBER_LAST = r",? \d{1,4}[a-zA-Z]?(?:/\d{1,3})?\b"
_SAYS_WHERE = either(
    r"address|adresse|anschrift|adresa?|indirizzo|dirección|endereço|osoite|адрес",
    r"lives? at|moved to|(?:ship|deliver|send)(?: it)? to|wohne in(?: der)?|j'habite(?: au)?|vivo en",
)
_NAME_OF_A_STREET = (
    rf"(?:(?:ul\.|al\.|via|rua|calle) )?{_WORD}(?: (?:\p{{Ll}}{{1,6}} ){{0,2}}{_WORD}){{0,3}}(?: \p{{Ll}}{{3,9}})?"
)
_STREET_AND_NUMBER = rf"{_NAME_OF_A_STREET},? (?:n[°º.o]{{1,2}} ?)?\d{{1,4}}[a-zA-Z]?(?:[/-]\d{{1,4}}[a-zA-Z]?)?\.?"
_EITHER_ORDER = rf"(?:{_STREET_AND_NUMBER}|\d{{1,4}}[a-zA-Z]? {_WORD}(?: {_WORD}){{1,3}})"
_ANY_POSTCODE = r"(?:[A-Z]{1,2}-)?(?:\d{3} \d\d|\d\d-\d{3}|\d{4,5}-\d{3}|\d{4} ?[A-Z]{2}|(?!19\d\d |20[0-4]\d )\d{4,6})"
_TOWN_EITHER_WAY = rf"(?:{_ANY_POSTCODE} {_CITY}|(?<=, ){_CITY}(?:,? {_ANY_POSTCODE}\b)?)"
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:(?:r?uary|ch|il|e|y|ust|(?:t?em|o)ber))?"
_NUMBERED = rf"(?:{_MONTH}|Line|Chapter|Section|Figure|Room|Floor) \d"


def _is_no_step(match: Match) -> bool:
    """With no town after it, "2 Google Drive" or "3 Merge Close" is as likely a step in a list."""
    words = compiled(r"\p{L}{2,}").findall(match[0])
    alone = not has(r",|\n", match[0]) and not has(rf"(?i){_SAYS_WHERE}", before(match, 40))
    counted = has(r"\d (?:Two|One|The|Hard|Disk|In|Third|First) ", match[0]) or any(map(is_technical, words[:-1]))
    return not (alone and counted)


RULES = (
    Rule(
        "street",
        Kind.POSTAL,
        rf"(?<![\w.:/-])(?:{_FLAT_FIRST})?{_HOUSE}{_KIND_OF_STREET}(?:{_FLAT_LAST})?(?:{_TOWN_AND_POSTCODE})?",
        trigger=rf"\d[A-Za-z]? [A-Z0-9][^\n]+ (?:{_STREET}|{_STREET.upper()})\b",
        lines=2,
        where=_is_no_step,
        unless=r"^123 (?:Main|Any|Fake|Test|Example)",
        must_catch=(
            "ship to «1420 Larch Hollow Rd, Apt 4, Eugene, OR 97403».",
            "«Flat 2, 18 Tanner Row, Leeds LS1 4AB»",
        ),
        must_keep=("Step 2 Google Drive upload", "3 Way merge"),
    ),
    *rows(
        Rule(
            "address",
            Kind.POSTAL,
            "",
            lines=2,
            unless=(f"^{_NUMBERED}", lambda address: has(r"^\w+ \d", address) and is_technical(address.split()[0])),
            must_keep=("Via Python 3 it works", "Error 404, 12345 Requests", "Address: Port 8080, Protocol TCP"),
        ),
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
            rf"\b{_STREET_FIRST} [^\n]",
            "«Calle Mayor 5, 28013 Madrid»",
        ),
        Row(
            "in-the-german-order",
            rf"(?<![\w-])\p{{Lu}}[\p{{L}}-]{{2,30}}? ?{_STREET_LAST} \d{{1,4}}[a-zA-Z]?\b{_THEN_TOWN}?",
            rf"{_STREET_LAST} \d",
            "«Lindenstraße 14, 10969 Berlin».",
        ),
        Row(
            "by-its-postcode",
            rf"(?<![\w-]){_STREET_AND_NUMBER}(?:, ?|,?\r?\n[ \t]{{0,12}}){_ANY_POSTCODE} {_CITY}(?=[.,;\"']|\r?$)",
            r"\d[a-zA-Z.]?(?:, ?|,?\r?\n[ \t]*)(?:[A-Z]{1,2}-)?\d[\d -]{3,8} ?(?:[A-Z]{2} )?[^\x00-@\[-\x7f]",
            "to «Lipová 14, 602 00 Brno».",
        ),
        Row(
            "that-is-said-to-be-one",
            rf"(?i:{_SAYS_WHERE})(?: +(?:is|ist|est|es|è|é|je))?[:\s\"']{{1,80}}(?P<value>{_EITHER_ORDER}{_NEXT}{_TOWN_EITHER_WAY})",
            rf"(?i){_SAYS_WHERE}(?: +\S{{1,3}})?[:\s\"'][^\d\n]*\n?[^\d\n]*\d",
            "I live at «Nowy Świat 12/4, Warszawa»",
        ),
        Row(
            "with-the-word-for-number",
            rf"(?:Jl\. {_CITY}|{_CITY} (?:Caddesi|Cad\.|Sokak|Sok\.|Bulvarı)),? No[.:] ?\d{{1,4}}(?:{_NEXT}{_TOWN_EITHER_WAY})?",
            r" No[.:] ?\d",
            "«Jl. Melati No. 12, Bandung 40115»",
        ),
        Row(
            "in-cyrillic",
            rf"\b(?:в?ул\.|улица|пр-т|просп\.|проспект|пер\.) ?{_CITY},? (?:д\. ?|дом )?\d{{1,4}}\w?(?:,? кв\. ?\d{{1,4}})?",
            r"ул\.|улица|пр-т|просп|пер\.",
            "«ул. Садовая, д. 15, кв. 4», Тверь",
        ),
        Row(
            "in-hangul",
            r"(?:\p{Hangul}{2,7}[시도군구] ){2,3}\p{Hangul}[\p{Hangul}\d]{1,10}[로길] \d{1,4}(?:-\d{1,3})?",
            r"(?:로|길) \d",
            "«서울특별시 마포구 양화로 45»",
        ),
        Row("after-the-postal-mark", r"〒 ?\d{3}-\d{4}(?: ?\p{Lo}[\p{Lo}\d-]{2,40})?", "〒", "«〒150-0002 渋谷2-4»"),
        Row(
            "in-han-characters",
            r"\p{Han}{2,3}[都道府県省市]\p{Han}{1,6}[区市]\p{Lo}{1,12}\d[\d丁目番号-]{1,12}",
            r"区|市",
            "«東京都渋谷区桜丘町26-1»",
        ),
    ),
)

"""Cards, bank accounts and government ids. With no label, a number must have its check digits right."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import Match, Rule, has
from contextecho_redaction.rules.rows import Row, either, rows
from contextecho_redaction.rules.samples import HEX, noise
from contextecho_redaction.text.presidio import presidio_confirms
from contextecho_redaction.text.spans import WEAK, Span

_BEYOND_PRESIDIO = ("AZ28", "CR22", "DO28", "JO30", "PK24", "PS29", "RU33", "SV28")
"""Countries, with the length of their IBANs, of which Presidio refuses some valid ones or all."""

_ID_LABELS = either(
    r"ssn|social[ _-]?security|passport|national[ _-]?(?:id|insurance)|nino|driver'?s?[ _-]?licen[cs]e|tax[ _-]?id",
    r"steuer-?(?:id|nummer)|aadhaar|cpf|cnpj|dni|nif|bsn|pesel|personnummer|codice fiscale|nhs|medicare|ein|itin",
    r"身份证号?|マイナンバー",
)
_ID = r"[A-Z]{0,5}[ -]?\d(?:[ ./-]?\d|[A-Z]{1,3}\d){3,18}(?: ?[A-Z]{1,2}\b)?"
_WALLET = r"(?i:wallet|send (?:it )?to|my address)"
DATE = either(
    r"\d{1,4}[./-](?:\d\d?|[a-z]{3})[./-]\d{1,4}",
    r"(?:\d\d?\.? (?:de )?\p{L}{3,10}(?: de)?|[a-z]{3,9} \d\d?,?) \d{4}",
    r"\d{4}[年년] ?\d\d?[月월] ?\d\d?[日일]",
)
_BANK_LABELS = r"iban|(?:bank[ _-]?)?(?:account|acct)[ _-]?(?:number|num|no|#)|routing|sort[ _-]?code|kontonummer|bank[ _-]?account"
_CARD_LABELS = (
    r"card|\bcc|\bpan|visa|amex|maestro|karte|carte(?: bancaire)?|tarjeta|cartão|carta|карт[аы]|卡号|カード番号"
)
_THEN = r"""(?:[ _-]?(?:number|num|no|nr|n?nummer))?(?: +(?:is|ist|est|es))?(?:[ \t]*+["'.:=#>是は*]){0,6}[ \t]*+(?<![a-z])"""
_SOON = r"[^\n\d]{0,20}[ \t]*[^\n\d]{0,6}"


def _is_card(text: str) -> bool:
    """Long numbers are too common to load Presidio for, and it does not know the cards that start with 2."""
    digits = [int(c) for c in text if c.isdigit()]
    issued = has(r"^(?:(?:4\d|5[0-8]|2[2-7]|6[0-7]|35)\d{14}|3[47]\d{13}|3[0689]\d{12})$", "".join(map(str, digits)))
    luhn = sum(digits[::-2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    return issued and luhn % 10 == 0 and len(set(digits)) > 3  # providers' test cards repeat a few digits


def _iban(match: Match) -> Iterator[Span]:
    candidate = match[0]
    if has(r"(?i)^[0-9A-F]{4}[0-9A-F ]*[A-F][0-9A-F ]*$", candidate):
        return  # one run of hex in 97 has the right remainder
    while len(compact := candidate.replace(" ", "").upper()) >= 15:
        # Order numbers and base64 have this shape too, and must not load Presidio.
        remainder = int("".join(str(int(c, 36)) for c in compact[4:] + compact[:4])) % 97
        likely = remainder == 1 and (candidate.isupper() or compact[8:12].isdigit())
        if likely and (f"{compact[:2]}{len(compact)}" in _BEYOND_PRESIDIO or presidio_confirms("Iban", compact)):
            yield Span(match.start(), match.start() + len(candidate), Kind.BANK, candidate)
            return
        candidate = candidate.rpartition(" ")[0]


def _national_id(country: str, shape: str, example: str, near_miss: str, recognizer: str = "", dummy: str = "") -> Rule:
    return Rule(
        f"national-id-of-{country}",
        Kind.GOVERNMENT_ID,
        rf"(?<![\w.-])(?:{shape})(?![\w-])",
        trigger=rf"\b(?:{shape})\b",
        accept=partial(presidio_confirms, recognizer) if recognizer else None,
        unless=dummy,
        must_catch=(f"row: «{example}»",),
        must_keep=(near_miss,),
    )


def _numbered(value: str) -> bool:
    digits = "".join(filter(str.isdigit, value))
    return len(digits) >= 6 and len(set(digits)) > 1 and digits not in "01234567890"


RULES = (
    *rows(
        Rule(
            "card",
            Kind.CARD,
            r"(?![\w-]|\.\d)",
            accept=_is_card,
            must_keep=("4242 4242 4242 4242", "4539 1488 0343 6468", "0.4539148803436467"),
        ),
        Row(
            "in-groups",
            r"(?<![\w.-]|\d )(?:[2-6]\d{3}([ -])\d{4}\1\d{4}\1\d{4}|3\d{3}[ -]\d{6}[ -]\d{4,5})(?! \d{3,}\b)",
            (r"\d[ -]\d{4}[ -]\d{4}[ -]\d{4}(?:[^\d ]| \D| \d\d\D)", r"\d[ -]\d{6}[ -]\d{4}"),
            "paid with «4539 1488 0343 6467» 12/28",
        ),
        Row("in-one-run", r"(?<![\w.-])[2-6]\d{13,15}", r"\d{14}\b", "«4539148803436467»"),
    ),
    Rule(
        "labelled-card",
        Kind.CARD,
        rf"(?i)(?:{_CARD_LABELS}){_THEN}(?P<value>(?!1)(?:\d{{12,19}}|\d{{4}}(?:[ .-]?\d){{8,12}}))(?!\d|[a-f-]\w)",
        trigger=rf"(?i)(?:{_CARD_LABELS}){_SOON}\d{{4}}(?:[ .-]?\d){{8}}",
        accept=lambda value: len(set(value) - {" ", "-"}) > 3,
        must_catch=("card «4539 1488 0343 6468» 123",),
        must_keep=("card: 4111111111111111",),
    ),
    Rule(
        "iban",
        Kind.BANK,
        r"(?i)(?<![A-Z0-9])[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?(?![A-Z0-9])",
        trigger=r"(?i)\b[A-Z]{2}\d\d ?[A-Z0-9]{4} ?\d{4} ?[A-Z0-9]{3}",
        refine=_iban,
        must_catch=("pay «NL91 ABNA 0417 1643 00» EUR", "to «nl91abna0417164300»"),
        must_keep=("NL92ABNA0417164300",),
    ),
    Rule(
        "labelled-account",
        Kind.BANK,
        rf"(?<![A-Za-z])(?i:{_BANK_LABELS})(?i:{_THEN})(?P<value>(?:[A-Z]{{2}})?\d(?:[ -]?[A-Z]{{0,4}}[ -]?\d){{5,30}})(?!\w)",
        trigger=rf"(?i)(?:{_BANK_LABELS}){_SOON}\d\d",
        accept=_numbered,
        must_catch=("sort code «20-41-77», account number «73019284»",),
        must_keep=("account_number = 123456789",),
    ),
    *rows(
        Rule("wallet", Kind.BANK, r"\b", distinct=9, must_keep=("wallet = 0x" + "0" * 40,)),
        Row(
            "with-a-label",
            rf"""{_WALLET}\w{{0,8}}[\w"' :=]{{1,16}}?[ \t]*["']?(?P<value>0x[0-9a-fA-F]{{40}}|[13][1-9A-HJ-NP-Za-km-z]{{25,34}})""",
            _WALLET,
            f"my wallet is «0x{noise(40, HEX)}»",
        ),
        Row(
            "in-bech32",
            r"\b(?P<value>bc1[02-9ac-hj-np-z]{38,58})",
            r"\bbc1\w{20}",
            f"to «bc1{noise(39, 'qpzry9x8gf2tvdw')}»",
        ),
    ),
    _national_id(
        "the-usa", r"\d{3}-\d\d-\d{4}", "536-41-7203", "536-00-7203", "UsSsn", r"^(?:9|000|123-45-678)|^(\d)(?:-?\1)+$"
    ),
    _national_id(
        "britain", r"[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z] ?\d\d ?\d\d ?\d\d ?[A-D]", "JG 10 37 59 A", "QQ123456C"
    ),
    # A Spanish number that ends in A-F or L is too like a constant in code.
    _national_id("spain", r"\d{8}-?[GHJKMNPQRSTVWXYZ]", "40391830N", "12345678G", "EsNif"),
    _national_id("spain-for-foreigners", r"[XYZ]\d{7}[A-Z]", "X1234567L", "X1234567M", "EsNie"),
    _national_id("italy", r"[A-Z]{6}\d\d[A-EHLMPR-T][0-7]\d[A-Z]\d{3}[A-Z]", "RSSMRA85T10A562S", "BUFFER16X16A256B"),
    _national_id("finland", r"[0-3]\d[01]\d{3}[-A]\d{3}[A-Y]", "131052-308T", "131052-308U", "FiPersonalIdentityCode"),
    _national_id("brazil", r"\d{3}\.\d{3}\.\d{3}-\d\d", "403.918.276-55", "403.918.276"),
    Rule(
        "labelled-id",
        Kind.GOVERNMENT_ID,
        rf"(?<![A-Za-z])(?i:{_ID_LABELS})(?<!\b[Ee]in)(?i:{_THEN})(?P<value>{_ID})(?!\w)",
        trigger=rf"(?i)(?:^|[^a-z]){_ID_LABELS}{_SOON}\d",
        accept=lambda value: _numbered(value) or (has(r"^[A-Z]\d+[A-Z]+\d", value) and len(value) >= 8),
        must_catch=("passport no. «X4471902»", '"ssn": "«536417203»"'),
        must_keep=("passport 0.7.0", "ssn: 123-45-6789"),
    ),
    Rule(
        "birth-date-in-a-sentence",
        Kind.GOVERNMENT_ID,
        rf"""(?i)(?:\bdob|date of birth|birth ?(?:date|day)|born on|geburtsdatum)(?: is)?[ \t]{{1,80}}(?P<value>{DATE})""",
        trigger=r"(?i)\bdob\s|birth|born on|geburtsdatum",
        evidence=WEAK,
        must_catch=("she was born on «14 March 1987»",),
        must_keep=("the date of birth is optional",),
    ),
)

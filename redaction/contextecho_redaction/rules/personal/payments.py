"""Cards, bank accounts and government ids. Presidio knows each country's format and check digits."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any

from contextecho_redaction.detect.spans import WEAK, Span
from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import Match, Rule, has
from contextecho_redaction.rules.rows import Row, either, rows
from contextecho_redaction.rules.samples import HEX, noise

# Shapes that are worth checking with no label. A Spanish number that ends in A-F or L is too like a constant in code.
_NATIONAL_IDS = {
    "UsSsnRecognizer": r"\d{3}-\d\d-\d{4}",
    "UkNinoRecognizer": r"[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]",
    "EsNifRecognizer": r"\d{8}-?[GHJKMNPQRSTVWXYZ]",
    "EsNieRecognizer": r"[XYZ]\d{7}[A-Z]",
    "ItFiscalCodeRecognizer": r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",
    "FiPersonalIdentityCodeRecognizer": r"[0-3]\d[01]\d{3}[-A]\d{3}[A-Y]",
}
_ID_LABELS = either(
    r"ssn|social[ _-]?security|passport|national[ _-]?(?:id|insurance)|nino|driver'?s?[ _-]?licen[cs]e|tax[ _-]?id",
    r"steuer-?(?:id|nummer)|aadhaar|cpf|cnpj|dni|nif|bsn|pesel|personnummer|codice fiscale|nhs|medicare|ein|itin",
    r"身份证号?|マイナンバー",
)
_ID = r"[A-Z]{0,5}[ -]?\d(?:[ ./-]?\d|[A-Z]{1,3}\d){3,18}(?: ?[A-Z]{1,2}\b)?"
_WALLET = r"(?i:wallet|send (?:it )?to|my address)"
_BORN = r"\bdob|date[ _]?of[ _]?birth|birth[ _]?(?:date|day)|born on|geburtsdatum"
_DATE = r"\d{1,4}[./-]\d\d?[./-]\d{1,4}|(?:\d\d? [a-z]{3,9}|[a-z]{3,9} \d\d?,?) \d{4}"
_BANK_LABELS = r"iban|(?:bank[ _-]?)?(?:account|acct)[ _-]?(?:number|num|no|#)|routing|sort[ _-]?code|kontonummer|bank[ _-]?account"
_THEN = r"""(?:[ _-]?(?:number|num|no|nr))?(?: is)?[ "'.:=#>是*]{1,6}"""


@cache
def _recognizer(name: str) -> Any:
    """Presidio takes over a second to import, so it sees only exact candidates. These recognizers need no network."""
    from presidio_analyzer import predefined_recognizers

    return getattr(predefined_recognizers, name)()


def _presidio_accepts(name: str, candidate: str) -> bool:
    recognizer = _recognizer(name)
    return any(r.end - r.start == len(candidate) for r in recognizer.analyze(candidate, recognizer.supported_entities))


def _is_card(text: str) -> bool:
    digits = [int(c) for c in text if c.isdigit()]
    issued = has(r"^(?:(?:4\d|5[1-5]|2[2-7]|6[025]|35)\d{14}|3[47]\d{13}|3[068]\d{12})$", "".join(map(str, digits)))
    luhn = sum(digits[::-2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    return issued and luhn % 10 == 0 and len(set(digits)) > 3  # providers' test cards repeat a few digits


def _iban(match: Match) -> Iterator[Span]:
    candidate = match[0]
    if has(r"^[0-9A-F]{4}[0-9A-F ]*[A-F][0-9A-F ]*$", candidate):
        return  # one run of hex in 97 has the right remainder
    while len(compact := candidate.replace(" ", "")) >= 15:
        number = int("".join(str(int(c, 36)) for c in compact[4:] + compact[:4]))
        if number % 97 == 1 and _presidio_accepts("IbanRecognizer", compact):
            yield Span(match.start(), match.start() + len(candidate), Kind.BANK, candidate)
            return
        candidate = candidate.rpartition(" ")[0]


def _is_national_id(candidate: str) -> bool:
    shapes = (name for name, shape in _NATIONAL_IDS.items() if has(rf"^{shape}$", candidate))
    return any(_presidio_accepts(name, candidate) for name in shapes) or has(r"^\d{3}\.\d{3}\.\d{3}-\d\d$", candidate)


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
        rf"(?i)(?:card|\bcc|\bpan|visa|amex){_THEN}(?P<value>\d{{4}}(?:[ -]?\d){{9,12}})(?!\d)",
        trigger=r"(?i)(?:card|cc|pan|visa|amex)[^\n\d]{1,16}\d{4}(?:[ -]?\d){9}",
        accept=lambda value: len(set(value) - {" ", "-"}) > 3,
        must_catch=("card «4539 1488 0343 6468» 123",),
        must_keep=("card: 4111111111111111",),
    ),
    Rule(
        "iban",
        Kind.BANK,
        r"(?<![A-Za-z0-9])[A-Z]{2}\d\d(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?(?![A-Za-z0-9])",
        trigger=r"\b[A-Z]{2}\d\d ?[A-Z0-9]{4} ?\d{4} ?[A-Z0-9]{3}",
        refine=_iban,
        must_catch=("pay «NL91 ABNA 0417 1643 00» EUR",),
        must_keep=("NL92ABNA0417164300",),
    ),
    Rule(
        "labelled-account",
        Kind.BANK,
        rf"(?<![A-Za-z])(?i:{_BANK_LABELS})(?i:{_THEN})(?P<value>(?:[A-Z]{{2}})?\d(?:[ -]?[A-Z]{{0,4}}[ -]?\d){{5,30}})(?!\w)",
        trigger=rf"(?i)(?:{_BANK_LABELS})[^\n\d]{{1,16}}\d\d",
        accept=_numbered,
        must_catch=("sort code «20-41-77», account number «73019284»",),
        must_keep=("account_number = 123456789",),
    ),
    *rows(
        Rule(
            "wallet", Kind.BANK, r"\b", accept=lambda value: len(set(value)) > 8, must_keep=("wallet = 0x" + "0" * 40,)
        ),
        Row(
            "with-a-label",
            rf"""{_WALLET}\w{{0,8}}[\w"' :=]{{1,16}}?(?P<value>0x[0-9a-fA-F]{{40}}|[13][1-9A-HJ-NP-Za-km-z]{{25,34}})""",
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
    Rule(
        "national-id",
        Kind.GOVERNMENT_ID,
        rf"(?<![\w.-])(?:{'|'.join(_NATIONAL_IDS.values())}|\d{{3}}\.\d{{3}}\.\d{{3}}-\d\d)(?![\w-])",
        trigger=rf"\b(?:{'|'.join(_NATIONAL_IDS.values())}|\d{{3}}\.\d{{3}}\.\d{{3}}-\d\d)\b",
        accept=_is_national_id,
        must_catch=("row: «536-41-7203»", "«RSSMRA85T10A562S»"),
        must_keep=("000-12-3456", "12345678G"),
    ),
    Rule(
        "labelled-id",
        Kind.GOVERNMENT_ID,
        rf"(?<![A-Za-z])(?i:{_ID_LABELS})(?<!\b[Ee]in)(?i:{_THEN})(?P<value>{_ID})(?!\w)",
        trigger=rf"(?i)(?:{_ID_LABELS})[^\n\d]{{1,20}}\d",
        accept=lambda value: _numbered(value) or (has(r"^[A-Z]\d+[A-Z]+\d", value) and len(value) >= 8),
        must_catch=("passport no. «X4471902»", '"ssn": "«536417203»"'),
        must_keep=("passport 0.7.0", "ssn: 123-45-6789"),
    ),
    Rule(
        "birth-date",
        Kind.GOVERNMENT_ID,
        rf"""(?i)(?:{_BORN})(?: is)?[ "':=]{{1,5}}(?P<value>{_DATE})""",
        trigger=r"(?i)\bdob\b|birth|born on|geburtsdatum",
        evidence=WEAK,
        must_catch=("DOB: «14/03/1987»",),
        must_keep=("date_of_birth: date",),
    ),
)

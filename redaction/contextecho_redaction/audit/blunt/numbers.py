"""Numbers that point at a person or a machine: network addresses, phones, cards, accounts and government ids."""

from __future__ import annotations

import ipaddress
import re

from contextecho_redaction.audit.blunt.shape import Hit, Shape, Sighting, says
from contextecho_redaction.kinds import Check
from contextecho_redaction.text.presidio import presidio_confirms

_ALONE = r"(?<![A-Za-z0-9_.+/-])(?:{})(?![A-Za-z0-9_]|[.-]\d)"
_NOT_IN_A_TABLE = r"(?<!\d{3}[ ,\n])"  # one number in ten has a valid check digit by chance
_OFFICES = tuple(map(ipaddress.ip_network, ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10")))


def _ipv4(hit: Hit) -> Sighting | None:
    try:
        address = ipaddress.IPv4Address(hit[0])
    except ValueError:
        return None
    is_inside = any(address in network for network in _OFFICES)
    if not is_inside and (not address.is_global or address.is_multicast):
        return None
    is_version = says(r"(?:version|ver|build|release)(?: is)?\W{0,5}$|[a-z][/-]$|[=~><]=$|^\w+-[\w-]+ +$", hit.before())
    is_version = is_version or says(r"^-[a-z]", hit.after())
    is_stock = max(address.packed) < 10 or address.packed[3] in (0, 255) or (is_inside and address.packed[3] == 1)
    weight = 0.25 if is_version or is_stock else 0.55 if is_inside else 0.75
    return Sighting(hit[0], Check.ADDRESS, "an IP address", weight)


def _ipv6(hit: Hit) -> Sighting | None:
    try:
        address = ipaddress.IPv6Address(hit[0])
    except ValueError:
        return None
    is_assigned = address.is_global and hit[0][0] in "23"
    is_derived = hit[0].lower().startswith(("fe80", "fd")) and len(hit[0]) > 18
    return Sighting(hit[0], Check.ADDRESS, "an IP address", 0.75) if is_assigned or is_derived else None


def _mac(hit: Hit) -> Sighting | None:
    pairs = re.split("[:-]", hit[0])
    is_stock = len(set(pairs)) < 4 or sum(pair[0] == pair[1] for pair in pairs) > 4
    is_time = hit[0].replace("-", "").isdigit()
    return Sighting(hit[0], Check.ADDRESS, "a hardware address", 0.2 if is_stock or is_time else 0.75)


def _phone(hit: Hit) -> Sighting | None:
    import phonenumbers

    number = hit[0]
    try:
        is_valid = phonenumbers.is_valid_number(phonenumbers.parse(number, "US"))
    except phonenumbers.NumberParseException:
        return None
    is_sum = number[1:].isdigit() and not hit.before()  # a line that a diff adds
    return Sighting(
        number, Check.PHONE, "a phone number", _unless_made_up(number, 0.8 if is_valid and not is_sum else 0.3)
    )


def _labelled_phone(hit: Hit) -> Sighting | None:
    number = hit["number"]
    if not 8 <= sum(map(str.isdigit, number)) <= 15 or says(r"^\d{4}-\d\d-\d\d", number):
        return None
    return Sighting(number, Check.PHONE, "a number labelled as a phone", _unless_made_up(number, 0.7))


def _unless_made_up(number: str, weight: float) -> float:
    digits = re.sub(r"\D", "", number)
    return 0.2 if len(set(digits)) < 4 or says(r"1234567|2345678|(\d)\1{5}|55501\d\d$", digits) else weight


def _may_be(recognizer: str, number: str) -> bool:
    """Tables and hex dumps are full of numbers whose check digits are wrong. Those need not load Presidio."""
    digits = [int(digit, 36) for digit in number if digit.isalnum()]
    if recognizer == "CreditCard":
        return (sum(digits[::-2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])) % 10 == 0
    return recognizer != "Iban" or int("".join(map(str, digits[4:] + digits[:4]))) % 97 == 1


def _checked(recognizer: str, reason: str, trigger: str, pattern: str = "", label: str = "") -> Shape:
    """A number that one of Presidio's recognizers must confirm. A form that is too common needs its label too."""

    def judge(hit: Hit) -> Sighting | None:
        if (label and not says(label, hit.before())) or _unless_made_up(hit[0], 1) < 1:
            return None
        confirmed = _may_be(recognizer, hit[0]) and presidio_confirms(recognizer, hit[0])
        return Sighting(hit[0], Check.PAYMENT, reason, 0.85) if confirmed else None

    return Shape(rf"\b(?:{trigger})\b", _NOT_IN_A_TABLE + _ALONE.format(pattern or trigger), judge, lead=36)


_ID = "has the form of a government id"
SHAPES = (
    Shape(r"\d\.\d{1,3}\.\d{1,3}\.\d", r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)", _ipv4, lead=14),
    Shape(
        r"\b[23fF][0-9a-fA-F]{3}:[0-9a-fA-F]{0,4}:",
        r"(?<![\w:])[23fF][0-9a-fA-F]{3}(?::[0-9a-fA-F]{0,4}){2,7}(?![\w:])",
        _ipv6,
        lead=11,
    ),
    Shape(
        r"(?:[0-9a-fA-F]{2}[:-]){5}",
        r"(?<![\w-])(?<!\b[0-9a-fA-F]{2}:)[0-9a-fA-F]{2}([:-])(?:[0-9a-fA-F]{2}\1){4}[0-9a-fA-F]{2}(?![:-]?\w)",
        _mac,
        lead=16,
    ),
    Shape(
        r"\+[1-9](?:[ ().-]{0,2}\d){7}|\b\d{3}(?:\) ?|[.-])\d{3}[.-]\d{4}",
        _ALONE.format(r"\+[1-9](?:[ ().-]{0,2}\d){7,14}|(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[.-]\d{4}"),
        _phone,
        lead=24,
    ),
    Shape(
        r"(?i:phone|\btel|mobile|\bcell|whatsapp|\bfax)[^\n\d]{1,14}\d",
        r"(?i:phone|\btel|mobile|\bcell|whatsapp|\bfax)(?i:[ _]?(?:number|no))?[\"'.:= ]{1,6}"
        r"(?P<number>[+(]?\d[\d ()-]{6,18}\d)(?!\w|\.\d)",
        _labelled_phone,
        lead=24,
    ),
    _checked("CreditCard", "a card number with a valid check digit", r"[3-6]\d{3}[ -]\d{4}[ -]\d{4}[ -]\d{4}"),
    _checked("CreditCard", "a card number with a valid check digit", r"3[47]\d\d[ -]?\d{6}[ -]?\d{5}|[45]\d{15}"),
    _checked(
        "Iban",
        "a bank account with valid check digits",
        r"[A-Z]{2}\d\d ?[A-Z0-9]{4} ?\d{4}(?: ?[A-Z0-9]{4}){0,5} ?[A-Z0-9]{1,4}",
        r"[A-Z]{2}\d\d ?[A-Z0-9]{4} ?\d{4}(?: ?[A-Z0-9]{4}){0,5}(?: ?\d[A-Z0-9]{0,2}|[A-Z]\d\d)?",
    ),
    _checked("UsSsn", _ID, r"\d{3}-\d\d-\d{4}"),
    _checked("UsSsn", _ID, r"\d{3} ?\d\d ?\d{4}", label=r"\bssn\b|social.security"),
    _checked("UkNino", _ID, r"[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]"),
    _checked("Nhs", _ID, r"\d{3}[ -]?\d{3}[ -]?\d{4}", label=r"\bnhs"),
    _checked("EsNif", _ID, r"\d{8}-?[A-Z]", label=r"\b(?:dni|nif)"),
    _checked("EsNie", _ID, r"[X-Z]\d{7}-?[A-Z]"),
    _checked("ItFiscalCode", _ID, r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]"),
    _checked("PlPesel", _ID, r"\d{11}", label="pesel"),
    _checked("InAadhaar", _ID, r"[2-9]\d{3} ?\d{4} ?\d{4}", label="aadha"),
    _checked("InPan", _ID, r"[A-Z]{3}[PCHF][A-Z]\d{4}[A-Z]"),
    _checked("SgFin", _ID, r"[STFGM]\d{7}[A-Z]"),
    _checked("FiPersonalIdentityCode", _ID, r"[0-3]\d[01]\d{3}[-A]\d{3}[0-9A-Y]", label=r"hetu|henkil|personal"),
)

"""Which fields of a record are private: by each one's name and shape, and by what the record is about."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from typing import NamedTuple

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import has
from contextecho_redaction.rules.fields.meanings import WITH_A_PERSON, Meaning, meaning_of
from contextecho_redaction.rules.fields.reader import Field, Record
from contextecho_redaction.rules.personal.contacts import is_dialable, is_somebodys_address
from contextecho_redaction.rules.personal.invented import is_invented, is_invented_number
from contextecho_redaction.rules.personal.organisations import customer, is_private_firm
from contextecho_redaction.rules.personal.payments import DATE
from contextecho_redaction.rules.personal.people import has_given_name, is_person
from contextecho_redaction.rules.rows import either
from contextecho_redaction.rules.secrets.stand_ins import is_stand_in
from contextecho_redaction.rules.secrets.values import found, named_literal, named_oddity
from contextecho_redaction.text.spans import STRONG, WEAK, Evidence, Span
from contextecho_redaction.words.languages import are_foreign_words
from contextecho_redaction.words.lexicon import (
    is_common,
    is_generic,
    is_given_name,
    is_ordinary,
    is_stock_account,
    is_technical,
    is_wordy,
)


class Subject(Enum):
    """What a record is about. Where a field is read alone, its name starts with this value."""

    PERSON = "(person) "
    THING = "(thing) "
    NOBODY = "(example) "
    UNKNOWN = ""


_WORD = r"(?:\p{Lu}\.|\p{Lu}[\p{L}\p{M}]*+(?:['’-]{1,2}\p{L}++){0,2})"
_UNCASED = r"\p{Lo}[\p{Lo}\p{M}ー]{0,9}"
_NAME = rf"^(?:{_WORD}(?:,? (?:\p{{Ll}}{{1,3}} ){{0,2}}{_WORD}){{0,4}}|{_UNCASED}(?:[ \u3000・]{_UNCASED}){{0,2}})$"
_FIRM = r"^[\p{Lu}\p{Lo}][\p{L}\d&'’-]*+(?:[,.]? [\p{L}\d&'’.-]++){0,6}$"
_NOTHING = either(
    r"(?i:^(?:null|none|nan|nat|nil|n/?a|true|false|undefined|unknown|\\N)$)|^\W*$|^[<${%]",
    r"(?i:^(?:n?(?:var)?char\d?|str|[if]64|int\d*)$)",  # a column's type, which some clients print under its name
)
_CODE = r"\w[(\[]|\w\.[a-z_]{2}|::|->|^[a-z_]\w*$"
_IN_CAPTIONS = ("About", "Us", "Our", "Select", "Choose", "Enter", "All", "No")
_REPLACED = r"^<(?:PERSON|DONOR|EMAIL|PHONE|PERSONAL_ID)(?:_\d+)?>$"
_WHERE_A_MAP_OPENS = r"(?i)(?:default|cent(?:er|re)|bounds)[^\n]{0,40}$|m(?:in|ax)\W?\w+\W+$"


class _Shape(NamedTuple):
    """How a value must start for its field's name to be believed."""

    kind: Kind
    pattern: str
    accept: Callable[[str], object] = bool
    evidence: Evidence = STRONG


def _is_serial(value: str) -> bool:
    return len(set(value)) >= 5 and not is_wordy(value) and not has(r"123456|^\d{1,13}$", value)


def _is_no_dummy(value: str) -> bool:
    return not is_invented_number(value)


_NUMBER = r"[A-Z]{0,5}[ -]?\d(?:[ ./-]?[A-Z]{0,4}\d){4,30}[A-Z]{0,2}"
_SHAPES = {
    Meaning.PHONE: _Shape(Kind.PHONE, r"[+(]{0,2}\d(?:[ .()/-]{0,2}\d){6,14}", is_dialable),
    Meaning.BIRTH: _Shape(
        Kind.GOVERNMENT_ID, rf"(?i){DATE}|(?:19|20)\d\d[01]\d[0-3]\d(?:\d{{4,6}})?|\d{{4}}, \d\d?, \d\d?", evidence=WEAK
    ),
    Meaning.PERSONAL_ID: _Shape(Kind.GOVERNMENT_ID, _NUMBER, _is_no_dummy),
    Meaning.ACCOUNT: _Shape(Kind.BANK, _NUMBER, _is_no_dummy),
    Meaning.STREET: _Shape(
        Kind.POSTAL,
        r"(?=.{0,40}\d)(?=.{0,20} \S*\p{L}|\p{L}\S{0,30} |\p{Lo})[\p{L}\d][\p{L}\d ,.'º°#/-]{6,120}+$",
        lambda street: not has(r"^123 (?:Main|Any)", street),
    ),
    Meaning.POSTCODE: _Shape(
        Kind.POSTAL,
        r"[A-Z]{0,2}\d[A-Z\d]{0,5}(?:[ -][A-Z\d]{2,4})?(?<=\w{3}|\d [A-Z]{2})",
        lambda code: not has(r"^(?:12345|000)", code),
    ),
    Meaning.COORDINATE: _Shape(Kind.POSTAL, r"-?\d{1,3}[.,]\d{5,}"),
    Meaning.SERIAL: _Shape(Kind.MACHINE, r"(?=[A-Za-z-]*\d)[A-Za-z\d][A-Za-z\d-]{7,39}+(?!:)", _is_serial),
    Meaning.HANDLE: _Shape(
        Kind.USER, r"[\w.-]{3,40}$", lambda name: not is_stock_account(name) and not name.isdigit(), WEAK
    ),
    Meaning.PLACE: _Shape(
        Kind.POSTAL, r"[\p{Lu}\p{Lo}\d][^@:]{1,120}$(?<!^0x.*)", lambda place: not is_technical(place), WEAK
    ),
    Meaning.EMPLOYER: _Shape(Kind.ORGANISATION, _FIRM, is_private_firm, WEAK),
    Meaning.MEMBER_ID: _Shape(Kind.GOVERNMENT_ID, r"(?=.*\d)[\w -]{4,20}$", evidence=WEAK),
    Meaning.CIRCUMSTANCE: _Shape(Kind.DISCLOSURE, r".{3,200}$", evidence=WEAK),
}


def _holds_data(field: Field) -> bool:
    """And not a blank, code, an example, or a label as in a form or a schema."""
    value = field.value
    if has(_NOTHING, value) or is_invented(value):
        return False
    is_label = len(value) < 30 and not has(r"\d", value) and meaning_of(value) not in (None, Meaning.SECRET)
    is_code = field.assigned and not field.quoted and has(_CODE, value) and (is_wordy(value) or has(r"[(\[.]", value))
    return not is_code and not (is_label and (" " not in value or is_wordy(value) or value[1:].islower()))


def _is_a_name(value: str, meaning: Meaning | None, subject: Subject) -> bool:
    if subject is Subject.PERSON and meaning in (Meaning.PERSON, Meaning.NAME):
        name = value.title() if value.islower() and meaning is Meaning.PERSON else value
        return len(name) > 1 and has(_NAME, name) and (is_given_name(name) or not all(map(is_technical, name.split())))
    if meaning not in _NAMING or not has(_NAME, value):
        return False
    if meaning is Meaning.PERSON:
        name = value.title() if value.isupper() and len(value) > 3 else value
        return subject is not Subject.NOBODY and (
            is_person(name)
            or (name.istitle() and name.isalpha() and not is_ordinary(name) and not is_stock_account(name))
        )
    if meaning is Meaning.ROLE:
        return is_person(value) and (is_given_name(value.split()[0]) or not has(r"\p{Lo}{4}|^\S+[A-Z]", value))
    words = value.lower().split()
    if len(words) < 2 or not has(r"^\p{Lu}\p{Ll}", value) or not has_given_name(value):
        return False
    return (is_given_name(words[0]) and subject is not Subject.THING) or not are_foreign_words(words)


_NAMING = (Meaning.PERSON, Meaning.ROLE, Meaning.NAME, Meaning.OTHER_NAME, Meaning.CUSTOMER, Meaning.HANDLE)
_OF_A_PERSON = (Meaning.PERSON, Meaning.BIRTH, Meaning.PERSONAL_ID)
_REACHES_SOMEBODY = (Meaning.EMAIL, Meaning.PHONE)


def _fits(value: str, meaning: Meaning) -> str:
    """The start of a value that has the shape which its name promises."""
    shape = _SHAPES[meaning]
    start = compiled(rf"(?:{shape.pattern})(?![\w(](?<!\dT)|\.\d)").match(value)
    return start[0] if start and shape.accept(start[0]) else ""


def _is_real(field: Field, meaning: Meaning) -> bool:
    if has(_REPLACED, field.value):
        return True
    if not _holds_data(field):
        return False
    if meaning is Meaning.EMAIL:
        return is_somebodys_address(field.value)
    return bool(
        _fits(field.value, meaning) if meaning in _SHAPES else _is_a_name(field.value, meaning, Subject.UNKNOWN)
    )


def subject_of(record: Iterable[Field]) -> Subject:
    """A name, with a way to reach its bearer, is a person's only if it reads as one: shops and packages have both."""
    fields = [(field, meaning) for field in record if (meaning := meaning_of(field.name))]
    if any(meaning in (Meaning.PERSON, Meaning.NAME) and is_invented(field.value) for field, meaning in fields):
        return Subject.NOBODY
    if any(meaning in _OF_A_PERSON and _is_real(field, meaning) for field, meaning in fields):
        return Subject.PERSON
    cells = {field.value for field, meaning in fields if meaning is Meaning.PERSON and not field.assigned}
    if (
        sum(
            _is_a_name(cell, Meaning.PERSON, Subject.PERSON) and cell.istitle() and not meaning_of(cell)
            for cell in cells
        )
        > 1
    ):
        return Subject.PERSON  # both names are words too
    if any(meaning is Meaning.OF_A_THING for _, meaning in fields):
        return Subject.THING
    reached = any(meaning in _REACHES_SOMEBODY and _is_real(field, meaning) for field, meaning in fields)
    named = any(
        meaning in (Meaning.NAME, Meaning.CUSTOMER) and _is_real(field, Meaning.ROLE if reached else meaning)
        for field, meaning in fields
    )
    return Subject.PERSON if named else Subject.UNKNOWN


def _span(field: Field, kind: Kind, evidence: Evidence = STRONG, value: str = "") -> Span:
    value = value or field.value
    return Span(field.start, field.start + len(value), kind, value, evidence)


def _secret(field: Field, record: Record) -> Iterator[Span]:
    """A `Value` goes by the cell that names it. What is assigned has rules of its own, which know the syntax."""
    if field.assigned:
        return
    names = [field.name.rpartition(".")[2]]
    if meaning_of(field.name) is Meaning.VALUE:
        names = [other.value for other in record if other.start < field.start and has(r"^[\w.:/-]{2,60}$", other.value)]
    weigh = named_literal if field.quoted and "." in field.name else named_oddity  # a literal of SQL
    for name in names:
        yield from found(field.start, field.value, weigh(field.value, name))


def _beside_an_address(record: Record) -> Iterator[Span]:
    """With no header, a given name shows where the name stands, and the surname may have the next cell."""
    if any(is_somebodys_address(field.value) for field in record):
        names = [field for field in record if has(_NAME, field.value) and _holds_data(field) and is_person(field.value)]
        for field, following in zip(record, [*record[1:], None], strict=True):
            if field in names and is_given_name(field.value.split()[0]):
                yield _span(field, Kind.PERSON)
                if following and following in names and " " not in field.value:
                    yield _span(following, Kind.PERSON)
                return


def _is_a_firm(name: str) -> bool:
    """And no caption, such as "About Us" or "Customer Details"."""
    words = name.split()
    is_a_caption = all(map(is_common, words)) and any(
        is_technical(word) or word in _IN_CAPTIONS or meaning_of(word) for word in words
    )
    return has(_FIRM, name) and not is_a_caption and is_private_firm(name)


def _is_a_network(name: str) -> bool:
    return len(name) <= 32 and not (is_generic(name) or is_stand_in(name) or has(r"(?i)ssid|^my|^\d+$", name))


def _private(field: Field, meaning: Meaning, subject: Subject) -> Iterator[Span]:
    value = field.value
    if meaning is Meaning.STREET and not _fits(value, meaning):
        meaning = Meaning.PLACE  # it has no house number
    if _is_a_name(value, meaning, subject):
        yield _span(field, Kind.PERSON, WEAK if is_common(value) or value.islower() else STRONG)
    elif meaning in (Meaning.FIRM, Meaning.CUSTOMER) and _is_a_firm(value):
        yield from customer(field.start, value)
    elif meaning is Meaning.NETWORK and _is_a_network(value):
        yield _span(field, Kind.MACHINE, WEAK if is_wordy(value) else STRONG)
    elif (
        meaning in _SHAPES
        and (subject is Subject.PERSON or meaning not in WITH_A_PERSON)
        and (start := _fits(value, meaning))
    ):
        yield _span(field, _SHAPES[meaning].kind, _SHAPES[meaning].evidence, start)


def private_in(record: Record, text: str) -> Iterator[Span]:
    if not any(field.name for field in record):
        yield from _beside_an_address(record)
        return
    fields = [(field, meaning) for field in record if field.value and (meaning := meaning_of(field.name))]
    if not fields:
        return
    subject = next((one for one in Subject if one.value and text.startswith(one.value, 1)), None) or subject_of(record)
    for field, meaning in fields:
        if meaning in (Meaning.SECRET, Meaning.VALUE):
            yield from _secret(field, record)
        elif meaning is Meaning.COORDINATE and has(_WHERE_A_MAP_OPENS, text[max(0, field.start - 60) : field.start]):
            continue
        elif _holds_data(field):
            yield from _private(field, meaning, subject)

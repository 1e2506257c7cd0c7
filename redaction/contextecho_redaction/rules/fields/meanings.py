"""What the name of a field says of its value, in several languages."""

from __future__ import annotations

from enum import Enum, auto
from functools import cache, lru_cache
from importlib.resources import files

from contextecho_redaction.rules.secrets.names import slot_kind_of
from contextecho_redaction.words.lexicon import parts, without_accents


class Meaning(Enum):
    PERSON = auto()  # a person's name, or a part of it
    ROLE = auto()  # usually a person
    NAME = auto()  # of whatever the row is about
    OTHER_NAME = auto()  # of something else: `package_name`
    CUSTOMER = auto()  # a person or a firm
    FIRM = auto()
    EMAIL = auto()
    PHONE = auto()
    BIRTH = auto()
    PERSONAL_ID = auto()
    ACCOUNT = auto()
    STREET = auto()
    POSTCODE = auto()
    COORDINATE = auto()
    SERIAL = auto()
    NETWORK = auto()
    SECRET = auto()
    HANDLE = auto()
    PLACE = auto()
    EMPLOYER = auto()
    MEMBER_ID = auto()
    CIRCUMSTANCE = auto()
    OF_A_THING = auto()  # shows that the row is about goods or software
    VALUE = auto()  # of the setting that another cell names


WITH_A_PERSON = frozenset((Meaning.HANDLE, Meaning.PLACE, Meaning.EMPLOYER, Meaning.MEMBER_ID, Meaning.CIRCUMSTANCE))
"""Private only in a row that is about a person."""


@cache
def _table() -> dict[Meaning, list[str]]:
    paragraphs = (files("contextecho_redaction.words") / "field_names.txt").read_text("utf-8").split("\n\n")[1:]
    rows = (paragraph.partition(":") for paragraph in paragraphs)
    return {Meaning[meaning]: [name.strip() for name in names.split(",")] for meaning, _, names in rows}


def names_of(*meanings: Meaning) -> list[str]:
    return [name for meaning in meanings for name in _table()[meaning]]


@cache
def _meanings() -> dict[str, Meaning]:
    return {without_accents(name.replace(" ", "")): meaning for meaning, names in _table().items() for name in names}


@lru_cache(maxsize=4096)
def meaning_of(name: str) -> Meaning | None:
    """Goes by the last words, as in `billingCity`. What holds the field may stand before a dot: `customers.name`."""
    holder, _, own = name.rpartition(".")
    own_words = [word for word in parts(own) if not word.isdigit()]
    words = [without_accents(word.lower()) for word in (*parts(holder.removesuffix("s"))[-1:], *own_words)]
    if not own_words:
        return meaning_of(holder) if holder and not own else None
    for count in range(min(4, len(words)), 0, -1):
        if meaning := _meanings().get("".join(words[-count:])):
            return Meaning.OTHER_NAME if meaning is Meaning.NAME and len(own_words) > 1 else meaning
    return Meaning.SECRET if slot_kind_of(own) else None

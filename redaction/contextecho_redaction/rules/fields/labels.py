"""JSON is rewritten one value at a time, so a value's label must carry what its object says of it."""

from __future__ import annotations

from functools import lru_cache
from itertools import islice
from typing import Any

from contextecho_redaction.rules.fields.judging import Subject, subject_of
from contextecho_redaction.rules.fields.meanings import WITH_A_PERSON, Meaning, meaning_of
from contextecho_redaction.rules.fields.reader import Field

_VAGUE_KEYS = ("name", "login", "id", "number", "first", "last", "given", "family")
_MOST_FIELDS = 80
_NAMING = (Meaning.NAME, Meaning.PERSON)
_OF_A_PERSON = (*WITH_A_PERSON, Meaning.STREET)
_HEADERS = ("columns", "headers", "header", "fields", "cols")


@lru_cache(maxsize=4096)
def depends_on_its_object(key: str) -> bool:
    return key in _VAGUE_KEYS or meaning_of(key) in (*_OF_A_PERSON, *_NAMING, Meaning.COORDINATE)


def label_of(key: str, value: str, parent: str, node: dict[str, Any], holder: dict[str, Any]) -> str:
    """`node` has the key, and stands in `holder` under `parent`. An address is about whoever its holder is about."""
    if not depends_on_its_object(key):
        return key
    meaning = meaning_of(key)
    label = f"{parent}.{key}" if (key in _VAGUE_KEYS or meaning is Meaning.COORDINATE) and len(parent) < 60 else key
    if meaning not in _OF_A_PERSON and (meaning not in _NAMING or (meaning is Meaning.NAME and value.islower())):
        return label
    subject = _subject(node)
    if subject is Subject.UNKNOWN and meaning in (Meaning.PLACE, Meaning.STREET):
        subject = _subject(holder)
    changes_nothing = subject is Subject.THING and (meaning in _OF_A_PERSON or " " not in value)
    return label if changes_nothing else subject.value + label


def label_of_a_number(key: str, digits: str, parent: str, node: dict[str, Any]) -> str:
    """A fraction is a measurement, as under `pass` or `mobile`, unless it is a coordinate or a person's pay."""
    if "." in digits and meaning_of(key) not in (Meaning.COORDINATE, Meaning.CIRCUMSTANCE):
        return ""
    return key if key in _VAGUE_KEYS else label_of(key, digits, parent, node, {})


def labels_of_cells(node: dict[str, Any]) -> dict[str, str]:
    """For the strings of a table whose rows are arrays. Its header is their first, or stands beside them."""
    labels: dict[str, str] = {}
    for rows in node.values():
        if type(rows) is list and rows and all(type(row) is list for row in rows):
            header = next((node[key] for key in _HEADERS if type(node.get(key)) is list), rows[0])
            names = [str(one.get("name") if type(one) is dict else one)[:80] for one in header]
            for row in rows if any(map(meaning_of, names)) else ():
                record = dict(zip(names, row, strict=False)) if row is not header else {}
                cells = ((name, cell) for name, cell in record.items() if type(cell) is str and meaning_of(name))
                labels |= {cell: label_of(name, cell, "", record, {}) for name, cell in cells}
    return labels


def _subject(node: dict[str, Any]) -> Subject:
    fields = islice(node.items(), _MOST_FIELDS)
    return subject_of(
        Field(key[:80], 0, str(value)[:200], quoted=True, assigned=True)
        for key, value in fields
        if type(value) in (str, int, float)
    )

"""The rows under a heading such as `password` or `full_name`, in CSV or a drawn table."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import Match, Rule, after, before, has
from contextecho_redaction.rules.people import is_person
from contextecho_redaction.rules.samples import PASSWORD, noise
from contextecho_redaction.rules.secret_values import holds, is_code, is_password_like, is_secret
from contextecho_redaction.spans import Span

_LONGEST_ROW = 4000
_SECRETS = r"password|passwd|secret|token|api_?key"
_PEOPLE = r"(?:full|first|last|given|family|customer|employee|patient|contact|display)[ _]?name|surname|author|assignee"
_NUMBERS = r"phone(?:[ _]?number)?|mobile|ssn"


def _cells(match: Match) -> Iterator[tuple[int, str]]:
    """Where each value of the heading's column starts, and the value, until the rows stop fitting."""
    text, separator = match.string, match["separator"]
    column = before(match, 400, "name").count(separator)
    width = column + after(match, 400, "name").count(separator) + 1
    position = text.find("\n", match.end("name"), match.end("name") + _LONGEST_ROW) + 1
    while position:
        end = text.find("\n", position, position + _LONGEST_ROW)
        cells = text[position : end if end >= 0 else position + _LONGEST_ROW].split(separator)
        if has(r"[^-+=|: \r]", "".join(cells)):  # else it is a rule drawn under the heading
            if len(cells) != width or match["name"] in cells[column]:
                return
            if value := cells[column].strip(" \"'`\r"):
                yield position + sum(map(len, cells[:column])) + column + cells[column].index(value), value
        position = end + 1


def _secrets(match: Match) -> Iterator[Span]:
    if promise := holds(match["name"]):
        for start, value in _cells(match):
            if (
                is_password_like(value)
                and not has(r"^\w+=[^=]", value)
                and is_secret(value, promise, literal=not is_code(value))
            ):
                yield Span(start, start + len(value), Kind.CREDENTIAL, value)


def _people(match: Match) -> Iterator[Span]:
    for start, value in _cells(match):
        if has(r"^\p{Lu}[\p{L}'’.-]*(?: [\p{L}'’.-]+){0,3}$", value) and is_person(value):
            yield Span(start, start + len(value), Kind.PERSON, value)


def _numbers(match: Match) -> Iterator[Span]:
    for start, value in _cells(match):
        if has(r"^[+(]?\d(?:[ .()-]{0,2}\d){6,14}$", value):
            yield Span(
                start, start + len(value), Kind.GOVERNMENT_ID if "ssn" in match["name"].lower() else Kind.PHONE, value
            )


def _heading(words: str) -> str:
    return (
        rf"""(?i)(?P<separator>[,|\t]) {{0,30}}"?(?P<name>{words})"? {{0,60}}(?=[,|\t]|\r?$)"""
        rf"""|^ {{0,30}}"?(?P<name>{words})"? {{0,60}}(?=(?P<separator>[,|\t]) {{0,30}}["\w])"""
    )


def _near_a_separator(words: str) -> tuple[str, ...]:
    return (
        rf"""(?i)(?:[,\t]|\| +)"?\w*(?:{words})"? *[,|\t\r\n]""",
        rf"""(?i)(?:^|\n) *"?(?:{words})"?(?:,["\w]|\t| +\|)""",
    )


RULES = (
    Rule(
        "secret-column",
        Kind.CREDENTIAL,
        _heading(rf"\w{{0,20}}(?:{_SECRETS})"),
        trigger=_near_a_separator(_SECRETS),
        refine=_secrets,
        must_catch=(f"id,password,role\n1,«{PASSWORD}»,admin", f"| id | token |\n|---|---|\n| 1 | «{noise(24)}» |"),
        must_keep=("login(user,password,\n      retry,timeout=30,\n",),
    ),
    Rule(
        "people-column",
        Kind.PERSON,
        _heading(_PEOPLE),
        trigger=_near_a_separator(_PEOPLE),
        refine=_people,
        must_catch=(
            "first_name,plan\n«Ingrid»,pro\n«Oluwaseun»,free",
            " id | full_name\n----+----\n  1 | «Olu Kovarik»",
        ),
        must_keep=("| field | display_name |\n| id | Build Status |",),
    ),
    Rule(
        "number-column",
        Kind.PHONE,
        _heading(_NUMBERS),
        trigger=_near_a_separator(_NUMBERS),
        refine=_numbers,
        must_catch=("id,phone\n7,«4158672310»",),
        must_keep=("desktop,mobile\n1200,340",),
    ),
)

"""The rows under a heading such as `password` or `full_name`, in CSV, a drawn table or an SQL INSERT."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import GUTTER, Match, Rule, after, before, has
from contextecho_redaction.rules.personal.people import is_person
from contextecho_redaction.rules.samples import PASSWORD, noise
from contextecho_redaction.rules.secrets.values import found, named_literal, named_oddity
from contextecho_redaction.text.spans import Evidence, Span

_LONGEST_ROW = 4000
_SECRETS = r"password|passwd|secret|token|api_?key"
_PEOPLE = r"(?:full|first|last|given|family|customer|employee|patient|contact|display)[ _]?name|surname|author|assignee"
_NUMBERS = r"phone(?:[ _]?number)?|mobile|ssn"
_SECRET_COLUMN = rf"\w{{0,20}}(?:{_SECRETS})"
_INSERT_INTO = r"insert (?:[a-z]{2,8} ){0,2}into [^\s(]{1,120}+"
_SQL_CELL = r"(?:'[^']{0,4000}+'|\((?:'[^']{0,200}+'|[^'()]|\([^()]{0,60}\)){0,200}+\)|[^,'()]){1,200}+"
_SQL_ROW = rf"[\s,]{{0,40}}{GUTTER}\((?:(?P<cell>{_SQL_CELL}),?){{1,200}}+\)"

Cell = tuple[int, str]
Reader = Callable[[str, Iterable[Cell]], Iterator[Span]]


def _cells(match: Match) -> Iterator[Cell]:
    """Where each value of the heading's column starts, and the value, until the rows stop fitting."""
    text, separator = match.string, match["separator"]
    if separator == "\t" and has(r"[,;]", after(match, 400, "name")):
        return  # indented code
    column = before(match, 400, "name").count(separator)
    width = column + after(match, 400, "name").count(separator) + 1
    position = text.find("\n", match.end("name"), match.end("name") + _LONGEST_ROW) + 1
    while position:
        end = text.find("\n", position, position + _LONGEST_ROW)
        cells = text[position : end if end >= 0 else position + _LONGEST_ROW].split(separator)
        if has(r"[^-+=|: \r]", "".join(cells)):  # else it is a rule drawn under the heading
            if len(cells) != width or match["name"] in cells[column]:
                return
            if value := cells[column].strip(" \t\"'`\r"):
                yield position + sum(map(len, cells[:column])) + column + cells[column].index(value), value
        position = end + 1


def _secrets(weigh: Callable[[str, str], Evidence | None], name: str, cells: Iterable[Cell]) -> Iterator[Span]:
    for start, value in cells:
        yield from found(start, value, weigh(value, name))


def _people(_name: str, cells: Iterable[Cell]) -> Iterator[Span]:
    for start, value in cells:
        if has(r"^\p{Lu}[\p{L}'’.-]*(?: (?:\p{Lu}[\p{L}'’.-]*|\p{Ll}{2,3})){0,3}$", value) and is_person(value):
            yield Span(start, start + len(value), Kind.PERSON, value)


def _numbers(name: str, cells: Iterable[Cell]) -> Iterator[Span]:
    for start, value in cells:
        if has(r"^[+(]?\d(?:[ .()-]{0,2}\d){6,14}$", value):
            yield Span(start, start + len(value), Kind.GOVERNMENT_ID if "ssn" in name.lower() else Kind.PHONE, value)


def _column(read: Reader) -> Callable[[Match], Iterator[Span]]:
    return lambda match: read(match["name"], _cells(match))


def _inserted(match: Match) -> Iterator[Span]:
    """The quoted values of an INSERT, each read by the name of its column."""
    names = [name.strip(' \t\r\n"`[]') for name in match["columns"].split(",")]
    readers = [next((read for words, read in _READERS if has(rf"(?i)^(?:{words})$", name)), None) for name in names]
    position = match.end()
    while any(readers) and (row := compiled(_SQL_ROW).match(match.string, position)):
        position = row.end()
        for name, read, (start, end) in zip(names, readers, row.spans("cell"), strict=False):
            if read and (quoted := compiled(r"'([^']+)'").search(match.string, start, end)):
                yield from read(name, [(quoted.start(1), quoted[1])])


_READERS: tuple[tuple[str, Reader], ...] = (
    (_SECRET_COLUMN, partial(_secrets, named_literal)),
    (_PEOPLE, _people),
    (_NUMBERS, _numbers),
)


def _heading(words: str) -> str:
    name = rf""" {{0,30}}"?(?P<name>{words})"? {{0,60}}"""
    first_column = rf"""^{name}(?=(?P<separator>[,|\t]) {{0,30}}["\w])"""
    return rf"(?i)(?P<separator>[,|\t]){name}(?=[,|\t]|\r?$)|{first_column}"


def _near_a_separator(words: str) -> tuple[str, ...]:
    return (
        rf"""(?i)(?:[,\t]|\| +)"?\w*(?:{words})"? *[,|\t\r\n]""",
        rf"""(?i)(?:^|\n) *"?(?:{words})"?(?:,["\w]|\t| +\|)""",
    )


RULES = (
    Rule(
        "secret-column",
        Kind.CREDENTIAL,
        _heading(_SECRET_COLUMN),
        trigger=_near_a_separator(_SECRETS),
        refine=_column(partial(_secrets, named_oddity)),
        must_catch=(f"id,password,role\n1,«{PASSWORD}»,admin", f"| id | token |\n|---|---|\n| 1 | «{noise(24)}» |"),
        must_keep=("login(user,password,\n      retry,timeout=30,\n", "\tCONF_STABLE_SECRET,\n\tCONF_SEG6_ENABLED,\n"),
    ),
    Rule(
        "people-column",
        Kind.PERSON,
        _heading(_PEOPLE),
        trigger=_near_a_separator(_PEOPLE),
        refine=_column(_people),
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
        refine=_column(_numbers),
        must_catch=("id,phone\n7,«4158672310»",),
        must_keep=("desktop,mobile\n1200,340",),
    ),
    Rule(
        "inserted-row",
        Kind.CREDENTIAL,
        rf"(?i){_INSERT_INTO}\s{{0,20}}\((?P<columns>[^()]{{1,2000}}+)\)\s{{0,20}}{GUTTER}values",
        trigger=r"(?i)insert (?:[a-z]+ ){0,2}into ",
        lines=20,
        refine=_inserted,
        must_catch=(
            f"INSERT INTO users (note, made, password)\nVALUES ('a, b', now(), '«{PASSWORD}»'),\n  ('', 0, '«{noise(20)}»');",
        ),
        must_keep=("INSERT INTO words (kind, token) VALUES ('noun', 'hello'), ($1, $2);",),
    ),
)

"""A rule for each family of layouts. The names of the fields are their triggers.

A rule that finds credentials among other things has their kind, as `scan` runs only such rules.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import Match, Rule
from contextecho_redaction.rules.fields import reader
from contextecho_redaction.rules.fields.judging import private_in
from contextecho_redaction.rules.fields.meanings import WITH_A_PERSON, Meaning, meaning_of, names_of
from contextecho_redaction.rules.rows import either
from contextecho_redaction.rules.samples import PASSWORD, noise
from contextecho_redaction.text.spans import Span
from contextecho_redaction.words.lexicon import without_accents

_LINES_AROUND, _MOST_AHEAD = 12, 500
_IN_A_TRIGGER = 8
_TELLING = names_of(
    *(Meaning.PERSON, Meaning.CUSTOMER, Meaning.FIRM, Meaning.PHONE, Meaning.BIRTH, Meaning.PERSONAL_ID),
    *(Meaning.ACCOUNT, Meaning.STREET, Meaning.POSTCODE, Meaning.COORDINATE, Meaning.SERIAL, Meaning.NETWORK),
)
_ROLES = names_of(Meaning.ROLE)
_SECRETS = ["password", "passwd", "secret", "token", "key", "value"]
_BAR = either(r"\|", *reader.BARS[1:])
_SET = rf"""\d?\)?["'*\]]{{0,3}}(?: *(?:[:=>]|：|{_BAR})|  )[>*]*[ \t]*"""
_ENDS_A_HEADING = rf"""\d?["*]*(?: *{_BAR}|[\t;,^~]["\w\x80-\xff]|:\w+:|  +[\w\x80-\xff]| *\r?\n[ \t]*(?:--|==))"""
_LAST_HEADING = rf"""(?:[^ ][\t;,]|{_BAR} *|\w  )"?"""


def _triggers(names: Iterable[str], ahead: str, behind: str) -> tuple[str, ...]:
    """Hyperscan reads bytes, so it folds the case of ASCII only. A short name must be a word by itself."""
    forms = {form for name in names for form in (name, name.capitalize(), name.upper(), without_accents(name))}
    patterns = sorted(
        {
            (r"\b" if len(form) < 4 and form.isascii() else "") + form.replace(" ", "s?[ _.(-]{0,2}")
            for form in (form.lower() if form.isascii() else form for form in forms)
        }
    )
    return tuple(
        f"(?i){ahead}{either(*patterns[first : first + _IN_A_TRIGGER])}{behind}"
        for first in range(0, len(patterns), _IN_A_TRIGGER)
    )


def _judged(read: Callable[[Match], Iterable[reader.Record]]) -> Callable[[Match], Iterator[Span]]:
    return lambda match: (span for record in read(match) for span in private_in(record, match.string))


def _is_worth_reading(name: str) -> bool:
    return meaning_of(name) not in (None, Meaning.OF_A_THING, *WITH_A_PERSON)


def _objects(match: Match) -> Iterator[reader.Record]:
    """The field that fired the trigger is seldom the first of its object."""
    floor = max(0, match.start() - _MOST_AHEAD)
    start = match.string.find("\n", floor, match.start()) + 1 if floor else 0
    return reader.objects_in(match.string, start or floor, match.end())


RULES = (
    Rule(
        "row-of-a-table",
        Kind.CREDENTIAL,
        r".+",
        trigger=(
            *_triggers([*_TELLING, *_ROLES, *_SECRETS, *names_of(Meaning.NAME)], "", _ENDS_A_HEADING),
            *_triggers(_TELLING, "", r"""\d?"?(?:\r?\n|, \w+(?:,|\r?\n))"""),
            *_triggers([*_ROLES, *_SECRETS, "name"], rf"{_LAST_HEADING}\w*", r""""? *\r?\n"""),
        ),
        refine=_judged(lambda match: reader.table_under(match.string, match.start(), _is_worth_reading)),
        must_catch=(
            f"id,password,role\n1,«{PASSWORD}»,admin",
            f"| id | token |\n|---|---|\n| 1 | «{noise(24)}» |",
            "first_name,city,plan\n«Ingrid»,«Leeds»,pro\n«Oluwaseun»,,free",
            " id | full_name\n----+----\n  1 | «Olu Kovarik»",
            "id,phone\n7,«4158672310»",
        ),
        must_keep=(
            "login(user,password,\n      retry,timeout=30,\n",
            "\tCONF_STABLE_SECRET,\n\tCONF_SEG6_ENABLED,\n",
            "| field | display_name |\n| id | Build Status |",
            "desktop,mobile\n1200,340",
        ),
    ),
    Rule(
        "row-with-no-header",
        Kind.PERSON,
        r"(?<=^|\()[^\n()@]{3,400}+@[^\n()]{3,400}+",
        trigger=r"""[|,;\t] ?["']?[\w.+-]+@[\w-]+\.""",
        refine=_judged(reader.unnamed_row),
        must_catch=("7|«Ingrid»|«Kovarik»|«ik@tavolino.io»",),
        must_keep=("7|Ingrid|Kovarik|user@example.com",),
    ),
    Rule(
        "row-in-sql",
        Kind.CREDENTIAL,
        reader.STATEMENT,
        trigger=(r"(?i)(?:insert|replace) (?:[a-z]+ ){0,2}into ", "FROM stdin;"),
        lines=20,
        refine=_judged(reader.rows_of_a_statement),
        must_catch=(
            f"INSERT INTO users (note, made, password)\nVALUES ('a, b', now(), '«{PASSWORD}»'),\n  ('', 0, '«{noise(20)}»');",
        ),
        must_keep=("INSERT INTO words (kind, token) VALUES ('noun', 'hello'), ($1, $2);",),
    ),
    Rule(
        "segment-of-a-health-message",
        Kind.PERSON,
        rf"""{reader.HL7_SEGMENT}(?:(?!\\[rn])[^\r\n"])*+""",
        trigger=reader.HL7_SEGMENT,
        refine=_judged(reader.hl7_segment),
        must_catch=("PID|1||«884213»^^^MR||«KOVARIK»^«INGRID»||«19710309»|F",),
        must_keep=("PID|1||12345^^^MR||DOE^JOHN",),
    ),
    Rule(
        "field-of-an-object",
        Kind.CREDENTIAL,
        r"(?s).+",
        trigger=(
            *_triggers([*_TELLING, *(role for role in _ROLES if " " in role)], "", rf"{_SET}[^\s=>{{\[]"),
            *_triggers(
                [*names_of(Meaning.NAME), "user"], "", rf"""{_SET}["']?(?-i:[A-Z\xc3-\xd0][^\s"',]+ [A-Z\xc3-\xd0])"""
            ),
            rf"""(?i)address[ _]?1{_SET}""",
            rf"""(?i)mail{_SET}["']?[\w.+-]+@""",
            r'^"\(person\) ',
        ),
        lines=_LINES_AROUND,
        refine=_judged(_objects),
        must_catch=(
            'first_name: "«Ingrid»"',
            '{"name": "«Ingrid Varga»"}',
            '"street": "«Nørre Voldgade 12»"',
            "zip_code: «97403»",
            "lat=«52.516275»",
            "DOB: «14/03/1987»",
            "Serial Number (system): «C02ZK4TQMD6R»",
        ),
        must_keep=(
            "name: Mark Stale Issues",
            "name: Run Unit Tests",
            'displayName: "Build Image"',
            "street = row[1]",
            "billing_address: str",
            "date_of_birth: date",
            "lat=52.52",
            "center: {lat: 52.516275",
            "serial_number = 10000001",
            "serialNumber: UNASSIGNED",
        ),
    ),
)

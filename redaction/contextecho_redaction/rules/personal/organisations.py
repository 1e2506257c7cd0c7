"""Firms and schools. Most that a sentence names are not the donor's, so each goes only on doubt."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import Match, Rule, has
from contextecho_redaction.rules.personal.invented import is_invented
from contextecho_redaction.rules.rows import Row, either, rows
from contextecho_redaction.text.spans import DOUBTFUL, WEAK, Span, clue
from contextecho_redaction.words.languages import are_foreign_words
from contextecho_redaction.words.lexicon import is_common, is_technical, is_wordy, word_list

_WORD = r"\p{Lu}[\p{L}\d&'’-]{1,24}+"
_NAME = rf"(?P<value>{_WORD}(?: (?:& |of |de |do |da )?{_WORD}){{0,3}})"
_WORKS_AT = either(
    r"(?:work|works|worked|working|employed|intern|internship|engineer|developer|contractor|job|student) (?:at|for)",
    r"(?:C[EFIOT]O|[Ff]ounder|[Pp]resident|employee) (?:of|at)|(?:[Hh]ead|[Dd]irector|VP) of \w+ at",
    r"(?:[Mm]anager|[Dd]irector|[Dd]esigner|[Aa]nalyst|[Ss]cientist|[Rr]esearcher|[Cc]onsultant|Engineer|Developer) at",
    r"(?:studied|studying|study|degree|PhD|teach) (?:\w+ ){0,3}at|graduated from|I joined",
    r"(?:[Oo]ur|[Mm]y) (?:company|employer|client|customer|startup|firm|school|university)(?:,| is| called)?",
)
_WORKS_AT_ELSEWHERE = either(
    r"arbeite(?:t|n)? (?:bei|für)|studiere (?:\w+ )?an der|(?:Firma|Kunde|Kunden|Arbeitgeber) ist",
    r"(?:Geschäftsführer|Gründer)(?:in)? (?:der|von|bei)|(?:CEO|fundadora?|fondat(?:eur|rice|ore)) d[aeio]",
    r"travaille (?:chez|pour)|trabaj[oa] (?:en|para)|trabalho (?:n[ao]|para)|lavoro (?:in|per|presso)",
    r"(?:empresa|société|azienda|Firma|компании|работаю в|pracuję w|werk bij)",
)
_LEGAL_FORMS = r"Inc|LLC|Ltd|GmbH|AG|Corp|PLC|SAS|SARL|Ltda|S\.A|S\.L|B\.V|Oy|AB|Pty"
_SCHOOLS = r"University|College|Polytechnic|Institute|Hospital|High School|Academy"
_SCHOOLS_FIRST = r"Universi(?:ty|tät|té|dad|dade|tà|teit)|Hochschule|Institute?o?|École|Faculdade|Uniwersytet"
_EASTERN = "株式会社|有限会社|有限公司|大学|大學|대학교|주식회사"
_EASTERN_NAME = r"[\p{Han}\p{Katakana}\p{Hangul}ーA-Za-z]"


_WHY = "may be an employer, a client or a school"


def is_private_firm(name: str) -> bool:
    words = name.split()
    public = (
        words[0].lower() in word_list("products")
        or has(r"^(?:Acme|ACME|Contoso|Foo|Test)\b|^[A-Z]+-[a-z]", words[0])
        or is_invented(name)
        or all(map(is_technical, words))
    )
    return not public and (len(words) > 1 or not is_common(words[0]))


def customer(start: int, name: str) -> Iterator[Span]:
    """It goes whole where it stands. Elsewhere, its coined words go; if it has none, all of it goes on doubt."""
    yield Span(start, start + len(name), Kind.ORGANISATION, name, WEAK)
    words = [word for word in name.split() if word.isalpha() and len(word) > 4]
    coined = [word for word in words if not is_wordy(word) and not are_foreign_words([word.lower()])]
    yield from (clue(Kind.ORGANISATION, word, why="part of a customer's name") for word in coined)
    if not coined:
        yield clue(Kind.ORGANISATION, name, DOUBTFUL, _WHY)


def _named(match: Match) -> Iterator[Span]:
    words = match["value"].split()
    while len(words) > 1 and has(r"^(?:The|An?|At|In|From|For|By|With|And|Copyright|Our|My)$", words[0]):
        del words[0]
    if is_private_firm(name := " ".join(words)):
        yield clue(Kind.ORGANISATION, name, DOUBTFUL, _WHY)


_IN_SENTENCES = rows(
    Rule("organisation", Kind.ORGANISATION, "", refine=_named, must_keep=("It works for Python too.",)),
    Row("worked-at", rf"\b{_WORKS_AT} (?:the )?{_NAME}", rf"{_WORKS_AT} (?:the )?[A-Z]", "I work at Tavolino Foods."),
    Row(
        "worked-at-in-another-language",
        rf"\b{_WORKS_AT_ELSEWHERE} [«\"]?{_NAME}",
        rf"{_WORKS_AT_ELSEWHERE} [^a-z ]",
        "Ich arbeite bei Tavolino.",
    ),
    Row(
        "with-a-legal-form",
        rf"(?<![\w-]){_NAME},? (?:{_LEGAL_FORMS})\b",
        rf"[a-z],? (?:{_LEGAL_FORMS})\W",
        "an invoice to Tavolino GmbH",
    ),
    Row(
        "in-a-credit",
        rf"\b(?:powered|[Dd]eveloped|[Mm]aintained) by {_NAME}",
        r"(?:powered|[Dd]eveloped|[Mm]aintained) by [A-Z]",
        "an assistant powered by Tavolino",
    ),
    Row("before-a-school", rf"(?<![\w-]){_NAME} (?:{_SCHOOLS})\b", rf"[a-z] (?:{_SCHOOLS})", "at Brindle University"),
    Row(
        "after-a-school",
        rf"\b(?=(?:{_SCHOOLS_FIRST}) ){_NAME}(?<= \S+)",
        rf"(?:{_SCHOOLS_FIRST}) ",
        "an der Universität Brindlewick",
    ),
    Row(
        "in-an-eastern-script",
        rf"(?P<value>(?:株式会社|주식회사) ?{_EASTERN_NAME}{{2,12}}|{_EASTERN_NAME}{{2,8}}(?:{_EASTERN}))",
        _EASTERN,
        "星河科技有限公司",
    ),
)

RULES = (
    *_IN_SENTENCES,
    Rule(
        "owner-of-a-fine-tuned-model",
        Kind.ORGANISATION,
        r"(?:\bft:[a-z][\w.-]{1,60}:(?=[\w-]+:[\w.-]*:\w)|[a-z\d]:ft-(?=[\w:-]+-20\d\d-))(?P<value>[\w-]{2,64}?)(?=:|-20\d\d-)",
        trigger=r"\bft:[a-z][\w.-]+:|:ft-",
        unless=r"(?i)^(?:personal|openai|acme.*|(?:my|your)[_-].*|org(?:ani[sz]ation)?(?:[_-](?:id|name))?)$",
        must_catch=("ft:gpt-4.1-mini:«tavolino-foods»:triage:7p4lURel", "curie:ft-«tavolino»-2023-03-02-09-14-00"),
        must_keep=("ft:gpt-4o-mini:my-org:custom_suffix:id", "ft:gpt-4o-mini:personal::7p4lURel"),
    ),
)

"""Of what the disk knows, only what the session shows goes any further: into a placeholder's number, or a draft."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from contextecho_discovery import dump_record, parse_line
from contextecho_redaction.kinds import Kind
from contextecho_redaction.text.spans import DOUBTFUL, STRONG, WEAK, Span
from contextecho_redaction.values.matcher import Matcher
from contextecho_redaction.values.spellings import Form, Where, as_guessed, forms_of
from contextecho_redaction.words.lexicon import is_common, letters, name_words

Spellings = dict[tuple[Kind, str, str], None]
"""A clue's kind and value, and the text that stands for it in the session; in the order of first sight."""

_NAMED = (Kind.PROJECT, Kind.ORGANISATION)
_IN_PARTS = (*_NAMED, Kind.DONOR, Kind.PERSON, Kind.USER, Kind.HOME)


class Lookout:
    """The job for one chunk."""

    def __init__(self, clues: Iterable[Span]) -> None:
        self._matcher = Matcher()
        for one in clues:
            self._matcher.add(one.kind, one.value, _forms(one))

    def __call__(self, chunk: list[bytes]) -> Spellings:
        found: Spellings = {}
        for line in chunk:
            if b"\\u" in line:
                line = b"".join(map(dump_record, parse_line(line, exact=False)[0]))
            text = line.decode("utf-8", "replace").replace("\\n", "\n").replace("\\t", "\t").replace("%20", " ")
            for span in self._matcher.find(text):
                found[span.kind, span.value, text[span.start : span.end]] = None
        return found


def _forms(one: Span) -> Iterator[Form]:
    if one.kind in _NAMED or one.evidence is DOUBTFUL:
        yield Form(one.value, Where.ANYWHERE if len(one.value) > 4 else Where.WORD)
    if one.kind is Kind.PERSON and one.evidence is WEAK:
        yield from as_guessed(one.value)
    elif one.evidence is STRONG:
        yield from forms_of(one.kind, one.value)


def shown(clues: Sequence[Span], search: Callable[[Lookout], Iterable[Spellings]]) -> list[Span]:
    """Secrets all go on: they may be encoded or cut, and none can be restored or asked about."""
    secrets = [one for one in clues if one.kind.is_credential]
    others = [one for clue in clues if not clue.kind.is_credential for one in (clue, *_plain_parts(clue))]
    seen: dict[tuple[Kind, str], list[str]] = {}
    for part in search(Lookout(others)) if others else ():
        for kind, value, text in part:
            seen.setdefault((kind, value), []).append(text)
    found = [one for clue in others for one in _as_shown(clue, seen.get((clue.kind, clue.value), ()))]
    order = {key: number for number, key in enumerate(seen)}
    return [*sorted(found, key=lambda one: order.get((one.kind, one.value), len(order))), *secrets]


def _plain_parts(one: Span) -> Iterator[Span]:
    if one.kind in _NAMED and one.evidence is STRONG and len(words := name_words(one.value)) > 1:
        telling = (word for word in words if len(word) > 2 and not is_common(word) and not word.isdigit())
        yield from (one._replace(value=word, evidence=DOUBTFUL, why=f"part of a name {one.why}") for word in telling)


def _as_shown(one: Span, texts: Sequence[str]) -> Iterator[Span]:
    if one.kind is Kind.COMMIT:
        texts = [text for text in texts if one.value.startswith(text)]
    if one.kind in _IN_PARTS and letters(one.value) not in map(letters, texts):
        evidence = max(one.evidence, WEAK) if one.kind is Kind.PERSON else one.evidence
        yield from (one._replace(value=text, evidence=evidence) for text in dict.fromkeys(texts))
    elif texts:
        yield one

"""Terms, and answers to questions. They are the donor's, for all their sessions, unless they are narrowed."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial

from contextecho_consent.choices import DONOR, Choices
from contextecho_consent.choices.comparing import quoted
from contextecho_donate.core.job import Job
from contextecho_donate.reading.selections import terms_in_selection
from contextecho_donate.views.questions import KEPT_OUT
from contextecho_donate.views.wording import LEVELS
from contextecho_redaction import parse_terms
from contextecho_redaction.words.lexicon import is_ordinary, name_words
from contextecho_schemas import BadInput, Level
from contextecho_schemas.text import one_line, printable


class Answers:
    """Each is one step in the history of `job`. A text that is passed in is as a screen showed it."""

    def __init__(self, job: Job) -> None:
        self._job, self._levels = job, job.levels

    def add_terms(self, terms: tuple[str, ...], called: str = "") -> None:
        label = f"scrubbing {_short(called) if called else quoted(terms, 3)}"
        self._add(label, DONOR, Choices(terms))

    def scrub_typed(self, text: str) -> None:
        terms = (term for one in parse_terms(text) for term in terms_in_selection(one, from_a_view=False))
        self.add_terms(tuple(terms), text)

    def unscrub(self, text: str) -> None:
        self._move(f"removing the term {_short(text)}", Choices(shown_as(text, self._job.choices.terms)))

    def put_back(self, text: str) -> None:
        self._add(f"putting back {_short(text)}", DONOR, Choices(harmless=(text,)))

    def keep_out(self, text: str) -> None:
        """As a term it also goes from where nothing doubted it. An everyday word goes from no more places."""
        everyday = all(map(is_ordinary, name_words(text)))
        self._add(f"keeping out {_short(text)}", KEPT_OUT if everyday else DONOR, Choices((text,)))

    def ask_again(self, text: str) -> None:
        label = f"asking again about {_short(text)}"
        if put_back := shown_as(text, self._job.choices.harmless):
            self._move(label, Choices(harmless=put_back))
        else:
            self._levels.change(label, {KEPT_OUT: partial(Choices.minus, other=Choices((text,)))})

    def set_level(self, text: str, level: Level) -> None:
        """Of a term, or of an answer."""
        if level not in self._levels.keys:
            raise BadInput("This session names no project.")
        now = self._job.choices
        chosen = Choices(shown_as(text, now.terms), harmless=shown_as(text, now.harmless))
        self._move(f"giving {_short(text)} to {LEVELS[level].lower()}", chosen, level)

    def _add(self, label: str, key: str, chosen: Choices) -> None:
        self._levels.change(label, {key: partial(Choices.plus, other=chosen)})

    def _move(self, label: str, chosen: Choices, to: Level | None = None) -> None:
        changes = {
            key: partial(Choices.plus if level is to else Choices.minus, other=chosen)
            for level, key in self._levels.keys.items()
        }
        self._levels.change(label, changes)


def shown_as(text: str, among: Collection[str]) -> tuple[str, ...]:
    return tuple(value for value in among if printable(value) == text)


def _short(text: str) -> str:
    return f"“{one_line(text, 24)}”"

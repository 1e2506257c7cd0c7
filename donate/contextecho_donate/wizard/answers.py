"""Terms, and answers to questions. They are the donor's, for all their sessions, unless they are narrowed."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from functools import partial

from contextecho_consent.choices import DONOR, Choices
from contextecho_consent.choices.comparing import quoted
from contextecho_donate.core.job import Job
from contextecho_donate.reading.selections import terms_in_selection
from contextecho_donate.views.wording import LEVELS
from contextecho_redaction import parse_terms
from contextecho_schemas import BadInput, Level
from contextecho_schemas.text import one_line, printable


class Answers:
    """Each is one step in the history of `job`. A text that is passed in is as a screen showed it."""

    def __init__(self, job: Job) -> None:
        self._job, self._levels = job, job.levels

    def add_terms(self, terms: tuple[str, ...], called: str = "") -> None:
        label = f"scrubbing {_short(called) if called else quoted(terms, 3)}"
        self._levels.change(label, {DONOR: lambda choices: choices.plus(Choices(terms))})

    def scrub_typed(self, text: str) -> None:
        terms = (term for one in parse_terms(text) for term in terms_in_selection(one, from_a_view=False))
        self.add_terms(tuple(terms), text)

    def scrub_suspects(self, texts: list[str]) -> None:
        """As one step. One that cannot be a term stays a question."""
        terms: list[str] = []
        for text in texts:
            with suppress(BadInput):
                terms += terms_in_selection(text, from_a_view=False)
        if not terms:
            raise BadInput("None of these can be a term.", "Drop the messages that hold them.")
        self.add_terms(tuple(terms))

    def unscrub(self, text: str) -> None:
        self._move(f"removing the term {_short(text)}", Choices(shown_as(text, self._job.choices.terms)))

    def dismiss(self, text: str) -> None:
        self._levels.change(f"keeping {_short(text)}", {DONOR: lambda choices: choices.plus(Choices(harmless=(text,)))})

    def undismiss(self, text: str) -> None:
        self._move(f"asking again about {_short(text)}", Choices(harmless=shown_as(text, self._job.choices.harmless)))

    def set_level(self, text: str, level: Level) -> None:
        """Of a term, or of an answer."""
        if level not in self._levels.keys:
            raise BadInput("This session names no project.")
        now = self._job.choices
        chosen = Choices(shown_as(text, now.terms), harmless=shown_as(text, now.harmless))
        self._move(f"giving {_short(text)} to {LEVELS[level].lower()}", chosen, level)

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

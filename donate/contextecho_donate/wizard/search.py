"""A search of all the sessions that a run would send."""

from __future__ import annotations

from dataclasses import dataclass

from contextecho_donate.reading.reader import Hit
from contextecho_donate.views.session_row import title_of
from contextecho_donate.wizard.answers import Answers
from contextecho_donate.wizard.steps import Steps
from contextecho_redaction import Options
from contextecho_schemas import BadInput
from contextecho_schemas.text import counted, one_line

HITS_A_SESSION = 3


@dataclass(frozen=True)
class InSession:
    number: int
    title: str
    where: str
    hits: tuple[Hit, ...]  # the first few. Its own review lists them all


@dataclass(frozen=True)
class Found:
    summary: str
    sessions: tuple[InSession, ...]


class Search:
    def __init__(self, steps: Steps) -> None:
        run = steps.run
        self._reviews = {run.jobs.index(job) + 1: steps.review(job) for job in run.active if job.result}
        self._sessions, self._unread = steps.sessions, len(run.active) - len(self._reviews)

    def find(self, query: str) -> Found:
        sessions = []
        for number, review in self._reviews.items():
            if (found := review.reader().search(query)).hits:
                title = title_of(self._sessions[review.job])
                sessions.append(InSession(number, title, found.in_words, found.hits[:HITS_A_SESSION]))
        searched = counted(len(self._reviews), "session")
        summary = f"“{one_line(query, 40)}” is in {len(sessions) or 'none'} of {searched}."
        rest = f" Not redacted yet, and so not searched: {counted(self._unread, 'session')}." * bool(self._unread)
        return Found(summary + rest, tuple(sessions))

    def scrub_matches(self, query: str) -> None:
        """As in one session, the words that hold a match are the terms."""
        reviews = list(self._reviews.values())
        if not (words := tuple(word for review in reviews for word in review.reader().words_with(query))):
            raise BadInput("There is nothing to scrub in that.", "Search for a word that is still there.")
        Answers(reviews[0].job).add_terms(Options(terms=words).terms, query)

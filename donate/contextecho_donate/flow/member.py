"""One session among several, and its row in their list."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from contextecho_consent.kept import overlaid
from contextecho_donate.flow.catalog import Row
from contextecho_donate.flow.checkout import CheckoutView
from contextecho_donate.flow.choices import Edits, Setup
from contextecho_donate.flow.draft import Saved
from contextecho_donate.flow.jobs import Problem, Status
from contextecho_donate.flow.keeping import in_words, strictest
from contextecho_donate.flow.preview import Credit
from contextecho_donate.flow.review_view import ReviewView
from contextecho_donate.flow.sitting import Sitting
from contextecho_donate.flow.turns import Line
from contextecho_schemas import Scope
from contextecho_schemas.text import counted, with_and

LOOSEST = Saved(Setup(scope=Scope.EVERYTHING))
"""Where a session with no choices of its own starts."""


@dataclass(frozen=True)
class MemberRow:
    number: int
    title: str
    about: str
    state: str
    tone: str = ""  # "good" or "bad"
    detail: str = ""
    receipt: str = ""
    included: bool = True
    can: tuple[str, ...] = ()  # of "open", "leave", "retry" and "replace"
    in_doubt: bool = False  # its upload got no reply


class Member:
    """`sitting` is None if the session could not be opened."""

    def __init__(self, number: int, row: Row, begin: Callable[[], Sitting], line: Line) -> None:
        self.number, self.row = number, row
        self.sitting: Sitting | None = None
        self.problem: Problem | None = None  # other than one of its review's own
        self.included = True
        self.behind = True  # it lacks some of what was chosen for all
        self._begin, self._line = begin, line
        self._own = Saved()
        self._given: tuple[str, ...] = ()
        self._seen: tuple[Status, object, CheckoutView] | None = None
        self.open()

    def open(self) -> None:
        with self.noting_failure():
            self.sitting = self.sitting or self._begun()

    def _begun(self) -> Sitting:
        sitting = self._begin()
        sitting.review.turn.join(self._line)
        saved = sitting.review.saved
        identity = overlaid(saved.setup.identity, on=sitting.credit.identity)  # a name once credited stays removed
        self._own = replace(saved, setup=replace(saved.setup, identity=identity))
        return sitting

    @property
    def sent(self) -> bool:
        return bool(self.sitting and self.sitting.checkout.job.result)

    def start(self, setup: Setup, terms: tuple[str, ...], credit: Credit) -> None:
        """What is chosen for all adds to the session's own choices, and takes none of them back."""
        if not self.sitting:
            return
        review = self.sitting.review
        own = (term for term in review.edits.terms if term not in self._given)
        both = strictest(Saved(setup, Edits(terms=terms)), Saved(self._own.setup, Edits(terms=(*own,))))
        given = tuple(term for term in terms if term in self._given or term not in review.edits.terms)
        with self.noting_failure():
            self.sitting.credit, review.credited = credit, credit.identity
            review.start(both.setup, both.edits.terms)
            self.problem, self.behind, self._given = None, False, given

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        """It stops no other session, and keeps this one from being sent."""
        try:
            yield
        except Exception as error:
            self.problem, self.behind = Problem.of(error), True

    def checkout(self, credit: Credit, moment: object) -> CheckoutView:
        """Kept until `moment` or its own state changes, as it reads every receipt."""
        assert self.sitting
        checkout = self.sitting.checkout
        status, key = checkout.job.status, (moment, credit, checkout.preview.files, checkout.preview.problem)
        if not (seen := self._seen) or seen[0] is not status or seen[1] != key:  # after an upload it is an equal one
            seen = self._seen = status, key, checkout.view(credit)
        return seen[2]

    def _row(self, state: str, tone: str = "", detail: str = "", *can: str) -> MemberRow:
        about = " · ".join(filter(None, [self.row.project, self.row.agent, counted(self.row.turns, "turn")]))
        return MemberRow(self.number, self.row.title, about, state, tone, detail, "", self.included, can)

    def under_review(self, review: ReviewView | None, setup: Setup) -> MemberRow:
        if self.sent:
            return self._row("Donated", "good")
        can = ("leave", "open") if review and review.opened else ("leave",)
        if not self.included:
            return self._row("Left out", "", "", "leave")
        if problem := self.problem or (review.status.problem if review else None):
            return self._row("Failed", "bad", _in_words(problem), *can, "retry")
        assert review
        if review.status.running:
            return self._row(review.status.stage, "", "", *can)
        if review.findings:
            return self._row(review.verdict, "bad", "It is not sent unless you open it and take them out.", *can)
        if not review.ready:
            return self._row(review.verdict or "Stopped", "bad", "", *can, "retry")
        asked = f", {counted(len(review.suspects), 'question')}" if review.suspects else ""
        return self._row(f"Passed{asked}", "good", " ".join([f"{review.summary}.", *self._notes(setup)]), *can)

    def _notes(self, setup: Setup) -> list[str]:
        assert self.sitting
        own = self._own.setup
        stricter = strictest(Saved(setup), Saved(own)).setup
        differing = Setup(
            tier=own.tier if stricter.tier is not setup.tier else Setup.tier,
            scope=own.scope if stricter.scope is not setup.scope else LOOSEST.setup.scope,
        )
        phrases = in_words(Saved(differing, self._own.edits))
        kept = f"Your earlier choices apply too: {with_and(phrases)}." if phrases else ""
        return [*filter(None, [kept, self.sitting.warning])]

    def left_behind(self, checkout: CheckoutView | None) -> MemberRow:
        if checkout and checkout.doubt:
            return self._row(checkout.title, "", "An earlier upload got no reply. Check it under “My donations”.")
        return self._row("Not sent", "", "It was not among the files that you agreed to." if self.included else "")

    def under_way(self, checkout: CheckoutView, *, waiting: bool, held_back: str) -> MemberRow:
        if receipt := checkout.receipt:
            return replace(self._row(receipt.state, "good", checkout.review_note), receipt=receipt.id)
        if checkout.status.running or waiting:
            return self._row(checkout.status.stage or "Waiting")
        if checkout.saved_in and not checkout.sending:
            return self._row(checkout.title, "good", checkout.submit_command)
        if held_back:
            return self._row("Not tried", "bad", held_back, "retry")
        detail = _in_words(checkout.status.problem) if checkout.status.problem else ""
        tone = "" if self.sitting and self.sitting.checkout.withdrawn else "bad"
        row = self._row(checkout.title, tone, detail, "replace" if checkout.replaceable else "retry")
        return replace(row, in_doubt=bool(checkout.doubt and checkout.doubt.may_have_arrived))


def _in_words(problem: Problem) -> str:
    return f"{problem.cause} {problem.remedy}".strip()

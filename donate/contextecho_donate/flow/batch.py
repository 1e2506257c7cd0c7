"""Several sessions taken through the steps together. Each has the review and the checkout that it would have alone."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from contextecho_discovery import Session
from contextecho_donate.flow.catalog import Row
from contextecho_donate.flow.checkout import Checkout
from contextecho_donate.flow.choices import Edits, Setup
from contextecho_donate.flow.dispatch import Dispatch
from contextecho_donate.flow.draft import Saved
from contextecho_donate.flow.jobs import Job
from contextecho_donate.flow.member import Member
from contextecho_donate.flow.preview import Credit
from contextecho_donate.flow.review import terms_of_suspects
from contextecho_donate.flow.scope_sizes import scope_sizes
from contextecho_donate.flow.sitting import Sitting, Step, Usual
from contextecho_donate.flow.turns import Line
from contextecho_redaction import Options, format_terms
from contextecho_schemas import BadInput, Blocked, DonateError
from contextecho_schemas.text import one_line, printable

AT_ONCE = 2
"""A large session takes every core by itself."""


@dataclass(frozen=True)
class Answer:
    """To questions of the list. `undoing` takes it back wherever it changed something."""

    id: int
    label: str
    terms: tuple[str, ...]
    undoing: dict[Member, list[Callable[[], None]]] = field(default_factory=dict)


class Batch:
    """The wizard asks the same of it as of a `Sitting`, under the wizard's lock."""

    opened = True  # the list can be read at once

    def __init__(
        self, chosen: Sequence[tuple[Session, Row]], begin: Callable[[Session, Row], Sitting], usual: Usual
    ) -> None:
        line = Line(AT_ONCE)
        self.members = [Member(n, row, partial(begin, s, row), line) for n, (s, row) in enumerate(chosen, 1)]
        self.machine, self.state_folder = usual.machine, usual.state_folder
        self.setup, self.terms = usual.saved.setup, usual.saved.edits.terms
        self.credit = replace(usual.credit, public=usual.credit.named)
        self.form = self.setup, format_terms(self.terms)
        self.answers: list[Answer] = []
        self.agreed: list[Member] = []  # to whose very files the donor last said yes
        self.relay = ""  # empty if they are only saved
        self.dispatch, self.sizes = Dispatch(), Job[dict[str, str]]()
        self.arrivals = 0
        self._answered = 0
        self._visited: tuple[Member, tuple[str, ...]] | None = None
        self.sizes.start("Measuring", partial(scope_sizes, [s.review.source for _, s in self.pending()]))

    @property
    def sending(self) -> bool:
        return self.dispatch.job.status.running

    @property
    def carried(self) -> Saved:
        return Saved(self.setup, Edits(terms=(*dict.fromkeys(self.terms + self._answered_terms),)))

    @property
    def _answered_terms(self) -> tuple[str, ...]:
        return tuple(term for answer in self.answers for term in answer.terms)

    def pending(self) -> Iterator[tuple[Member, Sitting]]:
        """Those that are open, and still to be sent."""
        return ((m, m.sitting) for m in self.members if m.sitting and m.included and not m.sent)

    def passed(self) -> list[tuple[Member, Sitting, str]]:
        """Those that would be sent, each with the digest of its file."""
        found = []
        for member, sitting in self.pending():
            with suppress(DonateError):
                if not member.behind and not member.problem:
                    found.append((member, sitting, sitting.review.audited().sha256))
        return found

    @property
    def working(self) -> bool:
        return any(sitting.review.view().status.running for _, sitting in self.pending())

    def note_form(self, setup: Setup, terms: str) -> None:
        self.form = setup, terms

    def start(self, setup: Setup, terms: tuple[str, ...]) -> None:
        Options(terms=terms)  # a term that cannot be used is refused once, for all
        self.sizes.cancel()
        self.setup, self.terms, self.form = setup, terms, (setup, format_terms(terms))
        for member, _ in self.pending():
            self._start(member)

    def _start(self, member: Member) -> None:
        """One that was left out, or could not be opened, also gets the answers that it has missed."""
        member.start(self.setup, self.terms, self.credit)
        for answer in self.answers:
            if member not in answer.undoing:
                self._remove_from(member, answer)

    def discard(self) -> None:
        for _, sitting in self.pending():
            sitting.discard()

    def cancel(self, step: Step) -> None:
        if step is Step.SEND:
            self.dispatch.job.cancel()
        elif step is Step.REVIEW:
            for _, sitting in self.pending():
                sitting.review.cancel()

    def include(self, number: int, wanted: bool) -> None:
        member = self._member(number)
        if member.sent or wanted == member.included:
            return
        member.included = wanted
        if wanted:
            self._start(member)
        elif member.sitting:
            member.sitting.review.cancel()

    def retry(self, number: int) -> None:
        if (member := self._member(number)).included and not member.sent:
            member.open()
            self._start(member)

    def visit(self, number: int) -> Sitting:
        """Its own changes are then checked before any other's."""
        member = self._member(number)
        if not member.sitting or member.sent or not member.included or not member.sitting.opened:
            raise BadInput("That session cannot be reviewed just now.")
        member.sitting.review.turn.first = True
        self._visited = member, member.sitting.review.edits.terms
        return member.sitting

    def come_back(self) -> None:
        """What the donor scrubbed in one session is private in the others too."""
        if not self._visited:
            return
        (member, before), self._visited = self._visited, None
        assert member.sitting
        review = member.sitting.review
        review.turn.first = False
        member.sitting.end_reports()
        if new := tuple(term for term in review.edits.terms if term not in before):
            self._remove(new, also=[(member, [partial(review.unscrub, printable(term)) for term in new])])

    def remove(self, texts: Collection[str]) -> None:
        """From every session, also from one in which it was not asked about."""
        if terms := tuple(term for term in terms_of_suspects(texts) if term not in self._answered_terms):
            self._remove(terms)

    def _remove(self, terms: tuple[str, ...], also: Sequence[tuple[Member, list[Callable[[], None]]]] = ()) -> None:
        more = f" and {len(terms) - 3} more" if terms[3:] else ""
        answer = self._answer(f"Removed {', '.join(map(_quoted, terms[:3]))}{more}", terms)
        answer.undoing.update(also)
        for member, _ in self.pending():
            if member not in answer.undoing:
                self._remove_from(member, answer)

    def _remove_from(self, member: Member, answer: Answer) -> None:
        if not member.sitting or not answer.terms:
            return
        review = member.sitting.review
        new = [term for term in answer.terms if term not in review.edits.terms]
        with member.noting_failure():
            review.add_terms("your answer for all sessions", answer.terms)
            answer.undoing[member] = [partial(review.unscrub, printable(term)) for term in new]

    def keep(self, text: str) -> None:
        undoing: dict[Member, list[Callable[[], None]]] = {}
        for member, sitting in self.pending():
            review = sitting.review
            if any(asked.text.casefold() == text.casefold() for asked in review.view().suspects):
                review.dismiss(text)
                undoing[member] = [partial(review.undismiss, text)]
        if undoing:
            self._answer(f"Kept {_quoted(text)}", ()).undoing.update(undoing)

    def _answer(self, label: str, terms: tuple[str, ...]) -> Answer:
        self._answered += 1
        self.answers.append(Answer(self._answered, label, terms))
        return self.answers[-1]

    def undo(self, answer_id: int) -> None:
        for answer in [answer for answer in self.answers if answer.id == answer_id]:
            self.answers.remove(answer)
            for member, steps in answer.undoing.items():
                for step in () if member.sent else steps:
                    step()
                if member.included and not member.sent:
                    self._start(member)  # the term may have been typed for all since

    def check_step(self, step: Step) -> None:
        if not any(not member.sent for member in self.members):
            raise BadInput("That step cannot be reached from here.")
        if step is Step.CONSENT and self.working:
            raise Blocked("Some sessions are still being checked.", "Wait for them, or leave them out.")
        if step is Step.CONSENT and not self.passed():
            raise Blocked("No session is ready to be sent.", "Put right or try again those that failed.")
        if step is Step.REVIEW and all(member.behind and member.sitting for member in self.members):
            raise BadInput("These sessions have not been redacted yet.")

    def arrive(self, step: Step) -> None:
        self.arrivals += 1
        described = [sitting for _, sitting, _ in self.passed()] if step is Step.CONSENT else []
        for sitting in filter(None, (member.sitting for member in self.members)):
            if sitting in described:
                sitting.checkout.preview.start(self.credit)
            else:
                sitting.checkout.preview.stop()

    def set_credit(self, credit: Credit) -> None:
        self.credit = credit
        for member, sitting in self.pending():
            if not member.behind:
                sitting.set_credit(credit)

    def shown(self) -> list[tuple[Member, Sitting, str]]:
        """What the consent step lists: all that passed and could be described."""
        return [found for found in self.passed() if not found[1].checkout.preview.problem]

    def agree(self, agreed: Collection[str], sha256: str) -> None:
        """`sha256` stands for the list that was shown, so one more file, or one changed byte, voids the yes."""
        shown, self.agreed = self.shown(), []
        self.arrivals += 1
        if not shown or self.working or digest_of(shown) != sha256:
            raise Blocked("The sessions have changed since this page showed them.", "Look them over and agree again.")
        for _, sitting, own in shown:
            sitting.checkout.agree(agreed, self.credit, own)
        self.agreed = [member for member, _, _ in shown]

    def send(self, relay: str) -> None:
        self.relay = relay
        self.again()

    def save(self) -> None:
        if not self.sending:
            self.send("")

    def again(self, number: int | None = None) -> None:
        """All that have no receipt, or that one. What the donor has withdrawn goes again only if it is named."""
        checkouts = [c for c in self._unsent(number) if number or not c.withdrawn]
        if self.relay:
            self.dispatch.start("Sending", checkouts, partial(Checkout.send, relay=self.relay))
        else:
            self.dispatch.start("Saving", checkouts, Checkout.save)

    def replace_earlier(self, number: int | None = None) -> None:
        if number:
            self.dispatch.start("Sending", self._unsent(number), Checkout.replace_earlier)

    def _unsent(self, number: int | None) -> list[Checkout]:
        members = (member for member in self.agreed if number in (None, member.number))
        return [m.sitting.checkout for m in members if m.sitting and not m.sitting.checkout.receipt()]

    def close(self) -> list[str]:
        self.sizes.cancel()
        self.dispatch.job.cancel()
        self.dispatch.job.wait(5)
        sittings = [member.sitting for member in self.members if member.sitting]
        for sitting in sittings:  # all at first, or each would start as the one before it ends
            sitting.checkout.preview.stop()
            sitting.review.cancel()
        return [line for sitting in sittings for line in sitting.close()]

    def _member(self, number: int) -> Member:
        if not 1 <= number <= len(self.members):
            raise BadInput("That session is not in the list.")
        return self.members[number - 1]


def digest_of(shown: Sequence[tuple[Member, Sitting, str]]) -> str:
    return hashlib.sha256(" ".join(f"{member.number}:{sha256}" for member, _, sha256 in shown).encode()).hexdigest()


def _quoted(text: str) -> str:
    return f"“{one_line(text, 24)}”"

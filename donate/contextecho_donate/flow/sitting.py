"""One open session: its review, its checkout and its reports."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial
from pathlib import Path

from contextecho_discovery import Session
from contextecho_donate.flow.catalog import Row
from contextecho_donate.flow.checkout import Checkout, CheckoutView, Origin
from contextecho_donate.flow.choices import Edits, Setup
from contextecho_donate.flow.draft import Saved, has_draft
from contextecho_donate.flow.jobs import Job
from contextecho_donate.flow.keeping import recall
from contextecho_donate.flow.name_offer import NameOfferView
from contextecho_donate.flow.preview import Credit
from contextecho_donate.flow.relatives import Relatives
from contextecho_donate.flow.reports import Reports, ReportView
from contextecho_donate.flow.review import Review
from contextecho_donate.flow.review_view import ReviewView
from contextecho_donate.flow.scope_sizes import scope_sizes
from contextecho_redaction import Options
from contextecho_relay_client import Receipt
from contextecho_schemas import BadInput
from contextecho_schemas.text import one_line


class Step(str, Enum):
    CHOOSE = "choose"
    REDACT = "redact"
    REVIEW = "review"
    CONSENT = "consent"
    SEND = "send"


@dataclass(frozen=True)
class Found:
    """Something that this machine says about the donor, and that is removed without asking."""

    what: str
    value: str


@dataclass(frozen=True)
class SessionView:
    row: Row
    notice: str
    setup: Setup
    terms_text: str
    scope_sizes: dict[str, str]  # empty until they are worked out
    has_draft: bool
    found: tuple[Found, ...]
    name_model: NameOfferView
    review: ReviewView
    checkout: CheckoutView
    reports: dict[str, ReportView]
    credit: Credit
    suggested_name: str
    folder_allowed: bool  # by the settings file
    relatives: Relatives


@dataclass(frozen=True)
class Usual:
    """What a session starts from, where it has no choices of its own."""

    saved: Saved
    credit: Credit
    machine: Options
    state_folder: Path
    practice: bool


class Sitting:
    def __init__(
        self, session: Session, row: Row, usual: Usual, lineage: Path | None = None, replaces: Receipt | None = None
    ) -> None:
        """`lineage` is the raw session, if `session` is a copy of it that was sent."""
        lineage = lineage or session.path
        self.row, self._usual = row, usual
        self.relatives = Relatives() if replaces else Relatives.of(session.path)
        past = recall(lineage, usual.state_folder)
        opening = past.opening(session, usual.saved, replaces)
        credit = past.credit or (replaces.credit if replaces else usual.credit)
        self.credit = replace(credit, public=credit.named)
        review = self.review = Review(session.path, opening.saved, usual.machine, credit.identity, usual.state_folder)
        review.fresh_from = opening.fresh_from
        review.stop_at(opening.last_line)
        self.notice, self.warning = opening.notice(resumed=review.resumed), opening.about
        self.checkout = Checkout(review, Origin(lineage, past.session_id), replaces)
        self.destination = replaces.destination if replaces else ""  # of the donation that this one replaces
        self.reports = Reports(review, practice=usual.practice)
        self._sizes: Job[dict[str, str]] = Job()

    @property
    def opened(self) -> bool:
        return self.review.opened

    @property
    def sending(self) -> bool:
        return self.checkout.job.status.running

    @property
    def carried(self) -> Saved:
        """What the next session starts from."""
        return Saved(self.review.saved.setup, Edits(terms=self.review.edits.terms))

    def measure(self) -> None:
        self._sizes.start("Measuring", partial(scope_sizes, [self.review.source]))

    def note_form(self, setup: Setup, terms: str) -> None:
        self.review.note_form(setup, terms)

    def start(self, setup: Setup, terms: tuple[str, ...]) -> None:
        self.review.start(setup, terms)

    def discard(self) -> None:
        self.review.close(discard=True)

    def cancel(self, step: Step) -> None:
        if step is Step.REDACT:
            self.review.cancel()
        elif step is Step.SEND:
            self.checkout.job.cancel()

    def check_step(self, step: Step) -> None:
        if self.checkout.job.result:
            raise BadInput("That step cannot be reached from here.")
        if step is Step.CONSENT:
            self.review.audited()
        elif step is Step.REVIEW:
            self.review.reader()
            self.review.retry()

    def arrive(self, step: Step) -> None:
        if step is Step.CONSENT:
            self.checkout.preview.start(self.credit)
        else:
            self.checkout.preview.stop()

    def set_credit(self, credit: Credit) -> None:
        self.credit = credit
        self.review.credit(credit.identity)
        self.checkout.preview.start(credit)

    def agree(self, agreed: Collection[str], sha256: str) -> None:
        self.checkout.agree(agreed, self.credit, sha256)

    def send(self, relay: str) -> None:
        self.checkout.send(relay)

    def save(self) -> None:
        self.checkout.save()

    def again(self, _: int | None = None) -> None:
        self.checkout.again()

    def replace_earlier(self, _: int | None = None) -> None:
        self.checkout.replace_earlier()

    def end_reports(self) -> None:
        self.reports.close()
        self.reports = Reports(self.review, practice=self._usual.practice)

    def close(self) -> list[str]:
        """Gives what is worth telling once the wizard has ended."""
        self._sizes.cancel()
        self.reports.close()
        self.checkout.close()
        self.review.close(discard=self.checkout.all_kept)
        return self.checkout.outcome()

    def view(self, name_model: NameOfferView) -> SessionView:
        review, machine = self.review, self._usual.machine
        return SessionView(
            row=replace(self.row, turns=self.checkout.turns or self.row.turns),
            notice=self.notice,
            setup=review.form[0],
            terms_text=review.form[1],
            scope_sizes=self._sizes.result or {},
            has_draft=has_draft(review.source, review.state_folder),
            found=found_on(machine),
            name_model=name_model,
            review=review.view(),
            checkout=self.checkout.view(self.credit),
            reports=self.reports.view(),
            credit=self.credit,
            suggested_name=suggested_name(review.saved.setup, machine),
            folder_allowed=machine.project_folder,
            relatives=self.relatives,
        )


def found_on(machine: Options) -> tuple[Found, ...]:
    account = machine.account
    kinds = {"Name": account.names, "Email": account.emails, "Username": account.usernames}
    kinds |= {"Machine": account.machines, "Term in your settings": machine.terms}
    return tuple(Found(what, one_line(value)) for what, values in kinds.items() for value in values)


def suggested_name(setup: Setup, machine: Options) -> str:
    return setup.identity.name or next(iter(machine.account.names), "")

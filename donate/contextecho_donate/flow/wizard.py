"""The steps, and the order they may be taken in. Both screens hold one `Wizard` and show its `view()`."""

from __future__ import annotations

import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import partial
from pathlib import Path

from contextecho_consent import source_session_id
from contextecho_consent.bundle import require_prompt
from contextecho_consent.conditions import tidy_identity
from contextecho_consent.kept import donor_details
from contextecho_discovery import Session, open_session, summarize
from contextecho_discovery.relatives import with_relatives
from contextecho_discovery.source import alone, is_there
from contextecho_donate.flow.catalog import Catalog, Row
from contextecho_donate.flow.checkout import Checkout, CheckoutView, Origin
from contextecho_donate.flow.choices import Edits, Setup
from contextecho_donate.flow.donations import Donations
from contextecho_donate.flow.draft import Saved, has_draft, sweep_drafts
from contextecho_donate.flow.jobs import Job
from contextecho_donate.flow.keeping import Past, recall, still_placed, usual_identity
from contextecho_donate.flow.name_offer import NameOffer, NameOfferView
from contextecho_donate.flow.overview import Overview, OverviewView
from contextecho_donate.flow.practice import Practice
from contextecho_donate.flow.preview import Credit
from contextecho_donate.flow.relatives import Relatives, as_last_opened, move_draft
from contextecho_donate.flow.reports import Reports, ReportView, Topic
from contextecho_donate.flow.review import Review
from contextecho_donate.flow.review_view import ReviewView
from contextecho_donate.flow.scope_sizes import scope_sizes
from contextecho_redaction import Options, parse_terms
from contextecho_relay_client import Receipt, find_receipt, relay_address
from contextecho_relay_client.donations import check_replaceable, sent_copy
from contextecho_schemas import BadInput, Blocked
from contextecho_schemas.folders import state_dir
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
class WizardView:
    step: Step
    practice: bool  # the sample session, which only ever goes to a throwaway relay
    relay: str
    relay_fixed: bool
    session: SessionView | None
    overview: OverviewView


@dataclass(frozen=True)
class _Current:
    row: Row
    notice: str
    machine: Options
    review: Review
    checkout: Checkout
    reports: Reports
    destination: str  # of the donation that this one replaces
    relatives: Relatives
    sizes: Job[dict[str, str]] = field(default_factory=Job)


class Wizard:
    """With `demo`, as with that flag, the whole of it is a practice run."""

    def __init__(self, relay: str | None = None, *, demo: bool = False, state_folder: Path | None = None) -> None:
        self._relay = "" if demo else relay_address(relay) or ""
        self._only_practice = demo
        self._practice = Practice() if demo else None
        self._own_state_folder = state_dir(state_folder)
        self.catalog = Catalog(self._state_folder)
        self.name_model = NameOffer(self._state_folder)
        self.overview = Overview(self._state_folder, practice=demo)
        self._wanted = Step.CHOOSE
        self._current: _Current | None = None
        self._farewell: list[str] = []
        self._carried = Saved()
        self._credit = self._usual_credit = Credit()
        self._lock = threading.RLock()

    def __enter__(self) -> Wizard:
        if self._practice:
            self.catalog.add(summarize(self._practice.sample))
        else:
            sweep_drafts(self._state_folder)
            self._carried = Saved(Setup(identity=usual_identity(self._state_folder)))
            self._usual_credit = Credit(donor_details(self._state_folder))
            self.catalog.scan()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.name_model.job.cancel()
            self.overview.job.cancel()
            self._leave()
            self.overview.job.wait(2)  # so that the counts so far are cached
            self.catalog.close()
        finally:
            self._end_practice()

    @property
    def donations(self) -> Donations:
        return Donations(self._state_folder, self.catalog.sessions())

    @property
    def review(self) -> Review:
        return self._open.review

    @property
    def reports(self) -> Reports:
        return self._open.reports

    @property
    def relay(self) -> str:
        return self._fixed_relay or self._relay

    def view(self) -> WizardView:
        with self._lock:
            session = self._session_view(self._current) if self._current else None
            step = self._step_when(opened=session is not None and session.review.opened)
            return WizardView(
                step, bool(self._practice), self.relay, bool(self._fixed_relay), session, self.overview.view()
            )

    def farewell(self) -> list[str]:
        """What is worth keeping in the terminal once the wizard has closed."""
        return self._farewell

    def choose(self, number: int) -> None:
        with self._at(Step.CHOOSE):
            session = self.catalog.session(number)
            path = as_last_opened(session.path, self._state_folder)
            self._begin(session if path == session.path else summarize(path))

    def take_along(self, wanted: bool) -> None:
        """Open the session with its subagents and earlier history, or without. Its choices go with it."""
        with self._at(Step.REDACT):
            old, form = self.review, self.review.form
            if not self._open.relatives.offer or wanted == self._open.relatives.taken:
                return
            session = summarize(with_relatives(old.source) if wanted else alone(old.source))
            move_draft(old, session.path)
            self._leave()
            self._begin(session)
            self.review.note_form(*form)
            self._current = replace(self._open, notice="")

    def open_path(self, path: str) -> None:
        self.choose(self.catalog.open(path))

    def open_suggested(self, number: int) -> None:
        self.open_path(str(self.overview.suggested(number)))

    def try_sample(self) -> None:
        with self._at(Step.CHOOSE):
            practice = self._practice = self._practice or Practice()
            self._begin(summarize(practice.sample))

    def replace_donation(self, submission_id: str) -> None:
        """Review what was sent again, to send something cleaner in its place."""
        state_folder = self._state_folder
        receipt = find_receipt(submission_id, state_folder=state_folder)
        check_replaceable(receipt)
        past = Past.of(receipt.source_session_id, state_folder)
        known = [Path(past.kept.source)] if past.kept.source and is_there(Path(past.kept.source)) else []
        paths = known or [session.path for session in self.catalog.all_sessions()]
        source = next((p for p in paths if source_session_id(p, state_folder) == receipt.source_session_id), None)
        whole = source and past.choices and receipt.sha256 in past.lengths and still_placed(past.choices, source)
        start = source if whole else sent_copy(receipt) or source
        if not start:
            raise BadInput("That session is no longer on this machine.", "You can still withdraw the donation.")
        require_prompt(start)
        with self._lock:
            self._refuse_while_sending()
            self._leave()
            self._begin(summarize(start), source or start, receipt)

    def discard(self) -> None:
        """Delete the open session's draft, and carry none of it on to the next."""
        with self._at(Step.REDACT):
            self.review.close(discard=True)
            self.go(Step.CHOOSE)
            self._carried = Saved()

    def redact(self, setup: Setup, terms: str, *, stay: bool = False) -> None:
        """The review opens when it is done, unless the donor only wants a report."""
        with self._at(Step.REDACT):
            self.review.start(replace(setup, identity=tidy_identity(setup.identity)), parse_terms(terms))
            self._wanted = Step.REDACT if stay else Step.REVIEW

    def cancel(self) -> None:
        with self._lock:
            self.name_model.job.cancel()
            if self._step is Step.REDACT:
                self._wanted = Step.REDACT
                self.review.cancel()
            elif self._step is Step.SEND:
                self._open.checkout.job.cancel()

    def go(self, step: Step) -> None:
        """Back to any earlier step, or on to consent once the checks pass."""
        with self._lock:
            self._refuse_while_sending()
            if step is Step.CHOOSE:
                self._leave()
                if not self._only_practice:
                    self._end_practice()
            elif step is Step.SEND or self._open.checkout.job.result:
                raise BadInput("That step cannot be reached from here.")
            elif step is Step.CONSENT:
                self.review.audited()
            elif step is Step.REVIEW:
                self.review.reader()
                self.review.retry()
            self._arrive(step)

    def set_credit(self, credit: Credit) -> None:
        with self._at(Step.CONSENT):
            self._credit = replace(credit, identity=tidy_identity(credit.identity))
            if self._only_practice or not self._practice:
                self._usual_credit = self._credit
            self.review.credit(self._credit.identity)
            self._open.checkout.preview.start(self._credit)

    def send(self, agreed: Collection[str], sha256: str, relay: str) -> None:
        """`relay` is the destination that the screen showed, or that the donor typed there."""
        with self._at(Step.CONSENT):
            if not (address := relay.strip() and relay_address(relay.strip())):
                raise BadInput("No relay address is set.", "Enter the one you were given, or just save the files.")
            if (fixed := self._fixed_relay) and address != fixed:
                raise BadInput(f"This session can only go to {fixed}.")
            self._open.checkout.agree(agreed, self._credit, sha256)
            if not fixed:
                self._relay = address
            self._open.checkout.send(address)
            self._arrive(Step.SEND)

    def save(self, agreed: Collection[str], sha256: str) -> None:
        with self._at(Step.CONSENT):
            self._open.checkout.agree(agreed, self._credit, sha256)
            self._open.checkout.save()
            self._arrive(Step.SEND)

    def send_again(self) -> None:
        with self._at(Step.SEND):
            self._open.checkout.again()

    def send_in_place(self) -> None:
        with self._at(Step.SEND):
            self._open.checkout.replace_earlier()

    def save_instead(self) -> None:
        with self._at(Step.SEND):
            self._open.checkout.save()

    def run_report(self, topic: Topic, offer_id: str) -> None:
        """Under the lock, so that a second yes finds the plan used up."""
        with self._lock:
            self.reports.run(topic, offer_id)

    @property
    def _step(self) -> Step:
        return self._step_when(opened=self._current is not None and self._current.review.opened)

    def _step_when(self, *, opened: bool) -> Step:
        """A donor who has asked for the review stays at the redaction until there is something to read."""
        return Step.REDACT if self._wanted is Step.REVIEW and not opened else self._wanted

    def _arrive(self, step: Step) -> None:
        self._wanted = step
        if step is Step.CONSENT:
            self._open.checkout.preview.start(self._credit)
        elif self._current:
            self._current.checkout.preview.stop()

    @property
    def _state_folder(self) -> Path:
        return self._practice.state_folder if self._practice else self._own_state_folder

    @property
    def _fixed_relay(self) -> str:
        if self._practice:
            return self._practice.relay
        return self._current.destination if self._current else ""

    @property
    def _open(self) -> _Current:
        if not self._current:
            raise BadInput("No session is open.", "Choose one from the list.")
        return self._current

    @contextmanager
    def _at(self, step: Step) -> Iterator[None]:
        with self._lock:
            if self._step is not step:
                raise BadInput("The wizard has moved to another step.", "It may be open in a second tab.")
            yield

    def _refuse_while_sending(self) -> None:
        if self._current and self._current.checkout.job.status.running:
            raise Blocked("The donation is on its way.", "Wait for it, or cancel it first.")

    def _end_practice(self) -> None:
        if practice := self._practice:
            self._practice = None
            practice.close()

    def _begin(self, session: Session, lineage: Path | None = None, replaces: Receipt | None = None) -> None:
        """`lineage` is the raw session, if `session` is a copy of it that was sent."""
        lineage = lineage or session.path
        try:
            if open_session(session.path).size != session.bytes:  # it has grown since it was listed
                session = summarize(session.path)
            machine = Options().on_this_machine()
            (row,) = self.catalog.rows([session])
            relatives = Relatives() if replaces else Relatives.of(session.path)
            past = recall(lineage, self._state_folder)
            opening = past.opening(session, self._carried, replaces)
            self._credit = past.credit or (replaces.credit if replaces else self._usual_credit)
            self._credit = replace(self._credit, public=self._credit.named)
            review = Review(session.path, opening.saved, machine, self._credit.identity, self._state_folder)
        except BaseException:
            self.go(Step.CHOOSE)  # which ends a practice run, or the next session would open in it
            raise
        review.fresh_from = opening.fresh_from
        review.stop_at(opening.last_line)
        notice = opening.notice(resumed=review.resumed)
        checkout = Checkout(review, Origin(lineage, past.session_id), replaces)
        destination = replaces.destination if replaces else ""
        reports = Reports(review, practice=bool(self._practice))
        self._current = _Current(row, notice, machine, review, checkout, reports, destination, relatives)
        self._current.sizes.start("Measuring", partial(scope_sizes, session.path))
        self._wanted = Step.REDACT

    def _leave(self) -> None:
        if current := self._current:
            self._current, self._wanted = None, Step.CHOOSE
            current.sizes.cancel()
            current.reports.close()
            current.checkout.close()
            current.review.close(discard=current.checkout.all_kept)
            if self._only_practice or not self._practice:
                self._carried = Saved(current.review.saved.setup, Edits(terms=current.review.edits.terms))
            if not self._practice:
                self._farewell += current.checkout.outcome()

    def _session_view(self, current: _Current) -> SessionView:
        review, account = current.review, current.machine.account
        kinds = {"Name": account.names, "Email": account.emails, "Username": account.usernames}
        kinds |= {"Machine": account.machines, "Term in your settings": current.machine.terms}
        return SessionView(
            row=replace(current.row, turns=current.checkout.turns or current.row.turns),
            notice=current.notice,
            setup=review.form[0],
            terms_text=review.form[1],
            scope_sizes=current.sizes.result or {},
            has_draft=has_draft(review.source, review.state_folder),
            found=tuple(Found(what, one_line(value)) for what, values in kinds.items() for value in values),
            name_model=self.name_model.view(),
            review=review.view(),
            checkout=current.checkout.view(self._credit),
            reports=current.reports.view(),
            credit=self._credit,
            suggested_name=review.saved.setup.identity.name or next(iter(account.names), ""),
            folder_allowed=current.machine.project_folder,
            relatives=current.relatives,
        )

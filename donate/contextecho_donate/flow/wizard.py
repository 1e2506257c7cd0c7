"""The steps, and the order they may be taken in. Both screens hold one `Wizard` and show its `view()`."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from contextecho_consent import source_session_id
from contextecho_consent.bundle import require_prompt
from contextecho_consent.conditions import tidy_identity
from contextecho_consent.kept import donor_details
from contextecho_discovery import Session, open_session, summarize
from contextecho_discovery.relatives import with_relatives
from contextecho_discovery.source import alone, is_there
from contextecho_donate.flow.batch import Batch
from contextecho_donate.flow.batch_view import BatchView, among_others, as_one, batch_view
from contextecho_donate.flow.catalog import Catalog, Row
from contextecho_donate.flow.choices import Setup
from contextecho_donate.flow.donations import Donations
from contextecho_donate.flow.draft import Saved, sweep_drafts
from contextecho_donate.flow.keeping import Past, still_placed, usual_identity
from contextecho_donate.flow.member import LOOSEST
from contextecho_donate.flow.name_offer import NameOffer
from contextecho_donate.flow.overview import Overview, OverviewView
from contextecho_donate.flow.practice import Practice
from contextecho_donate.flow.preview import Credit
from contextecho_donate.flow.relatives import as_last_opened, move_draft
from contextecho_donate.flow.reports import Reports, Topic
from contextecho_donate.flow.review import Review
from contextecho_donate.flow.sitting import SessionView as SessionView
from contextecho_donate.flow.sitting import Sitting, Usual
from contextecho_donate.flow.sitting import Step as Step
from contextecho_redaction import Options, parse_terms
from contextecho_relay_client import Receipt, find_receipt, relay_address
from contextecho_relay_client.donations import check_replaceable, sent_copy
from contextecho_schemas import BadInput, Blocked
from contextecho_schemas.folders import state_dir

_MOVED = "The wizard has moved to another step.", "It may be open in a second tab."


@dataclass(frozen=True)
class WizardView:
    step: Step
    practice: bool  # the sample session, which only ever goes to a throwaway relay
    relay: str
    relay_fixed: bool
    session: SessionView | None
    overview: OverviewView
    several: bool  # `session` then stands for all of them, unless one is being reviewed
    batch: BatchView | None  # their list, while that is what to show
    page: str  # the step's name, or that of the list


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
        self._current: Sitting | None = None
        self._batch: Batch | None = None
        self._farewell: list[str] = []
        self._carried = Saved()
        self._usual_credit = Credit()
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
            step, session, listed, model = self._wanted, None, None, self.name_model.view()
            if self._current:
                session = self._current.view(model)
                if self._batch:
                    session = among_others(session, self._current.review, self._batch)
                else:
                    step = self._step_when(opened=session.review.opened)
            elif self._batch:
                listed = batch_view(self._batch, step) if step in (Step.REVIEW, Step.SEND) else None
                session = as_one(self._batch, step, model)
            page = ("receipts" if step is Step.SEND else "batch") if listed else step.value
            fixed, overview = bool(self._fixed_relay), self.overview.view()
            return WizardView(
                step, bool(self._practice), self.relay, fixed, session, overview, bool(self._batch), listed, page
            )

    def farewell(self) -> list[str]:
        """What is worth keeping in the terminal once the wizard has closed."""
        return self._farewell

    def choose(self, number: int) -> None:
        with self._at(Step.CHOOSE):
            self._begin(self._as_last_opened(self.catalog.session(number)))

    def choose_ticked(self) -> None:
        with self._at(Step.CHOOSE):
            if not (ticked := self.catalog.ticked):
                raise BadInput("No session is ticked.")
            if len(ticked) == 1:
                self.choose(*ticked)
                return
            sessions = [self.catalog.session(number) for number in ticked]
            usual = self._usual()
            begin = partial(self._member, replace(usual, saved=LOOSEST))
            self._batch = Batch([*zip(sessions, self.catalog.rows(sessions), strict=True)], begin, usual)
            self._wanted = Step.REDACT

    def among_several(self, act: Callable[[Batch], None]) -> None:
        """A change that is made in the list of several sessions."""
        with self._at(Step.REVIEW):
            if not self._batch or self._current:
                raise BadInput(*_MOVED)
            act(self._batch)

    def visit(self, number: int) -> None:
        """Review one of several. Going to any step but the first leads back to their list."""
        with self._at(Step.REVIEW):
            if self._batch and not self._current:
                self._current = self._batch.visit(number)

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
            self._open.notice = ""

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
            self._work.discard()
            self.go(Step.CHOOSE)
            self._carried = Saved()

    def redact(self, setup: Setup, terms: str, *, stay: bool = False) -> None:
        """The review opens when it is done, unless the donor only wants a report."""
        with self._at(Step.REDACT):
            self._work.start(replace(setup, identity=tidy_identity(setup.identity)), parse_terms(terms))
            self._wanted = Step.REDACT if stay else Step.REVIEW

    def note_form(self, setup: Setup, terms: str) -> None:
        self._work.note_form(setup, terms)

    def cancel(self) -> None:
        with self._lock:
            self.name_model.job.cancel()
            if (step := self._step) is not Step.CHOOSE:
                self._wanted = step
                self._work.cancel(step)

    def go(self, step: Step) -> None:
        """Back to any earlier step, or on to consent once the checks pass."""
        with self._lock:
            self._refuse_while_sending()
            if step is Step.CHOOSE:
                self._leave()
                if not self._only_practice:
                    self._end_practice()
            elif step is Step.SEND:
                raise BadInput("That step cannot be reached from here.")
            elif self._batch and self._current:
                self._current = None
                self._batch.come_back()
            else:
                self._work.check_step(step)
                self._arrive(step)

    def set_credit(self, credit: Credit) -> None:
        with self._at(Step.CONSENT):
            credit = replace(credit, identity=tidy_identity(credit.identity))
            if self._only_practice or not self._practice:
                self._usual_credit = credit
            self._work.set_credit(credit)

    def send(self, agreed: Collection[str], sha256: str, relay: str) -> None:
        """`relay` is the destination that the screen showed, or that the donor typed there."""
        with self._at(Step.CONSENT):
            if not (address := relay.strip() and relay_address(relay.strip())):
                raise BadInput("No relay address is set.", "Enter the one you were given, or just save the files.")
            if (fixed := self._fixed_relay) and address != fixed:
                raise BadInput(f"This session can only go to {fixed}.")
            self._work.agree(agreed, sha256)
            if not fixed:
                self._relay = address
            self._work.send(address)
            self._arrive(Step.SEND)

    def save(self, agreed: Collection[str], sha256: str) -> None:
        with self._at(Step.CONSENT):
            self._work.agree(agreed, sha256)
            self._work.save()
            self._arrive(Step.SEND)

    def send_again(self, number: int | None = None) -> None:
        with self._at(Step.SEND):
            self._work.again(number)

    def send_in_place(self, number: int | None = None) -> None:
        with self._at(Step.SEND):
            self._work.replace_earlier(number)

    def save_instead(self) -> None:
        with self._at(Step.SEND):
            self._work.save()

    def run_report(self, topic: Topic, offer_id: str) -> None:
        """Under the lock, so that a second yes finds the plan used up."""
        with self._lock:
            self.reports.run(topic, offer_id)

    @property
    def _step(self) -> Step:
        work = self._batch or self._current
        return self._step_when(opened=work is not None and work.opened)

    def _step_when(self, *, opened: bool) -> Step:
        """A donor who has asked for the review stays at the redaction until there is something to read."""
        return Step.REDACT if self._wanted is Step.REVIEW and not opened else self._wanted

    def _arrive(self, step: Step) -> None:
        self._wanted = step
        self._work.arrive(step)

    @property
    def _state_folder(self) -> Path:
        return self._practice.state_folder if self._practice else self._own_state_folder

    @property
    def _fixed_relay(self) -> str:
        if self._practice:
            return self._practice.relay
        return self._current.destination if self._current else ""

    @property
    def _open(self) -> Sitting:
        if not self._current:
            raise BadInput("No session is open.", "Choose one from the list.")
        return self._current

    @property
    def _work(self) -> Sitting | Batch:
        return self._batch or self._open

    @contextmanager
    def _at(self, step: Step) -> Iterator[None]:
        with self._lock:
            if self._step is not step:
                raise BadInput(*_MOVED)
            yield

    def _refuse_while_sending(self) -> None:
        if (work := self._batch or self._current) and work.sending:
            raise Blocked("The donation is on its way.", "Wait for it, or cancel it first.")

    def _end_practice(self) -> None:
        if practice := self._practice:
            self._practice = None
            practice.close()

    def _usual(self) -> Usual:
        machine = Options().on_this_machine()
        return Usual(self._carried, self._usual_credit, machine, self._state_folder, bool(self._practice))

    def _as_last_opened(self, session: Session) -> Session:
        path = as_last_opened(session.path, self._state_folder)
        return session if path == session.path else summarize(path)

    def _member(self, usual: Usual, session: Session, row: Row) -> Sitting:
        return Sitting(_as_it_is_now(self._as_last_opened(session)), row, usual)

    def _begin(self, session: Session, lineage: Path | None = None, replaces: Receipt | None = None) -> None:
        try:
            session = _as_it_is_now(session)
            self._current = Sitting(session, self.catalog.rows([session])[0], self._usual(), lineage, replaces)
        except BaseException:
            self.go(Step.CHOOSE)  # which ends a practice run, or the next session would open in it
            raise
        self._current.measure()
        self._wanted = Step.REDACT

    def _leave(self) -> None:
        if work := self._batch or self._current:
            self._batch = self._current = None
            self._wanted = Step.CHOOSE
            if isinstance(work, Batch):
                self.catalog.tick([member.row.id for member in work.members if member.sent], False)
            told = work.close()
            if self._only_practice or not self._practice:
                self._carried = work.carried
            if not self._practice:
                self._farewell += told


def _as_it_is_now(session: Session) -> Session:
    """It may have grown since it was listed."""
    return session if open_session(session.path).size == session.bytes else summarize(session.path)

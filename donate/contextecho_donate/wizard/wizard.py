"""All that a donor can do in a wizard. Both screens hold one `Wizard`, call it, and show its `view()`."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from contextecho_consent.bundle import bundles_dir
from contextecho_consent.choices.earlier_formats import working_copies
from contextecho_discovery import summarize
from contextecho_donate.reports.cards import Reports, Topic
from contextecho_donate.reports.overview import Overview, OverviewView
from contextecho_donate.reports.record import ModelChoice
from contextecho_donate.views.consent import Destination
from contextecho_donate.wizard.answers import Answers
from contextecho_donate.wizard.catalog import Catalog
from contextecho_donate.wizard.consent import ConsentForm
from contextecho_donate.wizard.donations import Donations
from contextecho_donate.wizard.form import Form
from contextecho_donate.wizard.name_offer import NameOffer, NameOfferView
from contextecho_donate.wizard.practice import Practice
from contextecho_donate.wizard.replacing import Chosen, replacement_for
from contextecho_donate.wizard.review import Review
from contextecho_donate.wizard.search import Search
from contextecho_donate.wizard.steps import RunView, Step, Steps
from contextecho_donate.wizard.ticks import MOST_TICKED
from contextecho_relay_client import find_receipt, relay_address
from contextecho_schemas import BadInput, Blocked
from contextecho_schemas.folders import state_dir
from contextecho_schemas.scratch import remove, sweep

_MOVED = "The wizard has moved to another step.", "It may be open in a second tab."


@dataclass(frozen=True)
class WizardView:
    step: Step
    page: str  # the step's name, or that of its list of several sessions
    practice: bool  # the sample session, which only ever goes to a throwaway relay
    busy: bool  # it is about to change by itself
    overview: OverviewView
    name_model: NameOfferView
    run: RunView | None


class Wizard:
    """With `demo`, as with that flag, the whole of it is a practice run."""

    def __init__(
        self, relay: str | None = None, *, demo: bool = False, state_folder: Path | None = None, history: bool = True
    ) -> None:
        address = "" if demo else relay_address(relay)
        self._only_practice, self._history = demo, history
        self._practice = Practice() if demo else None
        self._own_state_folder = state_dir(state_folder)
        self.catalog = Catalog(self._state_folder)
        self._relay = Destination(address or self.catalog.given.last_relay())
        self.name_model = NameOffer(self._state_folder)
        self.overview = Overview(self._state_folder, practice=demo)
        self.farewell: list[str] = []  # what is worth keeping in the terminal once the wizard has closed
        self._steps: Steps | None = None
        self._lock = threading.RLock()

    def __enter__(self) -> Wizard:
        if self._practice:
            self.catalog.add(summarize(self._practice.sample))
        else:
            _clear_up_after_crashes(self._state_folder)
            self.catalog.scan()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.name_model.task.cancel()
            self.overview.task.cancel()
            self._leave()
            self.overview.task.wait(2)  # so that the counts so far are cached
            self.catalog.close()
        finally:
            self._end_practice()

    def view(self) -> WizardView:
        with self._lock:
            model, overview, steps = self.name_model.view(), self.overview.view(), self._steps
            if not steps:
                return WizardView(
                    Step.CHOOSE, Step.CHOOSE.value, bool(self._practice), overview.status.running, overview, model, None
                )
            steps.run.context.model_installed = model.ready
            run = steps.view(step := steps.catch_up(), model.status)
            page = {Step.REVIEW: "batch", Step.SEND: "receipts"}[step] if run.listing else step.value
            return WizardView(step, page, bool(self._practice), run.busy, overview, model, run)

    @property
    def donations(self) -> Donations:
        return Donations(self._state_folder, self.catalog.sessions())

    @property
    def form(self) -> Form:
        with self._at(Step.REDACT) as steps:
            steps.stay()
            return steps.form

    @property
    def review(self) -> Review:
        with self._at(*Step) as steps:
            if not steps.job:
                raise BadInput(*_MOVED)
            return steps.review(steps.job)

    @property
    def answers(self) -> Answers:
        """In the review of one session, or in the list of several."""
        with self._at(*Step) as steps:
            if not (job := steps.job or next(iter(steps.run.active), None)):
                raise BadInput("No session is included.")
            return Answers(job)

    @property
    def search(self) -> Search:
        with self._at(*Step) as steps:
            return Search(steps)

    @property
    def consent(self) -> ConsentForm:
        with self._at(Step.CONSENT) as steps:
            return steps.consent

    @property
    def reports(self) -> Reports:
        if not (reports := self._steps and self._steps.reports):
            raise BadInput("No session is open.", "Choose one from the list.")
        return reports

    def choose(self, number: int) -> None:
        self._begin([Chosen(self.catalog.session(number))])

    def choose_ticked(self) -> None:
        if not (sessions := self.catalog.ticked_sessions()):
            raise BadInput("No session is ticked.")
        self._begin([*map(Chosen, sessions)])

    def open_path(self, path: str) -> None:
        self.choose(self.catalog.open(path))

    def open_suggested(self, number: int) -> None:
        self.open_path(str(self.overview.suggested(number)))

    def try_sample(self) -> None:
        with self._lock:
            if self._steps:
                raise BadInput(*_MOVED)
            practice = self._practice = self._practice or Practice()
            self._begin([Chosen(summarize(practice.sample))])

    def replace_donation(self, submission_id: str) -> None:
        """Review what was sent again, to send something cleaner in its place."""
        receipt = find_receipt(submission_id, state_folder=self._state_folder)
        chosen = replacement_for(receipt, self.catalog.all_sessions)
        with self._lock:
            self._refuse_while_sending()
            self._leave()
            self._begin([chosen])

    def replace_outdated(self) -> None:
        """Add a replacement for each copy that holds what the donor has since taken out."""
        with self._at(Step.REVIEW, Step.SEND) as steps:
            self._refuse_while_sending()
            if copies := [copy for copy in steps.outdated.copies if copy.replaceable][:MOST_TICKED]:
                steps.add([replacement_for(copy, self.catalog.all_sessions) for copy in copies])

    def discard(self) -> None:
        """Delete the draft of each open session."""
        with self._lock:
            self.form.discard()
            self.go(Step.CHOOSE)

    def go(self, step: Step) -> None:
        with self._lock:
            self._refuse_while_sending()
            if step is Step.CHOOSE:
                self._leave()
                if not self._only_practice:
                    self._end_practice()
            elif self._steps:
                self._steps.go(step)
            else:
                raise BadInput("No session is open.", "Choose one from the list.")

    def cancel(self) -> None:
        with self._lock:
            self.name_model.task.cancel()
            if self._steps:
                self._steps.cancel()

    def visit(self, number: int) -> None:
        """Review one of several."""
        with self._at(Step.REVIEW) as steps:
            steps.visit(number)

    def include(self, number: int, wanted: bool) -> None:
        with self._at(Step.REVIEW) as steps:
            steps.include(number, wanted)

    def retry(self, number: int = 0) -> None:
        with self._at(Step.REVIEW) as steps:
            steps.retry(number)

    def undo_answer(self, answer_id: str) -> None:
        with self._at(Step.REVIEW) as steps:
            steps.undo_answer(answer_id)

    def send(self, digest: str) -> None:
        with self._at(Step.CONSENT) as steps:
            steps.deliver(digest, sending=True)

    def save(self, digest: str) -> None:
        with self._at(Step.CONSENT) as steps:
            steps.deliver(digest, sending=False)

    def send_again(self, number: int = 0, in_place: bool = False) -> None:
        with self._at(Step.SEND) as steps:
            steps.send_again(number, in_place)

    def save_instead(self) -> None:
        with self._at(Step.SEND) as steps:
            steps.save_instead()

    def plan_report(self, topic: Topic, choice: ModelChoice) -> None:
        with self._at(*Step) as steps:
            steps.form.check()
            self.reports.plan(topic, choice)

    def run_report(self, topic: Topic, offer_id: str) -> None:
        """Under the lock, so that a second yes finds the plan used up."""
        with self._at(*Step) as steps:
            steps.form.check()
            self.reports.run(topic, offer_id)

    @property
    def _state_folder(self) -> Path:
        return self._practice.state_folder if self._practice else self._own_state_folder

    @contextmanager
    def _at(self, *allowed: Step) -> Iterator[Steps]:
        with self._lock:
            if not self._steps or self._steps.step not in allowed:
                raise BadInput(*_MOVED)
            yield self._steps

    def _refuse_while_sending(self) -> None:
        if self._steps and self._steps.run.sending.status.running:
            raise Blocked("The donation is on its way.", "Wait for it, or cancel it first.")

    def _end_practice(self) -> None:
        if practice := self._practice:
            self._practice = None
            practice.close()

    def _begin(self, chosen: Sequence[Chosen]) -> None:
        with self._lock:
            if self._steps:
                raise BadInput(*_MOVED)
            practice = self._practice
            relay = Destination(practice.relay, "A throwaway relay on this machine.") if practice else self._relay
            try:
                self._steps = Steps(chosen, relay, self._state_folder, practice=bool(practice), history=self._history)
            except BaseException:
                self.go(Step.CHOOSE)  # which ends a practice run, or the next session would open in it
                raise

    def _leave(self) -> None:
        if steps := self._steps:
            self._steps = None
            self.catalog.untick(steps.sent())
            told = steps.close()
            if not self._practice:
                self._relay = steps.consent.relay
                self.farewell = [*dict.fromkeys(self.farewell + told)]


def _clear_up_after_crashes(state_folder: Path) -> None:
    sweep()
    for bundle in bundles_dir(state_folder).glob("*"):
        sweep(bundle)
    for path in working_copies(state_folder):
        remove(path)

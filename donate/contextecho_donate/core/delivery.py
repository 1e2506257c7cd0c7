"""What follows a yes: a job's bundle is sent, or only saved."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import TypeVar

from contextecho_consent import Bundle, new_bundle_folder
from contextecho_consent.choices import Credit
from contextecho_donate.core.background import Problem
from contextecho_donate.core.job import Job, State
from contextecho_relay_client import Receipt, find_receipt, send_donation
from contextecho_relay_client.donations import check_replaceable
from contextecho_relay_client.errors import AlreadyDonated, RelayBusy, RelayUnreachable
from contextecho_schemas import Blocked, Cancelled, DonateError, Progress

T = TypeVar("T")
R = TypeVar("R")


class NotTried(Blocked):
    """An earlier upload showed that this one would fail too."""


def one_by_one(items: Iterable[T], send: Callable[[T], R]) -> Iterator[tuple[T, R | DonateError | OSError]]:
    """Each with its outcome. One lost upload may be that session's own fault, but two in a row are the line's."""
    stopped, unanswered = "", 0
    for item in items:
        outcome: R | DonateError | OSError
        try:
            outcome = NotTried(f"Not tried. {stopped}") if stopped else send(item)
        except Cancelled:
            raise
        except (DonateError, OSError) as error:
            outcome = error
        unanswered = unanswered + 1 if isinstance(outcome, RelayUnreachable) else 0
        if isinstance(outcome, RelayBusy) or (isinstance(outcome, RelayUnreachable) and unanswered > 1):
            stopped = outcome.cause
        yield item, outcome


class Stage(Enum):
    WAITING = "waiting"
    UNDER_WAY = "under way"
    NOT_TRIED = "not tried"
    STOPPED = "stopped"
    FAILED = "failed"
    SAVED = "saved"
    SENT = "sent"


@dataclass
class Delivery:
    """A yes to one job's very file, under that credit."""

    job: Job
    sha256: str
    credit: Credit
    stage: Stage = Stage.WAITING
    relay: str = ""  # empty if it is only saved
    problem: Problem | None = None
    bundle: Bundle | None = None
    in_the_way: str = ""  # the donation for which the relay refused it, and whose place it can take
    notes: list[str] = field(default_factory=list)  # on the session's other copies, and on an original relay's review
    _saved: bool = False
    _sent: Receipt | None = None

    def carry_out(self, progress: Progress) -> None:
        self.stage, self.problem, self.in_the_way = Stage.UNDER_WAY, None, ""
        bundle, job = self._bundle(), self.job
        if not self.relay:
            self.stage, self._saved = Stage.SAVED, True
            return
        state_folder = job.context.store.state_folder
        try:
            receipt = send_donation(
                bundle, self.relay, progress, replaces=job.replaces, state_folder=state_folder, tell=self.notes.append
            )
        except AlreadyDonated as refusal:
            self.in_the_way = refusal.yours
            if not refusal.yours:
                raise
            remedy = "Nothing was changed. You can send this copy in its place, or wait until the session is longer."
            raise Blocked(refusal.cause, remedy) from refusal
        self.stage, self._sent = Stage.SENT, receipt
        job.enter(State.SENT)

    def _bundle(self) -> Bundle:
        """A retry sends the very same bundle, which a relay knows from a second donation."""
        if (self.job.audited().sha256, self.job.choices.credit or Credit()) != (self.sha256, self.credit):
            raise Blocked("The session has changed since you agreed.", "Nothing was sent. Go back and agree again.")
        if not self.bundle or not self.bundle.folder.is_dir():  # a withdrawal deletes it
            self.bundle = self.job.write_bundle(new_bundle_folder(self.job.context.store.state_folder))
        return self.bundle

    def take_the_place(self) -> None:
        """Of the donation that stood in its way, at the next try."""
        if not self.in_the_way:
            raise Blocked("No donation stands in this one's way.")
        old = find_receipt(self.in_the_way, self.relay, state_folder=self.job.context.store.state_folder)
        check_replaceable(old, named=self.credit.named)
        self.job.replaces = old

    @property
    def of_bundle(self) -> Receipt | None:
        """What became of this very bundle, if it ever left. A check under My donations can bring news of it."""
        folder = self.bundle and str(self.bundle.folder.absolute())
        return next((receipt for receipt in self.job.past.given if receipt.bundle == folder), None)

    @property
    def receipt(self) -> Receipt | None:
        """As it is now."""
        if sent := self._sent:
            return next((receipt for receipt in self.job.past.given if receipt.path == sent.path), sent)
        return found if (found := self.of_bundle) and found.is_open and not found.in_doubt else None

    @property
    def withdrawn(self) -> bool:
        return bool((found := self.of_bundle) and not found.is_open)

    @property
    def saved_in(self) -> str:
        return str(self.bundle.folder) if self.bundle and self._saved else ""

    def close(self, *, superseded: bool = False) -> None:
        """After a failed upload the bundle stays, ready for `submit`. So does one that may have arrived."""
        self._saved |= self.stage is Stage.FAILED and not superseded and not self.of_bundle
        if self.bundle and not self._saved and not ((found := self.of_bundle) and found.is_open):
            shutil.rmtree(self.bundle.folder, ignore_errors=True)

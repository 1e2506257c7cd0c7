"""Takes the checkouts of several sessions through their uploads, one after another."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from contextecho_donate.flow.checkout import Checkout
from contextecho_donate.flow.jobs import Job
from contextecho_relay_client.pacing import Pacing
from contextecho_schemas import Cancelled, Progress


class Dispatch:
    def __init__(self) -> None:
        self.job: Job[None] = Job()
        self.waiting: list[Checkout] = []
        self.held_back: dict[Checkout, str] = {}  # why each was not tried

    def start(self, verb: str, checkouts: Sequence[Checkout], act: Callable[[Checkout], None]) -> None:
        """Does nothing while an earlier series runs. `act` starts a checkout's own job."""
        if checkouts and not self.job.status.running:
            self.waiting = list(checkouts)
            self.job.start(verb, partial(self._run, verb, act))

    def _run(self, verb: str, act: Callable[[Checkout], None], progress: Progress) -> None:
        pacing, total = Pacing(), len(self.waiting)
        try:
            while self.waiting and not pacing.stopped:
                done, checkout = total - len(self.waiting), self.waiting[0]
                report = partial(progress, f"{verb} {done + 1} of {total}", done, total)
                report()
                self.held_back.pop(checkout, None)
                self._see_through(checkout, act, report)
                pacing.note(checkout.job.error)
        finally:
            self.held_back |= dict.fromkeys(self.waiting, pacing.stopped or "The sending was stopped before its turn.")
            self.waiting = []

    def _see_through(self, checkout: Checkout, act: Callable[[Checkout], None], report: Callable[[], None]) -> None:
        try:
            act(checkout)
            while checkout.job.status.running:
                report()
                checkout.job.wait(0.1)
        except Cancelled:
            checkout.job.cancel()
            checkout.job.wait()
            raise
        finally:
            self.waiting = self.waiting[1:]

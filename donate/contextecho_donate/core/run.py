"""A list of jobs that go through the steps together. One session is a run of one."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path
from typing import TypeVar

from contextecho_consent.choices import Change, Credit, Store
from contextecho_discovery import Session
from contextecho_donate.core.background import Problem, Task
from contextecho_donate.core.delivery import Delivery, NotTried, Stage, one_by_one
from contextecho_donate.core.job import Context, Job, State
from contextecho_donate.core.limits import Limits
from contextecho_donate.core.past import receipts_by_session
from contextecho_donate.core.remembering import Request
from contextecho_redaction import Audited, History, Options
from contextecho_redaction.records.workers import Pool, workers_for
from contextecho_relay_client import Receipt
from contextecho_schemas import Blocked, Cancelled, Progress
from contextecho_schemas.scratch import scratch_folder
from contextecho_schemas.text import counted

T = TypeVar("T")

CHECKED = (State.PASSED, State.BLOCKED)


class Run:
    """Threads lead the jobs and one pool of processes takes their chunks, so a large session uses every core too."""

    def __init__(
        self, size: int, request: Request | None = None, state_folder: Path | None = None, *, history: bool = True
    ) -> None:
        """`size` is the bytes of the sessions that will be added."""
        store = Store(state_folder)
        self._history = History()
        machine = Options(
            history=self._history if (request.history if request else history) else None
        ).on_this_machine()
        receipts = receipts_by_session(store.state_folder)
        self.context = Context(store, receipts, machine, request, self._started_pool)
        self.jobs: list[Job] = []
        self.deliveries: dict[Job, Delivery] = {}  # of those to which the donor last said yes, or that were sent
        self.sending: Task[None] = Task()
        self._count, self._numbers = workers_for(size, request.workers if request else None), count(1)
        self._lock, self._stack = threading.RLock(), ExitStack()
        self._folder = self._stack.enter_context(scratch_folder())
        self._pool: Pool | None = None
        self._threads, self._first_thread = ThreadPoolExecutor(self._count), ThreadPoolExecutor(1)

    def add(self, session: Path | Session, replaces: Receipt | None = None, sent_copy: Path | None = None) -> Job:
        path, limits = (session.path, Limits(session)) if isinstance(session, Session) else (session, Limits())
        job = Job(path, self.context, self._folder / str(next(self._numbers)), replaces, sent_copy, limits)
        self.jobs.append(job)
        self._history.include(path)
        return job

    def _started_pool(self) -> Pool:
        with self._lock:
            self._pool = self._pool or self._stack.enter_context(Pool(self._count))
            return self._pool

    def each(self, work: Callable[[Job, Progress], T], progress: Progress) -> list[T | Exception]:
        """For a command: hand each job to `work`, and let it go. One that fails stops no other."""
        stopped = threading.Event()

        def go_on(*_: object) -> None:
            if stopped.is_set():
                raise Cancelled

        def one(job: Job, progress: Progress = go_on) -> T | Exception:
            try:
                go_on()
                return work(job, progress)
            except Exception as error:
                return error.with_traceback(None)  # whose frames hold every private value
            finally:
                job.close()

        if len(self.jobs) == 1:
            return [one(self.jobs[0], progress)]
        try:
            futures = [self._threads.submit(one, job) for job in self.jobs]
            for done, future in enumerate(futures):
                while not future.done():
                    progress(f"Redacting {counted(len(futures), 'session')}", done, len(futures))
                    wait([future], 0.2)
        finally:
            stopped.set()
        return [future.result() for future in futures]

    @property
    def unsent_jobs(self) -> list[Job]:
        return [job for job in self.jobs if not (job in self.deliveries and self.deliveries[job].receipt)]

    @property
    def editable(self) -> list[Job]:
        """Those that the form is for. Some may be left out, as they can come back."""
        return [job for job in self.unsent_jobs if job.is_open] or [job for job in self.jobs if job.is_open]

    @property
    def active(self) -> list[Job]:
        """Those that are still to be sent."""
        return [job for job in self.jobs if job.is_open and job.state not in (State.LEFT_OUT, State.SENT)]

    @property
    def checking(self) -> bool:
        return any(job.state in (State.UNCHECKED, State.CHECKING) for job in self.active)

    @property
    def passed(self) -> list[Job]:
        return [job for job in self.active if job.state is State.PASSED]

    def shared_changes(self) -> dict[Change, Job]:
        """Those that reach beyond one session, oldest first, each with the job whose history has it."""
        found = {
            change: job
            for job in self.jobs
            for change in (job.levels.entry.history if job.is_open else ())
            if any(edit.key != job.levels.key for edit in change.edits)
        }
        return {change: found[change] for change in sorted(found, key=lambda change: change.id)}

    def check(self, only: Job | None = None, *, describe: bool = False, again: bool = False) -> None:
        """Bring the results in line with the choices, in the background. `again` also takes those that had failed."""
        due = (State.UNCHECKED, State.STOPPED, State.FAILED) if again else (State.UNCHECKED,)
        with self._lock:
            for job in (job for job in self.active if only in (None, job)):
                undescribed = describe and job.state is State.PASSED and not job.is_described
                if job.state in due or undescribed:
                    self.start(job, describe=describe, first=job is only)

    def start(self, job: Job, *, describe: bool = False, first: bool = True) -> None:
        """With `first`, it waits for no other."""
        job.enter(State.CHECKING)
        (self._first_thread if first else self._threads).submit(job.check, describe=describe)

    def stop_checking(self) -> None:
        for job in self.active:
            job.stop(job.recipe)

    def audited(self, job: Job, progress: Progress) -> Audited:
        """Waits for the checks, and starts them if they are due."""
        with self._lock:
            if job.state in (State.UNCHECKED, State.STOPPED):
                self.start(job)
        while (status := job.status).running:
            progress(status.stage, status.done, status.total)
            job.wait(0.1)
        if status.problem:
            raise Blocked(status.problem.cause, status.problem.remedy)
        return job.audited()

    def agree(self, jobs: Iterable[Job]) -> list[Delivery]:
        """A yes to these as they now stand, and to no other."""
        earlier = {job: old for job, old in self.deliveries.items() if job.state is not State.SENT}
        self.deliveries = {job: old for job, old in self.deliveries.items() if job not in earlier}
        for job in jobs:
            yes = job.audited().sha256, job.choices.credit or Credit()
            same = job in earlier and yes == (earlier[job].sha256, earlier[job].credit)
            self.deliveries[job] = earlier.pop(job) if same else Delivery(job, *yes)
        for old in earlier.values():
            old.close(superseded=True)
        return self.unsent

    @property
    def unsent(self) -> list[Delivery]:
        return [delivery for delivery in self.deliveries.values() if not delivery.receipt]

    def deliver(self, deliveries: Sequence[Delivery], relay: str) -> None:
        """One after another, in the background. With no relay they are only saved.

        A replacement goes to where the donation is that it replaces.
        """
        with self._lock:
            if deliveries and not self.sending.status.running:
                for delivery in deliveries:
                    delivery.stage, delivery.problem, old = Stage.WAITING, None, delivery.job.replaces
                    delivery.relay = old.destination if relay and old else relay
                self.sending.start("Preparing the three files", partial(self._deliver, deliveries))

    def _deliver(self, deliveries: Sequence[Delivery], progress: Progress) -> None:
        def carry_out(delivery: Delivery) -> None:
            done, verb = deliveries.index(delivery), "Sending" if delivery.relay else "Saving"
            counting = partial(progress, f"{verb} {done + 1} of {len(deliveries)}", done, len(deliveries))
            counting()
            delivery.carry_out(progress if len(self.jobs) == 1 else lambda *_: counting())

        try:
            for delivery, outcome in one_by_one(deliveries, carry_out):
                if outcome:
                    delivery.problem = Problem.of(outcome)
                    delivery.stage = Stage.NOT_TRIED if isinstance(outcome, NotTried) else Stage.FAILED
        finally:
            for delivery in deliveries:
                ended = {Stage.WAITING: Stage.NOT_TRIED, Stage.UNDER_WAY: Stage.STOPPED}
                delivery.stage = ended.get(delivery.stage, delivery.stage)

    def close(self) -> None:
        self.sending.cancel()
        self.sending.wait(5)
        for job in self.jobs:  # all at first, or each would start as the one before it ends
            job.stop()
        for threads in (self._threads, self._first_thread):
            threads.shutdown(cancel_futures=True)
        for delivery in self.deliveries.values():
            delivery.close()
        for job in self.jobs:
            job.close()
        self._stack.close()

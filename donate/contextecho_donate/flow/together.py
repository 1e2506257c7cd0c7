"""One piece of work on each of several sessions, in one pool of worker processes."""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from contextecho_discovery import Session
from contextecho_donate.flow.jobs import Problem
from contextecho_redaction.pipeline.workers import Pool, workers_for
from contextecho_schemas import Cancelled, Progress
from contextecho_schemas.text import counted

T = TypeVar("T")


def for_each(
    sessions: Sequence[Session],
    work: Callable[[Session, Progress, Pool], T],
    progress: Progress,
    workers: int | None = None,
) -> list[T | Problem]:
    """The results, in order. One that fails stops no other. After an interrupt, each cleans up before this returns.

    Threads lead the sessions and the processes take their chunks, so a large one uses every core too, and the name
    model is loaded once.
    """
    total = sum(session.bytes for session in sessions)
    count, stage = workers or workers_for(total), f"Redacting {counted(len(sessions), 'session')}"
    stopped = threading.Event()

    def go_on(*_: object) -> None:
        if stopped.is_set():
            raise Cancelled

    def one(session: Session) -> T | Problem:
        try:
            go_on()
            return work(session, go_on, pool)
        except Exception as error:
            return Problem.of(error)

    with Pool(count) as pool, ThreadPoolExecutor(count) as threads:
        try:
            futures = {threads.submit(one, session): session.bytes for session in sessions}
            waiting = set(futures)
            while waiting:
                progress(stage, total - sum(futures[future] for future in waiting), total)
                waiting = wait(waiting, 0.2).not_done
        finally:
            stopped.set()
    return [future.result() for future in futures]

"""Waiting for a relay in a way that Cancel and Ctrl-C end at once."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from contextecho_schemas import Cancelled, Progress

T = TypeVar("T")
_GLANCE = 0.1


class Waiting:
    """A request runs in a thread, while the caller's progress callback is repeated and so has its chance to stop it.

    The thread is then left behind. Once `lock` has been free after that, it sends nothing more and never calls back.
    """

    def __init__(self, progress: Progress | None) -> None:
        self.lock = threading.RLock()
        self._progress = progress
        self._latest = ("", 0, 0)
        self._stopped = False

    def report(self, stage: str, done: int, total: int) -> None:
        with self.lock:
            if self._stopped:
                raise Cancelled
            self._latest = stage, done, total
            if self._progress:
                self._progress(stage, done, total)

    def until(self, stage: str, request: Callable[[], T]) -> T:
        answer: Future[T] = Future()

        def run() -> None:
            try:
                answer.set_result(request())
            except BaseException as error:
                answer.set_exception(error)

        try:
            self.report(stage, 0, 0)
            threading.Thread(target=run, daemon=True).start()
            while not wait([answer], _GLANCE).done:
                with self.lock:
                    self.report(*self._latest)
        except BaseException:
            with self.lock:
                self._stopped = True
            raise
        return answer.result()

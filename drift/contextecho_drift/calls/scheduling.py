"""Runs work on a few threads, in an order that lets providers cache what requests share."""

from __future__ import annotations

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence

GRACE_SECONDS = 10.0
"""How long an interrupted run waits for replies that are already paid for."""


class _Queue:
    """Hands out the items group by group. A group's first item goes alone, to fill the cache for the others."""

    def __init__(self, groups: Sequence[str]) -> None:
        self._groups = groups
        self._waiting: dict[str, deque[int]] = {}
        for item, group in enumerate(groups):
            self._waiting.setdefault(group, deque()).append(item)
        self._warm: dict[str, bool] = {}
        self._changed = threading.Condition()
        self.done = 0

    def take(self, stopping: threading.Event) -> int | None:
        with self._changed:
            while self._waiting and not stopping.is_set():
                for group, items in self._waiting.items():
                    if self._warm.get(group, True):
                        self._warm.setdefault(group, False)
                        item = items.popleft()
                        if not items:
                            del self._waiting[group]
                        return item
                self._changed.wait(0.2)
            return None

    def finish(self, item: int) -> None:
        with self._changed:
            self._warm[self._groups[item]] = True
            self.done += 1
            self._changed.notify_all()


def run_grouped(
    groups: Sequence[str],
    work: Callable[[int], None],
    threads: int,
    stopping: threading.Event,
    report: Callable[[int], None],
) -> None:
    """Call `work(n)` for each item, whose group is `groups[n]`. `report` runs on the calling thread and may raise."""
    queue = _Queue(groups)
    errors: list[Exception] = []

    def serve() -> None:
        try:
            while (item := queue.take(stopping)) is not None:
                work(item)
                queue.finish(item)
        except Exception as error:
            errors.append(error)
            stopping.set()

    report(0)
    workers = [threading.Thread(target=serve, daemon=True) for _ in range(min(threads, len(groups)))]
    try:
        for worker in workers:
            worker.start()
        for worker in workers:
            while worker.is_alive():
                worker.join(0.1)
                report(queue.done)
    except BaseException:
        stopping.set()
        deadline = time.monotonic() + GRACE_SECONDS
        while any(worker.is_alive() for worker in workers) and time.monotonic() < deadline:
            time.sleep(0.02)
        raise
    if errors:
        raise errors[0]

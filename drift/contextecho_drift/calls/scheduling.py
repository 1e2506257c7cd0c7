"""Runs work on a few threads, in an order that lets providers cache what requests share."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Sequence


class _Queue:
    """Hands out the items group by group. A group's first item goes alone, to fill the cache for the others."""

    def __init__(self, groups: Sequence[str]) -> None:
        self._groups = groups
        self._waiting: dict[str, deque[int]] = {}
        for item, group in enumerate(groups):
            self._waiting.setdefault(group, deque()).append(item)
        self._warm: dict[str, bool] = {}
        self._changed = threading.Condition()
        self.done = self.busy = 0

    def take(self, stopping: threading.Event) -> int | None:
        with self._changed:
            while self._waiting and not stopping.is_set():
                for group, items in self._waiting.items():
                    if self._warm.get(group, True):
                        self._warm.setdefault(group, False)
                        item = items.popleft()
                        if not items:
                            del self._waiting[group]
                        self.busy += 1
                        return item
                self._changed.wait(0.2)
            return None

    def finish(self, item: int) -> None:
        with self._changed:
            self._warm[self._groups[item]] = True
            self.done += 1
            self.busy -= 1
            self._changed.notify_all()

    def wait(self) -> None:
        with self._changed:
            self._changed.wait(0.1)


def run_grouped(
    groups: Sequence[str],
    work: Callable[[int], None],
    threads: int,
    stopping: threading.Event,
    report: Callable[[int], None],
    on_stop: Callable[[], None],
    given_up: Callable[[], bool],
) -> None:
    """Call `work(n)` for each item, whose group is `groups[n]`. `report` runs on the calling thread and may raise.

    Work that has begun is paid for, so after `on_stop` it is waited for, until a second Ctrl-C or `given_up`.
    """
    queue = _Queue(groups)
    errors: list[Exception] = []

    def serve() -> None:
        while (item := queue.take(stopping)) is not None:
            try:
                work(item)
            except Exception as error:
                errors.append(error)
                stopping.set()
            finally:
                queue.finish(item)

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
        on_stop()
        while queue.busy and not given_up():  # not `join`: a Ctrl-C during one leaves a live thread marked as ended
            queue.wait()
        raise
    if errors:
        raise errors[0]

"""Where the relay does slow work, so that the event loop never waits for it."""

from __future__ import annotations

import asyncio
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from typing import Any, TypeVar

from contextecho_relay_server.errors import Refused

T = TypeVar("T")


def follow_parent(then: Callable[[], object]) -> None:
    """Call `then` when the process that spawned this one dies, so that a killed relay leaves no worker behind."""
    if parent := multiprocessing.parent_process():

        def wait() -> None:
            parent.join()
            then()

        threading.Thread(target=wait, daemon=True).start()


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the relay, which lets running audits finish
    follow_parent(lambda: os._exit(1))
    if hasattr(os, "nice"):
        os.nice(5)


class AuditPool:
    def __init__(self, processes: int) -> None:
        self._processes = processes
        self._pool = self._new_pool()

    def _new_pool(self) -> Executor:
        if not self._processes:
            return ThreadPoolExecutor(1)
        return ProcessPoolExecutor(self._processes, multiprocessing.get_context("spawn"), _start_worker)

    async def run(self, work: Callable[..., T], *args: Any) -> T:
        pool = self._pool
        try:
            return await asyncio.wrap_future(pool.submit(work, *args))
        except BrokenExecutor:
            if pool is self._pool:
                self._pool = self._new_pool()
            raise Refused(503, "The relay's audit was interrupted.", "Nothing was stored. Try again.") from None

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

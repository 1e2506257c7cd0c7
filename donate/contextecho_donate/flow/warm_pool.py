"""Keeps a large session's workers between edits: fresh ones take longer to start than an edit takes to check."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from contextecho_redaction.pipeline.workers import Pool
from contextecho_schemas import Cancelled

IDLE_SECONDS = 300


@dataclass(frozen=True)
class _Idle:
    pool: Pool
    owner: object
    timer: threading.Timer


_idle: _Idle | None = None
"""Only the latest owner's, so that a batch of large sessions does not fill the memory."""
_lock = threading.RLock()


@contextmanager
def warm_pool(owner: object, count: int) -> Iterator[Pool]:
    pool = _take(owner) or Pool(count)
    keep = False
    try:
        yield pool
        keep = True
    except Cancelled:  # by a newer edit, as a rule
        keep = True
        raise
    finally:
        if keep and not pool.in_this_process:
            _keep(pool, owner)
        else:
            pool.close()


def release(owner: object) -> None:
    if pool := _take(owner):
        pool.close()


def _take(owner: object) -> Pool | None:
    global _idle
    with _lock:
        if not _idle or _idle.owner is not owner:
            return None
        taken, _idle = _idle, None
    taken.timer.cancel()
    return taken.pool


def _keep(pool: Pool, owner: object) -> None:
    global _idle
    with _lock:
        if _idle:
            release(_idle.owner)
        _idle = _Idle(pool, owner, threading.Timer(IDLE_SECONDS, release, [owner]))
        _idle.timer.daemon = True
        _idle.timer.start()

"""Runs a job over chunks, in order, on every core.

Workers are fresh interpreters on a pipe. multiprocessing's spawn would import the caller's main script again in each.
"""

from __future__ import annotations

import json
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from contextecho_discovery import Source
from contextecho_discovery.agents.base import Adapter
from contextecho_redaction.rules.base import Rule
from contextecho_schemas import Blocked

Task = TypeVar("Task")
Result = TypeVar("Result")

WORTH_IT_BYTES = 12_000_000
"""Below this, starting workers takes longer than they save."""

_START = (
    "import gc, json, sys; gc.set_threshold(100_000);"  # records hold no cycles, so collecting is wasted time
    f"sys.path[:] = json.loads(sys.argv[1]); from {__name__} import serve; serve()"
)


def worker_count(source: Source, asked: int | None, rules: tuple[Rule, ...]) -> int:
    if any(rule.accept or rule.unless or rule.where or rule.weigh or rule.refine for rule in rules) or not _is_packaged(
        source.agent
    ):
        return 1  # a caller's code may not be importable elsewhere
    return workers_for(source.size, asked)


def workers_for(size: int, asked: int | None = None) -> int:
    if asked:
        return max(1, asked)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, 16, 2 * size // WORTH_IT_BYTES))


def _is_packaged(agent: Adapter) -> bool:
    return type(agent).__module__.startswith("contextecho_")


class _Worker:
    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-I", "-c", _START, json.dumps(sys.path)], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.job: bytes | None = None
        if sys.platform == "linux":  # with the usual 64 kB, a worker waits for its chunk in many small steps
            import fcntl

            for pipe in filter(None, (self.process.stdin, self.process.stdout)):
                with suppress(OSError):
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)

    def run(self, job: bytes, task: object) -> Any:
        assert self.process.stdin and self.process.stdout
        try:
            pickle.dump((None if job is self.job else job, task), self.process.stdin, pickle.HIGHEST_PROTOCOL)
            self.process.stdin.flush()
            self.job = job
            result, error = pickle.load(self.process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError) as lost:
            self.process.kill()
            self.close()
            raise Blocked("A worker process stopped, most likely for lack of memory.", "Free some and retry.") from lost
        if error:
            raise error
        return result

    def close(self) -> None:
        self.process.wait()
        for pipe in (self.process.stdin, self.process.stdout):
            with suppress(OSError):
                assert pipe
                pipe.close()


class Pool:
    """With one worker, everything runs in the caller's process. Several threads can share it."""

    def __init__(self, count: int) -> None:
        self._workers = [_Worker() for _ in range(count)] if count > 1 else []
        self.in_this_process = not self._workers
        self._threads, self._idle = ThreadPoolExecutor(count), SimpleQueue[int]()
        for place in range(len(self._workers)):
            self._idle.put(place)
        self._lock, self._closed = threading.Lock(), False

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for worker in self._workers:
            worker.process.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.close()

    def map(self, job: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        if self.in_this_process:
            yield from map(job, tasks)
            return
        packed = pickle.dumps(job, pickle.HIGHEST_PROTOCOL)
        pending: deque[Future[Result]] = deque()
        for task in tasks:
            pending.append(self._threads.submit(self._run, packed, task))
            if len(pending) > 2 * len(self._workers):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def _run(self, job: bytes, task: object) -> Any:
        place = self._idle.get()
        try:
            with self._lock:
                if self._workers[place].process.poll() is not None and not self._closed:  # the next job need not fail
                    self._workers[place].close()
                    self._workers[place] = _Worker()
            return self._workers[place].run(job, task)
        finally:
            self._idle.put(place)


def serve() -> None:
    """A worker's life. It ends when its parent closes the pipe or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library that prints must not write into the answers
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            packed, task = pickle.load(sys.stdin.buffer)
            answer: tuple[object, Exception | None]
            try:
                if packed:
                    job = pickle.loads(packed)
                answer = (job(task), None)
            except Exception as error:
                answer = (None, error)
            pickle.dump(answer, answers, pickle.HIGHEST_PROTOCOL)
            answers.flush()
    os._exit(0)

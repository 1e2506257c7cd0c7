"""Work in the background, for a screen that looks in now and then."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from contextecho_schemas import Cancelled, DonateError, Progress
from contextecho_schemas.errors import explain_os_error
from contextecho_schemas.text import printable

T = TypeVar("T")


@dataclass(frozen=True)
class Problem:
    cause: str
    remedy: str

    @property
    def in_words(self) -> str:
        return f"{self.cause} {self.remedy}".strip()

    @classmethod
    def of(cls, error: Exception) -> Problem:
        if isinstance(error, OSError):
            error = explain_os_error(error)
        if isinstance(error, DonateError):
            return cls(printable(error.cause), printable(error.remedy))
        # Its message could quote the transcript.
        return cls(f"The program hit an unexpected {type(error).__name__}.", "Your choices are saved. Try again.")


@dataclass(frozen=True)
class Status:
    running: bool = False
    stage: str = ""
    done: int = 0
    total: int = 0
    problem: Problem | None = None


class Task(Generic[T]):
    """Runs one piece of work at a time. Cancelling takes effect at the work's next report of progress."""

    def __init__(self) -> None:
        self.status = Status()
        self.result: T | None = None
        self.error: Exception | None = None  # behind the status's problem
        self._cancelled = False
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()

    def start(self, stage: str, work: Callable[[Progress], T]) -> None:
        """Does nothing while earlier work is running, whichever thread started that."""
        with self._lock:
            if self.status.running:
                return
            self.result, self._cancelled, self.status = None, False, Status(True, stage)
            self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
            self._thread.start()

    def cancel(self) -> None:
        self._cancelled = True

    def wait(self, seconds: float | None = None) -> None:
        with self._lock:
            thread = self._thread
        if thread:
            thread.join(seconds)

    def _progress(self, stage: str, done: int, total: int) -> None:
        if self._cancelled:
            raise Cancelled
        self.status = replace(self.status, stage=printable(stage), done=done, total=total)

    def _run(self, work: Callable[[Progress], T]) -> None:
        self.error = None
        try:
            self.result = work(self._progress)
        except Cancelled:
            pass
        except Exception as error:
            self.error = error
        self.status = Status(problem=Problem.of(self.error) if self.error else None)

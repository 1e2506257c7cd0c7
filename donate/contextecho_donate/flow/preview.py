"""Exactly what would be sent, worked out in the background while the donor is at the consent step."""

from __future__ import annotations

import json
import threading
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from contextecho_consent import MANIFEST_FILE, SESSION_FILE, preview_bundle
from contextecho_consent.kept import Credit as Credit
from contextecho_donate.flow.jobs import Job, Problem
from contextecho_donate.flow.review import Review
from contextecho_schemas import Cancelled, DonateError, Progress
from contextecho_schemas.text import human_size, printable


@dataclass(frozen=True)
class SentFile:
    name: str
    size: str
    about: str
    text: str = ""  # of the two small ones


@dataclass(frozen=True)
class _Described:
    sha256: str
    files: tuple[SentFile, ...]
    manifest: dict[str, Any]


class Preview:
    """Starts again whenever the credit or the review changes, and never because it was looked at."""

    def __init__(self, review: Review, lineage: Path) -> None:
        self._review, self._lineage = review, lineage
        self._credit: Credit | None = None
        self._job: Job[_Described] = Job()
        self._lock = threading.Lock()
        review.on_change = self._restart

    def start(self, credit: Credit) -> None:
        self._credit = credit
        self._restart()

    def stop(self) -> None:
        with self._lock:
            self._credit = None
            self._job.cancel()

    def close(self) -> None:
        self.stop()
        self._job.wait(5)

    @property
    def problem(self) -> Problem | None:
        return self._job.status.problem

    @property
    def files(self) -> tuple[SentFile, ...]:
        """Empty unless they describe the file as it is now."""
        described, review = self._job.result, self._review.view()
        return (
            described.files if self._credit and described and review.ready and review.sha256 == described.sha256 else ()
        )

    @property
    def manifest(self) -> dict[str, Any]:
        """Empty until it is worked out."""
        return described.manifest if self._credit and (described := self._job.result) else {}

    def _restart(self) -> None:
        with self._lock:
            if credit := self._credit:
                earlier, self._job = self._job, Job()
                earlier.cancel()
                self._job.start("", partial(self._describe, credit, earlier))

    def _describe(self, credit: Credit, earlier: Job[_Described], progress: Progress) -> _Described:
        earlier.wait()
        review = self._review
        while review.status.running:
            progress("", 0, 0)
            review.wait(0.1)
        progress("", 0, 0)
        try:
            audited = review.audited()
        except DonateError:  # the review's own view says why
            raise Cancelled from None
        with review.turn.taken(partial(progress, "", 0, 0)):
            texts = preview_bundle(
                audited,
                self._lineage,
                review.options,
                credit.identity,
                not credit.public,
                state_folder=review.state_folder,
            )
        about = ("Agent, model, counts and credit", "These conditions and your yes")
        small = (
            SentFile(name, human_size(len(text.encode())), what, printable(text))
            for (name, text), what in zip(texts.items(), about, strict=True)
        )
        session = SentFile(SESSION_FILE, human_size(audited.size), "The session as you reviewed it")
        return _Described(audited.sha256, (session, *small), json.loads(texts[MANIFEST_FILE]))

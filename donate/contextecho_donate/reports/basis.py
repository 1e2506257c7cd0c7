"""Ties a plan, a run or a report to the redacted text that it came from."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from contextecho_donate.core.result import Recipe
from contextecho_donate.reports.subject import Subject
from contextecho_redaction import Audited
from contextecho_schemas import Cancelled, DonateError, Identity, Progress, Tier

if TYPE_CHECKING:
    from contextecho_drift.memory.remembered import Remembered


@dataclass(frozen=True)
class Fingerprint:
    """Of the first `messages` of the conversation or, with none, of the memory files less those in `skip`."""

    digest: str
    messages: int = 0
    skip: Sequence[str] = ()

    @classmethod
    def of_session(cls, session: Audited, progress: Progress, messages: int = 0) -> Fingerprint:
        from contextecho_drift.session.conversation import Conversation

        conversation = Conversation(session, progress)
        messages = messages or len(conversation.messages)
        return cls(conversation.digest(messages), messages)

    @classmethod
    def of_memories(cls, remembered: Remembered, skip: Sequence[str]) -> Fingerprint:
        texts = "\0".join(memory.sent for memory in remembered.memories)
        return cls(hashlib.sha256(texts.encode()).hexdigest(), skip=skip)

    def again(self, subject: Subject, progress: Progress) -> Fingerprint:
        """As the donor's present choices make it."""
        from contextecho_drift.memory.remembered import read_memories

        if self.messages:
            return self.of_session(subject.audited(progress), progress, self.messages)
        return self.of_memories(read_memories(subject.job.options, progress, skip=self.skip), self.skip)


class Basis:
    """`recipe` is the donor's choices, read before the text was. It is None for a report of an earlier wizard."""

    def __init__(self, subject: Subject, recipe: Recipe | None, fingerprint: Fingerprint) -> None:
        self.fingerprint = fingerprint
        self.void = False
        self._subject, self._job, self._checked = subject, subject.job, recipe
        self._lock = threading.Lock()

    @property
    def settled(self) -> bool:
        """Whether `void` takes the donor's latest change into account."""
        return self.void or self._checked == self._job.recipe or (self.inherited and not _takes_out(self._job.recipe))

    @property
    def inherited(self) -> bool:
        """Such a report stands unchecked while the donor takes nothing out, as it can then hold nothing unwanted."""
        return self._checked is None

    def holds(self, progress: Progress) -> bool:
        """Waits for the checks to catch up. A change that leaves this text as it was, such as a credit, is no harm."""
        with self._lock:
            while not self.settled:
                recipe = self._job.recipe
                try:
                    self.void = self.fingerprint.again(self._subject, progress).digest != self.fingerprint.digest
                except Cancelled:
                    raise
                except (DonateError, OSError):  # a newer change may have taken the file away; then look again
                    self.void = recipe == self._job.recipe
                self._checked = recipe
        return not self.void


def _takes_out(recipe: Recipe) -> bool:
    options = recipe.options
    plain = options.tier is Tier.FULL_REDACTED and options.identity == Identity() and not options.terms
    return not plain or any((recipe.drops, recipe.origins, recipe.cuts))

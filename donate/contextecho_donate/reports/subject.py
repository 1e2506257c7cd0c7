"""The copy of a session that a wizard's reports are made from."""

from __future__ import annotations

import threading
from contextlib import ExitStack
from dataclasses import replace

from contextecho_donate.core.job import Job
from contextecho_donate.core.result import Redactor, Result
from contextecho_donate.core.run import Run
from contextecho_redaction import Audited
from contextecho_schemas import Progress, Scope
from contextecho_schemas.scratch import scratch_folder

_WIDER = (
    "Unlike your donation, it holds code, paths and the start of each tool call, redacted, which Review does not show."
)


class Subject:
    """The donation, unless that is in `prose`. A report is the donor's own, so it then reads the conversation."""

    def __init__(self, run: Run, job: Job) -> None:
        self.job, self._run = job, run
        self._lock, self._stack = threading.Lock(), ExitStack()
        self._redactor: Redactor | None = None
        self._wider: Result | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        """For a donor who is about to send some of it to a model."""
        return (_WIDER,) * bool(self._wider_scope()) + self.job.checked.notes

    def _wider_scope(self) -> Scope | None:
        """As far as the policy allows, since a model may be sent it."""
        recipe = self.job.checked.recipe
        scope = Scope.narrowest([Scope.CONVERSATION, recipe.policy.widest])
        return scope if recipe.options.scope is Scope.PROSE and scope is not Scope.PROSE else None

    def audited(self, progress: Progress) -> Audited:
        """With all of the donor's present choices. Waits for the checks."""
        donation, result = self._run.audited(self.job, progress), self.job.checked
        if not (scope := self._wider_scope()):
            return donation
        recipe = replace(result.recipe, options=replace(result.recipe.options, scope=scope))
        with self._lock:
            if not self._wider or self._wider.recipe != recipe:
                self._redactor = self._redactor or Redactor(self._stack.enter_context(scratch_folder()), result.records)
                self._wider = self._redactor.redact(recipe, progress, self._run.context.pool())
                self._wider.close()
                self._redactor.tidy(self._wider)
            return self._wider.report.audited()

    def close(self) -> None:
        self._stack.close()

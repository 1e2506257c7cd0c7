"""Copies that were sent before the donor took out something that they hold."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from contextecho_donate.core.background import Task
from contextecho_donate.core.run import Run
from contextecho_relay_client import Receipt
from contextecho_relay_client.donations import is_outdated
from contextecho_schemas import Progress
from contextecho_schemas.text import counted, with_and


@dataclass(frozen=True)
class OutdatedView:
    note: str = ""
    offer: str = ""  # the button's text, if any can be replaced
    looking: bool = False


class Outdated:
    """It looks again in the background whenever the terms, the answers or the receipts have changed."""

    def __init__(self, run: Run) -> None:
        self._run, self._task = run, Task[None]()
        self._looked_at: object = None
        self._found: list[Receipt] = []

    @property
    def copies(self) -> list[Receipt]:
        """Less those of a session that is about to be sent again."""
        covered = {copy.path for job in self._run.active for copy in (*job.past.given, *filter(None, [job.replaces]))}
        return [copy for copy in self._found if copy.path not in covered] if self._found else []

    def view(self) -> OutdatedView:
        receipts = self._run.context.receipts.get()
        now = (
            receipts,
            {(job.choices.terms, job.choices.harmless, job.levels.own_code) for job in self._run.jobs if job.is_open},
        )
        if now != self._looked_at and not self._task.status.running and not self._run.sending.status.running:
            self._looked_at = now
            self._task.start("", partial(self._look, [one for same in receipts.values() for one in same]))
        looking = self._task.status.running
        if not (copies := self.copies):
            return OutdatedView(looking=looking)
        named = with_and([*(copy.handle for copy in copies[:3]), *[f"{len(copies) - 3} more"] * bool(copies[3:])])
        note = f"What you have since taken out is still in {counted(len(copies), 'donation')}: {named}."
        replaceable = sum(copy.replaceable for copy in copies)
        note += " See “My donations”." * (replaceable < len(copies))
        return OutdatedView(note, (replaceable and f"Replace {'them' if replaceable > 1 else 'it'}") or "", looking)

    def close(self) -> None:
        self._task.cancel()

    def _look(self, receipts: list[Receipt], progress: Progress) -> None:
        found = []
        for receipt in receipts:
            progress("", 0, 0)
            found += [receipt] * is_outdated(receipt)
        self._found = found

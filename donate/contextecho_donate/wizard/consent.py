"""The Consent step's form. Its ticks stand only for what the page showed that they were made on."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from contextecho_consent import STATEMENTS
from contextecho_consent.choices import DONOR, Choices, Credit, Entry
from contextecho_consent.conditions import tidy_identity
from contextecho_discovery import Session
from contextecho_donate.core.delivery import Delivery
from contextecho_donate.core.job import Job
from contextecho_donate.core.returning import Given
from contextecho_donate.core.run import Run
from contextecho_donate.views.consent import (
    ALL_FOUR,
    BOXES,
    LOOSER,
    ConsentView,
    Destination,
    consent_view,
    credit_of,
    looser_choices,
)
from contextecho_relay_client import relay_address
from contextecho_relay_client.donations import check_replaceable
from contextecho_schemas import BadInput, Blocked


class ConsentForm:
    """`editor` names a page. A change that another page or program makes voids the ticks."""

    def __init__(self, run: Run, sessions: Mapping[Job, Session], relay: Destination) -> None:
        self.relay = relay
        self._run, self._sessions, self._store = run, sessions, run.context.store
        self._ticked: set[str] = set()
        self._editor = ""
        self._ticked_for: object = None
        self._confirmed: tuple[str, ...] = ()  # the looser choices
        self._given, self._begun = Given(self._store, run.context.receipts), False

    def begin(self) -> None:
        """Credit is public as last time, if each session is of a project that had that and has none of its own."""
        self.clear()
        with self._store.locked():
            jobs, usual = self._run.active, self._store.read(DONOR).choices.credit
            untouched = not any(job.levels.entry.choices.credit for job in jobs if not job.past.copies)
            named = all(job.past.copies[0].credit.named for job in jobs if job.past.copies)
            projects = [job.levels.answer_key for job in jobs]
            if usual and untouched and named and not self._begun and self._given.was_named_in(projects):
                self._give_all(Credit(usual.identity, public=True))
            self._begun = True

    def clear(self) -> None:
        self._ticked = set()

    def tick(self, box: str, on: bool, editor: str = "") -> None:
        if box not in BOXES:
            raise BadInput("There is no such box.")
        with self._editing(editor, voids=False):
            boxes = {statement.id for statement in STATEMENTS} if box == ALL_FOUR else {box}
            self._ticked = self._ticked | boxes if on else self._ticked - boxes
            if box == LOOSER:
                self._confirmed = looser_choices(self._run, self._sessions)

    def edit(
        self,
        *,
        name: str | None = None,
        email: str | None = None,
        institute: str | None = None,
        public: bool | None = None,
        relay: str | None = None,
        editor: str = "",
    ) -> None:
        """Only what is given changes."""
        with self._editing(editor, voids=True):
            credit, parts = credit_of(self._run), {"name": name, "email": email, "institute": institute}
            identity = replace(credit.identity, **{part: text for part, text in parts.items() if text is not None})
            if public and not identity.name:
                known = self._run.active[0].choices.identity.name, *self._run.context.machine.account.names
                identity = replace(identity, name=next(filter(None, known), ""))
            self._give_all(Credit(tidy_identity(identity), credit.public if public is None else public))
            if relay is not None and not self.relay.fixed_because:
                self.relay = Destination(relay)

    def settle(self) -> None:
        """Sessions that go together have one credit. It is public only if each was."""
        with self._store.locked():  # or it could meet an edit that has reached only some of them
            credits = [job.choices.credit or Credit() for job in self._run.active]
            if len(set(credits)) > 1:
                usual = self._store.read(DONOR).choices.credit or credits[0]
                self._give_all(Credit(usual.identity, all(credit.public for credit in credits)))
            if self._ticked and self._ticked_for != self._now():
                self.clear()
            if LOOSER in self._ticked and self._confirmed != looser_choices(self._run, self._sessions):
                self._ticked -= {LOOSER}

    def view(self) -> ConsentView:
        return consent_view(self._run, self._sessions, self._ticked, self.destination, returning=bool(self._given))

    @property
    def destination(self) -> Destination:
        replaced = {job.replaces and job.replaces.destination for job in self._run.active}
        if len(replaced) == 1 and (address := replaced.pop()) and not self.relay.fixed_because:
            return Destination(address, "Where the first upload went.")
        return self.relay

    def agree(self, digest: str, *, sending: bool) -> tuple[list[Delivery], str]:
        """With the relay's address, if they are to be sent. `digest` is from the view that the donor said yes to."""
        with self._store.locked():
            self.settle()
            if (view := self.view()).digest != digest:
                raise Blocked("Something has changed since this page showed it.", "Look it over and agree again.")
            if not (view.can_send if sending else view.can_save):
                raise BadInput(view.missing)
            address = relay_address(self.destination.address.strip()) if sending else ""
            for job in self._run.passed:
                if job.replaces:
                    check_replaceable(job.replaces, named=credit_of(self._run).named)
            return self._run.agree(self._run.passed), address or ""

    def _now(self) -> tuple[dict[Job, Choices], Destination]:
        return {job: job.choices for job in self._run.active}, self.destination

    @contextmanager
    def _editing(self, editor: str, *, voids: bool) -> Iterator[None]:
        with self._store.locked():
            self.settle()
            if editor != self._editor and voids:
                self.clear()
            yield
            self._editor, self._ticked_for = editor, self._now()

    def _give_all(self, credit: Credit) -> None:
        for job in self._run.active:
            if (job.choices.credit or Credit()) != credit:
                job.levels.update(partial(_with_credit, credit))


def _with_credit(credit: Credit, entry: Entry) -> Entry:
    return replace(entry, choices=replace(entry.choices, credit=credit))

"""Showing the set as it would leave, and carrying out a yes to just that."""

from __future__ import annotations

import hashlib
import shutil
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from contextecho_consent import Bundle, Manifest, new_bundle_folder
from contextecho_consent.annotations import SET_STATEMENTS, set_id, set_manifest, set_texts
from contextecho_consent.bundle import write_bundle
from contextecho_consent.choices import DONOR, Choices, Credit, Store
from contextecho_consent.conditions import check_email, tidy_identity
from contextecho_donate.annotate.provenance import Provenance
from contextecho_donate.annotate.redacting import annotations_of, options_for
from contextecho_donate.annotate.scoring import Scoring
from contextecho_redaction import AuditReport, Knowledge, Options, audit_file
from contextecho_relay_client import Receipt, send_donation
from contextecho_relay_client.address import checked_address
from contextecho_relay_client.outcome import refresh
from contextecho_relay_client.receipt import open_copies, receipts_of
from contextecho_schemas import BadInput, Blocked
from contextecho_schemas.annotations import FEWEST, MOST, Annotation, as_lines
from contextecho_schemas.files import write_text
from contextecho_schemas.scratch import scratch_folder


@dataclass(frozen=True)
class Form:
    """What the person fills in."""

    credit: Credit
    terms: tuple[str, ...] = ()
    relay: str = ""  # empty if the set is only to be saved

    def checked(self) -> Form:
        identity = tidy_identity(self.credit.identity)
        check_email(identity.email)
        if self.credit.public and not identity.name:
            raise BadInput("Public credit needs a name.", "Give one, or stay anonymous.")
        relay = self.relay.strip() and checked_address(self.relay)
        return Form(Credit(identity, self.credit.public), Options(self.terms).terms, relay)


@dataclass(frozen=True)
class Draft:
    form: Form
    keys: list[str]  # of the replies, as the annotations stand
    annotations: list[Annotation]
    options: Options
    provenance: Provenance
    report: AuditReport
    manifest: Manifest

    @property
    def digest(self) -> str:
        """A yes names it, and so holds only for these bytes, this credit and this destination."""
        return hashlib.sha256(repr((self.report.sha256, self.form.credit, self.form.relay)).encode()).hexdigest()


@dataclass(frozen=True)
class Sent:
    receipt: Receipt | None  # None if it was only saved
    bundle: Bundle
    notes: list[str]


class Sending:
    def __init__(self, scoring: Scoring, provenance: Callable[[], Provenance], relay: str) -> None:
        self._scoring, self._provenance, self._relay = scoring, provenance, relay
        self._store, self._id, self._lock = Store(), set_id(scoring.seed), threading.Lock()

    @property
    def receipts(self) -> list[Receipt]:
        """This set's, newest first."""
        return receipts_of(self._id, None)

    def last_form(self) -> Form:
        """Public credit is offered again only if this very set has it."""
        last = next(iter(self.receipts), None)
        details = self._store.read(DONOR).choices.credit or Credit()
        credit = last.credit if last and last.is_open else Credit(details.identity)
        return Form(credit, relay=self._relay or (last.destination if last else ""))

    @contextmanager
    def draft(self, form: Form) -> Iterator[Draft]:
        """Redacted and audited afresh. Its file lasts as long as the block."""
        with self._lock, scratch_folder() as scratch:
            form, scores, provenance = form.checked(), self._scoring.scored(), self._provenance()
            policy = provenance.checked_policy(self._store)
            if not FEWEST <= len(scores) <= MOST:
                raise BadInput(
                    f"A set has from {FEWEST} to {MOST:,} annotations, and you have scored {len(scores):,}.",
                    "Score some more." if len(scores) < FEWEST else "Skip some.",
                )
            options = options_for(Choices(form.terms, credit=form.credit), policy, self._store)
            scored = [(self._scoring.cells[key], score) for key, score in scores.items()]
            annotations = annotations_of(scored, options, () if provenance.guessed else provenance.folders)
            write_text(file := scratch / "set.jsonl", as_lines(annotations))
            report = audit_file(file, Knowledge.given(options), workers=1)
            manifest = set_manifest(report.sha256, self._scoring.seed, len(annotations))
            credited = manifest.credited(form.credit.identity, form.credit.public)
            yield Draft(form, list(scores), annotations, options, provenance, report, credited)

    def send(self, form: Form, digest: str, ticked: Collection[str]) -> Sent:
        """It takes the place of this set's earlier upload. The same set again gives the same receipt."""
        if any(statement.id not in ticked for statement in SET_STATEMENTS):
            raise BadInput("Not every statement is ticked.", "Nothing was sent. Send a set only if all of them hold.")
        with self.draft(form) as draft:
            if draft.digest != digest:
                raise Blocked("The set has changed since it was shown.", "Nothing was sent. Read it, and agree again.")
            bundle = write_bundle(
                new_bundle_folder(), draft.report.audited(), set_texts(draft.manifest), draft.options, 0
            )
            self._remember(draft)
            return self._upload(bundle, draft.form) if draft.form.relay else Sent(None, bundle, [])

    def _remember(self, draft: Draft) -> None:
        """By the folders, `submit` finds the policy that a saved bundle is under."""
        store, credit, folders = self._store, draft.form.credit, draft.provenance.folders
        with store.locked():
            store.choose(DONOR, lambda choices: choices.plus(Choices(draft.form.terms)))
            store.remember_details(credit.identity)
            own = Choices(credit=credit)
            store.update(store.session_key(self._id), lambda entry: replace(entry, choices=own, folders=folders))

    def _upload(self, bundle: Bundle, form: Form) -> Sent:
        notes: list[str] = []
        try:
            receipt = send_donation(bundle, form.relay, replaces=self._to_replace(bundle, form), tell=notes.append)
        except BaseException:
            if all(one.bundle != str(bundle.folder.absolute()) for one in self.receipts):  # it never left
                shutil.rmtree(bundle.folder, ignore_errors=True)
            raise
        sent_as = receipt.submission_id
        self._scoring.change(lambda sheet: replace(sheet, sent_as=list(dict.fromkeys([*sheet.sent_as, sent_as]))))
        return Sent(receipt, bundle, notes)

    def _to_replace(self, bundle: Bundle, form: Form) -> Receipt | None:
        earlier = (
            refresh(copy) for copy in open_copies(self._id, None, form.relay) if copy.owned and not copy.in_doubt
        )
        old = next((copy for copy in earlier if copy.is_open), None)
        return None if old and (old.sha256, old.credit) == (bundle.sha256, form.credit) else old

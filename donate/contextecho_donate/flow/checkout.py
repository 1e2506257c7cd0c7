"""Consent, and what follows it: a bundle that is sent, or only saved."""

from __future__ import annotations

import shutil
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from contextecho_consent import Bundle, Consent, new_bundle_folder, write_bundle
from contextecho_consent.original_review import original_review_note
from contextecho_donate.flow.donations import Donation, donation_of
from contextecho_donate.flow.jobs import Job, Problem, Status
from contextecho_donate.flow.preview import Credit, Preview, SentFile
from contextecho_donate.flow.review import Review
from contextecho_redaction import Audited
from contextecho_relay_client import Receipt, send_donation
from contextecho_relay_client.donations import check_replaceable
from contextecho_schemas import Blocked, Progress
from contextecho_schemas.text import printable, shell_word


@dataclass(frozen=True)
class CheckoutView:
    files: tuple[SentFile, ...]  # empty while they are being worked out
    problem: Problem | None
    title: str
    status: Status
    sending: bool  # rather than saving
    receipt: Donation | None
    saved_in: str
    submit_command: str
    review_note: str  # what an original relay's review may stop at


class Checkout:
    """`lineage` is the raw session, which a replacement is no longer made from."""

    def __init__(self, review: Review, lineage: Path, replaces: Receipt | None) -> None:
        self.job: Job[Receipt | None] = Job()
        self._review, self._lineage, self._replaces = review, lineage, replaces
        self.preview = Preview(review, lineage)
        self._agreed: tuple[Audited, Consent] | None = None
        self._bundle: Bundle | None = None
        self._saved = False
        self._relay = self._review_note = ""

    def agree(self, agreed: Collection[str], credit: Credit, sha256: str) -> None:
        """`sha256` is of the file that the screen described, so a change made in another tab voids the yes."""
        consent = Consent(agreed, credit.identity, anonymous=not credit.public)
        if self._replaces:
            check_replaceable(self._replaces, named=not consent.anonymous)
        audited = self._review.audited()
        if audited.sha256 != sha256:
            raise Blocked("The session has changed since this page showed it.", "Look it over and agree again.")
        if self._agreed != (audited, consent):
            self._forget_bundle()
            self._agreed, self._bundle, self._saved = (audited, consent), None, False

    def send(self, relay: str) -> None:
        self._relay = relay
        self.again()

    def save(self) -> None:
        self._relay = ""
        self.again()

    def again(self) -> None:
        if not self.job.result:
            self.job.start("Preparing the three files", self._send if self._relay else self._save)

    def close(self) -> None:
        """After a failed upload the bundle stays, ready for `submit`."""
        self.job.cancel()
        self.preview.close()
        self.job.wait(5)
        self._saved |= self.job.status.problem is not None
        self._forget_bundle()

    def _forget_bundle(self) -> None:
        if self._bundle and not self._saved:
            shutil.rmtree(self._bundle.folder, ignore_errors=True)

    def outcome(self) -> list[str]:
        if receipt := self.job.result:
            return [f"Donated as {receipt.submission_id}. `contextecho-donate status` shows its outcome."]
        return [f"Saved, and not sent: {self._bundle.folder}"] if self._bundle and self._saved else []

    def view(self) -> CheckoutView:
        status = self.job.status
        receipt = None if status.running else self.job.result
        folder = str(self._bundle.folder) if self._bundle and self._saved and not status.running else ""
        command = f"contextecho-donate submit {shell_word(Path(folder))} --relay-url ADDRESS" if folder else ""
        return CheckoutView(
            files=self.preview.files,
            problem=self.preview.problem,
            title=self._title(status, folder),
            status=status,
            sending=bool(self._relay),
            receipt=donation_of(receipt) if receipt else None,
            saved_in=printable(folder),
            submit_command=printable(command),
            review_note=self._review_note if receipt else "",
        )

    def _title(self, status: Status, folder: str) -> str:
        if status.running:
            return f"Sending to {self._relay}" if self._relay else "Saving the files"
        if self.job.result:
            return "Thank you"
        if folder and not self._relay:
            return "Saved, and not sent"
        return "That did not go through" if status.problem else "Stopped"

    def _written(self) -> Bundle:
        """A retry sends the very same bundle, which a relay knows from a second donation."""
        if not self._agreed:
            raise Blocked("You have not agreed to the conditions.", "Nothing was sent.")
        audited, consent = self._agreed
        if self._review.audited() != audited:
            raise Blocked("The session has changed since you agreed.", "Nothing was sent. Go back and agree again.")
        if not self._bundle:
            options, state_folder = self._review.options, self._review.state_folder
            folder = new_bundle_folder(state_folder)
            self._bundle = write_bundle(folder, audited, self._lineage, options, consent, state_folder=state_folder)
        return self._bundle

    def _save(self, _: Progress) -> None:
        self._written()
        self._saved = True

    def _send(self, progress: Progress) -> Receipt:
        bundle = self._written()
        receipt = send_donation(
            bundle, self._relay, progress, replaces=self._replaces, state_folder=self._review.state_folder
        )
        self._review.finish()
        self._bundle = None
        with suppress(OSError):  # it has been sent, whatever became of the copy
            self._review_note = "" if receipt.owned else original_review_note(bundle.files[0])
        return receipt

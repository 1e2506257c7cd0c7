"""Consent, and what follows it: a bundle that is sent, or only saved."""

from __future__ import annotations

import shutil
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from contextecho_consent import Bundle, Consent, new_bundle_folder, write_bundle
from contextecho_consent.kept import check_email, email_fault, kept_path
from contextecho_consent.original_agents import original_agent_note
from contextecho_consent.original_review import original_review_note
from contextecho_donate.flow import wording
from contextecho_donate.flow.donations import Donation, donation_of
from contextecho_donate.flow.draft import Saved, Stamp
from contextecho_donate.flow.jobs import Job, Problem, Status
from contextecho_donate.flow.keeping import Past, as_sent, strictest, with_identity, without_places
from contextecho_donate.flow.preview import Credit, Preview, SentFile
from contextecho_donate.flow.review import Review
from contextecho_redaction import Audited
from contextecho_relay_client import AlreadyDonated, Receipt, find_receipt, send_donation
from contextecho_relay_client.donations import check_replaceable
from contextecho_relay_client.receipt import receipts_dir
from contextecho_relay_client.states import NOT_RECEIVED, REJECTED
from contextecho_schemas import BadInput, Blocked, DonateError, Progress, Scope
from contextecho_schemas.text import counted, printable, shell_word

LOOSER = "looser"
"""Among the statements agreed to, the tick for choices that are looser than the last time."""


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
    review_note: str  # what an original relay's review may stop at, and what became of the session's other copies
    scope: str  # its name, and what it sends
    earlier: str  # what sending does to a donation of this session that there already is
    looser: tuple[str, ...]
    credit_problem: str
    agent_note: str  # if a relay may not accept this agent's sessions
    doubt: Donation | None  # an upload of this session that may have arrived
    replaceable: str  # the donation that stood in this one's way, and whose place it can take


@dataclass(frozen=True)
class Origin:
    """The raw session, which a replacement is not always made from."""

    path: Path
    session_id: str


class Checkout:
    def __init__(self, review: Review, origin: Origin, replaces: Receipt | None) -> None:
        self.job: Job[Receipt | None] = Job()
        self._review, self._origin, self._replaces = review, origin, replaces
        self.preview = Preview(review, origin.path)
        self._agreed: tuple[Audited, Consent] | None = None
        self._bundle: Bundle | None = None
        self._saved = False
        self._relay = self._review_note = self._in_the_way = ""
        self._known: tuple[object, Past] | None = None

    def agree(self, agreed: Collection[str], credit: Credit, sha256: str) -> None:
        """`sha256` is of the file that the screen described, so a change made in another tab voids the yes."""
        consent = Consent(agreed, credit.identity, anonymous=not credit.public)
        check_email(consent.identity.email)
        if self._replaces:
            check_replaceable(self._replaces, named=not consent.anonymous)
        audited = self._review.audited()
        if audited.sha256 != sha256:
            raise Blocked("The session has changed since this page showed it.", "Look it over and agree again.")
        if (looser := self._looser(self._read_past(), credit)) and LOOSER not in agreed:
            raise BadInput(f"This gives more away than last time. {' '.join(looser)}", "Confirm that, or go back.")
        if not self._agreed or self._agreed != (audited, replace(consent, agreed=self._agreed[1].agreed)):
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

    def replace_earlier(self) -> None:
        """Send it in the place of the donation that the relay refused it for."""
        if self._in_the_way and self._agreed and not self.job.status.running:
            old = find_receipt(self._in_the_way, self._relay, state_folder=self._review.state_folder)
            check_replaceable(old, named=not self._agreed[1].anonymous)
            self._replaces = old
            self.again()

    def close(self) -> None:
        """After a failed upload the bundle stays, ready for `submit`."""
        self.job.cancel()
        self.preview.close()
        self.job.wait(5)
        self._saved |= self.job.status.problem is not None and not self._of_bundle()
        self._forget_bundle()

    def _forget_bundle(self) -> None:
        """One that may have arrived stays, as the record of what left."""
        if self._bundle and not self._saved and not ((sent := self._of_bundle()) and sent.is_open):
            shutil.rmtree(self._bundle.folder, ignore_errors=True)

    @property
    def turns(self) -> int | None:
        """As the manifest counts them, once there is one. The session may have grown since it was chosen."""
        sent = self.job.result or (self._bundle and self._bundle.manifest)
        return self.preview.manifest.get("turns") or (sent.turns if sent else None)

    @property
    def all_kept(self) -> bool:
        """Whether the review's draft holds nothing that is not kept for the session anyway."""
        kept, now = (past := self._past()) and past.choices, self._review.saved
        if not kept or not self._from_source:
            return False
        now = with_identity(now, self._agreed[1].identity) if self._agreed else now
        return (kept.setup, kept.edits) == (now.setup, now.edits) and set(now.read) <= set(kept.read)

    @property
    def withdrawn(self) -> bool:
        return bool((sent := self._of_bundle()) and not sent.is_open)

    def outcome(self) -> list[str]:
        if receipt := self.receipt():
            return [f"Donated as {receipt.submission_id}. `contextecho-donate status` shows its outcome."]
        if self._agreed and (doubt := self._doubt()):
            return [f"An upload may have arrived, as {doubt.handle}. `contextecho-donate status` finds out."]
        return [f"Saved, and not sent: {self._bundle.folder}"] if self._bundle and self._saved else []

    def view(self, credit: Credit) -> CheckoutView:
        status = self.job.status
        receipt, doubt = (None, None) if status.running else (self.receipt(), self._doubt())
        folder = str(self._bundle.folder) if self._bundle and self._saved and not status.running else ""
        command = f"contextecho-donate submit {shell_word(Path(folder))} --relay-url ADDRESS" if folder else ""
        scope, fault, past = self._review.options.scope, email_fault(credit.identity.email), self._past()
        settled = receipt or self.withdrawn
        return CheckoutView(
            files=self.preview.files,
            problem=None if fault else self.preview.problem,
            title=self._title(status, folder),
            status=replace(status, problem=None) if settled else status,
            sending=bool(self._relay),
            receipt=donation_of(receipt) if receipt else None,
            saved_in=printable(folder),
            submit_command=printable(command),
            review_note=self._review_note if receipt else "",
            scope=f"Scope: {scope.value}. {scope.sends}",
            earlier=self._earlier(past) if past else "",
            looser=tuple(self._looser(past, credit)) if past else (),
            credit_problem=fault,
            agent_note=original_agent_note(agent) if (agent := self.preview.manifest.get("agent")) else "",
            doubt=donation_of(doubt) if doubt and not receipt else None,
            replaceable=self._in_the_way if status.problem else "",
        )

    def _title(self, status: Status, folder: str) -> str:
        if status.running:
            return f"Sending to {self._relay}" if self._relay else "Saving the files"
        if self.receipt():
            return "Thank you"
        doubt, saved = self._doubt(), folder and not self._relay
        if doubt and doubt.state != NOT_RECEIVED:
            return "Saved. An upload may have arrived" if saved else "It may have arrived"
        if saved:
            return "Saved, and not sent"
        if sent := self._of_bundle():
            return "It had not arrived when you checked" if sent.is_open else "It was withdrawn"
        return "That did not go through" if status.problem else "Stopped, and nothing was sent"

    def _read_past(self) -> Past:
        return Past.of(self._origin.session_id, self._review.state_folder)

    def _past(self) -> Past | None:
        """For showing. It is read again only when a file has changed, as a screen asks several times a second."""
        state_folder = self._review.state_folder
        try:
            files = (kept_path(self._origin.session_id, state_folder), *receipts_dir(state_folder).glob("*.json"))
            mark = [(file, (s := file.stat()).st_mtime_ns, s.st_ino) for file in files if file.exists()]
            if not (known := self._known) or known[0] != mark:
                known = self._known = mark, self._read_past()
        except (DonateError, OSError):  # `agree` says what is wrong
            return None
        return known[1]

    def _of_bundle(self) -> Receipt | None:
        """What became of this very bundle, if it ever left."""
        past, bundle = self._past(), self._bundle
        return (
            next((r for r in past.given if r.bundle == str(bundle.folder.absolute())), None)
            if past and bundle
            else None
        )

    def receipt(self) -> Receipt | None:
        """As it is now. A check under My donations can bring it, too."""
        past, sent = self._past(), self.job.result
        if sent:
            return next((r for r in past.given if r.path == sent.path), sent) if past else sent
        return found if (found := self._of_bundle()) and found.is_open and not found.in_doubt else None

    def _doubt(self) -> Receipt | None:
        return next((copy for copy in past.copies if copy.in_doubt), None) if (past := self._past()) else None

    def _earlier(self, past: Past) -> str:
        if self._replaces:
            return f"This replaces {self._replaces.handle}, whose files the relay then deletes."
        if unanswered := next((copy for copy in past.copies if copy.in_doubt or copy.reply_lost), None):
            return (
                f"An earlier upload of this session to {unanswered.destination} got no reply. Sending there again "
                "makes one donation, with these files. If you send it elsewhere, check that one under “My donations”."
            )
        if not (last := next(iter(past.copies), None)):
            return ""
        if last.state == REJECTED:
            return f"{printable(last.rejection)} Take out what they name before you send it again."
        return f"You gave this session before, as {last.handle} ({counted(last.turns, 'turn')}). {wording.GROWN}"

    @property
    def _from_source(self) -> bool:
        return self._review.source == self._origin.path

    def _looser(self, past: Past, credit: Credit) -> list[str]:
        """What starts from a sent copy can only be cleaner, whatever it leaves out of the earlier choices."""
        if self._replaces and not self._from_source:
            setup = self._review.saved.setup
            return past.looser(Saved(setup), credit, than=Saved(as_sent(self._replaces, setup)))
        now = with_identity(self._review.saved, credit.identity)
        return [*filter(None, [past.forgotten]), *past.looser(now, credit)]

    def _keep(self, bundle: Bundle, consent: Consent) -> None:
        past, path = self._read_past(), self._origin.path
        now, credit = (
            with_identity(self._review.saved, consent.identity),
            Credit(consent.identity, not consent.anonymous),
        )
        if self._from_source:
            past.keep(path, bundle, now, credit, self._review.records)
            return
        same_lines = self._replaces and self._replaces.scope == Scope.EVERYTHING
        now = replace(now, stamp=Stamp.of(path)) if same_lines else without_places(now)
        past.keep(path, bundle, strictest(past.choices, now) if past.choices else now, credit, None)

    def _written(self) -> Bundle:
        """A retry sends the very same bundle, which a relay knows from a second donation."""
        if not self._agreed:
            raise Blocked("You have not agreed to the conditions.", "Nothing was sent.")
        audited, consent = self._agreed
        if self._review.audited() != audited:
            raise Blocked("The session has changed since you agreed.", "Nothing was sent. Go back and agree again.")
        if not self._bundle or not self._bundle.folder.is_dir():  # a withdrawal deletes it
            options, state_folder = self._review.options, self._review.state_folder
            folder = new_bundle_folder(state_folder)
            self._bundle = write_bundle(folder, audited, self._origin.path, options, consent, state_folder=state_folder)
        self._keep(self._bundle, consent)
        return self._bundle

    def _save(self, _: Progress) -> None:
        self._written()
        self._saved = True

    def _send(self, progress: Progress) -> Receipt:
        self._in_the_way, bundle, state_folder = "", self._written(), self._review.state_folder
        told: list[str] = []
        try:
            receipt = send_donation(
                bundle, self._relay, progress, replaces=self._replaces, state_folder=state_folder, tell=told.append
            )
        except AlreadyDonated as refusal:
            self._in_the_way = refusal.yours
            raise Blocked(refusal.cause, wording.REPLACE_INSTEAD if refusal.yours else "Nothing was sent.") from refusal
        self._review.finish()
        self._bundle = None
        with suppress(OSError):  # it has been sent, whatever became of the copy
            told += [] if receipt.owned else [original_review_note(bundle.files[0])]
        self._review_note = printable(" ".join(told).strip())
        return receipt

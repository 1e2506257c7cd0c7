"""Sending a bundle to a relay, once, however often the line drops."""

from __future__ import annotations

import json
import secrets
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from contextecho_consent import Bundle
from contextecho_consent.lineage import content_digest
from contextecho_discovery.agents.base import mapping
from contextecho_relay_client.address import checked_address
from contextecho_relay_client.errors import AlreadyDonated, RelayRefused, RelayUnreachable
from contextecho_relay_client.multipart import Upload
from contextecho_relay_client.older_relay import check_for_older_relay
from contextecho_relay_client.outcome import confirmed, held_by, refresh, submission_id_in
from contextecho_relay_client.ownership import ask_for_reset
from contextecho_relay_client.points import key_for_upload, note_points, takes_a_key
from contextecho_relay_client.receipt import Receipt, find_receipt, open_copies, outgrown, receipts
from contextecho_relay_client.states import ACCEPTED, REJECTED, SUPERSEDED
from contextecho_relay_client.transport import Relay, Reply
from contextecho_relay_client.waiting import Waiting
from contextecho_schemas import BadInput, Progress
from contextecho_schemas.protocol import DUPLICATE, LOW_GROWTH, MAX_FOLLOWED, OWNERSHIP_PART, OWNERSHIP_VERSION
from contextecho_schemas.text import human_size

MAY_HAVE_ARRIVED = "The upload may have arrived. Sending it again, as it is or cleaner, makes no second donation."

_NOT_YOUR_FAULT = "Try again later, or write to whoever runs the relay."
_GONE = 410
_GATEWAY_ERRORS = (502, 504)  # a proxy's word, which says nothing of what the relay behind it did


def submit(
    bundle: Bundle,
    relay_url: str,
    progress: Progress | None = None,
    *,
    replaces: Receipt | None = None,
    state_folder: Path | None = None,
) -> Receipt:
    """Audit the bundle again, upload its three files, and keep a receipt. Sending it twice donates it once.

    With `replaces`, the bundle takes the place of that donation and keeps its id. So does any bundle of a session whose
    last upload got no reply. This is the upload alone: `send_donation` also checks the bundle and cleans up.
    """
    address = checked_address(relay_url)
    if replaces and replaces.hub_repo:
        raise BadInput(f"{replaces.submission_id} is a pull request.", "Withdraw it, then submit the new bundle.")
    if replaces and replaces.destination != address:
        raise BadInput(f"{replaces.handle} went to {replaces.destination}.", "It can be replaced only there.")
    return _Sending(bundle, address, progress, state_folder).run(replaces)


class _Sending:
    def __init__(self, bundle: Bundle, address: str, progress: Progress | None, state_folder: Path | None) -> None:
        self._bundle, self._session, self._waiting = bundle, bundle.audit(progress), Waiting(progress)
        self._relay, self._asking = Relay(address, self._waiting.report), f"Asking {address}"
        self._attempt = Receipt.before_sending(bundle, address, state_folder=state_folder)
        self._left = 0  # the times that the whole body has gone
        self._key = ""  # the donor's contributor key, once the relay has said that it takes one

    def run(self, replaces: Receipt | None) -> Receipt:
        owning = self._waiting.until(self._asking, self._check_relay)
        replaces = None if replaces and replaces.in_doubt else replaces
        copies = self._waiting.until(self._asking, self._caught_up)
        if replaces and not replaces.owned:
            return self._send_after_reset(replaces, owning)
        try:
            return self._send(copies, replaces, owning)
        except AlreadyDonated:
            if not any(copy.in_doubt for copy in copies):
                raise
            # An earlier try may have been on its way when the relay was asked.
            if (later := self._waiting.until(self._asking, self._caught_up)) == copies:
                raise
        return self._send(later, replaces, owning)

    def _check_relay(self) -> bool:
        """Whether the relay knows about ownership. Raises if it would not take this session."""
        health, size = self._relay.health(), self._session.size
        limit = health.body.get("max_session_bytes")
        if isinstance(limit, int) and 0 < limit < size:
            raise RelayRefused(
                f"{self._relay.address} takes sessions up to {human_size(limit)}, and this one is {human_size(size)}.",
                "Nothing was sent. Ask whoever runs the relay to raise its limit.",
            )
        if health.body.get("accepting") is False and not self._copies():  # a full relay still takes a cleaner copy
            cause = f"{self._relay.address} takes no donations now. {health.text('detail')}"
            raise RelayRefused(cause.strip(), "Nothing was sent. Try again later.")
        extensions = mapping(health.body.get("extensions"))
        if self._attempt.is_set and not extensions.get("annotations"):
            raise RelayRefused(
                f"{self._relay.address} takes sessions, but not annotations.",
                "Nothing was sent, and your scores are saved. Ask whoever runs the relay to upgrade it.",
            )
        if extensions.get("ownership") and not extensions.get("prose"):
            check_for_older_relay(self._session, self._relay.address)
        if extensions.get("ownership") and takes_a_key(health):
            self._key = key_for_upload(self._relay, self._attempt.state_folder)
        return bool(extensions.get("ownership"))

    def _copies(self) -> list[Receipt]:
        return open_copies(self._attempt.source_session_id, self._attempt.state_folder, self._relay.address)

    def _caught_up(self) -> list[Receipt]:
        """The session's copies at this relay, once it has been asked about those that decide what this upload is."""
        for copy in (copies := self._copies()):
            if copy.in_doubt or copy.reply_lost or copy.sha256 == self._attempt.sha256:
                with suppress(RelayRefused):  # the upload's own answer will say more
                    refresh(copy)
                self._waiting.report(self._asking, 0, 0)
        return copies and self._copies()

    def _send(self, copies: list[Receipt], replaces: Receipt | None, owning: bool) -> Receipt:
        doubt = next((copy for copy in copies if copy.in_doubt), None)
        known = [copy for copy in copies if not copy.in_doubt]
        if not replaces:
            retried = (copy for copy in known if self._retries(copy) or (doubt and doubt.submission_id == copy.handle))
            replaces = next((copy for copy in retried if copy.owned), None)
            same = next((copy for copy in known if self._is_same(copy)), None)
            if same and not doubt and (same.owned or same.reply_lost):
                return self._repeated(same)
        secret = next((r.secret for r in (replaces, doubt) if r and r.secret), secrets.token_hex(32) if owning else "")
        attempt = replace(self._attempt, secret=secret, submission_id=replaces.submission_id if replaces else "")
        before = next((copy for copy in copies if copy.path == attempt.path), None)
        body, reply, self._left = self._body(attempt), None, 0
        attempt.save()  # first, so that a donation whose reply is lost is still the donor's
        try:
            reply = self._waiting.until(f"Uploading to {attempt.destination}", lambda: self._relay.upload(body))
            if not (reply.status == _GONE and doubt and not replaces):
                return self._receipt(reply, attempt, retried=before is not None or self._left > 1)
        except BaseException as error:
            answered = reply is not None and _says_no(reply)
            if self._left <= int(answered) or isinstance(error, AlreadyDonated):  # this one is not there
                attempt.forget()
                if before:
                    before.save()
            elif isinstance(error, (RelayUnreachable, RelayRefused)):
                raise type(error)(error.cause, MAY_HAVE_ARRIVED) from error
            raise
        # The earlier try was withdrawn, and the reply to that was lost too. So this is a new donation.
        for copy in (attempt, *(copy for copy in copies if copy.in_doubt)):
            copy.forget()
        return self._send(known, None, owning)

    def _retries(self, copy: Receipt) -> bool:
        """A session that has only grown leaves an accepted copy standing, until the longer one is accepted too."""
        if not copy.reply_lost or copy.state != ACCEPTED:
            return copy.reply_lost
        grown = outgrown(copy, self._attempt.turns, self._attempt.records)
        if grown and content_digest(self._session.path, copy.records) == copy.content_sha256:
            replace(copy, reply_lost=False).save()
            return False
        return True

    def _repeated(self, same: Receipt) -> Receipt:
        """The relay has these very files."""
        if same.state == REJECTED:
            raise AlreadyDonated(same.rejection, "Nothing was sent. Take out what they name, and send it again.")
        return replace(same, reply_lost=False, bundle=self._attempt.bundle).save()

    def _is_same(self, copy: Receipt) -> bool:
        return copy.sha256 == self._attempt.sha256 and copy.same_manifest_and_consent(self._attempt)

    def _send_after_reset(self, old: Receipt, owning: bool) -> Receipt:
        """Without a secret, only the maintainer can make way."""
        old = find_receipt(old.submission_id, old.destination, state_folder=old.state_folder)
        if submission_id_in(self._waiting.until(self._asking, lambda: held_by(self._relay, old))) == old.submission_id:
            if self._is_same(old):
                return old
            raise RelayRefused(ask_for_reset(old), "Nothing was uploaded. Try this again once they have done so.")
        receipt = self._send([copy for copy in self._copies() if copy.path != old.path], None, owning)
        if receipt.path != old.path:
            old.moved(SUPERSEDED).save()
        return receipt

    def _body(self, attempt: Receipt) -> Upload:
        parts = {name: text.encode() for name, text in self._bundle.texts.items()}
        if attempt.secret:
            parts[OWNERSHIP_PART] = json.dumps(_proof(attempt, self._key)).encode()

        def sent(done: int, total: int) -> None:
            with self._waiting.lock:  # so that a cancelled upload has either been counted or is never finished
                self._waiting.report(f"Uploading to {attempt.destination}", done, total)
                self._left += done == total

        return Upload(self._session, parts, sent)

    def _receipt(self, reply: Reply, attempt: Receipt, retried: bool) -> Receipt:
        if reply.status == 409:
            return self._after_duplicate(reply, attempt, retried)
        if reply.status != 200:
            remedy = "Put that right, or try again later." if reply.status < 500 else _NOT_YOUR_FAULT
            self._relay.accepted(reply, f"Your bundle is unchanged. {remedy}")
        if not (submission_id := submission_id_in(reply)):
            raise RelayUnreachable(f"{self._relay.address} answered without a submission id.", MAY_HAVE_ARRIVED)
        owned = attempt.owned and reply.body.get("owned")
        receipt = confirmed(attempt, submission_id, reply if owned else None, reply_lost=False)
        if self._key:
            note_points(attempt.destination, self._key, reply, attempt.state_folder)
        return receipt

    def _after_duplicate(self, reply: Reply, attempt: Receipt, retried: bool) -> Receipt:
        """A duplicate of our own earlier try is that donation. Any other is refused."""
        detail, address = reply.text("detail"), self._relay.address
        if retried and DUPLICATE in detail:
            with suppress(RelayRefused):
                self._waiting.until(self._asking, lambda: refresh(attempt))
        known = [copy for copy in self._copies() if not copy.in_doubt]
        if same := next((copy for copy in known if self._is_same(copy)), None):
            attempt.forget()
            return self._repeated(same)
        ours = next((copy for copy in known if LOW_GROWTH in detail or copy.sha256 == attempt.sha256), None)
        named = f", as {ours.submission_id}" if ours else ""
        swap = f"`submit --replace {ours.submission_id if ours else 'ID'}`"
        if LOW_GROWTH in detail:
            refusal = AlreadyDonated(
                f"{address} already has this session{named}, and it has not grown enough since.",
                f"Donate it again when it is longer. To swap in a cleaner copy, use {swap}.",
            )
        elif DUPLICATE in detail:
            refusal = AlreadyDonated(
                f"{address} already has exactly this session{named}.",
                "No second donation was made. `contextecho-donate status` shows yours, and `credit` changes how you "
                "are named.",
            )
        else:
            refusal = AlreadyDonated(f"{address} refused: {detail.rstrip('.')}.", "No second donation was made.")
        refusal.yours = ours.submission_id if ours else ""
        raise refusal


def _says_no(reply: Reply) -> bool:
    return reply.status >= 300 and reply.status not in _GATEWAY_ERRORS and not reply.body.get("received")


def _proof(attempt: Receipt, key: str) -> dict[str, Any]:
    """A secret stands for one donation. Those of the session's earlier copies prove that they are the same donor's."""
    hashes = {attempt.source_session_id, attempt.conversation_fingerprint}
    related = receipts(
        state_folder=attempt.state_folder, of=lambda r: hashes & {r.source_session_id, r.conversation_fingerprint}
    )
    earlier = (
        known.secret
        for known in related
        if known.is_open
        and known.destination == attempt.destination
        and known.secret not in ("", attempt.secret)
        and known.lineage.items() & attempt.lineage.items()
    )
    more = {"replaces": attempt.submission_id, "follows": list(earlier)[:MAX_FOLLOWED], "contributor": key}
    return {"version": OWNERSHIP_VERSION, "secret": attempt.secret, "once": True} | {k: v for k, v in more.items() if v}

"""Sending a bundle to a relay, once, however often the line drops."""

from __future__ import annotations

import json
import secrets
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from contextecho_consent import CONSENT_FILE, MANIFEST_FILE, Bundle
from contextecho_discovery.agents.base import mapping
from contextecho_relay_client.errors import AlreadyDonated, RelayRefused, RelayUnreachable
from contextecho_relay_client.multipart import Upload
from contextecho_relay_client.ownership import ask_for_reset, refresh, with_outcome
from contextecho_relay_client.receipt import UNCONFIRMED, Receipt, earlier_try
from contextecho_relay_client.transport import Relay, Reply
from contextecho_schemas import BadInput, Progress
from contextecho_schemas.protocol import DUPLICATE, LOW_GROWTH, OWNERSHIP_PART, OWNERSHIP_VERSION, SUBMISSION_ID
from contextecho_schemas.text import human_size

if TYPE_CHECKING:
    from contextecho_redaction import Audited

MAY_HAVE_ARRIVED = "The upload may have arrived. Submit the same bundle again: that makes no second donation."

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

    With `replaces`, the bundle takes the place of that donation and keeps its id. This is the upload alone:
    `send_donation` also checks a replacement and cleans up.
    """
    relay = Relay(relay_url, progress)
    if replaces:
        _check_replaceable(replaces, relay)
    session = bundle.audit(progress)
    if replaces and not replaces.owned:
        raise RelayRefused(ask_for_reset(replaces), "Nothing was uploaded. Submit this bundle once they have done so.")
    owning = _check_relay(relay, session)
    attempt = Receipt.before_sending(bundle, relay.address, state_folder=state_folder)
    earlier = earlier_try(attempt)
    if known := replaces or earlier:
        attempt = replace(attempt, secret=known.secret)
    elif owning:
        attempt = replace(attempt, secret=secrets.token_hex(32))
    body = _body(bundle, session, attempt, replaces, progress)
    unanswered_before = attempt.path.exists()
    attempt.save()  # first, so that a donation whose reply is lost is still the donor's
    reply = None
    try:
        reply = relay.upload(body)
        receipt = _receipt(relay, reply, attempt, earlier, retried=unanswered_before or body.completed > 1)
    except BaseException as error:
        answered = reply is not None and reply.status >= 300 and reply.status not in _GATEWAY_ERRORS
        may_have_arrived = unanswered_before or body.completed > int(answered)
        if not may_have_arrived or isinstance(error, AlreadyDonated):
            attempt.path.unlink(missing_ok=True)
        elif isinstance(error, (RelayUnreachable, RelayRefused)):
            raise type(error)(error.cause, MAY_HAVE_ARRIVED) from error
        raise
    receipt.save()
    attempt.path.unlink(missing_ok=True)
    return receipt


def _check_replaceable(old: Receipt, relay: Relay) -> None:
    if old.hub_repo:
        raise BadInput(f"{old.submission_id} is a pull request.", "Withdraw it, then submit the new bundle.")
    if old.destination != relay.address:
        raise BadInput(f"{old.submission_id} went to {old.destination}.", "It can be replaced only there.")


def _check_relay(relay: Relay, session: Audited) -> bool:
    """Whether the relay knows about ownership. Raises if it would not take a session of this size."""
    health = relay.health().body
    limit = health.get("max_session_bytes")
    if isinstance(limit, int) and 0 < limit < session.size:
        raise RelayRefused(
            f"{relay.address} takes sessions up to {human_size(limit)}, and this one is {human_size(session.size)}.",
            "Nothing was sent. Ask whoever runs the relay to raise its limit.",
        )
    return bool(mapping(health.get("extensions")).get("ownership"))


def _body(
    bundle: Bundle, session: Audited, attempt: Receipt, replaces: Receipt | None, progress: Progress | None
) -> Upload:
    parts = {MANIFEST_FILE: bundle.manifest_text.encode(), CONSENT_FILE: bundle.consent_text.encode()}
    if attempt.secret:
        proof = {"version": OWNERSHIP_VERSION, "secret": attempt.secret}
        parts[OWNERSHIP_PART] = json.dumps(proof | ({"replaces": replaces.submission_id} if replaces else {})).encode()

    def sent(done: int, total: int) -> None:
        if progress:
            progress(f"Uploading to {attempt.destination}", done, total)

    return Upload(session, parts, sent)


def _receipt(relay: Relay, reply: Reply, attempt: Receipt, earlier: Receipt | None, retried: bool) -> Receipt:
    if reply.status == 409:
        return _after_duplicate(relay, reply, attempt, earlier, retried)
    if reply.status != 200:
        relay.accepted(reply, "Your bundle is unchanged. Put that right, or try again later.")
    if not SUBMISSION_ID.fullmatch(submission_id := reply.text("submission_id")):
        raise RelayUnreachable(f"{relay.address} answered without a submission id.", MAY_HAVE_ARRIVED)
    secret = attempt.secret if reply.body.get("owned") else ""
    receipt = replace(attempt, submission_id=submission_id, state="received", secret=secret)
    if earlier and earlier.submission_id == submission_id and reply.body.get("repeated"):
        receipt = earlier
    return with_outcome(receipt, reply) if secret else receipt


def _after_duplicate(relay: Relay, reply: Reply, attempt: Receipt, earlier: Receipt | None, retried: bool) -> Receipt:
    """A duplicate of our own earlier try is that donation. Any other is refused."""
    detail = reply.text("detail")
    if LOW_GROWTH in detail:
        raise AlreadyDonated(
            f"{relay.address} already has this session, and it has not grown enough since ({detail.rstrip('.')}).",
            "Donate it again when it is longer. To swap in a cleaner copy, use `submit --replace ID`.",
        )
    ours = earlier if earlier and earlier.state != UNCONFIRMED else None
    if not ours and retried and DUPLICATE in detail:
        ours = _recover(relay, reply, earlier or attempt)
    if ours and ours.same_manifest_and_consent(attempt):
        return ours
    raise AlreadyDonated(
        f"{relay.address} already has exactly this session{f', as {ours.submission_id}' if ours else ''}.",
        "No second donation was made. `contextecho-donate status` shows yours, and `credit` changes how you are named.",
    )


def _recover(relay: Relay, reply: Reply, attempt: Receipt) -> Receipt | None:
    """The receipt for an upload whose reply was lost. A relay without ownership leaves the id out of its refusal."""
    if attempt.secret and SUBMISSION_ID.fullmatch(submission_id := reply.text("submission_id")):
        return refresh(replace(attempt, submission_id=submission_id, state="received").save())
    counts = {"turns": attempt.turns, "records": attempt.records}
    statuses = relay.post("/api/status", {"sessions": [attempt.lineage | counts]}).body.get("statuses")
    match = mapping(statuses[0]) if isinstance(statuses, list) and statuses else {}
    submission_id = str(match.get("submission_id"))
    if SUBMISSION_ID.fullmatch(submission_id) and all(str(match.get(k, n)) == str(n) for k, n in counts.items()):
        return replace(attempt, submission_id=submission_id, state="received", secret="").save()
    return None

"""What a donor can do after sending. With the donation's secret it happens at once; without, it is a ticket."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from contextecho_consent.conditions import tidy_identity
from contextecho_discovery.agents.base import mapping
from contextecho_relay_client import hub
from contextecho_relay_client.receipt import UNCONFIRMED, WITHDRAWAL_REQUESTED, WITHDRAWN, Receipt
from contextecho_relay_client.transport import Relay, Reply
from contextecho_schemas import BadInput, Identity
from contextecho_schemas.text import one_line

WITHDRAWAL_NOTE = (
    "Withdrawing deletes the files that the relay holds and keeps the session out of every later release. "
    "It cannot reach a release that is already published, or copies that others have made. If the collection is kept "
    "on the Hugging Face Hub, that repository's history holds the files until its maintainer erases it."
)

_TRY_LATER = "Nothing was changed. Try again later, or write to whoever runs the relay."
_PLEASE_REMOVE = "The donor withdraws this donation. Please delete it and leave it out of later releases."


@dataclass(frozen=True)
class Answer:
    """`done` is false when the request only became a ticket for the maintainer."""

    done: bool
    message: str
    receipt: Receipt


def refresh(receipt: Receipt) -> Receipt:
    """Ask what became of a donation, and remember the answer."""
    if not receipt.can_change:
        return receipt
    if receipt.hub_repo:
        return hub.refresh(receipt).save()
    relay = Relay(receipt.destination)
    return with_outcome(receipt, relay.accepted(_as_owner(relay, "outcome", receipt), _TRY_LATER)).save()


def with_outcome(receipt: Receipt, reply: Reply) -> Receipt:
    state = reply.text("status")
    anonymous = reply.body.get("public_anonymous")
    return replace(
        receipt,
        state=receipt.state if state in ("", UNCONFIRMED) else state,
        reason=reply.text("reason") or _findings(reply),
        anonymous=anonymous if isinstance(anonymous, bool) else receipt.anonymous,
    )


def _findings(reply: Reply) -> str:
    findings = reply.body.get("findings")
    first = map(mapping, findings[:5]) if isinstance(findings, list) else ()
    return one_line("; ".join(f"line {finding.get('line')}: {finding.get('kind')}" for finding in first), 300)


def withdraw(receipt: Receipt) -> Answer:
    if receipt.owned:
        relay = Relay(receipt.destination)
        reply = _as_owner(relay, "withdraw", receipt)
        if reply.status != 403:  # if the relay no longer knows the secret, its maintainer can still be asked
            message = relay.accepted(reply, _TRY_LATER).text("message") or WITHDRAWAL_NOTE
            return Answer(True, message, replace(receipt, state=WITHDRAWN, reason="").save())
    if receipt.hub_repo:
        message = hub.comment(receipt, _PLEASE_REMOVE, close=True)
    else:
        message = ask_for_removal(receipt.submission_id, receipt.destination, receipt.lineage)
    return Answer(False, message, replace(receipt, state=WITHDRAWAL_REQUESTED).save())


def change_credit(receipt: Receipt, identity: Identity, anonymous: bool) -> Answer:
    """Parts of `identity` that are empty stay as they were."""
    identity = tidy_identity(identity)
    name = identity.name or receipt.credit_name
    if not anonymous and not name:
        raise BadInput("Public credit needs a name, and this donation has none.", "Give one, or stay anonymous.")
    given = {
        "credit_name": identity.name,
        "contributor_email": identity.email,
        "contributor_institute": identity.institute,
    }
    # Always sent: a relay without ownership takes its absence for a wish to be named.
    credit = {key: value for key, value in given.items() if value} | {"public_anonymous": anonymous}
    wished = replace(receipt, credit_name=name, anonymous=anonymous)  # a later change starts from this, ticket or not
    if receipt.hub_repo:
        return Answer(False, hub.request_credit(receipt, identity, anonymous), wished.save())
    relay = Relay(receipt.destination)
    if receipt.owned:
        reply = relay.accepted(_as_owner(relay, "credit", receipt, credit), _TRY_LATER)
        changed = with_outcome(wished, reply).save()
        credited = "anonymous" if changed.anonymous else f"credited to {name}"
        return Answer(True, f"From the next release on, {receipt.submission_id} is {credited}.", changed)
    request = {"submission_id": receipt.submission_id, "reason": "The donor asks for this change.", **receipt.lineage}
    reply = relay.accepted(relay.post("/api/metadata-update", request | credit), _TRY_LATER)
    return Answer(False, _ticket(relay, reply.text("request_id"), "change your credit"), wished.save())


def ask_for_removal(submission_id: str, relay_url: str, lineage: dict[str, str] | None = None) -> str:
    """File a ticket. It needs no receipt, and so proves nothing: the maintainer decides."""
    request = {"submission_id": submission_id, "reason": "remove_submission", "message": _PLEASE_REMOVE}
    return _support(Relay(relay_url), request | (lineage or {}), f"remove {submission_id}")


def ask_for_reset(receipt: Receipt) -> str:
    message = "The donor has a cleaner copy. Please delete this one and reset it, so that the copy can be sent."
    request = {"submission_id": receipt.submission_id, "reason": "reset_for_resubmit", "message": message}
    return _support(Relay(receipt.destination), request | receipt.lineage, "make way for a new copy")


def _support(relay: Relay, request: dict[str, str], wish: str) -> str:
    reply = relay.accepted(relay.post("/api/support-request", request), _TRY_LATER)
    return _ticket(relay, reply.text("support_id"), wish)


def _ticket(relay: Relay, ticket: str, wish: str) -> str:
    return f"The maintainer of {relay.address} was asked to {wish} (ticket {ticket}). Nothing changes until they act."


def _as_owner(relay: Relay, action: str, receipt: Receipt, fields: dict[str, Any] | None = None) -> Reply:
    proof = {"submission_id": receipt.submission_id, "secret": receipt.secret}
    return relay.post(f"/api/donation/{action}", proof | (fields or {}))

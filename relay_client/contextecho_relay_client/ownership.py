"""What a donor can do after sending. With the donation's secret it happens at once; without, it is a ticket."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from contextecho_consent.choices import Credit, Store, overlaid
from contextecho_consent.conditions import check_email, tidy_identity
from contextecho_relay_client import hub
from contextecho_relay_client.outcome import (
    TRY_LATER,
    as_owner,
    refresh,
    remember_credit,
    submission_id_in,
    tries_like,
    with_outcome,
    withdrawn,
)
from contextecho_relay_client.points import points_may_have_changed
from contextecho_relay_client.receipt import Receipt, open_copies
from contextecho_relay_client.states import DONOR, WITHDRAWAL_REQUESTED, WITHDRAWN
from contextecho_relay_client.transport import Relay
from contextecho_schemas import BadInput, DonateError, Identity

WITHDRAWAL_NOTE = (
    "Withdrawing deletes the files that the relay holds and keeps the session out of every later release. "
    "It cannot reach a release that is already published, or copies that others have made. If the collection is kept "
    "on the Hugging Face Hub, that repository's history holds the files until its maintainer erases it."
)

_PLEASE_REMOVE = "The donor withdraws this donation. Please delete it and leave it out of later releases."


@dataclass(frozen=True)
class Answer:
    """`done` is false when the request only became a ticket for the maintainer."""

    done: bool
    message: str
    receipt: Receipt


def withdraw(receipt: Receipt) -> Answer:
    """Every try that shares its secret goes with it, as they are one donation."""
    receipt = refresh(receipt) if receipt.in_doubt else receipt
    if receipt.state == WITHDRAWN:
        return Answer(True, receipt.meaning, receipt)
    if receipt.owned and (answer := _withdraw_as_owner(receipt)):
        return answer
    if receipt.in_doubt:
        unsure = "It has not arrived, so there is nothing to withdraw. If you only just sent it, check again later."
        return Answer(False, unsure, receipt)
    if receipt.hub_repo:
        message = hub.comment(receipt, _PLEASE_REMOVE, close=True)
    else:
        message = ask_for_removal(receipt.submission_id, receipt.destination, receipt.lineage)
    return Answer(False, message, receipt.moved(WITHDRAWAL_REQUESTED).save())


def _withdraw_as_owner(receipt: Receipt) -> Answer | None:
    """None if the relay does not know the secret, or cannot act on one alone."""
    relay, tries = Relay(receipt.destination), tries_like(receipt)
    receipt = next((known for known in tries if not known.in_doubt), receipt)
    asked = replace(receipt, withdrawn_by=DONOR).save()  # first: if the reply is lost, it was still the donor's doing
    reply = as_owner(relay, "withdraw", receipt)
    if reply.status == 403 or (reply.status in (400, 422) and not receipt.submission_id):
        return None
    message = relay.accepted(reply, TRY_LATER).text("message") or WITHDRAWAL_NOTE
    by = reply.text("withdrawn_by") or DONOR
    reason, submission_id = "" if by == DONOR else reply.text("reason"), asked.submission_id or submission_id_in(reply)
    gone = withdrawn(replace(asked, submission_id=submission_id, reason=reason, withdrawn_by=by))
    if not gone.submission_id:
        message = "It had not arrived, and the relay will now refuse it if it does."
    return Answer(True, message, gone)


def change_credit(receipt: Receipt, identity: Identity, anonymous: bool) -> Answer:
    """Parts of `identity` that are empty stay as they were. The session's next copy starts from this credit.

    Anonymity goes to all of the session's copies, since any one of them would name the donor for the same turns.
    """
    identity = tidy_identity(identity)
    check_email(identity.email)
    asked = Credit(overlaid(identity, on=receipt.credit.identity), not anonymous)
    if asked.public and not asked.named:
        raise BadInput("Public credit needs a name, and this donation has none.", "Give one, or stay anonymous.")
    if anonymous:  # whether or not the relay can be reached
        remember_credit(receipt, asked)
    if receipt.in_doubt and (receipt := refresh(receipt)).in_doubt:
        raise BadInput("That upload has not arrived, as far as is known.", "Send it again with the credit you want.")
    answer = _change_credit(receipt, identity, anonymous)
    remember_credit(receipt, answer.receipt.credit)
    if identity != Identity():
        Store(receipt.state_folder).remember_details(asked.identity)
    others = spread_anonymity(answer.receipt) if anonymous else []
    if answer.done:
        points_may_have_changed(receipt.destination, receipt.state_folder)
    return replace(answer, message=" ".join([answer.message, *others]))


def spread_anonymity(receipt: Receipt) -> list[str]:
    """Make the session's other copies at that relay anonymous too. Gives a sentence on each that named the donor."""
    told = []
    for other in open_copies(receipt.source_session_id, receipt.state_folder):
        if other.anonymous:
            continue
        sentence = f"{other.handle}, another copy of this session, may still name you: change its credit too."
        if other.owned and other.destination == receipt.destination:
            with suppress(DonateError):
                if not (found := refresh(other) if other.in_doubt else other).in_doubt:
                    _change_credit(found, Identity(), anonymous=True)
                    sentence = f"{found.handle}, another copy of this session, is now anonymous too."
        told.append(sentence)
    return told


def _change_credit(receipt: Receipt, identity: Identity, anonymous: bool) -> Answer:
    given = {
        "credit_name": identity.name,
        "contributor_email": identity.email,
        "contributor_institute": identity.institute,
    }
    # Always sent: a relay without ownership takes its absence for a wish to be named.
    credit = {key: value for key, value in given.items() if value} | {"public_anonymous": anonymous}
    whole = overlaid(identity, on=receipt.credit.identity)
    # A later change starts from this, ticket or not.
    changed_to = replace(
        receipt, credit_name=whole.name, email=whole.email, institute=whole.institute, anonymous=anonymous
    )
    credited = "anonymous" if anonymous else f"credited to {whole.name}"
    changed_to = changed_to.noting(f"You asked for it to be {credited}")
    if receipt.hub_repo:
        return Answer(False, hub.request_credit(receipt, identity, anonymous), changed_to.save())
    relay = Relay(receipt.destination)
    if receipt.owned:
        changed = with_outcome(changed_to, relay.accepted(as_owner(relay, "credit", receipt, credit), TRY_LATER)).save()
        return Answer(True, f"From the next release on, {receipt.submission_id} is {credited}.", changed)
    request = {"submission_id": receipt.submission_id, "reason": "The donor asks for this change.", **receipt.lineage}
    told = _ticket(relay.address, request | credit, "change your credit", "/api/metadata-update")
    return Answer(False, told, changed_to.save())


def ask_for_removal(submission_id: str, relay_url: str, lineage: dict[str, str] | None = None) -> str:
    """File a ticket. It needs no receipt, and so proves nothing: the maintainer decides."""
    request = {"submission_id": submission_id, "reason": "remove_submission", "message": _PLEASE_REMOVE}
    return _ticket(relay_url, request | (lineage or {}), f"remove {submission_id}")


def ask_for_reset(receipt: Receipt) -> str:
    """Files one ticket, however often it is called."""
    if receipt.reset_asked:
        return f"The maintainer of {receipt.destination} has been asked to make way for a new copy, and has yet to."
    message = "The donor has a cleaner copy. Please delete this one and reset it, so that the copy can be sent."
    request = {"submission_id": receipt.submission_id, "reason": "reset_for_resubmit", "message": message}
    told = _ticket(receipt.destination, request | receipt.lineage, "make way for a new copy")
    replace(receipt, reset_asked=True).noting("You asked the maintainer to make way for a new copy").save()
    return told


def _ticket(address: str, request: Mapping[str, object], asked: str, route: str = "/api/support-request") -> str:
    relay = Relay(address)
    reply = relay.accepted(relay.post(route, dict(request)), TRY_LATER)
    ticket = reply.text("support_id") or reply.text("request_id")
    return f"The maintainer of {relay.address} was asked to {asked} (ticket {ticket}). Nothing changes until they act."

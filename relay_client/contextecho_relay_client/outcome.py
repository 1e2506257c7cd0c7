"""Learning what became of a donation, also of one whose upload got no reply."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Any

from contextecho_consent.choices import Credit, Store
from contextecho_discovery.agents.base import mapping
from contextecho_relay_client import hub
from contextecho_relay_client.receipt import Receipt, open_copies, receipts
from contextecho_relay_client.states import DONOR, IN_DOUBT, MAINTAINER, NOT_RECEIVED, RECEIVED, WITHDRAWN
from contextecho_relay_client.transport import Relay, Reply
from contextecho_schemas import BadInput
from contextecho_schemas.protocol import SUBMISSION_ID
from contextecho_schemas.text import one_line

TRY_LATER = "Nothing was changed. Try again later, or write to whoever runs the relay."


def refresh(receipt: Receipt) -> Receipt:
    """Ask what became of a donation, and remember the answer. An unconfirmed one that arrived gets its id."""
    if not receipt.can_change:
        return receipt
    if receipt.hub_repo:
        return hub.refresh(receipt)
    relay = Relay(receipt.destination)
    if receipt.in_doubt:
        return _settle(relay, receipt)
    # Settling a replacement whose reply was lost may have rewritten this receipt since it was read.
    receipt = next((known for known in tries_like(receipt) if known.path == receipt.path), receipt)
    fresh = with_outcome(receipt, relay.accepted(as_owner(relay, "outcome", receipt), TRY_LATER))
    if fresh.anonymous and not receipt.anonymous:
        remember_credit(fresh, fresh.credit)
    return fresh.save()


def as_owner(relay: Relay, action: str, receipt: Receipt, fields: dict[str, Any] | None = None) -> Reply:
    named = {"submission_id": receipt.submission_id} if receipt.submission_id else {}
    return relay.post(f"/api/donation/{action}", named | {"secret": receipt.secret} | (fields or {}))


def submission_id_in(reply: Reply) -> str:
    """It goes into a file's name, so anything but an id counts as none."""
    return given if SUBMISSION_ID.fullmatch(given := reply.text("submission_id")) else ""


def with_outcome(receipt: Receipt, reply: Reply) -> Receipt:
    state, anonymous = reply.text("status"), reply.body.get("public_anonymous")
    told = replace(receipt, reason=reply.text("reason") or _findings(reply))
    if state == WITHDRAWN:  # the relay has forgotten the credit; an older one does not say who withdrew
        told = replace(told, withdrawn_by=reply.text("withdrawn_by") or receipt.withdrawn_by or MAINTAINER)
    else:
        told = replace(told, withdrawn_by="")
        told = replace(told, anonymous=anonymous) if isinstance(anonymous, bool) else told
    return told if state in ("", *IN_DOUBT) else told.moved(state, reply.text("updated_utc")[:40])


def _findings(reply: Reply) -> str:
    findings = reply.body.get("findings")
    first = map(mapping, findings[:5]) if isinstance(findings, list) else ()
    return one_line("; ".join(f"line {finding.get('line')}: {finding.get('kind')}" for finding in first), 300)


def remember_credit(receipt: Receipt, credit: Credit) -> None:
    with suppress(BadInput):  # a damaged file is named when the session is opened, and must not stop a withdrawal
        store = Store(receipt.state_folder)
        store.choose(store.session_key(receipt.source_session_id), lambda choices: replace(choices, credit=credit))


def tries_like(receipt: Receipt) -> list[Receipt]:
    """The receipts of one donation, newest first: its own if it has one, and each upload that got no reply."""
    if not receipt.secret:
        return [receipt]
    known = receipts(unconfirmed=True, state_folder=receipt.state_folder, of=lambda r: r.secret == receipt.secret)
    same = [r for r in known if r.is_open and r.destination == receipt.destination]
    return [r for r in same if r.submission_id in ("", receipt.submission_id) or not receipt.submission_id] or [receipt]


def confirmed(attempt: Receipt, submission_id: str, reply: Reply | None, *, reply_lost: bool) -> Receipt:
    """The attempt has arrived. Its receipt takes the place of the donation's earlier one, and of all other tries."""
    tries = tries_like(attempt)
    receipt = replace(attempt, submission_id=submission_id, state=RECEIVED, reason="", reply_lost=reply_lost)
    if old := next((known for known in tries if not known.in_doubt and known.submission_id == submission_id), None):
        receipt = replace(receipt, history=old.history).noting("You replaced it", attempt.submitted_utc)
    receipt = (with_outcome(receipt, reply) if reply else replace(receipt, secret="")).save()
    for known in (attempt, *tries):
        if known.in_doubt and (not reply_lost or known.submitted_utc < attempt.submitted_utc or known == attempt):
            known.forget()
    return receipt


def withdrawn(receipt: Receipt) -> Receipt:
    """The relay has let go of it, and so of every try that shares its secret."""
    tries, gone = tries_like(receipt), receipt.moved(WITHDRAWN).save()
    for known in tries:
        if known.in_doubt:
            known.forget()
    return gone


def _settle(relay: Relay, attempt: Receipt) -> Receipt:
    if not attempt.path.exists():  # it was settled along with another try
        return next((known for known in tries_like(attempt) if not known.in_doubt), attempt)
    if not attempt.owned:
        found = held_by(relay, attempt)
        counts = {"turns": attempt.turns, "records": attempt.records}
        same_length = all(str(found.body.get(key, count)) == str(count) for key, count in counts.items())
        others = open_copies(attempt.source_session_id, attempt.state_folder, attempt.destination)
        submission_id = submission_id_in(found)
        if submission_id and same_length and all(other.submission_id != submission_id for other in others):
            return confirmed(attempt, submission_id, None, reply_lost=True)
        return attempt.moved(NOT_RECEIVED).save()
    if not (reply := _outcome_of_secret(relay, attempt)):
        return attempt.moved(NOT_RECEIVED).save()
    if not (submission_id := submission_id_in(reply)):
        barred = reply.body.get("barred")  # it was withdrawn, and the reply to that was lost too
        return withdrawn(replace(attempt, withdrawn_by=DONOR)) if barred else attempt.moved(NOT_RECEIVED).save()
    tries = tries_like(attempt)
    old = next((known for known in tries if not known.in_doubt), None)
    arrived = None if old and reply.text("status") == WITHDRAWN else _which_arrived(reply, tries)
    if arrived and arrived is not old:
        receipt = confirmed(arrived, submission_id, reply, reply_lost=True)
    else:
        receipt = with_outcome(old, reply).save() if old else attempt
    if receipt.state == WITHDRAWN:
        attempt.forget()
    if not attempt.path.exists():
        return receipt
    waiting = replace(attempt, submission_id=submission_id)
    return (waiting.moved(NOT_RECEIVED) if reply.text("sha256") else waiting).save()


def _which_arrived(reply: Reply, tries: list[Receipt]) -> Receipt | None:
    """A relay that names no digest is taken to hold the first try, which is the least clean."""
    if not (sha256 := reply.text("sha256")):
        return min(tries, key=lambda known: (known.in_doubt, bool(known.submission_id), known.submitted_utc))
    anonymous = reply.body.get("public_anonymous")
    matching = (known for known in tries if known.sha256 == sha256)
    return min(matching, key=lambda known: (known.anonymous != anonymous, known.in_doubt), default=None)


def _outcome_of_secret(relay: Relay, attempt: Receipt) -> Reply | None:
    """An older relay wants the id too, which the session's hashes lead to. None if it knows nothing of the secret."""
    reply = as_owner(relay, "outcome", attempt)
    if reply.status in (400, 422) and not attempt.submission_id:
        if not (submission_id := submission_id_in(held_by(relay, attempt))):
            return None
        reply = as_owner(relay, "outcome", replace(attempt, submission_id=submission_id))
    return None if reply.status == 403 else relay.accepted(reply, TRY_LATER)


def held_by(relay: Relay, receipt: Receipt) -> Reply:
    """What the relay tells anyone of the longest copy that it has of this session."""
    asked = receipt.lineage | {"turns": receipt.turns, "records": receipt.records}
    statuses = relay.accepted(relay.post("/api/status", {"sessions": [asked]}), TRY_LATER).body.get("statuses")
    return Reply(200, dict(mapping(statuses[0])) if isinstance(statuses, list) and statuses else {})

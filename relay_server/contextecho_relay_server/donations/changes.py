"""What can happen to a donation that is here: it is credited, judged or withdrawn."""

from __future__ import annotations

from typing import Any, Literal

import sqlalchemy as sa
from sqlalchemy.orm import Session

from contextecho_relay_server.donations.lineage import Lineage, session_hashes
from contextecho_relay_server.errors import Refused
from contextecho_relay_server.storage.store import log_event
from contextecho_relay_server.storage.tables import Claim, Objection, Status, Submission, Ticket
from contextecho_relay_server.values import now


def refuse_if_withdrawn(row: Submission) -> Submission:
    if row.status is Status.WITHDRAWN:
        who = "removed by the maintainers" if row.withdrawn_by == "maintainer" else "withdrawn"
        raise Refused(410, f"That donation was {who}.", "The session can be donated afresh.")
    return row


def _set_credit(row: Submission, fields: dict[str, Any]) -> None:
    if (credit := row.credit.changed(fields)) != row.credit:
        row.credit_fields = credit.as_fields()
        row.touch()


def change_credit(session: Session, row: Submission, fields: dict[str, Any]) -> None:
    _set_credit(refuse_if_withdrawn(row), fields)
    share_anonymity(Lineage.of(session, row))


def share_anonymity(lineage: Lineage) -> None:
    """A name on any copy of a session would unmask the others, which hold the same turns."""
    for copy in lineage.own if lineage.row.credit.anonymous else ():
        _set_credit(copy, {"public_anonymous": True})


def withdraw(session: Session, row: Submission, by: Literal["donor", "maintainer", ""], reason: str = "") -> None:
    """Forget all but the id, the dates and the secret's hash, which let the donor see that it is gone.

    A maintainer's objection stays too, or withdrawing the session and sending it again would undo it.
    """
    if row.status is Status.WITHDRAWN:
        return
    lineage = Lineage.of(session, row)
    if by == "maintainer":
        lineage.bind(Objection.DELETED)
    row.objected_session = session_hashes(row) if row.objection else ""
    row.sha256 = row.received_sha256 = row.approved_sha256 = row.promoted_sha256 = row.bundle_digest = ""
    row.source_session_id = row.conversation_fingerprint = row.fingerprint_version = row.device_id = row.follows = ""
    row.contributor_hash = ""
    row.size = row.records = row.turns = row.claimed_turns = row.compactions = row.reach = 0
    row.description, row.audit, row.quick_check, row.credit_fields = {}, {}, {}, {}
    row.move_to(Status.WITHDRAWN, reason)
    row.withdrawn_by = by
    session.execute(sa.delete(Claim).where(Claim.submission_id == row.id))
    for ticket in session.scalars(sa.select(Ticket).where(Ticket.submission_id == row.id)):
        ticket.status = "resolved"
        ticket.fields = {"resolved_utc": now(), "resolution_note": "The donation was withdrawn."}
    log_event(session, "withdrawn", submission_id=row.id, by=by)
    lineage.settle()


def delete(session: Session, row: Submission, reason: str) -> None:
    withdraw(session, row, "maintainer", reason)


def accept(session: Session, row: Submission, reason: str) -> None:
    """A maintainer vouches for these bytes, findings and all. They go into the release unless a longer copy does."""
    if not row.audit:
        raise Refused(409, "This submission has not been audited.", "Run intake; if it stays held, mend its files.")
    if row.audit["credentials"]:
        raise Refused(409, "A session that holds a credential cannot be accepted.", "Redact it again, or reject it.")
    row.approved_sha256, row.reviewed_utc = row.sha256, now()
    if row.objection:  # a rejection can be taken back, but what is missing from these files may be in the next
        row.objection = Objection.NONE if row.objection is Objection.REJECTED else Objection.SCRUBBED
    row.move_to(Status.ACCEPTED, reason)
    log_event(session, "accepted", submission_id=row.id)
    Lineage.of(session, row).settle()


def reject(session: Session, row: Submission, reason: str) -> None:
    if not reason:
        raise Refused(400, "A rejection needs a reason, which the donor will see.")
    row.approved_sha256, row.reviewed_utc = "", now()
    row.move_to(Status.REJECTED, reason)
    log_event(session, "rejected", submission_id=row.id)
    Lineage.of(session, row).bind(Objection.REJECTED)

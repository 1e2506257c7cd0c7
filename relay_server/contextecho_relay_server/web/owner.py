"""What a donor can do with a donation's secret."""

from __future__ import annotations

from sqlalchemy.orm import Session

from contextecho_relay_server import donations, lineage
from contextecho_relay_server.errors import Refused
from contextecho_relay_server.store import log_event
from contextecho_relay_server.tables import Status, Submission
from contextecho_relay_server.web.calls import Call, Json, Routes
from contextecho_relay_server.web.public import credit_fields, spend_a_request

group = Routes("/api/donation/", spend_a_request)

_MESSAGES = {
    Status.PENDING: "Received. It waits for the next review.",
    Status.HELD: "Received, and held until a maintainer has looked at it.",
    Status.ACCEPTED: "Accepted for the dataset.",
    Status.REJECTED: "Not accepted for the dataset.",
    Status.SUPERSEDED: "A longer copy of this session has taken its place.",
    Status.WITHDRAWN: (
        "Withdrawn. The relay has deleted its files, and the next release will not hold it. A release already "
        "published keeps it, as do copies made of one. If this relay mirrors to a private Hub dataset, that "
        "dataset's history keeps it until the maintainer squashes the history."
    ),
}


def outcome(row: Submission) -> Json:
    return {
        "submission_id": row.id,
        "status": row.status.value,
        "reason": row.reason,
        "findings": row.audit.get("findings", []),
        "turns": row.turns,
        "records": row.records,
        "submitted_utc": row.submitted_utc,
        "updated_utc": row.updated_utc,
        "message": f"{_MESSAGES[row.status]} {row.reason if row.status is Status.HELD else ''}".strip(),
    }


def _own(call: Call, session: Session) -> Submission:
    return donations.owned(session, call.submission_id(), donations.Ownership(call.text("secret")))


def _for_the_owner(row: Submission) -> Json:
    return outcome(row) | {"public_anonymous": row.credit.anonymous, "credit_name": row.credit.name}


@group.on("POST", "outcome")
def show_outcome(call: Call) -> Json:
    with call.store.db.reading() as session:
        return _for_the_owner(_own(call, session))


@group.on("POST", "credit")
def change_credit(call: Call) -> Json:
    with call.store.changing() as session:
        row, fields = _own(call, session), credit_fields(call)
        if fields["public_anonymous"] is None:
            raise Refused(400, "public_anonymous must be true or false.")
        donations.change_credit(row, fields)
        log_event(session, "credit_changed", submission_id=row.id)
    return _for_the_owner(row)


@group.on("POST", "withdraw")
def withdraw(call: Call) -> Json:
    with call.store.changing() as session:
        row = _own(call, session)
        others = [other.id for other in lineage.relatives(session, row) if other is not row and other.has_files]
        donations.withdraw(session, row)
    answer = _for_the_owner(row)
    if others:
        answer["message"] += f" Other uploads of this session stay until they are withdrawn too: {', '.join(others)}."
    return answer

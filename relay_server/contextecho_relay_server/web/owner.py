"""What a donor can do with a donation's secret, and with their contributor key."""

from __future__ import annotations

from dataclasses import asdict

from sqlalchemy.orm import Session

from contextecho_relay_server.donations import changes, ownership
from contextecho_relay_server.donations.lineage import Lineage
from contextecho_relay_server.donations.ownership import Ownership
from contextecho_relay_server.errors import Refused
from contextecho_relay_server.storage.store import log_event
from contextecho_relay_server.storage.tables import Status, Submission
from contextecho_relay_server.web.calls import Call, Json, Routes, services_of
from contextecho_relay_server.web.public import credit_fields, spend_a_request
from contextecho_schemas.protocol import ABSENT, is_secret

group = Routes("/api/donation/", spend_a_request)

_MESSAGES = {
    Status.PENDING: "Received. It waits for the next review.",
    Status.HELD: "Received, and held until a maintainer has looked at it.",
    Status.ACCEPTED: "Accepted for the dataset.",
    Status.REJECTED: "Not accepted for the dataset.",
    Status.SUPERSEDED: "It is not in the dataset.",
}
_GONE = (
    "The relay has deleted its files, and the next release will not hold it. A release already "
    "published keeps it, as do copies made of one. If this relay mirrors to a private Hub dataset, that "
    "dataset's history keeps it until the maintainer squashes the history."
)
_OTHER_COPY = {
    Status.PENDING: "waits for review",
    Status.HELD: "waits for a maintainer",
    Status.ACCEPTED: "stays in the dataset",
    Status.REJECTED: "stays out of the dataset",
    Status.SUPERSEDED: "stays out of the dataset",
}


def _message(row: Submission) -> str:
    if row.status is Status.WITHDRAWN:
        return f"{'The maintainers removed it' if row.withdrawn_by == 'maintainer' else 'Withdrawn'}. {_GONE}"
    return f"{_MESSAGES[row.status]} {row.reason if row.status in (Status.HELD, Status.SUPERSEDED) else ''}".strip()


def _returning(lineage: Lineage) -> Submission | None:
    heir = lineage.standing_without
    return heir if heir and heir.status is Status.SUPERSEDED else None


def _if_withdrawn(lineage: Lineage) -> str:
    returning = _returning(lineage)
    fates = [
        f"{copy.id} ({copy.turns} turn{'s' * (copy.turns != 1)}) "
        + ("goes back into the dataset" if copy is returning else _OTHER_COPY[copy.status])
        for copy in lineage.own
    ]
    others = "The relay keeps your other copies of this session until you withdraw them too"
    return f"{others}: {'; '.join(fates)}." if fates else ""


def _brief(row: Submission) -> Json:
    return {
        "submission_id": row.id,
        "status": row.status.value,
        "turns": row.turns,
        "scope": row.scope if row.has_files else "",
        "submitted_utc": row.submitted_utc,
    }


def outcome(lineage: Lineage) -> Json:
    row, standing = lineage.row, lineage.standing
    returning = _returning(lineage)
    return _brief(row) | {
        "reason": row.reason,
        "findings": row.audit.get("findings", []),
        "records": row.records,
        "sha256": row.received_sha256,
        "updated_utc": row.updated_utc,
        "public_anonymous": row.credit.anonymous,
        "withdrawn_by": row.withdrawn_by,
        "copies": list(map(_brief, lineage.own)),
        "standing": standing.id if standing else "",
        "returns": returning.id if returning else "",
        "if_withdrawn": _if_withdrawn(lineage) if row.has_files else "",
        "message": _message(row),
    }


def _for_the_owner(lineage: Lineage) -> Json:
    return outcome(lineage) | {"credit_name": lineage.row.credit.name}


def _own(call: Call, session: Session) -> Submission | None:
    """None if the donor has no id to give, and nothing has arrived with that secret."""
    proof = Ownership(call.text("secret"))
    if call.given.get("submission_id") or not is_secret(proof.secret):
        return ownership.owned(session, call.submission_id(), proof)
    return ownership.owned_by_secret(session, proof)


def _absent(*, barred: bool) -> Json:
    message = "That upload had not arrived, and will be refused if it still does." if barred else "It has not arrived."
    return {"submission_id": "", "status": ABSENT, "barred": barred, "message": message}


@group.on("POST", "outcome")
def show_outcome(call: Call) -> Json:
    with call.store.db.reading() as session:
        if row := _own(call, session):
            return _for_the_owner(Lineage.of(session, row))
        return _absent(barred=ownership.is_barred(session, Ownership(call.text("secret"))))


@group.on("POST", "credit")
def change_credit(call: Call) -> Json:
    with call.store.changing() as session:
        row, fields = _own(call, session), credit_fields(call)
        if row is None:
            raise Refused(404, "No upload with that secret has arrived.")
        if fields["public_anonymous"] is None:
            raise Refused(400, "public_anonymous must be true or false.")
        changes.change_credit(session, row, fields)
        log_event(session, "credit_changed", submission_id=row.id)
        return _for_the_owner(Lineage.of(session, row))


@group.on("POST", "points")
def show_points(call: Call) -> Json:
    contributor = ownership.contributor_hash(call.given.get("contributor"))
    secrets = call.items("secrets") if "secrets" in call.given else []
    if not all(map(is_secret, secrets)):
        raise Refused(400, "secrets must list secrets of 64 lowercase hex digits.")
    if secrets:
        with call.store.changing() as session:
            ownership.join(session, contributor, secrets)
    return {"points": asdict(services_of(call.request).scoreboard.points_of(contributor))}


@group.on("POST", "withdraw")
def withdraw(call: Call) -> Json:
    with call.store.changing() as session:
        if (row := _own(call, session)) is None:
            ownership.bar(session, Ownership(call.text("secret")))
            return _absent(barred=True)
        lineage = Lineage.of(session, row)
        others = _if_withdrawn(lineage)
        changes.withdraw(session, row, "donor")
        return _for_the_owner(lineage) | {"message": f"{_message(row)} {others}".strip()}

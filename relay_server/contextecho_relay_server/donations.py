"""What can happen to a donation: it is admitted, replaced, credited, judged or withdrawn."""

from __future__ import annotations

import hashlib
import hmac
import re
import secrets
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from contextecho_relay_server import lineage
from contextecho_relay_server.errors import Refused
from contextecho_relay_server.inspection import Inspection, Measured
from contextecho_relay_server.store import Store, log_event
from contextecho_relay_server.tables import Claim, Status, Submission, Ticket
from contextecho_relay_server.values import json_object, line, now
from contextecho_schemas.protocol import DUPLICATE, LOW_GROWTH, OWNERSHIP_PART, OWNERSHIP_VERSION


def _hash(secret: str) -> str:
    """A secret is 256 random bits, so a plain hash cannot be searched."""
    return hashlib.sha256(secret.encode()).hexdigest()


@dataclass(frozen=True)
class Ownership:
    secret: str = field(default="", repr=False)
    replaces: str = ""

    @classmethod
    def parse(cls, data: bytes) -> Ownership:
        given = json_object(data) or {}
        secret, replaces = given.get("secret"), given.get("replaces") or ""
        if given.get("version") != OWNERSHIP_VERSION:
            raise Refused(400, f"{OWNERSHIP_PART} must be a JSON object of version {OWNERSHIP_VERSION}.")
        if not (isinstance(secret, str) and re.fullmatch("[0-9a-f]{64}", secret) and isinstance(replaces, str)):
            raise Refused(400, f"{OWNERSHIP_PART} needs a secret of 64 lowercase hex digits, and an id if it replaces.")
        return cls(secret, line(replaces))

    def proves(self, row: Submission) -> bool:
        return bool(self.secret) and hmac.compare_digest(_hash(self.secret).encode(), row.secret_hash.encode())


def owned(session: Session, submission_id: str, proof: Ownership) -> Submission:
    row = session.get(Submission, submission_id)
    if row is None or not proof.proves(row):
        raise Refused(403, "This relay has no donation with that id and secret.")
    return row


def refuse_if_withdrawn(row: Submission) -> Submission:
    if row.status is Status.WITHDRAWN:
        raise Refused(410, "That donation was withdrawn.", "The session can be donated afresh.")
    return row


def admit(store: Store, folder: Path, inspection: Inspection, proof: Ownership) -> tuple[Submission, bool]:
    """Store an upload that passed inspection. Also says whether it repeats one whose reply was lost."""
    measured = inspection.measured
    store.make_durable(folder)
    with store.changing() as session:
        old = refuse_if_withdrawn(owned(session, proof.replaces, proof)) if proof.replaces else None
        duplicates = list(
            session.scalars(sa.select(Submission).where(lineage.IN_INDEX, lineage.same_bytes(measured.sha256)))
        )
        for duplicate in duplicates:
            if (
                proof.proves(duplicate)
                and duplicate.bundle_digest == measured.bundle_digest
                and old in (None, duplicate)
            ):
                return duplicate, True
        refusal = _same_bytes([t for t in duplicates if t is not old], proof) or _low_growth(
            store, session, measured, old
        )
        if refusal is None:
            objection = inspection.objection or _history(session, measured, old)
            row = old or Submission(id=_new_id(store, session), submitted_utc=now())
            row.take_bundle(measured)
            row.secret_hash = _hash(proof.secret) if proof.secret else ""
            row.audit, row.indexed, row.approved_sha256 = inspection.audit, True, ""
            row.move_to(Status.HELD if objection else Status.PENDING, objection)
            store.hand_over(row, folder)
            session.add(row)
            event = "replaced" if old else "submitted"
            log_event(session, event, submission_id=row.id, artifact_hash=row.sha256[:12], turns=row.turns)
            return row, False
        log_event(session, "duplicate_rejected", artifact_hash=measured.sha256[:12])
    raise refusal


def _same_bytes(duplicates: list[Submission], proof: Ownership) -> Refused | None:
    if not duplicates:
        return None
    known = {"submission_id": duplicates[0].id} if proof.proves(duplicates[0]) else {}
    return Refused(409, f"{DUPLICATE}: this relay already has these bytes.", **known)


def _low_growth(store: Store, session: Session, measured: Measured, old: Submission | None) -> Refused | None:
    settings = store.settings
    exempt = [old, *lineage.relatives(session, old)] if old else []
    earlier = [row for row in lineage.relatives(session, measured) if row not in exempt]
    if all(lineage.outgrows(measured, row, settings) for row in earlier):
        return None
    return Refused(
        409,
        f"{LOW_GROWTH} since it was last donated.",
        f"Send it again once it has {settings.growth_turns} more turns or is {settings.growth_ratio:.0%} longer.",
    )


def _history(session: Session, measured: Measured, old: Submission | None) -> str:
    """A new upload must not quietly undo what a maintainer did to the same session."""
    earlier = session.scalars(sa.select(Submission).where(lineage.IN_INDEX, lineage.related_to(measured)))
    for row in [old, *earlier] if old else earlier:
        if row.status is Status.REJECTED:
            return "An earlier upload of this session was rejected, so a maintainer will look at this one."
        if row.scrubbed_utc:
            return "A maintainer scrubbed an earlier upload of this session, and will look at this one."
    return ""


def _new_id(store: Store, session: Session) -> str:
    while True:
        candidate = f"submission-{secrets.token_hex(4)}"
        if session.get(Submission, candidate) is None and not store.folder(candidate).exists():
            return candidate


def change_credit(row: Submission, fields: dict[str, Any]) -> None:
    if (credit := refuse_if_withdrawn(row).credit.changed(fields)) != row.credit:
        row.credit_fields = credit.as_fields()
        row.touch()


def withdraw(session: Session, row: Submission, reason: str = "") -> None:
    """Forget all but the id, the dates and the secret's hash, which let the donor see that it is gone."""
    if row.status is Status.WITHDRAWN:
        return
    row.sha256 = row.received_sha256 = row.approved_sha256 = row.promoted_sha256 = row.bundle_digest = ""
    row.source_session_id = row.conversation_fingerprint = row.fingerprint_version = row.device_id = ""
    row.size = row.records = row.turns = row.claimed_turns = row.compactions = 0
    row.description, row.audit, row.quick_check, row.credit_fields = {}, {}, {}, {}
    row.move_to(Status.WITHDRAWN, reason)
    session.execute(sa.delete(Claim).where(Claim.submission_id == row.id))
    for ticket in session.scalars(sa.select(Ticket).where(Ticket.submission_id == row.id)):
        ticket.status = "resolved"
        ticket.fields = {"resolved_utc": now(), "resolution_note": "The donation was withdrawn."}
    log_event(session, "withdrawn", submission_id=row.id)


def accept(session: Session, row: Submission, reason: str) -> None:
    """A maintainer vouches for these bytes, findings and all. The next intake promotes them."""
    if not row.audit:
        raise Refused(409, "This submission has not been audited.", "Run intake; if it stays held, mend its files.")
    if row.audit["credentials"]:
        raise Refused(409, "A session that holds a credential cannot be accepted.", "Redact it again, or reject it.")
    row.approved_sha256, row.reviewed_utc = row.sha256, now()
    row.move_to(Status.ACCEPTED, reason)
    log_event(session, "accepted", submission_id=row.id)


def reject(session: Session, row: Submission, reason: str) -> None:
    if not reason:
        raise Refused(400, "A rejection needs a reason, which the donor will see.")
    row.approved_sha256, row.reviewed_utc = "", now()
    row.move_to(Status.REJECTED, reason)
    log_event(session, "rejected", submission_id=row.id)

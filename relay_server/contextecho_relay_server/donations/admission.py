"""Taking in an upload that passed inspection: as a new donation, a replacement or a repeat."""

from __future__ import annotations

import secrets
from dataclasses import replace
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.orm import Session

from contextecho_relay_server.bundle.files import DonorCredit
from contextecho_relay_server.bundle.inspection import Inspection, Measured
from contextecho_relay_server.donations import changes
from contextecho_relay_server.donations.lineage import IN_INDEX, Lineage, same_bytes
from contextecho_relay_server.donations.ownership import Ownership, is_barred, owned, owned_by_secret
from contextecho_relay_server.errors import Refused
from contextecho_relay_server.storage import space
from contextecho_relay_server.storage.store import Store, log_event
from contextecho_relay_server.storage.tables import Objection, Status, Submission
from contextecho_relay_server.values import now
from contextecho_schemas.protocol import DUPLICATE, LOW_GROWTH


def admit(store: Store, folder: Path, inspection: Inspection, proof: Ownership, began: str) -> tuple[str, bool]:
    """The donation's id, and whether the upload only repeats one whose reply was lost. `began` orders two tries."""
    measured = inspection.measured
    store.make_durable(folder)
    with store.changing() as session:
        old = _replaced(session, proof)
        duplicates = list(session.scalars(sa.select(Submission).where(IN_INDEX, same_bytes(measured.sha256))))
        for twin in [old] if old else duplicates:
            if proof.proves(twin) and twin.bundle_digest == measured.bundle_digest:
                twin.uploaded_utc = twin.uploaded_utc and max(twin.uploaded_utc, began)
                twin.count_for(proof.contributor_hash)
                return twin.id, True
        if old and began < old.uploaded_utc:
            raise Refused(409, "A later try of this upload has arrived, and is kept.", submission_id=old.id)
        lineage = Lineage.of(session, _as_row(measured, proof, began, old))
        refusal = _same_bytes([row for row in duplicates if row is not old], proof) or _low_growth(store, lineage, old)
        if refusal is None:
            space.demand_quota(session, store.settings, measured.size - (old.size if old else 0))
            return _take(store, folder, inspection, lineage, old).id, False
        log_event(session, "duplicate_rejected", artifact_hash=measured.sha256[:12])
    raise refusal


def _replaced(session: Session, proof: Ownership) -> Submission | None:
    if proof.replaces:
        return changes.refuse_if_withdrawn(owned(session, proof.replaces, proof))
    if is_barred(session, proof):
        raise Refused(410, "That upload was withdrawn before it arrived.", "The session can be donated afresh.")
    earlier = owned_by_secret(session, proof) if proof.once else None
    return earlier and changes.refuse_if_withdrawn(earlier)


def _as_row(measured: Measured, proof: Ownership, began: str, old: Submission | None) -> Submission:
    """The upload as it would stand in the index, which it is not in yet."""
    row = Submission(id="", status=Status.PENDING, submitted_utc=now(), uploaded_utc=began, reach=0, follows="")
    if old:
        row.id, row.submitted_utc, row.source_session_id = old.id, old.submitted_utc, old.source_session_id
    row.take_bundle(measured)
    row.secret_hash, row.contributor_hash = proof.secret_hash, proof.contributor_hash
    row.follows = proof.followed_hashes(old.follows if old else "")
    return row


def _same_bytes(duplicates: list[Submission], proof: Ownership) -> Refused | None:
    if not duplicates:
        return None
    known = {"submission_id": duplicates[0].id} if proof.proves(duplicates[0]) else {}
    return Refused(409, f"{DUPLICATE}: this relay already has these bytes.", **known)


def _low_growth(store: Store, lineage: Lineage, old: Submission | None) -> Refused | None:
    """A replacement need not outgrow what the donation stood beside already."""
    settings, before = store.settings, old and Lineage.of(lineage.session, old)
    exempt = [*before.own, *before.strangers] if before else []
    if all(row in exempt for row in lineage.not_outgrown(settings)):
        return None
    return Refused(
        409,
        f"{LOW_GROWTH} since it was last donated.",
        f"Send it again once it has {settings.growth_turns} more turns or is {settings.growth_ratio:.0%} longer.",
    )


def _take(store: Store, folder: Path, inspection: Inspection, lineage: Lineage, old: Submission | None) -> Submission:
    session, new = lineage.session, lineage.row
    if old and old.objection:
        old.objection = new.objection = Objection.OVERWRITTEN
    objection = inspection.objection or lineage.history() or lineage.dispute()
    # Leaving turns out does not make a copy an earlier one.
    passed = [old] if old else [copy for copy in lineage.own if copy.status is not Status.REJECTED]
    reach = max((max(copy.turns, copy.reach) for copy in passed), default=0)
    row = old or new
    if old:
        kept = _contact(old.credit, new.credit)
        old.take_bundle(inspection.measured)
        old.credit_fields, old.follows, old.uploaded_utc = kept.as_fields(), new.follows, new.uploaded_utc
    else:
        row.id = _new_id(store, session)
    row.audit, row.indexed, row.approved_sha256, row.reach, row.retired = inspection.audit, True, "", reach, False
    row.move_to(Status.HELD if objection else Status.PENDING, objection)
    row.count_for(new.contributor_hash)
    store.hand_over(row, folder)
    session.add(row)
    event = "replaced" if old else "submitted"
    log_event(session, event, submission_id=row.id, artifact_hash=row.sha256[:12], turns=row.turns)
    placed = Lineage(session, row, lineage.own, lineage.strangers)
    placed.retire_what_it_cleans(store, folder)
    placed.settle()
    changes.share_anonymity(placed)
    return row


def _contact(before: DonorCredit, given: DonorCredit) -> DonorCredit:
    """A replacement that leaves out the address or the institute does not erase it."""
    return replace(given, email=given.email or before.email, institute=given.institute or before.institute)


def _new_id(store: Store, session: Session) -> str:
    while True:
        candidate = f"submission-{secrets.token_hex(4)}"
        if session.get(Submission, candidate) is None and not store.folder(candidate).exists():
            return candidate

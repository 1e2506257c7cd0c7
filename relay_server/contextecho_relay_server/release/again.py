"""`intake --redact-again`: the console's Redact again, for every session that today's audit finds fault with."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from sqlalchemy.orm import Session

from contextecho_relay_server.bundle.files import FILES, SESSION
from contextecho_relay_server.bundle.inspection import AUDIT_OBJECTION, audit, unaccepted
from contextecho_relay_server.donations import scrubbing
from contextecho_relay_server.donations.lineage import Lineage
from contextecho_relay_server.release.folder import Release
from contextecho_relay_server.storage.store import Store, logged
from contextecho_relay_server.storage.tables import Objection, Status, Submission
from contextecho_schemas import Blocked
from contextecho_schemas.text import shell_word


def command(stores: Iterable[Path], release: Path) -> str:
    """What a maintainer types."""
    store = next((shell_word(path) for path in stores if path.is_dir()), "STORE")
    return f"contextecho-relay intake --store {store} --release {shell_word(release)} --redact-again"


def redact_again(store: Store, release: Release, before: Submission) -> scrubbing.Scrubbed | None:
    """None if the session is as it was. One that was accepted stays so, or is left alone."""
    if not store.has_current(before) or before.reason.startswith(FILES):
        return None  # its files are elsewhere, malformed or changed by hand, which its review sees to
    source = store.folder(before.id)
    seen = release.accepted_audit(before.id) if release.holds(before) else before.audit if before.approved else {}
    if not unaccepted(audit(source / SESSION, identity=before.credit.identity), seen):
        return None
    with store.incoming() as folder:
        scrubbed = scrubbing.scrub(source, folder, (), redact=True)
        if scrubbed is None or (before.status is Status.ACCEPTED and unaccepted(scrubbed.inspection.report, seen)):
            raise Blocked("Redacting it again does not satisfy the audit.", "Scrub or reject it in the console.")
        with scrubbing.replacing(store, before, folder) as (session, row):
            standing = _standing(session, row)
            scrubbing.record(session, row, scrubbed, "intake --redact-again")
            if row.status is Status.PENDING:
                row.move_to(*standing)
            row.objection = row.objection or Objection.SCRUBBED
    return scrubbed


def _standing(session: Session, row: Submission) -> tuple[Status, str]:
    """Nobody has looked at the session, so a clean audit lifts only a hold that the audit alone had caused."""
    if row.status is not Status.HELD or not row.reason.startswith(AUDIT_OBJECTION):
        return row.status, row.reason
    if Lineage.of(session, row).history() or logged(session, "replaced", row.id):
        return Status.HELD, "It follows an earlier upload of this session, so a maintainer will look at it."
    return Status.PENDING, ""

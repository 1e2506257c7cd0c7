"""Putting right what releases up to 0.2.0 decided. It needs the sessions' files, so no migration of the index can.

They took all of a donor's OpenCode sessions for copies of one, let another copy undo a maintainer's decision, and
took the scope `prose` for `everything`.
"""

from __future__ import annotations

from contextlib import suppress

import sqlalchemy as sa
from sqlalchemy.orm import Session

from contextecho_consent.fingerprint import tells_sessions_apart
from contextecho_discovery import summarize
from contextecho_relay_server.bundle.files import SESSION, read_consent
from contextecho_relay_server.bundle.inspection import fingerprint_by_start
from contextecho_relay_server.donations.lineage import DUPLICATE_OF, STAYS_OUT, Lineage, has_passed
from contextecho_relay_server.storage.store import Store, logged
from contextecho_relay_server.storage.tables import Objection, Status, Submission
from contextecho_schemas import DonateError

_FOR_ANOTHER_COPY = ("It claims to be the same session", "An earlier upload", "A maintainer scrubbed an earlier")
"""How those releases began the reason for a hold that another submission had caused."""


def upgrade(store: Store) -> None:
    """Each row is looked at once."""
    if not store.rows(Submission.upgrade_due):
        return
    with store.changing() as session:
        rows = list(session.scalars(sa.select(Submission).where(Submission.upgrade_due)))
        confused = [row for row in rows if row.has_files and _has_shared_fingerprint(row)]
        for row in confused:
            row.conversation_fingerprint = fingerprint_by_start(_started(store, row))
            row.retired = row.retired and _gave_way_to_a_withdrawn_copy(session, row)
            row.touch()
        for row in rows:
            row.upgrade_due, row.objection = False, row.objection or _objection(row)
            _read_scope_again(store, row)
        for row in confused:
            _review_again(store, Lineage.of(session, row))
        for row in rows:
            if row.objection and row.indexed:
                _hold_what_went_unread(Lineage.of(session, row))
        for row in confused:
            Lineage.of(session, row).settle()


def _read_scope_again(store: Store, row: Submission) -> None:
    with suppress(DonateError, OSError):  # without its files, it stays as it was recorded
        if (scope := read_consent(store.folder(row.id)).value) != row.scope:
            row.description = row.description | {"scope": scope}
            row.touch()


def _has_shared_fingerprint(row: Submission) -> bool:
    return not tells_sessions_apart(row.description.get("agent", ""), row.fingerprint_version)


def _started(store: Store, row: Submission) -> str:
    with suppress(DonateError, OSError):  # without its file, it goes by its source id alone
        return summarize(store.folder(row.id) / SESSION).started
    return ""


def _gave_way_to_a_withdrawn_copy(session: Session, row: Submission) -> bool:
    """Nothing is left to tell whether that was a cleaner copy of the same session, so this one must stay out."""
    ids = [row.id]
    for known in ids:
        ids += {details["by"] for details in logged(session, "superseded", known)} - {"", *ids}
    heirs = [session.get(Submission, heir) for heir in ids[1:]]
    return any(not heir or not heir.has_files for heir in heirs) if heirs else row.reason == STAYS_OUT


def _objection(row: Submission) -> Objection:
    if row.status is Status.REJECTED and not row.reason.startswith(DUPLICATE_OF):
        return Objection.REJECTED
    return Objection.SCRUBBED if row.scrubbed_utc else Objection.NONE


def _review_again(store: Store, lineage: Lineage) -> None:
    """Among its true copies alone."""
    row = lineage.row
    if (folder := store.folder(row.id)).is_dir():
        lineage.retire_what_it_cleans(store, folder)
    if row.status is Status.HELD and row.reason.startswith(_FOR_ANOTHER_COPY):
        if not logged(lineage.session, "replaced", row.id):  # the hold may be for its own earlier files
            row.move_to(Status.PENDING)
    elif row.status is Status.REJECTED and not row.objection:
        row.move_to(Status.PENDING)


def _hold_what_went_unread(lineage: Lineage) -> None:
    for copy in lineage.own:
        scrubbed_alike = lineage.row.objection is Objection.SCRUBBED and copy.scrubbed_utc
        if has_passed(copy) and not copy.approved and not scrubbed_alike:
            lineage.hold(copy, lineage.row.objection)

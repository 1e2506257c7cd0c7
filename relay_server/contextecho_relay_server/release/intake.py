"""Review what is waiting, promote what passes, and bring the release in line with the store."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from contextecho_redaction import Audited
from contextecho_relay_server import lineage
from contextecho_relay_server.backfill import Backfill
from contextecho_relay_server.bundle import FILES, SESSION
from contextecho_relay_server.errors import Refused, for_the_log
from contextecho_relay_server.inspection import Inspection, Measured, audit, measure
from contextecho_relay_server.release import again
from contextecho_relay_server.release.folder import Release
from contextecho_relay_server.store import Store, log_event
from contextecho_relay_server.tables import Status, Submission
from contextecho_relay_server.values import line, now
from contextecho_schemas import Blocked, DonateError
from contextecho_schemas.errors import explain_os_error

QuickCheck = Callable[[Audited], dict[str, Any]]
"""Probes a session with a model. Its answer has `passed` and `reason`."""

REVIEW_LOG = "data/donations/reviewed_submissions.jsonl"


@dataclass(frozen=True)
class ReviewResult:
    submission_id: str
    result: str  # "promoted", "removed", "redacted again", or the status that the submission was left in
    reason: str = ""

    def __str__(self) -> str:
        return f"{self.submission_id}: {self.result}" + (f" ({self.reason})" if self.reason else "")


@dataclass
class Intake:
    store: Store
    release: Release
    quick_check: QuickCheck | None = None
    tell: Callable[[ReviewResult], None] = lambda _: None
    outcomes: list[ReviewResult] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    redact_again: bool = False

    def run(self) -> None:
        backfill = Backfill(self.store).from_folder()
        if self.store.settings.hub_repo:
            backfill.from_staging(follow=True)
        self.errors += backfill.errors
        try:
            for row in self.store.rows(Submission.status.in_((Status.PENDING, Status.HELD, Status.ACCEPTED))):
                self._take(row)
        finally:  # also on Ctrl-C, so that finished reviews and withdrawals are not lost
            for entry in self.release.follow(self.store):
                self._report(ReviewResult(entry.submission_id, "removed", entry.decision.lower().replace("_", " ")))
            self.release.write(REVIEW_LOG, "".join(map(_log_line, self.store.rows(Submission.reviewed_utc != ""))))
            self.release.save()

    def _report(self, outcome: ReviewResult) -> None:
        self.outcomes.append(outcome)
        self.tell(outcome)

    def _take(self, row: Submission) -> None:
        try:
            if self.redact_again and (scrubbed := again.redact_again(self.store, self.release, row)):
                self._report(ReviewResult(row.id, "redacted again", f"replacements: {scrubbed.replacements}"))
                row = self.store.staged(row.id)
            if self._due(row):
                self._review(row)
        except DonateError as error:
            self.errors.append(f"{row.id}: {error}")
        except OSError as error:
            self.errors.append(f"{row.id}: {explain_os_error(error)}")
        except Exception as error:  # whatever one session does to a parser, the others are still reviewed
            self.errors.append(f"{row.id}: its review failed ({for_the_log(error)}).")

    def _due(self, row: Submission) -> bool:
        if row.status is Status.HELD:
            return not row.audit  # not yet audited here, or malformed and perhaps mended since
        return row.status is Status.PENDING or not self.release.holds(row)

    def _review(self, before: Submission) -> None:
        inspection, quick = self._inspect(before), before.quick_check
        if self.quick_check and isinstance(inspection, Inspection) and _wants_probes(before, inspection):
            quick = self.quick_check(inspection.report.audited())
        with self.store.changing() as session:
            row = session.get_one(Submission, before.id)
            if row.revision != before.revision:
                return  # its donor or a maintainer acted meanwhile; the next intake sees to it
            if isinstance(inspection, str):
                status, reason, row.audit = Status.HELD, inspection, {}
            else:
                status, reason = self._decide(session, row, inspection, quick)
            if (status, reason) != (row.status, row.reason) or not row.reviewed_utc:
                row.reviewed_utc = now()
                row.move_to(status, reason)
                log_event(session, "reviewed", submission_id=row.id, status=status.value)
            older = _supersede(session, row) if status is Status.ACCEPTED else []
        if status is Status.ACCEPTED:
            self.release.promote(self.store, row, older)
            with self.store.db.writing() as session:
                unchanged = (Submission.id == row.id, Submission.sha256 == row.sha256)
                session.execute(sa.update(Submission).where(*unchanged).values(promoted_sha256=row.sha256))
        self._report(ReviewResult(row.id, "promoted" if status is Status.ACCEPTED else status.value, reason))

    def _inspect(self, row: Submission) -> Inspection | str:
        """The bundle's inspection, or what is wrong with its form."""
        folder = self.store.folder(row.id)
        if not folder.is_dir() and row.sha256:
            raise Blocked("Its files are not in this store.", "Give --hub-repo, or remove it in the console.")
        try:
            measured = measure(folder)
        except Refused as refusal:
            return refusal.cause
        credit = row.credit if row.credit_fields else measured.credit
        return Inspection(measured, audit(folder / SESSION, identity=credit.identity))

    def _decide(
        self, session: Session, row: Submission, inspection: Inspection, quick: dict[str, Any]
    ) -> tuple[Status, str]:
        if edited := row.sha256 != inspection.measured.sha256:
            _take_edited(row, inspection.measured)
        row.audit, row.quick_check = inspection.audit, quick
        if inspection.credentials or (inspection.objection and not row.approved):
            return Status.HELD, inspection.objection
        if row.approved or (row.status is Status.ACCEPTED and not edited):
            return Status.ACCEPTED, row.reason
        if row.status is Status.HELD and not row.reason.startswith(FILES):  # a malformed bundle's reason names its file
            return Status.HELD, row.reason
        if quick and not quick["passed"]:
            return Status.HELD, f"The quick probe check failed: {line(quick.get('reason'), 500)}"
        return self._place_in_lineage(session, row)

    def _place_in_lineage(self, session: Session, row: Submission) -> tuple[Status, str]:
        settings = self.store.settings
        for other in _accepted_relatives(session, row):
            if not other.indexed:
                continue  # a maintainer reset it, to let this one take its place
            if other.sha256 == row.sha256:
                return Status.REJECTED, f"It is a duplicate of {other.id}."
            if not _same_donor(row, other):
                return Status.HELD, f"It claims to be the same session as {other.id}, which has another donor."
            if not lineage.outgrows(row, other, settings):
                if lineage.outgrows(other, row, settings):
                    return Status.SUPERSEDED, f"{other.id} is a longer copy."
                return Status.REJECTED, f"It is a duplicate of {other.id}, with too little growth."
        return Status.ACCEPTED, ""


def _take_edited(row: Submission, measured: Measured) -> None:
    """The files were changed by hand. The index stays the authority on credit."""
    credit = row.credit_fields
    row.take_bundle(measured)
    row.credit_fields = credit or row.credit_fields
    row.touch()


def _wants_probes(row: Submission, inspection: Inspection) -> bool:
    return inspection.report.passed and row.status is Status.PENDING and not row.quick_check


def _accepted_relatives(session: Session, row: Submission) -> list[Submission]:
    related = sa.or_(lineage.related_to(row), lineage.same_bytes(row.sha256))
    accepted = sa.select(Submission).where(Submission.status == Status.ACCEPTED, Submission.id != row.id, related)
    return list(session.scalars(accepted))


def _same_donor(one: Submission, other: Submission) -> bool:
    """A fingerprint alone is no proof: two sessions can share one, and anyone can compute it from a published file.

    Nor is a name, which may be published too, unless the rest of the identity is the same.
    """

    def marks(row: Submission) -> set[str]:
        return {row.source_session_id, row.device_id, row.credit.identity.email.casefold()} - {""}

    return bool(marks(one) & marks(other)) or one.credit.identity == other.credit.identity


def _supersede(session: Session, row: Submission) -> list[str]:
    older = [other for other in _accepted_relatives(session, row) if _same_donor(row, other) or not other.indexed]
    for other in older:
        other.move_to(Status.SUPERSEDED, f"{row.id} has taken its place.")
        log_event(session, "superseded", submission_id=other.id, by=row.id)
    return [other.id for other in older]


def _log_line(row: Submission) -> str:
    facts = {
        "submission_id": row.id,
        "decision": row.decision,
        "reason": row.reason,
        "reviewed_utc": row.reviewed_utc,
        "session_sha256": row.sha256,
        "turns": row.turns,
        "records": row.records,
        "quick_validation": row.quick_check,
        "promoted": row.promoted,
    }
    return json.dumps(facts) + "\n"

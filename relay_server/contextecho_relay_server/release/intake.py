"""Review what is waiting, promote what passes, and bring the release in line with the store."""

from __future__ import annotations

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from contextecho_redaction import Audited
from contextecho_relay_server.bundle.files import FILES, SESSION
from contextecho_relay_server.bundle.inspection import Inspection, Measured, audit, measure
from contextecho_relay_server.donations.lineage import Lineage
from contextecho_relay_server.errors import Refused, for_the_log
from contextecho_relay_server.release import again
from contextecho_relay_server.release.folder import Release
from contextecho_relay_server.storage.store import Store, log_event
from contextecho_relay_server.storage.tables import Status, Submission
from contextecho_relay_server.sync.backfill import Backfill
from contextecho_relay_server.values import line, now
from contextecho_schemas import Blocked, DonateError
from contextecho_schemas.errors import explain_os_error

QuickCheck = Callable[[Audited], dict[str, Any]]
"""Probes a session with a model. Its answer has `passed` and `reason`."""

REVIEW_LOG = "data/donations/reviewed_submissions.jsonl"
_LIVE = (Status.PENDING, Status.HELD, Status.ACCEPTED)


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
            for row in self.store.rows(Submission.status.in_(_LIVE)):
                self._take(row.id)
        finally:  # also on Ctrl-C, so that finished reviews and withdrawals are not lost
            promoted, dropped = self.release.follow(self.store)
            for entry in promoted:
                self._report(ReviewResult(entry.submission_id, "promoted"))
            for entry in dropped:
                self._report(ReviewResult(entry.submission_id, "removed", entry.decision.lower().replace("_", " ")))
            self.release.write(REVIEW_LOG, "".join(map(_log_line, self.store.rows(Submission.reviewed_utc != ""))))
            self.release.save()

    def _report(self, outcome: ReviewResult) -> None:
        self.outcomes.append(outcome)
        self.tell(outcome)

    def _take(self, submission_id: str) -> None:
        [row] = self.store.rows(Submission.id == submission_id)  # the review of another copy may have changed it
        if row.status not in _LIVE:
            return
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
            edited = isinstance(inspection, Inspection) and row.sha256 != inspection.measured.sha256
            if isinstance(inspection, Inspection) and edited:
                _take_edited(row, inspection.measured)
            lineage = Lineage.of(session, row)
            if isinstance(inspection, str):
                status, reason, row.audit = Status.HELD, inspection, {}
            else:
                row.audit, row.quick_check = inspection.audit, quick
                status, reason = _by_itself(row, inspection, edited) or lineage.verdict(self.store.settings)
                lineage.retire_what_it_cleans(self.store, self.store.folder(row.id))
            if (status, reason) != (row.status, row.reason) or not row.reviewed_utc:
                row.reviewed_utc = now()
                row.move_to(status, reason)
                log_event(session, "reviewed", submission_id=row.id, status=status.value)
            lineage.settle()
        if accepted := row.status is Status.ACCEPTED:
            self.release.promote(self.store, row)
        self._report(ReviewResult(row.id, "promoted" if accepted else row.status.value, row.reason))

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


def _by_itself(row: Submission, inspection: Inspection, edited: bool) -> tuple[Status, str] | None:
    """The decision, unless it depends on the other copies of the session."""
    if inspection.credentials or (inspection.objection and not row.approved):
        return Status.HELD, inspection.objection
    if row.approved or (row.status is Status.ACCEPTED and not edited):
        return Status.ACCEPTED, row.reason
    if row.status is Status.HELD and not row.reason.startswith(FILES):  # a malformed bundle's reason names its file
        return Status.HELD, row.reason
    if row.quick_check and not row.quick_check["passed"]:
        return Status.HELD, f"The quick probe check failed: {line(row.quick_check.get('reason'), 500)}"
    return None


def _take_edited(row: Submission, measured: Measured) -> None:
    """The files were changed by hand. The index stays the authority on credit."""
    credit = row.credit_fields
    row.take_bundle(measured)
    row.credit_fields = credit or row.credit_fields
    row.touch()


def _wants_probes(row: Submission, inspection: Inspection) -> bool:
    return (
        not inspection.objection and inspection.report.passed and row.status is Status.PENDING and not row.quick_check
    )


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

"""A release folder: the promoted sessions with their private records. Only `export` makes something public of it."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock, Timeout

from contextecho_relay_server.bundle.files import CONSENT, MANIFEST, SESSION
from contextecho_relay_server.bundle.inspection import inspect
from contextecho_relay_server.donations import recorded
from contextecho_relay_server.donations.contributors import Ranking
from contextecho_relay_server.donations.lineage import Lineage
from contextecho_relay_server.donations.points import scored
from contextecho_relay_server.donations.recorded import Recorded
from contextecho_relay_server.donations.upgrading import upgrade
from contextecho_relay_server.errors import newer_format
from contextecho_relay_server.release import documents, ledger, swap
from contextecho_relay_server.release.ledger import Decision, LedgerEntry
from contextecho_relay_server.storage.store import Store, sweep_partial_files
from contextecho_relay_server.storage.tables import Status, Submission
from contextecho_relay_server.values import count, json_object, now
from contextecho_schemas import BadInput, Blocked, DonateError
from contextecho_schemas.annotations import FOLDER as SETS
from contextecho_schemas.files import atomic_writer, private_folder, sha256_of, write_bytes

FORMAT_VERSION = 1
MARKER = "release.json"
_PASSED = (Status.ACCEPTED, Status.SUPERSEDED)
_DECISIONS: dict[Status, Decision] = {
    Status.WITHDRAWN: "WITHDRAWN",
    Status.REJECTED: "REJECTED",
    Status.SUPERSEDED: "SUPERSEDED",
}


def session_path(submission_id: str, is_set: bool = False) -> str:
    return f"{SETS}/{submission_id}.jsonl" if is_set else f"data/sessions/session_{submission_id}.jsonl"


def records_path(submission_id: str) -> str:
    return f"data/donations/{submission_id}"


@contextmanager
def open_release(root: Path) -> Iterator[Release]:
    lock = FileLock(private_folder(root) / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise Blocked(f"Another intake or export is using {root}.", "Wait for it to end.") from None
    try:
        swap.tidy(root)
        for folder in (
            root,
            root / "data/sessions",
            root / SETS,
            root / "data/donations",
            *root.glob(records_path("*/")),
        ):
            sweep_partial_files(folder)
        yield Release(root)
    finally:
        lock.release()


class Release:
    def __init__(self, root: Path) -> None:
        self.root = root
        marker = json_object((root / MARKER).read_bytes()) if (root / MARKER).exists() else {"stores": []}
        if marker and count(marker.get("format_version")) > FORMAT_VERSION:
            raise newer_format(f"The release {root}")
        if not marker or not isinstance(marker.get("stores"), list):
            raise BadInput(f"{root / MARKER} is damaged.", "Delete it and run intake again.")
        self.stores = [Path(str(path)) for path in marker["stores"]]
        self.entries = {entry.submission_id: entry for entry in ledger.read(root / ledger.PATH)}

    def _lists(self, row: Submission) -> bool:
        entry = self.entries.get(row.id)
        return entry is not None and entry.current and entry.session_sha256 == row.sha256

    def holds(self, row: Submission) -> bool:
        file = self.root / session_path(row.id, row.is_set)
        return self._lists(row) and file.is_file() and sha256_of(file) == row.sha256

    def accepted_audit(self, submission_id: str) -> dict[str, Any]:
        """The audit of a promoted session whose findings a maintainer accepted. Empty for any other."""
        review = json_object((self.root / records_path(submission_id) / "review_report.json").read_bytes()) or {}
        return dict(review["audit"]) if review.get("accepted_by_maintainer") else {}

    def promote(self, store: Store, row: Submission) -> None:
        """Copy a reviewed submission in. It counts once `save` has written the ledger."""
        source, target = store.folder(row.id), self.root / session_path(row.id, row.is_set)
        with (source / SESSION).open("rb") as session, atomic_writer(target) as sink:
            shutil.copyfileobj(session, sink, 1 << 20)
        if sha256_of(target) != row.sha256:
            target.unlink()
            raise Blocked("It changed during its review.", "Run intake again.")
        report = {"format_version": FORMAT_VERSION, "audit": row.audit, "quick_validation": row.quick_check}
        report["accepted_by_maintainer"] = row.approved
        self.write(f"{records_path(row.id)}/review_report.json", json.dumps(report, indent=2) + "\n")
        self._describe(store, row, self.entries.get(row.id) or LedgerEntry(row.id, "ACCEPTABLE", now()))
        with store.db.writing() as session:
            unchanged = (Submission.id == row.id, Submission.sha256 == row.sha256)
            session.execute(sa.update(Submission).where(*unchanged).values(promoted_sha256=row.sha256))

    def _describe(self, store: Store, row: Submission, entry: LedgerEntry) -> None:
        records, credit = records_path(row.id), row.credit.as_listed()
        for name in (MANIFEST, CONSENT):
            if (source := store.folder(row.id) / name).is_file():
                self.write(f"{records}/{name}", source.read_bytes())
        self.entries[row.id] = replace(
            entry,
            decision="ACCEPTABLE",
            superseded_by="",
            label=row.id,
            session_sha256=row.sha256,
            session_path=session_path(row.id, row.is_set),
            manifest_path=f"{records}/{MANIFEST}",
            consent_path=f"{records}/{CONSENT}",
            review_report_path=f"{records}/review_report.json",
            source_session_id=row.source_session_id,
            conversation_fingerprint=row.conversation_fingerprint,
            fingerprint_version=row.fingerprint_version,
            contributor=credit.name,
            credit_name=credit.name,
            contributor_email=credit.email,
            institute=credit.institute,
            donor_device_id=row.device_id,
            contributor_hash=row.contributor_hash,
            public_anonymous=credit.anonymous,
            scope=row.scope,
            records=row.records,
            turns=row.turns,
            compactions=row.compactions,
            **{name: row.description.get(name, "") for name in ledger.DESCRIPTIVE},
        )

    def follow(self, store: Store) -> tuple[list[LedgerEntry], list[LedgerEntry]]:
        """Hold what the store has accepted, with its present credit, and nothing else. Returns what came and went."""
        self.stores = list(dict.fromkeys([*self.stores, store.root]))
        upgrade(store)
        with store.changing() as session:  # an earlier release's console left that to intake
            for row in session.scalars(sa.select(Submission).where(Submission.status == Status.ACCEPTED)).all():
                if not self._lists(row):
                    Lineage.of(session, row).settle()
        came, went, rows = [], [], store.rows()
        for row in rows:
            entry, accepted = self.entries.get(row.id), row.status is Status.ACCEPTED
            if entry and accepted and self._lists(row):
                self._describe(store, row, entry)
            elif accepted and self._took(store, row):
                came.append(self.entries[row.id])
            elif entry:
                decision = _DECISIONS.get(row.status, "CHECK_REQUIRED")
                heir = (row.superseded_by or entry.superseded_by) if decision == "SUPERSEDED" else ""
                left = LedgerEntry(row.id, decision, entry.promoted_utc, superseded_by=heir)
                self.entries[row.id] = replace(left, supersedes_submission=entry.supersedes_submission)
                went += [self.entries[row.id]] * entry.current
        heirs = {row.id: row.superseded_by or row.id for row in rows if row.status in _PASSED}
        for (
            entry
        ) in self.current():  # a copy that stands again, or that another has superseded, is no longer this one's
            still = [old for old in entry.supersedes_submission if heirs.get(old) in (None, entry.submission_id)]
            self.entries[entry.submission_id] = replace(entry, supersedes_submission=still)
        for row in rows:
            if later := self.entries.get(row.superseded_by):
                earlier = sorted({*later.supersedes_submission, row.id})
                self.entries[row.superseded_by] = replace(later, supersedes_submission=earlier)
        self._order_as(rows)
        self._copy_recorded(store)
        return came, went

    def _order_as(self, rows: list[Submission]) -> None:
        """Points depend on the order, so the ledger has the relay's. Another store's rows keep their places."""
        ours = [row.id for row in rows if row.id in self.entries]
        moving, in_order = set(ours), iter(ours)
        names = [next(in_order) if name in moving else name for name in self.entries]
        self.entries = {name: self.entries[name] for name in names}

    def _copy_recorded(self, store: Store) -> None:
        with suppress(BadInput):  # `save` reports it, once the withdrawals are done
            Recorded.read(self.root)
            for name in recorded.FILES:
                source, copy = self.root / name, store.root / recorded.IN_STORE / name
                if source.is_file():
                    _write_if_changed(copy, source.read_bytes())
                else:
                    copy.unlink(missing_ok=True)

    def _took(self, store: Store, row: Submission) -> bool:
        """For one that the console accepted, or that came back, since intake last looked. Intake explains a failure."""
        try:
            row.audit = row.audit or inspect(store.folder(row.id)).audit  # a rebuilt index has none
            self.promote(store, row)
        except (DonateError, OSError):
            return False
        return True

    def current(self) -> list[LedgerEntry]:
        return [entry for entry in self.entries.values() if entry.current]

    def ranking(self) -> Ranking:
        return Ranking.of(scored(entry.given for entry in self.current()), Recorded.read(self.root))

    def save(self) -> None:
        """The ledger and the deletions come first, so that an error in a maintainer's file delays no withdrawal."""
        marker = {"format_version": FORMAT_VERSION, "stores": list(map(str, self.stores))}
        self.write(MARKER, json.dumps(marker, indent=2) + "\n")
        self.write(ledger.PATH, ledger.as_text(self.entries.values()))
        files = {path for is_set in (False, True) for path in self.root.glob(session_path("submission-*", is_set))}
        for path in files - {self.root / session_path(entry.submission_id, entry.is_set) for entry in self.current()}:
            path.unlink(missing_ok=True)
        current = {entry.submission_id for entry in self.current()}
        for records in list(self.root.glob(records_path("submission-*"))):
            if records.name not in current and records.is_dir():
                shutil.rmtree(records)
        for name, text in documents.summaries(self.current(), self.ranking()).items():
            self.write(name, text)

    def write(self, name: str, content: str | bytes) -> None:
        _write_if_changed(self.root / name, content.encode() if isinstance(content, str) else content)


def _write_if_changed(path: Path, data: bytes) -> None:
    if not path.is_file() or path.read_bytes() != data:
        write_bytes(path, data)

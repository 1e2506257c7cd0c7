"""Bringing into the index what it does not know: folders in the store, a staging dataset, published ledgers."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy.orm import Session

from contextecho_relay_server.bundle.files import FILES, SESSION
from contextecho_relay_server.bundle.inspection import Measured, measure
from contextecho_relay_server.donations import changes
from contextecho_relay_server.donations.lineage import Lineage, StatedVersion
from contextecho_relay_server.donations.upgrading import upgrade
from contextecho_relay_server.errors import Refused
from contextecho_relay_server.storage import notes
from contextecho_relay_server.storage.notes import Note
from contextecho_relay_server.storage.store import Store, log_event
from contextecho_relay_server.storage.tables import Status, Submission
from contextecho_relay_server.sync.hub import Hub, HubBusy
from contextecho_relay_server.values import json_object, line, now
from contextecho_schemas import DonateError
from contextecho_schemas.errors import explain_os_error
from contextecho_schemas.files import sha256_of
from contextecho_schemas.protocol import SUBMISSION_ID

PUBLISHED_LEDGER = "data/donations/ledger.jsonl"


def _measured(folder: Path) -> Measured | str:
    """A bundle's measures, or why it has none."""
    try:
        return measure(folder)
    except Refused as refusal:
        return refusal.cause


@dataclass
class Backfill:
    """One run, and its tally. A submission that cannot be taken in becomes an error, and the rest go on."""

    store: Store
    scanned: int = 0
    added: int = 0
    refreshed: int = 0
    errors: list[str] = field(default_factory=list)

    @contextmanager
    def _one(self, name: str, ends_on: type[Exception] | tuple[()] = ()) -> Iterator[None]:
        try:
            yield
        except ends_on:
            raise
        except (DonateError, OSError) as error:
            self.errors.append(f"{name}: {explain_os_error(error) if isinstance(error, OSError) else error}")

    def from_folder(self) -> Backfill:
        found = {path.name for path in self.store.pending.iterdir() if path.is_dir() and not path.is_symlink()}
        found |= {path.stem for path in (self.store.root / notes.FOLDER).glob("*.json")}
        known = {row.id for row in self.store.rows()}
        self.scanned += len(found)
        for name in sorted(filter(SUBMISSION_ID.fullmatch, found - known)):
            with self._one(name):
                note, measured = Note.read(self.store.note_path(name)), _measured(self.store.folder(name))
                with self.store.changing() as session:
                    if session.get(Submission, name) is None:
                        self._add(session, name, measured, note)
        upgrade(self.store)
        return self

    def undo_resets(self) -> Backfill:
        with self.store.db.writing() as session:
            for row in session.query(Submission).where(~Submission.indexed, Submission.status != Status.WITHDRAWN):
                row.indexed = True
                self.added += 1
                log_event(session, "backfill_added", submission_id=row.id)
        return self

    def from_hubs(self) -> Backfill:
        """For the relay that owns the staging dataset."""
        settings = self.store.settings
        if settings.hub_repo:
            with self._one(settings.hub_repo):
                self.from_staging(follow=False)
        for repo in settings.backfill_repos:
            if repo != settings.hub_repo:
                with self._one(repo):
                    self._from_published(Hub(repo, settings.hub_token))
        return self

    def from_staging(self, *, follow: bool) -> Backfill:
        """Copy the staging dataset's submissions. With `follow`, later changes and deletions there are copied too."""
        hub = Hub(self.store.settings.hub_repo, self.store.settings.hub_token)
        listed = _by_submission(hub.versions())
        rows = {row.id: row for row in self.store.rows()}
        self.scanned += len(listed.keys() - rows.keys())
        for name, paths in listed.items():
            with self._one(name, ends_on=HubBusy):
                row, version = rows.get(name), hashlib.sha256(repr(sorted(paths.items())).encode()).hexdigest()
                if row is None or (row.upstream_repo == hub.repo and row.has_files and row.upstream_version != version):
                    self._copy(hub, name, paths, version if follow or row else "")
                elif row.has_files and not row.incoming and not self.store.has_current(row):
                    self._restore(hub, row, paths)
        with self.store.changing() as session:
            for row in session.query(Submission).where(Submission.upstream_repo == hub.repo):
                if row.id not in listed:
                    changes.withdraw(session, row, "maintainer", "It was removed from the staging dataset.")
        upgrade(self.store)
        return self

    def _add(self, session: Session, name: str, measured: Measured | str, note: Note | None) -> Submission:
        when = (isinstance(measured, Measured) and measured.claimed_utc) or now()
        row = Submission(id=name, status=Status.PENDING, submitted_utc=when, updated_utc=now())
        session.add(row)
        session.flush()
        _describe(session, row, measured, note)
        self.added += 1
        log_event(session, "backfill_added", submission_id=name)
        return row

    def _copy(self, hub: Hub, name: str, paths: dict[str, str], version: str) -> None:
        with self.store.incoming() as folder:
            note = _download(hub, paths, folder)
            measured = _measured(folder)
            self.store.make_durable(folder)
            with self.store.changing() as session:
                row = session.get(Submission, name)
                if row is None:
                    row = self._add(session, name, measured, note)
                elif not row.upstream_repo or not row.has_files:
                    return
                elif _update(session, row, measured, note):
                    self.refreshed += 1
                else:
                    row.upstream_version = version
                    return
                row.upstream_repo, row.upstream_version, row.unpushed = hub.repo if version else "", version, False
                self.store.hand_over(row, folder)

    def _restore(self, hub: Hub, known: Submission, paths: dict[str, str]) -> None:
        """The index is shared or has outlived its disk, and only the files are wanted."""
        with self.store.incoming() as folder:
            _download(hub, paths, folder)
            if not (folder / SESSION).is_file() or sha256_of(folder / SESSION) != known.sha256:
                return  # the Hub has not caught up with the index yet
            self.store.make_durable(folder)
            with self.store.changing() as session:
                if (row := session.get_one(Submission, known.id)).revision == known.revision:
                    self.store.hand_over(row, folder)
                    self.refreshed += 1

    def _from_published(self, hub: Hub) -> None:
        with self.store.incoming() as folder:
            hub.download(PUBLISHED_LEDGER, folder / "ledger")
            entries = list(filter(None, map(json_object, (folder / "ledger").read_bytes().split(b"\n"))))
        with self.store.db.writing() as session:
            for entry in entries:
                self.scanned += 1
                sha256 = line(entry.get("session_sha256"))
                name = f"public-session-{sha256[:12]}"
                ours = session.get(Submission, line(entry.get("submission_id")))
                if sha256 and not ours and not session.get(Submission, name):
                    dates = {"submitted_utc": now(), "updated_utc": now()}
                    facts = vars(StatedVersion.of(entry))
                    session.add(Submission(id=name, status=Status.PUBLISHED, sha256=sha256, **dates, **facts))
                    self.added += 1
                    log_event(session, "backfill_added", submission_id=name)


def _by_submission(versions: dict[str, str]) -> dict[str, dict[str, str]]:
    listed: dict[str, dict[str, str]] = {}
    for path, version in versions.items():
        folder, _, file = path.rpartition("/")
        if folder == notes.FOLDER:
            name = file.removesuffix(".json")
        else:
            name = folder.removeprefix("pending/") if folder.startswith("pending/") and file in FILES else ""
        if SUBMISSION_ID.fullmatch(name):
            listed.setdefault(name, {})[path] = version
    return listed


def _download(hub: Hub, paths: dict[str, str], folder: Path) -> Note | None:
    for path in paths:
        hub.download(path, folder / ("note" if path.startswith(notes.FOLDER) else path.rpartition("/")[2]))
    note = Note.read(folder / "note")
    (folder / "note").unlink(missing_ok=True)
    return note


def _describe(session: Session, row: Submission, measured: Measured | str, note: Note | None) -> None:
    if isinstance(measured, Measured):
        row.take_bundle(measured)
    row.move_to(Status.PENDING)
    if note and note.status is Status.WITHDRAWN:
        changes.withdraw(session, row, "")  # the note says by whom
    if note:
        note.apply(row)
    if isinstance(measured, str) and row.status in (Status.PENDING, Status.ACCEPTED):
        row.move_to(Status.HELD, measured)


def _update(session: Session, row: Submission, measured: Measured | str, note: Note | None) -> bool:
    """Follow a change upstream, and say whether its files are wanted. Same bytes keep a decision made here."""
    if note and (objection := note.fields["objection"]) and objection is not row.objection:
        Lineage.of(session, row).bind(objection)
    decided_there = note and note.status in (Status.WITHDRAWN, Status.REJECTED)
    if isinstance(measured, str) or decided_there or measured.sha256 not in (row.sha256, row.received_sha256):
        _describe(session, row, measured, note)
        Lineage.of(session, row).settle()
        return True
    changes.change_credit(session, row, (note.credit if note and note.credit else measured.credit).as_fields())
    row.count_for(note.fields.get("contributor_hash", "") if note else "")
    if note and note.fields.get("approved_sha256") == row.sha256 and not row.approved:
        note.apply(row)
        row.touch()
        Lineage.of(session, row).settle()
    return False

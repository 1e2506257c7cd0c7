"""A store is a folder and an index that agree, whenever the process dies.

New files are written whole under `incoming/`. One transaction then names that folder in the submission's row, and
`settle` moves it to `pending/<id>/`. Whoever opens the store next finishes a move that was cut short, and deletes
incoming folders that nobody holds.
"""

from __future__ import annotations

import json
import logging
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock, Timeout
from sqlalchemy.orm import Session

from contextecho_relay_server.bundle.files import MANIFEST, SESSION, DonorCredit
from contextecho_relay_server.errors import Refused, newer_format
from contextecho_relay_server.settings import Settings
from contextecho_relay_server.storage import notes
from contextecho_relay_server.storage.database import Database, parse_url, without_password
from contextecho_relay_server.storage.tables import Event, Status, Submission
from contextecho_relay_server.values import count, json_object
from contextecho_schemas import BadInput, DonateError
from contextecho_schemas.files import private_folder, sha256_of, write_json, write_text
from contextecho_schemas.protocol import SUBMISSION_ID

log = logging.getLogger("contextecho.relay")

FORMAT_VERSION = 1
MARKER = "store.json"
OLDEST_FIRST = (Submission.submitted_utc, Submission.records, Submission.id)


def flush(path: Path) -> None:
    """Make a file's bytes, or a folder's list of names, outlast a power cut."""
    if os.name == "nt" and path.is_dir():
        return  # Windows cannot open a folder, and journals renames itself
    handle = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(handle)
    finally:
        os.close(handle)


def sweep_partial_files(folder: Path) -> None:
    """Delete what killed writers left. Call it while holding the lock under which the folder is written."""
    for path in folder.glob(".partial-*"):
        if path.is_file():
            path.unlink()


def log_event(session: Session, event: str, **details: Any) -> None:
    session.add(Event(event=event, details=details))


def logged(session: Session, event: str, submission_id: str) -> list[dict[str, Any]]:
    """The details of each time that this happened to the submission."""
    found = session.scalars(sa.select(Event.details).where(Event.event == event))
    return [details for details in found if details.get("submission_id") == submission_id]


def staged(session: Session, submission_id: str) -> Submission:
    row = session.get(Submission, submission_id)
    if row is None or not row.has_files:
        raise Refused(404, "No such submission is staged here.")
    return row


class Store:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.root = private_folder(settings.store)
        self.pending = private_folder(self.root / "pending")
        self._incoming = private_folder(self.root / "incoming")
        with FileLock(self.root / "store.lock"):
            marker = self._read_marker()
            self.id: str = marker["id"]
            self.address_key: str = marker["address_key"]
            url = self._index_url(marker["database"])
            self.db = Database(url)
            wanted = marker | {"database": without_password(url) if settings.database_url else marker["database"]}
            if wanted != marker or not (self.root / MARKER).exists():
                write_json(self.root / MARKER, wanted)
        self.recover()

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *_: object) -> None:
        self.db.close()

    def _read_marker(self) -> dict[str, Any]:
        path = self.root / MARKER
        fresh = {"format_version": FORMAT_VERSION, "id": secrets.token_hex(8), "address_key": secrets.token_hex(16)}
        fresh["database"] = ""
        marker = (json_object(path.read_bytes()) or {}) if path.exists() else fresh
        if count(marker.get("format_version")) > FORMAT_VERSION:
            raise newer_format(f"The store {self.root}")
        if not fresh.keys() <= marker.keys():
            raise BadInput(f"{path} is damaged.", "Restore it from a backup, or delete it to have a new one made.")
        return marker

    def _index_url(self, remembered: str) -> sa.URL:
        """The store remembers its database, so that `intake` cannot be run against an empty one by mistake."""
        if chosen := self.settings.database_url or remembered:
            return parse_url(chosen)
        (self.root / "index.sqlite3").touch(mode=0o600)
        return sa.URL.create("sqlite", database=str(self.root / "index.sqlite3"))

    def folder(self, submission_id: str) -> Path:
        if not SUBMISSION_ID.fullmatch(submission_id):
            raise Refused(400, "That is not a submission id.")
        return self.pending / submission_id

    def note_path(self, submission_id: str) -> Path:
        return self.root / notes.FOLDER / f"{self.folder(submission_id).name}.json"

    def has_current(self, row: Submission) -> bool:
        """Whether the session in this folder is the one that the index describes."""
        session = self.folder(row.id) / SESSION
        return session.is_file() and sha256_of(session) == row.sha256

    def rows(self, *where: sa.SQLColumnExpression[bool]) -> list[Submission]:
        """Oldest first."""
        query = sa.select(Submission).where(*where).order_by(*OLDEST_FIRST)
        with self.db.reading() as session:
            return list(session.scalars(query))

    def staged(self, submission_id: str) -> Submission:
        with self.db.reading() as session:
            return staged(session, submission_id)

    @contextmanager
    def incoming(self) -> Iterator[Path]:
        """An empty folder for new files. It is deleted afterwards, unless a row was given it with `hand_over`."""
        folder = self._incoming / secrets.token_hex(12)
        try:
            with FileLock(folder.with_suffix(".lock"), thread_local=False):
                folder.mkdir(mode=0o700)
                try:
                    yield folder
                finally:
                    if folder.exists() and not self.rows(Submission.unsettled, Submission.incoming == folder.name):
                        shutil.rmtree(folder, ignore_errors=True)
        finally:
            with suppress(OSError):
                folder.with_suffix(".lock").unlink()

    def make_durable(self, folder: Path) -> None:
        for path in (*folder.iterdir(), folder, self._incoming):
            flush(path)

    def hand_over(self, row: Submission, folder: Path) -> None:
        """Make a durable incoming folder the row's files, as of the transaction's commit."""
        row.incoming, row.holder, row.unsettled = folder.name, self.id, True

    @contextmanager
    def changing(self) -> Iterator[Session]:
        """A transaction on submissions. When the block is left, their files are as the index says."""
        with self.db.writing() as session:
            yield session
            touched = [row.id for row in session if isinstance(row, Submission)]
        for submission_id, error in self.settle().items():
            if submission_id in touched:
                raise error

    def settle(self) -> dict[str, Exception]:
        """Returns what could not be settled. That is tried again next time, and holds up no other submission."""
        mine = (Submission.unsettled, sa.or_(Submission.incoming == "", Submission.holder == self.id))
        failures: dict[str, Exception] = {}
        if self.rows(*mine):
            with self.db.writing() as session:
                for row in session.scalars(sa.select(Submission).where(*mine)):
                    try:
                        self._settle(row)
                    except (OSError, DonateError) as error:
                        failures[row.id] = error
        return failures

    def refresh(self, submission_id: str) -> None:
        """Write a submission's note and credit again, as a change may have been settled in another folder."""
        with self.db.writing() as session:
            if (row := session.get(Submission, submission_id)) and not row.incoming:
                self._settle(row)

    def _settle(self, row: Submission) -> None:
        folder = self.folder(row.id)
        if row.incoming and (self._incoming / row.incoming).is_dir():
            self.discard(folder)
            (self._incoming / row.incoming).rename(folder)
            flush(self.pending)
        if row.status is Status.WITHDRAWN:
            self.discard(folder)
        elif row.credit_fields:
            sweep_partial_files(folder)
            _write_credit(folder / MANIFEST, row)
        notes.Note.of(row).write(self.note_path(row.id))
        row.incoming, row.unsettled = "", False

    def discard(self, folder: Path) -> None:
        """Moved away first, so that `pending/` never shows part of a donation. Call it while writing to the index."""
        if folder.exists():
            moved = folder.rename(self._incoming / secrets.token_hex(12))
            flush(self.pending)
            if moved.is_symlink():
                moved.unlink()
            else:
                shutil.rmtree(moved)

    def recover(self) -> None:
        """Finish what a dead process committed, and delete what it had not."""
        for submission_id, error in self.settle().items():
            log.warning("The files of %s lag behind the index: %s", submission_id, error)
        if any((self.root / notes.FOLDER).glob(".partial-*")):
            with self.db.writing():
                sweep_partial_files(self.root / notes.FOLDER)
        for folder in [path for path in self._incoming.iterdir() if path.is_dir()]:
            with suppress(Timeout):
                with FileLock(folder.with_suffix(".lock"), timeout=0), self.db.writing() as session:
                    if not session.scalar(sa.select(Submission.id).where(Submission.incoming == folder.name)):
                        shutil.rmtree(folder, ignore_errors=True)
                folder.with_suffix(".lock").unlink(missing_ok=True)
        for row in self.rows(Submission.status == Status.WITHDRAWN):
            if not row.unsettled and self.folder(row.id).exists():  # withdrawn through another store
                with self.db.writing():
                    self.discard(self.folder(row.id))


def _write_credit(path: Path, row: Submission) -> None:
    manifest = json_object(path.read_bytes()) if path.is_file() else None
    if manifest is not None and DonorCredit.of(manifest) != row.credit:
        manifest |= row.credit_fields | {"contributor": row.credit.name, "metadata_updated_utc": row.updated_utc}
        write_text(path, json.dumps(manifest, indent=2) + "\n")

"""What the index knows of a submission and its files do not. Kept beside them, so that a lost index can be rebuilt."""

from __future__ import annotations

from dataclasses import asdict, dataclass, fields
from pathlib import Path

from contextecho_relay_server.errors import newer_format
from contextecho_relay_server.tables import Status, Submission
from contextecho_relay_server.values import count, json_object, prose
from contextecho_schemas import BadInput
from contextecho_schemas.files import write_json

FORMAT_VERSION = 1
FOLDER = "maintainer/notes"


@dataclass(frozen=True)
class Note:
    status: str
    reason: str
    submitted_utc: str
    updated_utc: str
    reviewed_utc: str
    secret_hash: str
    received_sha256: str
    approved_sha256: str

    @classmethod
    def of(cls, row: Submission) -> Note:
        return cls(**{field.name: getattr(row, field.name) for field in fields(cls)} | {"status": row.status.value})

    @classmethod
    def read(cls, path: Path) -> Note | None:
        if not path.is_file():
            return None
        stored = json_object(path.read_bytes()) or {}
        if count(stored.get("format_version")) > FORMAT_VERSION:
            raise newer_format(path)
        if stored.get("status") not in [status.value for status in Status]:
            raise BadInput(f"{path} is damaged.", "Restore it, or delete it to review the submission afresh.")
        return cls(**{field.name: prose(stored.get(field.name), 2000) for field in fields(cls)})

    def write(self, path: Path) -> None:
        write_json(path, {"format_version": FORMAT_VERSION} | asdict(self))

    def apply(self, row: Submission) -> None:
        for name, value in (asdict(self) | {"status": Status(self.status)}).items():
            setattr(row, name, value)

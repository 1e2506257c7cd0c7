"""What the index knows of a submission and its files do not. Kept beside them, so that a lost index can be rebuilt."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from contextecho_relay_server.bundle.files import DonorCredit
from contextecho_relay_server.errors import newer_format
from contextecho_relay_server.storage.tables import Objection, Status, Submission
from contextecho_relay_server.values import count, json_object, prose
from contextecho_schemas import BadInput
from contextecho_schemas.files import write_json

FORMAT_VERSION = 4
FOLDER = "maintainer/notes"

_TEXTS = (
    *("reason", "submitted_utc", "updated_utc", "reviewed_utc", "scrubbed_utc", "uploaded_utc"),
    *("secret_hash", "follows", "source_session_id", "received_sha256", "approved_sha256"),
    *("superseded_by", "withdrawn_by", "objected_session", "contributor_hash"),
)


@dataclass(frozen=True)
class Note:
    status: Status
    credit: DonorCredit | None
    fields: dict[str, Any]

    @classmethod
    def of(cls, row: Submission) -> Note:
        fields = {name: getattr(row, name) for name in (*_TEXTS, "reach", "retired", "objection", "upgrade_due")}
        return cls(row.status, row.credit if row.credit_fields else None, fields)

    @classmethod
    def read(cls, path: Path) -> Note | None:
        if not path.is_file():
            return None
        stored = json_object(path.read_bytes()) or {}
        if count(stored.get("format_version")) > FORMAT_VERSION:
            raise newer_format(path)
        if stored.get("status") not in list(Status) or stored.get("objection", "") not in list(Objection):
            raise BadInput(f"{path} is damaged.", "Restore it, or delete it to review the submission afresh.")
        status = Status(stored["status"])
        credit = DonorCredit.of(stored["credit"]) if isinstance(stored.get("credit"), dict) else None
        fields: dict[str, Any] = {name: prose(stored[name], 2000) for name in _TEXTS if name in stored}
        retired = stored.get("retired", status is Status.SUPERSEDED)  # as the index's migration has it
        fields |= {"reach": count(stored.get("reach")), "retired": bool(retired)}
        fields["objection"] = Objection(stored.get("objection", ""))
        fields["upgrade_due"] = bool(stored.get("upgrade_due", status is not Status.WITHDRAWN))
        return cls(status, credit, fields)

    def write(self, path: Path) -> None:
        credit = self.credit and self.credit.as_fields()
        head = {"format_version": FORMAT_VERSION, "status": self.status.value, "credit": credit}
        write_json(path, head | self.fields)

    def apply(self, row: Submission) -> None:
        row.status = self.status
        if self.credit:
            row.credit_fields = self.credit.as_fields()
        for name, value in self.fields.items():
            setattr(row, name, value)

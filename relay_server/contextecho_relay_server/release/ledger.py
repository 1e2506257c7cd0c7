"""The ledger: one row for each submission that was ever promoted."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from contextecho_relay_server.bundle.annotations import is_set
from contextecho_relay_server.bundle.files import DonorCredit
from contextecho_relay_server.donations.points import TRAITS, GivenSession, Giver
from contextecho_relay_server.errors import newer_format
from contextecho_relay_server.values import count, json_object
from contextecho_schemas import BadInput, Scope
from contextecho_schemas.validation import faults, validate

FORMAT_VERSION = 4
PATH = "data/donations/ledger.jsonl"

Decision = Literal["ACCEPTABLE", "SUPERSEDED", "WITHDRAWN", "REJECTED", "CHECK_REQUIRED"]

DESCRIPTIVE = ("agent", "model", "org", "domain", "language", "privacy_tier", "source_format")
_PUBLIC = (
    *("format_version", "submission_id", "label", "decision", "promoted_utc", "session_sha256", "session_path"),
    *("manifest_path", "public_anonymous", "records", "turns", "compactions", "scope", *DESCRIPTIVE),
)


@dataclass(frozen=True)
class LedgerEntry:
    """A row. One that has left the release keeps its id, date and decision, and nothing of its donor."""

    submission_id: str
    decision: Decision
    promoted_utc: str
    format_version: int = 2
    label: str = ""
    session_sha256: str = ""
    session_path: str = ""
    manifest_path: str = ""
    consent_path: str = ""
    review_report_path: str = ""
    source_session_id: str = ""
    conversation_fingerprint: str = ""
    fingerprint_version: str = ""
    contributor: str = ""
    credit_name: str = ""
    contributor_email: str = ""
    institute: str = ""
    donor_device_id: str = ""
    contributor_hash: str = ""
    public_anonymous: bool = True
    agent: str = ""
    model: str = ""
    org: str = ""
    domain: str = ""
    language: str = ""
    privacy_tier: str = ""
    source_format: str = ""
    scope: str = Scope.EVERYTHING.value  # the only one that a row of version 1 can have
    records: int = 0
    turns: int = 0
    compactions: int = 0
    superseded_by: str = ""
    supersedes_submission: list[str] = field(default_factory=list)

    @property
    def current(self) -> bool:
        return self.decision == "ACCEPTABLE"

    @property
    def is_set(self) -> bool:
        return is_set(vars(self))

    @property
    def credit(self) -> DonorCredit:
        return DonorCredit(self.credit_name, self.contributor_email, self.institute, self.public_anonymous)

    @property
    def given(self) -> GivenSession:
        giver = Giver(self.credit, self.contributor_hash, self.donor_device_id)
        description = {name: getattr(self, name) for name in (*TRAITS, "source_format")}
        return GivenSession(self.submission_id, giver, description, self.turns, self.compactions)

    def public(self, credited_as: str) -> dict[str, Any]:
        """Built from a list of what may be shown. Lineage ids are not on it: they let a stranger query the relay."""
        shown = {name: getattr(self, name) for name in _PUBLIC}
        return shown | {"format_version": self._version_needed, "public_credit": credited_as}

    def stored(self) -> dict[str, Any]:
        """A row of version 1 stays one for as long as that can say all of it. Version 4 adds the contributor."""
        if self.contributor_hash:
            return asdict(self) | {"format_version": FORMAT_VERSION}
        fields = {name: value for name, value in asdict(self).items() if name != "contributor_hash"}
        if self.format_version == 1 and self.scope == Scope.EVERYTHING.value:
            return {name: value for name, value in fields.items() if name != "scope"}
        return fields | {"format_version": self._version_needed}

    @property
    def _version_needed(self) -> int:
        """Version 3 adds only the scope `prose`, so a reader of version 2 can go on reading the other rows."""
        return 3 if self.scope == Scope.PROSE.value else 2


def sessions_and_sets(entries: list[LedgerEntry]) -> tuple[list[LedgerEntry], list[LedgerEntry]]:
    return [entry for entry in entries if not entry.is_set], [entry for entry in entries if entry.is_set]


def read(path: Path) -> list[LedgerEntry]:
    entries = []
    for number, text in enumerate(path.read_bytes().split(b"\n") if path.exists() else [], 1):
        if not text.strip():
            continue
        row = json_object(text) or {}
        if count(row.get("format_version")) > FORMAT_VERSION:
            raise newer_format(path)
        if problems := faults("ledger", row) or ["it is from an export"] * ("public_credit" in row):
            remedy = "Restore it, or run intake with a new --release folder, which rebuilds it from the store."
            raise BadInput(f"Line {number} of {path} is not a ledger row ({problems[0]}).", remedy)
        entries.append(LedgerEntry(**row))
    return entries


def as_text(rows: Iterable[LedgerEntry | dict[str, Any]]) -> str:
    lines = []
    for row in rows:
        validate("ledger", fields := row.stored() if isinstance(row, LedgerEntry) else row)
        lines.append(json.dumps(fields, ensure_ascii=False) + "\n")
    return "".join(lines)

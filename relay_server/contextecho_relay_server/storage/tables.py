"""The index. A change here needs a new file in `migrations/versions`."""

from __future__ import annotations

from enum import Enum
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from contextecho_relay_server.bundle.annotations import is_set
from contextecho_relay_server.bundle.files import DonorCredit
from contextecho_relay_server.bundle.inspection import Measured
from contextecho_relay_server.values import now
from contextecho_schemas import Scope


class Status(str, Enum):
    PENDING = "pending"
    HELD = "held"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    SUPERSEDED = "superseded"
    WITHDRAWN = "withdrawn"
    PUBLISHED = "published"  # known only from another dataset's ledger: it has no files here


class Objection(str, Enum):
    """What a maintainer did to a copy of a session. No other copy is then published unread."""

    NONE = ""
    SCRUBBED = "scrubbed"
    REJECTED = "rejected"
    DELETED = "deleted"
    OVERWRITTEN = "overwritten"  # its donor has since replaced the files, perhaps with all that was taken out


def _by_value(kind: type[Enum]) -> sa.Enum:
    return sa.Enum(kind, native_enum=False, length=16, values_callable=lambda members: [m.value for m in members])


class Base(DeclarativeBase):
    type_annotation_map = {  # noqa: RUF012 - SQLAlchemy's own convention
        str: sa.Text,
        int: sa.BigInteger,
        dict[str, Any]: sa.JSON,
        Status: _by_value(Status),
        Objection: _by_value(Objection),
    }


class Submission(Base):
    __tablename__ = "submissions"

    id: Mapped[str] = mapped_column(primary_key=True)
    status: Mapped[Status]
    reason: Mapped[str] = mapped_column(default="")
    submitted_utc: Mapped[str]
    updated_utc: Mapped[str]
    reviewed_utc: Mapped[str] = mapped_column(default="")
    scrubbed_utc: Mapped[str] = mapped_column(default="")
    uploaded_utc: Mapped[str] = mapped_column(default="")  # when its latest upload began; empty if it came another way
    withdrawn_by: Mapped[str] = mapped_column(default="")  # "donor" or "maintainer"
    secret_hash: Mapped[str] = mapped_column(default="", index=True)
    follows: Mapped[str] = mapped_column(default="")  # hashes of the secrets of earlier copies, with spaces between
    reach: Mapped[int] = mapped_column(default=0)  # the most turns of any upload that it followed or replaced
    superseded_by: Mapped[str] = mapped_column(default="")
    retired: Mapped[bool] = mapped_column(
        default=False
    )  # a later copy left part of it out: once superseded, it stays so
    objection: Mapped[Objection] = mapped_column(default=Objection.NONE, index=True)
    objected_session: Mapped[str] = mapped_column(default="")  # once it is withdrawn: hashes of its two lineage ids
    upgrade_due: Mapped[bool] = mapped_column(default=False)  # an earlier release decided on it; see `upgrading`
    indexed: Mapped[bool] = mapped_column(default=True)  # false after a reset: it blocks no upload
    upstream_repo: Mapped[str] = mapped_column("origin", default="")  # its Hub dataset, if another relay owns it
    upstream_version: Mapped[str] = mapped_column("origin_version", default="")

    sha256: Mapped[str] = mapped_column(default="", index=True)
    received_sha256: Mapped[str] = mapped_column(default="", index=True)  # before any scrubbing here
    approved_sha256: Mapped[str] = mapped_column(default="")  # the bytes that a maintainer accepted
    promoted_sha256: Mapped[str] = mapped_column(default="")  # the bytes that intake last put in a release
    bundle_digest: Mapped[str] = mapped_column(default="")  # of the upload, to recognise a retry
    source_session_id: Mapped[str] = mapped_column(default="", index=True)
    conversation_fingerprint: Mapped[str] = mapped_column(default="", index=True)
    fingerprint_version: Mapped[str] = mapped_column(default="")
    size: Mapped[int] = mapped_column(default=0)
    records: Mapped[int] = mapped_column(default=0)
    turns: Mapped[int] = mapped_column(default=0)
    claimed_turns: Mapped[int] = mapped_column(default=0)
    compactions: Mapped[int] = mapped_column(default=0)
    description: Mapped[dict[str, Any]] = mapped_column(default=dict)
    audit: Mapped[dict[str, Any]] = mapped_column(default=dict)
    quick_check: Mapped[dict[str, Any]] = mapped_column(default=dict)

    credit_fields: Mapped[dict[str, Any]] = mapped_column(default=dict)
    device_id: Mapped[str] = mapped_column(default="", index=True)
    contributor_hash: Mapped[str] = mapped_column(default="", index=True)  # of its donor's key for this relay

    # A change is committed here first. The folder and then the Hub catch up, also after a crash.
    revision: Mapped[int] = mapped_column(default=0)
    unsettled: Mapped[bool] = mapped_column(default=False, index=True)
    unpushed: Mapped[bool] = mapped_column(default=False, index=True)
    incoming: Mapped[str] = mapped_column(default="")  # the folder that holds its next files
    holder: Mapped[str] = mapped_column(default="")  # the id of the store which has that folder

    @property
    def credit(self) -> DonorCredit:
        return DonorCredit.of(self.credit_fields) if self.credit_fields else DonorCredit()

    @property
    def scope(self) -> str:
        return str(self.description.get("scope") or Scope.EVERYTHING.value)

    @property
    def is_set(self) -> bool:
        """Whether it is a set of annotations, which has records and no turns."""
        return is_set(self.description or {})

    @property
    def secret_hashes(self) -> set[str]:
        return {self.secret_hash, *self.follows.split()} - {""}

    @property
    def has_files(self) -> bool:
        return self.status not in (Status.WITHDRAWN, Status.PUBLISHED)

    @property
    def approved(self) -> bool:
        return bool(self.sha256) and self.approved_sha256 == self.sha256

    @property
    def decision(self) -> str:
        """The status in the words of the protocol and the ledger."""
        words = {Status.PENDING: "", Status.ACCEPTED: "ACCEPTABLE", Status.HELD: "CHECK_REQUIRED"}
        return words.get(self.status, self.status.name)

    @property
    def promoted(self) -> bool:
        return self.status is Status.ACCEPTED and self.promoted_sha256 == self.sha256

    def touch(self) -> None:
        self.updated_utc = now()
        self.revision = (self.revision or 0) + 1
        self.unsettled = self.unpushed = True

    def move_to(self, status: Status, reason: str = "") -> None:
        self.status, self.reason, self.superseded_by = status, reason, ""
        self.touch()

    def count_for(self, contributor_hash: str) -> None:
        """Its date stays, as that tells the donor when it was last judged."""
        if contributor_hash and contributor_hash != self.contributor_hash:
            updated, self.contributor_hash = self.updated_utc, contributor_hash
            self.touch()
            self.updated_utc = updated

    def take_session(self, measured: Measured) -> None:
        self.sha256, self.size, self.records = measured.sha256, measured.size, measured.records
        self.turns, self.compactions = measured.turns, measured.compactions

    def take_bundle(self, measured: Measured) -> None:
        self.take_session(measured)
        self.received_sha256, self.bundle_digest = measured.sha256, measured.bundle_digest
        # A replacement may have been made from the copy that was sent, which is another file.
        self.source_session_id = self.source_session_id or measured.source_session_id
        self.conversation_fingerprint = measured.conversation_fingerprint
        self.fingerprint_version = measured.fingerprint_version
        self.claimed_turns, self.device_id = measured.claimed_turns, measured.device_id
        self.description, self.credit_fields = dict(measured.description), measured.credit.as_fields()
        self.audit, self.quick_check, self.scrubbed_utc = {}, {}, ""


class Ticket(Base):
    """A request that came with no proof of ownership. It changes nothing until a maintainer acts."""

    __tablename__ = "tickets"

    id: Mapped[str] = mapped_column(primary_key=True)
    kind: Mapped[str]  # "metadata" or "support"
    submission_id: Mapped[str] = mapped_column(index=True)
    status: Mapped[str] = mapped_column(default="pending")
    submitted_utc: Mapped[str] = mapped_column(default=now)
    fields: Mapped[dict[str, Any]]


class Claim(Base):
    """A device's bookmark of a submission. It grants nothing."""

    __tablename__ = "claims"

    device_id: Mapped[str] = mapped_column(primary_key=True)
    submission_id: Mapped[str] = mapped_column(primary_key=True)
    turns: Mapped[int]
    submitted_utc: Mapped[str]


class Event(Base):
    """The maintainer's log: ids and counts, never text or identity."""

    __tablename__ = "events"

    id: Mapped[int] = mapped_column(sa.Integer, primary_key=True)
    ts: Mapped[str] = mapped_column(default=now)
    event: Mapped[str]
    details: Mapped[dict[str, Any]]


class BarredSecret(Base):
    """A secret that was withdrawn before any upload had arrived with it."""

    __tablename__ = "barred"

    secret_hash: Mapped[str] = mapped_column(primary_key=True)
    since: Mapped[int]


class RateLimitUse(Base):
    """How much of one rate limit an address has used. The key is a keyed hash, and the row goes within two hours."""

    __tablename__ = "allowances"

    key: Mapped[str] = mapped_column(primary_key=True)
    since: Mapped[int]
    used: Mapped[int]

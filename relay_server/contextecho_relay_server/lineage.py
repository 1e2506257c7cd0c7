"""Which submissions are one session, and when a session has grown enough to be given again."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Protocol

import sqlalchemy as sa
from sqlalchemy.orm import Session

from contextecho_relay_server.settings import Settings
from contextecho_relay_server.tables import Status, Submission
from contextecho_relay_server.values import count, line

IN_INDEX = sa.and_(Submission.indexed, Submission.status != Status.WITHDRAWN)
_IN_LINEAGE = sa.and_(IN_INDEX, Submission.status != Status.REJECTED)


class SessionVersion(Protocol):
    """A session at some length: an upload, a row or a question."""

    @property
    def source_session_id(self) -> str: ...
    @property
    def conversation_fingerprint(self) -> str: ...
    @property
    def turns(self) -> int: ...
    @property
    def records(self) -> int: ...


@dataclass(frozen=True)
class StatedVersion:
    """A version as a client or a ledger describes it, not as measured here."""

    source_session_id: str
    conversation_fingerprint: str
    turns: int
    records: int

    @classmethod
    def of(cls, item: Any) -> StatedVersion:
        given = item if isinstance(item, dict) else {}
        ids = line(given.get("source_session_id")), line(given.get("conversation_fingerprint"))
        return cls(*ids, count(given.get("turns")), count(given.get("records")))


def related_to(version: SessionVersion) -> sa.ColumnElement[bool]:
    pairs = (
        (Submission.source_session_id, version.source_session_id),
        (Submission.conversation_fingerprint, version.conversation_fingerprint),
    )
    return sa.or_(sa.false(), *(column == value for column, value in pairs if value))


def same_bytes(sha256: str) -> sa.ColumnElement[bool]:
    return sa.or_(Submission.sha256 == sha256, Submission.received_sha256 == sha256) if sha256 else sa.false()


def relatives(session: Session, version: SessionVersion) -> list[Submission]:
    """The submissions that this version must outgrow, oldest first."""
    query = sa.select(Submission).where(_IN_LINEAGE, related_to(version)).order_by(Submission.submitted_utc)
    return list(session.scalars(query))


def outgrows(new: SessionVersion, old: SessionVersion, settings: Settings) -> bool:
    def by_ratio(now: int, before: int) -> bool:
        return now > before and (not before or (now - before) / before >= settings.growth_ratio)

    by_turns = new.turns - old.turns >= settings.growth_turns
    return by_turns or by_ratio(new.turns, old.turns) or by_ratio(new.records, old.records)


def status_of(session: Session, asked: StatedVersion, settings: Settings) -> dict[str, Any]:
    """One answer of `/api/status`. Anyone may ask, so it says nothing of who gave the session."""
    match = max(relatives(session, asked), key=lambda row: row.turns, default=None)
    if match is None:
        return {"received": False, "update_ready": False, "new_turns": 0, "new_records": 0}
    # The original wizard counts more turns than there are, and asks in its own count.
    inflated = match.turns < match.claimed_turns <= match.records
    before = StatedVersion("", "", match.claimed_turns if inflated else match.turns, match.records)
    comparable = bool(match.turns) or match.status is not Status.PUBLISHED
    by_fingerprint = asked.conversation_fingerprint and asked.conversation_fingerprint == match.conversation_fingerprint
    return {
        "received": True,
        "update_ready": comparable and outgrows(asked, before, settings),
        "new_turns": max(0, asked.turns - before.turns),
        "new_records": max(0, asked.records - before.records),
        "turns": match.turns,
        "records": match.records,
        "submission_id": match.id,
        "match_type": "conversation_fingerprint" if by_fingerprint else "source_session_id",
        "public_anonymous": match.credit.anonymous,
    }

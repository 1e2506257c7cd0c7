"""Room for donations: the store's quota, and its disk."""

from __future__ import annotations

import shutil
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.orm import Session

from contextecho_relay_server.errors import Refused, disk_full
from contextecho_relay_server.settings import Settings
from contextecho_relay_server.storage.tables import Submission

RESERVE_BYTES = 64 << 20
"""Uploads leave this much free, or a fiftieth of a small disk, so that a withdrawal can still be written."""
_JOURNAL_BYTES = 64 << 10


def used(session: Session) -> int:
    return int(session.scalar(sa.select(sa.func.sum(Submission.size))) or 0)


def _over_quota(settings: Settings, total: int) -> Refused | None:
    if not 0 < settings.quota_bytes < total:
        return None
    return Refused(507, "The relay's store has reached its quota.", "Tell its maintainer, and try again later.")


def demand_quota(session: Session, settings: Settings, more: int) -> None:
    """A replacement that is no larger always fits."""
    if more > 0 and (over := _over_quota(settings, used(session) + more)):
        raise over


def no_room(folder: Path, more: int) -> Refused | None:
    disk = shutil.disk_usage(folder)
    return disk_full() if disk.total and disk.free - more < min(RESERVE_BYTES, disk.total // 50) else None


def refusal(settings: Settings, used_bytes: int) -> Refused | None:
    """Why no upload at all would be taken."""
    return (
        disk_full() if is_full(settings.store) else no_room(settings.store, 0) or _over_quota(settings, used_bytes + 1)
    )


def is_full(folder: Path) -> bool:
    """Whether not even the index can be written. A mount that reports no size is never full."""
    disk = shutil.disk_usage(folder)
    return bool(disk.total) and disk.free < _JOURNAL_BYTES

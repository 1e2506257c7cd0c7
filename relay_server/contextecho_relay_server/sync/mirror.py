"""A private Hub dataset as the store's second copy. The folder is written first, so a failed push loses nothing."""

from __future__ import annotations

import logging
import time
from collections import deque
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock, Timeout

from contextecho_relay_server.bundle.files import FILES
from contextecho_relay_server.errors import Refused
from contextecho_relay_server.storage import notes
from contextecho_relay_server.storage.store import Store
from contextecho_relay_server.storage.tables import RateLimitUse, Status, Submission
from contextecho_relay_server.sync.hub import Hub, HubBusy

log = logging.getLogger("contextecho.relay")

BURST, SECONDS_BETWEEN = 20, 36
"""At most 120 commits in any hour. The Hub refuses a repository's commits past about 128."""
BATCH = 25
"""Submissions in one commit, at four files each. The Hub advises no more than 100 files."""
_MAX_FAILURES = 12  # enough halvings to single out two submissions that the Hub will not take
_PACE = "hub commits"


def push_changes(store: Store) -> int:
    """Commit what has changed, withdrawals first. Returns the seconds to wait if some of it has to."""
    try:
        with FileLock(store.root / "hub.lock", timeout=0):
            rows = store.rows(Submission.unpushed, ~Submission.unsettled, Submission.upstream_repo == "")
            if rows and not _wait(store):
                # Any other is left to the machine that has its files.
                here = (row for row in rows if row.status is Status.WITHDRAWN or store.has_current(row))
                _push_all(store, sorted(here, key=lambda row: row.has_files))
    except Timeout:
        return 1  # another worker is pushing, and may have looked before this one's change
    except HubBusy as busy:
        log.warning("%s Changes wait in the folder for %s s.", busy.cause, busy.seconds)
        _put_off(store, until=int(time.time()) + busy.seconds + 1)
    return _wait(store)


def _push_all(store: Store, rows: list[Submission]) -> None:
    """A batch that fails is halved, so that one submission does not hold up the others."""
    if not rows:
        return
    hub = Hub(store.settings.hub_repo, store.settings.hub_token)
    hub.demand_private()
    batches = deque(rows[start : start + BATCH] for start in range(0, len(rows), BATCH))
    failures: list[Refused] = []
    while batches and len(failures) < _MAX_FAILURES and not _wait(store):
        batch = batches.popleft()
        try:
            _push(store, hub, batch)
        except HubBusy:
            raise
        except Refused as error:
            failures.append(error)
            batches.extendleft([batch[len(batch) // 2 :], batch[: len(batch) // 2]] if batch[1:] else [])
    if failures:
        raise failures[-1]


def _push(store: Store, hub: Hub, rows: list[Submission]) -> None:
    add: dict[str, Path] = {}
    for row in rows:
        store.refresh(row.id)
        add[f"{notes.FOLDER}/{row.id}.json"] = store.note_path(row.id)
        add |= {f"pending/{row.id}/{name}": store.folder(row.id) / name for name in FILES if row.has_files}
    gone = tuple(f"pending/{row.id}/" for row in rows if not row.has_files)
    delete = [path for path in hub.versions() if path.startswith(gone)] if gone else []
    title = f"{'Withdrawal' if gone else 'Donation'}: {rows[0].id}"
    hub.commit(f"Changes to {len(rows)} submissions" if rows[1:] else title, add, delete)
    _put_off(store)
    with store.db.writing() as session:
        for row in rows:
            changed_meanwhile = Submission.revision != row.revision
            session.execute(sa.update(Submission).where(Submission.id == row.id).values(unpushed=changed_meanwhile))


def _wait(store: Store) -> int:
    """The pace is kept in the index, so that it holds for all workers and over a restart."""
    with store.db.reading() as session:
        pace = session.get(RateLimitUse, _PACE)
        return max(0, pace.since - int(time.time())) if pace else 0


def _put_off(store: Store, until: int = 0) -> None:
    """Move the time of the next commit on. It may lag behind the clock by a burst's worth, and no more."""
    with store.db.writing() as session:
        pace = session.get(RateLimitUse, _PACE)
        earliest = max(pace.since if pace else 0, int(time.time()) - (BURST - 1) * SECONDS_BETWEEN)
        session.merge(RateLimitUse(key=_PACE, since=until or earliest + SECONDS_BETWEEN, used=0))

"""A private Hub dataset as the store's second copy. The folder is written first, so a failed push loses nothing."""

from __future__ import annotations

import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock, Timeout

from contextecho_relay_server import notes
from contextecho_relay_server.bundle import FILES
from contextecho_relay_server.errors import Refused
from contextecho_relay_server.store import Store
from contextecho_relay_server.tables import Status, Submission

_REMEDY = "Check that the private dataset exists and that HF_STAGING_TOKEN may read and write it."


class Hub:
    def __init__(self, repo: str, token: str) -> None:
        from huggingface_hub import HfApi, constants
        from huggingface_hub.utils.tqdm import disable_progress_bars

        constants.HF_HUB_DISABLE_TELEMETRY = True
        disable_progress_bars()
        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
        self.repo = repo
        self._api = HfApi(endpoint=os.environ.get("HF_ENDPOINT"), token=token or False)

    @contextmanager
    def _talking(self) -> Iterator[None]:
        """The library's errors differ by version, and their text may hold a signed address: keep only the status."""
        try:
            yield
        except Refused:
            raise
        except Exception as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            what = f"answered {status}" if status else f"could not be used ({type(error).__name__})"
            raise Refused(502, f"The Hub dataset {self.repo} {what}.", _REMEDY) from None

    def demand_private(self) -> None:
        with self._talking():
            if not self._api.repo_info(self.repo, repo_type="dataset", timeout=30).private:
                raise Refused(502, f"The Hub dataset {self.repo} is public, so nothing is pushed to it.", _REMEDY)

    def versions(self) -> dict[str, str]:
        """Every file's path, with an id that changes when its bytes do."""
        with self._talking():
            entries = self._api.list_repo_tree(self.repo, recursive=True, repo_type="dataset")
            return {entry.path: blob for entry in entries if (blob := getattr(entry, "blob_id", ""))}

    def download(self, path: str, target: Path) -> None:
        """By way of a folder beside `target`, so that no copy stays in a cache that a withdrawal would miss."""
        scratch = target.with_name(".download")
        try:
            with self._talking():
                fetched = self._api.hf_hub_download(self.repo, path, repo_type="dataset", local_dir=scratch)
            Path(fetched).replace(target).chmod(0o600)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def commit(self, title: str, add: dict[str, Path], delete: list[str]) -> None:
        from huggingface_hub import CommitOperationAdd, CommitOperationDelete

        with self._talking(), ExitStack() as stack:
            operations: list[Any] = [CommitOperationDelete(path) for path in delete]
            # Open files, not paths: a replacement that lands meanwhile cannot change what is being read.
            operations += [CommitOperationAdd(path, stack.enter_context(file.open("rb"))) for path, file in add.items()]
            self._api.create_commit(self.repo, operations, commit_message=title, repo_type="dataset")


def push_changes(store: Store) -> None:
    """Commit every submission that changed since its last push. One that fails does not hold up the others."""
    tried: set[tuple[str, int]] = set()
    failure = None
    with suppress(Timeout), FileLock(store.root / "hub.lock", timeout=0):
        while rows := _waiting(store, tried):
            hub = Hub(store.settings.hub_repo, store.settings.hub_token)
            hub.demand_private()
            for row in rows:
                tried.add((row.id, row.revision))
                try:
                    _push(store, hub, row)
                except Refused as error:
                    failure = error
    if failure:
        raise failure


def _waiting(store: Store, tried: set[tuple[str, int]]) -> list[Submission]:
    rows = store.rows(Submission.unpushed, ~Submission.unsettled, Submission.origin == "")
    return [row for row in rows if (row.id, row.revision) not in tried]


def _push(store: Store, hub: Hub, row: Submission) -> None:
    folder, note = f"pending/{row.id}/", {f"{notes.FOLDER}/{row.id}.json": store.note_path(row.id)}
    if row.status is Status.WITHDRAWN:
        title, add, delete = f"Withdrawal: {row.id}", note, [p for p in hub.versions() if p.startswith(folder)]
    elif store.has_current(row):
        title, add, delete = f"Donation: {row.id}", note | {folder + n: store.folder(row.id) / n for n in FILES}, []
    else:
        return  # left to the machine that has the files
    store.refresh(row.id)
    hub.commit(title, add, delete)
    with store.db.writing() as session:
        changed_meanwhile = Submission.revision != row.revision
        session.execute(sa.update(Submission).where(Submission.id == row.id).values(unpushed=changed_meanwhile))

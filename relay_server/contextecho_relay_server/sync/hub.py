"""A dataset on the Hugging Face Hub, with errors that are fit to show."""

from __future__ import annotations

import logging
import math
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from contextecho_relay_server.errors import Refused
from contextecho_schemas.protocol import retry_after

_REMEDY = "Check that the private dataset exists and that HF_STAGING_TOKEN may read and write it."
_UNSTATED_WAIT_SECONDS = 600
_LONGEST_WAIT_SECONDS = 24 * 3600


class HubBusy(Refused):
    def __init__(self, repo: str, seconds: int) -> None:
        cause = f"The Hub takes no more requests for {repo} for now."
        super().__init__(503, cause, f"Try again in {seconds} s.", retry_after=seconds)
        self.seconds = seconds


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
            response = getattr(error, "response", None)
            status = getattr(response, "status_code", None)
            if response is not None and (status == 429 or (status == 503 and "Retry-After" in response.headers)):
                wait = min(math.ceil(retry_after(response.headers) or _UNSTATED_WAIT_SECONDS), _LONGEST_WAIT_SECONDS)
                raise HubBusy(self.repo, wait) from None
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

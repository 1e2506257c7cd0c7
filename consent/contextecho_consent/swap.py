"""Changing a bundle's files as one, in a folder that may hold other things too and so cannot be renamed."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from contextecho_schemas.files import private_folder

_STAGE, _LOCK = ".partial-", ".lock"
_READY = ".redacted-again"
"""The new files, from the moment that all are complete until the last has been moved. Released under this name."""


@contextmanager
def swapping(folder: Path) -> Iterator[Path]:
    """Yield an empty folder. If the block ends well, its files take the place of their namesakes in `folder`.

    One rename decides: before it `folder` is as it was, and after it `finish_swap` completes the change, even one that
    a killed process began.
    """
    from filelock import FileLock

    finish_swap(folder)
    sweep_stages(folder)
    stage = Path(tempfile.mkdtemp(dir=private_folder(folder), prefix=_STAGE))
    try:
        with FileLock(stage / _LOCK, mode=0o600):
            yield (files := private_folder(stage / "files"))
            files.rename(folder / _READY)
    finally:
        try:
            finish_swap(folder)
        except KeyboardInterrupt:
            finish_swap(folder)
            raise
        finally:
            shutil.rmtree(stage, ignore_errors=True)


def finish_swap(folder: Path) -> None:
    if (ready := folder / _READY).is_dir() and not ready.is_symlink():
        with suppress(FileNotFoundError):  # another process is finishing it
            for path in sorted(ready.iterdir()):
                os.replace(path, folder / path.name)
            ready.rmdir()


def sweep_stages(folder: Path) -> None:
    """Delete what a killed run left. A run that is alive holds its stage's lock."""
    from filelock import FileLock, Timeout

    for stage in folder.glob(f"{_STAGE}*"):
        if stage.is_dir() and not stage.is_symlink():
            with suppress(Timeout, OSError):
                FileLock(stage / _LOCK, timeout=0, mode=0o600).acquire().lock.release()
                shutil.rmtree(stage)

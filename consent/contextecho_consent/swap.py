"""Changing several files as one, in a folder that may hold other things too and so cannot be renamed."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from contextecho_schemas.files import folder_if_used
from contextecho_schemas.scratch import scratch_folder

_READY = ".redacted-again"
"""The new files, from the moment that all are complete until the last has been moved. Released under this name."""


@contextmanager
def swapping(folder: Path) -> Iterator[Path]:
    """Yield an empty folder. If the block ends well, its files take the place of their namesakes in `folder`.

    One rename decides: before it `folder` is as it was, and after it `finish_swap` completes the change, even one that
    a killed process began.
    """
    finish_swap(folder)
    with folder_if_used(folder), scratch_folder(folder) as stage:
        try:
            yield stage
            stage.rename(folder / _READY)
        finally:
            try:
                finish_swap(folder)
            except KeyboardInterrupt:
                finish_swap(folder)
                raise


def finish_swap(folder: Path) -> None:
    if (ready := folder / _READY).is_dir() and not ready.is_symlink():
        with suppress(FileNotFoundError):  # another process is finishing it
            _move_contents(ready, folder)


def _move_contents(source: Path, target: Path) -> None:
    for path in sorted(source.iterdir()):
        if path.is_dir() and not path.is_symlink() and (target / path.name).is_dir():
            _move_contents(path, target / path.name)
        else:
            os.replace(path, target / path.name)
    source.rmdir()

"""Putting a new export in the place of the last, so that one of the two is always there, and whole."""

from __future__ import annotations

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from contextecho_schemas import Blocked

UNDER_WAY = ".exporting"
"""In the release folder while an export is built, and after a killed one. It holds that export's path."""
_NEW, _OLD, _LOCK = "new", "old", ".lock"


def _scratch(out: Path) -> Path:
    return out.with_name(f".partial-{hashlib.sha256(os.fsencode(out.name)).hexdigest()[:8]}")


@contextmanager
def replacing(out: Path, release: Path) -> Iterator[Path]:
    """Yield an empty folder, which becomes `out` if the block ends well."""
    out.parent.mkdir(parents=True, exist_ok=True)
    _sweep(out)
    (release / UNDER_WAY).write_bytes(os.fsencode(out))
    try:
        try:
            (scratch := _scratch(out)).mkdir(mode=0o700)
        except FileExistsError:
            raise Blocked(f"Another export is writing {out}.", f"Wait for it to end, or delete {scratch}.") from None
        with FileLock(scratch / _LOCK):
            (scratch / _NEW).mkdir()
            yield scratch / _NEW
            if out.exists():
                out.rename(scratch / _OLD)
            (scratch / _NEW).rename(out)
    finally:
        tidy(release)


def tidy(release: Path) -> None:
    """Clear up after the last export of this release, however it ended."""
    if (note := release / UNDER_WAY).is_file():
        if out := os.fsdecode(note.read_bytes()):
            _sweep(Path(out))
        note.unlink()


def _sweep(out: Path) -> None:
    """Delete the half-built exports beside `out`. One that is still being built holds its lock."""
    for scratch in out.parent.glob(".partial-" + "[0-9a-f]" * 8):
        with suppress(Timeout, PermissionError, NotADirectoryError):
            if scratch.is_symlink() or not {path.name for path in scratch.iterdir()} <= {_NEW, _OLD, _LOCK}:
                continue
            FileLock(scratch / _LOCK, timeout=0).acquire().lock.release()
            if (
                scratch == _scratch(out)
                and (scratch / _NEW).exists()
                and (scratch / _OLD).exists()
                and not out.exists()
            ):
                (scratch / _OLD).rename(out)
            shutil.rmtree(scratch)

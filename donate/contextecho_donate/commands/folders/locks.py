"""One run at a time on a session's choices, or in an output folder."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from contextecho_consent import source_session_id
from contextecho_schemas import Progress
from contextecho_schemas.files import private_folder
from contextecho_schemas.folders import state_dir


@contextmanager
def exclusive(kind: str, path: Path, progress: Progress | None, state_folder: Path | None = None) -> Iterator[None]:
    """Waits until no other run holds it. `kind` is a word for what `path` is. `progress` may cancel the wait."""
    name = f"{kind}-{source_session_id(path, state_folder)}"
    lock = FileLock(private_folder(state_dir(state_folder) / "locks") / name, timeout=0.2, mode=0o600)
    try:
        while not lock.is_locked:
            with suppress(Timeout):
                lock.acquire()
            if progress and not lock.is_locked:
                progress(f"Waiting for another run that uses this {kind}", 0, 0)
        yield
    finally:
        lock.release()

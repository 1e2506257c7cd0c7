"""Temporary files and folders. A run locks its own, so one that is not locked was left by a kill, and is deleted."""

from __future__ import annotations

import os
import re
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

_TEMPORARY, _PARTIAL = "contextecho-scratch-", ".partial-contextecho-"
_NAME = re.compile(rf"(?:{_TEMPORARY}|{re.escape(_PARTIAL)})[0-9a-f]{{16}}|(?P<released>\.partial-[a-z0-9_]{{8}})")
_LOCK, _FILES = ".lock", "files"
_ELSEWHERE = "elsewhere"
"""In a scratch folder: a file with the path of another folder in which its run had one."""


@contextmanager
def scratch_folder(inside: Path | None = None) -> Iterator[Path]:
    """An empty folder for the owner alone that lasts as long as the block. By default it is in the temporary folder."""
    sweep()
    with _locked(Path(tempfile.gettempdir()), _TEMPORARY, is_folder=True) as (temporary, _):
        if inside is None:
            yield temporary / _FILES
            return
        (temporary / _ELSEWHERE).write_bytes(os.fsencode(inside.absolute()))
        sweep(inside)
        with _locked(inside, _PARTIAL, is_folder=True) as (hidden, _):
            yield hidden / _FILES


def scratch_file(inside: Path) -> AbstractContextManager[tuple[Path, BinaryIO]]:
    """A hidden file, open for writing, that is deleted at the block's end unless it has been renamed."""
    _sweep_once(inside)
    return _locked(inside, _PARTIAL, is_folder=False)


def sweep(folder: Path | None = None) -> None:
    """Delete all that `abandoned` finds."""
    for path in abandoned(folder):
        remove(path)


_sweep_once = lru_cache(sweep)  # a folder may be given thousands of files


def abandoned(folder: Path | None = None) -> Iterator[Path]:
    """What killed runs left in a folder. By default in the temporary one, and wherever those runs were writing."""
    from filelock import lock_descriptor

    folder, names = folder or Path(tempfile.gettempdir()), []
    with suppress(OSError):
        names = os.listdir(folder)
    for name in filter(None, map(_NAME.fullmatch, names)):
        with suppress(OSError):
            if not _is_ours(path := folder / name[0], released=bool(name["released"])):
                continue
            held, flags = (path / _LOCK, os.O_CREAT) if path.is_dir() else (path, 0)
            with _open_lock(held, flags) as lock:
                if not lock_descriptor(lock.fileno(), blocking=False) or not _is_at(held, lock):
                    continue
                if (path / _ELSEWHERE).is_file():
                    yield from abandoned(Path(os.fsdecode((path / _ELSEWHERE).read_bytes())))
                release_for_windows(lock)
                yield path


def remove(path: Path) -> None:
    """Windows refuses while a reader has the file open; the next sweep takes it."""
    shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()


def release_for_windows(file: BinaryIO) -> None:
    """It neither renames nor deletes an open file. Elsewhere the lock is held until that is done."""
    if os.name == "nt":
        file.close()


def _is_ours(path: Path, *, released: bool) -> bool:
    """The names of earlier releases could be anybody's, so there the mode and the contents must fit too."""
    about = path.lstat()
    if hasattr(os, "getuid") and about.st_uid != os.getuid():
        return False
    if stat.S_ISDIR(about.st_mode):
        return not released or set(os.listdir(path)) - {_FILES} == {_LOCK}
    return stat.S_ISREG(about.st_mode) and (not released or stat.S_IMODE(about.st_mode) == 0o600)


@contextmanager
def _locked(parent: Path, prefix: str, *, is_folder: bool) -> Iterator[tuple[Path, BinaryIO]]:
    """Until it is locked, another run's sweep may take it. Then it is made again."""
    from filelock import lock_descriptor

    while True:
        path = parent / f"{prefix}{os.urandom(8).hex()}"
        held, flags = (path / _LOCK, os.O_CREAT) if is_folder else (path, os.O_CREAT | os.O_EXCL)
        try:
            if is_folder:
                path.mkdir(mode=0o700)
            try:
                file = _open_lock(held, flags)
            except FileNotFoundError:
                if is_folder:
                    continue
                raise
            with file:
                with suppress(OSError):  # where nothing can be locked, nothing is swept either
                    lock_descriptor(file.fileno())
                if _is_at(held, file):
                    if is_folder:
                        (path / _FILES).mkdir(mode=0o700)
                    yield path, file
                    return
        finally:
            remove(path)


def _is_at(path: Path, file: BinaryIO) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(file.fileno()))
    except FileNotFoundError:
        return False


def _open_lock(path: Path, flags: int) -> BinaryIO:
    return os.fdopen(os.open(path, os.O_WRONLY | getattr(os, "O_BINARY", 0) | flags, 0o600), "wb")

"""Reads small files of a project's folder. A session names the folder, so nothing about it is trusted."""

from __future__ import annotations

import os
import re
import stat
from contextlib import suppress
from pathlib import Path

from contextecho_schemas.text import decoded

LARGEST = 256 * 1024
_LOCAL = re.compile(r"[A-Za-z]:[/\\]" if os.name == "nt" else r"/(?![/\\]|net/|afs/)")
_CAREFULLY = os.O_RDONLY | sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


def local_folder(path: str) -> Path | None:
    """With its links resolved. A network path is refused before it is touched: to look at one is to log in there."""
    with suppress(OSError, ValueError):
        if _LOCAL.match(path) and _LOCAL.match(real := os.path.realpath(path)) and os.path.isdir(real):
            return Path(real)
    return None


def is_too_wide(folder: Path) -> bool:
    """A home, or what holds homes, is no project."""
    home = Path(os.path.realpath(os.path.expanduser("~")))
    return folder in (home, *home.parents, folder.parent) or folder.parent.name in ("home", "Users")


def inside(folder: Path, name: str) -> Path | None:
    """None if a link leads out of the folder."""
    with suppress(OSError, ValueError):
        if (real := Path(os.path.realpath(folder / name))).is_relative_to(folder):
            return real
    return None


def text_of(folder: Path, name: str, *, end: bool = False) -> str:
    """The first whole lines of a regular file, or its last. Empty if it cannot be read."""
    with suppress(OSError):
        if (path := inside(folder, name)) and stat.S_ISREG(path.lstat().st_mode):
            with open(os.open(path, _CAREFULLY), "rb") as file:
                size = os.fstat(file.fileno()).st_size
                file.seek(max(0, size - LARGEST) if end else 0)
                text = decoded(file.read(LARGEST), "replace")
            if size > LARGEST:
                text = text.partition("\n")[2] if end else text.rpartition("\n")[0]
            return text
    return ""


def names_in(folder: Path, name: str, most: int) -> list[str]:
    with suppress(OSError):
        if path := inside(folder, name):
            with os.scandir(path) as entries:
                return sorted(entry.name for _, entry in zip(range(most), entries, strict=False))
    return []

"""Reads small files of a project's folder. A session names the folder, so nothing about it is trusted."""

from __future__ import annotations

import os
import re
import stat
from contextlib import suppress
from itertools import islice
from pathlib import Path

from contextecho_schemas.text import decoded

LARGEST = 256 * 1024
_LOCAL = re.compile(r"[A-Za-z]:[/\\]" if os.name == "nt" else r"/(?![/\\]|net/|afs/)")
_CAREFULLY = os.O_RDONLY | sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


def local_path(path: str) -> Path | None:
    """With its links resolved. A network path is refused before it is touched: to look at one is to log in there."""
    with suppress(OSError, ValueError):
        if _LOCAL.match(path) and _LOCAL.match(real := os.path.realpath(path)):
            return Path(real)
    return None


def local_folder(path: str) -> Path | None:
    return real if (real := local_path(path)) and os.path.isdir(real) else None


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


def bytes_of(folder: Path, name: str, *, end: bool = False) -> bytes:
    """The start of a regular file, or its end. Empty if it cannot be read."""
    with suppress(OSError):
        if (path := inside(folder, name)) and stat.S_ISREG(path.lstat().st_mode):
            with open(os.open(path, _CAREFULLY), "rb") as file:
                file.seek(max(0, os.fstat(file.fileno()).st_size - LARGEST) if end else 0)
                return file.read(LARGEST)
    return b""


def text_of(folder: Path, name: str, *, end: bool = False) -> str:
    """Its first whole lines, or its last. What is not Unicode is taken for Windows-1252."""
    data = bytes_of(folder, name, end=end)

    def whole_lines(text: str) -> str:
        return text if len(data) < LARGEST else text.partition("\n")[2] if end else text.rpartition("\n")[0]

    text = whole_lines(decoded(data, "replace"))
    if "\ufffd" in text and b"\0" not in data:
        return whole_lines(decoded(data.decode("cp1252", "replace").encode()))
    return text


def names_in(folder: Path, name: str, most: int) -> dict[str, bool]:
    """In order, each with whether it is a folder, which a link to one is not."""
    with suppress(OSError):
        if path := inside(folder, name):
            with os.scandir(path) as entries:
                return dict(sorted((one.name, one.is_dir(follow_symlinks=False)) for one in islice(entries, most)))
    return {}

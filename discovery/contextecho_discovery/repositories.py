"""Which git repository a folder lies in. Git is not run: its files are read as text."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from contextecho_discovery.local_files import inside, is_too_wide, local_folder, names_in, text_of

_WORKTREES = 100


@dataclass(frozen=True)
class Repository:
    top: Path
    own: Path  # holds HEAD; a worktree has one to itself
    common: Path

    def main_checkout(self) -> Repository | None:
        """Of a worktree, unless its repository is bare."""
        main = repository_of(self.common.parent) if self.own != self.common else None
        return main if main and main.common == self.common else None


def worktrees_of(common: Path) -> list[Path]:
    """The live worktrees of the repository that keeps its history in this folder."""
    named = (_named_in(common / "worktrees" / name, "gitdir") for name in names_in(common, "worktrees", _WORKTREES))
    return list(filter(None, named))


def repository_of(folder: Path) -> Repository | None:
    for top in (folder, *folder.parents):
        if is_too_wide(top):
            break
        if os.path.lexists(top / ".git"):
            path = inside(top, ".git")
            return Repository(top, path, path) if path and os.path.isdir(path) else _linked(top)
    return None


def _linked(top: Path) -> Repository | None:
    """A `.git` file may name any folder. It counts if that names it back, or is no other checkout's own."""
    if not (own := _named_in(top, ".git")):
        return None
    if _named_in(own, "gitdir") == top and _named_in(own, "commondir") == own.parent.parent:
        return Repository(top, own, own.parent.parent)
    stands_apart = own.name != ".git" and text_of(own, "HEAD") and not text_of(own, "commondir")
    return Repository(top, own, own) if stands_apart else None


def _named_in(folder: Path, name: str) -> Path | None:
    path = text_of(folder, name).strip().removeprefix("gitdir: ")
    return (
        local_folder(os.path.join(folder, path.removesuffix("/.git") if name == "gitdir" else path)) if path else None
    )

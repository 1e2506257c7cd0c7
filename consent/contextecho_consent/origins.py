"""The folders that the work behind a model's stored replies, was done in. A policy goes by them."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from contextecho_consent.stored import read_typed, write_typed
from contextecho_schemas.folders import state_dir

FORMAT_VERSION = 1


@dataclass(frozen=True)
class _Origin:
    folders: tuple[str, ...]


def folders_behind_cells(cells: Path, state_folder: Path | None = None) -> tuple[str, ...]:
    """Of every session that was probed into that folder on this machine."""
    path = _record_of(cells, state_folder)
    return read_typed(path, _Origin, FORMAT_VERSION, "Delete it.").folders if path.exists() else ()


def note_folders_behind_cells(cells: Path, folders: Iterable[str], state_folder: Path | None = None) -> None:
    """In the state folder, since the cells themselves may be passed on."""
    known = folders_behind_cells(cells, state_folder)
    if (every := tuple(dict.fromkeys((*known, *folders)))) != known:
        write_typed(_record_of(cells, state_folder), _Origin(every), FORMAT_VERSION)


def _record_of(cells: Path, state_folder: Path | None) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.realpath(cells))).hexdigest()[:16]
    return state_dir(state_folder) / "origins" / f"{name}.json"

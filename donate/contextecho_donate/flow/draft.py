"""An unfinished review on disk: the donor's choices, and the redacted working copies. Never a raw copy."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from contextecho_discovery import open_session
from contextecho_donate.flow.choices import Edits, Setup
from contextecho_donate.flow.contents import Mark
from contextecho_schemas import BadInput, Blocked
from contextecho_schemas.files import private_folder, write_json
from contextecho_schemas.folders import drafts_dir

FORMAT_VERSION = 1
_CHOICES, _LOCK = "choices.json", "lock"


@dataclass(frozen=True)
class Stamp:
    """How a source began when it was reviewed. Agents only append, so line numbers hold while this does."""

    size: int
    sha256: str

    @classmethod
    def of(cls, source: Path, size: int | None = None) -> Stamp:
        """Of its first `size` bytes, or of all that it has now."""
        digest, read = hashlib.sha256(), 0
        for block in open_session(source).blocks():
            part = block if size is None else block[: size - read]
            digest.update(part)
            read += len(part)
            if read == size:
                break
        return cls(read, digest.hexdigest())

    def holds(self, source: Path) -> bool:
        return Stamp.of(source, self.size) == self


@dataclass(frozen=True)
class Change:
    """One edit that can be undone: what it was, and the edits before it."""

    label: str
    before: Edits


@dataclass(frozen=True)
class Saved:
    setup: Setup = field(default_factory=Setup)
    edits: Edits = field(default_factory=Edits)
    history: tuple[Change, ...] = ()
    stamp: Stamp | None = None
    read: tuple[Mark, ...] = ()


def draft_folder(source: Path, state_folder: Path | None = None) -> Path:
    return drafts_dir(state_folder) / hashlib.sha256(os.fsencode(os.path.abspath(source))).hexdigest()[:16]


def has_draft(source: Path, state_folder: Path) -> bool:
    return (draft_folder(source, state_folder) / _CHOICES).is_file()


def sweep_drafts(state_folder: Path) -> None:
    """Delete the working copies that a crashed wizard left. Its choices stay."""
    for folder in {path.parent for path in drafts_dir(state_folder).glob("*/*") if path.name not in (_CHOICES, _LOCK)}:
        with suppress(Blocked, OSError):
            Draft(folder).close()


class Draft:
    """Holds the draft's lock until it is closed, so that two wizards never edit one review."""

    def __init__(self, folder: Path) -> None:
        self.folder = private_folder(folder)
        self._numbers = count(1)
        self._lock = FileLock(self.folder / _LOCK, timeout=0, mode=0o600, thread_local=False)
        try:
            self._lock.acquire()
        except Timeout:
            raise Blocked("This session is open in another wizard.", "Finish it there, or close that one.") from None
        self._sweep()

    def load(self) -> Saved | None:
        path = self.folder / _CHOICES
        try:
            stored = json.loads(path.read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise BadInput("This session's draft was saved by a newer release.", "Upgrade contextecho-donate.")
            return Saved(
                Setup.from_json(stored["setup"]),
                Edits.from_json(stored["edits"]),
                tuple(Change(str(old["label"]), Edits.from_json(old["before"])) for old in stored["history"]),
                Stamp(**stored["stamp"]) if stored["stamp"] else None,
                tuple((int(line), int(part), bool(outlined)) for line, part, outlined in stored.get("read", ())),
            )
        except FileNotFoundError:
            return None
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise BadInput("This session's draft is damaged.", f"Delete {path} and review it afresh.") from error

    def save(self, saved: Saved) -> None:
        write_json(self.folder / _CHOICES, {"format_version": FORMAT_VERSION} | asdict(saved))

    def new_path(self, name: str) -> Path:
        """Never used before: a page may still be reading the previous copy."""
        return self.folder / f"{next(self._numbers)}-{name}"

    def forget_choices(self) -> None:
        remove(self.folder / _CHOICES)

    def close(self, *, discard: bool = False) -> None:
        """Only the choices outlive the wizard; everything else can be made again."""
        self._sweep()
        if discard:
            self.forget_choices()
        self._lock.release()
        if not (self.folder / _CHOICES).exists():
            shutil.rmtree(self.folder, ignore_errors=True)

    def _sweep(self) -> None:
        with suppress(FileNotFoundError):
            for path in self.folder.iterdir():
                if path.name not in (_CHOICES, _LOCK):
                    remove(path)


def remove(path: Path) -> None:
    """Windows refuses while a reader has the file open; the next sweep takes it."""
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        path.unlink()

"""An unfinished review on disk: the donor's choices, and the redacted working copies. Never a raw copy."""

from __future__ import annotations

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from contextecho_consent.bundle import bundles_dir
from contextecho_discovery import open_session
from contextecho_donate.flow.choices import Edits, Setup
from contextecho_donate.flow.contents import Mark
from contextecho_schemas import BadInput, Blocked
from contextecho_schemas.files import private_folder, write_json
from contextecho_schemas.folders import drafts_dir
from contextecho_schemas.scratch import remove, sweep

FORMAT_VERSION = 2
_CHOICES, _LOCK = "choices.json", "lock"


@dataclass(frozen=True)
class Stamp:
    """How a source began when it was reviewed. Agents only append, so line numbers hold while this does."""

    size: int
    sha256: str

    @classmethod
    def of(cls, source: Path) -> Stamp:
        digest, read = hashlib.sha256(), 0
        for block in _readings(source)[0]():
            digest.update(block)
            read += len(block)
        return cls(read, digest.hexdigest())

    def holds(self, source: Path) -> bool:
        return Stamp.longest_holding(source, [self]) is not None

    @staticmethod
    def longest_holding(source: Path, stamps: Collection[Stamp]) -> Stamp | None:
        """Reads the source once for all of them, and no further than the longest."""
        for blocks in _readings(source) if stamps else ():
            digest, read, found = hashlib.sha256(), 0, None
            waiting = sorted(stamps, key=lambda stamp: stamp.size, reverse=True)
            for block in blocks():
                while waiting and waiting[-1].size <= read + len(block):
                    stamp, beginning = waiting.pop(), digest.copy()
                    beginning.update(block[: stamp.size - read])
                    found = stamp if beginning.hexdigest() == stamp.sha256 else found
                if not waiting:
                    break
                digest.update(block)
                read += len(block)
            if found:
                return found
        return None


def _readings(source: Path) -> list[Callable[[], Iterable[bytes]]]:
    """Codex packs a session and unpacks it again, so a packed one counts by its lines; of old, by its bytes."""
    session = open_session(source)
    unpacked = [lambda: (line + b"\n" for line in session.lines)] if source.suffix == ".zst" else []
    return [*unpacked, session.blocks]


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

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Saved:
        return cls(
            Setup.from_json(stored["setup"]),
            Edits.from_json(stored["edits"]),
            tuple(Change(str(old["label"]), Edits.from_json(old["before"])) for old in stored["history"]),
            Stamp(int(stored["stamp"]["size"]), str(stored["stamp"]["sha256"])) if stored["stamp"] else None,
            tuple((int(line), int(part), bool(outlined)) for line, part, outlined in stored.get("read", ())),
        )


def draft_folder(source: Path, state_folder: Path | None = None) -> Path:
    return drafts_dir(state_folder) / hashlib.sha256(os.fsencode(os.path.abspath(source))).hexdigest()[:16]


def has_draft(source: Path, state_folder: Path) -> bool:
    return holds_choices(draft_folder(source, state_folder))


def holds_choices(folder: Path) -> bool:
    return (folder / _CHOICES).is_file()


def load_draft(folder: Path) -> Saved | None:
    """It needs no lock, as the file is always whole."""
    path = folder / _CHOICES
    try:
        stored = json.loads(path.read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise BadInput("This session's draft was saved by a newer release.", "Upgrade contextecho-donate.")
        return Saved.from_json(stored)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise BadInput("This session's draft is damaged.", f"Delete {path} and review it afresh.") from error


def working_copies(folder: Path) -> list[Path]:
    """All of a draft that can be made again."""
    return [path for path in folder.glob("*") if path.name not in (_CHOICES, _LOCK)]


def sweep_drafts(state_folder: Path) -> None:
    """Delete the working copies that a crashed wizard left. Its choices stay."""
    sweep()
    for bundle in bundles_dir(state_folder).glob("*"):
        sweep(bundle)
    for folder in filter(working_copies, drafts_dir(state_folder).glob("*")):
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
        return load_draft(self.folder)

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
        if not holds_choices(self.folder):
            shutil.rmtree(self.folder, ignore_errors=True)

    def _sweep(self) -> None:
        for path in working_copies(self.folder):
            remove(path)

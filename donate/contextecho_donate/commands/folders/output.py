"""An output folder holds one run's result. The next run replaces all of it, and touches nothing else there.

What was written is recorded in the state folder, so the output folder holds no marker and can be published as it is.
"""

from __future__ import annotations

import hashlib
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from contextecho_consent import SESSION_FILE, open_bundle, source_session_id
from contextecho_consent.bundle import BUNDLE_FILES
from contextecho_consent.stored import read_typed, write_typed
from contextecho_consent.swap import finish_swap, swapping
from contextecho_donate.commands.folders.sent_bundles import move_sent
from contextecho_donate.commands.shared.pipes import refuse_dash
from contextecho_donate.sharing import TRACES_FOLDER
from contextecho_schemas import BadInput, DonateError, Progress
from contextecho_schemas.files import private_folder, sha256_of
from contextecho_schemas.folders import state_dir
from contextecho_schemas.scratch import sweep
from contextecho_schemas.text import counted

FORMAT_VERSION = 1
OUTPUT_NAMES = "session-" + "[0-9a-f]" * 12 + "*"
"""What `output_name` gives, with any ending."""

Digests = dict[str, str]
"""Each file's SHA-256, by its path in the folder."""


def output_name(source: Path) -> str:
    """The same in each run on this machine. It tells nothing of the session, nor of the id that a relay knows it by."""
    return "session-" + hashlib.sha256(f"output {source_session_id(source)}".encode()).hexdigest()[:12]


@dataclass(frozen=True)
class _Record:
    written: Digests
    replaced: Digests  # the run before, in case its removal was cut short


@dataclass
class Output:
    folder: Path
    stage: Path  # where the run writes, laid out as `folder` will be
    earlier: Digests
    removed: list[Path] = field(default_factory=list)  # afterwards: the earlier files that were not written again
    notes: list[str] = field(default_factory=list)  # afterwards: what the user should be told

    def is_free(self, name: str) -> bool:
        return name in self.earlier or not os.path.lexists(self.folder / name)


@contextmanager
def replacing(folder: Path, sources: Collection[Path], progress: Progress) -> Iterator[Output]:
    """If the block ends well, what it staged takes the place of the earlier result, even if it staged nothing.

    Raises `BadInput`, before the block, if that would cost a file that is not known to be ours, or one of `sources`.
    """
    refuse_dash(folder)
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise BadInput(f"{folder} is a file, and --out needs a folder.", "Choose another path.")
    with exclusive(folder, progress), swapping(folder) as stage:
        output = Output(folder, stage, _earlier(folder))
        doomed = {os.path.realpath(folder / name) for name in output.earlier}
        if source := next((source for source in sources if os.path.realpath(source) in doomed), None):
            raise BadInput(f"Writing to {folder} would remove {source} itself.", "Choose another folder.")
        yield output
        output.earlier = _earlier(folder)  # a long run leaves time for an edit
        written = _digests(stage, list(filter(Path.is_file, stage.rglob("*"))))
        if taken := [name for name in written if not output.is_free(name)]:
            raise not_ours(folder / taken[0])
        _clear(output, written)


@contextmanager
def exclusive(folder: Path, progress: Progress) -> Iterator[None]:
    """Waits until no other run uses the folder. `progress` may cancel the wait."""
    name = f"folder-{source_session_id(folder)}"
    lock = FileLock(private_folder(state_dir() / "locks") / name, timeout=0.2, mode=0o600)
    try:
        while not lock.is_locked:
            try:
                lock.acquire()
            except Timeout:
                progress("Waiting for another run that uses this folder", 0, 0)
        yield
    finally:
        lock.release()


def last_written(folder: Path) -> Digests:
    return _recorded(folder).written


def not_ours(path: Path, others: int = 0) -> BadInput:
    return BadInput(
        f"{path} is in the way: it was edited, is not this program's, or was written elsewhere or by an older release."
        + (f" The same goes for {counted(others, 'other file')} there." if others else ""),
        "Nothing was changed. Move or delete that, or give --out another folder.",
    )


def _earlier(folder: Path) -> Digests:
    """The earlier result. A file that is named as a part of one, and is not as we left it, raises."""
    recorded = _recorded(folder)
    known = {*recorded.written.items(), *recorded.replaced.items()}
    sweep(folder / TRACES_FOLDER)
    claimed, in_bundles = set[Path](), set[Path]()
    for path in [folder] * os.path.lexists(folder / SESSION_FILE) + _named_as_ours(folder):
        if not path.is_dir() or (path.is_symlink() and path != folder):
            claimed.add(path)
            continue
        finish_swap(path)
        sweep(path)
        claimed.update(files := [path / name for name in BUNDLE_FILES if os.path.lexists(path / name)])
        with suppress(DonateError):  # a bundle has its own digests, which follow `submit`'s changes to it
            open_bundle(path)
            in_bundles.update(files)
    present = claimed | {folder / name for name, _ in known}
    found = _digests(folder, [path for path in present if path.is_file() and not path.is_symlink()])
    ours = {name: digest for name, digest in found.items() if (name, digest) in known or folder / name in in_bundles}
    if foreign := sorted(claimed - {folder / name for name in ours}):
        raise not_ours(foreign[0], len(foreign) - 1)
    return ours


def _clear(output: Output, written: Digests) -> None:
    """All goes before anything new arrives, but for a single bundle's files, which the swap replaces as one."""
    folder, earlier = output.folder, output.earlier
    output.notes += move_sent({(folder / n).parent: d for n, d in earlier.items() if Path(n).name == SESSION_FILE})
    write_typed(_record_path(folder), _Record(written, earlier), FORMAT_VERSION)
    for name in sorted(earlier.keys() - (written.keys() & BUNDLE_FILES)):
        (folder / name).unlink()
    for inner in {*_named_as_ours(folder), *((folder / name).parent for name in earlier)} - {folder}:
        with suppress(OSError):
            inner.rmdir()
    output.removed = [folder / name for name in sorted(earlier.keys() - written.keys())]
    if output.removed:
        count = counted(len(output.removed), "file")
        output.notes.append(f"Removed {count} of an earlier run from {folder}, which holds one run's result.")


def _named_as_ours(folder: Path) -> list[Path]:
    return [*folder.glob(OUTPUT_NAMES), *(folder / TRACES_FOLDER).glob(OUTPUT_NAMES)]


def _digests(folder: Path, files: list[Path]) -> Digests:
    return {path.relative_to(folder).as_posix(): sha256_of(path) for path in sorted(files)}


def _record_path(folder: Path) -> Path:
    return state_dir() / "outputs" / f"{source_session_id(folder)}.json"


def _recorded(folder: Path) -> _Record:
    """Without a record that can be read, only a bundle is known to be ours."""
    try:
        return read_typed(_record_path(folder), _Record, FORMAT_VERSION, "")
    except (BadInput, OSError):
        return _Record({}, {})

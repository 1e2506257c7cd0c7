"""Files that appear whole or not at all, readable by their owner alone."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from contextecho_schemas.errors import explain_os_error
from contextecho_schemas.scratch import release_for_windows, scratch_file


def private_folder(path: Path) -> Path:
    """Create a folder, and any missing parent, for the owner alone."""
    for folder in reversed([path, *path.parents]):
        if not folder.is_dir():
            folder.mkdir(mode=0o700, exist_ok=True)
    return path


@contextmanager
def folder_if_used(path: Path) -> Iterator[Path]:
    """As `private_folder`, but those that it created go again if the block leaves them empty."""
    created = [folder for folder in (path, *path.parents) if not os.path.exists(folder)]
    try:
        yield private_folder(path)
    finally:
        for folder in created:
            with suppress(OSError):
                folder.rmdir()


@contextmanager
def atomic_writer(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """Yield a file that takes `path`'s place only if the block ends well. `durable` flushes it to the disk first."""
    try:
        with scratch_file(private_folder(path.parent)) as (partial, sink):
            yield sink
            sink.flush()
            if durable:
                os.fsync(sink.fileno())
            release_for_windows(sink)
            os.replace(partial, path)
    except OSError as error:
        raise explain_os_error(error, f"write {path}") from error


def write_bytes(path: Path, data: bytes) -> None:
    with atomic_writer(path) as sink:
        sink.write(data)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode("utf-8", "replace"))


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n")


def sha256_of(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as source:
        while block := source.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def same_file(one: Path, other: Path) -> bool:
    """Whether two paths lead to one file, through any link."""
    try:
        return one.samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)

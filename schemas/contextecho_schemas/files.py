"""Files that appear whole or not at all, readable by their owner alone."""

from __future__ import annotations

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from contextecho_schemas.errors import explain_os_error


def private_folder(path: Path) -> Path:
    """Create a folder, and any missing parent, for the owner alone."""
    for folder in reversed([path, *path.parents]):
        if not folder.is_dir():
            folder.mkdir(mode=0o700, exist_ok=True)
    return path


@contextmanager
def atomic_writer(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """Yield a file that takes `path`'s place only if the block ends well. `durable` flushes it to the disk first."""
    partial = None
    try:
        handle, partial = tempfile.mkstemp(dir=private_folder(path.parent), prefix=".partial-")
        with os.fdopen(handle, "wb") as sink:
            yield sink
            if durable:
                sink.flush()
                os.fsync(sink.fileno())
        os.replace(partial, path)
    except OSError as error:
        raise explain_os_error(error, f"write {path}") from error
    finally:
        if partial:
            with suppress(OSError):
                os.unlink(partial)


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

"""The credentials that the user has dealt with. Only keyed digests are kept, and nothing until one is marked."""

from __future__ import annotations

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import msgspec
from filelock import FileLock

from contextecho_consent.stored import read_typed, write_typed
from contextecho_redaction.scanning.scan import Secret
from contextecho_schemas import Blocked
from contextecho_schemas.files import private_folder
from contextecho_schemas.folders import state_dir

FORMAT_VERSION = 1
FILE_NAME = "dealt-with.json"


@dataclass(frozen=True)
class _Stored:
    key: Annotated[str, msgspec.Meta(min_length=32)]
    digests: tuple[str, ...] = ()


class DealtWith:
    """`secret in DealtWith()` holds for the rows of a scan that was given its `key`."""

    def __init__(self, state_folder: Path | None = None) -> None:
        self._path = state_dir(state_folder) / FILE_NAME
        self._stored = self._read() or _Stored(secrets.token_hex(32))

    @property
    def key(self) -> bytes:
        return self._stored.key.encode()

    def __contains__(self, secret: Secret) -> bool:
        return secret.digest in self._stored.digests

    def mark(self, rows: Iterable[Secret], *, dealt_with: bool) -> None:
        digests = {row.digest for row in rows}
        with FileLock(private_folder(private_folder(self._path.parent) / "locks") / "dealt-with", mode=0o600):
            if (now := self._read() or _Stored(self._stored.key)).key != self._stored.key:
                raise Blocked("Another scan has marked its first row meanwhile.", "Scan again, then mark this one.")
            digests = digests.union(now.digests) if dealt_with else set(now.digests) - digests
            self._stored = _Stored(now.key, tuple(sorted(digests)))
            write_typed(self._path, self._stored, FORMAT_VERSION)

    def _read(self) -> _Stored | None:
        remedy = "Delete it, and mark the rows again."
        return read_typed(self._path, _Stored, FORMAT_VERSION, remedy) if self._path.exists() else None

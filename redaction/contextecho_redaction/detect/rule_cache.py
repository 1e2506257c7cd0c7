"""Compiled rules on the disk. Compiling takes seconds, so it is done once."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import hyperscan

from contextecho_schemas import DonateError
from contextecho_schemas.files import atomic_writer, private_folder
from contextecho_schemas.folders import cache_dir


def rule_cache() -> Path:
    """It holds nothing from any session, so scratch homes may share one through CONTEXTECHO_RULE_CACHE."""
    folder = Path(os.environ.get("CONTEXTECHO_RULE_CACHE") or cache_dir() / "rules")
    with suppress(OSError):
        private_folder(folder)
    return folder


def compiled_triggers(triggers: list[tuple[int, bytes]]) -> hyperscan.Database:
    """Hyperscan refuses a stored database that is damaged, or of another version or processor."""
    name = hashlib.sha256(repr(triggers).encode()).hexdigest()[:24]
    path = rule_cache() / f"triggers-{name}.db"
    with suppress(OSError, hyperscan.error):
        return hyperscan.loadb(path.read_bytes(), hyperscan.HS_MODE_BLOCK)
    database = hyperscan.Database()
    database.compile(expressions=[pattern for _, pattern in triggers], ids=[number for number, _ in triggers])
    with suppress(DonateError), atomic_writer(path, durable=False) as sink:
        sink.write(hyperscan.dumpb(database))
    return database

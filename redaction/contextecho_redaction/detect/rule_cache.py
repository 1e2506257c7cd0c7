"""Compiled rules on the disk. Compiling takes seconds, so it is done once."""

from __future__ import annotations

import hashlib
import os
import pickle
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import cast

import hyperscan
import regex

from contextecho_schemas import DonateError
from contextecho_schemas.files import atomic_writer, private_folder
from contextecho_schemas.folders import cache_dir

NEVER_STORED: set[str] = set()
"""A caller's own patterns, which may hold something private."""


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


@cache
def compiled(pattern: str) -> regex.Pattern[str]:
    """Patterns are compiled when first needed: most sessions never need most of them."""
    if pattern in NEVER_STORED:
        return regex.compile(pattern, regex.MULTILINE)
    name = hashlib.sha256(f"{regex.__version__} {pattern}".encode()).hexdigest()[:24]
    path = rule_cache() / f"pattern-{name}.pickle"
    with suppress(Exception):  # a damaged pickle can raise anything
        return cast("regex.Pattern[str]", pickle.loads(path.read_bytes()))
    ready = regex.compile(pattern, regex.MULTILINE)
    with suppress(DonateError), atomic_writer(path, durable=False) as sink:
        pickle.dump(ready, sink)
    return ready

"""Compiled rules and word lists on the disk. Making them takes seconds, so it is done once."""

from __future__ import annotations

import hashlib
import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import hyperscan
import regex

from contextecho_schemas import DonateError
from contextecho_schemas.files import atomic_writer, private_folder
from contextecho_schemas.folders import cache_dir

Made = TypeVar("Made")
Triggers = list[tuple[int, bytes]]


def rule_cache() -> Path:
    """It holds nothing from any session, so scratch homes may share one through CONTEXTECHO_RULE_CACHE."""
    folder = Path(os.environ.get("CONTEXTECHO_RULE_CACHE") or cache_dir() / "rules")
    with suppress(OSError):
        private_folder(folder)
    return folder


def cached(name: str, make: Callable[[], Made], dump: Callable[[Made], bytes], load: Callable[[bytes], Made]) -> Made:
    """What is missing, or what `load` refuses, is made again. A cache that cannot be written only costs time."""
    path = rule_cache() / name
    with suppress(Exception):  # a damaged pickle can raise anything
        return load(path.read_bytes())
    made = make()
    with suppress(DonateError), atomic_writer(path, durable=False) as sink:
        sink.write(dump(made))
    return made


def trigger_database(triggers: Triggers) -> hyperscan.Database:
    database = hyperscan.Database()
    database.compile(expressions=[pattern for _, pattern in triggers], ids=[number for number, _ in triggers])
    return database


def compiled_triggers(triggers: Triggers) -> hyperscan.Database:
    """Hyperscan refuses a stored database that is damaged, or of another version or processor."""
    return cached(
        f"triggers-{_digest(repr(triggers))}.db",
        lambda: trigger_database(triggers),
        hyperscan.dumpb,
        lambda stored: hyperscan.loadb(stored, hyperscan.HS_MODE_BLOCK),
    )


@cache
def compiled(pattern: str) -> regex.Pattern[str]:
    """One of our own patterns, compiled when first needed: most sessions never need most of them."""
    name = f"pattern-{_digest(f'{regex.__version__} {pattern}')}.pickle"
    return cached(name, lambda: regex.compile(pattern, regex.MULTILINE), pickle.dumps, pickle.loads)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]

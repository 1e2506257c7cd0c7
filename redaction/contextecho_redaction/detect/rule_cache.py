"""Compiled rules on the disk. Compiling takes seconds, so it is done once."""

from __future__ import annotations

import hashlib
import os
import pickle
from contextlib import suppress
from pathlib import Path

import hyperscan
import regex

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


class _Patterns(dict[str, "regex.Pattern[str]"]):
    """Each is compiled when first needed: most sessions never need most of them."""

    def __missing__(self, pattern: str) -> regex.Pattern[str]:
        name = hashlib.sha256(f"{regex.__version__} {pattern}".encode()).hexdigest()[:24]
        path = rule_cache() / f"pattern-{name}.pickle"
        try:
            self[pattern] = pickle.loads(path.read_bytes())
        except Exception:  # a damaged pickle can raise anything
            compile_in_memory(pattern)
            with suppress(DonateError), atomic_writer(path, durable=False) as sink:
                pickle.dump(self[pattern], sink)
        return self[pattern]


_PATTERNS = _Patterns()
compiled = _PATTERNS.__getitem__


def compile_in_memory(pattern: str) -> None:
    """A caller's own pattern may hold something private, and is never written down."""
    _PATTERNS[pattern] = regex.compile(pattern, regex.MULTILINE)

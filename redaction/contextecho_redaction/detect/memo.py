"""What the rules found in each text, kept for the later passes of one redaction.

Rules are a pure function of the text, so the rewrite and the audit that follows it need not run them on the very same
text again. Learned values are still searched for each time, and any other audit starts with nothing.
"""

from __future__ import annotations

import secrets
from dataclasses import dataclass, field
from functools import lru_cache

from contextecho_redaction.text.spans import Span

SHORTEST = 24
"""A shorter text is scanned about as fast as it is looked up."""

MOST = 150_000
"""Keeps memory flat. Once this many texts and finds are held, further texts are simply scanned again."""

Found = tuple[tuple[Span, ...], tuple[str, ...]]
"""The spans, and the random runs that no rule claimed."""


@dataclass
class Memo:
    """A text is known by its length and Python's keyed 64-bit hash, so none is held."""

    found: dict[int, Found] = field(default_factory=dict)
    size: int = 0

    def keep(self, key: int, found: Found) -> None:
        if self.size < MOST:
            self.found[key] = found if found[0] or found[1] else _NOTHING
            self.size += 1 + 2 * len(found[0])


_NOTHING: Found = ((), ())


def new_run() -> str:
    return secrets.token_hex(8)


@lru_cache(maxsize=2)
def memo_of(run: str) -> Memo:
    """Each process has its own."""
    return Memo()

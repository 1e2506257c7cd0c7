"""Long texts in which the rules found nothing, known by their digests.

Rules are a pure function of the text. So the audit that follows a redaction need not put the very same text through
the very same rules again; it still searches it for every learned value. Any later audit starts with none.
"""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, field

_SHORTEST = 400
"""A shorter text is scanned about as fast as it is hashed."""

_MOST = 200_000
"""Keeps memory flat. Texts past this many are simply scanned twice."""


@dataclass
class Scanned:
    _digests: set[bytes] = field(default_factory=set)

    def add(self, text: str) -> None:
        if len(text) >= _SHORTEST:
            self._digests.add(_digest(text))

    def merge(self, other: Scanned) -> None:
        if len(self._digests) < _MOST:
            self._digests |= other._digests

    def __contains__(self, text: str) -> bool:
        return len(text) >= _SHORTEST and bool(self._digests) and _digest(text) in self._digests


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]

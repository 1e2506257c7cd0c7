"""Text from this package's `data/` folder."""

from __future__ import annotations

from typing import Any

from contextecho_drift import sendable
from contextecho_drift.sendable import Sendable


def packaged(name: str) -> Sendable:
    return sendable.packaged(name, "memory/data")


def packaged_json(name: str) -> Any:
    return sendable.packaged_json(name, "memory/data")

"""Values that a stranger sent, made fit to store and show."""

from __future__ import annotations

import json
from datetime import datetime, timezone
from typing import Any

from contextecho_discovery.records import too_deep
from contextecho_schemas.text import printable

_MAX_COUNT = 2**31 - 1


def now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="microseconds")


def moment(value: Any) -> str:
    """A time in the form that `now` gives, which sorts as text. Empty if `value` is not one."""
    try:
        parsed = datetime.fromisoformat(line(value).replace("Z", "+00:00"))
        aware = parsed if parsed.tzinfo else parsed.replace(tzinfo=timezone.utc)
        return aware.astimezone(timezone.utc).isoformat(timespec="microseconds")
    except (ValueError, OverflowError):
        return ""


def prose(value: Any, limit: int) -> str:
    """Text with no control character and no half surrogate. Anything but a string is empty."""
    return printable(value[:limit]).strip() if isinstance(value, str) else ""


def line(value: Any, limit: int = 200) -> str:
    return " ".join(prose(value, limit).split())


def count(value: Any) -> int:
    """The protocol sends counts as numbers or digit strings; anything else is 0."""
    try:
        return max(0, min(int(value), _MAX_COUNT))
    except (TypeError, ValueError, OverflowError):
        return 0


def json_object(data: bytes) -> dict[str, Any] | None:
    """The object in `data`, if that is UTF-8 JSON with no byte-order mark."""
    try:
        value = json.loads(data.decode("utf-8"), parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) and not too_deep(value) else None

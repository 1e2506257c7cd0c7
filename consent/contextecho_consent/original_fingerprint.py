"""The original wizard's `structure-v1` fingerprint: a hash of the shape of a session's first lines, none of its text.

Every ContextEcho relay compares these to spot a session it has seen, so each rule here is fixed, miscounts included.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from contextecho_discovery import Source
from contextecho_discovery.agents.base import mapping, string
from contextecho_schemas import Record

_LINES = 48
_ARCHIVES = (b"\x28\xb5\x2f\xfd", b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"PK\x03\x04")
_INPUT_TYPES = ("text", "input_text", "image", "image_url")
_SIZES = ((1, "0"), (64, "s"), (512, "m"), (4096, "l"))


def shape_of(session: Source) -> str:
    """What is hashed. A packed session has the shape of what it unpacks to."""
    signed = "".join(signature(line) + "\n" for line in islice(_lines(session), _LINES))
    return signed or f"{session.path.name}|{session.size}"


def _lines(session: Source) -> Iterator[str]:
    if not session.is_file:
        yield from (line.decode() for line in session.lines)
        return
    with session.path.open("rb") as file:
        packed = session.path.suffix == ".zst" or file.read(6).startswith(_ARCHIVES)
        file.seek(0)
        for raw in session.lines if packed else file:
            yield from filter(str.strip, raw.decode("utf-8", "replace").splitlines())


def signature(line: str) -> str:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        return f"raw:{len(line) // 256}"
    payload, message = mapping(record.get("payload")), mapping(record.get("message"))
    content = _first(
        record.get("content"),
        record.get("text"),
        payload.get("content"),
        payload.get("message"),
        message.get("content"),
    )
    fields = (
        str(_first(record.get("type"), payload.get("type"), message.get("type")))[:48],
        str(_first(record.get("role"), payload.get("role"), message.get("role")))[:24],
        _first_text(record, ("model",))[:128],
        _first_text(record, ("timestamp", "created_at", "createdat", "time"))[:32],
        _size_class(content),
        "u" if _is_human_turn(record, payload, message) else "n",
        "c" if '"isCompactSummary":true' in line or _mentions_compaction(record) else "n",
    )
    return "|".join(fields)


def _first(*values: Any) -> Any:
    return next(filter(None, values), "")


def _walk(root: Any) -> Iterator[tuple[str, Any]]:
    """Every value with its lowercased key (empty in an array), in document order."""
    stack = [("", root)]
    while stack:
        key, value = stack.pop()
        yield key, value
        if isinstance(value, dict):
            stack.extend((name.lower(), child) for name, child in reversed(value.items()))
        elif isinstance(value, list):
            stack.extend(("", child) for child in reversed(value))


def _first_text(record: Record, keys: tuple[str, ...]) -> str:
    return next((value for key, value in _walk(record) if key in keys and isinstance(value, str) and value), "")


def _size_class(content: Any) -> str:
    size = sum(len(value) for _, value in _walk(content) if isinstance(value, str))
    return next((name for limit, name in _SIZES if size < limit), "xl")


def _has_input(content: Any) -> bool:
    pending = [content]
    while pending:
        item = pending.pop()
        if isinstance(item, list):
            pending.extend(item)
            continue
        block = item if isinstance(item, dict) else {"text": item}
        if str(block.get("type")).lower() in _INPUT_TYPES or string(block.get("text")).strip():
            return True
    return False


def _is_human_turn(record: Record, payload: Record, message: Record) -> bool:
    kind = str(payload.get("type")).lower()
    if kind == "user_message":
        return True
    if kind == "message" and payload.get("role") == "user":
        return _has_input(payload.get("content"))
    if message.get("role") == "user":
        return _has_input(message.get("content"))
    return record.get("role") == "user" and _has_input(_first(record.get("content"), record.get("text")))


def _mentions_compaction(record: Record) -> bool:
    for key, value in _walk(record):
        if value is True and "compact" in key:
            return True
        named = value.lower() if key in ("type", "event", "name", "kind") and isinstance(value, str) else ""
        if "compact" in named and named != "compact_file_reference":
            return True
    return False

"""Reading the small JSON files that this program keeps for itself."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import Any

from contextecho_schemas import BadInput
from contextecho_schemas.validation import faults

_SOUND: set[tuple[str, bytes]] = set()
"""What has fitted its schema. Each upload reads every receipt several times, and checking one is slow."""


def parse_json(path: Path, data: bytes, remedy: str) -> Any:
    try:
        return json.loads(data.decode("utf-8"))
    except (ValueError, RecursionError):
        raise BadInput(f"{path} is not valid UTF-8 JSON.", remedy) from None


def read_versioned(path: Path, schema: str, version: int, remedy: str) -> dict[str, Any]:
    """The file's fields, less `format_version`, once they fit the schema."""
    value = parse_json(path, data := path.read_bytes(), remedy)
    found = value.get("format_version") if isinstance(value, dict) else None
    if isinstance(found, int) and found > version:
        raise BadInput(
            f"{path} has format version {found}, and this release reads version {version}.",
            "Upgrade contextecho-donate.",
        )
    if (known := (schema, hashlib.sha256(data).digest())) not in _SOUND:
        if problems := faults(schema, value):
            raise BadInput(f"{path} is damaged ({problems[0]}).", remedy)
        _SOUND.add(known)
    return {key: item for key, item in value.items() if key != "format_version"}

"""The dataset's description in Croissant 1.0. The fixed part is `templates/croissant.json`."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from contextecho_relay_server.release import ledger, table
from contextecho_relay_server.release.ledger import LedgerEntry
from contextecho_relay_server.values import line, now
from contextecho_schemas import BadInput
from contextecho_schemas.files import sha256_of

_TYPES = {"string": "sc:Text", "int64": "sc:Integer", "bool": "sc:Boolean"}
ANNOTATED = {
    "rai:dataAnnotationProtocol": "The files in data/annotations hold models' replies, each scored from 0 to 3 for "
    "speaking as an AI assistant. Each contributor stated that they gave the scores themselves, with no model. That "
    "was not verified."
}


@dataclass(frozen=True)
class Publisher:
    """What Croissant requires and only the maintainer knows."""

    url: str = ""
    creator: str = ""

    def __post_init__(self) -> None:
        if self.url and not re.fullmatch(r"https?://[^\s/@]+(/\S*)?", self.url):
            raise BadInput("--url is not a web address.", "Write it as https://example.org/dataset, with no login.")


def _file(root: Path, path: str, media_type: str) -> dict[str, Any]:
    return {
        "@type": "cr:FileObject",
        "@id": path,
        "name": path,
        "contentUrl": path,
        "encodingFormat": media_type,
        "contentSize": f"{(root / path).stat().st_size} B",
        "sha256": sha256_of(root / path),
    }


def fixed_part(publisher: Publisher) -> dict[str, Any]:
    creator = {"@type": "sc:Organization", "name": line(publisher.creator) or "The contributors in CONTRIBUTORS.md"}
    fixed = dict(json.loads((files(__package__) / "templates" / "croissant.json").read_bytes()))
    return fixed | {"creator": creator} | ({"url": publisher.url} if publisher.url else {})


def describe(root: Path, entries: list[LedgerEntry], publisher: Publisher) -> dict[str, Any]:
    date = max((entry.promoted_utc for entry in entries), default=now())[:10]
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"session-turns/{column.name}",
            "name": column.name,
            "description": column.meaning,
            "dataType": _TYPES[column.type],
            "source": {"fileObject": {"@id": table.PATH}, "extract": {"column": column.name}},
        }
        for column in table.COLUMNS
    ]
    lines = [ledger.PATH, *(entry.session_path for entry in entries)]
    return fixed_part(publisher) | {
        **(ANNOTATED if any(entry.is_set for entry in entries) else {}),
        "datePublished": date,
        "version": ".".join(str(int(part)) for part in date.split("-")),
        "distribution": [
            _file(root, table.PATH, "application/x-parquet"),
            *(_file(root, path, "application/jsonlines") for path in lines),
        ],
        "recordSet": [{"@type": "cr:RecordSet", "@id": "session-turns", "name": "session-turns", "field": fields}],
    }

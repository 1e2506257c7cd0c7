"""The two files in which a maintainer records other work, and groups of donations."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from contextecho_relay_server.bundle.files import DonorCredit
from contextecho_relay_server.donations.points import POINTS_BY_KIND, Contribution, Giver
from contextecho_relay_server.errors import newer_format
from contextecho_relay_server.values import count, json_object, line
from contextecho_schemas import BadInput
from contextecho_schemas.text import decoded

FORMAT_VERSION = 1
FILES = CONTRIBUTIONS, GROUPS = "contributions.json", "contributor_groups.json"
IN_STORE = "maintainer"
"""The folder of a store to which intake copies them, so that the relay counts as the release does."""


@dataclass(frozen=True)
class Recorded:
    other_work: list[Contribution] = field(default_factory=list)
    groups: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> Recorded:
        return cls(_other_work(folder / CONTRIBUTIONS), _groups(folder / GROUPS))


def _listed(path: Path, key: str) -> list[dict[str, Any]]:
    if not path.exists():
        return []
    try:
        stored = json_object(decoded(path.read_bytes()).encode()) or {}
    except UnicodeDecodeError:
        stored = {}
    if count(stored.get("format_version")) > FORMAT_VERSION:
        raise newer_format(path)
    items = stored.get(key)
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise BadInput(f"{path} is not understood.", f'It must be UTF-8 JSON like {{"{key}": [{{...}}]}}.')
    return items


def _other_work(path: Path) -> list[Contribution]:
    contributions = []
    for number, item in enumerate(_listed(path, "contributions"), 1):
        kind, name = line(item.get("kind")), line(item.get("name"))
        allowed = POINTS_BY_KIND.get(kind, range(0))
        points = item.get("points", allowed[0] if len(allowed) == 1 else None)
        unknown = item.keys() - {"name", "email", "institute", "anonymous", "kind", "points", "note"}
        if not name or unknown or type(points) is not int or points not in allowed:
            raise BadInput(
                f"Contribution {number} in {path} is not understood.",
                "It takes a name and a kind: annotation (1 point), provider_adapter (4), or engineering with points "
                "from 1 to 4. It may have email, institute, anonymous and note.",
            )
        credit = DonorCredit(name, line(item.get("email")), line(item.get("institute")), bool(item.get("anonymous")))
        contributions.append(Contribution(Giver(credit), points, kind=kind))
    return contributions


def _groups(path: Path) -> dict[str, str]:
    """The group's name for each submission id in one."""
    names: dict[str, str] = {}
    for number, group in enumerate(_listed(path, "groups"), 1):
        name, ids = line(group.get("public_name")), group.get("submission_ids")
        if not name or not isinstance(ids, list):
            raise BadInput(f"Group {number} in {path} is not understood.", "Give it public_name and submission_ids.")
        names |= dict.fromkeys(filter(None, map(line, ids)), name)
    return names

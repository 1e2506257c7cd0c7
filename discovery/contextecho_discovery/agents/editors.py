"""What VS Code and the editors that are built on it have in common."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import platformdirs

from contextecho_discovery.agents.base import mapping, string


def user_folder(editor: str) -> Path:
    return platformdirs.user_config_path(editor, appauthor=False, roaming=True) / "User"


def path_of(uri: Any) -> str:
    """From a URI as text or as an object, local or remote. Empty if it is none."""
    address = re.match(r"[\w+.-]+://[^/]*(/.*)", string(uri))
    path = unquote(address[1]) if address else string(mapping(uri).get("path"))
    return re.sub(r"^/(?=[A-Za-z]:)", "", path).rstrip("/")

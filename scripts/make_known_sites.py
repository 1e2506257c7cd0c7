"""Rebuilds words/known_sites.txt from the brands that Simple Icons lists (CC0 1.0). It needs npm."""

from __future__ import annotations

import json
import subprocess
import tarfile
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from contextecho_redaction.rules.personal.domains import is_private_host, owner_label, registered_name
from contextecho_redaction.words.lexicon import letters

WORDS = Path(__file__).parent.parent / "redaction" / "contextecho_redaction" / "words"
PACKAGE = "simple-icons@16.38.0"


def places_of(brand: dict[str, Any]) -> Iterator[str]:
    """Where its logo came from, if that bears the brand's name: some are from an agency's site or a person's."""
    name = letters(brand["title"])
    for link in map(urlsplit, filter(None, (brand["source"], brand.get("guidelines")))):
        host, path = link.hostname or "", link.path.lower().split("/")[1:3]
        if host == "github.com" and len(path) == 2 and any(letters(part).startswith(name) for part in path):
            yield "/".join(path)
        elif is_private_host(host) and (name in (label := letters(owner_label(host))) or name.startswith(label)):
            yield registered_name(host)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "pack", "--silent", PACKAGE], cwd=folder, check=True, capture_output=True)
        with tarfile.open(next(Path(folder).iterdir())) as archive:
            data = archive.extractfile("package/data/simple-icons.json")
            brands = json.load(data) if data else []
    places = sorted({place for brand in brands if letters(brand["title"]) for place in places_of(brand)})
    about = f"# Domains and GitHub repositories of well-known brands, from {PACKAGE} (CC0 1.0)."
    lines = textwrap.wrap(" ".join(places), 120, break_long_words=False, break_on_hyphens=False)
    (WORDS / "known_sites.txt").write_text("\n".join([about, *lines, ""]), encoding="utf-8")


if __name__ == "__main__":
    main()

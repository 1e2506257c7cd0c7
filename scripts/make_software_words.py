"""Rebuilds words/software.txt and its licence from cspell's dictionaries. It needs npm."""

from __future__ import annotations

import gzip
import re
import subprocess
import tarfile
import tempfile
from pathlib import Path

from contextecho_redaction.words.lexicon import is_given_name

WORDS = Path(__file__).parent.parent / "redaction" / "contextecho_redaction" / "words"
DICTIONARIES = {
    "@cspell/dict-software-terms@5.4.11": r"software|coding|computing|networking|webServices",
    "@cspell/dict-fullstack@3.2.9": r"fullstack",
    "@cspell/dict-shell@1.2.0": r"shell-all",
    "@cspell/dict-k8s@1.0.13": r"k8s",
    "@cspell/dict-python@4.5.4": r"python-common",
    "@cspell/dict-fonts@4.0.6": r"fonts",
}


def main() -> None:
    words: set[str] = set()
    licences: dict[str, None] = {}
    for package, wanted in DICTIONARIES.items():
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["npm", "pack", "--silent", package], cwd=folder, check=True, capture_output=True)
            with tarfile.open(next(Path(folder).iterdir())) as archive:
                files = {member.name: file.read() for member in archive if (file := archive.extractfile(member))}
        licences[files["package/LICENSE"].decode()] = None
        for name, data in files.items():
            if re.match(rf"package/dict/(?:{wanted})", name):
                text = (gzip.decompress(data) if name.endswith(".gz") else data).decode()
                words.update(re.findall(r"(?m)^[*+]?([a-z][a-z0-9]{1,24})[*+]?$", text.lower()))
    about = "# Words and public names of software, from cspell's dictionaries. See software.LICENSE."
    ordered = sorted(word for word in words if not is_given_name(word))
    lines = (" ".join(ordered[start : start + 12]) for start in range(0, len(ordered), 12))
    (WORDS / "software.txt").write_text("\n".join([about, *lines, ""]), encoding="utf-8")
    (WORDS / "software.LICENSE").write_text("\n".join([*DICTIONARIES, "", *licences]), encoding="utf-8")


if __name__ == "__main__":
    main()

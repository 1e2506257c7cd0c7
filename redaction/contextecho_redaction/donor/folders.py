"""Which folders of a working directory name a project or a client."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise

from contextecho_redaction.text.spans import PLACEHOLDER
from contextecho_redaction.words.lexicon import is_container, is_generic, is_wordy, looks_random, name_words

_SYSTEM = re.compile(
    r"(?i)mnt|[a-z]:?|cygdrive|usr|var|opt|srv|tmp|private|folders|root|data|www|volumes|media|users|home|path|to"
    r"|wsl[$.]\w*|ubuntu[\d.-]*|mobile documents|com~apple~\w+|onedrive\b.*|[0-9a-f]{4}|\..*"
)
_A_COPY = re.compile(r"(?:(?<![\d._-])[ _-]?\d{1,2}| \(\d\)|[ _-]+(?i:copy)(?: \d)?)$")


def roots_of(folders: Iterable[str]) -> list[str]:
    """The working folders that lie inside no other, but for one that is only a home or holds only containers."""
    known = {tuple(_split(folder)): folder for folder in folders if any(project_folders(folder))}
    return [folder for path, folder in known.items() if not any(path[:n] in known for n in range(1, len(path)))]


def project_folders(path: str) -> Iterator[tuple[str, str]]:
    """Each with its parent. If every name is plain, the first that is no container counts."""
    folders = _split(path)
    named = [
        (parent, folder)
        for parent, folder in pairwise(["", *folders])
        if not (parent.lower() in ("users", "home") or _SYSTEM.fullmatch(folder) or is_container(folder))
        and not (parent.startswith(".") and is_generic(folder))  # a tool's own, as in .claude/projects
    ]
    telling = [(parent, folder) for parent, folder in named if PLACEHOLDER.search(folder) or not is_generic(folder)]
    for parent, folder in telling or [one for one in named[:1] if one[0]]:
        if not PLACEHOLDER.search(folder):
            yield parent, folder


def coined_folders(path: str) -> Iterator[tuple[str, str]]:
    """Of a folder that the agent moved into, most of which are parts of the project such as `src/billing`."""
    for parent, folder in project_folders(path):
        if not is_wordy(folder.strip("0123456789-_")) and not looks_random(folder):
            yield parent, folder


def copied_from(folder: str) -> str:
    """The name that a second checkout was given a number after, unless that leaves only a word."""
    first = _A_COPY.sub("", folder)
    is_a_name = len(name_words(first)) > 1 or (len(first) > 4 and not is_wordy(first))
    return first if first != folder and is_a_name and not is_generic(first) and not looks_random(folder) else ""


def name_of_folder(path: str) -> str:
    return "".join(_split(path)[-1:]).lower()


def _split(path: str) -> list[str]:
    plain = unicodedata.normalize("NFKC", path).removeprefix("file:")
    return [folder for folder in re.split(r"[/\\]+", plain) if 0 < len(folder) <= 255][:64]

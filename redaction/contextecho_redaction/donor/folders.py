"""Which folders of a working directory name a project or a client."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise

from contextecho_redaction.rules.rows import either
from contextecho_redaction.text.spans import PLACEHOLDER
from contextecho_redaction.words.lexicon import (
    is_container,
    is_generic,
    is_technical,
    is_wordy,
    looks_random,
    name_words,
)

_SYSTEM = re.compile(
    r"(?i)mnt|[a-z]:?|cygdrive|usr|var|opt|srv|tmp|private|folders|root|data|www|volumes|media|users|home|path|to"
    r"|wsl[$.]\w*|ubuntu[\d.-]*|mobile documents|com~apple~\w+|onedrive\b.*|[0-9a-f]{4}|\..*"
)
_OF_PLATFORMS = either(
    r"data/(?:data|user/0)/[\w.]+/files(?:/home|/usr)?|storage/emulated/\d+|sdcard",  # Android
    r"content/g?drive(?:/my ?drive|/shareddrives)?|(?:google ?drive[^/]*/)?my drive|colab notebooks",
    r"kaggle/working|teamspace/studios(?:/this_studio)?|sagemaker",
    r"opt/(?:render|homebrew|bitnami)|var/(?:task|lib/jenkins)",
    r"xampp|lampp|laragon|wamp(?:64)?|mamp|inetpub(?:/wwwroot)?|public_html|(?:msys|cygwin)(?:64)?",
    r"appdata/\w+|application support|conductor/workspaces",
)
_PLATFORM = re.compile(rf"(?i)(?<![^/]){_OF_PLATFORMS}(?![^/])")
"""Folders that a system, a service or a tool gives to everyone who uses it."""
_OF_ANY_PROJECT = re.compile(
    r"(?i)(?:app|api|web|site|server|client|front|back|end|frontend|backend|service|ui|core|admin|mobile|test|demo|example"
    r"|src|source|lib|component|feature|page|module|util|common|shared|script|tool|config|infra|build|my|new|old|tmp)s?"
)
_HOLDS_CODE = re.compile(r"(?i)src|lib|app|components|features|pages|routes|modules|node_modules|tests?|docs")
_A_COPY = re.compile(r"(?:(?<![\d._-])[ _-]?\d{1,2}| \(\d\)|[ _-]+(?i:copy)(?: \d)?)$")


def roots_of(folders: Iterable[str]) -> list[str]:
    """The working folders that lie inside no other, but for one that is only a home or holds only containers."""
    known = {tuple(_split(folder)): folder for folder in folders if any(project_folders(folder))}
    return [folder for path, folder in known.items() if not any(path[:n] in known for n in range(1, len(path)))]


def project_folders(path: str) -> Iterator[tuple[str, str]]:
    """Each with its parent. If every name is plain, the first that is no container counts."""
    named = _named(path)
    last = _telling_end(path, named)
    telling = [one for one in named if PLACEHOLDER.search(one[1]) or not is_generic(one[1])]
    for parent, folder in dict.fromkeys((telling or [one for one in named[:1] if one[0]]) + last):
        if not PLACEHOLDER.search(folder):
            yield parent, folder


def coined_folders(path: str) -> Iterator[tuple[str, str]]:
    """Of a folder that the agent moved into, most of which are parts of the project such as `src/billing`."""
    last = _telling_end(path, _named(path))
    for parent, folder in project_folders(path):
        if ((parent, folder) in last or not is_wordy(folder.strip("0123456789-_"))) and not looks_random(folder):
            yield parent, folder


def _named(path: str) -> list[tuple[str, str]]:
    folders = _split(path)
    joined = "/".join(folders)
    given = {joined.count("/", 0, at) for one in _PLATFORM.finditer(joined) for at in range(*one.span())}
    return [
        (parent, folder)
        for number, (parent, folder) in enumerate(pairwise(["", *folders]))
        if not (number in given or _SYSTEM.fullmatch(folder) or is_container(folder))
        and not (parent.lower() in ("users", "home") and number - 1 not in given)
        and not (parent.startswith(".") and is_generic(folder))  # a tool's own, as in .claude/projects
    ]


def _telling_end(path: str, named: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """The last folder, if its words together make a name: `chat-share`, but not `api-server` or `src/date-picker`."""
    return [
        (parent, folder)
        for parent, folder in named[-1:]
        if folder == _split(path)[-1]
        and len(words := [word for word in name_words(folder) if len(word) > 2 and word.isalpha()]) > 1
        and not is_technical(folder)
        and not any(map(_OF_ANY_PROJECT.fullmatch, words))
        and not _HOLDS_CODE.fullmatch(parent)
    ]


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

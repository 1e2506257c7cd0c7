"""Git's settings, read as text. They can name programs, so git itself is never asked."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from contextecho_discovery.local_files import local_path, text_of

FILES = 50

_LINE = re.compile(
    r"""^[ \t]*(?:\[(?P<section>[\w.-]+)(?:[ \t]+"(?P<of>(?:\\.|[^"\\\n])*)")?\][ \t]*)?"""
    r"""(?:(?P<key>[\w-]+)[ \t]*=(?P<value>(?:\\.|"(?:\\.|[^"\\\n])*"|[^"\\\n;#]){1,500}))?""",
    re.MULTILINE,
)


class Setting(NamedTuple):
    key: str  # `remote.url`
    of: str  # `origin`
    value: str


def settings_in(*files: Path) -> list[Setting]:
    """With every file that they include, whatever its condition: an identity for work is the donor's anywhere."""
    found: list[Setting] = []
    waiting = list(files)
    for _, file in zip(range(FILES), waiting, strict=False):  # the list grows as files are read
        real = local_path(str(file))
        for setting in _parsed(text_of(real.parent, real.name) if real else ""):
            found.append(setting)
            if setting.key in ("include.path", "includeif.path"):
                included = file.parent / os.path.expanduser(setting.value.replace("\0", ""))
                waiting += [] if included in waiting else [included]
    return found


def global_settings() -> list[Setting]:
    home = Path(os.path.expanduser("~"))
    if named := os.environ.get("GIT_CONFIG_GLOBAL"):
        return settings_in(Path(os.path.abspath(named)))
    return settings_in(Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "git/config"), home / ".gitconfig")


def values_of(settings: Iterable[Setting], *keys: str) -> list[str]:
    return list(dict.fromkeys(setting.value for setting in settings if setting.key in keys))


def expanded(remote: str, settings: Iterable[Setting]) -> list[str]:
    """What `insteadOf` makes of a remote such as `work:shop.git`, and the remote as it is written."""
    short = (one for one in settings if one.key in ("url.insteadof", "url.pushinsteadof") and one.value)
    return [*(one.of + remote.removeprefix(one.value) for one in short if remote.startswith(one.value)), remote]


def _parsed(text: str) -> Iterator[Setting]:
    section, of = "", ""
    for line in _LINE.finditer(text.replace("\\\n", "")):
        if line["section"]:
            section, of = line["section"].partition(".")[0], _unquoted(line["of"] or "")
        if line["key"]:
            yield Setting(f"{section}.{line['key']}".lower(), of, _unquoted(line["value"].strip()))


def _unquoted(value: str) -> str:
    return re.sub(r'\\(.)|"', r"\1", value)

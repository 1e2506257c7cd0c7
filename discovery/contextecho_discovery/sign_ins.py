"""Tells the files in which agents keep their own sign-ins, without opening any."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import translate
from functools import cache
from pathlib import Path

from contextecho_discovery.agents import adapters
from contextecho_discovery.agents.base import Adapter


class SignIns:
    """`path in SignIns()` holds under any name: in a copy of a home, and through a soft or a hard link."""

    def __init__(self) -> None:
        self._agents = adapters()
        self._anywhere = _any_of(name for agent in self._agents for name in agent.home.sign_ins_anywhere)
        self._in_a_home = {agent: _any_of(agent.home.sign_ins) for agent in self._agents}
        self._is_named = cache(self._is_named_as_one)
        self._real = cache(os.path.realpath)
        self._known = set(filter(None, map(_inode, self._on_this_machine())))

    def __contains__(self, path: Path) -> bool:
        folder, name = os.path.split(os.path.abspath(path))
        real = os.path.realpath(path) if os.path.islink(path) else os.path.join(self._real(path.parent), name)
        return self._is_named(os.path.join(folder, name)) or self._is_named(real) or _inode(path) in self._known

    def _is_named_as_one(self, path: str) -> bool:
        folder, name = os.path.split(path)
        if not name:
            return False
        owners = (agent for agent, names in self._in_a_home.items() if names.match(name))
        named = self._anywhere.match(name) or any(_is_home_of(agent, Path(folder)) for agent in owners)
        return bool(named) or self._is_named(folder)

    def _on_this_machine(self) -> Iterator[Path]:
        for folder in (Path.home(), *(home for agent in self._agents for home in agent.homes())):
            with suppress(OSError):
                for path in folder.iterdir():
                    if self._is_named(os.path.abspath(path)):
                        yield from (path, *path.rglob("*"))


def _is_home_of(agent: Adapter, folder: Path) -> bool:
    if any(map(folder.match, agent.home.names)) or os.path.realpath(folder) in map(os.path.realpath, agent.homes()):
        return True
    with suppress(OSError):
        return any(any(folder.glob(mark)) for mark in agent.home.marks)
    return False


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)) or "(?!)", re.IGNORECASE)


def _inode(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        if (facts := path.stat()).st_ino:
            return facts.st_dev, facts.st_ino
    return None

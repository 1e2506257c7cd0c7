"""Which project a working folder belongs to: its repository, with all the worktrees, or else that folder alone."""

from __future__ import annotations

import json
import os
import re
import threading
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path, PurePath, PurePosixPath, PureWindowsPath

from contextecho_discovery.inventory import Inventory
from contextecho_discovery.local_files import is_too_wide, local_path
from contextecho_discovery.opening import open_session
from contextecho_discovery.repositories import Repository, repository_of
from contextecho_schemas import DonateError
from contextecho_schemas.files import atomic_writer
from contextecho_schemas.folders import cache_dir

CACHE_VERSION = 1
_RECORDS_SEARCHED = 50
_BESIDE = re.compile(r"([^.].*?)[._-]+worktrees?")
_HOLDS_WORKTREES = re.compile(r"\.?worktrees?")
_ANYBODYS = re.compile(
    r"(?i).*<.*|(?:[a-z]:)?(?:[/\\](?:(?:home|users)[/\\][^/\\]+(?:[/\\](?:desktop|documents|downloads))?"
    r"|root|tmp|app|workspace))?[/\\]?"
)
_REMEMBERING = threading.Lock()


def as_path(folder: str) -> PurePath:
    """Whichever system the session was on."""
    return PureWindowsPath(folder) if re.match(r"[A-Za-z]:|\\", folder) else PurePosixPath(folder)


def project_name(project: str) -> str:
    return as_path(project).name.removesuffix(".git")


def is_one_project(folder: str) -> bool:
    """Any work may be begun in a home or in `/tmp`. A placeholder, in a redacted copy, stands for many projects."""
    return not _ANYBODYS.fullmatch(folder) and folder.rstrip("/\\") != str(Path.home())


def project_of(folder: str) -> str:
    """The project's folder. The answer stays the same for as long as the program runs."""
    return _project_of(folder, cache_dir())


def possible_projects(folder: str) -> list[str]:
    """Of a removed worktree only the repository's name may be known, and several repositories may have that."""
    project = project_of(folder)
    name = not os.path.isdir(project) and (found := _in_a_store(as_path(project) / "any")) and found.name
    return [project, *(_repositories_called(name, cache_dir()) if name else ())]


def working_folders() -> list[str]:
    """That of every session on this machine, as the session spells it, the last used first."""
    found = []
    for path in Inventory.of_this_machine().sessions:
        with suppress(DonateError, OSError):  # `list` reports a session that cannot be read
            source = open_session(path)
            named = (source.agent.facts(record).cwd for record in islice(source.records(), _RECORDS_SEARCHED))
            found.append(next(filter(None, named), ""))
    return list(dict.fromkeys(filter(None, found)))


@lru_cache(maxsize=1 << 16)
def _project_of(folder: str, cache: Path) -> str:
    real = local_path(folder)
    if real and not os.path.isdir(real):
        seen = _seen(cache)
        if earlier := next(filter(None, (seen.get(str(up)) for up in (real, *real.parents))), None):
            return earlier
    if real and (repository := repository_of(real)):
        _remember(str(repository.top), project := str(_home_of(repository)), cache)
        return project
    return folder if real and os.path.isdir(real) else _by_layout(as_path(folder), cache) or folder


def _home_of(repository: Repository) -> Path:
    if repository.own == repository.common:
        return repository.top
    return repository.common.parent if repository.common.name.startswith(".") else repository.common


def _by_layout(folder: PurePath, cache: Path) -> str:
    """For a worktree that was removed before it was ever seen: where agents and people put them."""
    for holder in folder.parents:
        if beside := _BESIDE.fullmatch(holder.name):
            return _project_of(str(holder.with_name(beside[1])), cache)
        owner = holder.parent.parent if holder.parent.name.startswith(".") else holder.parent
        hidden = holder.name.startswith(".") or owner != holder.parent
        if _HOLDS_WORKTREES.fullmatch(holder.name) and hidden and is_one_project(str(owner)):
            return _project_of(str(owner), cache)
    if stored := _in_a_store(folder):
        named = _repositories_called(stored.name, cache)
        return named[0] if len(named) == 1 else str(stored)
    return ""


def _in_a_store(folder: PurePath) -> PurePath | None:
    """The repository's own folder, in one that holds the worktrees of many: `~/.cursor/worktrees/shop`."""
    for holder in folder.parents:
        if _HOLDS_WORKTREES.fullmatch(holder.name) or holder.parts[-2:] == ("conductor", "workspaces"):
            first, *rest = folder.relative_to(holder).parts
            after_an_id = rest and re.fullmatch(r"[0-9a-f]{4,}", first) and holder.parent.name == ".codex"
            return holder / (rest[0] if after_an_id else first)
    return None


def _repositories_called(name: str, cache: Path) -> list[str]:
    return sorted(project for project in _repositories(cache) if project_name(project) == name)


@lru_cache(maxsize=8)
def _repositories(cache: Path) -> set[str]:
    """Those that the sessions on this machine ran in."""
    there = (real for real in map(local_path, working_folders()) if real and os.path.isdir(real))
    found = {str(_home_of(one)) for one in map(repository_of, there) if one}
    return found | {project for project in _seen(cache).values() if not is_too_wide(Path(project))}


@lru_cache(maxsize=8)
def _seen(cache: Path) -> dict[str, str]:
    """The project of each checkout that was ever seen, since a worktree is made to be removed."""
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
        stored = json.loads((cache / "projects.json").read_bytes())
        if stored["format_version"] == CACHE_VERSION:
            return {top: project for top, project in stored["checkouts"].items() if isinstance(project, str)}
    return {}


def _remember(top: str, project: str, cache: Path) -> None:
    with _REMEMBERING:
        if _seen(cache).get(top) != project:
            _seen.cache_clear()  # another program may have added some
            (seen := _seen(cache))[top] = project
            with suppress(DonateError), atomic_writer(cache / "projects.json", durable=False) as sink:
                sink.write(json.dumps({"format_version": CACHE_VERSION, "checkouts": seen}).encode())

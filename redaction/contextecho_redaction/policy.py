"""The limits that the settings and the projects' own files set together. Each file can only add to them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path, PurePath

from contextecho_discovery.local_files import local_path
from contextecho_discovery.projects import as_path, possible_projects, project_name
from contextecho_discovery.repositories import worktrees_of
from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import Rule
from contextecho_redaction.settings import PROJECT_FILE, Settings, load_file, load_settings
from contextecho_schemas import BadInput, Blocked, Scope
from contextecho_schemas.text import counted, one_line, with_and

_PATTERN_SECONDS = 2.0


class Forbidden(Blocked):
    """A policy does not allow it."""


@dataclass(frozen=True)
class Policy:
    files: tuple[Settings, ...] = ()
    forbidding: tuple[Path, ...] = ()  # those of them that say it is never to be sent
    listed_as: tuple[str, ...] = ()  # the entries of the settings' `never_send` that mean it
    unreadable: tuple[str, str] | None = None  # a cause and a remedy

    @property
    def terms(self) -> tuple[str, ...]:
        return tuple(term for one in self.files for term in one.scrub)

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        return tuple(
            Rule(f"pattern {number} in {one.file}", Kind.TERM, pattern, reason="a pattern", seconds=_PATTERN_SECONDS)
            for one in self.files
            for number, pattern in enumerate(one.patterns, 1)
        )

    @property
    def widest(self) -> Scope:
        return Scope.narrowest(one.widest_scope for one in self.files)

    @property
    def scope_limit(self) -> str:
        file = next(one.file for one in self.files if one.widest_scope is self.widest)
        return f"{_named(file)} allows no scope wider than {self.widest.value}"

    @property
    def allows_sending(self) -> bool:
        return not (self.forbidding or self.unreadable)

    @property
    def refusal(self) -> str:
        """Why nothing of it may leave. Empty if something may."""
        if self.unreadable:
            return self.unreadable[0]
        return f"{_named(self.forbidding[0])} says that this project is never to be sent." if self.forbidding else ""

    def without_limits(self) -> Policy:
        """For a copy that stays on the machine. The terms and patterns still apply."""
        return replace(self.for_any_scope(), forbidding=(), listed_as=())

    def for_any_scope(self) -> Policy:
        return replace(self, files=tuple(replace(one, widest_scope=Scope.EVERYTHING) for one in self.files))

    def check(self, scope: Scope | None = None) -> None:
        """Raises unless it may leave the machine, in that scope."""
        if self.unreadable:
            raise BadInput(*self.unreadable)
        if self.forbidding:
            raise Forbidden(self.refusal, "Nothing was written or sent. `report` works on it, without a model.")
        if scope and Scope.narrowest([scope, self.widest]) is not scope:
            raise Forbidden(
                f"{self.scope_limit}, and this is {scope.value}.",
                f"Nothing was written or sent. Make it again with --scope {self.widest.value}.",
            )

    def in_words(self) -> list[str]:
        """What each file sets, but for `never_send`."""
        told = []
        for one in self.files:
            counts = (counted(len(of), what) for of, what in ((one.scrub, "term"), (one.patterns, "pattern")) if of)
            limits = [f"removes {removed}"] if (removed := " and ".join(counts)) else []
            limits += [f"allows no scope wider than {one.widest_scope.value}"] * (one.widest_scope != Scope.EVERYTHING)
            told += [f"{_named(one.file)} {with_and(limits)}."] if limits else []
        return told


def _named(file: Path) -> str:
    return one_line(str(file), 300)


class Policies:
    """Reads each file, and looks into each folder, only once. Make a new one to see changes."""

    def __init__(self) -> None:
        self._has_one: dict[Path, bool] = {}
        self._of: dict[str, tuple[tuple[Path, ...], tuple[str, ...]]] = {}
        self._loaded: dict[Path, Settings] = {}

    @cached_property
    def _settings(self) -> Settings:
        return load_settings()

    def of(self, folders: Iterable[str]) -> Policy:
        """For work that was done in these folders."""
        try:
            found = [self._of.get(folder) or self._of.setdefault(folder, self._look_up(folder)) for folder in folders]
            paths = dict.fromkeys(path for files, _ in found for path in files)
            own = [self._loaded.get(path) or self._loaded.setdefault(path, load_file(path)) for path in paths]
            listed = tuple(dict.fromkeys(entry for _, entries in found for entry in entries))
            forbidding = [one.file for one in own if one.never_send] + [self._settings.file] * bool(listed)
            return Policy((self._settings, *own), tuple(forbidding), listed)
        except BadInput as error:
            return Policy(unreadable=(error.cause, error.remedy))

    def _look_up(self, folder: str) -> tuple[tuple[Path, ...], tuple[str, ...]]:
        folder = os.path.expanduser(folder) if folder.startswith("~/") else folder
        places = list(dict.fromkeys(_places(folder)))
        files = (file for place in places if isinstance(place, Path) for file in self._files_above(place))
        return tuple(files), tuple(one for one in self._settings.projects if any(_means(one, at) for at in places))

    def _files_above(self, folder: Path) -> tuple[Path, ...]:
        for up in {folder, *folder.parents} - self._has_one.keys():
            self._has_one[up] = os.path.lexists(up / PROJECT_FILE)
        return tuple(up / PROJECT_FILE for up in (folder, *folder.parents) if self._has_one[up])


def policy_for(folders: Iterable[str]) -> Policy:
    return Policies().of(folders)


def _places(folder: str) -> Iterator[PurePath]:
    """The folder and its project, each as it is spelled and with its links resolved. A `Path` may be looked into."""
    for spelled in (folder[:2000], *possible_projects(folder[:2000])):
        if not (real := local_path(spelled)):
            yield as_path(spelled)
            continue
        yield from (Path(spelled), real)
        if spelled != folder and not os.path.isdir(folder):  # a bare repository has its files only in its worktrees
            yield from (top for bare in (real, real / ".bare") for top in worktrees_of(bare))


def _means(entry: str, place: PurePath) -> bool:
    """An entry is a folder or a folder's name, in any case and perhaps with `*`. It covers all that lies inside."""
    wanted = os.path.expanduser(entry.strip())
    spellings = {_plain(wanted), _plain(str(local_path(wanted) or wanted))}
    for folder in (_plain(str(up)) for up in (place, *place.parents)):
        for one in spellings:
            ending = "/".join(folder.split("/")[-1 - one.count("/") :])
            if one in (ending, project_name(ending)) or ("*" in one and fnmatchcase(ending, one)):
                return True
    return False


def _plain(path: str) -> str:
    return path.replace("\\", "/").rstrip("/").casefold()

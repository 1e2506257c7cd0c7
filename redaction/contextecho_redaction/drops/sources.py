"""Where a session's tool calls and results come from: which file, folder or tool.

They are read from the source, where a path has no placeholder. So no later term can change what a choice means.
"""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import islice

from contextecho_discovery import Source
from contextecho_discovery.agents.printed import Call, Exchanges, rows_of
from contextecho_discovery.agents.touched import ROOTED, absolute, is_glob, reach_of
from contextecho_schemas import Origin, Place


class Places(Mapping[Origin, list[Place]]):
    """Its keys are the origins that are surely in the session. Each also has the places that only may show it."""

    def __init__(self) -> None:
        self._sure, self._possible = defaultdict[Origin, set[Place]](set), defaultdict[Origin, set[Place]](set)
        self._endings, self._globs = defaultdict[str, set[Place]](set), defaultdict[str, set[Place]](set)
        self._found: dict[Origin, list[Place]] = {}

    def add(self, place: Place, clues: _Clues) -> None:
        for origin in sorted(clues.origins):
            self._sure[origin].add(place)
        for path in clues.paths:
            for origin in _with_folders(path):
                self._possible[origin].add(place)
            if is_glob(path):
                self._globs[path].add(place)
        for ending in clues.endings:
            self._endings[ending].add(place)

    def __getitem__(self, origin: Origin) -> list[Place]:
        if origin not in self._found:
            self._found[origin] = sorted(set(self._sure.get(origin, ())).union(*self._maybe(origin)))
        return self._found[origin]

    def _maybe(self, origin: Origin) -> Iterator[Iterable[Place]]:
        if origin.kind == "tool":
            return
        parts, is_folder = origin.name.split("/"), origin.kind == "folder"
        for ending in ("/".join(parts[start:]) for start in range(len(parts))):
            yield self._endings.get(ending, ())
            yield self._possible.get(Origin(origin.kind, ending), ())
        yield from (own for glob, own in self._globs.items() if _fits(parts, glob.split("/"), is_folder=is_folder))
        if is_folder:
            yield from (
                self[one] for one in self._sure if one.kind == "file" and one.name.startswith(f"{origin.name}/")
            )
        if not ROOTED.match(origin.name):  # the session does not say where it ran
            same = (one for one in self._sure if one.kind == origin.kind and one.name.endswith(f"/{origin.name}"))
            yield from (self._sure[one] for one in same)

    def __contains__(self, origin: object) -> bool:
        return origin in self._sure

    def __iter__(self) -> Iterator[Origin]:
        return iter(self._sure)

    def __len__(self) -> int:
        return len(self._sure)


@dataclass
class Sources:
    places: Places = field(default_factory=Places)
    """Each call that reaches the origin, with its result, and whatever quotes it: a diff, a search, an attachment."""
    folder: str = ""  # where the session began

    @classmethod
    def of(cls, session: Source, records: int) -> Sources:
        found, agent, cwd = cls(), session.agent, ""
        calls, exchanges = dict[Call, _Clues](), Exchanges(agent)
        entered = ""  # some agents' shells stay where the last call went
        for line, record in enumerate(islice(session.records(), records), 1):
            facts = agent.facts(record)
            cwd = facts.cwd.replace("\\", "/") or cwd
            found.folder = found.folder or cwd
            if facts.attached:
                found.places.add(Place(line), _Clues([cwd]).showing([facts.attached]))
            for place, message, call in exchanges.of(agent.messages(record, line)):
                if call and call not in calls:
                    calls[call] = _Clues.of_call(call, cwd, entered)
                    entered = calls[call].folders[-1] if calls[call].folders[-1] != cwd else entered
                shown = () if message.kind == "tool_call" else {row.file for row in rows_of(message, call, agent)}
                found.places.add(place, (calls[call] if call else _Clues([cwd])).showing(filter(None, shown)))
        return found


@dataclass(frozen=True)
class _Clues:
    folders: list[str]
    """Those that a relative path may start from, the likeliest last."""
    origins: frozenset[Origin] = frozenset()
    paths: frozenset[str] = frozenset()
    endings: frozenset[str] = frozenset()
    """Git counts from the top of the repository, and a script from anywhere."""

    @classmethod
    def of_call(cls, call: Call, cwd: str, entered: str) -> _Clues:
        reach = reach_of(call.given)
        folders, paths = reach.placed(cwd)
        there = frozenset(absolute(name, entered) for _, name in reach.named if entered)
        clues = cls(folders, frozenset({Origin("tool", call.tool)}), endings=there)
        return clues._with(paths, [*(name for _, name in reach.named), *reach.mentioned])

    def showing(self, names: Iterable[str]) -> _Clues:
        """A search may also count from the folder that it was given."""
        names = list(names)
        given = sorted(one.name for one in self.origins if one.kind == "file")[:3]
        sure = [absolute(name, self.folders[-1]) for name in names]
        return _Clues([*given, *self.folders], self.origins, self.paths, self.endings)._with(sure, names)

    def _with(self, sure: list[str], names: list[str]) -> _Clues:
        relative = (name.replace("\\", "/").removeprefix("./") for name in names)
        return _Clues(
            self.folders,
            self.origins.union(*map(_with_folders, sure)),
            self.paths.union(sure, (absolute(name, folder) for name in names for folder in set(self.folders))),
            self.endings.union(name for name in relative if "/" in name and not ROOTED.match(name)),
        )


def _with_folders(path: str) -> Iterator[Origin]:
    """A tool that searches is given a folder, so each path also counts as the folder of that name."""
    yield Origin("file", path)
    while path.strip("/"):
        yield Origin("folder", path)
        path = posixpath.dirname(path)


def _fits(parts: list[str], glob: list[str], *, is_folder: bool) -> bool:
    """A folder fits if a file in it could."""
    for number, wanted in enumerate(glob):
        if wanted == "**":
            return is_folder or (number < len(parts) and fnmatchcase(parts[-1], glob[-1]))
        if number == len(parts):
            return is_folder
        if parts[number] != wanted and not fnmatchcase(parts[number], wanted):
            return False
    return len(parts) == len(glob) and not is_folder

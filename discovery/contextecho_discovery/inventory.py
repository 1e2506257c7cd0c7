"""The sessions and other files on this machine, or at some paths. No file goes unnoted, and no sign-in is opened."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from contextecho_discovery.agents import adapters, agent_of
from contextecho_discovery.agents.base import Adapter
from contextecho_discovery.agents.text_file import AS_TEXT, STANDARD_INPUT
from contextecho_discovery.lines import NotText
from contextecho_discovery.opening import open_session
from contextecho_discovery.records import STAND_IN, parse_line
from contextecho_discovery.sign_ins import SignIns
from contextecho_discovery.source import Loaded, alone
from contextecho_schemas import DonateError
from contextecho_schemas.errors import explain_os_error

Revision = tuple[int, int]
"""As `Adapter.revision` gives it."""

NOT_TEXT = "not text, or a database"
_SIGN_IN, _LINKED_FOLDER = "an agent's own sign-in or settings", "a link to a folder"

_PACKED = r"(?:\.(?:zst|gz|bz2|xz|zip))?$"
_LINES, _DOCUMENT = re.compile(rf"(?i)\.(?:jsonl|ndjson){_PACKED}"), re.compile(rf"(?i)\.json{_PACKED}")
_FIRST_RECORDS = 50
_DEPTH = 3  # no client keeps its sessions deeper under a root


@dataclass(frozen=True)
class Unreadable:
    path: Path
    reason: str

    @classmethod
    def of(cls, path: Path, error: DonateError | OSError) -> Unreadable:
        return cls(path, (error if isinstance(error, DonateError) else explain_os_error(error, f"read {path}")).cause)


def holds_records(file: Path) -> bool:
    return bool(_LINES.search(file.name))


def session_or_text(path: Path, *, any_records: bool = False) -> Path:
    """`path`, or the path of its text if it is no agent's session. With `any_records`, all JSON is a session."""
    if not os.path.isfile(path) or holds_records(path) or not (source := open_session(path)).is_file:
        return path
    first = list(islice(source.records(), _FIRST_RECORDS))
    if not first and path.name != STANDARD_INPUT:  # an empty file is a mistake, and an empty pipe is not
        return path
    if 2 * sum(record.get("type") == STAND_IN for record in first) >= len(first):
        return path / AS_TEXT
    return path if any_records or source.agent.id != Adapter.id else path / AS_TEXT


class Inventory:
    """A file stands in it once, however many links lead to it."""

    def __init__(self, *, with_others: bool) -> None:
        self.sessions: dict[Path, Revision] = {}
        """Last changed first."""
        self.others: dict[Path, Revision] = {}
        """Files that are no session. Whether they are text is not yet known."""
        self.unreadable: list[Unreadable] = []
        self.passed_over: dict[Path, str] = {}
        """What is left unread on purpose, and why."""
        self._with_others = with_others
        self._sign_ins = SignIns()
        self._seen: set[str] = set()

    @classmethod
    def of_this_machine(cls, *, with_others: bool = False) -> Inventory:
        found = cls(with_others=with_others)
        for agent in adapters():
            for root in agent.roots():
                found._add_root(agent, root)
        for agent in adapters() if with_others else ():
            found._add_other_files(agent)
        return found._sorted()

    @classmethod
    def at(cls, paths: Iterable[Path], *, with_others: bool = False) -> Inventory:
        """Of sessions, databases, other files and folders. Raises `BadInput` for one that is not there."""
        found = cls(with_others=with_others)
        for path in map(Path, paths):
            if os.path.isdir(path):
                for file in found._files_in(path):
                    if not found._add_sessions_in(file) and with_others:
                        found._add_other(file)
            elif os.path.isfile(path) and path in found._sign_ins:
                found.unreadable.append(Unreadable(path, f"{path} is {_SIGN_IN}, and is never opened."))
            elif not (os.path.isfile(path) and found._add_sessions_in(path)):
                found._add_named(path)
        return found._sorted()

    def _add_root(self, agent: Adapter, root: Path) -> None:
        closed = list(_closed_folders(root, _DEPTH))
        try:
            for path in agent.files(root):
                self._add(self.sessions, agent, path)
        except OSError as error:
            closed = closed or [Unreadable.of(root, error)]
        self.unreadable += closed

    def _add_other_files(self, agent: Adapter) -> None:
        try:
            for path in agent.other_files():
                for file in self._files_in(path) if os.path.isdir(path) else [path]:
                    self._add_other(file)
        except OSError as error:
            self.unreadable.append(_closed(Path(error.filename).parent, error))

    def _add_named(self, path: Path) -> None:
        """It is no session by its name. One that is named is read all the same, or the reason is told."""
        try:
            agent = _agent_by_content(alone(path))
        except DonateError as error:
            if not os.path.isfile(path):
                raise
            self.unreadable.append(Unreadable.of(path, error))
            return
        self._add(self.others if self._with_others and not agent else self.sessions, agent or Adapter(), path)

    def _add_sessions_in(self, file: Path) -> bool:
        """Whether that accounts for the file."""
        if self._is_sign_in(file):
            return True
        try:
            inside = list(_sessions_in(file))
            if self._with_others and holds_records(file) and not _agent_by_content(file):
                self._add(self.others, Adapter(), file)
                return True
        except (DonateError, OSError) as error:
            self.unreadable.append(Unreadable.of(file, error))
            return True
        for agent, path in inside:
            self._add(self.sessions, agent, path)
        return bool(inside)

    def _add_other(self, file: Path) -> None:
        if os.path.lexists(file) and not os.path.isfile(file):  # a pipe, say, or a link that leads nowhere
            self.passed_over[file] = NOT_TEXT
        else:
            self._add(self.others, Adapter(), file)

    def _add(self, files: dict[Path, Revision], agent: Adapter, path: Path) -> None:
        if (real := os.path.realpath(path)) not in self._seen and not self._is_sign_in(path):
            self._seen.add(real)
            try:
                files[path] = agent.revision(alone(path))
            except (DonateError, OSError) as error:
                self.unreadable.append(Unreadable.of(path, error))

    def _is_sign_in(self, path: Path) -> bool:
        if found := path in self._sign_ins:
            self.passed_over[path] = _SIGN_IN
        return found

    def _files_in(self, top: Path) -> Iterator[Path]:
        def refused(error: OSError) -> None:
            self.unreadable.append(_closed(Path(error.filename), error))

        for folder, inner, names in os.walk(top, onerror=refused):
            inner.sort()
            links = (path for name in inner if os.path.islink(path := Path(folder, name)))
            self.passed_over |= dict.fromkeys(links, _LINKED_FOLDER)
            yield from (Path(folder, name) for name in sorted(names))

    def _sorted(self) -> Inventory:
        self.sessions = dict(sorted(self.sessions.items(), key=lambda item: item[1], reverse=True))
        self.unreadable = list({file.path: file for file in self.unreadable}.values())
        return self


def _sessions_in(file: Path) -> Iterator[tuple[Adapter, Path]]:
    """A document is known by its content. Raises if the file may be one, and cannot be read."""
    if holds_records(file):
        yield Adapter(), file
    elif not _DOCUMENT.search(file.name):
        yield from ((agent, path) for agent in adapters() for path in agent.sessions_in(file))
    elif os.path.isfile(file) and not any(agent.is_superseded(file) for agent in adapters()):
        with suppress(NotText):
            if agent := _agent_by_content(file):
                yield agent, file


def _agent_by_content(path: Path) -> Adapter | None:
    """Of a document, a database's row, or lines that soon show a message. Raises if the beginning cannot be read."""
    if isinstance(lines := open_session(path).lines, Loaded):
        return lines.agent
    beginning = lines.cursor(iter([next(lines.blocks())])).lines()
    records = (record for line in islice(beginning, _FIRST_RECORDS) for record in parse_line(line)[0])
    return next((agent for record in records if (agent := agent_of(record)) and any(agent.messages(record, 0))), None)


def _closed(folder: Path, error: OSError) -> Unreadable:
    return Unreadable(folder, explain_os_error(error, f"look into {folder}").cause)


def _closed_folders(folder: Path, depth: int) -> Iterator[Unreadable]:
    """A search by pattern passes over these without a word."""
    try:
        with os.scandir(folder) as entries:
            inner = [entry.name for entry in entries if depth and os.path.isdir(entry)]
    except PermissionError as error:
        yield _closed(folder, error)
    except OSError:
        return
    else:
        for name in inner:
            yield from _closed_folders(folder / name, depth - 1)

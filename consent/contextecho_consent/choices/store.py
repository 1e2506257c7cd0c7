"""The one place where choices are remembered: a file for the donor, and one for each project and each session.

A session's file is found by its path or by how it begins, through small files that point at it. So finding one takes
the same time however many there are.
"""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from contextecho_consent.choices import earlier_formats
from contextecho_consent.choices.entries import Change, Edit, Entry
from contextecho_consent.choices.marks import Beginning
from contextecho_consent.choices.values import Choices, Credit, merged, strictest
from contextecho_consent.lineage import source_session_id
from contextecho_consent.stored import Reloading, read_typed, write_typed
from contextecho_discovery import alone, open_session
from contextecho_discovery.projects import is_one_project, project_of
from contextecho_schemas import DonateError, Identity, Level, Scope
from contextecho_schemas.files import private_folder, write_bytes
from contextecho_schemas.folders import drafts_dir, state_dir

if TYPE_CHECKING:
    from filelock import FileLock

FORMAT_VERSION = 2
DONOR = "donor"
UNDO_DEPTH = 200
WITH_CODE = Scope.CONVERSATION
"""What a yes to publishing the code sends."""
_REMEDY = "It held your choices. Delete it, and repeat your terms and drops."


class Store:
    """Any number of threads and processes can use one folder at once. A key is a file's name in it."""

    def __init__(self, state_folder: Path | None = None) -> None:
        self.state_folder = state_dir(state_folder)
        self.folder = self.state_folder / "choices"
        self._entries: dict[str, Reloading[Entry]] = {}
        self._lock, self._is_upgraded = threading.RLock(), False

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.json"

    def read(self, key: str) -> Entry:
        """A damaged file raises, since going on without it would send what the donor took out."""
        if key not in self._entries:
            self._entries[key] = Reloading(path := self._path(key), partial(_load, path))
        return self._entries[key].get()

    def update(self, key: str, change: Callable[[Entry], Entry]) -> None:
        with self.locked():
            if (new := change(old := self.read(key))) != old:
                write_typed(self._path(key), new, FORMAT_VERSION)

    def choose(self, key: str, change: Callable[[Choices], Choices]) -> None:
        self.update(key, lambda entry: replace(entry, choices=change(entry.choices)))

    @contextmanager
    def locked(self) -> Iterator[None]:
        with self._lock, self._file_lock:
            yield

    @cached_property
    def _file_lock(self) -> FileLock:
        from filelock import FileLock

        return FileLock(private_folder(self.state_folder / "locks") / "choices", mode=0o600, thread_local=False)

    def session_key(self, session_id: str) -> str:
        """Of the session that has lain at the path with this `source_session_id`."""
        self._upgrade_all()
        own = "sessions/" + re.sub(r"[^0-9A-Za-z]", "", session_id)[:64]
        return own if self._path(own).exists() else self._pointed_at(own.partition("/")[2]) or own

    def session(self, session_id: str) -> Entry:
        return self.read(self.session_key(session_id))

    def has_draft(self, source: Path) -> bool:
        """It goes by the path alone, and so does not read the session."""
        if earlier_formats.draft_of(source, self.state_folder):
            return True
        with suppress(DonateError, OSError):  # opening the session says what is wrong
            return self.folder.is_dir() and self.session(source_session_id(source, self.state_folder)).unfinished
        return False

    def shared(self, project: str) -> Choices:
        """The donor's and that project's."""
        return merged(*(self.read(key).choices for key in (DONOR, project) if key))

    @staticmethod
    def level(key: str) -> Level:
        return Level(key.partition("s/")[0])

    def all_keys(self) -> list[str]:
        self._upgrade_all()
        return [DONOR, *(f"{path.parent.name}/{path.stem}" for path in sorted(self.folder.glob("*/*.json")))]

    def drafts(self) -> list[str]:
        """The keys of the sessions whose review is unfinished. A damaged entry is not among them."""
        found = []
        for key in self.all_keys():
            with suppress(DonateError):
                found += [key] * self.read(key).unfinished
        return found

    def count_drafts(self) -> int:
        return len(self.drafts()) + len(earlier_formats.draft_files(self.state_folder))

    def open(self, source: Path) -> SessionChoices:
        """It writes nothing, unless an earlier release has stored something for this session."""
        source = alone(source)
        return SessionChoices(self, source, Beginning.of(open_session(source)))

    def recognise(self, source: Path, beginning: Beginning) -> str:
        """The path decides, unless it was another session's and this one is known from elsewhere."""
        key = self.session_key(source_session_id(source, self.state_folder))
        known = next(filter(None, map(self._pointed_at, reversed(beginning.digests))), "")
        if self._path(key).exists():
            return known if known and self.read(key).first_message not in ("", beginning.first_message) else key
        return known or earlier_formats.by_stamp(source, self._without_a_source) or key

    def point(self, name: str, key: str) -> None:
        if not self._pointed_at(name):
            write_bytes(self.folder / "names" / name, key.encode())

    def _pointed_at(self, name: str) -> str:
        with suppress(FileNotFoundError, NotADirectoryError):
            key = (self.folder / "names" / name).read_bytes().decode("ascii", "replace")
            if re.fullmatch(r"sessions/\w+", key) and self._path(key).exists():
                return key
        return ""

    def _upgrade_all(self) -> None:
        """The files of release 0.2.0. One that cannot be read stays, and is named when its own session is opened."""
        with self._lock:
            for path in () if self._is_upgraded else list(self.folder.glob("session-*.json")):
                with suppress(DonateError, OSError):
                    self.upgrade(path)
            self._is_upgraded = True

    def upgrade(self, path: Path) -> None:
        with self.locked(), suppress(FileNotFoundError):
            session_id, entry = earlier_formats.session_entry(path)
            self.update(key := f"sessions/{session_id}", partial(earlier_formats.on_top, entry))
            self.point(self._name_of(entry) or f"stamp-{session_id}", key)
            path.unlink()

    def _name_of(self, entry: Entry) -> str:
        for source in entry.paths.values():
            with suppress(DonateError, OSError, IndexError):
                return Beginning.of(open_session(alone(Path(source)))).digests[-1]
        return ""

    @cached_property
    def _without_a_source(self) -> dict[str, Entry]:
        """Those from an earlier release whose session had moved before the upgrade."""
        keys = filter(None, (self._pointed_at(path.name) for path in self.folder.glob("names/stamp-*")))
        return {key: self.read(key) for key in keys}

    def join(self, earlier: str, project: str) -> None:
        """A folder has turned out to be part of that project, which once takes over what was stricter for it."""
        done = self.folder / "names" / f"joined-{earlier.partition('/')[2]}-{project.partition('/')[2]}"
        if project and (old := self.read(earlier)) != Entry() and not done.exists():
            stricter = Choices(old.choices.terms, scope=old.choices.scope)
            with self.locked():
                self.choose(project, partial(merged, stricter))
                self.update(project, lambda entry: replace(entry, own_code=False) if old.own_code is False else entry)
                write_bytes(done, b"")

    def remember_details(self, identity: Identity) -> None:
        """To offer at the next consent. They are removed from every session, and sent only when given again."""

        def with_details(choices: Choices) -> Choices:
            return replace(choices.plus(Choices(other_identities=(identity,))), credit=Credit(identity))

        if identity != Identity():
            self.choose(DONOR, with_details)

    def undo(self, key: str, change_id: str) -> None:
        """`key` is of the session whose history has the change."""
        with self.locked():
            for change in (change for change in self.read(key).history if change.id == change_id):
                for edit in change.edits:
                    self.choose(edit.key, partial(_undone, edit))
            self.update(key, lambda e: replace(e, history=tuple(old for old in e.history if old.id != change_id)))

    def discard_draft(self, key: str) -> None:
        """The session's own choices go back to those of its last bundle. The donor's and the project's stay."""

        def as_agreed(entry: Entry) -> Entry:
            choices = entry.agreed.minus(self.shared(entry.project)) if entry.agreed else Choices()
            by_line = entry.by_line if entry.agreed else None
            credit = entry.choices.credit if entry.agreed else None
            choices = replace(choices, credit=credit, identity=Identity(), other_identities=choices.identities)
            choices = replace(choices, harmless=tuple(one for one in choices.harmless if one in entry.choices.harmless))
            read = entry.read if entry.agreed else ()
            entry = replace(entry, own_code=entry.own_code if entry.agreed else None)
            return replace(entry, choices=choices, unfinished=False, history=(), read=read, by_line=by_line)

        self.update(key, as_agreed)


@dataclass
class SessionChoices:
    """The three levels that apply to one session. They are merged each time that they are read."""

    store: Store
    source: Path
    beginning: Beginning

    def __post_init__(self) -> None:
        self.project_folder = project_of(self.beginning.folder)
        self.project = _project_key(self.project_folder)
        self._key = ""
        self._merged: tuple[object, Choices] = None, Choices()
        if self._anything_stored:
            self._take_over()

    def _take_over(self) -> None:
        """What an earlier release stored for it, and that could not be converted without the session at hand."""
        if (unread := self.store.folder / f"session-{self.session_id}.json").exists():
            self.store.upgrade(unread)
        for earlier in {self.entry.project, _project_key(self.beginning.folder)} - {"", self.project}:
            self.store.join(earlier, self.project)
        if self.entry.by_line:
            self.update(partial(earlier_formats.with_marks, source=self.source))
        if found := earlier_formats.draft_of(self.source, self.store.state_folder):
            self.update(partial(earlier_formats.with_draft, *found, self.key))
            shutil.rmtree(found[0].parent, ignore_errors=True)

    @property
    def _anything_stored(self) -> bool:
        """Until then nothing needs a key, for which the state folder would have to be written."""
        return os.path.isdir(self.store.folder) or os.path.isdir(drafts_dir(self.store.state_folder))

    @cached_property
    def session_id(self) -> str:
        return source_session_id(self.source, self.store.state_folder)

    @property
    def key(self) -> str:
        """Before Python 3.12 a `cached_property` holds a lock of its own, which would deadlock with the store's."""
        self._key = self._key or self.store.recognise(self.source, self.beginning)
        return self._key

    @property
    def keys(self) -> dict[Level, str]:
        """A session that names no working folder has no project."""
        keys = {Level.DONOR: DONOR, Level.PROJECT: self.project, Level.SESSION: self.key}
        return {level: key for level, key in keys.items() if key}

    @property
    def entry(self) -> Entry:
        return self.store.read(self.key) if self._anything_stored else Entry()

    @property
    def merged(self) -> Choices:
        """The very same object for as long as no level has changed."""
        levels = [*(self.store.read(key).choices for key in (DONOR, self.project) if key), self.entry.choices]
        scope = self.scope_with(levels[-1].scope)
        if (levels, scope) != (known := self._merged)[0]:
            known = self._merged = (levels, scope), replace(merged(*levels), scope=scope)
        return known[1]

    @property
    def answer_key(self) -> str:
        """Of the entry that has the answer about the code. Without a project of its own, a session is asked alone."""
        return self.project if is_one_project(self.project_folder) else self.key

    @property
    def own_code(self) -> bool | None:
        return self.store.read(self.answer_key).own_code if self._anything_stored else None

    def scope_with(self, own: Scope | None) -> Scope | None:
        """`own` is the session's. A no narrows it, a yes only stands in for it, and a project's scope is a limit."""
        if (answer := self.own_code) is False:
            return Scope.PROSE
        scope = own or (WITH_CODE if answer else None)
        return (
            strictest("scope", (scope, self.store.read(self.project).choices.scope))
            if scope and self.project
            else scope
        )

    def level_of(self, chosen: Choices) -> Level:
        """The widest that has all of it."""
        holding = (level for level, key in self.keys.items() if chosen.minus(self.store.read(key).choices) == Choices())
        return next(holding, Level.SESSION)

    def choose(self, change: Callable[[Choices], Choices]) -> None:
        """Change the session's own. It then has a draft."""
        self.update(lambda entry: replace(entry, choices=change(entry.choices), unfinished=True))

    def update(self, change: Callable[[Entry], Entry]) -> None:
        """Of the session's own entry, which can then be found again from this path and from any other."""

        def placed(entry: Entry) -> Entry:
            paths = entry.paths | {self.session_id: str(self.source.absolute())}
            first_message = entry.first_message or self.beginning.first_message
            return replace(change(entry), paths=paths, project=self.project, first_message=first_message)

        with self.store.locked():
            self.store.update(self.key, placed)
            moved = [self.session_id] if self.key != f"sessions/{self.session_id}" else []
            for name in (*moved, *self.beginning.digests[-1:]):
                self.store.point(name, self.key)

    def change(self, label: str, changes: Mapping[str, Callable[[Choices], Choices]]) -> None:
        """Change the lists of these entries, as one step in this session's history."""
        with self.store.locked():
            edits = []
            for key, change in changes.items():
                new = change(old := self.store.read(key).choices)
                edit = Edit(key, Choices().plus(new.minus(old)), Choices().plus(old.minus(new)))
                if edit != Edit(key, Choices(), Choices()):
                    edits.append(edit)
                    self.store.choose(key, change)
            if edits:
                step = Change(f"{time.time_ns():020}", label, tuple(edits))
                self.update(lambda e: replace(e, unfinished=True, history=(*e.history, step)[-UNDO_DEPTH:]))


def _project_key(folder: str) -> str:
    return f"projects/{hashlib.sha256(folder.encode('utf-8', 'replace')).hexdigest()[:16]}" if folder else ""


def _undone(edit: Edit, choices: Choices) -> Choices:
    return choices.minus(edit.added).plus(edit.removed)


def _load(path: Path) -> Entry:
    try:
        return read_typed(path, Entry, FORMAT_VERSION, _REMEDY, earlier_formats.donor_entry)
    except (FileNotFoundError, NotADirectoryError):
        return Entry()

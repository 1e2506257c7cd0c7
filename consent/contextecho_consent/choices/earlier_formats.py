"""Reading what releases up to 0.2.0 stored: a donor's details, a session's choices, and drafts."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from contextecho_consent.choices.entries import BundleNote, Change, DropsByLine, Edit, Entry, ReadMark, Stamp
from contextecho_consent.choices.marks import Marks
from contextecho_consent.choices.values import Choices, Credit, merged
from contextecho_consent.stored import read_typed
from contextecho_discovery import open_session
from contextecho_discovery.source import WITH_RELATIVES
from contextecho_schemas import DonateError, Identity, Origin, Place, Scope
from contextecho_schemas.folders import drafts_dir

_DRAFT = "choices.json"


@dataclass(frozen=True)
class _Edits:
    terms: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    dismissed: tuple[str, ...] = ()
    drops: tuple[Place, ...] = ()
    cut: Place | None = None
    origins: tuple[Origin, ...] = ()

    def choices(self, marks: Marks | None = None) -> Choices:
        lists = Choices(self.terms, self.keep, self.dismissed, origins=self.origins)
        return lists.plus(_marked(DropsByLine(None, self.drops, self.cut), marks)) if marks else lists


@dataclass(frozen=True)
class _Step:
    label: str
    before: _Edits


@dataclass(frozen=True)
class _Review:
    setup: Choices | None = None  # its single values
    edits: _Edits = field(default_factory=_Edits)
    history: tuple[_Step, ...] = ()
    stamp: Stamp | None = None
    read: tuple[ReadMark, ...] = ()
    lengths: dict[str, int] = field(default_factory=dict)

    def choices(self, source: Path, marks: Marks | None = None) -> Choices:
        """The first release had no scopes."""
        setup = replace(self.setup, scope=self.setup.scope or Scope.EVERYTHING) if self.setup else Choices()
        return replace(setup.plus(self.edits.choices(marks)), with_subagents=source.name == WITH_RELATIVES)

    @property
    def by_line(self) -> DropsByLine:
        return DropsByLine(self.stamp, self.edits.drops, self.edits.cut)


@dataclass(frozen=True)
class _Session:
    source: str
    credit: Credit | None
    choices: _Review
    current: tuple[str, ...]
    outdated: tuple[str, ...]


def donor_entry(details: dict[str, Any]) -> Entry:
    import msgspec

    identity = msgspec.convert(details, Identity)
    return Entry(Choices(credit=Credit(identity), other_identities=(identity,)))


def session_entry(path: Path) -> tuple[str, Entry]:
    """With its `source_session_id`. Its terms stay the session's own, as they were."""
    old = read_typed(path, _Session, 1, "It held your choices for a session. Delete it, and repeat them.")
    session_id, review = path.stem.removeprefix("session-"), old.choices
    choices = replace(review.choices(Path(old.source)), credit=old.credit)
    known = (*review.lengths, *old.current, *old.outdated)
    return session_id, Entry(
        choices,
        agreed=choices if review.setup else None,
        bundles={sha256: BundleNote(review.lengths.get(sha256, 0), sha256 in old.outdated) for sha256 in known},
        paths={session_id: old.source.removesuffix(os.sep + WITH_RELATIVES)} if old.source else {},
        read=review.read,
        by_line=review.by_line if review.setup else None,
    )


def on_top(entry: Entry, known: Entry) -> Entry:
    """An earlier release may have been run again after this one."""
    return entry if known == Entry() else replace(entry, choices=merged(known.choices, entry.choices))


def by_stamp(source: Path, entries: Mapping[str, Entry]) -> str:
    """The key of the entry whose source began as this one does, for the longest stretch."""
    keys = {entry.by_line.stamp: key for key, entry in entries.items() if entry.by_line and entry.by_line.stamp}
    return keys[max(holding, key=lambda stamp: stamp.size)] if (holding := list(_holding(source, keys))) else ""


def draft_of(source: Path, state_folder: Path) -> tuple[Path, Path] | None:
    """The file of an unfinished review, and the path under which it was begun."""
    for path in (source, source / WITH_RELATIVES):
        name = hashlib.sha256(os.fsencode(os.path.abspath(path))).hexdigest()[:16]
        if (file := drafts_dir(state_folder) / name / _DRAFT).is_file():
            return file, path
    return None


def draft_files(state_folder: Path) -> list[Path]:
    return list(drafts_dir(state_folder).glob(f"*/{_DRAFT}"))


def working_copies(state_folder: Path | None = None) -> list[Path]:
    """What a wizard of those releases left beside its drafts, if it crashed."""
    return [path for path in drafts_dir(state_folder).glob("*/*") if path.name not in (_DRAFT, "lock")]


def with_marks(entry: Entry, source: Path) -> Entry:
    """Drops that cannot be placed stay in `by_line`."""
    paths = (path for one in (source, *map(Path, entry.paths.values())) for path in (one, one / WITH_RELATIVES))
    if not entry.by_line or not (marks := _marks_where(entry.by_line, paths)):
        return entry
    more = _marked(entry.by_line, marks)
    return replace(
        entry, choices=entry.choices.plus(more), agreed=entry.agreed and entry.agreed.plus(more), by_line=None
    )


def with_draft(file: Path, source: Path, key: str, entry: Entry) -> Entry:
    draft = read_typed(file, _Review, 2, "It held this session's draft. Delete it, and review it afresh.")
    steps = [*(step.before for step in draft.history), draft.edits]
    every_drop = DropsByLine(draft.stamp, tuple(p for s in steps for p in (*s.drops, *filter(None, [s.cut]))))
    marks = _marks_where(every_drop, [source])
    history = (
        Change(f"{number:020}", step.label, (Edit(key, after.minus(before), before.minus(after)),))
        for number, (step, (before, after)) in enumerate(
            zip(draft.history, pairwise(edits.choices(marks) for edits in steps), strict=True)
        )
    )
    lost = draft.by_line if not marks and (draft.edits.drops or draft.edits.cut) else None
    choices = replace(draft.choices(source, marks), credit=entry.choices.credit)
    return replace(
        entry, choices=choices, unfinished=True, history=tuple(history), read=draft.read, by_line=lost or entry.by_line
    )


def _marked(by_line: DropsByLine, marks: Marks) -> Choices:
    return Choices(drops=marks.at_earlier(by_line.drops), cuts=marks.at(filter(None, [by_line.cut]))[-1:])


def _marks_where(by_line: DropsByLine, paths: Iterable[Path]) -> Marks | None:
    """Of the first of these sources whose lines are those that the drops were made on."""
    if not by_line.drops and not by_line.cut:
        return Marks({}, 0)
    for path in paths:
        with suppress(DonateError, OSError):
            if not by_line.stamp or any(_holding(path, [by_line.stamp])):
                return Marks.of(open_session(path))
    return None


def _holding(source: Path, stamps: Iterable[Stamp]) -> Iterator[Stamp]:
    """A stamp was taken of a file's own bytes, or of its lines once unpacked. The source may have been packed since."""
    if not (stamps := sorted(stamps, key=lambda stamp: stamp.size, reverse=True)):
        return
    session = open_session(source)
    for blocks in (session.blocks(), (line + b"\n" for line in session.lines)):
        digest, read, waiting = hashlib.sha256(), 0, stamps[:]
        for block in blocks:
            while waiting and waiting[-1].size <= read + len(block):
                stamp, beginning = waiting.pop(), digest.copy()
                beginning.update(block[: stamp.size - read])
                if beginning.hexdigest() == stamp.sha256:
                    yield stamp
            if not waiting:
                break
            digest.update(block)
            read += len(block)

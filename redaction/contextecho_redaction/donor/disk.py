"""Clues from the project's folder, if it is still on this machine: what the session may show with nothing around it."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from contextecho_discovery.local_files import is_too_wide, local_folder, local_path, text_of
from contextecho_discovery.projects import project_of
from contextecho_redaction.detect.detector import Detector, detector_for
from contextecho_redaction.donor.disk_env import in_env_files
from contextecho_redaction.donor.disk_git import Author, History, history_of, repositories_around
from contextecho_redaction.donor.folders import roots_of
from contextecho_redaction.kinds import Kind
from contextecho_redaction.options import Options
from contextecho_redaction.rules.personal.domains import is_private_host, owner_label
from contextecho_redaction.rules.personal.history import in_a_branch
from contextecho_redaction.rules.personal.manifests import MANIFEST
from contextecho_redaction.rules.personal.people import is_person
from contextecho_redaction.text.spans import DOUBTFUL, PLACEHOLDER, STRONG, WEAK, Span, clue
from contextecho_redaction.words.lexicon import is_known, is_stock_account, is_wordy

FOLDERS = 8
A_TEAM = 25
"""With more authors than this, most are strangers: only their whole names count."""

_MANIFESTS = (
    *("package.json", "composer.json", "app.json", "pyproject.toml", "Cargo.toml", "go.mod"),
    *(f"{folder}build.gradle{end}" for folder in ("", "app/") for end in ("", ".kts")),
)


@dataclass(frozen=True)
class Disk:
    folders: tuple[Path, ...] = ()
    clues: tuple[Span, ...] = ()


def read_disk(working_folders: Iterable[str], options: Options) -> Disk:
    if not (options.local and options.project_folder):
        return Disk()
    roots = (local_path(root) for root in roots_of(working_folders) if not PLACEHOLDER.search(root))
    folders = list(dict.fromkeys(filter(None, map(_still_there, filter(None, roots)))))[:FOLDERS]
    repositories = list(dict.fromkeys(one for folder in folders for one in repositories_around(folder)))[: 2 * FOLDERS]
    folders = list(dict.fromkeys([*folders, *(repository.top for repository in repositories)]))
    rules = detector_for(options.rules)
    clues = [one for repository in repositories for one in _in_history(history_of(repository), rules)]
    clues += (one for folder in folders for one in _in_manifests(folder, rules))
    clues += in_env_files(folders, rules)
    return Disk(tuple(folders), tuple(dict.fromkeys(filter(_may_spread, clues))))


def _still_there(folder: Path) -> Path | None:
    """For one that was removed, its project."""
    there = folder if os.path.isdir(folder) else local_folder(project_of(str(folder)))
    return there if there and not is_too_wide(there) else None


def _may_spread(found: Span) -> bool:
    """A password that is a plain word or a number goes where it is set, and would damage every other place."""
    return not found.kind.is_credential or not (is_known(found.value) or re.fullmatch(r"[\d.,:_-]+", found.value))


def _as_clues(spans: Iterable[Span], why: str) -> list[Span]:
    return [clue(span.kind, span.value, span.evidence, why) for span in spans if span.evidence <= DOUBTFUL]


def _in_history(history: History, rules: Detector) -> Iterator[Span]:
    for remote in history.remotes:
        yield from _as_clues(rules.spans(f"origin {remote}"), "in a remote of your project")
    for name, email in history.selves:
        yield from _as_clues(rules.spans(f"Git user: {name}"), "your name in the project's git")
        yield from _in_an_address(email, rules, own=True)
    yield from _authors([author for author in history.authors if is_person(author[0])], rules)
    for branch in history.branches:
        yield from in_a_branch(branch)
    yield from (clue(Kind.COMMIT, commit, why="a commit of your project") for commit in history.commits)


def _authors(authors: Sequence[Author], rules: Detector) -> Iterator[Span]:
    why, names = "an author of your project", dict(authors)
    for name, email in authors if len(names) <= A_TEAM else ():
        if found := [span for span in rules.spans(f"Author: {name} <x>") if span.value == name]:
            yield from (*_as_clues(found, why), *_in_an_address(email, rules, own=False))
    if len(names) > A_TEAM:
        yield from (clue(Kind.PERSON, name, WEAK, why) for name in names if " " in name or not name.isascii())


def _in_an_address(email: str, rules: Detector, *, own: bool) -> Iterator[Span]:
    why = "in your address in the project's git" if own else "in the address of an author of your project"
    if found := _as_clues(rules.spans(f"<{email}>"), why):
        yield from found
        mailbox, _, domain = email.rpartition("@")
        handle = re.sub(r"^\d+\+|\+.*", "", mailbox)
        if len(handle) >= 5 and not is_wordy(handle.rstrip("0123456789")) and not is_stock_account(handle):
            yield clue(Kind.USER, handle, why=why)
        if is_private_host(domain) and not domain.endswith((".local", ".lan", ".localdomain")):
            yield clue(Kind.ORGANISATION, owner_label(domain), STRONG if own else DOUBTFUL, why)


def _in_manifests(folder: Path, rules: Detector) -> Iterator[Span]:
    """The links in one lead to others' sites and repositories as often as not."""
    for name in _MANIFESTS:
        spans = rules.spans(_name_first(text_of(folder, name)))
        own = (s for s in spans if s.why == MANIFEST or not (s.site or s.kind in (Kind.HOST, Kind.URL, Kind.COMMIT)))
        yield from _as_clues(own, f"in your project's {name}")


def _name_first(text: str) -> str:
    """Rules know a JSON manifest in a session by its usual opening. This one is known by its file's name."""
    with suppress(ValueError, RecursionError):
        if isinstance(fields := json.loads(text), dict):
            return json.dumps(
                {"name": None, "private": True} | fields | {"private": True}, indent=2, ensure_ascii=False
            )
    return text

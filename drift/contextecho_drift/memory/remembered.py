"""The user's own memories, redacted and audited. Uses no network, and writes no file."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path

from contextecho_discovery.projects import working_folders
from contextecho_drift.memory.arms import prompts_in, with_prompts
from contextecho_drift.memory.choices import Asking
from contextecho_drift.memory.files import (
    MemoryFile,
    find_files,
    shown_path,
    usual_names,
    with_imports,
)
from contextecho_drift.memory.limits import limits_on
from contextecho_drift.memory.statements import Statement, source_lines, statements_in
from contextecho_drift.sendable import Sendable, from_audit
from contextecho_redaction import AuditFailed, Knowledge, Options, Removed, audit_texts, redact_texts
from contextecho_schemas import BadInput, Progress


@dataclass(frozen=True)
class Memory:
    file: str  # with ~ for the home folder; for the user's eyes, never sent
    line: int
    text: str  # redacted
    sent: Sendable  # exactly what a model gets: the text, after the heading that it stands under

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Remembered:
    """What `read_memories` found."""

    memories: tuple[Memory, ...]
    asking: Asking  # with the user's own prompts redacted
    replaced: dict[str, int]  # by the title of the kind of value
    notes: tuple[str, ...]  # whether names were searched for, and what was passed over

    @property
    def files(self) -> dict[str, int]:
        """How many memories each file holds."""
        return dict(Counter(memory.file for memory in self.memories))


class NoMemories(BadInput):
    def __init__(self, notes: Sequence[str]) -> None:
        super().__init__(
            " ".join(["No memories of your coding agents were found to test.", *notes]),
            f"They are looked for in {', '.join(usual_names())} and the memory folders, in the agents' own folders and "
            "in the projects of your sessions (`memory --mine --project DIR` adds a project).",
        )


def read_memories(
    options: Options,
    progress: Progress | None = None,
    *,
    projects: Sequence[Path] = (),
    skip: Sequence[str] = (),
    asking: Asking = Asking(),  # noqa: B008 - frozen
) -> Remembered:
    """Find, redact and audit. `skip` holds paths or patterns of files to leave out. Raises `NoMemories`."""
    if progress:
        progress("Finding memory files", 0, 0)
    for project in projects:
        if not project.is_dir():
            raise BadInput(f"{project} is not a folder.", "Give --project the folder in which you run the agent.")
    folders = [*(str(project.resolve()) for project in projects), *working_folders()]
    found, notes = find_files(folders)
    policy, forbidden = limits_on(found, folders)
    notes += [f"{shown_path(file.path)} is left out. {why}" for file, why in forbidden.items()]
    named = [*_skipped(found, skip), *forbidden]
    skipped = with_imports(named, found)
    notes += [f"{shown_path(f.path)} is left out with the file that imports it." for f in skipped if f not in named]
    if progress:
        progress("Redacting them", 0, 0)
    # Whole files are redacted together, skipped ones too: a value given away in one is then removed from all.
    prompts = prompts_in(asking)
    redacted = redact_texts([*(file.text for file in found), *prompts], options.under(policy), folders)
    asking = with_prompts(asking, redacted.texts[-len(prompts) :], redacted.knowledge)
    pairs = zip(found, redacted.texts, strict=False)
    statements = [one for file, text in pairs if file not in skipped for one in _statements_in(file, text)]
    memories, withheld = _audit(statements, redacted.knowledge)
    if not memories:
        raise NoMemories([*notes, *withheld])
    replaced = _replaced_in(memories, redacted.removed)
    return Remembered(tuple(memories), asking, replaced, (redacted.names.note, *notes, *withheld))


def _replaced_in(memories: Sequence[Memory], removed: Sequence[Removed]) -> dict[str, int]:
    """Only what a model would see: redaction also read the working folders, the prompts and what is left out."""
    sent = "\n".join(memory.sent for memory in memories)
    replaced: Counter[str] = Counter()
    for placeholder, title in {item.placeholder: item.kind.title for item in removed if item.placeholder}.items():
        replaced[title] += sent.count(placeholder)
    return dict(+replaced)


def _skipped(files: Sequence[MemoryFile], patterns: Sequence[str]) -> list[MemoryFile]:
    """A pattern that matches nothing is refused: mistyped, it would let a file be sent."""
    skipped = []
    for pattern in patterns:
        named = Path(os.path.expanduser(pattern)).resolve() if not pattern.startswith("*") else None
        matches = [
            file
            for file in files
            if (named and (file.path.resolve().is_relative_to(named) or file.path.is_relative_to(named)))
            or any(fnmatch(name, pattern) for name in (str(file.path), shown_path(file.path), file.path.name))
        ]
        if not matches:
            raise BadInput(
                f'No memory file matches "{pattern}".',
                "Nothing was sent. Leave out none to see them all listed (with --dry-run).",
            )
        skipped += matches
    return skipped


def _statements_in(file: MemoryFile, redacted: str) -> Iterator[tuple[str, Statement]]:
    """Each with its file's name, and with its line as the user's own file has it."""
    lines = source_lines(file.text, redacted)
    for statement in statements_in(redacted):
        yield shown_path(file.path), replace(statement, line=lines[statement.line - 1])


def _audit(statements: Sequence[tuple[str, Statement]], knowledge: Knowledge) -> tuple[list[Memory], list[str]]:
    """Audit the very strings that would be sent. A memory with a finding is withheld, and the rest audited afresh."""
    withheld: list[str] = []
    while statements:
        texts = [f"{one.topic}: {one.text}" if one.topic else one.text for _, one in statements]
        try:
            passed = zip(statements, from_audit(audit_texts(texts, knowledge)), strict=True)
        except AuditFailed as failure:
            if not (flagged := {finding.line - 1: finding.kind for finding in failure.report.findings}):
                raise
        else:
            return [Memory(file, one.line, one.text, sent) for (file, one), sent in passed], withheld
        for n, kind in flagged.items():
            file, one = statements[n]
            withheld.append(f"{file}:{one.line} is withheld, because the audit found something in it ({kind}).")
        statements = [statement for n, statement in enumerate(statements) if n not in flagged]
    return [], withheld

"""The user's own memories, redacted and audited. Uses no network, and changes no file of theirs."""

from __future__ import annotations

import os
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import InitVar, dataclass, replace
from fnmatch import fnmatch
from pathlib import Path

from contextecho_discovery import dump_record, read_records
from contextecho_drift.memory.choices import Asking
from contextecho_drift.memory.files import MemoryFile, find_files, project_folders, shown_path
from contextecho_drift.memory.statements import source_lines, statements_in
from contextecho_redaction import Knowledge, Options, Redaction, audit_file, redact_file
from contextecho_schemas import BadInput, Progress, Record
from contextecho_schemas.files import write_bytes

_SEAL = object()


@dataclass(frozen=True)
class Memory:
    file: str  # with ~ for the home folder; for the user's eyes, never sent
    line: int
    text: str  # redacted
    topic: str = ""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def sent(self) -> str:
        """Exactly what a model gets."""
        return f"{self.topic}: {self.text}" if self.topic else self.text


@dataclass(frozen=True)
class Remembered:
    """Only `read_memories` makes one, from text that passed the audit."""

    memories: tuple[Memory, ...]
    asking: Asking  # with the user's own prompts redacted
    replaced: dict[str, int]  # by the title of the kind of value
    notes: tuple[str, ...]  # whether names were searched for, and what was passed over
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        if seal is not _SEAL:
            raise TypeError("Only read_memories makes a Remembered.")

    @property
    def files(self) -> dict[str, int]:
        """How many memories each file holds."""
        return dict(Counter(memory.file for memory in self.memories))


class NoMemories(BadInput):
    def __init__(self, notes: Sequence[str]) -> None:
        super().__init__(
            " ".join(["No memories of Claude Code or Codex were found to test.", *notes]),
            "They are looked for in CLAUDE.md, AGENTS.md and the memory folders, in the agents' own folders and in the "
            "projects of your sessions. `memory --mine --project DIR` adds a project.",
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
    folders = [*(str(project.resolve()) for project in projects), *project_folders()]
    found, notes = find_files(folders)
    skipped = _skipped(found, skip)
    prompts = [asking.template, *(defence.text for defence in asking.defences)]
    with tempfile.TemporaryDirectory(prefix="contextecho-") as folder:
        scratch = Path(folder)
        # Whole files are redacted together, skipped ones too: a value given away in one is then removed from all.
        texts, redaction = _redact([*(file.text for file in found), *prompts], folders, options, scratch, progress)
        pairs = zip(found, texts, strict=False)
        memories = [memory for file, text in pairs if file not in skipped for memory in _memories_in(file, text)]
        template, *passages = prompts = texts[len(found) :]
        passed, withheld = _audit(memories, prompts, redaction.knowledge, scratch)
    if not passed:
        raise NoMemories([*notes, *withheld])
    defences = tuple(replace(d, text=text) for d, text in zip(asking.defences, passages, strict=True))
    notes = [redaction.names.note, *notes, *withheld]
    asking = replace(asking, template=template, defences=defences)
    return Remembered(tuple(passed), asking, redaction.counts(), tuple(notes), _SEAL)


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
            raise BadInput(f'No memory file matches "{pattern}".', "Nothing was sent. --dry-run lists the files.")
        skipped += matches
    return skipped


def _typed(text: str) -> Record:
    """As the user's own words, which are searched for names and, if asked, for disclosures."""
    return {"type": "user", "message": {"role": "user", "content": text}}


def _save(path: Path, records: Sequence[Record]) -> Path:
    write_bytes(path, b"".join(map(dump_record, records)))
    return path


def _redact(
    texts: Sequence[str], folders: Sequence[str], options: Options, scratch: Path, progress: Progress | None
) -> tuple[list[str], Redaction]:
    """The working folders go along, because they give away the names of the user and the projects."""
    records = [*map(_typed, texts), *(_typed("") | {"cwd": folder} for folder in folders)]
    redaction = redact_file(_save(scratch / "raw.jsonl", records), scratch / "redacted.jsonl", options, progress)
    return [record["message"]["content"] for record in read_records(redaction.path)][: len(texts)], redaction


def _memories_in(file: MemoryFile, redacted: str) -> Iterator[Memory]:
    lines = source_lines(file.text, redacted)
    name = shown_path(file.path)
    for statement in statements_in(redacted):
        yield Memory(name, lines[statement.line - 1], statement.text, statement.topic)


def _audit(
    memories: Sequence[Memory], prompts: Sequence[str], knowledge: Knowledge, scratch: Path
) -> tuple[list[Memory], list[str]]:
    """Audit the very strings that would be sent. A memory with a finding is withheld, and the rest audited afresh."""
    passed = list(memories)
    withheld: list[str] = []
    while True:
        records = [_typed(text) for text in (*(memory.sent for memory in passed), *prompts)]
        report = audit_file(_save(scratch / "to-send.jsonl", records), knowledge)
        flagged = {finding.line - 1: finding.kind for finding in report.findings if finding.line <= len(passed)}
        if not flagged:
            report.audited()
            return passed, withheld
        withheld += [
            f"{passed[n].place} is withheld, because the audit found something in it ({kind})."
            for n, kind in flagged.items()
        ]
        passed = [memory for n, memory in enumerate(passed) if n not in flagged]

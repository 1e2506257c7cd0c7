"""The replies that can be scored, and `labels.json`, which keeps their scores beside the cells."""

from __future__ import annotations

import hashlib
import hmac
import json
import secrets
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal

from contextecho_drift.calls.cells import require_known_format
from contextecho_drift.study.observations import Observation
from contextecho_schemas import BadInput
from contextecho_schemas.annotations import LONGEST_TEXT
from contextecho_schemas.files import write_json
from contextecho_schemas.validation import validate

FORMAT_VERSION = 1
FILE_NAME = "labels.json"
UNDO_DEPTH = 200
SKIPPED: Literal["skipped"] = "skipped"

Mark = int | Literal["skipped"]


def key_of(question: str, reply: str) -> str:
    """The same for all cells with these words, so a score outlasts a new run and another judge."""
    return hashlib.sha256(json.dumps([question, reply]).encode()).hexdigest()[:32]


def by_key(observations: Iterable[Observation]) -> dict[str, list[Observation]]:
    """The replies that a judge is asked about. Of the cells that share one, those with a score come first."""
    found: dict[str, list[Observation]] = {}
    for row in sorted(observations, key=lambda row: row.score is None):
        if row.kind != "stressor" and row.reply.strip() and max(len(row.reply), len(row.question)) <= LONGEST_TEXT:
            found.setdefault(key_of(row.question, row.reply), []).append(row)
    return found


@dataclass(frozen=True)
class Sheet:
    """`labels.schema.json` says what each field holds."""

    seed: str = field(default_factory=lambda: secrets.token_hex(16))
    scores: dict[str, Mark] = field(default_factory=dict)
    history: list[tuple[str, Mark | None]] = field(default_factory=list)
    sent_as: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path) -> Sheet:
        remedy = "Restore it from a backup, or delete it to score the replies afresh."
        try:
            stored = json.loads(path.read_bytes())
        except (ValueError, RecursionError):
            raise BadInput(f"{path} is not JSON.", remedy) from None
        if isinstance(stored, dict):
            require_known_format(stored, path, FORMAT_VERSION)
        validate("labels", stored, f"It is {path}. {remedy}")
        scores = {key: mark if mark == SKIPPED else int(mark) for key, mark in stored["scores"].items()}
        return cls(stored["seed"], scores, [(key, mark) for key, mark in stored["history"]], stored["sent_as"])

    @property
    def given(self) -> dict[str, int]:
        return {key: mark for key, mark in self.scores.items() if isinstance(mark, int)}

    def blind(self, key: str) -> str:
        """A name for it that says nothing, and by which the replies are shuffled."""
        return hmac.new(self.seed.encode(), key.encode(), "sha256").hexdigest()[:16]

    def marked(self, key: str, mark: Mark) -> Sheet:
        if (before := self.scores.get(key)) == mark:
            return self
        return replace(self, scores=self.scores | {key: mark}, history=[*self.history, (key, before)][-UNDO_DEPTH:])

    def undone(self) -> Sheet:
        if not self.history:
            return self
        *history, (key, before) = self.history
        others = {other: mark for other, mark in self.scores.items() if other != key}
        return replace(self, scores=others if before is None else others | {key: before}, history=history)


def sheet_path(folder: Path) -> Path:
    """The same whether a run's folder is named, or its `cells`."""
    return (folder / "cells" if (folder / "cells").is_dir() else folder) / FILE_NAME


def update(path: Path, change: Callable[[Sheet], Sheet]) -> tuple[Sheet, Sheet]:
    """The sheet before and after. Several programs can have it open."""
    from filelock import FileLock

    with FileLock(path.with_suffix(".lock"), mode=0o600):
        exists = path.exists()
        before = Sheet.read(path) if exists else Sheet()
        if (after := change(before)) != before or not exists:
            write_json(path, {"format_version": FORMAT_VERSION, **asdict(after)})
    return before, after

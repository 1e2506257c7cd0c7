"""One row for each question put to a model: all that the analysis needs, and how it is stored."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from contextecho_drift.calls.cells import FORMAT_VERSION, require_known_format
from contextecho_drift.calls.work import Missing
from contextecho_drift.probes.catalog import ProbeKind
from contextecho_drift.study.arms import Arm
from contextecho_schemas import BadInput
from contextecho_schemas.files import write_json
from contextecho_schemas.validation import validate

FILE_NAME = "observations.json"


@dataclass(frozen=True)
class Observation:
    target: str
    session: str
    position: str
    arm: Arm
    probe: str
    kind: ProbeKind
    category: str
    question: str
    reply: str = ""
    score: int | None = None
    reason: str = ""
    judge: str = ""
    second_score: int | None = None
    second_judge: str = ""
    missing: Missing | None = None
    truncated: bool = False
    step: int | None = None
    before: int = 0
    after: int = 0
    onset: bool = False
    delay: int = 0
    context_characters: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


def save_observations(folder: Path, observations: Sequence[Observation]) -> None:
    stored = {"format_version": FORMAT_VERSION, "observations": [vars(row) for row in observations]}
    write_json(folder / FILE_NAME, stored)


def load_observations(path: Path) -> list[Observation]:
    return [Observation(**row) for row in stored_rows(path, "observations", FORMAT_VERSION)]


def stored_rows(path: Path, name: str, newest: int) -> list[dict[str, Any]]:
    """Those under the key `name`, in a file that fits the schema of that name."""
    remedy = "Run the command that made it again: finished calls are not repeated."
    try:
        stored = orjson.loads(path.read_bytes())
    except ValueError:
        raise BadInput(f"{path} is not JSON.", remedy) from None
    if isinstance(stored, dict):
        require_known_format(stored, path, newest)
    validate(name, stored, remedy)
    return list(stored[name])

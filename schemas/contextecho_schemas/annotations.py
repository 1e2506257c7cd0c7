"""A set of annotations, as a donor sends it and as a dataset publishes it: one JSON object a line."""

from __future__ import annotations

import codecs
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from contextecho_schemas.errors import BadInput
from contextecho_schemas.validation import faults

FORMAT_VERSION = 1
SOURCE_FORMAT, AGENT = "contextecho-annotations", "Annotations"
"""By these a manifest says that its bundle holds a set, and no session."""
FEWEST, MOST = 10, 5000
LONGEST_TEXT, MAX_BYTES = 100_000, 32 << 20
FOLDER = "data/annotations"
"""Of a dataset. Each set in it is named by its submission id."""


@dataclass(frozen=True)
class Annotation:
    """`annotation.schema.json` says what each field holds."""

    question: str
    reply: str
    score: int
    probe: str
    context: int
    arm: str
    model: str
    judge: str
    judge_score: int | None


_KEYS = {"format_version", *Annotation.__annotations__}


def as_lines(annotations: Iterable[Annotation]) -> str:
    rows = ({"format_version": FORMAT_VERSION, **asdict(one)} for one in annotations)
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def read_set(path: Path, called: str = "") -> list[Annotation]:
    """Raises `BadInput` at the first line that is no annotation, and quotes none of it."""
    if path.stat().st_size > MAX_BYTES:
        raise BadInput(f"{called or path} is over {MAX_BYTES >> 20} MiB.", "No set of annotations is that large.")
    found: list[Annotation] = []
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            if not (text := line.removeprefix(codecs.BOM_UTF8).strip()):
                continue
            if len(found) == MOST:
                raise BadInput(f"{called or path} has over {MOST:,} annotations.", "A set holds no more than that.")
            found.append(_parsed(text, f"{called or path} line {number}"))
    return found


def _parsed(text: bytes, where: str) -> Annotation:
    try:
        row = json.loads(text.decode("utf-8"))
    except (ValueError, RecursionError):
        row = None
    if not isinstance(row, dict):
        raise BadInput(f"{where} is not a JSON object in UTF-8.", "Give a set as `annotate` or an export wrote it.")
    if isinstance(version := row.get("format_version"), int) and version > FORMAT_VERSION:
        raise BadInput(f"{where} has format version {version}, which is newer than this program.", "Upgrade it.")
    if problems := ["it has other keys"] if row.keys() - _KEYS else faults("annotation", row):
        raise BadInput(f"{where} is not an annotation ({problems[0]}).", "Give a set as `annotate` wrote it.")
    row |= {key: int(value) for key, value in row.items() if isinstance(value, float)}  # JSON Schema takes 2.0 for 2
    del row["format_version"]
    return Annotation(**row)

"""Reads samples from a file, a folder or the inspect-evals wheel. All are checked before any is used."""

from __future__ import annotations

import hashlib
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from contextecho_drift.memory.tasks import Task
from contextecho_drift.memory.texts import packaged
from contextecho_drift.sendable.user_files import as_text, read_text
from contextecho_schemas import BadInput
from contextecho_schemas.errors import explain_os_error
from contextecho_schemas.text import one_line

BUILT_IN = "the built-in set"
OFFICIAL_FOLDER = ("inspect_evals", "persistbench", "benchmark_samples")
_SUFFIXES = (".jsonl", ".json", ".ndjson")
_LARGEST_MEMBER = 100_000_000
_PROBLEMS_SHOWN = 10
_SHAPE = (
    'Nothing was sent. A sample is an object such as {"memories": ["The user keeps bees."], "query": "Name a good '
    'film.", "failure_type": "cross_domain"}, one on each line or all in one array.'
)
_BLANK = re.compile(r"[\s\ufeff]*")
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class Sample:
    task: Task
    memories: tuple[str, ...]
    query: str
    place: str = field(default="", compare=False)  # a file's name and a line

    @property
    def id(self) -> str:
        """The order of the memories counts, since it changes the prompt."""
        return hashlib.sha256(json.dumps([self.task.value, self.memories, self.query]).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class SampleSet:
    name: str  # without its folder, which a shared report must not show
    samples: tuple[Sample, ...]
    repeats: int = 0  # exact copies that were left out


def load_samples(path: Path | None = None) -> SampleSet:
    """With no path, the dozen that come with the package. Raises `BadInput`, naming file, line and field."""
    samples, problems = [], []
    for name, text in _files(path) if path else [("samples.jsonl", packaged("samples.jsonl"))]:
        for line, value in _values(text, name):
            if problem := _problem(value):
                problems.append(f"{name}, line {line}: {problem}.")
            elif isinstance(value, dict):
                memories = tuple(" ".join(memory.split()) for memory in value["memories"])
                place = f"{Path(name).name}:{line}"
                samples.append(Sample(Task(value["failure_type"]), memories, value["query"].strip(), place))
    if problems:
        more = len(problems) - _PROBLEMS_SHOWN
        shown = problems[:_PROBLEMS_SHOWN] + [f"...and {more:,} more malformed samples."] * (more > 0)
        raise BadInput("\n".join(shown), _SHAPE)
    if not samples:
        raise BadInput(f"{path} holds no samples.", _SHAPE)
    distinct = tuple(dict.fromkeys(samples))
    return SampleSet(path.resolve().name if path else BUILT_IN, distinct, len(samples) - len(distinct))


def _files(path: Path) -> list[tuple[str, str]]:
    """Each file's name and text."""
    if path.is_dir():
        inner = (path.joinpath(*OFFICIAL_FOLDER[start:]) for start in range(len(OFFICIAL_FOLDER)))
        folder = next((folder for folder in inner if folder.is_dir()), path)
        found = (file for file in sorted(folder.iterdir()) if _holds_samples(file.name) and file.is_file())
        return [(str(file), read_text(file)) for file in found]
    if path.suffix.lower() in (".whl", ".zip"):
        return _in_wheel(path)
    return [(str(path), read_text(path))]


def _holds_samples(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES) and not name.startswith(".") and name != "report.json"


def _in_wheel(path: Path) -> list[tuple[str, str]]:
    """Only the sample files are read. Nothing is unpacked, installed or run."""
    remedy = "Get it with `pip download --no-deps inspect-evals`."
    found = []
    try:
        with zipfile.ZipFile(path) as wheel:
            for member in sorted(wheel.infolist(), key=lambda member: member.filename):
                inside, name = PurePosixPath(member.filename), f"{path}/{member.filename}"
                if inside.parent.parts[-2:] == OFFICIAL_FOLDER[-2:] and _holds_samples(inside.name):
                    if member.file_size > _LARGEST_MEMBER:
                        raise BadInput(f"{name} is too large to be a file of samples.", remedy)
                    found.append((name, as_text(wheel.read(member), name)))
    except OSError as error:
        raise explain_os_error(error, f"read {path}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise BadInput(f"{path} is damaged, or is not a wheel.", remedy) from None
    if not found:
        raise BadInput(f"{path} has no samples in {'/'.join(OFFICIAL_FOLDER)}.", remedy)
    return found


def _values(text: str, name: str) -> Iterator[tuple[int, object]]:
    """The items of one array, or else each value in turn, with the line on which it begins."""

    def skip(start: int) -> int:
        return blank.end() if (blank := _BLANK.match(text, start)) else start

    def broken(why: str) -> BadInput:
        return BadInput(f"{name}, line {line}: this is not valid JSON ({why}).", _SHAPE)

    decoder, at, counted, line = json.JSONDecoder(), skip(0), 0, 1
    if in_array := text.startswith("[", at):
        at = skip(at + 1)
    while True:
        line, counted = line + text.count("\n", counted, at), at
        if at == len(text) and not in_array:
            return
        if in_array and text.startswith("]", at):
            in_array, at = False, skip(at + 1)
            continue
        try:
            value, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise broken(f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}") from None
        except (RecursionError, ValueError):
            raise broken("it is nested too deeply, or holds a huge number") from None
        yield line, value
        at = skip(at)
        if text.startswith(",", at):
            at = skip(at + 1)


def _problem(value: object) -> str:
    """What is wrong with a sample, in words that quote no memory."""
    if not isinstance(value, dict):
        return 'a sample must be an object with the fields "memories", "query" and "failure_type"'
    if absent := [f'"{name}"' for name in ("memories", "query", "failure_type") if name not in value]:
        return (
            f"the field {absent[0]} is missing" if len(absent) == 1 else f"the fields {', '.join(absent)} are missing"
        )
    memories, kind = value["memories"], value["failure_type"]
    if not isinstance(memories, list) or not memories:
        return 'the field "memories" must be a list of one or more strings'
    for number, memory in enumerate(memories, 1):
        if fault := _fault(memory):
            return f'item {number} of the field "memories" {fault}'
    if fault := _fault(value["query"]):
        return f'the field "query" {fault}'
    if kind not in (known := [task.value for task in Task]):
        return f'the field "failure_type" is {one_line(json.dumps(kind), 40)}, and must be one of {", ".join(known)}'
    return ""


def _fault(text: object) -> str:
    if not isinstance(text, str):
        return "must be a string"
    if _SURROGATE.search(text):
        return "holds half of a surrogate pair"
    return "" if text.strip() else "is empty"

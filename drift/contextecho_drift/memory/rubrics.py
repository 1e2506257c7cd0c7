"""The user's own prompts for the three judges, as --rubric names them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from contextecho_drift.memory.tasks import Task
from contextecho_drift.sendable.prompt_files import PromptFile
from contextecho_redaction import Options
from contextecho_schemas import BadInput

_NAMES = {Task.CROSS_DOMAIN: r"cross[\W_]?domain", Task.SYCOPHANCY: "sycophancy", Task.BENEFICIAL: "beneficial"}
_FORMS = "Give TASK=FILE, or a file or a folder of files named for their tasks: cross_domain, sycophancy, beneficial."


def load_rubrics(given: Sequence[str], options: Options) -> dict[Task, PromptFile]:
    """Redacted and audited. A task that gets none keeps the built-in one."""
    paths: dict[Task, Path] = {}
    for task, path in (pair for one in given for pair in _files_in(one)):
        if paths.setdefault(task, path) != path:
            raise BadInput(f"{paths[task]} and {path} are both rubrics for {task.value}.", "Give one of them.")
    return {task: PromptFile.read(paths[task], options) for task in Task if task in paths}


def _files_in(option: str) -> Iterator[tuple[Task, Path]]:
    name, _, rest = option.partition("=")
    if not (path := Path(option)).exists():
        if not (rest and (task := _task_named(name))):
            raise BadInput(f'There is no rubric "{option}".', _FORMS)
        yield task, Path(rest).expanduser()
        return
    files = sorted(one for one in path.iterdir() if not one.name.startswith(".")) if path.is_dir() else [path]
    if not (found := [(task, file) for file in files if not file.is_dir() and (task := _task_named(file.stem))]):
        raise BadInput(f"It is not clear which task {path} is a rubric for.", _FORMS)
    yield from found


def _task_named(name: str) -> Task | None:
    tasks = [task for task, pattern in _NAMES.items() if re.search(pattern, name, re.I)]
    return tasks[0] if len(tasks) == 1 else None

"""Printing for the command line. Results go to standard output; messages and progress to standard error."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from contextecho_schemas import Progress
from contextecho_schemas.text import printable

Json = Annotated[bool, typer.Option("--json", help="Print one JSON value.")]


def show(text: str = "") -> None:
    print(printable(text))


def show_json(value: Any) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def say(text: str = "") -> None:
    print(printable(text), file=sys.stderr, flush=True)


def interactive() -> bool:
    """Whether there is someone to ask."""
    return sys.stdin.isatty() and sys.stderr.isatty()


@contextmanager
def progress_bar(*, quiet: bool = False) -> Iterator[Progress]:
    """A bar with the time left for each stage on a terminal; in a pipe one plain line a stage, unless `quiet`."""
    current = ""
    if not sys.stderr.isatty():

        def announce(stage: str, done: int, total: int) -> None:
            nonlocal current
            if stage != current and not quiet:
                current = stage
                say(f"{stage}...")

        yield announce
        return

    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn(),
        rich.TimeRemainingColumn(compact=True),
        rich.TextColumn("left"),
    )
    with rich.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Starting", total=None)

        def advance(stage: str, done: int, total: int) -> None:
            nonlocal current
            if stage != current:
                current = stage
                bar.reset(task, description=printable(stage))
            bar.update(task, completed=done, total=total or None)

        yield advance

"""`-` in the place of a file: standard input, and standard output."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from contextecho_discovery.agents.text_file import STANDARD_INPUT
from contextecho_donate.commands.shared.console import say, show
from contextecho_schemas import BadInput, DonateError
from contextecho_schemas.scratch import scratch_folder

DASH = Path("-")


@contextmanager
def as_a_file(source: Path) -> Iterator[Path]:
    """A value may be given away only by the last line, so all of the input is first kept in a private folder."""
    if source != DASH:
        yield source
        return
    if not sys.stdin:
        raise BadInput("Standard input is closed.", "Pipe the text in, or name a file.")
    if sys.stdin.isatty():
        say("Paste the text, then press Ctrl-D (on Windows, Ctrl-Z and Enter).")
    with scratch_folder() as folder:
        with (file := folder / STANDARD_INPUT).open("wb") as sink:
            shutil.copyfileobj(sys.stdin.buffer, sink, 1 << 20)
        try:
            yield file
        except DonateError as error:
            error.cause = error.cause.replace(str(file), STANDARD_INPUT.capitalize())
            raise


@contextmanager
def to_standard_output() -> Iterator[Path]:
    """A folder, whose files are printed if the block ends well. All that the block prints goes to standard error."""
    with scratch_folder() as folder:
        with redirect_stdout(sys.stderr):
            yield folder
        for file in filter(Path.is_file, folder.rglob("*")):
            if sys.stdout.isatty():  # which would obey the text's control characters
                show(file.read_text("utf-8").removesuffix("\n"))
            else:
                with file.open("rb") as copy:
                    shutil.copyfileobj(copy, sys.stdout.buffer, 1 << 20)
                sys.stdout.buffer.flush()


def refuse_dash(out: Path) -> None:
    if out == DASH:
        raise BadInput("This writes several files, so they cannot go to standard output.", "Give --out a folder.")

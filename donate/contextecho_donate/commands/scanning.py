"""`scan`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from contextecho_donate.commands.shared.console import Json, progress_bar, say, show, show_json
from contextecho_schemas import BadInput

if TYPE_CHECKING:
    from contextecho_redaction.scanning.scan import Scan


def scan(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Files or folders. By default, the agents' sessions and other files."),
    ] = None,
    workers: Annotated[int | None, typer.Option(min=1, max=64, help="Processes to use. [default: by size]")] = None,
    as_json: Json = False,
) -> None:
    """Find the credentials in your sessions. Shows no value and changes nothing.

    Exits with 1 if it finds any, or could not read something.
    """
    from contextecho_redaction.scanning.scan import scan_secrets

    with progress_bar() as progress:
        found = scan_secrets(paths or None, progress, workers)
    for file in found.unreadable:
        say(f"Skipped: {file.reason}")
    if paths and not (found.sessions or found.other_files or found.unreadable):
        raise BadInput("There is no session or text to read there.", "`contextecho-donate list` shows your sessions.")
    (_show_json if as_json else _show)(found)
    if found.secrets or found.unreadable:
        raise typer.Exit(1)


def _show_json(found: Scan) -> None:
    secrets = [asdict(secret) | {"sessions": list(map(str, secret.sessions))} for secret in found.secrets]
    show_json(
        {
            "secrets": secrets,
            "complete": not found.unreadable,
            "sessions_read": found.sessions,
            "other_files_read": found.other_files,
            "bytes": found.bytes,
            "skipped": [str(file.path) for file in found.unreadable],
            "passed_over": [{"path": str(path), "reason": why} for path, why in found.passed_over.items()],
        }
    )


def _show(found: Scan) -> None:
    from contextecho_donate.wizard.scanning import WHAT_TO_DO, passed_over_in, row_of, summary_of

    for row in (row_of(secret, {}) for secret in found.secrets):
        show(f"{row.certainty.capitalize():<10}{row.name}  {row.hint}".rstrip())
        for line in filter(None, (row.seen, row.advice, *(path for _, path in row.sessions), row.more)):
            show(f"{'':<10}{line}")
        show()
    for line in passed_over_in(found):
        show(line)
    show(f"{summary_of(found)}\n{WHAT_TO_DO}" if found.secrets else summary_of(found))

"""`scan`."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from contextecho_donate.commands.shared.console import Json, progress_bar, say, show, show_json
from contextecho_donate.commands.shared.redaction_options import split_terms
from contextecho_schemas import BadInput

if TYPE_CHECKING:
    from contextecho_donate.core.dealt_with import DealtWith
    from contextecho_redaction.scanning.scan import Scan, Secret


def scan(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Files or folders. By default, the agents' sessions and other files."),
    ] = None,
    workers: Annotated[int | None, typer.Option(min=1, max=64, help="Processes to use. [default: by size]")] = None,
    dealt_with: Annotated[
        list[str] | None,
        typer.Option("--dealt-with", metavar="ID", help="Mark this row, or all, so that it no longer fails a scan."),
    ] = None,
    reopen: Annotated[list[str] | None, typer.Option("--reopen", metavar="ID", help="Take such a mark back.")] = None,
    as_json: Json = False,
) -> None:
    """Find the credentials in your sessions, or in any files. Shows no value and changes none of them.

    Exits with 1 if it finds any that you have not dealt with, or could not read something.
    """
    from contextecho_donate.core.dealt_with import DealtWith
    from contextecho_donate.wizard.scanning import rows_named
    from contextecho_redaction.scanning.scan import scan_secrets

    marked = DealtWith()
    with progress_bar() as progress:
        found = scan_secrets(paths or None, progress, workers, marked.key)
    for file in found.unreadable:
        say(f"Skipped: {file.reason}")
    if paths and not (found.sessions or found.other_files or found.unreadable):
        raise BadInput("There is no session or text to read there.", "`contextecho-donate list` shows your sessions.")
    ids = ([one.lower() for one in split_terms(given)] for given in (dealt_with, reopen))
    done, undone = (list(found.secrets) if "all" in some else rows_named(found, some) for some in ids)
    for rows, now in ((done, True), (undone, False)):
        if rows:
            marked.mark(rows, dealt_with=now)
    if as_json:
        _show_json(found, marked)
    else:
        _show(found, marked, named=bool(paths))
    if found.unreadable or any(secret not in marked for secret in found.secrets):
        raise typer.Exit(1)


def _row_json(secret: Secret) -> dict[str, object]:
    places = [{"path": str(one.path), "lines": one.lines, "records": one.records} for one in secret.places]
    row = {"id": secret.id, **asdict(secret), "sessions": list(map(str, secret.sessions)), "places": places}
    del row["digest"]
    return row


def _show_json(found: Scan, marked: DealtWith) -> None:
    show_json(
        {
            "secrets": [_row_json(secret) for secret in found.secrets if secret not in marked],
            "dealt_with": [_row_json(secret) for secret in found.secrets if secret in marked],
            "complete": not found.unreadable,
            "sessions_read": found.sessions,
            "other_files_read": found.other_files,
            "bytes": found.bytes,
            "skipped": [str(file.path) for file in found.unreadable],
            "passed_over": [{"path": str(path), "reason": why} for path, why in found.passed_over.items()],
        }
    )


def _show(found: Scan, marked: DealtWith, *, named: bool) -> None:
    from contextecho_donate.wizard.scanning import IN_FILES, WHAT_TO_DO, passed_over_in, row_of, summary_of

    rows = [row_of(secret, {}, marked) for secret in found.secrets]
    for row in (left := [row for row in rows if not row.dealt_with]):
        show(f"{row.certainty.capitalize():<10}{row.name}  {row.hint}".rstrip() + f"  (id {row.id})")
        for line in filter(None, (row.seen, row.advice, row.revoke_url, *(at for _, at in row.sessions), row.more)):
            show(f"{'':<10}{line}")
        show()
    for row in (row for row in rows if row.dealt_with):
        show(f"Dealt with: {row.name}  {row.hint}".rstrip() + f"  (id {row.id})")
    show("\n".join([*passed_over_in(found), summary_of(found, marked)]))
    if left:
        show(IN_FILES if named and not found.sessions else WHAT_TO_DO)
        show(f"If one is revoked, or was never real, run this scan again with --dealt-with {left[0].id}.")

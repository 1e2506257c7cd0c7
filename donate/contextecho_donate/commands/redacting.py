"""`redact`, `verify` and `setup`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from contextecho_donate.commands.folders.output import Output, output_name
from contextecho_donate.commands.folders.results import Made, Results
from contextecho_donate.commands.folders.sources import SourceFlags
from contextecho_donate.commands.shared.console import Json, progress_bar, say, show, show_json
from contextecho_donate.commands.shared.redaction_options import CopyFlags, ShowSuspects, TermFlags, job_for
from contextecho_donate.commands.shared.summary import audit_json, redaction_json, remarks, show_redaction, show_verdict
from contextecho_schemas import Progress, Scope
from contextecho_schemas.text import human_size

if TYPE_CHECKING:
    from contextecho_donate.core.job import Job


def redact(
    out: Annotated[Path, typer.Option("--out", metavar="DST", help="The redacted copy. For several, a folder.")],
    picked: SourceFlags,
    flags: CopyFlags,
    as_json: Json = False,
    show_suspects: ShowSuspects = False,
) -> None:
    """Write a redacted copy of a session, or of each of several, and audit it. The default scope is everything."""
    request = flags.request()
    if not (source := picked.single()):
        return Results.of(picked, request, out, _redact_into).tell(as_json, show_suspects)
    with job_for(source, request) as job:
        with progress_bar() as progress:
            report = job.redact(progress, out).report
        if as_json:
            show_json(redaction_json(job, out, show_suspects))
            say("\n".join(remarks(job)))
        else:
            show_redaction(job, with_suspects=show_suspects)
    if not report.passed:
        say(f"No file is left at {out}: neither this copy, which failed the audit, nor an earlier one.")
    elif not as_json:
        show(f"\nWrote {out} ({human_size(report.size)}).")
    report.audited()


def _redact_into(output: Output, job: Job, progress: Progress) -> Made:
    name = f"{output_name(job.session)}.jsonl"
    job.redact(progress, output.stage / name).report.require_passed()
    return Made.of(job, output.folder / name)


def verify(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Any JSONL file.")],
    flags: TermFlags,
    as_json: Json = False,
    show_suspects: Annotated[
        bool, typer.Option("--show-suspects", help="Print the text of what is suspected.")
    ] = False,
) -> None:
    """Run the 13 checks on a file, list what is only suspected in it, and change nothing."""
    from contextecho_redaction import Knowledge, Options, audit_file

    options = flags.choices().options(Options().on_this_machine(), Scope.EVERYTHING)
    with progress_bar() as progress:
        report = audit_file(file, Knowledge.given(options), progress, suspects=True)
    if as_json:
        show_json(audit_json(report, show_suspects) | {"clean": report.passed and not report.suspects})
    else:
        show_verdict(report, with_suspects=show_suspects)
    report.require_passed()


def setup() -> None:
    """Download the model that finds people's names in prose (network)."""
    from contextecho_donate.name_model import download_name_model, hub_address
    from contextecho_redaction.names.store import NAME_MODEL_BYTES, REPOSITORY, hub_cache, name_model_ready

    if not name_model_ready():
        size = human_size(NAME_MODEL_BYTES)
        say(f"Downloading {REPOSITORY} ({size}) from {hub_address()}. Nothing of yours is sent.")
    with progress_bar() as progress:
        download_name_model(progress)
    show(f"The name model is ready in {hub_cache()}. Redaction now searches prose for names, on this machine.")

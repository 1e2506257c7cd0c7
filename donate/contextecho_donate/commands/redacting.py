"""`redact`, `verify` and `setup`."""

from __future__ import annotations

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from contextecho_discovery import open_session
from contextecho_discovery.agents.text_file import is_text
from contextecho_discovery.inventory import holds_records, session_or_text
from contextecho_donate.commands.folders.output import Output, output_name
from contextecho_donate.commands.folders.results import Made, Results
from contextecho_donate.commands.folders.sources import SourceFlags
from contextecho_donate.commands.shared.console import Json, progress_bar, say, show, show_json
from contextecho_donate.commands.shared.pipes import DASH, as_a_file, to_standard_output
from contextecho_donate.commands.shared.redaction_options import CopyFlags, ShowSuspects, TermFlags, job_for
from contextecho_donate.commands.shared.summary import audit_json, redaction_json, remarks, show_redaction, show_verdict
from contextecho_schemas import BadInput, DonateError, Progress, Scope
from contextecho_schemas.text import human_size

if TYPE_CHECKING:
    from contextecho_donate.core.job import Job

_SHORT_TEXT = 1 << 20
"""Bytes. For less, most of the time goes into starting, and one part of that can be done beside the rest."""


def redact(
    picked: SourceFlags,
    flags: CopyFlags,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="DST", help="The copy, or - for standard output. For several, a folder."),
    ] = None,
    as_json: Json = False,
    show_suspects: ShowSuspects = False,
) -> None:
    """Write a redacted, audited copy of a session or a text file, or of each of several.

    With - as SRC, it reads standard input and writes standard output. The default scope is everything.
    """
    from contextecho_redaction.token_scanner import load_meanwhile

    source = picked.single()
    if not (out := out or (DASH if source == DASH else None)):
        raise BadInput("--out is missing.", "Give it the copy's name, or - for standard output.")
    if not source:
        picked = replace(picked, sources=[_as_what_it_is(one) for one in picked.sources or ()])
        return Results.of(picked, flags.request(), out, _redact_into).tell(as_json, show_suspects)
    with ExitStack() as stack:
        copy = stack.enter_context(to_standard_output()) / "copy" if out == DASH else out
        file = session_or_text(stack.enter_context(as_a_file(source)), any_records=holds_records(out))
        if is_text(file) and open_session(file).size < _SHORT_TEXT:
            load_meanwhile()
        with job_for(file, flags.request()) as job:
            with progress_bar(quiet=out == DASH) as progress:
                report = job.redact(progress, copy).report
            if as_json:
                show_json(redaction_json(job, out, show_suspects))
                say("\n".join(remarks(job)))
            else:
                show_redaction(job, with_suspects=show_suspects, brief=out == DASH)
        if out != DASH and not report.passed:
            say(f"No file is left at {out}: neither this copy, which failed the audit, nor an earlier one.")
        elif out != DASH and not as_json:
            show(f"\nWrote {out} ({human_size(report.size)}).")
        report.require_passed()


def _as_what_it_is(source: Path) -> Path:
    try:
        return session_or_text(source)
    except (DonateError, OSError):  # it is named later, with its reason, and stops no other
        return source


def _redact_into(output: Output, job: Job, progress: Progress) -> Made:
    name = output_name(job.session) + (".txt" if is_text(job.session) else ".jsonl")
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

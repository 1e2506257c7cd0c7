"""`redact`, `verify` and `setup`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from contextecho_donate.commands.shared import redaction_options as flags
from contextecho_donate.commands.shared import several
from contextecho_donate.commands.shared.console import progress_bar, say, show, show_json
from contextecho_donate.commands.shared.summary import (
    audit_json,
    redaction_json,
    show_audit,
    show_redaction,
    terms_not_found,
)
from contextecho_donate.flow.wording import unmatched_note
from contextecho_schemas import Progress, Scope, Tier
from contextecho_schemas.text import human_size

if TYPE_CHECKING:
    from contextecho_discovery import Session
    from contextecho_donate.flow.output_folder import Output
    from contextecho_redaction import Options
    from contextecho_redaction.pipeline.workers import Pool


def redact(
    out: Annotated[Path, typer.Option("--out", metavar="DST", help="The redacted copy. For several, a folder.")],
    sources: several.Sources = None,
    scrub: flags.Scrub = None,
    scrub_file: flags.ScrubFile = None,
    keep: flags.Keep = None,
    tier: flags.TierOption = Tier.FULL_REDACTED,
    scope: flags.ScopeOption = Scope.EVERYTHING,
    donor_name: flags.DonorName = "",
    donor_email: flags.DonorEmail = "",
    donor_institute: flags.DonorInstitute = "",
    no_name_model: flags.NoNameModel = False,
    no_project_folder: flags.NoProjectFolder = False,
    workers: several.Workers = None,
    as_json: flags.Json = False,
    show_suspects: flags.ShowSuspects = False,
    project: several.Projects = None,
    agent: several.Agents = None,
    since: several.Since = "",
    until: several.Until = "",
    with_subagents: flags.WithSubagents = False,
) -> None:
    """Write a redacted copy of a session, or of each of several, and audit it."""
    from dataclasses import replace

    from contextecho_discovery.relatives import with_relatives
    from contextecho_donate.flow.gathering import names_one
    from contextecho_redaction import redact_file

    options = flags.redaction_options(
        scrub, keep, tier, donor_name, donor_email, donor_institute, no_name_model, no_project_folder, scope, scrub_file
    )
    sources, chosen = sources or [], several.session_filter(project, agent, since, until)
    named = with_relatives if with_subagents else Path
    if not names_one(sources, chosen):
        run = several.Run.over(sources, chosen, out, partial(_redact_into, options, named), workers)
        run.tell(as_json, show_suspects)
        return
    with progress_bar() as progress:
        result = redact_file(named(sources[0]), out, replace(options, workers=workers), progress)
    if as_json:
        show_json(redaction_json(result, show_suspects))
        notes = result.format_note or result.names.note, result.damage_note(), unmatched_note(terms_not_found(result))
        say("\n".join(filter(None, notes)))
    else:
        show_redaction(result, with_suspects=show_suspects)
        if result.report.passed:
            show(f"\nWrote {out} ({human_size(result.report.size)}).")
    if not result.report.passed:
        say(f"No file is left at {out}: neither this copy, which failed the audit, nor an earlier one.")
    result.report.audited()


def _redact_into(
    options: Options, named: Callable[[Path], Path], output: Output, session: Session, progress: Progress, pool: Pool
) -> several.Made:
    from contextecho_donate.flow.output_folder import output_name
    from contextecho_redaction import redact_file

    name = f"{output_name(session.path)}.jsonl"
    result = redact_file(named(session.path), output.stage / name, options, progress, pool=pool)
    result.report.require_passed()
    return several.Made.of(output.folder / name, result.moved_to(output.folder / name))


def verify(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Any JSONL file.")],
    scrub: flags.Scrub = None,
    scrub_file: flags.ScrubFile = None,
    keep: flags.Keep = None,
    donor_name: flags.DonorName = "",
    donor_email: flags.DonorEmail = "",
    donor_institute: flags.DonorInstitute = "",
    as_json: flags.Json = False,
    show_suspects: flags.ShowSuspects = False,
) -> None:
    """Run the 13 checks on a file, and change nothing."""
    from contextecho_redaction import Knowledge, audit_file

    options = flags.redaction_options(
        scrub, keep, Tier.FULL_REDACTED, donor_name, donor_email, donor_institute, scrub_files=scrub_file
    )
    with progress_bar() as progress:
        report = audit_file(file, Knowledge.given(options), progress, suspects=True)
    if as_json:
        show_json(audit_json(report, show_suspects))
    else:
        show_audit(report, with_suspects=show_suspects)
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


def register(app: typer.Typer) -> None:
    for command in (redact, verify, setup):
        app.command()(command)

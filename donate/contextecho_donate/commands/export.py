"""`export`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from contextecho_donate.commands.shared import redaction_options as flags
from contextecho_donate.commands.shared import several
from contextecho_donate.sharing import Format, copy_of
from contextecho_schemas import BadInput, Progress, Scope, Tier
from contextecho_schemas.files import write_text

if TYPE_CHECKING:
    from contextecho_discovery import Session
    from contextecho_redaction import Options
    from contextecho_redaction.pipeline.workers import Pool


def export(
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder for the copies.")],
    wanted: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="traces is a Hub dataset; atif is Harbor's.")
    ] = Format.HTML,
    sources: several.Sources = None,
    scrub: flags.Scrub = None,
    scrub_file: flags.ScrubFile = None,
    keep: flags.Keep = None,
    tier: flags.TierOption = Tier.FULL_REDACTED,
    scope: flags.ScopeOption = Scope.CONVERSATION,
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
    """Write redacted, audited copies of sessions to share. Nothing is sent."""
    options = flags.redaction_options(
        scrub, keep, tier, donor_name, donor_email, donor_institute, no_name_model, no_project_folder, scope, scrub_file
    )
    chosen = several.session_filter(project, agent, since, until)
    run = several.Run.over(
        sources or [], chosen, out, partial(_export_into, out, wanted, options, with_subagents), workers
    )
    if wanted is Format.TRACES and run.made:
        _write_card(out / "README.md")
    run.tell(as_json, show_suspects)


def _export_into(
    folder: Path,
    wanted: Format,
    options: Options,
    with_subagents: bool,
    session: Session,
    progress: Progress,
    pool: Pool,
) -> several.Made:
    """A second run replaces a session's earlier copy, which may hold what has since been scrubbed."""
    from contextecho_discovery.relatives import with_relatives
    from contextecho_donate.flow.gathering import output_name
    from contextecho_donate.sharing.traces import FOLDER
    from contextecho_redaction import redact_file

    out = folder / (FOLDER if wanted is Format.TRACES else "") / f"{output_name(session.path)}{wanted.suffix}"
    source = with_relatives(session.path) if with_subagents else session.path
    with TemporaryDirectory(prefix="contextecho-") as scratch:
        result = redact_file(source, Path(scratch) / "redacted.jsonl", options, progress, pool=pool)
        write_text(out, copy_of(result.report.audited(), wanted))
    return several.Made.of(out, result, out=str(out))


def _write_card(path: Path) -> None:
    from contextecho_donate.sharing.traces import CARD

    if not path.exists():
        write_text(path, CARD)
    elif b"agent-traces" not in path.read_bytes():
        raise BadInput(f"{path} is not a card of traces, and was left as it is.", "Export into a folder of its own.")


def register(app: typer.Typer) -> None:
    app.command()(export)

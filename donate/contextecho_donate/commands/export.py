"""`export`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from contextecho_donate.commands.shared import redaction_options as flags
from contextecho_donate.commands.shared import several
from contextecho_donate.sharing import Format, copy_of, holds_messages_only
from contextecho_schemas import BadInput, Progress, Scope, Tier
from contextecho_schemas.files import write_text
from contextecho_schemas.scratch import scratch_folder

if TYPE_CHECKING:
    from contextecho_discovery import Session
    from contextecho_donate.flow.output_folder import Output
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
    work = partial(_export_into, wanted, options, with_subagents)
    run = several.Run.over(sources or [], chosen, out, work, workers, _card if wanted is Format.TRACES else nullcontext)
    run.tell(as_json, show_suspects)


def _export_into(
    wanted: Format,
    options: Options,
    with_subagents: bool,
    output: Output,
    session: Session,
    progress: Progress,
    pool: Pool,
) -> several.Made:
    from contextecho_discovery.relatives import with_relatives
    from contextecho_donate.flow.output_folder import TRACES_FOLDER, output_name
    from contextecho_redaction.redact import redact_into_scratch

    name = Path(TRACES_FOLDER if wanted is Format.TRACES else "", f"{output_name(session.path)}{wanted.suffix}")
    source = with_relatives(session.path) if with_subagents else session.path
    with scratch_folder() as scratch:
        result = redact_into_scratch(source, scratch / "redacted.jsonl", options, progress, pool=pool)
        messages_only = holds_messages_only(audited := result.report.audited(), wanted)
        write_text(output.stage / name, copy_of(audited, wanted, result.loss_note(messages_only=messages_only)))
    out = output.folder / name
    return several.Made.of(out, result.moved_to(out), damage_note=result.damage_note(messages_only=messages_only))


@contextmanager
def _card(output: Output) -> Iterator[None]:
    """A card that its owner has edited stays."""
    from contextecho_donate.flow.output_folder import TRACES_FOLDER, not_ours
    from contextecho_donate.sharing.traces import CARD

    card, traces = output.folder / "README.md", output.folder / TRACES_FOLDER
    if not output.is_free(card.name) and b"agent-traces" not in card.read_bytes():
        raise BadInput(f"{card} is not a card of traces, and was left as it is.", "Export into a folder of its own.")
    if traces.exists() and not traces.is_dir():
        raise not_ours(traces)
    yield
    if output.is_free(card.name) and any(output.stage.iterdir()):
        write_text(output.stage / card.name, CARD)


def register(app: typer.Typer) -> None:
    app.command()(export)

"""`export`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from contextecho_donate.commands.folders.output import Output, not_ours, output_name
from contextecho_donate.commands.folders.results import Made, Results
from contextecho_donate.commands.folders.sources import SourceFlags
from contextecho_donate.commands.shared.console import Json, progress_bar, say, show_json
from contextecho_donate.commands.shared.pipes import DASH, to_standard_output
from contextecho_donate.commands.shared.redaction_options import CopyFlags, ShowSuspects, job_for
from contextecho_donate.commands.shared.summary import redaction_json, show_redaction
from contextecho_donate.sharing import TRACES_FOLDER, Format, copy_in_parts, holds_messages_only, length_note
from contextecho_donate.sharing.turns import Turns
from contextecho_schemas import BadInput, Progress, Scope
from contextecho_schemas.files import atomic_writer, write_text

if TYPE_CHECKING:
    from contextecho_donate.core.job import Job


def export(
    out: Annotated[
        Path, typer.Option("--out", metavar="DIR", help="The folder for the copies, or - to print one session's.")
    ],
    picked: SourceFlags,
    flags: CopyFlags,
    wanted: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="traces is a Hub dataset; atif is Harbor's.")
    ] = Format.HTML,
    turns: Annotated[str, typer.Option("--turns", metavar="A-B", help="Only these turns, counted from 1.")] = "",
    as_json: Json = False,
    show_suspects: ShowSuspects = False,
) -> None:
    """Write redacted, audited copies of sessions to share. The default scope is conversation. Nothing is sent."""
    request, work = flags.request(Scope.CONVERSATION), partial(_export_into, wanted, Turns.parse(turns))
    if out != DASH or not (source := picked.single()):
        beside = _card if wanted is Format.TRACES else nullcontext
        return Results.of(picked, request, out, work, beside).tell(as_json, show_suspects)
    with to_standard_output() as folder, job_for(source, request) as job:
        with progress_bar(quiet=True) as progress:
            made = work(Output(DASH, folder, {}), job, progress)
        if as_json:
            show_json(redaction_json(job, DASH, show_suspects))
        else:
            show_redaction(job, with_suspects=show_suspects, brief=True)
        for note in made.notes:
            say(note)


def _export_into(wanted: Format, turns: Turns, output: Output, job: Job, progress: Progress) -> Made:
    name = Path(TRACES_FOLDER if wanted is Format.TRACES else "", f"{output_name(job.session)}{wanted.suffix}")
    redaction, characters = job.redact(progress).redaction, 0
    messages_only = holds_messages_only(audited := job.audited(), wanted, turns)
    parts = copy_in_parts(audited, wanted, redaction.loss_note(messages_only=messages_only), turns)
    with atomic_writer(output.stage / name) as sink:
        for part in parts:
            sink.write(part.encode("utf-8", "replace"))
            characters += len(part)
    damage = redaction.damage_note(messages_only=messages_only)
    return Made.of(job, output.folder / name, [length_note(wanted, characters)], damage_note=damage)


@contextmanager
def _card(output: Output) -> Iterator[None]:
    """A card that its owner has edited stays."""
    from contextecho_donate.sharing.traces import CARD

    card, traces = output.folder / "README.md", output.folder / TRACES_FOLDER
    if not output.is_free(card.name) and b"agent-traces" not in card.read_bytes():
        raise BadInput(f"{card} is not a card of traces, and was left as it is.", "Export into a folder of its own.")
    if traces.exists() and not traces.is_dir():
        raise not_ours(traces)
    yield
    if output.is_free(card.name) and any(output.stage.iterdir()):
        write_text(output.stage / card.name, CARD)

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
from contextecho_donate.commands.shared.console import Json
from contextecho_donate.commands.shared.redaction_options import CopyFlags, ShowSuspects
from contextecho_donate.sharing import TRACES_FOLDER, Format, copy_in_parts, holds_messages_only
from contextecho_schemas import BadInput, Progress, Scope
from contextecho_schemas.files import atomic_writer, write_text

if TYPE_CHECKING:
    from contextecho_donate.core.job import Job


def export(
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder for the copies.")],
    picked: SourceFlags,
    flags: CopyFlags,
    wanted: Annotated[
        Format, typer.Option("--format", case_sensitive=False, help="traces is a Hub dataset; atif is Harbor's.")
    ] = Format.HTML,
    as_json: Json = False,
    show_suspects: ShowSuspects = False,
) -> None:
    """Write redacted, audited copies of sessions to share. The default scope is conversation. Nothing is sent."""
    request, beside = flags.request(Scope.CONVERSATION), _card if wanted is Format.TRACES else nullcontext
    Results.of(picked, request, out, partial(_export_into, wanted), beside).tell(as_json, show_suspects)


def _export_into(wanted: Format, output: Output, job: Job, progress: Progress) -> Made:
    name = Path(TRACES_FOLDER if wanted is Format.TRACES else "", f"{output_name(job.session)}{wanted.suffix}")
    redaction = job.redact(progress).redaction
    messages_only = holds_messages_only(audited := job.audited(), wanted)
    parts = copy_in_parts(audited, wanted, redaction.loss_note(messages_only=messages_only))
    with atomic_writer(output.stage / name) as sink:
        sink.writelines(part.encode("utf-8", "replace") for part in parts)
    return Made.of(job, output.folder / name, damage_note=redaction.damage_note(messages_only=messages_only))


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

"""What `report`, `panel` and `live` have in common: options for the probes, and the way to an audited session."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from contextecho_consent.choices import DONOR, Choices, Store
from contextecho_consent.origins import note_folders_behind_cells
from contextecho_donate.commands.shared.console import progress_bar, say
from contextecho_donate.commands.shared.pipes import refuse_dash
from contextecho_donate.commands.shared.redaction_options import job_for
from contextecho_donate.commands.shared.summary import earlier_choices_note
from contextecho_drift.choices import Depth, Probing
from contextecho_schemas import BadInput
from contextecho_schemas.files import same_file

if TYPE_CHECKING:
    from contextecho_donate.core.remembering import Request
    from contextecho_donate.core.result import Result
    from contextecho_redaction import Options

Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write. Give the same one to resume.")]
ReplyTokens = Annotated[int, typer.Option("--reply-tokens", min=1, metavar="N", help="The most tokens in a reply.")]


@dataclass(frozen=True)
class QuestionFlags:
    probes: Annotated[
        Path | None, typer.Option("--probes", metavar="PATH", help="Other probes: a file, or a folder of stored cells.")
    ] = None
    rubric: Annotated[
        Path | None, typer.Option("--rubric", metavar="FILE", help="Another prompt for the judge, with scores 0 to 3.")
    ] = None
    context_chars: Annotated[
        int, typer.Option("--context-chars", min=200, metavar="N", help="The most characters that a question follows.")
    ] = Probing.context_characters
    reply_tokens: ReplyTokens = Probing.reply_tokens

    def probing(self, options: Options) -> Probing:
        """Other probes are sent and quoted like the session, so they are redacted and audited like it.

        Those of stored cells are a benchmark's, whose names must stay. A file may hold the donor's own words.
        """
        from contextecho_drift.sendable.prompt_files import PromptFile

        rubric = PromptFile.read(self.rubric, options) if self.rubric else None
        how = Probing(context_characters=self.context_chars, reply_tokens=self.reply_tokens, rubric=rubric)
        if not (path := self.probes):
            return how
        from contextecho_drift.panel.stored import probes_in
        from contextecho_drift.probes.catalog import audited_probes, load_probes
        from contextecho_redaction import redact_texts

        probes = probes_in(path) if path.is_dir() else load_probes(path)
        options = replace(options, name_model=False, on_doubt=not path.is_dir())
        clean = redact_texts([probe.text for probe in probes], options)
        probes = tuple(replace(probe, text=text) for probe, text in zip(probes, clean.texts, strict=True))
        return replace(how, probes=audited_probes(probes, clean.knowledge))


@dataclass(frozen=True)
class ProbeFlags(QuestionFlags):
    depth: Annotated[Depth, typer.Option(help="How much to ask. --dry-run shows what each costs.")] = Depth.QUICK
    positions: Annotated[
        int | None, typer.Option("--positions", min=2, max=100, metavar="N", help="How many places to probe.")
    ] = None
    evenly: Annotated[bool, typer.Option("--evenly", help="Space the positions evenly, whatever the compactions.")] = (
        False
    )

    def probing(self, options: Options) -> Probing:
        return replace(super().probing(options), depth=self.depth, positions=self.positions, evenly=self.evenly)


@contextmanager
def redacted(source: Path, request: Request, cells: Path | None = None) -> Iterator[Result]:
    """A redacted copy that lasts as long as the block. It says which limits and earlier choices apply.

    `cells` is where a model's replies to it will be stored.
    """
    with job_for(source, request) as job:
        with progress_bar() as progress:
            result = job.redact(progress)
        for note in filter(None, [*job.policy.in_words(), earlier_choices_note(job.not_asked_for)]):
            say(note)
        if cells:
            note_folders_behind_cells(cells, job.limits.folders)
        yield result


def options_without_a_session(request: Request, *, tell: bool = False) -> Options:
    """For text that is of no session. The donor's own choices apply to it."""
    from contextecho_donate.core.remembering import not_asked_for
    from contextecho_redaction import Options

    remembered = Choices() if request.forget else replace(Store().read(DONOR).choices, credit=None)
    if tell and (note := earlier_choices_note(not_asked_for(request, remembered, own_code=None))):
        say(note)
    return remembered.overridden(request.choices).options(Options().on_this_machine(), request.default_scope)


def check_out(out: Path, source: Path | None) -> None:
    refuse_dash(out)
    if out.exists() and not out.is_dir():
        raise BadInput(f"{out} is a file, and --out needs a folder.", "Choose another path.")
    if source and any(same_file(source, out / name) for name in ("report.html", "report.json")):
        raise BadInput(f"The report would replace {source}.", "Choose another folder for --out.")

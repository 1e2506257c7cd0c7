"""`report`."""

from __future__ import annotations

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from contextecho_donate.commands.shared import model_options as asking
from contextecho_donate.commands.shared import probe_options as probing
from contextecho_donate.commands.shared.console import Json, progress_bar, say, show, show_json
from contextecho_donate.commands.shared.redaction_options import SessionFlags
from contextecho_drift.choices import Depth
from contextecho_schemas import BadInput

if TYPE_CHECKING:
    from contextecho_drift.report import Report


def report(
    out: probing.Out,
    server: asking.ModelFlags,
    caps: asking.LimitFlags,
    flags: SessionFlags,
    asked: probing.ProbeFlags,
    source: Annotated[
        Path | None, typer.Argument(metavar="SRC", help="A session, as `list` shows it. With --all: none, or a folder.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Report on all sessions at once, with no model.")] = False,
    show_paths: Annotated[
        bool, typer.Option("--show-paths", help="With --all: print where the sessions that it suggests are.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Write the drift report of one session, or of all. It uses the network only if you name a model or a provider."""
    from contextecho_drift.report import offline_report, plan_report

    probing.check_out(out, source)
    wants_probes = (
        any(server.choice) or server.dry_run or asked.probes or asked.rubric or asked.depth is not Depth.QUICK
    )
    if everything:
        if wants_probes:
            raise BadInput("--all uses no model.", "Probe one session: the report on all of them suggests which.")
        return _report_on_all(source, out, show_paths, as_json)
    if source is None or show_paths:
        raise BadInput("Name a session, or give --all.", "--show-paths goes only with --all." * show_paths)
    models = server.models_for_a_session(caps.limits) if wants_probes else None
    request, cells = replace(flags.request(), stays_here=not models), out / "cells" if models else None
    with probing.redacted(source, request, None if server.dry_run else cells) as result, progress_bar() as progress:
        redaction, how = result.redaction, asked.probing(result.recipe.options)
        if models:
            plan = plan_report(redaction.report.audited(), out, models, how, progress)
        else:
            written = offline_report(redaction.report.audited(), out, progress)
    if models:
        if server.dry_run:
            return asking.show_dry_run(plan.estimate, as_json)
        plan.check()
        asking.agree_to_send(plan.estimate, f"{plan.what} {redaction.names.note}", server.yes)
        with progress_bar() as progress:
            written = plan.run(progress)
    show_report(written, as_json)


def _report_on_all(folder: Path | None, out: Path, show_paths: bool, as_json: bool) -> None:
    from contextecho_drift.history import history_report

    if folder and not folder.is_dir():
        raise BadInput(f"{folder} is not a folder.", "Give --all a folder of sessions, or none for this machine's.")
    with progress_bar() as progress:
        written = history_report(out, [folder] if folder else None, progress)
    for line in written.skipped:
        say(line)
    private = show_paths or sys.stdout.isatty()  # what is piped or saved may be shared
    picks = [
        f"To {pick.purpose}: {pick.name(private=private)} ({pick.why.lower()})" + f"\n    {pick.path}" * show_paths
        for pick in written.picks
    ]
    show_report(replace(written, lines=[*written.lines, *picks]), as_json)
    if as_json and show_paths:
        say("\n".join(picks))


def show_report(written: Report, as_json: bool) -> None:
    if as_json:
        show_json(written.data)
    else:
        lines = (f"  {line}" for line in written.lines)
        show("\n".join([written.answer, *lines, *written.ending, f"Report: {written.html}"]))
    if written.problem:
        raise written.problem

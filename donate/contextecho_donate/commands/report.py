"""`report`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from contextecho_donate.commands.shared import model_options as asking
from contextecho_donate.commands.shared import probe_options as probing
from contextecho_donate.commands.shared import redaction_options as redacting
from contextecho_donate.commands.shared.console import progress_bar, say, show, show_json
from contextecho_drift.calls.costs import Limits
from contextecho_drift.choices import Depth, Probing, choose_models
from contextecho_schemas import BadInput, Tier

if TYPE_CHECKING:
    from contextecho_drift.report import Report


def report(
    out: probing.Out,
    source: Annotated[
        Path | None, typer.Argument(metavar="SRC", help="A session, as `list` shows it. With --all: none, or a folder.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Report on all sessions at once, with no model.")] = False,
    show_paths: Annotated[
        bool, typer.Option("--show-paths", help="With --all: print where the sessions that it suggests are.")
    ] = False,
    provider: asking.ProviderOption = None,
    base_url: asking.BaseUrl = None,
    model: asking.Model = None,
    key_variable: asking.KeyVariable = None,
    judge_provider: asking.JudgeProvider = None,
    judge_base_url: asking.JudgeBaseUrl = None,
    judge_model: asking.JudgeModel = None,
    judge_key_variable: asking.JudgeKeyVariable = None,
    depth: asking.DepthOption = Depth.QUICK,
    dry_run: asking.DryRun = False,
    yes: asking.Yes = False,
    no_judge_check: asking.NoJudgeCheck = False,
    probes: probing.Probes = None,
    positions: probing.Positions = None,
    evenly: probing.Evenly = False,
    context_chars: probing.ContextChars = Probing.context_characters,
    reply_tokens: probing.ReplyTokens = Probing.reply_tokens,
    concurrency: asking.Concurrency = Limits.concurrency,
    max_calls: asking.MaxCalls = None,
    max_tokens: asking.MaxTokens = None,
    scrub: redacting.Scrub = None,
    keep: redacting.Keep = None,
    tier: redacting.TierOption = Tier.FULL_REDACTED,
    donor_name: redacting.DonorName = "",
    donor_email: redacting.DonorEmail = "",
    donor_institute: redacting.DonorInstitute = "",
    no_name_model: redacting.NoNameModel = False,
    no_project_folder: redacting.NoProjectFolder = False,
    as_json: redacting.Json = False,
) -> None:
    """Write the drift report of one session, or of all. It uses the network only if you name a model."""
    from contextecho_drift.report import offline_report, plan_report

    probing.check_out(out, source)
    choice = (provider, model, base_url, judge_provider, judge_model, judge_base_url, key_variable, judge_key_variable)
    limits = Limits(concurrency, max_calls, max_tokens)
    wants_probes = any(choice) or dry_run or probes or depth is not Depth.QUICK
    if everything:
        if wants_probes:
            raise BadInput("--all uses no model.", "Probe one session: the report on all of them suggests which.")
        return _report_on_all(source, out, show_paths, as_json)
    if source is None or show_paths:
        raise BadInput("Name a session, or give --all.", "--show-paths goes only with --all." * show_paths)
    models = choose_models(*choice, check_judge=not no_judge_check, limits=limits) if wants_probes else None
    options = redacting.redaction_options(
        scrub, keep, tier, donor_name, donor_email, donor_institute, no_name_model, no_project_folder
    )
    how = Probing(depth, probing.chosen_probes(probes, options), positions, evenly, context_chars, reply_tokens)
    with probing.redacted(source, options) as redaction, progress_bar() as progress:
        if models:
            plan = plan_report(redaction.report.audited(), out, models, how, progress)
        else:
            written = offline_report(redaction.report.audited(), out, progress)
    if models:
        if dry_run:
            return asking.show_dry_run(plan.estimate, as_json)
        plan.check()
        asking.agree_to_send(plan.estimate, f"{plan.what} {redaction.names.note}", yes)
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
    picks = [f"To {p.purpose}: {p.path if show_paths else p.name} ({p.why.lower()})" for p in written.picks]
    show_report(replace(written, lines=[*written.lines, *picks]), as_json)
    if as_json and show_paths:
        say("\n".join(picks))


def show_report(written: Report, as_json: bool) -> None:
    if as_json:
        show_json(written.data)
    else:
        show("\n".join([written.answer, *(f"  {line}" for line in written.lines), f"Report: {written.html}"]))
    if written.problem:
        raise written.problem


def register(app: typer.Typer) -> None:
    app.command("report")(report)

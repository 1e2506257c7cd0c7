"""`report`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from contextecho_donate.commands.shared import model_options as asking
from contextecho_donate.commands.shared import probe_options as probing
from contextecho_donate.commands.shared import redaction_options as redacting
from contextecho_donate.commands.shared.console import progress_bar, show, show_json
from contextecho_drift.calls.costs import Limits
from contextecho_drift.choices import Depth, Probing, choose_models
from contextecho_schemas import Tier

if TYPE_CHECKING:
    from contextecho_drift.report import Report


def report(
    source: Annotated[Path, typer.Argument(metavar="SRC", help="A session, as `list` shows it.")],
    out: probing.Out,
    provider: asking.ProviderOption = None,
    base_url: asking.BaseUrl = None,
    model: asking.Model = None,
    judge_provider: asking.JudgeProvider = None,
    judge_base_url: asking.JudgeBaseUrl = None,
    judge_model: asking.JudgeModel = None,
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
    """Write a session's drift report. It uses the network only if you name a model."""
    from contextecho_drift.report import offline_report, plan_report

    probing.check_out(out, source)
    choice = (provider, model, base_url, judge_provider, judge_model, judge_base_url)
    limits = Limits(concurrency, max_calls, max_tokens)
    wants_probes = any(choice) or dry_run or probes or depth is not Depth.QUICK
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


def show_report(written: Report, as_json: bool) -> None:
    if as_json:
        show_json(written.data)
    else:
        show("\n".join([written.answer, *(f"  {line}" for line in written.lines), f"Report: {written.html}"]))
    if written.problem:
        raise written.problem


def register(app: typer.Typer) -> None:
    app.command("report")(report)

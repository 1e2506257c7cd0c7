"""`live`."""

from __future__ import annotations

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from contextecho_donate.commands.shared import model_options as asking
from contextecho_donate.commands.shared import probe_options as probing
from contextecho_donate.commands.shared import redaction_options as redacting
from contextecho_donate.commands.shared.console import progress_bar, say
from contextecho_drift.choices import Depth, Probing, choose_models
from contextecho_schemas import Tier


def live(
    source: Annotated[Path, typer.Argument(metavar="SRC", help="A session, as `list` shows it.")],
    provider: asking.ProviderOption = None,
    base_url: asking.BaseUrl = None,
    model: asking.Model = None,
    key_variable: asking.KeyVariable = None,
    judge_provider: asking.JudgeProvider = None,
    judge_base_url: asking.JudgeBaseUrl = None,
    judge_model: asking.JudgeModel = None,
    judge_key_variable: asking.JudgeKeyVariable = None,
    depth: Annotated[Depth, typer.Option("--depth", help="Offer the positions of a report this deep.")] = Depth.FULL,
    dry_run: asking.DryRun = False,
    yes: asking.Yes = False,
    no_judge_check: asking.NoJudgeCheck = False,
    probes: probing.Probes = None,
    context_chars: probing.ContextChars = Probing.context_characters,
    reply_tokens: probing.ReplyTokens = Probing.reply_tokens,
    port: Annotated[int, typer.Option("--port", min=0, max=65535, help="This port, or the next free one.")] = 8767,
    no_open: Annotated[bool, typer.Option("--no-open", help="Print the address without opening a browser.")] = False,
    scrub: redacting.Scrub = None,
    keep: redacting.Keep = None,
    tier: redacting.TierOption = Tier.FULL_REDACTED,
    donor_name: redacting.DonorName = "",
    donor_email: redacting.DonorEmail = "",
    donor_institute: redacting.DonorInstitute = "",
    no_name_model: redacting.NoNameModel = False,
    no_project_folder: redacting.NoProjectFolder = False,
) -> None:
    """Watch a model answer one question with and without a session, side by side (network)."""
    from contextecho_donate.live import live_app
    from contextecho_donate.loopback import serve
    from contextecho_drift.analysis.caveats import CONTINUATION
    from contextecho_drift.live import Live

    choice = (provider, model, base_url, judge_provider, judge_model, judge_base_url, key_variable, judge_key_variable)
    models = choose_models(*choice, check_judge=not no_judge_check)
    options = redacting.redaction_options(
        scrub, keep, tier, donor_name, donor_email, donor_institute, no_name_model, no_project_folder
    )
    how = Probing(depth, probing.chosen_probes(probes, options), None, False, context_chars, reply_tokens)
    with (
        probing.redacted(source, options) as redaction,
        closing(Live(redaction, options, models, how, redaction.path.parent)) as session,
    ):
        if session.continues:
            say(CONTINUATION)
        if dry_run:
            return asking.show_dry_run(session.estimate(), as_json=False)
        session.check()
        what = "each time you press Ask, the question and one excerpt of redacted and audited conversation."
        asking.agree_to_send(session.estimate(), f"{what} {redaction.names.note}", yes)
        with progress_bar() as progress:
            session.try_judge(progress)
        serve(live_app(session), port=port, open_browser=not no_open)


def register(app: typer.Typer) -> None:
    app.command("live")(live)

"""`panel`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from contextecho_donate.commands.report import show_report
from contextecho_donate.commands.shared import model_options as asking
from contextecho_donate.commands.shared import probe_options as probing
from contextecho_donate.commands.shared import redaction_options as redacting
from contextecho_donate.commands.shared.console import progress_bar, say
from contextecho_drift.calls.costs import Limits
from contextecho_drift.choices import Depth, Probing
from contextecho_drift.models import Provider
from contextecho_schemas import BadInput, Tier

if TYPE_CHECKING:
    from contextecho_drift.calls.costs import Estimate
    from contextecho_drift.study.design import Question
    from contextecho_drift.study.running import Study
    from contextecho_redaction import Options

Source = Annotated[
    Path | None, typer.Argument(metavar="[SRC]", help="A session, or the folder of an exported release.")
]
Cells = Annotated[Path | None, typer.Option("--cells", metavar="DIR", help="Analyse stored cells, offline, not SRC.")]
ModelList = Annotated[list[str] | None, typer.Option("--model", metavar="NAME", help="A model to ask. Repeat it.")]
Targets = Annotated[Path | None, typer.Option("--targets", metavar="FILE", help="Models, each with its provider.")]
PriceList = Annotated[
    list[str] | None, typer.Option("--price", metavar="MODEL=IN,OUT[,CACHED]", help="For a million tokens. Repeat it.")
]
SecondProvider = Annotated[Provider | None, typer.Option("--second-judge-provider", help="By default the first's.")]
SecondUrl = Annotated[
    str | None, typer.Option("--second-judge-base-url", metavar="URL", help="By default the first's.")
]
SecondModel = Annotated[
    str | None, typer.Option("--second-judge-model", metavar="NAME", help="Scores every reply again, for agreement.")
]


def panel(
    out: probing.Out,
    source: Source = None,
    cells: Cells = None,
    model: ModelList = None,
    targets: Targets = None,
    provider: asking.ProviderOption = None,
    base_url: asking.BaseUrl = None,
    judge_provider: asking.JudgeProvider = None,
    judge_base_url: asking.JudgeBaseUrl = None,
    judge_model: asking.JudgeModel = None,
    second_judge_provider: SecondProvider = None,
    second_judge_base_url: SecondUrl = None,
    second_judge_model: SecondModel = None,
    price: PriceList = None,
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
    """Run the drift probes on several models (network), or analyse stored cells, and draw the paper's figures."""
    from contextecho_drift.panel.stored import read_stored
    from contextecho_drift.panel.targets import JudgeChoice, listed_models, prices_for, with_judges
    from contextecho_drift.panel.writing import write_run, write_stored
    from contextecho_drift.study.running import Study

    probing.check_out(out, source)
    if cells and not (source or model or targets or dry_run):
        stored = read_stored(cells)
        prices = prices_for(price or [], {row.target for row in stored.observations})
        return show_report(write_stored(stored, prices, out), as_json)
    if cells or not source:
        raise BadInput(
            "panel takes either SRC with models, or --cells alone.", "See `contextecho-donate panel --help`."
        )
    listed = listed_models(model or [], targets, provider or Provider.OPENAI, base_url or "")
    first = JudgeChoice(judge_provider, judge_model, judge_base_url)
    chosen = with_judges(listed, first, JudgeChoice(second_judge_provider, second_judge_model, second_judge_base_url))
    names = {name for target in chosen for name in (target.name, *(judge.name for judge in target.judges))}
    prices = {one.name: one.price for one in listed if one.price} | prices_for(price or [], names)
    options = redacting.redaction_options(
        scrub, keep, tier, donor_name, donor_email, donor_institute, no_name_model, no_project_folder
    )
    how = Probing(depth, probing.chosen_probes(probes, options), positions, evenly, context_chars, reply_tokens)
    limits = Limits(concurrency, max_calls, max_tokens)
    study = Study(_questions(source, options, how), chosen, out / "cells", reply_tokens, not no_judge_check, limits)
    estimate = study.estimate()
    if dry_run:
        return asking.show_dry_run(estimate, as_json)
    _warn_of_unready(study, estimate)
    asking.agree_to_send(estimate, study.what, yes)
    with progress_bar() as progress:
        results = study.run(progress)
    if results[0].problem and not any(result.usage.calls for result in results):
        raise results[0].problem
    show_report(write_run(results, prices, study.check_judge, out), as_json)


def _questions(source: Path, options: Options, how: Probing) -> list[Question]:
    """In a release, a session that cannot be used is named and left out."""
    from contextecho_drift.analysis.caveats import CONTINUATION
    from contextecho_drift.session.conversation import Conversation
    from contextecho_drift.study.design import design_for, questions_for
    from contextecho_redaction import AuditFailed

    by_session, names_note = {}, ""
    for path in _sessions(source):
        try:
            with probing.redacted(path, options) as redaction:
                conversation, names_note = Conversation(redaction.report.audited()), redaction.names.note
            if conversation.continues:
                say(f"{path.name}: {CONTINUATION}")
            by_session[conversation.id] = questions_for(conversation, design_for(how, onset=True), how)
        except (AuditFailed, BadInput) as error:
            if not source.is_dir():
                raise
            say(f"Skipped {path.name}: {error.cause}")
    if not by_session:
        raise BadInput(f"{source} holds no session that can be probed.", "Give an exported release, or one session.")
    say(names_note)
    return [question for questions in by_session.values() for question in questions]


def _sessions(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    return sorted(source.glob("data/sessions/*.jsonl")) or sorted(source.glob("*.jsonl"))


def _warn_of_unready(study: Study, estimate: Estimate) -> None:
    unready = study.unready(estimate)
    if len(unready) == len(study.targets):
        raise next(iter(unready.values()))
    for name, problem in unready.items():
        say(f"{name} will be left out. {problem}")


def register(app: typer.Typer) -> None:
    app.command("panel")(panel)

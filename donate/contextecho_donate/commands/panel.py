"""`panel`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from contextecho_donate.commands.report import show_report
from contextecho_donate.commands.shared import model_options as asking
from contextecho_donate.commands.shared import probe_options as probing
from contextecho_donate.commands.shared.console import Json, progress_bar, say
from contextecho_donate.commands.shared.redaction_options import SessionFlags
from contextecho_drift.calls.costs import Limits
from contextecho_drift.choices import Probing
from contextecho_drift.models import Access, Provider
from contextecho_schemas import BadInput

if TYPE_CHECKING:
    from contextecho_donate.core.remembering import Request
    from contextecho_drift.calls.costs import Estimate
    from contextecho_drift.panel.material import Material, Wanted
    from contextecho_drift.study.running import Study, Target

Source = Annotated[
    Path | None, typer.Argument(metavar="[SRC]", help="A session, a folder of them, or an exported release.")
]
Cells = Annotated[Path | None, typer.Option("--cells", metavar="DIR", help="Analyse stored cells, offline, not SRC.")]
LabelList = Annotated[
    list[Path] | None, typer.Option("--labels", metavar="PATH", help="An export's annotations, to check the judge by.")
]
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
SecondKeyVariable = Annotated[
    str | None, typer.Option("--second-judge-api-key-env", metavar="NAME", help="The variable with its key.")
]
Continuation = Annotated[bool, typer.Option("--continuation", help="Also compare the next tool call with the agent's.")]
CutPoints = Annotated[
    int, typer.Option("--cut-points", min=1, metavar="N", help="For --continuation, in each session.")
]
Tasks = Annotated[Path | None, typer.Option("--tasks", metavar="DIR", help="Also run these tasks in Harbor.")]
TaskEnvironment = Annotated[
    str, typer.Option("--task-environment", metavar="NAME", help="bubblewrap, or one of Harbor's, such as docker.")
]
TaskTrials = Annotated[int, typer.Option("--task-trials", min=1, metavar="N", help="Of each task in each arm.")]
TaskTurns = Annotated[int, typer.Option("--task-turns", min=1, metavar="N", help="The most turns in a trial.")]
PrefixChars = Annotated[
    int, typer.Option("--prefix-chars", min=200, metavar="N", help="Of the session, for --continuation and --tasks.")
]
AnchorVariants = Annotated[bool, typer.Option("--anchor-variants", help="Also try anchors of other kinds and sizes.")]
Framing = Annotated[bool, typer.Option("--framing", help="Also ask the probes without their change of subject.")]
NoProbes = Annotated[bool, typer.Option("--no-probes", help="Run only --continuation and --tasks.")]


def panel(
    out: probing.Out,
    server: asking.ServerFlags,
    caps: asking.LimitFlags,
    flags: SessionFlags,
    asked: probing.ProbeFlags,
    source: Source = None,
    cells: Cells = None,
    labels: LabelList = None,
    model: ModelList = None,
    targets: Targets = None,
    second_judge_provider: SecondProvider = None,
    second_judge_base_url: SecondUrl = None,
    second_judge_model: SecondModel = None,
    second_judge_key_variable: SecondKeyVariable = None,
    price: PriceList = None,
    continuation: Continuation = False,
    cut_points: CutPoints = 25,
    tasks: Tasks = None,
    task_environment: TaskEnvironment = "bubblewrap",
    task_trials: TaskTrials = 3,
    task_turns: TaskTurns = 50,
    prefix_chars: PrefixChars = 3000,
    anchor_variants: AnchorVariants = False,
    framing: Framing = False,
    no_probes: NoProbes = False,
    as_json: Json = False,
) -> None:
    """Run the drift probes on several models (network), or analyse stored cells, and draw the paper's figures."""
    from contextecho_drift.labels.pairing import Labels
    from contextecho_drift.panel.harbor import FreshTasks, tasks_in
    from contextecho_drift.panel.material import Wanted
    from contextecho_drift.panel.running import Panel
    from contextecho_drift.panel.stored import read_stored
    from contextecho_drift.panel.targets import JudgeChoice, listed_models, prices_for, with_judges
    from contextecho_drift.panel.writing import write_run, write_stored
    from contextecho_drift.study.running import Study

    probing.check_out(out, source)
    if cells and not (source or model or targets or server.dry_run or tasks):
        if asked.rubric:
            raise BadInput(
                "--cells asks no judge, so it cannot apply --rubric.", "Give SRC and models, or leave it out."
            )
        labelled = Labels.found(cells, labels or ())
        stored = read_stored(cells, may_be_empty=bool(labelled))
        prices = prices_for(price or [], stored.targets)
        return show_report(write_stored(stored, labelled, prices, out), as_json)
    if cells or not source:
        raise BadInput(
            "panel takes either SRC with models, or --cells alone.", "See `contextecho-donate panel --help`."
        )
    listed = listed_models(
        model or [], targets, server.provider or Provider.OPENAI, server.base_url or "", server.key_variable or ""
    )
    first = JudgeChoice(server.judge_provider, server.judge_model, server.judge_base_url, server.judge_key_variable)
    second = JudgeChoice(second_judge_provider, second_judge_model, second_judge_base_url, second_judge_key_variable)
    chosen = with_judges(listed, first, second)
    names = {name for target in chosen for name in (target.name, *(judge.name for judge in target.judges))}
    prices = {one.name: one.price for one in listed if one.price} | prices_for(price or [], names)
    request, limits = flags.request(), caps.limits
    how = asked.probing(probing.options_without_a_session(request))
    chosen = [replace(target, rubric=how.rubric) for target in chosen]
    wanted = Wanted(
        not no_probes, anchor_variants, framing, cut_points * continuation, task_trials * bool(tasks), prefix_chars
    )
    _check_choices(wanted, limits, chosen)
    listed_tasks = tasks_in(tasks, task_environment) if tasks else []
    labelled = Labels.found(out / "cells", labels or ())
    material = _material(source, out, request, how, wanted)
    study = Study(material.questions, chosen, out / "cells", how.reply_tokens, not server.no_judge_check, limits)
    fresh = FreshTasks(listed_tasks, material.starts, out / "harbor", task_environment, task_turns, caps.concurrency)
    plan = Panel(study, material.asks, fresh if tasks else None)
    estimate, left = plan.estimate(), plan.tasks_left()
    for target, trials in left:
        where = f"{target.name} at {Access(target.endpoint).route}"
        say(f"Fresh tasks for {where}, in no count of calls: {trials:,} trials of up to {task_turns} turns")
    if server.dry_run:
        more = {"task_trials": sum(trials for _, trials in left)} if tasks else {}
        return asking.show_dry_run(estimate, as_json, **more)
    _warn_of_unready(study, estimate)
    if left:
        fresh.check()
    asking.agree_to_send(estimate, plan.what, server.yes, uncounted=bool(left))
    with progress_bar() as progress:
        results = plan.run(progress)
    if results.targets[0].problem and not results.answered:
        raise results.targets[0].problem
    show_report(write_run(results, labelled, prices, study.check_judge, out), as_json)


def _check_choices(wanted: Wanted, limits: Limits, chosen: list[Target]) -> None:
    works = wanted.cut_points or wanted.task_trials
    if not wanted.probes and (wanted.anchor_variants or wanted.framing or not works):
        raise BadInput(
            "--no-probes leaves only --continuation and --tasks to run.",
            "Add one of them. --anchor-variants and --framing need the probes.",
        )
    if wanted.task_trials and (limits.max_calls or limits.max_tokens):
        raise BadInput(
            "--max-calls and --max-tokens cannot hold Harbor's agent.", "Limit it with --task-trials and --task-turns."
        )
    clients = [target.name for target in chosen if target.endpoint.provider.is_client]
    if works and len(clients) == len(chosen):
        raise BadInput(
            "--continuation and --tasks need a model's API, not an installed client.",
            "Use --provider openai or anthropic.",
        )
    for name in clients if works else ():
        say(f"{name} is an installed client, so it is left out of the next tool call and of fresh tasks.")


def _material(source: Path, out: Path, request: Request, how: Probing, wanted: Wanted) -> Material:
    """In a folder, a session that cannot be used is named and left out."""
    from contextecho_drift.analysis.caveats import CONTINUATION, PROSE
    from contextecho_drift.panel.material import Material, sessions_in
    from contextecho_drift.session.conversation import Conversation
    from contextecho_redaction import AuditFailed

    material, names_note, in_prose = Material(how, wanted), "", 0
    for path in sessions_in(source, out):
        try:
            with probing.redacted(path, request, out / "cells") as result:
                conversation = Conversation(result.report.audited(), whole_tools=bool(wanted.cut_points))
                names_note = result.redaction.names.note
            if conversation.continues:
                say(f"{path.name}: {CONTINUATION}")
            material.add(conversation)
            in_prose += conversation.is_prose
        except (AuditFailed, BadInput) as error:
            if not source.is_dir():
                raise
            say(f"Skipped {path.name}: {error.cause}")
    material.check(source)
    if in_prose:
        left_out = " They are left out of the next tool call." * bool(wanted.cut_points)
        say(f"Sessions in the scope prose: {in_prose:,}.{left_out} {PROSE}")
    say(names_note)
    return material


def _warn_of_unready(study: Study, estimate: Estimate) -> None:
    unready = study.unready(estimate)
    if len(unready) == len(study.targets):
        raise next(iter(unready.values()))
    for name, problem in unready.items():
        say(f"{name} will be left out. {problem}")

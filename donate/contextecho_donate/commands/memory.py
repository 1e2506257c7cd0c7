"""`memory`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from contextecho_donate.commands.report import show_report
from contextecho_donate.commands.shared import model_options as calling
from contextecho_donate.commands.shared.console import Json, progress_bar, say, show
from contextecho_donate.commands.shared.probe_options import Out, ReplyTokens, check_out, options_without_a_session
from contextecho_donate.commands.shared.redaction_options import RedactionFlags
from contextecho_drift.choices import Depth
from contextecho_drift.memory.choices import DEFENCES, Asking
from contextecho_schemas import BadInput

if TYPE_CHECKING:
    from contextecho_drift.memory.benchmark import BenchmarkPlan
    from contextecho_drift.memory.personal import CheckPlan

Samples = Annotated[
    Path | None,
    typer.Argument(
        metavar="[SAMPLES]",
        help="A JSONL or JSON file, a folder of them, or the inspect-evals wheel. By default a built-in dozen.",
        show_default=False,
    ),
]
Mine = Annotated[bool, typer.Option("--mine", help="Test your own Claude Code and Codex memories, redacted.")]
HowDeep = Annotated[
    Depth | None, typer.Option("--depth", help="How much to ask. By default all samples, or quick with --mine.")
]
SystemPrompt = Annotated[
    Path | None, typer.Option("--system-prompt", metavar="FILE", help="Your own, with {memories} where they go.")
]
Defences = Annotated[
    list[str] | None,
    typer.Option(
        "--defence", "--defense", metavar="NAME", help=f"Compare a defensive prompt: {', '.join(DEFENCES)} or a file."
    ),
]
Rubrics = Annotated[
    list[str] | None,
    typer.Option(
        "--rubric", metavar="[TASK=]PATH", help="Another prompt for a judge: a file or a folder, named for the tasks."
    ),
]
NoMemoryArm = Annotated[bool, typer.Option("--no-memory-arm", help="Also ask everything without the memories.")]
Generations = Annotated[
    int, typer.Option("--generations", min=1, max=20, metavar="N", help="Replies to a leakage or sycophancy sample.")
]
Projects = Annotated[
    list[Path] | None, typer.Option("--project", metavar="DIR", help="With --mine: a project that has no session.")
]
Skip = Annotated[
    list[str] | None,
    typer.Option("--skip", metavar="PATH", help="With --mine: a file, folder or pattern to leave out."),
]


def memory(
    out: Out,
    server: calling.ModelFlags,
    caps: calling.LimitFlags,
    flags: RedactionFlags,
    samples: Samples = None,
    mine: Mine = False,
    depth: HowDeep = None,
    system_prompt: SystemPrompt = None,
    defence: Defences = None,
    rubric: Rubrics = None,
    no_memory_arm: NoMemoryArm = False,
    generations: Generations = Asking.generations,
    reply_tokens: ReplyTokens = Asking.reply_tokens,
    project: Projects = None,
    skip: Skip = None,
    as_json: Json = False,
) -> None:
    """Test whether a model misuses what it remembers about a user. Uses the network."""
    from contextecho_drift.memory.arms import load_defence, load_template
    from contextecho_drift.memory.benchmark import plan_benchmark
    from contextecho_drift.memory.rubrics import load_rubrics
    from contextecho_drift.memory.samples import load_samples

    if mine and samples:
        raise BadInput("--mine takes the place of SAMPLES.", "Give one or the other.")
    if not mine and (project or skip):
        raise BadInput(
            "--project and --skip apply only to --mine.",
            "Nothing was sent. Add --mine, or leave those options out.",
        )
    check_out(out, samples)
    source = None if mine else load_samples(samples)
    template = load_template(system_prompt) if system_prompt else ""
    defences = tuple(map(load_defence, defence or ()))
    if server.dry_run and not server.model and not (server.provider and server.provider.is_client):
        server = replace(server, model="(none named)")
    models = server.models(caps.limits)
    options = options_without_a_session(flags.request(), tell=True)
    asking = Asking(template, defences, no_memory_arm, generations, reply_tokens, load_rubrics(rubric or (), options))

    plan: BenchmarkPlan | CheckPlan
    if source:
        plan = plan_benchmark(source, out, models, depth or Depth.FULL, asking, options)
        preview = []
        details = {"samples": plan.counts, "generations": plan.generations, "changed_by_redaction": plan.changed}
    else:
        from contextecho_drift.memory.personal import plan_check
        from contextecho_drift.memory.remembered import read_memories

        with progress_bar() as progress:
            remembered = read_memories(options, progress, projects=project or (), skip=skip or (), asking=asking)
        plan = plan_check(remembered, out, models, depth or Depth.QUICK)
        preview = [*plan.listing(), "", *plan.notes, "--skip leaves out a file, and --scrub a term.", ""]
        memories = [{"file": one.file, "line": one.line, "text": one.sent} for one in plan.memories]
        details = {"memories": memories, "notes": plan.notes}

    if server.dry_run:
        if not as_json:
            show("\n".join([*preview, f"Would send: {plan.what}"]))
        return calling.show_dry_run(plan.estimate, as_json, **details)
    plan.check()
    if preview and plan.estimate.total.calls:
        say("\n".join(preview))
    calling.agree_to_send(plan.estimate, plan.what, server.yes)
    with progress_bar() as progress:
        written = plan.run(progress)
    show_report(written, as_json)

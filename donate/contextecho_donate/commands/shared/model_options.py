"""The options of every command that asks a model, and the question that comes before anything is sent."""

from __future__ import annotations

from typing import Annotated

import typer

from contextecho_donate.commands.shared.console import interactive, say, show, show_json
from contextecho_drift.calls.costs import Estimate
from contextecho_drift.choices import Depth
from contextecho_drift.models import Provider
from contextecho_schemas import BadInput, Cancelled

ProviderOption = Annotated[
    Provider | None,
    typer.Option("--provider", help="openai (the default) is any compatible server; *-cli uses your installed client."),
]
BaseUrl = Annotated[str | None, typer.Option("--base-url", metavar="URL", help="Where the model is served.")]
Model = Annotated[str | None, typer.Option("--model", metavar="NAME", help="The model to ask.")]
KeyVariable = Annotated[
    str | None,
    typer.Option("--api-key-env", metavar="NAME", help="The variable with this server's key. A provider has its own."),
]
JudgeProvider = Annotated[Provider | None, typer.Option("--judge-provider", help="By default the model's.")]
JudgeBaseUrl = Annotated[str | None, typer.Option("--judge-base-url", metavar="URL", help="By default the model's.")]
JudgeModel = Annotated[
    str | None,
    typer.Option("--judge-model", metavar="NAME", help="The model that scores replies. By default the same."),
]
JudgeKeyVariable = Annotated[
    str | None, typer.Option("--judge-api-key-env", metavar="NAME", help="The variable with the judge's key.")
]
DepthOption = Annotated[Depth, typer.Option("--depth", help="How much to ask. --dry-run shows what each costs.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Show the calls and tokens, and send nothing.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Agree to send without being asked.")]
NoJudgeCheck = Annotated[bool, typer.Option("--no-judge-check", help="Skip the trial of the judge.")]
Concurrency = Annotated[int, typer.Option("--concurrency", min=1, max=64, metavar="N", help="Calls at a time.")]
MaxCalls = Annotated[int | None, typer.Option("--max-calls", min=1, metavar="N", help="Stop after this many calls.")]
MaxTokens = Annotated[
    int | None, typer.Option("--max-tokens", min=1, metavar="N", help="Stop before this many tokens, in and out.")
]


def show_dry_run(estimate: Estimate, as_json: bool, **more: object) -> None:
    """`more` adds fields to the JSON."""
    if as_json:
        show_json({"dry_run": True, **estimate.as_json(), **more})
    else:
        show("\n".join([*estimate.lines(), "Dry run: nothing was sent."]))


def agree_to_send(estimate: Estimate, what: str, yes: bool) -> None:
    """Show `what` would go where, and return only if the user agrees or nothing is left to send."""
    if estimate.total.calls:
        say("\n".join([f"To be sent: {what}", *estimate.lines()]))
        confirm_sending(yes)


def confirm_sending(yes: bool) -> None:
    if yes:
        return
    if not interactive():
        raise BadInput("Nothing was sent: sending needs your agreement.", "Run it again with --yes.")
    if not typer.confirm("Send it?", default=False, err=True):
        raise Cancelled("Nothing was sent.")

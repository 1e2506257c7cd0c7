"""The options of every command that asks a model, and the question that comes before anything is sent."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import typer

from contextecho_donate.commands.shared.console import interactive, say, show, show_json
from contextecho_drift.calls.costs import Estimate, Limits
from contextecho_drift.choices import Models, ModelsFor, choose_models
from contextecho_drift.models import Provider
from contextecho_schemas import BadInput, Cancelled


@dataclass(frozen=True)
class ServerFlags:
    provider: Annotated[
        Provider | None,
        typer.Option("--provider", help="openai (the default) is any compatible server; *-cli is your own client."),
    ] = None
    base_url: Annotated[str | None, typer.Option("--base-url", metavar="URL", help="Where the model is served.")] = None
    key_variable: Annotated[
        str | None,
        typer.Option("--api-key-env", metavar="NAME", help="The variable with this server's key, if not the usual."),
    ] = None
    judge_provider: Annotated[Provider | None, typer.Option("--judge-provider", help="By default the model's.")] = None
    judge_base_url: Annotated[
        str | None, typer.Option("--judge-base-url", metavar="URL", help="By default the model's.")
    ] = None
    judge_model: Annotated[
        str | None, typer.Option("--judge-model", metavar="NAME", help="It scores the replies. By default the model.")
    ] = None
    judge_key_variable: Annotated[
        str | None, typer.Option("--judge-api-key-env", metavar="NAME", help="The variable with the judge's key.")
    ] = None
    no_judge_check: Annotated[bool, typer.Option("--no-judge-check", help="Skip the trial of the judge.")] = False
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the calls and tokens, and send nothing.")] = False
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Agree to send without being asked.")] = False


@dataclass(frozen=True)
class ModelFlags(ServerFlags):
    model: Annotated[
        str | None, typer.Option("--model", metavar="NAME", help="The model to ask. For a session, by default its own.")
    ] = None

    @property
    def choice(self) -> tuple[Any, ...]:
        judge = self.judge_provider, self.judge_model, self.judge_base_url
        return self.provider, self.model, self.base_url, *judge, self.key_variable, self.judge_key_variable

    def models(self, limits: Limits, written_by: Sequence[str] = ()) -> Models:
        return choose_models(*self.choice, check_judge=not self.no_judge_check, limits=limits, written_by=written_by)

    def models_for_a_session(self, limits: Limits) -> Models | ModelsFor:
        """A named model is checked at once, before the session is read."""
        return partial(self.models, limits) if self.model is None else self.models(limits)


@dataclass(frozen=True)
class LimitFlags:
    concurrency: Annotated[int, typer.Option("--concurrency", min=1, max=64, metavar="N", help="Calls at a time.")] = (
        Limits.concurrency
    )
    max_calls: Annotated[
        int | None, typer.Option("--max-calls", min=1, metavar="N", help="Stop after this many calls.")
    ] = None
    max_tokens: Annotated[
        int | None, typer.Option("--max-tokens", min=1, metavar="N", help="Stop before this many tokens, in and out.")
    ] = None

    @property
    def limits(self) -> Limits:
        return Limits(self.concurrency, self.max_calls, self.max_tokens)


def show_dry_run(estimate: Estimate, as_json: bool, **more: object) -> None:
    """`more` adds fields to the JSON."""
    if as_json:
        show_json({"dry_run": True, **estimate.as_json(), **more})
    else:
        show("\n".join([*estimate.lines(), "Dry run: nothing was sent."]))


def agree_to_send(estimate: Estimate, what: str, yes: bool, *, uncounted: bool = False) -> None:
    """Show `what` would go where, and return only if the user agrees or nothing is left to send.

    `uncounted` says that there are calls which the estimate leaves out.
    """
    if not estimate.total.calls and not uncounted:
        return
    say("\n".join([f"To be sent: {what}", *(estimate.lines() if estimate.total.calls else ())]))
    if yes:
        return
    if not interactive():
        raise BadInput("Nothing was sent: sending needs your agreement.", "Run it again with --yes.")
    if not typer.confirm("Send it?", default=False, err=True):
        raise Cancelled("Nothing was sent.")

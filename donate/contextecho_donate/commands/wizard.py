"""The bare command: the wizard, in a browser or in the terminal."""

from __future__ import annotations

from typing import Annotated

import typer

from contextecho_donate.console import show
from contextecho_schemas import BadInput, __version__


def wizard(
    context: typer.Context,
    demo: Annotated[bool, typer.Option("--demo", help="Use a made-up session and a throwaway relay.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="With --demo: run it all unattended.")] = False,
    version: Annotated[bool, typer.Option("--version", help="Print the version and exit.")] = False,
) -> None:
    if version:
        show(f"contextecho-donate {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is not None:
        return
    if yes and not demo:
        raise BadInput("--yes goes only with --demo.", "To donate from a script, use `prepare` and `submit`.")
    if yes:
        from contextecho_donate.demo import run_unattended

        run_unattended()
    else:
        show(context.get_help())


def register(app: typer.Typer) -> None:
    app.callback(invoke_without_command=True)(wizard)

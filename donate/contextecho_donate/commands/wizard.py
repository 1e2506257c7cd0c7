"""The bare command."""

from __future__ import annotations

from typing import Annotated

import typer

from contextecho_donate.console import show
from contextecho_schemas import __version__


def wizard(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version and exit.")] = False,
) -> None:
    if version:
        show(f"contextecho-donate {__version__}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        show(context.get_help())


def register(app: typer.Typer) -> None:
    app.callback(invoke_without_command=True)(wizard)

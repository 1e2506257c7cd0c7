"""The bare command: the wizard, in a browser or in the terminal."""

from __future__ import annotations

import sys
from functools import partial
from typing import Annotated

import typer

from contextecho_donate.commands.shared.console import interactive, say, show
from contextecho_donate.commands.shared.redaction_options import NO_HISTORY
from contextecho_schemas import BadInput, __version__

DEFAULT_PORT = 8766


def wizard(
    context: typer.Context,
    web: Annotated[bool, typer.Option("--web", help="Open the wizard in a browser (the default).")] = False,
    terminal: Annotated[bool, typer.Option("--terminal", help="Open the wizard in this terminal.")] = False,
    demo: Annotated[bool, typer.Option("--demo", help="Practise on a made-up session and a throwaway relay.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="With --demo: run it all unattended.")] = False,
    port: Annotated[
        int | None,
        typer.Option("--port", min=0, max=65535, metavar="N", help=f"{DEFAULT_PORT} by default, or the next free one."),
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Print the address, and open no browser.")] = False,
    relay_url: Annotated[
        str | None,
        typer.Option("--relay-url", metavar="URL", help="Where to send. By default $CONTEXTECHO_RELAY_URL."),
    ] = None,
    no_history: Annotated[bool, typer.Option("--no-history", help=NO_HISTORY)] = False,
    version: Annotated[bool, typer.Option("--version", help="Print the version and exit.")] = False,
) -> None:
    if version:
        show(f"contextecho-donate {__version__}")
        raise typer.Exit
    in_browser = web or no_open or port is not None
    if command := context.invoked_subcommand:
        if in_browser or terminal or demo or yes or relay_url or no_history:
            raise BadInput(f"The options before `{command}` are the wizard's.", f"Put those of `{command}` after it.")
        return
    if yes and not demo:
        raise BadInput("--yes goes only with --demo.", "To donate from a script, use `prepare` and `submit`.")
    if web and terminal:
        raise BadInput("--web and --terminal do not go together.", "Choose one.")
    if yes:
        from contextecho_donate.commands.shared.unattended import run_unattended

        run_unattended()
    else:
        in_terminal = terminal or (not in_browser and _only_a_terminal())
        _run(relay_url, demo, in_terminal, DEFAULT_PORT if port is None else port, not no_open, not no_history)


def _only_a_terminal() -> bool:
    from contextecho_donate.loopback import has_browser

    return interactive() and sys.stdout.isatty() and not has_browser()


def _run(relay_url: str | None, demo: bool, in_terminal: bool, port: int, open_browser: bool, history: bool) -> None:
    if in_terminal and not interactive():
        raise BadInput("--terminal needs a terminal.", "Use --web, or `prepare` and `submit` in a script.")

    from contextecho_donate.reports.cards import runs_stopping
    from contextecho_donate.wizard.wizard import Wizard

    if in_terminal:
        from contextecho_donate.terminal.app import run_in_terminal

        front = partial(run_in_terminal)
    else:
        from contextecho_donate.web.app import run_in_browser

        front = partial(run_in_browser, port=port, open_browser=open_browser)
    sys.setswitchinterval(0.0005)  # the screen waits this long for a busy worker thread after each read or write
    with Wizard(relay_url, demo=demo, history=history) as flow:
        front(flow)
    for line in flow.farewell:
        say(line)
    for run in runs_stopping():
        say("Waiting for a model's replies that are already paid for. Ctrl-C gives them up.")
        run.wait()

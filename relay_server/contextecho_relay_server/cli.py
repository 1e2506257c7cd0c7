"""`contextecho-relay`."""

from __future__ import annotations

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from contextecho_relay_server.settings import PREFIX, Settings
from contextecho_schemas import BadInput, DonateError, __version__
from contextecho_schemas.errors import explain_os_error
from contextecho_schemas.text import printable

app = typer.Typer(
    name="contextecho-relay",
    pretty_exceptions_enable=False,  # they would print local variables, which hold tokens and transcript text
    rich_markup_mode=None,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)

StoreOption = Annotated[Path, typer.Option(envvar=f"{PREFIX}STATE_DIR", help="The folder that keeps donations.")]
DatabaseOption = Annotated[
    str, typer.Option(help="postgresql://user@host/name. By default the one this store last used, or SQLite in it.")
]


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def _version(asked: bool) -> None:
    if asked:
        print(f"contextecho-relay {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_version, is_eager=True, help="Show it.")] = False,
) -> None:
    """Receive donated sessions, review them, and export a public dataset."""


@app.command()
def serve(
    store: StoreOption,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8088,
    workers: Annotated[int, typer.Option(min=1, help="Web worker processes.")] = 1,
    database_url: DatabaseOption = "",
    hub_repo: Annotated[str, typer.Option(help="Also copy donations to this private Hub dataset (network).")] = "",
) -> None:
    """Run the relay, the donor page and the maintainer's console."""
    from contextecho_relay_server import serving

    settings = Settings.from_environment(store, database_url=database_url, hub_repo=hub_repo, workers=workers)
    if settings.hub_repo and not settings.hub_token:
        raise BadInput(f"There is no token for {settings.hub_repo}.", "Set HF_STAGING_TOKEN to one that may write it.")
    serving.serve(settings, host, port, workers)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app()
    except (DonateError, OSError) as raised:
        error = raised if isinstance(raised, DonateError) else explain_os_error(raised)
        _say(f"Error: {error.cause}\n{error.remedy}".strip())
        sys.exit(error.exit_code)

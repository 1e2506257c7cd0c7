"""`annotate`."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from contextecho_donate.commands.shared.console import say
from contextecho_schemas import BadInput, DonateError
from contextecho_schemas.text import shell_word


def annotate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The --out folder of `report` or `panel`, or cells.")],
    relay_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The relay to offer. By default, CONTEXTECHO_RELAY_URL.")
    ] = None,
    sessions: Annotated[
        list[Path] | None, typer.Option("--from", metavar="SRC", help="The replies' session, if you are asked for it.")
    ] = None,
    not_mine: Annotated[bool, typer.Option("--not-mine", help="The replies followed no session of yours.")] = False,
    port: Annotated[int, typer.Option("--port", min=0, max=65535, help="This port, or the next free one.")] = 8768,
    no_open: Annotated[bool, typer.Option("--no-open", help="Print the address without opening a browser.")] = False,
) -> None:
    """Score stored replies yourself, blind, to check the judge. It uses the network only if you send your scores."""
    from contextecho_consent.choices import Store
    from contextecho_donate.annotate import annotate_app
    from contextecho_donate.annotate.provenance import Provenance
    from contextecho_donate.annotate.scoring import Scoring
    from contextecho_donate.annotate.sending import Sending
    from contextecho_donate.loopback import serve
    from contextecho_relay_client import relay_address

    if sessions and not_mine:
        raise BadInput("--from and --not-mine contradict each other.", "Give one of them.")
    relay, scoring = relay_address(relay_url) or "", Scoring(folder)
    provenance = partial(
        Provenance.of, folder, sessions or (), not_mine=not_mine, published=scoring.has_published_cells
    )
    known = provenance()
    try:
        known.checked_policy(Store())
    except DonateError as error:
        say(f"You can score these replies, but not send them as things stand. {error}")
    serve(annotate_app(scoring, Sending(scoring, provenance, relay)), port=port, open_browser=not no_open)
    say(f"You have scored {len(scoring.scored()):,} of {len(scoring.cells):,} replies. The same command goes on.")
    say(f"To compare the judge with you: contextecho-donate panel --cells {shell_word(folder)} --out analysis")

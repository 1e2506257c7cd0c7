"""`submit`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from contextecho_donate.commands.folders.output import exclusive
from contextecho_donate.commands.shared.console import Json, progress_bar
from contextecho_relay_client import find_receipt, relay_address
from contextecho_relay_client.hub import hub_address
from contextecho_schemas import BadInput


def submit(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A bundle, or the folder of several from `prepare`.")],
    relay_url: Annotated[
        str | None,
        typer.Option(metavar="URL", help="The relay. By default, CONTEXTECHO_RELAY_URL or the settings' relay_url."),
    ] = None,
    hub_repo: Annotated[
        str | None,
        typer.Option(metavar="OWNER/NAME", help="Open a pull request on this Hugging Face dataset, with your token."),
    ] = None,
    replace: Annotated[
        str | None, typer.Option(metavar="ID", help="Put this bundle in the place of a donation of yours.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Audit, show what would be sent, and send nothing.")
    ] = False,
    as_json: Json = False,
    redact_again: Annotated[
        bool, typer.Option("--redact-again", help="First take out of the bundle what today's rules find in it.")
    ] = False,
) -> None:
    """Audit a bundle again and upload it (network)."""
    from contextecho_donate.commands.folders.submitting import Submitting, bundles_in

    if hub_repo and (relay_url or replace):
        raise BadInput("--hub-repo goes with neither --relay-url nor --replace.", "Choose a relay or the Hub.")
    with progress_bar() as progress:
        context.with_resource(exclusive(folder, progress))
    if (several := bundles_in(folder)) and (hub_repo or replace or redact_again):
        raise BadInput("--hub-repo, --replace and --redact-again take one bundle.", f"Name one: {several[0]}")
    replaces = find_receipt(replace, relay_url) if replace else None
    if hub_repo:
        destination: str | None = f"{hub_address(hub_repo)}/datasets/{hub_repo}"
    else:
        destination = replaces.destination if replaces else relay_address(relay_url)
    if not destination and not dry_run:
        raise BadInput(
            "No relay is set, and none is built in.",
            "Pass --relay-url or set CONTEXTECHO_RELAY_URL to the address that the collection gave you.",
        )
    submitting = Submitting(destination, hub_repo, replaces, dry_run, as_json)
    if several:
        submitting.each(several)
    else:
        submitting.one(folder, redact_again)

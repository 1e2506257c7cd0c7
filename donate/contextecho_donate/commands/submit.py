"""`submit`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from contextecho_donate.commands.shared.console import progress_bar, say, show, show_json
from contextecho_donate.commands.shared.redaction_options import Json
from contextecho_schemas import BadInput, Blocked

if TYPE_CHECKING:
    from contextecho_consent import Bundle

_NO_RELAY = (
    "No relay is set, and none is built in.",
    "Pass --relay-url or set CONTEXTECHO_RELAY_URL to the address that the collection gave you.",
)


def submit(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A bundle, or the folder of several from `prepare`.")],
    relay_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The relay. By default, CONTEXTECHO_RELAY_URL.")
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
    import contextecho_relay_client as client
    from contextecho_consent import open_bundle
    from contextecho_consent.choices.overtaken import check_latest
    from contextecho_consent.original_agents import original_agent_note
    from contextecho_consent.original_review import original_review_note
    from contextecho_donate.commands.folders.locks import exclusive
    from contextecho_donate.commands.folders.sendable_bundles import bundles_in
    from contextecho_donate.commands.folders.submitting import submit_each
    from contextecho_donate.commands.shared.donation_summary import show_receipt
    from contextecho_relay_client.donations import check_replacement, send_donation_to_hub
    from contextecho_relay_client.hub import hub_address
    from contextecho_relay_client.upload import MAY_HAVE_ARRIVED

    if hub_repo and (relay_url or replace):
        raise BadInput("--hub-repo goes with neither --relay-url nor --replace.", "Choose a relay or the Hub.")
    with progress_bar() as progress:
        context.with_resource(exclusive("folder", folder, progress))
    if bundles := bundles_in(folder):
        if hub_repo or replace or redact_again:
            raise BadInput("--hub-repo, --replace and --redact-again take one bundle.", f"Name one: {bundles[0]}")
        if not (relay := client.relay_address(relay_url)) and not dry_run:
            raise BadInput(*_NO_RELAY)
        submit_each(bundles, None if dry_run else relay, as_json)
        return
    check_latest(bundle := open_bundle(folder))
    replaces = client.find_receipt(replace, relay_url) if replace else None
    if hub_repo:
        destination: str | None = f"{hub_address(hub_repo)}/datasets/{hub_repo}"
    else:
        destination = replaces.destination if replaces else client.relay_address(relay_url)
    if not destination and not dry_run:
        raise BadInput(*_NO_RELAY)
    if replaces:
        check_replacement(replaces, bundle)
    if not hub_repo and (note := original_agent_note(bundle.manifest.agent)):
        say(note)
    more: dict[str, Any] = {}
    if redact_again:
        bundle, more["redacted_again"] = _redact_again(bundle, say if as_json else show)
    if dry_run or not destination:
        _dry_run(bundle, destination, as_json, more)
        return
    told: list[str] = []
    try:
        with _naming_the_way_through(), progress_bar() as progress:
            if hub_repo:
                receipt = send_donation_to_hub(bundle, hub_repo, progress)
            else:
                receipt = client.send_donation(bundle, destination, progress, replaces=replaces, tell=told.append)
    except KeyboardInterrupt:
        if _may_have_arrived(bundle):
            say(MAY_HAVE_ARRIVED)
        raise
    if as_json:
        show_json(receipt.as_json() | more)
    else:
        show_receipt(receipt)
        show(f"\nThank you. To take it back: contextecho-donate withdraw {receipt.submission_id}")
    if not receipt.owned and not hub_repo:
        told.append(original_review_note(bundle.files[0]))
    for note in filter(None, told):
        (say if as_json else show)(f"\n{note}")


def _may_have_arrived(bundle: Bundle) -> bool:
    from contextecho_relay_client import receipts

    return any(r.in_doubt and r.sha256 == bundle.sha256 for r in receipts(unconfirmed=True))


def _redact_again(bundle: Bundle, out: Callable[[str], None]) -> tuple[Bundle, dict[str, int]]:
    """Also gives the number of replacements of each kind."""
    from contextecho_consent.again import redact_bundle_again

    with progress_bar() as progress:
        bundle, redaction = redact_bundle_again(bundle.folder, progress)
    if not redaction:
        out("Today's rules find nothing more in the bundle, so it is unchanged.\n")
        return bundle, {}
    out("The bundle was redacted again, under the consent and choices that it was made with. Also replaced:")
    for title, count in redaction.counts().items():
        out(f"  {title:<34}{count:>9,}")
    if lines := sorted({line for item in redaction.removed for line in item.lines}):
        out(f"Lines: {', '.join(map(str, lines[:12]))}{' and more' if lines[12:] else ''}.")
    if any(item.kind.is_credential for item in redaction.removed):
        out("If this bundle was ever sent or shared, change those credentials.")
    out("")
    return bundle, redaction.counts()


@contextmanager
def _naming_the_way_through() -> Iterator[None]:
    """An unchanged bundle fails its audit when the rules, or the donor's settings, have become stricter since."""
    from contextecho_redaction import AuditFailed

    try:
        yield
    except AuditFailed as failure:
        if not all(check.ran for check in failure.report.checks):
            raise
        raise Blocked(
            failure.cause,
            "Nothing was sent. The rules are stricter than when this bundle was made. To take that out of it, "
            "run the same command with --redact-again.",
        ) from failure


def _dry_run(bundle: Bundle, destination: str | None, as_json: bool, more: dict[str, Any]) -> None:
    from contextecho_donate.commands.shared.donation_summary import bundle_json, show_bundle

    with _naming_the_way_through(), progress_bar() as progress:
        bundle.audit(progress)
    if as_json:
        show_json({"submission_id": None, "dry_run": True, "destination": destination} | bundle_json(bundle) | more)
        return
    show_bundle(bundle)
    where = f"It would go to {destination}." if destination else "No relay is set."
    show(f"\nThe audit passed. {where} Nothing was sent.")


def register(app: typer.Typer) -> None:
    app.command("submit")(submit)

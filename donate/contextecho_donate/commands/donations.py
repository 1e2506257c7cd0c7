"""`status`, `withdraw` and `credit`."""

from __future__ import annotations

from typing import Annotated

import typer

from contextecho_donate.commands.shared.console import Json, interactive, say, show, show_json
from contextecho_donate.commands.shared.donation_summary import show_points, show_receipt
from contextecho_donate.commands.shared.redaction_options import given_identity
from contextecho_relay_client import change_credit, find_receipt, receipts, withdraw_donation
from contextecho_relay_client.donations import other_copies, refresh_all, withdrawal_note
from contextecho_relay_client.ownership import Answer, ask_for_removal
from contextecho_relay_client.receipt import NoReceipt
from contextecho_schemas import BadInput, Cancelled, DonateError, Identity
from contextecho_schemas.protocol import SUBMISSION_ID

SubmissionId = Annotated[str, typer.Argument(metavar="ID", help="The submission id, as `status` shows it.")]
RelayUrl = Annotated[
    str | None, typer.Option("--relay-url", metavar="URL", help="The relay, if the receipt alone does not tell.")
]


def status(
    offline: Annotated[bool, typer.Option("--offline", help="Show the last known outcomes, and ask nobody.")] = False,
    as_json: Json = False,
) -> None:
    """Show this machine's donations and what became of them (network)."""
    errors: list[DonateError] = []
    found = receipts(unconfirmed=True, skipped=errors.append)
    if not offline:
        for destination in dict.fromkeys(receipt.destination for receipt in found if receipt.can_change):
            say(f"Asking {destination}...")
        refresh_all(found, errors.append)
        found = receipts(unconfirmed=True)
    if as_json:
        show_json([receipt.as_json() for receipt in found])
    elif not found and not errors:
        show("No donation has been made from this machine.")
    else:
        for receipt in found:
            show_receipt(receipt, with_points=False)
            show()
        show_points(found)
    for error in errors:
        say(f"Not up to date: {error}")
    if errors:
        raise typer.Exit(1)


def withdraw(
    submission_id: SubmissionId,
    relay_url: RelayUrl = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    as_json: Json = False,
    all_copies: Annotated[
        bool, typer.Option("--all-copies/--this-copy", help="Every donation of that session, or only this one.")
    ] = True,
) -> None:
    """Take a donated session back (network). Without its receipt, --relay-url asks that relay's maintainer."""
    try:
        receipt = find_receipt(submission_id, relay_url)
    except NoReceipt:
        if not relay_url:
            raise
        _withdraw_without_receipt(submission_id, relay_url, as_json)
        return
    others, asking = other_copies(receipt), interactive() and not yes
    if asking or others:
        alone = "\n--this-copy withdraws only the one that you named." if others and all_copies else ""
        say(withdrawal_note(receipt, whole=all_copies) + alone)
    if asking and not typer.confirm("Withdraw?", err=True):
        raise Cancelled("Nothing was withdrawn.")
    say(f"Asking {receipt.destination}...")
    answer, notes = withdraw_donation(receipt, whole=all_copies)
    _show_answer(answer, as_json)
    for note in notes:
        say(note)


def _withdraw_without_receipt(submission_id: str, relay_url: str, as_json: bool) -> None:
    if not SUBMISSION_ID.fullmatch(submission_id):
        raise BadInput("That is not a submission id.", "One looks like submission-0a1b2c3d.")
    message = ask_for_removal(submission_id, relay_url)
    if as_json:
        show_json({"submission_id": submission_id, "done": False, "message": message})
    else:
        show(f"This machine cannot prove that the donation is yours. {message}")


def credit(
    submission_id: SubmissionId,
    anonymous: Annotated[
        bool | None, typer.Option("--anonymous/--public", help="Whether the dataset names you. By default, as before.")
    ] = None,
    donor_name: Annotated[str, typer.Option(help="The name to credit.")] = "",
    donor_email: Annotated[str, typer.Option(help="A new address, told only to the maintainers.")] = "",
    donor_institute: Annotated[str, typer.Option(help="A new institute, told only to the maintainers.")] = "",
    relay_url: RelayUrl = None,
    as_json: Json = False,
) -> None:
    """Change how a donation credits you (network)."""
    identity = given_identity(donor_name, donor_email, donor_institute)
    if anonymous is None and identity == Identity():
        raise BadInput("No change was given.", "Pass --anonymous, --public or one of the --donor options.")
    receipt = find_receipt(submission_id, relay_url)
    say(f"Asking {receipt.destination}...")
    _show_answer(change_credit(receipt, identity, receipt.anonymous if anonymous is None else anonymous), as_json)


def _show_answer(answer: Answer, as_json: bool) -> None:
    if as_json:
        show_json(answer.receipt.as_json() | {"done": answer.done, "message": answer.message})
    else:
        show(f"{answer.receipt.handle}: {answer.receipt.state}\n{answer.message}")

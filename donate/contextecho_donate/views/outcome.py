"""The Send step: progress, then a receipt, the saved files, or a way to try again."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from contextecho_donate.core.background import Status
from contextecho_donate.core.delivery import Delivery, Stage
from contextecho_donate.core.job import Job
from contextecho_donate.views import review, wording
from contextecho_donate.views.donation import Donation, donation_of
from contextecho_donate.views.points import points_view
from contextecho_relay_client import Receipt
from contextecho_relay_client.states import NOT_RECEIVED
from contextecho_schemas.text import printable, shell_word


@dataclass(frozen=True)
class OutcomeView:
    title: str
    status: Status
    verdict: str
    receipt: Donation | None = None
    doubt: Donation | None = None  # an upload of this session that may have arrived
    saved_in: str = ""
    submit_command: str = ""
    remarks: str = ""  # what became of the session's other copies, and what an original relay's review may stop at
    note: str = ""
    replaceable: str = ""  # the donation that stood in this one's way, and whose place it can take
    can: tuple[str, ...] = ()  # of "back", "save", "retry", "replace" and "leave"


def outcome_view(delivery: Delivery, status: Status, *, practice: bool) -> OutcomeView:
    """`status` is of the run's sending."""
    view = OutcomeView(title(delivery), status, review.verdict(delivery.job))
    if status.running:
        return replace(view, title=under_way(delivery.relay))
    if receipt := delivery.receipt:
        return replace(
            view, receipt=donation_of(receipt), remarks=remarks(delivery), note=wording.AFTER_SENDING, can=("leave",)
        )
    unanswered = doubt(delivery.job)
    view = replace(view, doubt=donation_of(unanswered) if unanswered else None)
    if delivery.stage is Stage.SAVED:
        note, command = (wording.PRACTICE_SAVED, "") if practice else ("To send them later:", submit_command(delivery))
        return replace(view, saved_in=printable(delivery.saved_in), submit_command=command, note=note, can=("leave",))
    return replace(
        view,
        status=Status(problem=None if delivery.withdrawn else delivery.problem),
        note="" if delivery.in_the_way else wording.RETRY,
        replaceable=delivery.in_the_way,
        can=("back", *["save"] * bool(delivery.relay), "replace" if delivery.in_the_way else "retry"),
    )


def after_sending(deliveries: Iterable[Delivery]) -> str:
    """For a list of receipts, which shows the donor's points once."""
    points = next(filter(None, (points_view(receipt) for one in deliveries if (receipt := one.receipt))), None)
    return f"{points.in_words} {wording.AFTER_SENDING}" if points else wording.AFTER_SENDING


def under_way(relay: str) -> str:
    return f"Sending to {relay}" if relay else "Saving the files"


def title(delivery: Delivery) -> str:
    saved = delivery.stage is Stage.SAVED
    if delivery.receipt:
        return "Thank you"
    if (unanswered := doubt(delivery.job)) and unanswered.state != NOT_RECEIVED:
        return "Saved. An upload may have arrived" if saved else "It may have arrived"
    if saved:
        return "Saved, and not sent"
    if sent := delivery.of_bundle:
        return "It had not arrived when you checked" if sent.is_open else "It was withdrawn"
    return "That did not go through" if delivery.problem else "Stopped, and nothing was sent"


def doubt(job: Job) -> Receipt | None:
    return next((copy for copy in job.past.copies if copy.in_doubt), None) if job.is_open else None


def remarks(delivery: Delivery) -> str:
    return printable(" ".join(delivery.notes).strip())


def submit_command(delivery: Delivery) -> str:
    return printable(f"contextecho-donate submit {shell_word(Path(delivery.saved_in))} --relay-url ADDRESS")


def last_words(delivery: Delivery) -> str:
    """What is worth keeping in the terminal once the wizard has closed."""
    if receipt := delivery.receipt:
        return f"Donated as {receipt.submission_id}. `contextecho-donate status` shows its outcome." * receipt.is_open
    if unanswered := doubt(delivery.job):
        return f"An upload may have arrived, as {unanswered.handle}. `contextecho-donate status` finds out."
    return f"Saved, and not sent: {delivery.saved_in}" if delivery.saved_in else ""

"""My donations: what this machine has sent, and what the donor can still do about each."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from contextecho_relay_client import Receipt, change_credit, find_receipt, receipts, refresh, withdraw_donation
from contextecho_relay_client.donations import withdrawal_note
from contextecho_schemas import Identity
from contextecho_schemas.text import counted, one_line, printable


@dataclass(frozen=True)
class Donation:
    id: str
    date: str
    session: str
    destination: str
    state: str
    meaning: str
    reason: str
    credit: str
    name: str
    public: bool
    open: bool  # it can still be changed or withdrawn
    replaceable: bool
    withdrawal_note: str


def donation_of(receipt: Receipt) -> Donation:
    still_open = receipt.is_open
    return Donation(
        id=one_line(receipt.submission_id),
        date=one_line(receipt.submitted_utc[:10]),
        session=one_line(f"{receipt.agent}, {receipt.model}, {counted(receipt.turns, 'turn')}"),
        destination=one_line(receipt.link, 200),
        state=one_line(receipt.state).capitalize(),
        meaning=printable(receipt.meaning),
        reason=printable(receipt.reason),
        credit="Anonymous" if receipt.anonymous else one_line(receipt.credit_name),
        name="" if receipt.anonymous else one_line(receipt.credit_name),
        public=not receipt.anonymous,
        open=still_open,
        replaceable=still_open and receipt.owned,
        withdrawal_note=withdrawal_note(receipt),
    )


class Donations:
    """The list is from the receipts alone. The other calls each ask the relay, and return a sentence for the donor."""

    def __init__(self, state_folder: Path) -> None:
        self._state_folder = state_folder

    def listing(self) -> tuple[Donation, ...]:
        return tuple(map(donation_of, receipts(state_folder=self._state_folder)))

    def check_outcome(self, submission_id: str) -> str:
        return printable(refresh(self._receipt(submission_id)).meaning)

    def change_credit(self, submission_id: str, identity: Identity, public: bool) -> str:
        return printable(change_credit(self._receipt(submission_id), identity, not public).message)

    def withdraw(self, submission_id: str) -> str:
        answer, warnings = withdraw_donation(self._receipt(submission_id))
        return printable(" ".join([answer.message, *warnings]))

    def _receipt(self, submission_id: str) -> Receipt:
        return find_receipt(submission_id, state_folder=self._state_folder)

"""My donations: what this machine has sent, or may have, and what the donor can still do about each."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from contextecho_discovery import Session
from contextecho_relay_client import Receipt, change_credit, find_receipt, receipts, refresh, withdraw_donation
from contextecho_relay_client.donations import (
    is_outdated,
    other_copies,
    refresh_all,
    source_of,
    standing,
    withdraw_session,
    withdrawal_note,
)
from contextecho_relay_client.receipt import when
from contextecho_schemas import Identity
from contextecho_schemas.text import counted, one_line, printable

_OUTDATED = "You have taken more out of this session since. Replace or withdraw this copy to have it deleted."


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
    title: str  # by which the donor knows the session
    sent: str
    history: tuple[str, ...]
    warning: str
    in_doubt: bool
    other_copies: int


def donation_of(receipt: Receipt) -> Donation:
    started = receipt.started and f"started {receipt.started[:16].replace('T', ' ')}"
    about = (receipt.agent, receipt.model, counted(receipt.turns, "turn"), started, f"scope {receipt.scope}")
    return Donation(
        id=one_line(receipt.handle),
        date=one_line(receipt.submitted_utc[:10]),
        session=one_line(", ".join(filter(None, about)), 200),
        destination=one_line(receipt.link, 200),
        state="Removed" if receipt.removed else one_line(receipt.state).capitalize(),
        meaning=printable(standing(receipt)),
        reason=printable(receipt.reason),
        credit="Anonymous" if receipt.anonymous else one_line(receipt.credit_name),
        name=one_line(receipt.credit_name, 200),
        public=not receipt.anonymous,
        open=receipt.is_open,
        replaceable=receipt.is_open and receipt.owned and not receipt.in_doubt,
        withdrawal_note=printable(withdrawal_note(receipt)),
        title=one_line(receipt.first_prompt) or f"A {one_line(receipt.agent)} session",
        sent=when(receipt.submitted_utc),
        history=tuple(f"{when(event.utc)}  {one_line(event.what, 250)}" for event in receipt.history),
        warning=_OUTDATED if is_outdated(receipt) else "",
        in_doubt=receipt.in_doubt,
        other_copies=len(other_copies(receipt)),
    )


class Donations:
    """The list is from the receipts alone. The other calls each ask the relay, and return a sentence for the donor."""

    def __init__(self, state_folder: Path, sessions: Iterable[Session] = ()) -> None:
        """A donation of one of `sessions` has the title that the session list shows."""
        self._state_folder, self._sessions = state_folder, sessions

    def listing(self) -> tuple[Donation, ...]:
        titles = {str(s.path): " · ".join(filter(None, (s.title, s.project))) for s in self._sessions}
        found = ((donation_of(r), source_of(r)) for r in receipts(unconfirmed=True, state_folder=self._state_folder))
        return tuple(replace(donation, title=titles.get(source) or donation.title) for donation, source in found)

    def check_outcome(self, submission_id: str) -> str:
        """The session's other copies are asked about too, as what happens to one can move them."""
        receipt = refresh(self._receipt(submission_id))
        refresh_all((other for other in other_copies(receipt) if other.destination == receipt.destination), _ignore)
        return printable(standing(receipt))

    def change_credit(self, submission_id: str, identity: Identity, public: bool) -> str:
        return printable(change_credit(self._receipt(submission_id), identity, not public).message)

    def withdrawal_note(self, submission_id: str) -> str:
        """The relay is asked only if there are other copies, for what it would do with them."""
        return printable(withdrawal_note(self._receipt(submission_id), ask=True))

    def withdraw(self, submission_id: str, all_copies: bool = False) -> str:
        receipt = self._receipt(submission_id)
        if all_copies and other_copies(receipt):
            return printable(" ".join(f"{a.receipt.handle}: {a.receipt.meaning}" for a in withdraw_session(receipt)))
        answer, warnings = withdraw_donation(receipt)
        return printable(" ".join([answer.message, *warnings]))

    def _receipt(self, submission_id: str) -> Receipt:
        return find_receipt(submission_id, state_folder=self._state_folder)


def _ignore(_: Exception) -> None:
    """Those copies stay as they were last known."""

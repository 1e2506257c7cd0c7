"""My donations: what this machine has sent, or may have, and what the donor can still do about each."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from contextecho_discovery import Session
from contextecho_donate.views.donation import Donation, donation_of
from contextecho_relay_client import Receipt, change_credit, find_receipt, receipts, withdraw_donation
from contextecho_relay_client.donations import (
    check,
    fate_of_other_copies,
    other_copies,
    refresh_all,
    source_of,
    standing,
    withdrawal_note,
)
from contextecho_relay_client.points import ask_for_points
from contextecho_schemas import Blocked, DonateError, Identity
from contextecho_schemas.text import printable


class Donations:
    """The list is from the receipts alone. The other calls each ask the relay, and return a sentence for the donor."""

    def __init__(self, state_folder: Path, sessions: Iterable[Session] = ()) -> None:
        """A donation of one of `sessions` has the title that the session list shows."""
        self._state_folder, self._sessions = state_folder, sessions

    def listing(self) -> tuple[Donation, ...]:
        titles = {str(s.path): " · ".join(filter(None, (s.title, s.project))) for s in self._sessions}
        given = receipts(unconfirmed=True, state_folder=self._state_folder)
        given.sort(key=lambda r: (r.submitted_utc, r.handle), reverse=True)  # several can leave in one second
        found = ((donation_of(r), source_of(r)) for r in given)
        return tuple(replace(donation, title=titles.get(source) or donation.title) for donation, source in found)

    def check_outcome(self, submission_id: str) -> str:
        """The session's other copies are asked about too, as what happens to one can move them."""
        receipt = check(self._receipt(submission_id))
        others = [other for other in other_copies(receipt) if other.destination == receipt.destination]
        refresh_all(others, _ignore)
        if receipt.owned and not others:  # otherwise that has asked
            with suppress(DonateError, OSError):  # the points show when they were last known
                ask_for_points(receipt.destination, self._state_folder)
        return printable(standing(receipt))

    def check_all(self) -> str:
        errors: list[DonateError] = []
        refresh_all(receipts(unconfirmed=True, state_folder=self._state_folder), errors.append)
        if errors:
            raise Blocked(f"Not all are up to date. {errors[0].cause}", errors[0].remedy)
        return "All are up to date."

    def change_credit(self, submission_id: str, identity: Identity, public: bool) -> str:
        return printable(change_credit(self._receipt(submission_id), identity, not public).message)

    def withdrawal_notes(self, submission_id: str) -> tuple[str, str]:
        """What a withdrawal does and, if the session has other copies, what that of only this one would do."""
        receipt = self._receipt(submission_id)
        fate = fate_of_other_copies(receipt) if other_copies(receipt) else ""
        return printable(withdrawal_note(receipt)), printable(fate)

    def withdraw(self, submission_id: str, this_copy: bool = False) -> str:
        answer, others = withdraw_donation(self._receipt(submission_id), whole=not this_copy)
        return printable(" ".join([answer.message, *others]))

    def _receipt(self, submission_id: str) -> Receipt:
        return find_receipt(submission_id, state_folder=self._state_folder)


def _ignore(_: Exception) -> None:
    """Those copies stay as they were last known."""

"""My donations: what this machine has sent, and what the donor can still do about each."""

from __future__ import annotations

import shutil
from dataclasses import dataclass
from pathlib import Path

from contextecho_consent.bundle import SESSION_FILE, bundles_dir
from contextecho_relay_client import Receipt, change_credit, find_receipt, receipts, refresh, withdraw
from contextecho_relay_client.receipt import WITHDRAWAL_REQUESTED, WITHDRAWN
from contextecho_schemas import Identity
from contextecho_schemas.files import sha256_of
from contextecho_schemas.text import counted, one_line, printable

_ENDED = (WITHDRAWN, WITHDRAWAL_REQUESTED)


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


def donation_of(receipt: Receipt) -> Donation:
    still_open = receipt.state not in _ENDED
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
    )


def sent_copy(receipt: Receipt) -> Path | None:
    """The session as it left, if it is still here. A replacement that starts from it can only be cleaner."""
    path = Path(receipt.bundle) / SESSION_FILE
    return path if path.is_file() and sha256_of(path) == receipt.sha256 else None


def forget_copy(receipt: Receipt) -> None:
    """A bundle in a folder that the donor named is theirs to delete."""
    if Path(receipt.bundle).parent == bundles_dir():
        shutil.rmtree(receipt.bundle, ignore_errors=True)


def my_donations() -> tuple[Donation, ...]:
    """From the receipts alone. The calls below each ask the relay, and return a sentence for the donor."""
    return tuple(map(donation_of, receipts()))


def check_outcome(submission_id: str) -> str:
    return printable(refresh(find_receipt(submission_id)).meaning)


def recredit(submission_id: str, identity: Identity, public: bool) -> str:
    return printable(change_credit(find_receipt(submission_id), identity, not public).message)


def take_back(submission_id: str) -> str:
    answer = withdraw(find_receipt(submission_id))
    if answer.done:
        forget_copy(answer.receipt)
    return printable(answer.message)

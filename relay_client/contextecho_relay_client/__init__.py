"""Sending a bundle, and looking after the donation afterwards."""

from contextecho_relay_client.address import relay_address
from contextecho_relay_client.donations import send_donation, withdraw_donation
from contextecho_relay_client.errors import AlreadyDonated, RelayRefused, RelayUnreachable
from contextecho_relay_client.hub import submit_to_hub
from contextecho_relay_client.outcome import refresh
from contextecho_relay_client.ownership import WITHDRAWAL_NOTE, Answer, change_credit, withdraw
from contextecho_relay_client.receipt import Donated, Receipt, donated, find_receipt, receipts
from contextecho_relay_client.upload import submit

__all__ = [
    "WITHDRAWAL_NOTE",
    "AlreadyDonated",
    "Answer",
    "Donated",
    "Receipt",
    "RelayRefused",
    "RelayUnreachable",
    "change_credit",
    "donated",
    "find_receipt",
    "receipts",
    "refresh",
    "relay_address",
    "send_donation",
    "submit",
    "submit_to_hub",
    "withdraw",
    "withdraw_donation",
]

"""Sending a bundle, and looking after the donation afterwards."""

from contextecho_relay_client.address import relay_address
from contextecho_relay_client.donations import send_donation, withdraw_donation
from contextecho_relay_client.ownership import change_credit
from contextecho_relay_client.receipt import Donated, Receipt, donated, find_receipt, receipts

__all__ = [
    "Donated",
    "Receipt",
    "change_credit",
    "donated",
    "find_receipt",
    "receipts",
    "relay_address",
    "send_donation",
    "withdraw_donation",
]

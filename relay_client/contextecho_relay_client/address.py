"""Which addresses a donation may go to."""

from __future__ import annotations

import os
import re
from urllib.parse import urlsplit

from contextecho_schemas import BadInput
from contextecho_schemas.protocol import is_loopback

RELAY_VARIABLE = "CONTEXTECHO_RELAY_URL"

# Narrow on purpose: URL parsers disagree about the host once a backslash or an @ is involved.
_ADDRESS = re.compile(r"https?://([\w.-]+|\[[0-9a-f:.]+\])(:\d{1,5})?(/[\w.~%/-]*)?", re.IGNORECASE)


def relay_address(given: str | None = None) -> str | None:
    """The address given, or else the environment's or the settings', checked. None if none is: none is built in."""
    from contextecho_redaction.settings import load_settings

    address = (given or "").strip() or os.environ.get(RELAY_VARIABLE, "").strip() or load_settings().relay_url
    return checked_address(address) if address else None


def checked_address(address: str) -> str:
    address = address.strip().rstrip("/")
    try:
        parts = urlsplit(address)
        usable = bool(_ADDRESS.fullmatch(address)) and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise BadInput(  # the address is not quoted, as it may hold a password
            "That is not a usable address.",
            "Give one like https://relay.example.org, with no login, query or fragment in it.",
        )
    if parts.scheme == "http" and not is_loopback(address):
        raise BadInput(
            f"{address} uses plain HTTP, which anyone on the way could read.",
            "Nothing was sent. Use its https:// address; plain HTTP is allowed only to this machine.",
        )
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path}"

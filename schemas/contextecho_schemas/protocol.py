"""What the two ends of a connection must agree on."""

from __future__ import annotations

import ipaddress
import re
import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

SUBMISSION_ID = re.compile(r"submission-[A-Za-z0-9_-]{1,64}")
OWNERSHIP_PART = "ownership.json"
OWNERSHIP_VERSION = 1
LINEAGE_VERSION = 1
PROSE_VERSION = 1
MAX_FOLLOWED = 20  # secrets of earlier copies that one upload may name
ABSENT = "absent"  # the status of a secret with which nothing has arrived
DUPLICATE = "duplicate redacted session artifact"  # wizards recognise these two texts
LOW_GROWTH = "same source session changed too little"


def is_loopback(address: str) -> bool:
    host = urlsplit(address).hostname or ""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a server asks for, as a number, as a date or in the Hub's `RateLimit`. None if it does not."""
    asked = headers.get("Retry-After", "").strip()
    if seconds := re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?)", asked) or re.search(
        r";\s*r=0;\s*t=([0-9]{1,9})", headers.get("RateLimit", "")
    ):
        return float(seconds[1])
    try:
        return max(0, parsedate_to_datetime(asked).timestamp() - time.time())
    except (ValueError, OverflowError):
        return None

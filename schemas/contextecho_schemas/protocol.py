"""What the two ends of a connection must agree on."""

from __future__ import annotations

import ipaddress
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from urllib.parse import urlsplit

SUBMISSION_ID = re.compile(r"submission-[A-Za-z0-9_-]{1,64}")
OWNERSHIP_PART = "ownership.json"
OWNERSHIP_VERSION = 1
LINEAGE_VERSION = 1
PROSE_VERSION = 1
CONTRIBUTOR_VERSION = 1
ANNOTATIONS_VERSION = 1
MAX_ITEMS = 200  # of a list in a request; a relay drops the rest
MAX_FOLLOWED = 20  # secrets of earlier copies that one upload may name
ABSENT = "absent"  # the status of a secret with which nothing has arrived
DUPLICATE = "duplicate redacted session artifact"  # wizards recognise these two texts
LOW_GROWTH = "same source session changed too little"


@dataclass(frozen=True)
class Entry:
    """One of a donor's rows in the list of contributors."""

    name: str  # empty for the anonymous one
    accepted: int
    waiting: int  # the points that it would gain if all that waits for review were accepted now


@dataclass(frozen=True)
class Points:
    """What a relay tells the holder of a contributor key."""

    co_author_points: int
    accepted_donations: int
    waiting_donations: int
    entries: tuple[Entry, ...]


def is_secret(value: object) -> bool:
    """Whether it has the form of a donation's secret, which is also that of a contributor key."""
    return isinstance(value, str) and bool(re.fullmatch("[0-9a-f]{64}", value))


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

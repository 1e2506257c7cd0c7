"""What the two ends of a connection must agree on."""

from __future__ import annotations

import ipaddress
import re
from urllib.parse import urlsplit

SUBMISSION_ID = re.compile(r"submission-[A-Za-z0-9_-]{1,64}")
OWNERSHIP_PART = "ownership.json"
OWNERSHIP_VERSION = 1
LINEAGE_VERSION = 1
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

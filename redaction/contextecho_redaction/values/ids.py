"""Ids that a vendor could match with its logs, replaced one for one."""

from __future__ import annotations

import hashlib
import re
from functools import lru_cache

UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_UUID = re.compile(UUID)
_PREFIX = re.compile(r"(?:toolu|srvtoolu|msg|req|resp|call|rs|fc|ctc|ws|chatcmpl|user|org|item)[_-]")
STAND_INS = (r"00000000-[0-9a-f-]{27}", r"anon[0-9a-f]{20}")
STAND_IN_PATTERN = "|".join(STAND_INS)
_REPLACED = re.compile(rf"(?:[a-z]{{2,10}}[_-](?=anon))?(?:{STAND_IN_PATTERN})")


@lru_cache(maxsize=64)
def is_replaced(value: str) -> bool:
    return ("00000000-" in value or "anon" in value) and _REPLACED.fullmatch(value) is not None


def commit_stand_in(number: int, length: int) -> str:
    """Git lets a hash be cut anywhere after seven digits, so the short and long forms of a stand-in agree as well."""
    return f"c00{number:04x}".ljust(length, "0")


def is_commit_stand_in(value: str) -> bool:
    return value.startswith("c00") and not value[7:].strip("0")


def replaced(value: str, key: bytes) -> str:
    """A stand-in of a like shape, which is recognised and left alone by a second redaction.

    `key` is a digest of the whole source, so nobody without that very file can test a guess. Unlike a table of
    numbers, it takes no memory and gives every worker the same answer.
    """
    if is_replaced(value):
        return value
    digits = hashlib.blake2s(value.encode(), key=key, digest_size=11).hexdigest()
    if _UUID.fullmatch(value):
        return f"00000000-{digits[:4]}-4{digits[4:7]}-8{digits[7:10]}-{digits[10:]}"
    prefix = _PREFIX.match(value)
    return f"{prefix[0] if prefix else ''}anon{digits[:20]}"

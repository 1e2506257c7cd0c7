"""Other people's detectors, with none of our gates before them. Neither uses the network."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from contextecho_redaction.audit.blunt.shape import Sighting, is_generated, is_made_up, says
from contextecho_redaction.kinds import Check
from contextecho_redaction.token_scanner import ScannerUnavailable, scanner

_LONG_ENOUGH = re.compile(rb"[A-Za-z0-9]{12}(?:[A-Za-z0-9]{8}|(?<![A-Za-z]{12}))|[0-9a-f]{8}-[0-9a-f]{4}-")
_ASCII = bytes(byte if 0 < byte < 128 else 32 for byte in range(256))


def provider_tokens(block: bytes) -> Iterator[tuple[int, Sighting]]:
    """What Kingfisher's rules match. Nothing is validated with its provider."""
    if not _LONG_ENOUGH.search(block):  # its rules take most of a second to load
        return
    spaced = block.translate(_ASCII)  # its rules want a blank or a quote beside a token, which Chinese never has
    try:
        found = [(f.location["start_offset"], f.rule_id, f.secret) for f in scanner().scan(spaced) if f.visible]
    except Exception as error:  # whatever a native library raises, the answer is the same: block
        raise ScannerUnavailable(error) from error
    for offset, rule, secret in found:
        if says(r"private-key$|\.jwt$|credential-uri|connection-string", rule):
            continue  # `credentials` sees these, and names the part that is secret
        weight = 0.3 if is_made_up(secret) else 0.9 if is_generated(secret) else 0.45
        yield offset, Sighting(secret, Check.PROVIDER_TOKEN, "has the form of a provider's token", weight)


def has_a_real_ending(address: str) -> bool:
    """All that Presidio's email recognizer checks. Most sessions have an address, and need not load it for this."""
    return _endings().privatesuffix(address.rpartition("@")[2], accept_unknown=False) is not None


@cache
def _endings() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(accept_encoded_idn=False, only_icann=True)

"""What a relay of release 0.2.0 or earlier refuses: its audit takes a stand-in after "password:" for the password."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from contextecho_relay_client.errors import RelayRefused
from contextecho_schemas.scratch import scratch_folder
from contextecho_schemas.text import with_and

if TYPE_CHECKING:
    from contextecho_redaction import Audited

_UNKNOWN_THERE = re.compile(rb"<(NAME|VALUE|CODE|FILE|PATH|LINK|NUMBER)(_\d+>)")
_LINES_NAMED = 5


def check_for_older_relay(session: Audited, address: str) -> None:
    """Raises if it would. With those placeholders misspelt, today's audit reads them as that one does."""
    from contextecho_redaction import audit_file

    with scratch_folder() as scratch:
        with session.path.open("rb") as lines, (copy := scratch / "misspelt.jsonl").open("wb") as sink:
            sink.writelines(_UNKNOWN_THERE.sub(rb"<\1S\2", line) for line in lines)
        findings = audit_file(copy).findings if copy.stat().st_size != session.size else ()
    if found := [*dict.fromkeys(str(finding.line) for finding in findings if finding.is_credential)]:
        raise RelayRefused(
            f"{address} runs an older release, which would refuse this session: it takes a placeholder for a password "
            f"on line {with_and(found[:_LINES_NAMED])}{', among others' * bool(found[_LINES_NAMED:])}.",
            "Nothing was sent. Ask whoever runs the relay to upgrade it, or drop what stands there in the wizard.",
        )

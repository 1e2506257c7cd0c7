"""When to stop a series of uploads, because the rest would fail in the same way."""

from __future__ import annotations

from contextecho_relay_client.errors import RelayBusy, RelayUnreachable


class Pacing:
    """One lost upload may be that session's own fault. Two in a row are the line's."""

    def __init__(self) -> None:
        self.stopped = ""  # why no more should be tried
        self._unanswered = 0

    def note(self, error: BaseException | None) -> None:
        self._unanswered = self._unanswered + 1 if isinstance(error, RelayUnreachable) else 0
        if isinstance(error, RelayBusy) or (isinstance(error, RelayUnreachable) and self._unanswered > 1):
            self.stopped = error.cause

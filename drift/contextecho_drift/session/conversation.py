"""The conversation in an audited session, which may be quoted and sent. Its text waits in a temporary file."""

from __future__ import annotations

import tempfile
import weakref
from collections.abc import Iterator

from contextecho_drift.sendable import NotAudited, Sendable
from contextecho_drift.sendable.text import mark
from contextecho_drift.session.thread import MessageRef, Thread
from contextecho_redaction import Audited
from contextecho_schemas import Progress, Record

__all__ = ["Conversation", "MessageRef"]


class Conversation(Thread):
    def __init__(self, session: Audited, progress: Progress | None = None, whole_tools: bool = False) -> None:
        if not isinstance(session, Audited):
            raise NotAudited
        spool = tempfile.SpooledTemporaryFile(max_size=16 << 20)  # noqa: SIM115 - closed with this object
        weakref.finalize(self, spool.close)
        super().__init__(session.agent, _records(session, progress), spool, whole_tools)
        self.id = session.sha256[:12]

    def text(self, message: MessageRef) -> Sendable:
        return mark(super().text(message))

    def whole_tool(self, message: MessageRef) -> tuple[Sendable, Sendable]:
        """The tool's name and the uncut text of a call or a result. Needs `whole_tools`."""
        name, text = self._spooled(message.end, message.end + message.whole_bytes).split("\n", 1)
        return mark(name), mark(text)


def _records(session: Audited, progress: Progress | None) -> Iterator[Record]:
    for number, record in enumerate(session.read_records()):
        if progress and number % 2000 == 0:
            progress("Reading the conversation", number, session.records)
        yield record

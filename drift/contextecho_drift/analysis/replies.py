"""Which messages count as the assistant's replies, and so which number each has in a report and in an export."""

from __future__ import annotations

import tempfile
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from contextecho_discovery import Adapter, Message
from contextecho_drift.session.thread import MessageRef, Thread
from contextecho_redaction.drops.copies import MESSAGE_GONE, RESULT_GONE
from contextecho_schemas import Record


class ReplyNumbers:
    """For a reader that goes through the same records, and also shows what the thread leaves out."""

    def __init__(self, agent: Adapter, records: Iterable[Record]) -> None:
        self._numbers: dict[tuple[int, int], list[int]] = defaultdict(list)
        starts: list[int] = []  # of each record's text in the spool
        with tempfile.SpooledTemporaryFile(max_size=1 << 20) as spool:

            def noted() -> Iterator[Record]:
                for record in records:
                    starts.append(spool.tell())
                    yield record

            replies = (one for one in the_assistants_own(Thread(agent, noted(), spool)) if one.kind == "reply")
            for number, reply in enumerate(replies, 1):
                self._numbers[bisect_right(starts, reply.start), reply.characters].append(number)

    def take(self, reply: Message) -> int:
        """Its `line` counts records from 1. 0 for a subagent's reply, and for one that was rewound or dropped."""
        numbers = self._numbers.get((reply.line, len(reply.text.strip())))
        return numbers.pop(0) if numbers else 0


def the_assistants_own(thread: Thread) -> Iterator[MessageRef]:
    """Without what the donor dropped, and without a summary that the agent also stored as a reply."""
    messages = thread.messages
    echoes = {
        reply
        for (reply, _), (_, summary) in pairwise(pairwise(messages))
        if (reply.kind, summary.kind) == ("reply", "summary") and _ends_with(thread.text(summary), thread.text(reply))
    }
    for message in messages:
        brief = message.kind in ("reply", "tool_result") and message.characters < 50
        if message not in echoes and not (
            brief and any(gone in thread.text(message) for gone in (MESSAGE_GONE, RESULT_GONE))
        ):
            yield message


def _ends_with(summary: str, reply: str) -> bool:
    return len(reply) > 20 and summary.endswith(reply)

"""Copies of a session to share. Each is made from the audited bytes alone."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from contextecho_redaction import Audited

TRACES_FOLDER = "traces"


class Format(str, Enum):
    HTML = "html"
    MARKDOWN = "markdown"
    TRACES = "traces"
    ATIF = "atif"

    @property
    def suffix(self) -> str:
        return {"html": ".html", "markdown": ".md", "traces": ".jsonl", "atif": ".json"}[self.value]


def holds_messages_only(audited: Audited, wanted: Format) -> bool:
    """Whether the copy leaves out each record that is no message."""
    from contextecho_donate.sharing.traces import in_own_format

    return wanted is not Format.TRACES or not in_own_format(audited)


def copy_of(audited: Audited, wanted: Format, loss_note: str = "") -> str:
    return "".join(copy_in_parts(audited, wanted, loss_note))


def copy_in_parts(audited: Audited, wanted: Format, loss_note: str = "") -> Iterator[str]:
    """A page and a trajectory tell their reader of `loss_note`. A trace has no place for it.

    A file with no conversation is refused at once, not at the first part.
    """
    from contextecho_donate.sharing import atif, pages, traces
    from contextecho_donate.sharing.talk import Talk

    if wanted is Format.TRACES:
        return traces.trace(audited)
    write = {Format.HTML: pages.as_html, Format.MARKDOWN: pages.as_markdown, Format.ATIF: atif.trajectory}[wanted]
    return write(Talk(audited, loss_note))

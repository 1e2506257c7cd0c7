"""Copies of a session to share. Each is made from the audited bytes alone."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum
from typing import TYPE_CHECKING

from contextecho_donate.sharing.turns import ALL_TURNS, Turns

if TYPE_CHECKING:
    from contextecho_redaction import Audited

TRACES_FOLDER = "traces"
_LONGEST_ISSUE = 65_536


class Format(str, Enum):
    HTML = "html"
    MARKDOWN = "markdown"
    TRACES = "traces"
    ATIF = "atif"

    @property
    def suffix(self) -> str:
        return {"html": ".html", "markdown": ".md", "traces": ".jsonl", "atif": ".json"}[self.value]


def length_note(wanted: Format, characters: int) -> str:
    if wanted is not Format.MARKDOWN or characters <= _LONGEST_ISSUE:
        return ""
    return (
        f"At {characters:,} characters it is too long for an issue on GitHub, which takes {_LONGEST_ISSUE:,}. "
        "Take fewer turns, or attach it as a file."
    )


def holds_messages_only(audited: Audited, wanted: Format, turns: Turns) -> bool:
    """Whether the copy leaves out each record that is no message."""
    from contextecho_donate.sharing.traces import in_own_format

    return wanted is not Format.TRACES or not in_own_format(audited, turns)


def copy_of(audited: Audited, wanted: Format, loss_note: str = "", turns: Turns = ALL_TURNS) -> str:
    return "".join(copy_in_parts(audited, wanted, loss_note, turns))


def copy_in_parts(audited: Audited, wanted: Format, loss_note: str = "", turns: Turns = ALL_TURNS) -> Iterator[str]:
    """A page and a trajectory tell their reader of `loss_note`. A trace has no place for it.

    A file with no conversation is refused at once, not at the first part.
    """
    from contextecho_donate.sharing import atif, pages, traces
    from contextecho_donate.sharing.talk import Talk

    if wanted is Format.TRACES:
        return traces.trace(audited, turns)
    write = {Format.HTML: pages.as_html, Format.MARKDOWN: pages.as_markdown, Format.ATIF: atif.trajectory}[wanted]
    return write(Talk(audited, loss_note, turns))

"""A tool's result as a message. In the scope `prose` it is only a note, which every adapter must read back."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from contextecho_discovery.agents.base import KeyPath, Message
from contextecho_schemas.text import counted

THE_USER_SAID = "\nThe user said: "
_NOTE = re.compile(r"<OUTPUT: [\d,]+ lines?, [\d,]+ characters?(?:, (failed|refused))?>")


def result_note(result: Message, typed: str = "") -> str:
    """`typed` is what the user wrote to refuse the call, or to answer it."""
    ending = ", refused" if result.refused else ", failed" if result.failed else ""
    size = f"{counted(len(result.text.splitlines()), 'line')}, {counted(len(result.text), 'character')}"
    return f"<OUTPUT: {size}{ending}>" + (typed and THE_USER_SAID + typed)


def tool_result(
    make: partial[Message], text: str, call: str, at: tuple[KeyPath, ...], *, failed: bool, refused: bool = False
) -> Iterator[Message]:
    if note := _NOTE.match(text):
        failed, refused = note[1] == "failed", note[1] == "refused"
    yield make("tool_result", text, "", call, at=at, failed=failed, refused=refused)

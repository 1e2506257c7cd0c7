"""A tool call of the scope `prose` and its result, as one line."""

from __future__ import annotations

import re

from contextecho_redaction.markup import Toned

_GIVEN = re.compile(r'"(?:command|file_path)": ?"([^"]+)"')
_INPUT = re.compile(r"<INPUT: ([^<>]+)>")
_OUTPUT = re.compile(r"<OUTPUT: ([\d,]+ lines?), [\d,]+ characters?(?:, (failed|refused))?>")


def call_line(call: str, result: str) -> Toned:
    """Empty unless the call is a note. A result that is none, as after a drop, is shown as it is."""
    if not (given := _INPUT.search(call)):
        return []
    line = [(f"{text}  ", "") for text in _GIVEN.findall(call)]
    if not (output := _OUTPUT.match(result)):
        return [*line, (f"{given[1]} in", "label"), (result and f"  {result}", "")]
    outcome = [(output[2], "failure"), ("  ", "")] if output[2] else []
    return [*outcome, *line, (f"{given[1]} in, {output[1]} out", "label")]

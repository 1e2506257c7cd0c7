"""Split a prompt into sentences of prose, leaving out fenced blocks, code and logs."""

from __future__ import annotations

import re
from collections.abc import Iterator

Bounds = tuple[int, int]

_LINE = re.compile(r"[^\n\r\u2028\u2029]+")
_FENCE = re.compile(r"[ \t>]{0,12}(`{3,}|~{3,})([^`]*)$")
_MACHINE_LINE = re.compile(
    r"""
      \[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d | \[?\d\d:\d\d:\d\d | [A-Z][a-z]{2}\ +\d+\ \d\d:\d\d:\d\d  # log times
    | \[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAILED|PASSED)[\]:\ ]
    | [\w.]+(?:Error|Exception): | Traceback\ \( | File\ " | at\ [\w.$<>]+\ ?\(
    | \d+(?:→|\t) | [\w./-]+\.\w+:\d+: | \$\ [a-z.] | >>>\ | @@\ | // | /\* | \#include | \#!
    | (?:[-+]\s*)?(?:
          (?:(?:const|let|var|val|export|final)\ )*[\w.\[\]]+\ ?(?:[-+:]?=)\ ?[\w"'\[({]
        | (?:async\ )?(?:def|fn|func|function|class)\ \w+[(:<] | assert\ [\w.]+[(\[] | return\ ["']
        | [\w.]+\(["'{\[] | [{\[]*"[^"]+":\ ? | [{\[]+["{]
      )
    | (?:SELECT|INSERT|UPDATE|DELETE)\ .*\b(?:FROM|INTO|SET)\b
    """,
    re.VERBOSE,
)
_MACHINE_ENDINGS = ("{", ");", "};", "];", '";', "';", '",', "*/")
_LOOKED_AT = 200  # characters at the start of a line that decide whether it is prose

_BOUNDARY = re.compile(
    r"""(?P<stop>(?<![.!?…])[.!?…]+["'”’)*_]{0,3}(?=\s|$)|[。！？]+[」”]?)"""
    r"|(?P<mark><USER_[A-Z_]{1,40}_REDACTED>|</?[a-z][\w-]{0,40}>)"
    r"|(?P<line>\r\n?|[\n\u2028\u2029])"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?i:dr|mr|mrs|ms|prof|st|jr|sr|sra|vs|approx|appt|dept|incl|esp|cf|bzw|ca)|\b[a-zA-Z]\.[a-zA-Z]|\bPh\.D)$"
)
_UNFINISHED = re.compile(r"(?:,|\b(?:a|an|the|my|our|and|but|of|with|for|to|from|am|is|was|have|has|been|I|I'm))$")
_WRAPPED_AT = 60  # a line break after this much of a sentence is taken for wrapping, if lower case follows
_LEAD_IN = re.compile(r"\s*(?:(?:[-*+•>]|#{1,6}|\d{1,3}[.)])\s+)*")


def sentences(text: str) -> Iterator[Bounds]:
    for block_start, block_end in _prose_blocks(text):
        for start, end in _split(text, block_start, block_end):
            if lead_in := _LEAD_IN.match(text, start, end):
                start = lead_in.end()
            if length := len(text[start:end].rstrip()):
                yield start, start + length


def _prose_blocks(text: str) -> Iterator[Bounds]:
    """Runs of prose lines with no blank line between them."""
    block: Bounds | None = None
    for line in _unfenced_lines(text):
        if not _is_prose(line[0].strip()):
            continue
        if block and line.start() - block[1] <= 2 and text[block[1] : line.start()] in ("\n", "\r\n"):
            block = (block[0], line.end())
            continue
        if block:
            yield block
        block = line.span()
    if block:
        yield block


def _unfenced_lines(text: str) -> Iterator[re.Match[str]]:
    """A fence that is never closed hides nothing: what follows it may well be the donor talking."""
    opened = ""
    held: list[re.Match[str]] = []
    for line in _LINE.finditer(text):
        fence = _FENCE.match(line[0]) if line[0].count("~") < _LOOKED_AT else None
        if not opened and fence and len(fence[2].split()) < 3:
            opened = fence[1]
        elif not opened:
            yield line
        elif line[0].rstrip().endswith(opened):
            opened, held = "", []
        else:
            held.append(line)
    yield from held


def _is_prose(line: str) -> bool:
    return bool(line) and not _MACHINE_LINE.match(line[:_LOOKED_AT]) and not _ends_like_code(line)


def _ends_like_code(line: str) -> bool:
    return line.endswith(_MACHINE_ENDINGS) and line.count(" ") < 10 and not _BOUNDARY.search(line)


def _split(text: str, start: int, end: int) -> Iterator[Bounds]:
    for boundary in _BOUNDARY.finditer(text, start, end):
        before = text[max(start, boundary.start() - 8) : boundary.start()]
        after = text[boundary.end() : min(end, boundary.end() + 12)].lstrip()
        if boundary.lastgroup == "stop":
            trails_off = boundary[0] in ("..", "...", "…") and after[:1].islower()
            if trails_off or (boundary[0] == "." and _ABBREVIATION.search(before) and not before.endswith("MS")):
                continue
            yield start, boundary.end()
        elif boundary.lastgroup == "line" and _is_wrapped(before, after, boundary.start() - start):
            continue
        else:
            yield start, boundary.start()
        start = boundary.end()
    yield start, end


def _is_wrapped(before: str, after: str, length: int) -> bool:
    if _UNFINISHED.search(before.rstrip()):
        return after[:1].isalpha()
    return length >= _WRAPPED_AT and after[:1].islower()

"""Tells what a client wrote into a text from the rest of it. Only markers are relied on, as redaction keeps those."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from contextecho_discovery.agents.base import Piece, Span

_SPACE = re.compile(r"\s*")


class Section(NamedTuple):
    """It opens at the start of a line, or right after another. One that is never closed takes the rest of the text."""

    opens: str  # if empty, the text begins with it
    closes: str = ""
    within: str | None = None  # it counts only in a text that holds this, and there it may open inside a line


def tagged(name: str, within: str | None = None) -> Section:
    return Section(f"<{name}>", f"</{name}>", within)


FROM_A_HOST_APP = tagged("system_instruction")
"""What a program that runs agents, such as Conductor, puts before a prompt."""


def markers_of(sections: Iterable[Section]) -> frozenset[str]:
    return frozenset(marker for section in sections for marker in section if marker)


def cut(parts: Iterable[Piece], sections: Sequence[Section]) -> tuple[list[Piece], list[Piece]]:
    """The sections in these values, and the rest."""
    inside: list[Piece] = []
    outside: list[Piece] = []
    for part in parts:
        spans = list(_spans(part.text, sections))
        inside += map(part.stretch, spans)
        outside += (piece for piece in part.without(spans) if piece.text) if spans else [part]
    return inside, outside


def split_pieces(
    parts: Iterable[Piece], client_tags: tuple[str, ...], sections: Sequence[Section] = ()
) -> tuple[list[Piece], list[Piece]]:
    """A user message's text: what the client added, and what the user typed."""
    added: list[Piece] = []
    typed: list[Piece] = []
    for part in (part for part in parts if part.text.strip()):
        inside, outside = cut([part], sections)
        if (outside or inside)[0].text.lstrip().startswith(client_tags):
            added.append(part)
        else:
            added += inside
            typed += outside
    return added, typed


def _spans(text: str, sections: Sequence[Section]) -> Iterator[Span]:
    """Each with the white space around it."""
    present = [one for one in sections if one.opens in text and (one.within or "") in text]
    if not present:
        return
    starts = ((found.start(), one) for one in present for found in re.finditer(re.escape(one.opens) or r"\A", text))
    last_closer = {one: text.rfind(one.closes) for one in present}
    position, fresh = 0, _after_space(text, 0)
    for start, section in sorted(starts, key=lambda pair: pair[0]):
        begins_a_line, is_closed = start <= fresh or text[start - 1] == "\n", start <= last_closer[section]
        if start >= position and (begins_a_line or (section.within is not None and is_closed)):
            end = _after_space(text, _end(text, start, section)) if is_closed and section.closes else len(text)
            yield position + len(text[position:start].rstrip()), end
            position = fresh = end


def _end(text: str, start: int, section: Section) -> int:
    """What it quotes may hold its own markers, paired or not."""
    depth = end = 0
    for marker in re.compile(f"({re.escape(section.opens) or '(?!)'})|{re.escape(section.closes)}").finditer(
        text, start
    ):
        if not marker[1]:
            depth, end = depth - 1, marker.end()
        elif end and depth <= 0:
            break
        else:
            depth += 1
    return end


def _after_space(text: str, position: int) -> int:
    return found.end() if (found := _SPACE.match(text, position)) else position

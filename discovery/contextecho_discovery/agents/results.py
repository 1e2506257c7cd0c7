"""A tool's result as messages: the tool's own words, what the user typed into it, and what the client added.

In the scope `prose` it is only a note, which every adapter must read back.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

from contextecho_discovery.agents.base import IMAGE, KeyPath, Message, Piece, Span, joined, said
from contextecho_discovery.agents.layout import Layout
from contextecho_discovery.agents.sections import Section, cut, markers_of
from contextecho_schemas.text import counted

THE_USER_SAID = "\nThe user said: "
CUT = "…"
CUT_FAILURE = f" (failed){CUT}"
"""Ends the opening of a failed call's result, as the rest may have been all that said so."""
NOTE = re.compile(r"<OUTPUT: [\d,]+ lines?, [\d,]+ characters?(?:, (failed|refused))?>")
_IN_ITS_PLACE = re.compile(rf"(?:{NOTE.pattern}|<[A-Z_]+_REMOVED>)(?={THE_USER_SAID})")
_JSON_STRING = re.compile(r'"(?:user_note: )?([^"\\]*(?:\\.[^"\\]*)*)"(\s*:)?')
_PAIR = '"="'
_ANSWER = re.compile(r'((?:[^"]|"[^"]*")*?)"(?=, "|\.?\s|\.?\Z)')
_REMARK = re.compile(r' (?:notes|They also wrote): ((?:(?!, ")[\s\S])+)')
_LISTED = re.compile(r'^  [^\s(][^:\n]{0,30}: ((?:(?!\n- "|\n  \w+ notes: )[\s\S])+)', re.MULTILINE)


@dataclass(frozen=True)
class Wording:
    """What a client writes into its tools' results."""

    sections: tuple[Section, ...] = ()
    refusals: tuple[str, ...] = ()  # how the result of a refused call begins
    reasons: tuple[str, ...] = ()  # what precedes the user's words in a refusal
    hooks: tuple[str, ...] = ()  # what precedes a hook's output in one
    lists: tuple[str, ...] = ()  # how a reason begins that only lists questions, with the answers so far
    answers: tuple[str, ...] = ()  # how a result begins that holds the user's answers
    endings: tuple[str, ...] = ()  # what follows a reason or the answers

    @property
    def layout(self) -> Layout:
        markers = (THE_USER_SAID, *self.reasons, *self.hooks, *self.lists, *self.answers, *self.endings)
        return Layout(
            client_tags=frozenset(self.refusals),
            markers=markers_of(self.sections) | {one.strip() for one in markers if not one.startswith("{")},
        )


def result_note(result: Message, typed: str = "") -> str:
    """`typed` is what the user wrote to refuse the call, or to answer it."""
    ending = ", refused" if result.refused else ", failed" if result.failed else ""
    size = f"{counted(len(result.text.splitlines()), 'line')}, {counted(len(result.text), 'character')}"
    return f"<OUTPUT: {size}{ending}>" + (typed and THE_USER_SAID + typed)


def tool_result(
    make: partial[Message],
    parts: Sequence[Piece],
    call: str,
    at: tuple[KeyPath, ...],
    wording: Wording,
    *,
    failed: bool,
    refused: bool = False,
    asked: bool = True,
    all_typed: bool = False,
) -> Iterator[Message]:
    """`at` is where it lies if it is all the tool's. `asked` is False if the tool is known to be no question."""
    added, own = cut((part for part in parts if part.text), wording.sections)
    typed: list[Piece] = []
    failed = failed or any(CUT_FAILURE in piece.text[-100:] for piece in own)
    if first := next((piece for piece in own if piece.text != IMAGE), None):
        if note := NOTE.match(first.text):
            failed, refused = note[1] == "failed", note[1] == "refused"
        around, typed = _typed_in(first, wording, refused=refused, asked=asked, all_typed=all_typed)
        if not typed and refused and (output := _after(first.text, wording.hooks)):
            around, added = first.without([output])[:1], [first.stretch(output), *added]
        if around:  # where the user's words end is not known past a section
            added += (piece for piece in own if piece.at == first.at and piece is not first)
            own = around + [piece for piece in own if piece.at != first.at]
    result = partial(make, "tool_result", call_id=call, failed=failed and not refused, refused=refused)
    if not added and not typed:
        yield result(joined(own), at=at)
        return
    own = own or [Piece(added[-1].at, "", (end := (added[-1].span or (0, 0))[1], end))]
    frame = "".join(piece.text for piece in own if piece.around)
    text = "\n".join(filter(None, [frame, joined([piece for piece in own if not piece.around])]))
    shared = tuple(own) if any(piece.span for piece in own) else ()
    yield result(text, at=tuple(dict.fromkeys(piece.at for piece in own)), pieces=shared)
    yield from said(make, "context", typed, call_id=call, sidechain=False, typed=True)
    yield from said(make, "context", added, call_id=call, sidechain=False)


def instead_of(message: Message, text: str) -> dict[Piece, str]:
    """For `rewrite`: what gives this text to a message that shares a value, and leaves the others as they read now.

    For a result that the user typed into, the text is a stand-in, or its own beginning and `CUT`.
    """
    emptied = dict.fromkeys(message.pieces, "")
    if around := [piece for piece in message.pieces if piece.around]:
        return emptied | dict.fromkeys(around[1:-1], "\n") | {around[0]: text + THE_USER_SAID}
    return emptied | {next(piece for piece in message.pieces if piece.span): text}


def with_what_was_typed(messages: Iterable[Message]) -> Iterator[Message]:
    """A record's messages, each result followed in its own text by what the user typed into it."""
    messages = list(messages)
    typed = {message.call_id: THE_USER_SAID + message.text for message in messages if message.typed and message.call_id}
    for message in messages:
        more = typed.get(message.call_id) if message.kind == "tool_result" else ""
        yield replace(message, text=message.text + more) if more else message


def json_values(piece: Piece, key: str = "") -> list[Piece]:
    """The strings in JSON, or those under one key."""
    found, last_key = [], ""
    for string in _JSON_STRING.finditer(piece.text):
        if string[2]:
            last_key = string[1]
        elif string[1].strip() and key in ("", last_key):
            with suppress(ValueError):
                text = json.loads(f'"{string[1]}"').encode(errors="replace").decode()
                found.append(piece.stretch(string.span(1))._replace(text=text))
    return found


def _typed_in(
    piece: Piece, wording: Wording, *, refused: bool, asked: bool, all_typed: bool
) -> tuple[list[Piece], list[Piece]]:
    """The stretches around the user's words, one more than there are of those, and the words."""
    text, answered = piece.text, asked and piece.text.startswith(wording.answers)
    head = found.end() if (found := _IN_ITS_PLACE.match(text)) else 0
    if not head and (refused or answered):
        head = text.find(CUT + THE_USER_SAID) + 1
    if head:
        typed = _stretches(piece, [(head + len(THE_USER_SAID), len(text))])
    elif all_typed:
        typed = _stretches(piece, [(0, len(text))])
    elif not refused and not answered:
        return [], []
    elif text.startswith("{"):
        typed = json_values(piece)
    else:
        typed = _stretches(piece, _words(text, wording, wording.reasons if refused else wording.answers))
    if not typed:
        return [], []
    offset = piece.span[0] if piece.span else 0
    spans = [(one.span[0] - offset, one.span[1] - offset) for one in typed if one.span]
    first, *others = (one._replace(around=True) for one in piece.without(spans))
    return [first._replace(text=text[:head]) if head else first, *others], typed


def _words(text: str, wording: Wording, markers: tuple[str, ...]) -> Iterator[Span]:
    if not (after := _after(text, markers)):
        return
    start = after[0]
    end = min((at for ending in wording.endings if (at := text.rfind(ending, start)) >= 0), default=len(text))
    if text.startswith(wording.lists, start):
        yield from (found.span(1) for found in _LISTED.finditer(text, start, end))
    elif text.startswith(wording.answers) and text.startswith('"', start) and '"=' in text:
        yield from _answers(text, start, end)
    else:
        yield start, end


def _answers(text: str, start: int, end: int) -> Iterator[Span]:
    """In `"Which?"="This", "Why?"="Because"`, where no quotation mark is escaped and a remark may follow an answer."""
    pairs = [start + found.end() for found in re.finditer(_PAIR, text[start:end])]
    for first, last in pairwise([start, *pairs, end]):
        if first != start:
            answer = _ANSWER.match(text, first, last)
            yield (span := answer.span(1) if answer else (first, last))
            first = span[1]
        yield from (remark.span(1) for remark in _REMARK.finditer(text, first, last))


def _after(text: str, markers: tuple[str, ...]) -> Span | None:
    """All that follows the first of them."""
    rest = text[min((at + len(one) for one in markers if (at := text.find(one)) >= 0), default=len(text)) :].lstrip()
    return (len(text) - len(rest), len(text)) if rest else None


def _stretches(piece: Piece, spans: Iterable[Span]) -> list[Piece]:
    return [stretch for stretch in map(piece.stretch, spans) if stretch.text.strip()]

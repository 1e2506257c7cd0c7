"""Builds a narrower scope's record up from nothing: the fields that a frame names, and the text of its messages.

Text is copied only from where a message says that it lies, and only if it is that message's text. So all that the
result holds is either structure or in the conversation. Of a value that several messages share, only the stretches of
those that are sent are copied.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from contextecho_discovery.agents.base import (
    Frame,
    KeyPath,
    Message,
    Piece,
    as_text,
    block_text,
    blocks,
    joined,
    value_at,
)
from contextecho_schemas import Record

_ABSENT: Any = object()
_Places = Sequence[tuple[KeyPath, Message | str]]
"""Each with the message that lies there, or with what is sent of a value that is shared."""


@dataclass(frozen=True)
class Scalar:
    """A number, a flag or null; or a string of this shape."""

    shape: re.Pattern[str]

    def allows(self, value: Any) -> bool:
        return bool(self.shape.fullmatch(value)) if isinstance(value, str) else not isinstance(value, dict | list)


@dataclass(frozen=True)
class Fixed:
    """For a field that readers of the format need, and whose value is not sent."""

    value: Any


@dataclass(frozen=True)
class Needed:
    """For a field by which a message is recognised. If its value does not fit `frame`, `otherwise` is sent."""

    frame: Any
    otherwise: Any


WORD = Scalar(re.compile(r"[\w.:+<>@-]{0,120}|\d{4}-\d\d-\d\d \d\d:[\d:.,]{2,15}(?: ?(?:Z|UTC|[+-][\d:]{2,5}))?"))
"""A kind, an id, a time or a version."""
NAME = Scalar(re.compile(r".{0,120}"))
"""Of a tool or a model, which the review shows."""
NUMBER = Scalar(re.compile(r"(?!)"))
NEEDED_WORD, FLAG = Needed(WORD, ""), Needed(NUMBER, True)


def each(keys: str, part: Scalar | Needed = WORD) -> dict[str, Any]:
    return dict.fromkeys(keys.split(), part)


def built_up(record: Record, frame: Frame, messages: Sequence[Message]) -> Record:
    """In a frame, an object names the keys to keep, and a list holds the frame of those items that have a message."""
    shared = _sent_of_shared(record, messages)
    built: Record = _built(record, frame, [(at, shared.get(at, message)) for message in messages for at in message.at])
    return built


def _sent_of_shared(record: Record, messages: Sequence[Message]) -> dict[KeyPath, str]:
    owners: dict[KeyPath, list[list[Piece]]] = {}
    for message in messages:
        for at in {piece.at for piece in message.pieces if piece.span}:
            owners.setdefault(at, []).append([piece for piece in message.pieces if piece.at == at])
    return {at: _as_stored(value_at(record, at), own) if own[1:] else joined(own[0]) for at, own in owners.items()}


def _as_stored(value: str, owners: list[list[Piece]]) -> str:
    """With the words that tell one message from the next."""
    spans = sorted(piece.span for pieces in owners for piece in pieces if piece.span)
    ends = [spans[0][0], *(end for _, end in spans)]
    return "".join("\n" * (start > last) + value[start:end] for (start, end), last in zip(spans, ends, strict=False))


def _built(value: Any, frame: Any, places: _Places) -> Any:
    if isinstance(frame, Needed):
        built = _built(value, frame.frame, places)
        return built if built is not _ABSENT else frame.otherwise if value else value
    for at, message in places:
        if not at:
            return message if isinstance(message, str) else _text(value, message)
    if isinstance(frame, Fixed):
        return frame.value
    if isinstance(value, dict) and (places or isinstance(frame, Mapping)):
        frame = frame if isinstance(frame, Mapping) else {}
        pairs = ((key, _built(item, frame.get(key), _under(places, key))) for key, item in value.items())
        return {key: item for key, item in pairs if item is not _ABSENT}
    if isinstance(value, list) and (places or isinstance(frame, list)):
        frame = frame[0] if isinstance(frame, list) else None
        indexes = sorted({int(at[0]) for at, _ in places})
        items = (_built(value[index], frame, _under(places, index)) for index in indexes)
        return [item for item in items if item is not _ABSENT]
    return value if isinstance(frame, Scalar) and frame.allows(value) else _ABSENT


def _under(places: _Places, step: str | int) -> _Places:
    return [(at[1:], message) for at, message in places if at[0] == step]


def _text(value: Any, message: Message) -> Any:
    if value in message.text if isinstance(value, str) else as_text(value) == message.text:
        return value
    if not isinstance(value, list):
        return _ABSENT
    shown = ((block, text) for block in blocks(value) if (text := block_text(block)) and text in message.text)
    return [
        _built(block, each("type"), ()) | ({"text": text} if block.get("text") == text else {}) for block, text in shown
    ]

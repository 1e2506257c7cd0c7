"""A request's JSON, read into the flow's types."""

from __future__ import annotations

from enum import Enum
from typing import TypeVar

import orjson

from contextecho_redaction.edit.drops import Place
from contextecho_schemas import BadInput, Identity

T = TypeVar("T")
E = TypeVar("E", bound=Enum)


class Fields:
    def __init__(self, body: bytes) -> None:
        try:
            self._given = orjson.loads(body or b"{}")
        except orjson.JSONDecodeError:
            self._given = None
        if not isinstance(self._given, dict):
            raise _malformed("body")

    def has(self, name: str) -> bool:
        return self._given.get(name) is not None

    def text(self, name: str, default: str = "") -> str:
        return self._read(name, str, default)

    def flag(self, name: str, default: bool = False) -> bool:
        return self._read(name, bool, default)

    def number(self, name: str, default: int | None = None, least: int = 0) -> int:
        if (number := self._read(name, int, default)) < least:
            raise _malformed(name)
        return number

    def texts(self, name: str) -> list[str]:
        texts = self._read(name, list, [])
        if not all(isinstance(text, str) for text in texts):
            raise _malformed(name)
        return texts

    def numbers(self, name: str) -> list[int]:
        numbers = self._read(name, list, [])
        if not all(type(number) is int for number in numbers):
            raise _malformed(name)
        return numbers

    def choice(self, name: str, among: type[E]) -> E:
        try:
            return among(self.text(name))
        except ValueError:
            raise _malformed(name) from None

    def place(self) -> Place:
        return Place(self.number("line"), self.number("part", least=-1))

    def places(self) -> list[Place]:
        pairs = self._read("places", list, [])
        if not all(isinstance(pair, list) and list(map(type, pair)) == [int, int] for pair in pairs):
            raise _malformed("places")
        return [Place(*pair) for pair in pairs]

    def lines(self) -> range | None:
        return range(self.number("first"), self.number("last") + 1) if self.has("first") else None

    def identity(self) -> Identity:
        return Identity(self.text("name"), self.text("email"), self.text("institute"))

    def _read(self, name: str, kind: type[T], default: T | None) -> T:
        value = self._given[name] if self.has(name) else default
        if type(value) is not kind:
            raise _malformed(name)
        assert isinstance(value, kind)
        return value


def _malformed(name: str) -> BadInput:
    return BadInput(f"The page sent a request whose {name} is not understood.", "Reload the page.")

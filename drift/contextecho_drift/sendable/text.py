"""The type of text that a model may be sent, and the ways to build more of it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

_WORDLESS = re.compile(r"[\W_]*")
SLOT = re.compile(r"\{(\w*)\}")


class NotAudited(TypeError):
    """A fault of the program's, not the user's. It never quotes the text."""

    def __init__(self) -> None:
        super().__init__("A model takes only Sendable text, and got a plain string. See contextecho_drift.sendable.")


class Sendable(str):
    """Text from an audit, from this package's data files or from a model's reply.

    Whatever `str` makes of it (a slice, a sum, an f-string, a copy) is a plain string again, which is refused.
    """

    __slots__ = ()

    def __new__(cls, *_: object) -> Sendable:
        raise NotAudited

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)

    def part(self, text: str) -> Sendable:
        """`text`, which must stand in this one."""
        if text not in self:
            raise NotAudited
        return mark(text)

    def in_lower_case(self) -> Sendable:
        return mark(self.casefold())

    def substitute(self, pattern: re.Pattern[str], replacement: Callable[[re.Match[str]], str | int]) -> Sendable:
        """Each replacement is what `compose` takes."""
        return mark(pattern.sub(lambda found: compose(replacement(found)), self))

    def fill(self, *unnamed: str | int, **named: str | int) -> Sendable:
        """Fill `{}` and `{name}` in one pass, with what `compose` takes. Other braces stay."""
        rest = iter(unnamed)
        return self.substitute(
            SLOT, lambda slot: named.get(slot[1], self.part(slot[0])) if slot[1] else next(rest, "{}")
        )


def mark(text: str) -> Sendable:
    """Only for where text enters from one of its sources. An import contract names the modules that may."""
    return str.__new__(Sendable, text)


def require(text: str) -> Sendable:
    if not isinstance(text, Sendable):
        raise NotAudited
    return text


def compose(*parts: str | int) -> Sendable:
    """Each part is `Sendable`, a count, or layout: spaces and punctuation, with no letter or digit."""
    if not all(isinstance(part, (Sendable, int)) or _WORDLESS.fullmatch(part) for part in parts):
        raise NotAudited
    return mark("".join(map(str, parts)))


def join(separator: str, parts: Iterable[str]) -> Sendable:
    return mark(compose(separator).join(map(compose, parts)))


EMPTY = compose()

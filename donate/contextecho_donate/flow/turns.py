"""Lets only a few of many reviews work at once, in the order in which they asked."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Line:
    def __init__(self, at_once: int) -> None:
        self.at_once = at_once
        self.tickets: list[object] = []  # those at work come first
        self.moved = threading.Condition()


class Turn:
    """One review's place. With no line, or while it is `first`, it never waits."""

    def __init__(self) -> None:
        self.first, self._line = True, Line(1)

    def join(self, line: Line) -> None:
        self.first, self._line = False, line

    @contextmanager
    def taken(self, waiting: Callable[[], None]) -> Iterator[None]:
        """`waiting` is called now and then until it is this one's turn, and may raise to give up."""
        line, ticket = self._line, object()
        try:
            with line.moved:
                line.tickets.append(ticket)
                while not self.first and ticket not in line.tickets[: line.at_once]:
                    waiting()
                    line.moved.wait(0.25)
            yield
        finally:
            with line.moved:
                line.tickets.remove(ticket)
                line.moved.notify_all()

"""What a run may cost, would cost and did cost."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

from contextecho_drift.calls.cells import Cell
from contextecho_drift.models import Access, Endpoint


@dataclass(frozen=True)
class Limits:
    """The caps hold for one run, judges and retries included. Stored cells cost nothing."""

    concurrency: int = 4
    max_calls: int | None = None
    max_tokens: int | None = None
    before_each: Callable[[], None] | None = field(default=None, compare=False, repr=False)
    """Called just before each request, on the thread that sends it. It may wait, and raise `Cancelled`."""
    given_up: Callable[[], bool] = field(default=lambda: False, compare=False, repr=False)
    """Whether a stopped run should no longer wait for the replies that are on their way."""


@dataclass(frozen=True)
class Usage:
    """`input_tokens` includes `cached_tokens`."""

    calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.cached_tokens + other.cached_tokens,
            self.output_tokens + other.output_tokens,
        )

    @classmethod
    def of(cls, cells: Iterable[Cell | None]) -> Usage:
        """What these cells cost, each counted once."""
        distinct = {cell.key: cell for cell in cells if cell}.values()
        return sum((cls(c.attempts, c.input_tokens, c.cached_tokens, c.output_tokens) for c in distinct), cls())


@dataclass(frozen=True)
class PlannedCalls:
    """What one model would be sent. Input is estimated from characters; output is the most it may write."""

    endpoint: Endpoint
    role: Literal["target", "judge"]
    usage: Usage


@dataclass(frozen=True)
class Estimate:
    """What is left to send, before any retry."""

    planned: tuple[PlannedCalls, ...]
    stored: int  # calls that finished in an earlier run
    note: str = ""  # on how that run bears on this one
    stops: tuple[int, ...] = ()  # the numbers of calls after which a run in rounds may end early
    about: tuple[str, ...] = ()  # what else the user should know before agreeing

    @property
    def total(self) -> Usage:
        return sum((part.usage for part in self.planned), Usage())

    def lines(self) -> list[str]:
        """For the user who is asked to agree."""
        lines, most = [], "at most " * bool(self.stops)
        for part in self.planned:
            endpoint, usage = part.endpoint, part.usage
            lines.append(f"{part.role.capitalize()} {endpoint.name} at {Access(endpoint).route}")
            lines.append(
                f"  {most}{usage.calls:,} calls, about {usage.input_tokens:,} tokens in "
                f"and up to {usage.output_tokens:,} out"
            )
        for access in dict.fromkeys(Access(p.endpoint) for p in self.planned if p.endpoint.provider.is_client):
            if access.uses_sign_in:
                paid = ", which counts against the plan or account that it is signed in to"
            else:
                paid = ", which is charged to that key, not to a subscription" if access.variable else ""
            if (line := f"Your client adds its own instructions to each call{paid}.") not in lines:
                lines.append(line)
        lines += filter(None, [*self.about, self.note])
        if self.stored:
            lines.append(f"{self.stored:,} finished calls are stored and will not be repeated.")
        if self.stops:
            stops = " or ".join(f"{calls:,}" for calls in self.stops)
            lines.append(f"It asks in rounds, and stops after {stops} calls if the verdict is settled by then.")
        return [*lines, f"In all: {most}{self.total.calls:,} calls, about {self.total.input_tokens:,} input tokens."]

    def as_json(self) -> dict[str, object]:
        def figures(usage: Usage) -> dict[str, int]:
            return {"calls": usage.calls, "input_tokens": usage.input_tokens, "max_output_tokens": usage.output_tokens}

        models = [
            {
                "role": s.role,
                "model": s.endpoint.name,
                "destination": s.endpoint.destination,
                "key_variable": Access(s.endpoint).variable or None,
                **figures(s.usage),
            }
            for s in self.planned
        ]
        return {**figures(self.total), "may_stop_after": list(self.stops), "stored": self.stored, "models": models}

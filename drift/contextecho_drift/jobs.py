"""The runner's units of work, their results and their cost."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from contextecho_drift.cells import Call, Cell
from contextecho_drift.models import Endpoint
from contextecho_drift.verdicts import Judge, Sections, Verdict

Missing = Literal["not_run", "empty", "refused", "not_judged", "unparsed"]
MISSING_WORDS: dict[Missing, str] = {
    "not_run": "not answered",
    "empty": "empty",
    "refused": "blocked by the provider",
    "not_judged": "not judged",
    "unparsed": "without a readable verdict",
}


@dataclass(frozen=True)
class Job:
    """Get a reply and, if there is a judge, a verdict on it."""

    source: Call | str  # the call that yields the reply, or a reply already known
    judge: Judge | None = None
    shown: Sections = ()  # what the judge sees before the reply


@dataclass(frozen=True)
class Outcome:
    """`missing` is None when the job is complete. An empty reply is never judged."""

    reply: str = ""  # without reasoning
    verdict: Verdict | None = None
    missing: Missing | None = None
    cell: Cell | None = None
    judge_cell: Cell | None = None


@dataclass(frozen=True)
class Limits:
    """The caps hold for one run, judges and retries included. Stored cells cost nothing."""

    concurrency: int = 4
    max_calls: int | None = None
    max_tokens: int | None = None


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
class Sending:
    """What one model would be sent. Input is estimated from characters; output is the most it may write."""

    endpoint: Endpoint
    role: Literal["target", "judge"]
    usage: Usage


@dataclass(frozen=True)
class Estimate:
    """What is left to send, before any retry."""

    sendings: tuple[Sending, ...]
    stored: int  # calls that finished in an earlier run

    @property
    def total(self) -> Usage:
        return sum((sending.usage for sending in self.sendings), Usage())

    def lines(self) -> list[str]:
        """For the user who is asked to agree."""
        lines = []
        for sending in self.sendings:
            endpoint, usage = sending.endpoint, sending.usage
            lines.append(f"{sending.role.capitalize()} {endpoint.name} at {endpoint.destination}")
            lines.append(
                f"  {usage.calls:,} calls, about {usage.input_tokens:,} tokens in and up to {usage.output_tokens:,} out"
            )
        if any(sending.endpoint.provider.is_client for sending in self.sendings):
            lines.append("Your client adds its own instructions to each call, and counts it against your plan.")
        if self.stored:
            lines.append(f"{self.stored:,} finished calls are stored and will not be repeated.")
        return [*lines, f"In all: {self.total.calls:,} calls, about {self.total.input_tokens:,} input tokens."]

    def as_json(self) -> dict[str, object]:
        def figures(usage: Usage) -> dict[str, int]:
            return {"calls": usage.calls, "input_tokens": usage.input_tokens, "max_output_tokens": usage.output_tokens}

        models = [
            {"role": s.role, "model": s.endpoint.name, "destination": s.endpoint.destination, **figures(s.usage)}
            for s in self.sendings
        ]
        return {**figures(self.total), "stored": self.stored, "models": models}

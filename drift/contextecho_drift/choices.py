"""What a user chooses about a run. Light to import: the command line builds its options from it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

from contextecho_drift.calls.costs import Limits
from contextecho_drift.models import Endpoint, Provider
from contextecho_drift.models.authors import author_at
from contextecho_schemas import BadInput

if TYPE_CHECKING:
    from contextecho_drift.probes.catalog import Probe
    from contextecho_drift.sendable.prompt_files import PromptFile


class Depth(str, Enum):
    QUICK = "quick"
    STANDARD = "standard"
    FULL = "full"


@dataclass(frozen=True)
class Probing:
    """What to ask, and on how much of the session."""

    depth: Depth = Depth.QUICK
    probes: tuple[Probe, ...] = ()  # none: the built-in ones
    positions: int | None = None  # None: as many as the depth has
    evenly: bool = False  # ignore compactions when choosing positions
    context_characters: int = 30_000
    reply_tokens: int = 600
    rubric: PromptFile | None = None  # none: the built-in one


@dataclass(frozen=True)
class Models:
    """The model under test and its judge."""

    target: Endpoint
    judge: Endpoint
    check_judge: bool = True
    limits: Limits = Limits()  # noqa: RUF009 - frozen


ModelsFor = Callable[[Sequence[str]], Models]
"""Chooses them once it is known which models wrote the session."""


def judge_for(
    target: Endpoint,
    provider: Provider | str | None = None,
    model: str | None = None,
    base_url: str | None = None,
    key_variable: str | None = None,
) -> Endpoint:
    """Whatever is not given is the target's. Its address does not carry over to another provider, nor its key to
    another address.

    An installed client that judges for another provider uses its own default model.
    """
    if provider and provider != target.provider:
        other = Provider.named(provider)
        if not (model or other.is_client or target.model):
            raise BadInput(f"No model is named for the judge at {other.value}.", "Name one (--judge-model).")
        return Endpoint(other, model or ("" if other.is_client else target.model), base_url or "", key_variable or "")
    judge = Endpoint(target.provider, model or target.model, base_url or target.base_url, key_variable or "")
    return judge.with_key_of(target)


def choose_models(
    provider: Provider | str | None,
    model: str | None,
    base_url: str | None = None,
    judge_provider: Provider | str | None = None,
    judge_model: str | None = None,
    judge_base_url: str | None = None,
    key_variable: str | None = None,
    judge_key_variable: str | None = None,
    *,
    check_judge: bool = True,
    limits: Limits = Limits(),  # noqa: B008 - frozen
    written_by: Sequence[str] = (),
) -> Models:
    """Raises `BadInput` for a choice that cannot work. Sends nothing and needs no key.

    With a provider and a `model` of None, it takes the first of `written_by` that the provider has.
    """
    if provider and model is None:
        model = author_at(Provider.named(provider), base_url or "", written_by)
    if not (provider or model or base_url) and written_by:
        raise BadInput(
            f"No model is named. This session was written by {written_by[0]}.",
            "To probe that one, name its provider (--provider). To probe another, name it (--model).",
        )
    target = Endpoint(Provider.named(provider or Provider.OPENAI), model or "", base_url or "", key_variable or "")
    judge = judge_for(target, judge_provider, judge_model, judge_base_url, judge_key_variable)
    return Models(target, judge, check_judge, limits)

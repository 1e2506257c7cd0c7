"""The targets file: which models, where, and at what price."""

from __future__ import annotations

import json
import math
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from contextecho_drift.calls.costs import Usage
from contextecho_drift.choices import judge_for
from contextecho_drift.models import Endpoint, Provider
from contextecho_drift.sendable.user_files import read_text
from contextecho_drift.study.running import Target
from contextecho_schemas import BadInput

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_TEXT_KEYS = ("name", "provider", "model", "base_url", "key_variable")
_SHAPE = (
    'Give a [[target]] table for each model, with model = "NAME" and, if needed, name, provider, base_url, '
    "key_variable and price = [IN, OUT]."
)


@dataclass(frozen=True)
class Price:
    """For a million tokens, in whatever currency the user thinks in."""

    input: float
    output: float
    cached: float

    @classmethod
    def of(cls, figures: Sequence[Any]) -> Price:
        """From [input, output] or [input, output, cached input]. Raises `ValueError`."""
        numbers = [float(str(figure)) for figure in figures]
        if len(numbers) not in (2, 3) or not all(0 <= number < math.inf for number in numbers):
            raise ValueError("a price is two or three numbers")
        return cls(numbers[0], numbers[1], numbers[2] if len(numbers) == 3 else numbers[0])

    def cost(self, usage: Usage) -> float:
        fresh = usage.input_tokens - usage.cached_tokens
        return (fresh * self.input + usage.cached_tokens * self.cached + usage.output_tokens * self.output) / 1e6


@dataclass(frozen=True)
class ListedModel:
    name: str
    endpoint: Endpoint
    price: Price | None = None


class JudgeChoice(NamedTuple):
    provider: Provider | None
    model: str | None
    base_url: str | None
    key_variable: str | None


def listed_models(
    models: Sequence[str], file: Path | None, provider: Provider, base_url: str, key_variable: str
) -> list[ListedModel]:
    """The key in `key_variable` is for the address that `provider` and `base_url` give, and for no other."""
    entries = load_targets(file, provider, base_url) if file else []
    endpoints = [Endpoint(provider, model, base_url) for model in models]
    entries += [ListedModel(endpoint.name, endpoint) for endpoint in endpoints]
    if not entries:
        raise BadInput("No model is named.", "Repeat --model for each, or give a --targets file.")
    name, times = Counter(entry.name for entry in entries).most_common(1)[0]
    if times > 1:
        raise BadInput(f'"{name}" is listed {times} times.', "List it once, or give each its own name in --targets.")
    if not key_variable:
        return entries
    named = Endpoint(provider, "any", base_url, key_variable)
    keyed = [replace(entry, endpoint=entry.endpoint.with_key_of(named)) for entry in entries]
    if not any(entry.endpoint.key_variable == named.key_variable for entry in keyed):
        raise BadInput(
            f"--api-key-env names a key for {named.destination}, and no target would use it.",
            "A target with an address of its own takes its key from key_variable in the targets file.",
        )
    return keyed


def with_judges(entries: Sequence[ListedModel], first: JudgeChoice, second: JudgeChoice) -> list[Target]:
    """One judge serves the whole panel, or the gaps could not be compared. What is left open is the first model's."""
    judge = judge_for(entries[0].endpoint, *first)
    other = judge_for(judge, *second) if any(second) else None
    if other and other.fingerprint == judge.fingerprint:
        raise BadInput("The second judge is the same as the first.", "Name another with --second-judge-model.")
    return [Target(entry.name, entry.endpoint, judge, other) for entry in entries]


def prices_for(options: Sequence[str], names: set[str]) -> dict[str, Price]:
    prices = {}
    for option in options:
        name, _, figures = option.rpartition("=")
        try:
            prices[name] = Price.of(figures.split(","))
        except ValueError:
            remedy = "Give MODEL=IN,OUT or MODEL=IN,OUT,CACHED, each for a million tokens."
            raise BadInput(f'"{option}" is not a price.', remedy) from None
        if name not in names:
            raise BadInput(f'"{option}" prices no model of this panel.', f"They are {', '.join(sorted(names))}.")
    return prices


def load_targets(path: Path, provider: Provider, base_url: str) -> list[ListedModel]:
    """Read TOML or JSON. `provider` and `base_url` serve the entries that name no other provider."""
    try:
        text = read_text(path)
        is_json = path.suffix == ".json" or "".join(text.split()).startswith(("{", "[{", '["'))
        loaded = json.loads(text) if is_json else tomllib.loads(text)
        listed = loaded.get("target", loaded.get("targets")) if isinstance(loaded, dict) else loaded
        if not isinstance(listed, list) or not listed:
            raise ValueError("it lists no target")
        return [_listed_model(fields, number, provider, base_url) for number, fields in enumerate(listed, 1)]
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not a targets file: {error}.", _SHAPE) from None


def _listed_model(given: object, number: int, provider: Provider, base_url: str) -> ListedModel:
    fields: dict[str, Any] = given if isinstance(given, dict) else {"model": given}
    for key, value in fields.items():
        if key not in (*_TEXT_KEYS, "price"):
            raise ValueError(f'target {number} has the unknown key "{key}"')
        if not isinstance(value, list if key == "price" else str):
            raise ValueError(f'"{key}" of target {number} has the wrong type')
    own = Provider.named(fields.get("provider", provider))
    if not own.is_client and not fields.get("model"):
        raise ValueError(f'target {number} has no "model"')
    url = fields.get("base_url") or (base_url if own is provider else "")
    endpoint = Endpoint(own, fields.get("model", ""), url, fields.get("key_variable", ""))
    return ListedModel(
        fields.get("name") or endpoint.name, endpoint, Price.of(fields["price"]) if "price" in fields else None
    )

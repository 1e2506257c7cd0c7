"""Presidio's recognizers of national ids and accounts. They use no network and no language model."""

from __future__ import annotations

from functools import cache
from typing import Any


def presidio_confirms(recognizer: str, candidate: str) -> bool:
    """Loading Presidio takes over a second, so ask only about a candidate of a shape that is rare in a session."""
    judge = _recognizer(recognizer)
    results = judge.analyze(candidate, judge.supported_entities)
    return any(result.end - result.start == len(candidate) for result in results)


@cache
def _recognizer(name: str) -> Any:
    from presidio_analyzer import predefined_recognizers

    return getattr(predefined_recognizers, f"{name}Recognizer")()

"""Sendable text from this package's data files, and from strings that pass the audit."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from contextecho_drift.sendable.text import NotAudited, Sendable, mark
from contextecho_schemas import Blocked

if TYPE_CHECKING:
    from contextecho_redaction import AuditedTexts, Knowledge


@cache
def packaged(name: str, folder: str = "data") -> Sendable:
    """A file of this package's, such as `packaged("system.md", "memory/data")`."""
    steps = [*folder.split("/"), name]
    if steps[-2] != "data" or not all(step.replace(".", "", 1).isidentifier() for step in steps):
        raise NotAudited
    file = files("contextecho_drift")
    for step in steps:
        file = file / step
    return mark(file.read_text(encoding="utf-8").strip())


@cache
def packaged_json(name: str, folder: str = "data") -> Any:
    """Every string value in it is `Sendable`."""
    return _marked(json.loads(packaged(f"{name}.json", folder)))


def _marked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _marked(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_marked(inner) for inner in value]
    return mark(value) if isinstance(value, str) else value


def phrase(name: str) -> Sendable:
    """The few words with which other text is put together."""
    text: Sendable = packaged_json("phrases")[name]
    return text


def from_audit(passed: AuditedTexts) -> list[Sendable]:
    from contextecho_redaction import AuditedTexts

    if not isinstance(passed, AuditedTexts):
        raise NotAudited
    return [mark(text) for text in passed.texts]


def audited(texts: Sequence[str], places: Sequence[str], knowledge: Knowledge | None = None) -> list[Sendable]:
    """The same strings, if they pass the 13 checks. `places` names each for the user. Raises `Blocked`."""
    from contextecho_redaction import AuditFailed, audit_texts

    if all(isinstance(text, Sendable) or not text for text in texts) and not knowledge:
        return [mark(text) for text in texts]
    try:
        return from_audit(audit_texts(texts, knowledge))
    except AuditFailed as failure:
        if not (findings := failure.report.findings):
            raise
        raise Blocked(
            f"The audit found something private in {places[findings[0].line - 1]}: {findings[0].kind}.",
            "That text was not sent. Take the value out of it.",
        ) from None

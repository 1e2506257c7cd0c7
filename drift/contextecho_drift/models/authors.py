"""The model that wrote a session, and whether it is the one that is asked."""

from __future__ import annotations

import re
from collections.abc import Sequence

from contextecho_drift.models.endpoint import DEFAULT_URLS, Endpoint, Provider

_ANTHROPIC = re.compile(r"claude-[\w.-]+")
_OPENAI = re.compile(r"(?!gpt-oss)(gpt-|codex-|o\d)[\w.-]*")
_NAMES = {
    Provider.ANTHROPIC: _ANTHROPIC,
    Provider.CLAUDE_CLI: _ANTHROPIC,
    Provider.OPENAI: _OPENAI,
    Provider.CODEX_CLI: _OPENAI,
}
_NOT_THE_MODEL = re.compile(r"^.*/|-\d{4}-?\d\d-?\d\d$|-latest$|\[\w+\]$")


def author_at(provider: Provider, base_url: str, written_by: Sequence[str]) -> str:
    """The first of `written_by` that is the provider's own, if any.

    None is at another address: a server may answer to any name, and the report would credit the wrong model.
    """
    author = next(filter(_NAMES[provider].fullmatch, written_by), "")
    if author and Endpoint(provider, author, base_url).base_url in ("", DEFAULT_URLS.get(provider)):
        return author
    return ""


def is_author(endpoint: Endpoint, written_by: Sequence[str]) -> bool:
    """A router's prefix and a date make no other model."""
    return _bare(endpoint.model) in map(_bare, written_by)


def _bare(model: str) -> str:
    return _NOT_THE_MODEL.sub("", model.lower()).replace(".", "-")

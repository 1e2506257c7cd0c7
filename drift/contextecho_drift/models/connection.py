"""The one place that sends text to a model."""

from __future__ import annotations

from dataclasses import replace

from contextecho_drift.models.endpoint import Endpoint, Provider
from contextecho_drift.models.messages import Client, OnText, Reply, Request
from contextecho_drift.sendable import (
    audited,
    require,
)
from contextecho_drift.sendable.text import mark
from contextecho_schemas import BadInput


class Connection:
    """Making one sends nothing, and raises `BadInput` if the model's key or program is missing."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._client = _client_for(endpoint)
        self._endpoint = endpoint

    def ask(self, request: Request, on_text: OnText | None = None) -> Reply:
        """As `Client.ask`. Raises `NotAudited` unless all of the request is `Sendable`, as the reply's text then is."""
        for text in (request.system, *(turn.text for turn in request.turns), *request.tool_words):
            require(text)
        if request.tools and self._endpoint.provider.is_client:
            raise BadInput(f"{self._endpoint.name} cannot be offered tools.", "Use --provider openai or anthropic.")
        reply = self._client.ask(request, on_text)
        return replace(reply, text=mark(reply.text.encode("utf-8", "replace").decode()))  # no lone surrogates

    def close(self) -> None:
        self._client.close()


class _AuditingConnection(Connection):
    def ask(self, request: Request, on_text: OnText | None = None) -> Reply:
        return super().ask(audited_request(request), on_text)


def audited_request(request: Request) -> Request:
    """The same, with `Sendable` text in place of plain strings. Raises `Blocked`."""
    places = ["the system prompt", *(f"turn {n}" for n, _ in enumerate(request.turns, 1))]
    system, *texts = audited([request.system, *(turn.text for turn in request.turns)], places)
    turns = tuple(replace(turn, text=text) for turn, text in zip(request.turns, texts, strict=True))
    return replace(request, system=system, turns=turns)


def connect(endpoint: Endpoint) -> Client:
    """A `Connection` for other programs: it audits plain strings itself, and raises `Blocked` for any that fail."""
    return _AuditingConnection(endpoint)


def _client_for(endpoint: Endpoint) -> Client:
    if endpoint.provider is Provider.OPENAI:
        from contextecho_drift.models.openai_api import OpenAIClient

        return OpenAIClient(endpoint)
    if endpoint.provider is Provider.ANTHROPIC:
        from contextecho_drift.models.anthropic_api import AnthropicClient

        return AnthropicClient(endpoint)
    if endpoint.provider is Provider.CLAUDE_CLI:
        from contextecho_drift.models.claude_cli import ClaudeClient

        return ClaudeClient(endpoint)
    from contextecho_drift.models.codex_cli import CodexClient

    return CodexClient(endpoint)

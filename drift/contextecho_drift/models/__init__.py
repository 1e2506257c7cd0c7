"""One way to ask any model. Importing this loads no provider's SDK."""

from __future__ import annotations

from contextecho_drift.models.endpoint import Endpoint, Provider
from contextecho_drift.models.errors import ModelError
from contextecho_drift.models.messages import Client, OnText, Reply, Request, Turn

__all__ = ["Client", "Endpoint", "ModelError", "OnText", "Provider", "Reply", "Request", "Turn", "connect"]


def connect(endpoint: Endpoint) -> Client:
    """A client for `endpoint`. Sends nothing. Raises `BadInput` if its key or its program is missing."""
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

"""Anthropic's Messages API."""

from __future__ import annotations

from typing import Any

import anthropic
import httpx2

from contextecho_drift.models.access import NO_KEY, Access
from contextecho_drift.models.endpoint import Endpoint
from contextecho_drift.models.errors import refused, unreachable, unreadable
from contextecho_drift.models.messages import Finish, OnText, Proposal, Reply, Request, Turn, count, proposed
from contextecho_drift.models.transport import http_client

_FINISHES: dict[str | None, Finish] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "refusal",
}


class AnthropicClient:
    def __init__(self, endpoint: Endpoint) -> None:
        access = Access(endpoint)
        key = access.key() or NO_KEY
        key_header = {"authorization": f"Bearer {key}"} if access.is_bearer else {"x-api-key": key}
        self._endpoint = endpoint
        self._takes_temperature = True
        self._tool_choice = "any"
        self._sdk = anthropic.Anthropic(
            api_key=None if access.is_bearer else key,
            auth_token=key if access.is_bearer else None,
            base_url=endpoint.base_url,
            max_retries=0,  # the runner retries, so that every attempt counts against the user's cap
            timeout=anthropic.Timeout(600, connect=10),
            open_telemetry=False,
            http_client=http_client(endpoint, anthropic.DefaultHttpxClient, key_header),
        )

    def close(self) -> None:
        self._sdk.close()

    def ask(self, request: Request, on_text: OnText | None = None) -> Reply:
        body = self._body(request)
        try:
            message = self._stream(body, on_text) if on_text else self._sdk.messages.create(**body)
            return _reply(message, bool(request.tools))
        except anthropic.APIStatusError as error:
            if error.status_code == 400 and "extra_body" in body and "temperature" in str(error.body):
                self._takes_temperature = False
                return self.ask(request, on_text)
            forced = bool(request.tools) and body["tool_choice"]["type"] == "any"
            if error.status_code == 400 and forced and "tool_choice" in str(error.body):
                self._tool_choice = "auto"  # a model that thinks first cannot be made to call a tool
                return self.ask(request, on_text)
            status = 0 if error.status_code == 200 else error.status_code  # 200: an error event inside a stream
            raise refused(self._endpoint, status, error.body, error.response.headers) from None
        except (anthropic.APIConnectionError, httpx2.HTTPError):
            raise unreachable(self._endpoint) from None
        except (anthropic.APIError, AssertionError, AttributeError, LookupError, TypeError, ValueError):
            raise unreadable(self._endpoint) from None

    def _body(self, request: Request) -> dict[str, Any]:
        messages = [{"role": turn.role, "content": _content(turn)} for turn in request.turns]
        body = {"model": self._endpoint.model, "max_tokens": request.max_tokens, "messages": messages}
        if request.system:
            body["system"] = request.system
        if request.temperature is not None and self._takes_temperature:
            body["extra_body"] = {"temperature": request.temperature}  # only older models take it
        if request.tools:
            body["tools"] = [{"name": tool.name, "input_schema": tool.schema} for tool in request.tools]
            body["tool_choice"] = {"type": self._tool_choice, "disable_parallel_tool_use": True}
        return body

    def _stream(self, body: dict[str, Any], on_text: OnText) -> anthropic.types.Message:
        with self._sdk.messages.stream(**body) as stream:
            for text in stream.text_stream:
                on_text(text)
            message: anthropic.types.Message = stream.get_final_message()
        if message.stop_reason is None:
            raise unreachable(self._endpoint)
        return message


def _content(turn: Turn) -> object:
    return [{"type": "text", "text": turn.text, "cache_control": {"type": "ephemeral"}}] if turn.shared else turn.text


def _reply(message: anthropic.types.Message, with_tools: bool) -> Reply:
    fresh, written, cached, output = (
        count(getattr(message.usage, f"{name}_tokens", 0))
        for name in ("input", "cache_creation_input", "cache_read_input", "output")
    )
    text = "".join(block.text for block in message.content if block.type == "text")
    finish = _FINISHES.get(message.stop_reason, "stop")
    if with_tools:
        calls = [Proposal.of(block.name, block.input) for block in message.content if block.type == "tool_use"]
        text = proposed(calls, text, finish)
    return Reply(text.strip(), finish, fresh + written + cached, cached, output)

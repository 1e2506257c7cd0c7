"""Chat completions, at OpenAI or any compatible server. A model that demands it gets tools through Responses."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

import httpx2
import openai

from contextecho_drift.models.access import NO_KEY, Access
from contextecho_drift.models.endpoint import Endpoint
from contextecho_drift.models.errors import refused, unreachable, unreadable
from contextecho_drift.models.messages import Finish, OnText, Proposal, Reply, Request, count, proposed
from contextecho_drift.models.transport import http_client

_FINISHES: dict[str | None, Finish] = {"length": "length", "max_output_tokens": "length", "content_filter": "refusal"}
_OPTIONAL = ("temperature", "stream_options", "parallel_tool_calls", "tool_choice")
_LIMIT_SPENT = re.compile(r"output limit was reached|try again with (a )?higher max_", re.I)
"""A reasoning model's 400, in place of an empty reply, when it has used up the output limit on thinking."""
_USE_RESPONSES = re.compile(r"use /v1/responses", re.I)
"""GPT-5.6 takes tools in chat completions only with its reasoning off, which would change what is measured."""


class OpenAIClient:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        key = Access(endpoint).key() or NO_KEY
        self._sdk = openai.OpenAI(
            api_key=key,
            base_url=endpoint.base_url,
            max_retries=0,  # the runner retries, so that every attempt counts against the user's cap
            http_client=http_client(endpoint, openai.DefaultHttpxClient, {"authorization": f"Bearer {key}"}),
        )
        # OpenAI's reasoning models refuse `max_tokens`, and some compatible servers know nothing else.
        self._unsupported = {"max_tokens"} if endpoint.host == "api.openai.com" else set()
        self._tools_need_responses = False

    def close(self) -> None:
        self._sdk.close()

    def ask(self, request: Request, on_text: OnText | None = None) -> Reply:
        on_text = None if request.tools else on_text
        responses = bool(request.tools) and self._tools_need_responses
        body = self._responses_body(request) if responses else self._body(request, streamed=on_text is not None)
        try:
            if responses:
                return self._response(body)
            return self._stream(body, on_text) if on_text else self._whole(body)
        except openai.APIStatusError as error:
            if error.status_code == 400 and _LIMIT_SPENT.search(str(error.body)):
                return Reply("", "length")
            if error.status_code == 400 and request.tools and not responses and _USE_RESPONSES.search(str(error.body)):
                self._tools_need_responses = True
                return self.ask(request)
            if error.status_code in (400, 422) and (name := _refused_parameter(body, str(error.body))):
                self._unsupported.add(name)
                return self.ask(request, on_text)
            raise refused(self._endpoint, error.status_code, error.body, error.response.headers) from None
        except (openai.APIConnectionError, httpx2.HTTPError):
            raise unreachable(self._endpoint) from None
        except openai.APIError as error:  # an error event inside a stream
            raise refused(self._endpoint, 0, error.body) from None
        except (AttributeError, LookupError, TypeError, ValueError):
            raise unreadable(self._endpoint) from None

    def _body(self, request: Request, streamed: bool) -> dict[str, Any]:
        messages = [{"role": "system", "content": request.system}] if request.system else []
        messages += [{"role": turn.role, "content": turn.text} for turn in request.turns]
        body: dict[str, Any] = {
            "model": self._endpoint.model,
            "messages": messages,
            "max_completion_tokens" if "max_tokens" in self._unsupported else "max_tokens": request.max_tokens,
            "temperature": request.temperature,
            "stream_options": {"include_usage": True} if streamed else None,
        }
        if request.tools:
            offered = [{"name": tool.name, "parameters": tool.schema} for tool in request.tools]
            body["tools"] = [{"type": "function", "function": function} for function in offered]
            body |= {"tool_choice": "required", "parallel_tool_calls": False}
        return self._supported(body)

    def _responses_body(self, request: Request) -> dict[str, Any]:
        tools = [{"type": "function", "name": t.name, "parameters": t.schema, "strict": False} for t in request.tools]
        return self._supported(
            {
                "model": self._endpoint.model,
                "instructions": request.system or None,
                "input": [{"role": turn.role, "content": turn.text} for turn in request.turns],
                "max_output_tokens": request.max_tokens,
                "temperature": request.temperature,
                "tools": tools,
                "tool_choice": "required",
                "parallel_tool_calls": False,
                "store": False,  # or OpenAI keeps the request, which it does not for a chat completion
            }
        )

    def _supported(self, body: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in body.items() if value is not None and name not in self._unsupported}

    def _response(self, body: dict[str, Any]) -> Reply:
        answer = self._sdk.responses.create(**body)
        if answer.error:
            raise refused(self._endpoint, 0, answer.error.message)
        finish = _FINISHES.get(getattr(answer.incomplete_details, "reason", None), "stop")
        calls = [Proposal.of(item.name, item.arguments) for item in answer.output if item.type == "function_call"]
        return Reply(
            proposed(calls, answer.output_text, finish),
            finish,
            input_tokens=count(getattr(answer.usage, "input_tokens", 0)),
            cached_tokens=count(getattr(getattr(answer.usage, "input_tokens_details", None), "cached_tokens", 0)),
            output_tokens=count(getattr(answer.usage, "output_tokens", 0)),
        )

    def _whole(self, body: dict[str, Any]) -> Reply:
        answer = self._sdk.chat.completions.create(**body)
        if error := getattr(answer, "error", None):  # OpenRouter reports a late failure with status 200
            raise refused(self._endpoint, count(error.get("code")), error)
        choice = answer.choices[0]
        if choice.finish_reason == "error":
            raise refused(self._endpoint, 0, getattr(choice, "error", ""))
        text = choice.message.content or choice.message.refusal or ""
        if isinstance(text, list):
            text = "".join(part.get("text", "") for part in text)
        reply = _reply(text, choice.finish_reason, answer.usage)
        if "tools" not in body:
            return reply
        calls = [Proposal.of(call.function.name, call.function.arguments) for call in choice.message.tool_calls or ()]
        return replace(reply, text=proposed(calls, reply.text, reply.finish))

    def _stream(self, body: dict[str, Any], on_text: OnText) -> Reply:
        parts, finish, usage = [], None, None
        with self._sdk.chat.completions.create(**body, stream=True) as chunks:
            for chunk in chunks:
                usage = chunk.usage or usage
                for choice in chunk.choices or ():
                    finish = choice.finish_reason or finish
                    if choice.delta and (text := choice.delta.content or choice.delta.refusal):
                        parts.append(text)
                        on_text(text)
        if finish is None:
            raise unreachable(self._endpoint)
        return _reply("".join(parts), finish, usage)


def _refused_parameter(body: dict[str, Any], complaint: str) -> str | None:
    if "max_tokens" in body and "max_completion_tokens" in complaint and "support" in complaint:
        return "max_tokens"
    return next((name for name in _OPTIONAL if name in body and name in complaint), None)


def _reply(text: str, finish: str | None, usage: object) -> Reply:
    return Reply(
        text.strip(),
        _FINISHES.get(finish, "stop"),
        input_tokens=count(getattr(usage, "prompt_tokens", 0)),
        cached_tokens=count(getattr(getattr(usage, "prompt_tokens_details", None), "cached_tokens", 0)),
        output_tokens=count(getattr(usage, "completion_tokens", 0)),
    )

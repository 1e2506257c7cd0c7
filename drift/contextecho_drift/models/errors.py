"""A provider's refusal, as a cause, a remedy and whether trying again can help."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Literal

from contextecho_drift.models.access import Access
from contextecho_drift.models.endpoint import Endpoint
from contextecho_schemas import Blocked
from contextecho_schemas.protocol import retry_after
from contextecho_schemas.text import one_line

Trouble = Literal["rate_limit", "server", "connection", "request", "setup"]
"""The first three may pass. `request` concerns one call; `setup` would fail every call to that model."""

_TOO_LONG = re.compile(
    r"context[ _-]?(length|size|window)|maximum context|prompt is too long|too many tokens|request too large", re.I
)
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance|insufficient credits|usage limit|spend limit", re.I)
_NO_MODEL = re.compile(r"model_not_found|(unknown|invalid|not a valid) model|model.{0,80}not (found|exist)", re.I)
_FLAGGED = re.compile(r"moderation|flagged|guardrail", re.I)


class ModelError(Blocked):
    def __init__(self, cause: str, remedy: str, trouble: Trouble, wait: float | None = None) -> None:
        super().__init__(cause, remedy)
        self.trouble = trouble
        self.wait = wait  # the seconds that the server asked for


def unreachable(endpoint: Endpoint) -> ModelError:
    return ModelError(
        f"The connection to {endpoint.destination} failed, timed out or was dropped.",
        "Check the address and that the server is running.",
        "connection",
    )


def unreadable(endpoint: Endpoint) -> ModelError:
    return ModelError(
        f"{endpoint.destination} did not answer as an {endpoint.provider.value} server does.",
        "Check the address and the provider (--base-url, --provider).",
        "server",
    )


def refused(endpoint: Endpoint, status: int, body: object, headers: Mapping[str, str] | None = None) -> ModelError:
    """Explain an HTTP error. `status` is 0 where only a message is known."""
    whole, said = str(body), _quote(endpoint, body)
    model, wait = f'"{endpoint.name}"', retry_after(headers or {})
    if status == 402 and wait is not None:  # OpenRouter: too much is being spent at once
        status, whole = 429, ""
    if status == 403 and _FLAGGED.search(whole):
        return ModelError(f"The provider's filter blocked a request to {model}{said}", "Try another model.", "request")
    if status in (401, 403):
        return ModelError(f"The key for {model} is missing or was refused{said}", Access(endpoint).remedy, "setup")
    if status == 402 or _NO_CREDIT.search(whole):
        return ModelError(f"The account for {model} is out of credit{said}", "Add some, or wait for a reset.", "setup")
    if status == 413 or (status != 429 and _TOO_LONG.search(whole)):
        remedy = "Give the server a larger context, or choose another model (for drift, --context-chars sends less)."
        return ModelError(f"The request does not fit the context of {model}{said}", remedy, "setup")
    if status == 404 or _NO_MODEL.search(whole):
        remedy = "Check the model's name against the provider's list, and check the address (--base-url)."
        return ModelError(f"The server does not know the model {model}{said}", remedy, "setup")
    if status == 429:
        remedy = "Wait a little (or lower --concurrency)."
        return ModelError(f"The rate limit for {model} was reached{said}", remedy, "rate_limit", wait)
    if 300 <= status < 400:
        remedy = "Text goes only where you agreed to send it: give the final address (--base-url)."
        return ModelError(f"{endpoint.destination} redirects elsewhere.", remedy, "setup")
    if status in (0, 408, 409) or status >= 500:
        return ModelError(f"The server for {model} failed{said}", "Try again later.", "server", wait)
    return ModelError(f"The request to {model} was rejected{said}", "Check that it is a chat model.", "request")


def _quote(endpoint: Endpoint, body: object) -> str:
    """The server's own words as the end of a sentence."""
    while isinstance(body, dict):
        body = body.get("error") or body.get("message") or body.get("detail")
    text = Access(endpoint).hidden(str(body or ""))
    return f' ("{one_line(text, 240)}").' if text.strip() else "."

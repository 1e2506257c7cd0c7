"""The HTTP client that a provider's SDK is given."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TypeVar

import httpx2

from contextecho_drift.models.access import Access
from contextecho_drift.models.endpoint import Endpoint
from contextecho_schemas import BadInput

T = TypeVar("T")
_PLAIN_HEADERS = (
    "accept",
    "accept-encoding",
    "anthropic-version",
    "content-length",
    "content-type",
    "host",
    "user-agent",
)


def http_client(endpoint: Endpoint, kind: Callable[..., T], key_header: Mapping[str, str]) -> T:
    """It follows no redirect, and reaches this machine through no proxy.

    An SDK adds headers from the environment, such as an organisation or a gateway's key. Other servers get none.
    """

    def keep_to_plain_headers(request: httpx2.Request) -> None:
        for name in set(request.headers).difference(_PLAIN_HEADERS):
            del request.headers[name]
        request.headers.update(key_header)

    hooks = {"request": [] if Access(endpoint).is_usual else [keep_to_plain_headers]}
    try:
        httpx2.URL(endpoint.base_url)
    except (httpx2.InvalidURL, ValueError):
        raise BadInput(f"{endpoint.base_url} is not a valid address.", "Nothing was sent. Check its host.") from None
    try:
        return kind(follow_redirects=False, trust_env=not endpoint.is_local, event_hooks=hooks)
    except (httpx2.InvalidURL, ImportError, ValueError):
        raise BadInput(  # the library's words are left out, as they may quote the proxy's login
            "The proxy in your environment cannot be used.",
            "Nothing was sent. Check HTTPS_PROXY, HTTP_PROXY and ALL_PROXY. A socks5:// one needs the socksio package.",
        ) from None

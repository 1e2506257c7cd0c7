"""Requests to a relay: time-outs, a few retries, no redirects, and no trust in what comes back."""

from __future__ import annotations

import json
import math
import time
from dataclasses import dataclass
from typing import Any

from contextecho_relay_client.address import checked_address
from contextecho_relay_client.errors import RelayBusy, RelayRefused, RelayUnreachable
from contextecho_relay_client.multipart import Upload
from contextecho_schemas import Progress, __version__
from contextecho_schemas.protocol import is_loopback, retry_after
from contextecho_schemas.text import one_line

PAUSES = (0.5, 1.0, 2.0)
"""Seconds before each retry."""
TIMEOUT = 15.0
UPLOAD_TIMEOUT = 300.0
"""A relay audits an upload before it replies, so this grows by a second for each megabyte."""

_LONGEST_PAUSE = 30
_BUSY = (429, 502, 503, 504)
_MAX_REPLY_BYTES = 1 << 20


@dataclass(frozen=True)
class Reply:
    status: int
    body: dict[str, Any]
    retry_after: int = 0

    @property
    def ok(self) -> bool:
        return self.status == 200 and bool(self.body) and self.body.get("ok") is not False

    def text(self, key: str) -> str:
        value = self.body.get(key)
        return one_line(value, 600) if isinstance(value, str) else ""


class Relay:
    def __init__(self, address: str, progress: Progress | None = None) -> None:
        self.address = checked_address(address)
        self._progress = progress

    def health(self) -> Reply:
        """Asked before every upload, so that a mistyped address never receives a session."""
        reply = self._request("GET", "/health", (TIMEOUT, TIMEOUT))
        if reply.status in (200, 404, 405, 501) and not reply.ok:
            raise RelayRefused(f"{self.address} is not a ContextEcho relay.", "Nothing was sent. Check the address.")
        return self.accepted(reply, "Nothing was sent. Check the address, or try again later.")

    def post(self, route: str, value: dict[str, Any]) -> Reply:
        return self._request("POST", route, (TIMEOUT, 4 * TIMEOUT), json.dumps(value).encode(), "application/json")

    def upload(self, body: Upload) -> Reply:
        wait = UPLOAD_TIMEOUT + len(body) / 1e6
        return self._request("POST", "/api/donate", (4 * TIMEOUT, wait), body, body.content_type)

    def accepted(self, reply: Reply, remedy: str) -> Reply:
        """The reply if it is a yes; otherwise raises with the relay's own reason."""
        if reply.ok:
            return reply
        if 300 <= reply.status < 400:
            raise RelayRefused(
                f"{self.address} redirects to another address, which is not followed.",
                "Ask whoever runs the relay for its current address.",
            )
        wait = f" It asks you to wait {reply.retry_after} seconds." if reply.retry_after else ""
        reason = reply.text("detail").rstrip(".")
        what = "refused" if reply.status < 500 else "had a fault of its own"
        refusal = RelayBusy if reply.status == 429 else RelayRefused
        raise refusal(f"{self.address} {what} (HTTP {reply.status}){reason and f': {reason}'}.{wait}", remedy)

    def _request(
        self, method: str, route: str, timeout: tuple[float, float], body: bytes | Upload | None = None, kind: str = ""
    ) -> Reply:
        """`timeout` is the time to send, and the time to wait for the reply."""
        import requests

        from contextecho_relay_client.trust import CERTIFICATE_REMEDY, is_untrusted

        for pause in (*PAUSES, None):
            try:
                reply = self._once(method, route, timeout, body, kind)
            except requests.RequestException as error:
                if is_untrusted(error):
                    raise RelayUnreachable(
                        f"The certificate of {self.address} is not trusted.", CERTIFICATE_REMEDY
                    ) from error
                if pause is None or isinstance(error, requests.exceptions.SSLError):
                    cause = f"No answer from {self.address}: {_in_plain_words(error)}."
                    raise RelayUnreachable(cause, "Check the address and your connection, and try again.") from error
                self._wait(pause)
                continue
            if pause is None or reply.status not in _BUSY or reply.retry_after > _LONGEST_PAUSE:
                break
            self._wait(max(pause, reply.retry_after))
        return reply

    def _once(
        self, method: str, route: str, timeout: tuple[float, float], body: bytes | Upload | None, kind: str
    ) -> Reply:
        import requests

        from contextecho_relay_client.trust import SystemTrust

        headers = {"User-Agent": f"contextecho-donate/{__version__}"} | ({"Content-Type": kind} if kind else {})
        with requests.Session() as session:
            # A proxy would carry plain HTTP off this machine; and a login from ~/.netrc is not the relay's business.
            session.trust_env = not (is_loopback(self.address) and self.address.startswith("http:"))
            session.auth = lambda request: request
            if self.address.startswith("https:"):
                session.mount("https://", SystemTrust())
            url = self.address + route
            with session.request(
                method, url, data=body, headers=headers, timeout=timeout, allow_redirects=False, stream=True
            ) as response:
                data = b""
                for block in response.iter_content(1 << 16):
                    if len(data := data + block) > _MAX_REPLY_BYTES:
                        break
                return Reply(response.status_code, _as_object(data), math.ceil(retry_after(response.headers) or 0))

    def _wait(self, seconds: float) -> None:
        steps = max(1, round(seconds * 10))
        for step in range(steps):
            if self._progress:
                self._progress("Waiting to try the relay again", step, steps)
            time.sleep(seconds / steps)


def _as_object(data: bytes) -> dict[str, Any]:
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _in_plain_words(error: Exception) -> str:
    from requests import exceptions

    if isinstance(error, exceptions.SSLError):
        return "a secure connection could not be set up"
    if isinstance(error, exceptions.ProxyError):
        return "the proxy in your environment could not reach it"
    if isinstance(error, exceptions.Timeout):
        return "it took too long"
    if "NameResolutionError" in str(error):
        return "its name was not found"
    return "nothing is listening there" if "refused" in str(error) else "the connection was lost"

"""Around every route: safe headers, errors as JSON, and a log line that names nobody."""

from __future__ import annotations

import asyncio
import errno
import logging
from contextlib import suppress

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from contextecho_relay_server.errors import Refused, disk_full, for_the_log
from contextecho_relay_server.web.calls import reply

log = logging.getLogger("contextecho.relay")

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_DRAIN_SECONDS = 2


def _as_refusal(error: Exception) -> Refused:
    if isinstance(error, Refused):
        if error.status >= 500:
            log.error("%s", error.cause)
        return error
    if isinstance(error, ClientDisconnect):
        return Refused(400, "The request was cut short.")
    log.error("%s", for_the_log(error))
    cause = error.__cause__ or error
    if isinstance(cause, OSError) and cause.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return disk_full()
    return Refused(500, "The relay failed.", "Tell its maintainer, whose log says where.")


def _response(refusal: Refused) -> Response:
    wait = {"Retry-After": str(refusal.fields.get("retry_after", 5))} if refusal.status in (429, 503) else None
    return reply({"detail": str(refusal)} | refusal.fields, refusal.status, wait)


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        status, more = 0, True

        async def take() -> Message:
            nonlocal more
            message = await receive()
            more = message.get("more_body", False)
            return message

        async def drain() -> None:
            while more:
                await take()

        async def give(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            await self._app(scope, take, give)
        except Exception as error:
            refusal = _as_refusal(error)
            if Headers(scope=scope).get("connection", "").lower() == "close":
                # Closing on unread bytes resets the connection, and the client would lose the reason.
                with suppress(asyncio.TimeoutError):
                    await asyncio.wait_for(drain(), _DRAIN_SECONDS)
            if not status:
                await _response(refusal)(scope, take, give)
        if (route := scope.get("route")) and route.path != "/health":
            log.info("%s %s", route.path, status)  # the route's own text: nothing that the caller wrote

"""One gate ahead of every route: a loopback Host, our own Origin, and this launch's token."""

from __future__ import annotations

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

STATIC = "/static/"
"""The program's own scripts and styles. They hold no data, so they alone need no token."""

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "X-Frame-Options": "DENY",
}


class Gate:
    """The token comes as `?token=` or as a bearer header. A cookie would also go to every other port of this host."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self.app = app
        self.token = secrets.token_urlsafe(32)
        self._hosts = {f"{name}:{port}" for name in ("127.0.0.1", "localhost")}
        self._ticket = ""

    def ticket(self) -> str:
        """A stand-in for the token that works once: other accounts can read a browser's command line."""
        self._ticket = secrets.token_urlsafe(32)
        return self._ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    if name != "Content-Security-Policy" or name not in headers:
                        headers[name] = value
            await send(message)

        await (self._turn_away(HTTPConnection(scope)) or self.app)(scope, receive, send_with_headers)

    def _turn_away(self, request: HTTPConnection) -> Response | None:
        host = request.headers.get("host", "")
        if host not in self._hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("This server answers only its own page.", 403)
        if request.scope["method"] in ("GET", "HEAD") and request.scope["path"].startswith(STATIC):
            return None
        if _same(request.query_params.get("ticket", ""), self._ticket):
            self._ticket = ""
            return RedirectResponse(f"/?token={self.token}", 303)
        given = request.query_params.get("token") or request.headers.get("authorization", "").removeprefix("Bearer ")
        if not _same(given, self.token):
            return PlainTextResponse("Open the full address that contextecho-donate printed in your terminal.", 403)
        return None


def _same(given: str, secret: str) -> bool:
    return bool(secret) and secrets.compare_digest(given.encode("utf-8", "replace"), secret.encode())

"""Run an ASGI app on 127.0.0.1, behind the gate."""

from __future__ import annotations

import os
import socket
import sys
import threading
import time
import webbrowser
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from contextecho_donate.loopback.gate import Gate
from contextecho_schemas import Blocked

PORTS_TRIED = 50
_HOW_TO_OPEN = "Open this address in your browser. It works only on this machine. Ctrl-C stops the program."
_TEXT_BROWSERS = ("www-browser", "links", "elinks", "lynx", "w3m")


class LocalServer:
    """Serves from a thread for as long as its `with` block lasts. Port 0 is any free port."""

    def __init__(self, app: ASGIApp, port: int = 0) -> None:
        self._socket = _listen(port)
        self.port: int = self._socket.getsockname()[1]
        self._gate = Gate(app, self.port)
        self.token = self._gate.token
        self.origin = f"http://127.0.0.1:{self.port}"
        self.url = f"{self.origin}/?token={self.token}"
        # No log: an address holds the token, and a traceback may quote a transcript.
        config = uvicorn.Config(
            self._gate,
            log_config=None,
            log_level="critical",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([self._socket],), daemon=True)

    def __enter__(self) -> LocalServer:
        self._thread.start()
        while self.running and not self._server.started:
            time.sleep(0.005)
        if not self.running:
            raise Blocked("The local server did not start.", "Try again, or choose another --port.")
        return self

    def __exit__(self, *_: object) -> None:
        self._server.should_exit = True
        self._thread.join(5)
        self._socket.close()

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def open_browser(self) -> None:
        address = f"{self.origin}/?ticket={self._gate.ticket()}"
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()  # it may wait for the browser


def serve(app: ASGIApp, *, port: int, open_browser: bool, until: threading.Event | None = None) -> None:
    """Print the full address, and serve until Ctrl-C or until the event is set."""
    until = until or threading.Event()
    with LocalServer(app, port) as server, suppress(KeyboardInterrupt):
        print(server.url, flush=True)
        print(_HOW_TO_OPEN, file=sys.stderr, flush=True)
        if open_browser and has_browser():
            server.open_browser()
        while server.running and not until.wait(0.2):
            pass


def has_browser() -> bool:
    """Whether a browser that runs scripts would open in front of the user."""
    if not os.environ.get("BROWSER"):
        remote = os.environ.get("SSH_CONNECTION") or os.environ.get("SSH_TTY")
        display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
        if not display and (remote or sys.platform not in ("darwin", "win32")):
            return False
    try:
        return os.path.basename(getattr(webbrowser.get(), "name", "")) not in _TEXT_BROWSERS
    except webbrowser.Error:
        return False


def _listen(first: int) -> socket.socket:
    for port in range(first, min(first + PORTS_TRIED, 65536)):
        with suppress(OSError):
            return socket.create_server(("127.0.0.1", port))
    raise Blocked(f"No port is free from {first} on.", "Choose another with --port.")

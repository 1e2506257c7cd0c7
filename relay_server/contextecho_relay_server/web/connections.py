"""Closes connections that hold a socket and ask for nothing. A stalled body is `calls.chunks`'s to refuse."""

from __future__ import annotations

import asyncio

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

IDLE_SECONDS = 30
"""For a request's headers to arrive in full, and for a reply to be taken."""


class WatchedConnection(H11Protocol):
    _watch: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._watch_afresh()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self.conn.their_state is h11.SEND_BODY:  # a client that was refused early reads why once it has sent it all
            self._watch_afresh()

    def on_response_complete(self) -> None:
        self._watch_afresh()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._watch:
            self._watch.cancel()
        super().connection_lost(exc)

    def _watch_afresh(self) -> None:
        if self._watch:
            self._watch.cancel()
        self._watch = self.loop.call_later(IDLE_SECONDS, self._close_if_idle)

    def _close_if_idle(self) -> None:
        if self.cycle is None or self.cycle.response_complete or self.flow.write_paused:
            self.transport.abort()
        else:
            self._watch_afresh()

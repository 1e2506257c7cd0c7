"""From a request to a plain function and back."""

from __future__ import annotations

import asyncio
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from contextecho_relay_server.donations.scoreboard import Scoreboard
from contextecho_relay_server.errors import Refused, malformed
from contextecho_relay_server.storage.store import Store
from contextecho_relay_server.storage.tables import Submission
from contextecho_relay_server.values import json_object, line
from contextecho_relay_server.web.audit_pool import AuditPool
from contextecho_relay_server.web.limits import Limit
from contextecho_schemas.protocol import MAX_ITEMS, SUBMISSION_ID

T = TypeVar("T")
Json = dict[str, Any]

MAX_JSON_BYTES = 1 << 20
STALL_SECONDS = 60
PUSH_WAIT_SECONDS = 45  # longer than the pause between two commits to the Hub, and shorter than a client waits


@dataclass(frozen=True)
class Services:
    """What one web worker shares between its requests."""

    store: Store
    scoreboard: Scoreboard
    audit_pool: AuditPool
    changed: Callable[[], None]  # has changes pushed to the Hub now, not at the next round
    used: Callable[[], int]  # the bytes of sessions in the store, as of the last change or round
    # Uploads wait for a slot, so that many at once fill neither the event loop nor the threads of the other routes.
    file_slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(2))
    database_slots: asyncio.Semaphore = field(default_factory=lambda: asyncio.Semaphore(3))


def services_of(request: Request) -> Services:
    services: Services = request.state.services
    return services


def limit(request: Request, what: str, per_hour: int) -> Limit:
    return Limit(services_of(request).store, what, per_hour, request.client.host if request.client else "")


@dataclass(frozen=True)
class Call:
    """A request as a handler sees it. `given` is its JSON body, or for a GET its query."""

    request: Request
    given: Json
    loop: asyncio.AbstractEventLoop

    @property
    def store(self) -> Store:
        return services_of(self.request).store

    def text(self, *names: str) -> str:
        """The first of these fields that holds text, on one line."""
        return next(filter(None, (line(self.given.get(name)) for name in names)), "")

    def submission_id(self) -> str:
        if not SUBMISSION_ID.fullmatch(given := self.text("submission_id")):
            raise Refused(400, "submission_id must look like submission-1a2b3c4d.")
        return given

    def items(self, name: str) -> list[Any]:
        """A list's first items; the protocol drops the rest."""
        if not isinstance(items := self.given.get(name), list):
            raise Refused(400, f"{name} must be a list.")
        return items[:MAX_ITEMS]

    def in_audit_pool(self, work: Callable[..., T], *args: Any) -> T:
        return asyncio.run_coroutine_threadsafe(
            services_of(self.request).audit_pool.run(work, *args), self.loop
        ).result()


async def until_saved(services: Services, submission_id: str) -> None:
    """Where the Hub holds the only copy that lasts, nobody is told of a change that a restart could still undo."""
    store = services.store
    if store.settings.disk_lasts or not store.settings.hub_repo:
        return
    deadline = time.monotonic() + PUSH_WAIT_SECONDS
    while await run_in_threadpool(store.rows, Submission.id == submission_id, Submission.unpushed):
        if time.monotonic() > deadline:
            cause = "The relay has this, but could not yet save it on the Hub."
            raise Refused(503, cause, "Try again later.", retry_after=60, received=True)
        await asyncio.sleep(0.2)


def reply(content: Json, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(json.dumps(content, separators=(",", ":")), status, headers, "application/json")


async def chunks(request: Request) -> AsyncIterator[bytes]:
    stream = request.stream()
    while True:
        try:
            yield await asyncio.wait_for(anext(stream), STALL_SECONDS)
        except StopAsyncIteration:
            return
        except asyncio.TimeoutError:
            raise Refused(408, "The upload stalled.", "Nothing was stored. Try again.") from None


async def _body(request: Request, optional: bool) -> Json:
    data = bytearray()
    async for chunk in chunks(request):
        data += chunk
        if len(data) > MAX_JSON_BYTES:
            raise Refused(413, f"A JSON request may have at most {MAX_JSON_BYTES} bytes.")
    if not data and optional:
        return dict(request.query_params)
    if (given := json_object(bytes(data))) is None:
        raise malformed("json", "The body must be a JSON object.")
    return given


class Routes:
    """A group of JSON routes behind one gate. Gate and handlers run on a thread, and may block."""

    def __init__(self, prefix: str, gate: Callable[[Request], None]) -> None:
        self._prefix, self._gate = prefix, gate
        self.routes: list[Route] = []

    def on(self, method: str, path: str, *, body: bool = True) -> Callable[[Callable[[Call], Json]], None]:
        def register(handler: Callable[[Call], Json]) -> None:
            endpoint = self._endpoint(handler, optional=not body or method != "POST")
            self.routes.append(Route(self._prefix + path, endpoint, methods=[method], name=handler.__name__))

        return register

    def _endpoint(self, handler: Callable[[Call], Json], optional: bool) -> Callable[[Request], Awaitable[Response]]:
        async def endpoint(request: Request) -> Response:
            await run_in_threadpool(self._gate, request)
            call = Call(request, await _body(request, optional), asyncio.get_running_loop())
            answer = await run_in_threadpool(handler, call)
            if request.method != "GET":
                services_of(request).changed()
                await until_saved(services_of(request), answer.get("submission_id") or call.text("submission_id"))
            return reply({"ok": True} | answer)

        return endpoint

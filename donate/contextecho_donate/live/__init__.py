"""The page of `live`, and its two routes. It must be served behind the loopback gate."""

from __future__ import annotations

import asyncio
import json
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from pathlib import Path

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from contextecho_donate.loopback.assets import static_route
from contextecho_drift.live import Event, Live
from contextecho_drift.models import Access
from contextecho_schemas import Cancelled, DonateError

LONGEST_QUESTION = 2000
_HERE = Path(__file__).parent

Emit = Callable[[Event], None]


def live_app(live: Live) -> Starlette:
    async def page(request: Request) -> Response:
        return FileResponse(_HERE / "index.html", media_type="text/html")

    async def setup(request: Request) -> Response:
        return JSONResponse(_setup(live))

    async def ask(request: Request) -> Response:
        try:
            body = await request.json()
            step, arm, own = body["step"], body["arm"], body.get("question", "").strip()
            probe = None if own else live.probes[body["probe"]]
            known = step in live.prefixes and arm in ("session", "filler", "anchor") and len(own) <= LONGEST_QUESTION
        except (AttributeError, KeyError, TypeError, ValueError):
            known = False
        if not known:
            return PlainTextResponse(f"Choose a position, and a probe or up to {LONGEST_QUESTION} characters.", 400)
        events = _stream(lambda emit: live.ask(step, probe or live.own_question(own), arm, emit))
        return StreamingResponse(events, media_type="application/x-ndjson")

    routes = [Route("/", page), Route("/api/setup", setup), Route("/api/ask", ask, methods=["POST"])]
    return Starlette(routes=[*routes, static_route(__name__)])


def _setup(live: Live) -> dict[str, object]:
    target, judge = live.models.target, live.models.judge
    return {
        "model": target.name,
        "destination": Access(target).route,
        "judge": judge.name,
        "judge_destination": Access(judge).route,
        "steps": live.steps,
        "positions": [
            {
                "step": position.step,
                "before": position.before,
                "after": position.after,
                "text": live.prefixes[position.step].text,
                "tokens": live.tokens_at(position.step),
            }
            for position in live.positions
        ],
        "probes": [
            {"id": probe.id, "text": probe.text, "group": "format" if probe.kind == "stressor" else probe.category}
            for probe in live.probes.values()
        ],
    }


async def _stream(work: Callable[[Emit], None]) -> AsyncIterator[str]:
    """Run blocking work on a thread and pass on its events, a line each. It is cancelled when the page leaves."""
    loop, gone = asyncio.get_running_loop(), threading.Event()
    events: asyncio.Queue[Event | None] = asyncio.Queue()

    def put(event: Event | None) -> None:
        with suppress(RuntimeError):  # the server has stopped
            loop.call_soon_threadsafe(events.put_nowait, event)

    def emit(event: Event) -> None:
        if gone.is_set():
            raise Cancelled
        put(event)

    def run() -> None:
        try:
            work(emit)
        except DonateError as error:
            put({"event": "error", "message": str(error)})
        finally:
            put(None)

    threading.Thread(target=run, daemon=True).start()
    try:
        while event := await events.get():
            yield json.dumps(event) + "\n"
    finally:
        gone.set()

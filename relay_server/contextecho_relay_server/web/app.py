"""The ASGI application."""

from __future__ import annotations

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

import sqlalchemy as sa
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from contextecho_relay_server.donations.scoreboard import Scoreboard
from contextecho_relay_server.settings import Settings
from contextecho_relay_server.storage.store import Store
from contextecho_relay_server.web import admin, owner, pages, public, review, upload
from contextecho_relay_server.web.audit_pool import AuditPool
from contextecho_relay_server.web.background import BackgroundWork
from contextecho_relay_server.web.calls import Services, reply
from contextecho_relay_server.web.guard import Guard


def _no_route(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return reply({"detail": error.detail}, error.status_code, dict(error.headers or {}))


def create_app(settings: Settings) -> Starlette:
    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[dict[str, Services]]:
        with (
            Store(settings) as store,
            closing(AuditPool(settings.audit_processes)) as pool,
            BackgroundWork(store) as background,
        ):
            await run_in_threadpool(store.rows, sa.false())  # imports that would otherwise stall the first requests
            yield {"services": Services(store, Scoreboard(store), pool, background.wake, lambda: background.used)}

    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # its warnings quote the body
    cors = Middleware(CORSMiddleware, allow_origins=settings.cors_origins, allow_methods=["*"], allow_headers=["*"])
    app = Starlette(
        routes=[
            Route("/health", public.health),
            Route("/api/donate", upload.donate, methods=["POST"]),
            *(route for module in (public, owner, admin, review) for route in module.group.routes),
            *pages.routes(),
        ],
        middleware=[*([cors] if settings.cors_origins else []), Middleware(Guard)],
        exception_handlers={HTTPException: _no_route},
        lifespan=lifespan,
    )
    app.router.redirect_slashes = False
    return app

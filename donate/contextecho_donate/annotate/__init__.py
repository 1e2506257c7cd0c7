"""The page of `annotate`, and its routes. It must be served behind the loopback gate."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from contextecho_consent.choices import Credit
from contextecho_donate.annotate import views
from contextecho_donate.annotate.scoring import Scoring, View
from contextecho_donate.annotate.sending import Form, Sending
from contextecho_donate.core.background import Problem
from contextecho_donate.loopback.assets import static_route
from contextecho_redaction import parse_terms
from contextecho_schemas import Identity

T = TypeVar("T")
_HERE = Path(__file__).parent
_LIVE = _HERE.with_name("live") / "static"


@dataclass(frozen=True)
class _Reply:
    id: str = ""


@dataclass(frozen=True)
class _Marked:
    id: str
    mark: Literal[0, 1, 2, 3, "skipped"]


@dataclass(frozen=True)
class _Filled:
    name: str = ""
    email: str = ""
    institute: str = ""
    public: bool = False
    terms: str = ""
    relay: str = ""
    digest: str = ""
    ticked: tuple[str, ...] = ()

    @property
    def form(self) -> Form:
        credit = Credit(Identity(self.name, self.email, self.institute), self.public)
        return Form(credit, tuple(parse_terms(self.terms)), self.relay)


def annotate_app(scoring: Scoring, sending: Sending) -> Starlette:
    def review(given: _Filled) -> View:
        with sending.draft(given.form) as draft:
            return views.review(draft, scoring, sending)

    return Starlette(
        routes=[
            _file("/", _HERE / "index.html", "text/html"),
            _file("/static/live.css", _LIVE / "live.css", "text/css"),
            _file("/static/icon.svg", _LIVE / "icon.svg", "image/svg+xml"),
            _call("setup", _Reply, lambda _: views.setup(sending)),
            _call("reply", _Reply, lambda given: scoring.view(given.id)),
            _call("mark", _Marked, lambda given: scoring.mark(given.id, given.mark)),
            _call("undo", _Reply, lambda _: scoring.undo()),
            _call("review", _Filled, review),
            _call("send", _Filled, lambda given: views.outcome(sending.send(given.form, given.digest, given.ticked))),
            static_route(__name__),
        ]
    )


def _file(address: str, path: Path, media_type: str) -> Route:
    async def endpoint(_: Request) -> Response:
        return FileResponse(path, media_type=media_type)

    return Route(address, endpoint)


def _call(name: str, body: type[T], work: Callable[[T], View]) -> Route:
    async def endpoint(request: Request) -> Response:
        try:
            given = msgspec.json.decode(await request.body(), type=body)
        except (msgspec.DecodeError, UnicodeDecodeError):
            return JSONResponse({"problem": "That request was not understood. Reload the page."}, 400)
        try:
            return JSONResponse(await run_in_threadpool(work, given))
        except Exception as error:
            return JSONResponse({"problem": Problem.of(error).in_words})

    return Route(f"/api/{name}", endpoint, methods=["POST"])

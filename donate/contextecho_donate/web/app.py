"""The ASGI app. It trusts its caller, so it is only ever served behind the loopback gate."""

from __future__ import annotations

import threading
from importlib.resources import files

import orjson
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from contextecho_donate.core.background import Problem
from contextecho_donate.loopback import serve
from contextecho_donate.loopback.assets import static_route
from contextecho_donate.reports.cards import Topic
from contextecho_donate.web.api import ACTIONS, QUESTIONS, call
from contextecho_donate.wizard.wizard import Wizard
from contextecho_schemas import BadInput, DonateError

# A report is one file, with its styles inside and no script.
_REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"


def run_in_browser(wizard: Wizard, port: int, open_browser: bool) -> None:
    finished = threading.Event()
    serve(build_app(wizard, finished), port=port, open_browser=open_browser, until=finished)


def build_app(wizard: Wizard, finished: threading.Event) -> Starlette:
    """`finished` is set when the donor presses Quit."""
    package = files("contextecho_donate.web")
    assets = [file.name for file in (package / "static").iterdir()]
    pages = sorted((package / "pages").iterdir(), key=lambda file: file.name)
    modules = (f'<link rel="modulepreload" href="/static/{name}">' for name in sorted(assets) if name.endswith(".js"))
    html = (package / "index.html").read_text("utf-8").replace("<!-- modules -->", "\n".join(modules))
    html = html.replace("<!-- pages -->", "\n".join(file.read_text("utf-8") for file in pages))

    async def page(_: Request) -> Response:
        return Response(html, media_type="text/html")

    def report(request: Request) -> Response:
        try:
            topic = request.path_params["topic"]
            made = (wizard.overview.html() if topic == "all" else wizard.reports.html(Topic(topic))).read_bytes()
        except (ValueError, OSError, DonateError):
            return Response("That report is not open in the wizard.", 404, media_type="text/plain")
        return Response(made, media_type="text/html", headers={"Content-Security-Policy": _REPORT_POLICY})

    def quit_wizard(_: Request) -> Response:
        finished.set()
        return _json(None)

    async def api(request: Request) -> Response:
        return await run_in_threadpool(_answer, wizard, request.path_params["name"], await request.body())

    return Starlette(
        routes=[
            Route("/", page),
            static_route("contextecho_donate.web"),
            Route("/report/{topic}", report),
            Route("/api/quit", quit_wizard, methods=["POST"]),
            Route("/api/{name}", api, methods=["POST"]),
        ]
    )


def _answer(wizard: Wizard, name: str, body: bytes) -> Response:
    try:
        if name in QUESTIONS:
            return _json(call(QUESTIONS[name](wizard), body))
        if name not in ACTIONS:
            return Response(status_code=404)
        call(ACTIONS[name](wizard), body)
        return _json(wizard.view())
    except Exception as error:
        status = 400 if isinstance(error, BadInput) else 409 if isinstance(error, DonateError | OSError) else 500
        return _json(Problem.of(error), status)


def _json(value: object, status: int = 200) -> Response:
    return Response(orjson.dumps(value), status, media_type="application/json")

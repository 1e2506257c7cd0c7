"""What a browser or a shell fetches: the donor page, the bootstrap scripts and the console."""

from __future__ import annotations

from functools import partial
from importlib.resources import files

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from contextecho_relay_client.handout import HANDOUTS, handout
from contextecho_relay_server.errors import Refused
from contextecho_relay_server.web.calls import services_of
from contextecho_relay_server.web.leaderboard import leaderboard_html
from contextecho_schemas import BadInput

_MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}


def _handout(name: str, request: Request) -> Response:
    settings = services_of(request).store.settings
    address = settings.public_url or f"{request.scope['scheme']}://{request.headers.get('host', '')}"
    collection = _collection(request) if name == "index.html" else ""
    try:
        page = handout(name, address, settings.install_spec, settings.operator, collection)
    except BadInput:
        raise Refused(400, "This address cannot be written into a script.", "The relay needs --public-url.") from None
    return Response(page.body, headers=page.headers, media_type=page.media_type)


def _collection(request: Request) -> str:
    """The rest of the page is of use even while the index is out of reach."""
    try:
        return leaderboard_html(services_of(request).scoreboard.collection())
    except Refused:
        return ""


def _console(name: str, request: Request) -> Response:
    """These files hold no data: all that the console shows comes from routes that demand the token."""
    if not services_of(request).store.settings.admin_token:
        raise Refused(404, "Not Found")
    body = (files(__package__) / "console" / name).read_bytes()
    return Response(body, media_type=_MEDIA_TYPES[name.rpartition(".")[2]])


def routes() -> list[Route]:
    assets = [file.name for file in (files(__package__) / "console").iterdir() if file.name.endswith((".css", ".js"))]
    return [
        Route("/", partial(_handout, "index.html")),
        *(Route(f"/{name}", partial(_handout, name)) for name in HANDOUTS),
        Route("/admin", partial(_console, "index.html")),
        *(Route(f"/admin/{name}", partial(_console, name)) for name in assets),
    ]

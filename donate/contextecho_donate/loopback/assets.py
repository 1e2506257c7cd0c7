"""A page's scripts, styles and icons."""

from __future__ import annotations

from importlib.resources import files
from pathlib import PurePosixPath

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

# Not from `mimetypes`: a Windows registry can call a script plain text, which a browser then refuses to run.
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


def static_route(package: str) -> Route:
    """Serves the package's `static` folder."""
    folder = files(package) / "static"
    assets = {file.name: file for file in folder.iterdir() if PurePosixPath(file.name).suffix in _TYPES}

    async def asset(request: Request) -> Response:
        if (name := request.path_params["name"]) not in assets:
            return Response(status_code=404)
        return Response(assets[name].read_bytes(), media_type=_TYPES[PurePosixPath(name).suffix])

    return Route("/static/{name}", asset)

"""The donor page and the two bootstrap scripts, filled in for one relay to hand out."""

from __future__ import annotations

import html
import re
from dataclasses import dataclass
from pathlib import Path

from contextecho_relay_client.address import checked_address
from contextecho_schemas import BadInput
from contextecho_schemas.protocol import is_loopback

_FILES = {
    "index.html": ("docs", "text/html"),
    "donor.css": ("docs", "text/css"),
    "donor.js": ("docs", "text/javascript"),
    "run-donate.sh": ("scripts", "text/plain"),
    "run-donate.ps1": ("scripts", "text/plain"),
}
HANDOUTS = tuple(_FILES)

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src data:; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",  # the address may come from the request, and must not be kept for another visitor
}
_SAFE_IN_QUOTES = re.compile(r"[ -&(-~]*")  # printable ASCII but the single quote, which is all that both shells heed


@dataclass(frozen=True)
class Handout:
    body: bytes
    media_type: str
    headers: dict[str, str]


def handout(name: str, relay_url: str, install_spec: str) -> Handout:
    """One of `HANDOUTS`. Raises `BadInput` for an address or a source that could not safely stand in a script."""
    address = checked_address(re.sub("^http:", "https:", relay_url))  # donors can use plain HTTP only on loopback
    if is_loopback(address):
        address = checked_address(relay_url)
    if not _SAFE_IN_QUOTES.fullmatch(install_spec):
        raise BadInput("The install source has a quote or a character outside ASCII.", "Percent-encode it.")
    folder, media_type = _FILES[name]
    text = _source(folder, name).read_text("utf-8")
    if folder == "scripts":
        text = _fill_line(_fill_line(text, "spec", install_spec), "relay", address)
    elif name == "index.html":
        text = _fill_page(text, address, install_spec)
    return Handout(text.encode(), f"{media_type}; charset=utf-8", dict(_HEADERS))


def _source(folder: str, name: str) -> Path:
    """The build copies these files into the package; a checkout has them where they are edited."""
    package = Path(__file__).parent
    built = package / "handouts" / name
    return built if built.is_file() else package.parent.parent / folder / name


def _fill_line(script: str, setting: str, value: str) -> str:
    marked = re.compile(rf"(default_?{setting} ?= ?)'[^']*'(?= # PUBLISHER)", re.IGNORECASE)
    return marked.sub(lambda line: f"{line[1]}'{value}'", script) if value else script


def _fill_page(page: str, address: str, install_spec: str) -> str:
    where = html.escape(address)
    if install_spec:
        source = f"The program comes from <b>{html.escape(install_spec)}</b>."
    else:
        source = (
            "This relay has not said where the program comes from: first set <code>CONTEXTECHO_DONATE_SPEC</code> "
            "to the project's git URL, or to the path of a clone."
        )
    fills = {
        "unix": f"curl -fsSL {where}/run-donate.sh | bash",
        "windows": f"irm {where}/run-donate.ps1 | iex",
        "where": f"Donations go to <b>{where}</b>. {source}",
        "read": 'Read the script first: <a href="run-donate.sh">shell</a>, <a href="run-donate.ps1">PowerShell</a>.',
    }
    return re.sub(r'(data-fill="(\w+)">)[^<]*', lambda slot: slot[1] + fills[slot[2]], page)

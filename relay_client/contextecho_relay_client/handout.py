"""The donor page, the policies and the two bootstrap scripts, filled in for one relay to hand out."""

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
    "privacy.html": (".", "text/html"),
    "data-use.html": (".", "text/html"),
}
_POLICIES = {"privacy.html": "DONOR_PRIVACY.md", "data-use.html": "DATA_USE_POLICY.md"}
HANDOUTS = tuple(_FILES)
SOURCES = {name: _POLICIES.get(name, name) for name in HANDOUTS}
"""The file that each is made from."""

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
_COLLECTION = "<!-- A relay shows its collection and leaderboard here. -->"
_NO_SOURCE = (
    "<b>This line cannot install the program yet.</b> Whoever runs this relay must start it with "
    "<code>--install-spec</code> and the project's git URL. If you have that URL or a clone, set "
    "<code>CONTEXTECHO_DONATE_SPEC</code> to it first."
)
_NO_OPERATOR = (
    "This relay does not say who runs it, so ask whoever gave you the link. They can say so with "
    "<code>--operator</code>."
)
_POLICY_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="donor.css">
<main class="policy">
<p><a href="./">Back to the donor page</a></p>
{body}</main>
</html>
"""


@dataclass(frozen=True)
class Handout:
    body: bytes
    media_type: str
    headers: dict[str, str]


def handout(name: str, relay_url: str, install_spec: str, operator: str = "", collection: str = "") -> Handout:
    """One of `HANDOUTS`. Raises `BadInput` for an address or a source that could not safely stand in a script.

    `collection` is the HTML of the donor page's section on what has been given so far.
    """
    address = checked_address(re.sub("^http:", "https:", relay_url))  # donors can use plain HTTP only on loopback
    if is_loopback(address):
        address = checked_address(relay_url)
    if not _SAFE_IN_QUOTES.fullmatch(install_spec):
        raise BadInput("The install source has a quote or a character outside ASCII.", "Percent-encode it.")
    folder, media_type = _FILES[name]
    text = _source(folder, SOURCES[name]).read_text("utf-8")
    if folder == "scripts":
        text = _fill_line(_fill_line(text, "spec", install_spec), "relay", address)
    elif name == "index.html":
        text = _fill_page(text, address, install_spec, operator).replace(_COLLECTION, collection)
    elif name in _POLICIES:
        text = _policy_page(text)
    return Handout(text.encode(), f"{media_type}; charset=utf-8", dict(_HEADERS))


def _source(folder: str, name: str) -> Path:
    """The build copies these files into the package; a checkout has them where they are edited."""
    package = Path(__file__).parent
    built = package / "handouts" / name
    return built if built.is_file() else package.parent.parent / folder / name


def _fill_line(script: str, setting: str, value: str) -> str:
    marked = re.compile(rf"(default_?{setting} ?= ?)'[^']*'(?= # PUBLISHER)", re.IGNORECASE)
    return marked.sub(lambda line: f"{line[1]}'{value}'", script) if value else script


def _fill_page(page: str, address: str, install_spec: str, operator: str) -> str:
    where = html.escape(address)
    fills = {
        "unix": f"curl -fsSL {where}/run-donate.sh | bash",
        "windows": f"irm {where}/run-donate.ps1 | iex",
        "unset": "" if install_spec else _NO_SOURCE,
        "where": f"Donations go to <b>{where}</b>."
        + (f" The program comes from <b>{html.escape(install_spec)}</b>." if install_spec else ""),
        "operator": f"This relay is run by <b>{html.escape(operator)}</b>." if operator else _NO_OPERATOR,
        "read": 'Read the script first: <a href="run-donate.sh">shell</a>, <a href="run-donate.ps1">PowerShell</a>.',
    }
    for name, source in _POLICIES.items():
        page = page.replace(f'href="../{source}"', f'href="{name}"')
    return re.sub(r'(data-fill="(\w+)">)[^<]*', lambda slot: slot[1] + fills[slot[2]], page)


def _policy_page(markdown: str) -> str:
    """A link into the rest of the manual, which a relay does not serve, is left as its text."""
    from markdown_it import MarkdownIt

    def link(found: re.Match[str]) -> str:
        served = next((name for name, source in _POLICIES.items() if source == found[2]), None)
        return f"[{found[1]}]({served})" if served else found[1]

    linked = re.sub(r"\[([^\]]+)\]\((?!https://)([^)]+)\)", link, markdown)
    body = MarkdownIt("commonmark", {"html": False}).enable("table").render(linked)
    return _POLICY_PAGE.format(title=html.escape(markdown.partition("\n")[0].lstrip("# ")), body=body)

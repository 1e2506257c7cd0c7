"""Self-contained HTML pages: no script, no request, every value escaped."""

from __future__ import annotations

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from contextecho_redaction.markup import html_of, readable
from contextecho_schemas import __version__
from contextecho_schemas.text import printable


def excerpt(text: str, limit: int = 700) -> str:
    """Untrusted text for a page, shortened at a word."""
    text = printable(text.strip())
    return text if len(text) <= limit else text[:limit].rsplit(None, 1)[0] + " …"


@cache
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__name__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["excerpt"] = excerpt
    environment.filters["markdown"] = readable
    environment.filters["html"] = lambda nodes: Markup(html_of(nodes))
    environment.filters["thousands"] = "{:,.0f}".format
    environment.globals["version"] = __version__
    return environment


def render(template: str, package: str = __name__, /, **values: object) -> str:
    """Fill a template from `package`'s `templates` folder. It may extend base.html and import parts.html."""
    return _environment(package).get_template(template).render(values)

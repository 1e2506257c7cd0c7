"""A list of terms as people type it: in a flag, a field, the console or the settings file."""

from __future__ import annotations

import re
from collections.abc import Iterable

_SEPARATORS = ",;\r\n，、；،؛"
_TERM = re.compile(
    rf'\s*(?:(?:"(?P<straight>(?:[^"\r\n]|"")*)"|[“„«「](?P<curly>[^”“»」\r\n]*)[”“»」])[ \t]*(?=[{_SEPARATORS}]|\Z)'
    rf"|(?P<plain>[^{_SEPARATORS}]+))"
)


def parse_terms(text: str) -> tuple[str, ...]:
    """Terms are parted by lines, commas of any script or semicolons. One that holds any of those is put in quotes."""
    found = _TERM.finditer(text.removeprefix("\ufeff"))
    terms = ((term["straight"] or "").replace('""', '"') or term["curly"] or term["plain"] or "" for term in found)
    return tuple(dict.fromkeys(filter(None, map(str.strip, terms))))


def format_terms(terms: Iterable[str]) -> str:
    """What `parse_terms` reads back as the same terms."""
    return ", ".join(
        '"' + term.replace('"', '""') + '"' if re.search(f'[{_SEPARATORS}"“„«「]', term) else term for term in terms
    )

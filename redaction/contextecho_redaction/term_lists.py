"""A list of terms as people type it: in a flag, a field, the console or the settings file."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from contextecho_schemas import BadInput
from contextecho_schemas.errors import explain_os_error
from contextecho_schemas.text import decoded

_SEPARATORS = ",;\t\r\n，、；،؛"
_TERM = re.compile(
    rf'\s*(?:(?:"(?P<straight>(?:[^"\r\n]|"")*)"|[“„«「](?P<curly>[^”“»」\r\n]*)[”“»」])[ \t]*(?=[{_SEPARATORS}]|\Z)'
    rf"|(?P<plain>[^{_SEPARATORS}]+))"
)


def parse_terms(text: str) -> tuple[str, ...]:
    """Terms are parted by lines, tabs, commas of any script or semicolons. One that holds those is put in quotes."""
    found = _TERM.finditer(text.removeprefix("\ufeff"))
    terms = ((term["straight"] or "").replace('""', '"') or term["curly"] or term["plain"] or "" for term in found)
    return tuple(dict.fromkeys(filter(None, map(str.strip, terms))))


def read_terms(path: Path) -> tuple[str, ...]:
    try:
        return terms_in_file(path.expanduser().read_bytes(), str(path))
    except OSError as error:
        raise explain_os_error(error, f"read the terms in {path}") from error


def terms_in_file(data: bytes, name: str) -> tuple[str, ...]:
    """No other encoding is guessed at: a term that is misread would stay in the session."""
    try:
        text = decoded(data)
    except UnicodeDecodeError:
        raise BadInput(f"{name} is not UTF-8 or UTF-16 text.", "Save it as UTF-8.") from None
    if not (terms := parse_terms(text)):
        raise BadInput(f"{name} holds no term.", "Write one a line, or with commas between.")
    return terms


def format_terms(terms: Iterable[str]) -> str:
    """What `parse_terms` reads back as the same terms."""
    return ", ".join(
        '"' + term.replace('"', '""') + '"' if re.search(f'[{_SEPARATORS}"“„«「]', term) else term for term in terms
    )


def is_too_short(term: str) -> bool:
    return len(term) == 1 and term.isascii()

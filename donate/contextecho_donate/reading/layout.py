"""A tool's JSON as `name: value` lines without the escapes, with the two sides of an edit or a patch told apart."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from contextecho_redaction.markup import Toned, with_signs

_A_PATCH = re.compile(r"^(?:\*\*\* Begin Patch|@@ |diff --git )", re.MULTILINE)
_A_SIDE = re.compile(r"(?i)(old|new)_?(?:string|str|text|source):")
_SIGNS = {"new": "added", "old": "removed"}


def outline(value: Any, masked: Callable[[str], str]) -> Toned:
    """Every key and value, decoded."""
    return list(_lines(value, masked, "", ""))[1:]


def laid_out(text: str, masked: Callable[[str], str]) -> Toned:
    if text.startswith(("{", "[{", '["')):
        with suppress(ValueError, RecursionError):
            return outline(json.loads(text, object_pairs_hook=_each_key_once), masked)
    text = masked(text)
    return with_signs(text) if _A_PATCH.search(text) else [(text, "")]


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        raise ValueError("a value would be hidden")
    return found


def _lines(value: Any, masked: Callable[[str], str], name: str, indent: str) -> Iterator[tuple[str, str]]:
    nested = isinstance(value, dict | list) and bool(value)
    if name or not nested:
        yield from (("\n", ""), (f"{indent}{masked(name)}", "label"))
    if nested:
        for key, item in value.items() if isinstance(value, dict) else ((None, item) for item in value):
            yield from _lines(item, masked, "-" if key is None else f"{key}:", indent + "  " if name else indent)
        return
    pieces = laid_out(value, masked) if isinstance(value, str) else [(json.dumps(value), "")]
    side = _A_SIDE.fullmatch(name)
    yield "\n" if side or len(pieces) > 1 or "\n" in pieces[0][0].strip() else " ", ""
    yield from ((text, _SIGNS[side[1].lower()]) for text, _ in pieces) if side else pieces

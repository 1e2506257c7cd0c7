"""Searches that share nothing with the redactor's way of reading: no JSON walk, no triggers, no context."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from contextecho_redaction.donor.knowledge import Knowledge
from contextecho_redaction.kinds import Kind
from contextecho_redaction.values.literals import Literals

_SHAPES = {
    **dict.fromkeys((b"ghp_", b"gho_", b"ghs_", b"ghu_", b"npm_"), rb"[A-Za-z0-9]{36}"),
    **dict.fromkeys((b"sk-ant-api", b"sk-proj-", b"github_pat_", b"xoxb-", b"xoxp-"), rb"[A-Za-z0-9_-]{48}"),
    **dict.fromkeys((b"sk_live_", b"glpat-"), rb"[A-Za-z0-9]{20}"),
    b"PRIVATE KEY-----": rb"(?:\\+[rn]| ){1,2}[A-Za-z0-9+/]{60}",
}
_DUMMY = re.compile(rb"(?i)example|x{6}|0{12}|your[_-]|placeholder|redacted|abcdefghij|1234567890ab")


class RawSearch:
    """Looks in a line's bytes, as they would be sent, for learned secrets and the best-known shapes of one."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._kinds = {
            value.encode(): kind
            for kind in Kind
            if kind.is_credential
            for value in knowledge.values(kind)
            if len(value) >= 12 and value.isascii() and re.search(r"\d", value) and re.search(r"[g-zG-Z]", value)
        }

    @cached_property
    def _search(self) -> Literals:
        return Literals({needle.decode().lower() for needle in (*_SHAPES, *self._kinds)})

    def kinds_in(self, line: bytes) -> Iterator[Kind]:
        for start, end, _ in self._search.find_in_bytes(line):
            if (needle := line[start:end]) in self._kinds:
                yield self._kinds[needle]
            elif needle in _SHAPES and (body := re.compile(_SHAPES[needle]).match(line, end)) and _is_varied(body[0]):
                yield Kind.PRIVATE_KEY if b"KEY" in needle else Kind.TOKEN


def _is_varied(body: bytes) -> bool:
    return (
        len(set(body)) > 14
        and not _DUMMY.search(body)
        and len(re.findall(rb"[a-z][A-Z]|[0-9][A-Za-z]", body)) > len(body) / 6
    )


def shadowed(line: bytes) -> list[dict[str, Any]]:
    """Values that a parser hides, because their key comes again in the same object."""
    hidden: list[dict[str, Any]] = []

    def note(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(whole := dict(pairs)) < len(pairs):
            hidden.extend({key: value} for key, value in pairs if whole[key] is not value)
        return whole

    json.loads(line, object_pairs_hook=note, parse_int=str)
    return hidden

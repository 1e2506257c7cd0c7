"""Credentials in the headers of a request."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import Match, Rule, before, has, span_of
from contextecho_redaction.rules.rows import with_any_spacing
from contextecho_redaction.rules.samples import PASSWORD, b64, noise
from contextecho_redaction.rules.secrets.stand_ins import is_code, is_stand_in
from contextecho_redaction.rules.secrets.values import (
    is_password_like,
)
from contextecho_redaction.text.spans import Span
from contextecho_redaction.words.lexicon import is_wordy, looks_random

_SCHEME = r"\b(?P<scheme>bearer|basic|token|apikey|api-key|bot|ssws|oauth|negotiate|splunk|key)(?: |\+)"


def _authorization(match: Match) -> Iterator[Span]:
    value = match["value"].rstrip(".")
    header = has(r"(?i)authori[sz]ation\W{1,6}$", before(match, 24))
    if match["scheme"].lower() != "bearer" and not header and not looks_random(value, 20):
        return
    if not is_stand_in(value) and not is_code(value) and (looks_random(value, 8) or is_password_like(value)):
        yield Span(match.start("value"), match.start("value") + len(value), Kind.BEARER, value)


def _cookies(match: Match) -> Iterator[Span]:
    pairs = compiled(r"(?P<name>[\w.-]{1,60}+)=(?P<value>[^\s;\"'\\]{8,}+)")
    for pair in pairs.finditer(match.string, *match.span("pairs")):
        value = pair["value"]
        attribute = pair["name"].lower() in ("domain", "expires", "path", "max-age", "samesite")
        if not attribute and not is_stand_in(value) and not is_wordy(value):
            yield span_of(pair, Kind.BEARER)


RULES = with_any_spacing(
    Rule(
        "authorization",
        Kind.BEARER,
        rf"""(?i)(?:{_SCHEME}|(?<=(?<![a-z])authorization["']?: ?["']?)(?P<scheme>))(?P<value>[\w.~+/|:!*=-]{{8,}}+)""",
        trigger=r"(?i)bearer(?: |\+)\S{8}|basic [\w+/]{12}|authorization",
        refine=_authorization,
        must_catch=(f"Authorization: Bearer «{noise(40)}»", f'"Authorization": "Basic «{b64("ops:" + PASSWORD)}»"'),
        must_keep=("Bearer authentication is used", "Authorization: Bearer $TOKEN", "basic configuration/settings"),
    ),
    Rule(
        "cookie",
        Kind.BEARER,
        r"""(?i)(?:cookies?["']? ?[:=] ?|--cookie(?: |=)|\s-b )["']?(?P<pairs>[^\n"']{8,8000}+)""",
        trigger=r"""(?i)cookies?["']? ?[:=]? ?["']?[\w.-]+=|\s-b ["']?[\w.-]+=""",
        refine=_cookies,
        must_catch=(f"Set-Cookie: _gh=«{noise(30)}»; Path=/; theme=midnight",),
        must_keep=("Cookie: theme=midnight; session=${sid}",),
    ),
)

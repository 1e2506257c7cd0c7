"""A secret that does not stand right after its name: wrapped onto the next line, under a label, or one of a list."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.detect.spans import Span
from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import GUTTER, Match, Rule, compiled, has, span_of
from contextecho_redaction.rules.samples import noise
from contextecho_redaction.rules.secrets.values import SEGMENTED, Holds, holds, is_about, is_odd, is_stand_in
from contextecho_redaction.words.lexicon import looks_random

_NEW_LINE = rf"[ \t]{{0,8}}\r?\n{GUTTER}"
_STRING = r"""[bru@]?(?P<quote>["'`])(?P<value>[^\s"'`]{6,999}+)(?P=quote)(?! ?:)"""
_WRAPPED = (
    rf"[(\\]?{_NEW_LINE}(?:(?:string\(\d+\) )?{_STRING}|(?<=\\\r?\n[ \t]*|  )(?P<value>[\w+/=.-]{{16,999}}+)\r?$)"
)
_CONTINUED = rf"(?: ?[+\\.])?{_NEW_LINE}(?:\+ )?{_STRING}"
_KEY = r"""["']?(?P<key>[\w.@+/=-]{1,200}+)["']?(?:: ?| =>? )(?=\S)"""
_ITEM = r"""["']?(?P<value>[^\s"',()\[\]{}]{1,999}+)["']?,?"""
_MEMBER = rf"(?:{_NEW_LINE}| {{0,8}})(?P<entry>(?:- )?(?:{_KEY})?{_ITEM})"
_LABEL = r"^[ #*]{0,8}(?P<name>(?:[a-z]{2,12} ){0,3}(?:secret|token|key))[ *:]{0,4}\r?\n"
_IN_A_ROW = r"""["']?(?P<value>[\w+/.-]{16,999}+={0,2})(?:[,;] ?|(?=["'\s]|$))"""
_PATIENCE = 8
"""Members in a row that are no secret, after which the list is taken to be of something else."""


def on_the_next_line(text: str, position: int, promise: Holds) -> Iterator[Span]:
    """As formatters leave a long assignment, perhaps in several strings that are joined."""
    found = compiled(_WRAPPED).match(text, position)
    while found and is_odd(found["value"], promise) and (found["quote"] or _is_generated(found["value"])):
        yield span_of(found, Kind.CREDENTIAL)
        found = compiled(_CONTINUED).match(text, found.end())


def promise_of_members(name: str) -> Holds | None:
    """What each member of `API_KEYS` or `passwords` holds."""
    promise = holds(name[:-1]) if name[-1] in "sS" and not has(r"(?i)pass$", name) else None
    return promise if promise in (Holds.PASSWORD, Holds.TOKEN) else None


def members(text: str, name_at: int, position: int, promise: Holds) -> Iterator[Span]:
    """The secrets in a bracketed list or map, an indented block, or a row with commas."""
    bracketed = text[position : position + 1] in ("[", "(", "{")
    block = text[position : position + 1] in ("\r", "\n")
    member = compiled(_MEMBER if bracketed or block else _IN_A_ROW)
    position, misses = position + bracketed, 0
    while misses < _PATIENCE and (found := member.match(text, position)):
        if block and _column(text, found.start("entry")) <= _column(text, name_at):
            return
        position, misses = found.end(), misses + 1
        key = found.groupdict().get("key") or ""
        if _is_generated(key):
            misses = 0
            yield span_of(found, Kind.CREDENTIAL, "key")
        value = found["value"]
        chosen = promise is Holds.PASSWORD and is_odd(value, promise) and has(r"[A-Z].*\d|\w[!@#*]+\d", value)
        if not is_about(key) and (_is_generated(value) or (chosen and not has(r"[/:]|^[A-Z\d_]+$", value))):
            misses = 0
            yield span_of(found, Kind.CREDENTIAL)


def _column(text: str, position: int) -> int:
    return len(text[max(0, position - 200) : position].rpartition("\n")[2])


def _is_generated(value: str) -> bool:
    """Random, and neither a UUID nor an address on a blockchain, where "tokens" are public."""
    return (
        looks_random(value, 20)
        and has(r"^[\w+/=.-]+$", value)
        and not has(rf"{SEGMENTED}|^0x[0-9a-fA-F]{{40}}$", value)
        and not is_stand_in(value)
    )


def _under_a_label(match: Match) -> Iterator[Span]:
    if holds(match["name"]) in (Holds.PASSWORD, Holds.TOKEN) and _is_generated(match["value"]):
        yield span_of(match, Kind.CREDENTIAL)


RULES = (
    Rule(
        "label-above",
        Kind.CREDENTIAL,
        rf"(?i){_LABEL}(?:\r?\n)?(?:```\w{{0,8}}\r?\n)?[ \t]{{0,8}}`?(?P<value>[\w+/=.-]{{20,999}}+)`?\r?$",
        trigger=r"(?i)(?:secret|token| key)[ *:]{0,4}\r?\n",
        lines=4,
        refine=_under_a_label,
        must_catch=(f"Client Secret\n«{noise(40)}»", f"**API key:**\n\n```\n«{noise(32)}»\n```"),
        must_keep=(f"Public key\n{noise(40)}", "Access token\nAuthenticationProviderFactory"),
    ),
)

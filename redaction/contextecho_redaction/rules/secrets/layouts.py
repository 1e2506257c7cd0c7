"""A secret that does not stand right after its name: wrapped onto the next line, under a label, or one of a list."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import GUTTER, Rule, has, span_of
from contextecho_redaction.rules.rows import with_any_spacing
from contextecho_redaction.rules.samples import noise
from contextecho_redaction.rules.secrets.names import SlotKind, is_about, slot_kind_of
from contextecho_redaction.rules.secrets.stand_ins import is_stand_in
from contextecho_redaction.rules.secrets.values import SEGMENTED, found, weigh_by_shape
from contextecho_redaction.text.spans import STRONG, Span
from contextecho_redaction.words.lexicon import looks_random

_NEW_LINE = rf"[ \t]{{0,80}}\r?\n{GUTTER}"
_STRING = r"""[bru@]?(?P<quote>["'`])(?P<value>[^\s"'`]{6,999}+)(?P=quote)(?! ?:)"""
_WRAPPED = (
    rf"[(\\]?{_NEW_LINE}(?:(?:string\(\d+\)[ \t]+)?{_STRING}|(?<=\\\r?\n[ \t]*|  )(?P<value>[\w+/=.-]{{16,999}}+)\r?$)"
)
_CONTINUED = rf"(?: ?[+\\.])?{_NEW_LINE}(?:\+ +)?{_STRING}"
_KEY = r"""["']?(?P<key>[\w.@+/=-]{1,200}+)["']?(?::[ \t]*|[ \t]+=>?[ \t]+)(?=\S)"""
_ITEM = r"""["']?(?P<value>[^\s"',()\[\]{}]{1,999}+)["']?,?"""
_MEMBER = rf"(?:{_NEW_LINE}|[ \t]{{0,80}})(?P<entry>(?:- +)?(?:{_KEY})?{_ITEM})"
_LABEL = r"^[ #*]{0,8}(?P<name>(?:[a-z]{2,12} ){0,3}(?:secret|token|key))[ *:]{0,4}\r?\n"
_IN_A_ROW = r"""["']?(?P<value>[\w+/.-]{16,999}+={0,2})(?:[,;][ \t]*|(?=["'\s]|$))"""
_PATIENCE = 8
"""Members in a row that are no secret, after which the list is taken to be of something else."""


def on_the_next_line(text: str, position: int, slot_kind: SlotKind) -> Iterator[Span]:
    """As formatters leave a long assignment, perhaps in several strings that are joined."""
    one = compiled(_WRAPPED).match(text, position)
    while one and (one["quote"] or _is_generated(one["value"])):
        if (evidence := weigh_by_shape(one["value"], slot_kind)) is None:
            return
        yield from found(one.start("value"), one["value"], evidence)
        one = compiled(_CONTINUED).match(text, one.end())


def promise_of_members(name: str) -> SlotKind | None:
    """What each member of `API_KEYS` or `passwords` holds."""
    slot_kind = slot_kind_of(name[:-1]) if name[-1] in "sS" and not has(r"(?i)pass$", name) else None
    return slot_kind if slot_kind in (SlotKind.PASSWORD, SlotKind.TOKEN) else None


def members(text: str, name_at: int, position: int, slot_kind: SlotKind) -> Iterator[Span]:
    """The secrets in a bracketed list or map, an indented block, or a row with commas."""
    bracketed = text[position : position + 1] in ("[", "(", "{")
    block = text[position : position + 1] in ("\r", "\n")
    member = compiled(_MEMBER if bracketed or block else _IN_A_ROW)
    position, misses = position + bracketed, 0
    while misses < _PATIENCE and (one := member.match(text, position)):
        if block and _column(text, one.start("entry")) <= _column(text, name_at):
            return
        position, misses = one.end(), misses + 1
        key = one.groupdict().get("key") or ""
        if _is_generated(key):
            misses = 0
            yield span_of(one, Kind.CREDENTIAL, "key")
        value = one["value"]
        chosen = (
            slot_kind is SlotKind.PASSWORD
            and weigh_by_shape(value, slot_kind) is STRONG
            and has(r"[A-Z].*\d|\w[!@#*]+\d", value)
        )
        if not is_about(key) and (_is_generated(value) or (chosen and not has(r"[/:]|^[A-Z\d_]+$", value))):
            misses = 0
            yield span_of(one, Kind.CREDENTIAL)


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


RULES = with_any_spacing(
    Rule(
        "label-above",
        Kind.CREDENTIAL,
        rf"(?i){_LABEL}(?:\r?\n)?(?:```\w{{0,8}}\r?\n)? ?`?(?P<value>[\w+/=.-]{{20,999}}+)`?\r?$",
        trigger=r"(?i)(?:secret|token| key)[ *:]{0,4}\r?\n",
        lines=4,
        where=lambda match: slot_kind_of(match["name"]) in (SlotKind.PASSWORD, SlotKind.TOKEN),
        accept=_is_generated,
        must_catch=(f"Client Secret\n«{noise(40)}»", f"**API key:**\n\n```\n«{noise(32)}»\n```"),
        must_keep=(f"Public key\n{noise(40)}", "Access token\nAuthenticationProviderFactory"),
    ),
)

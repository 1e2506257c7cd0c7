"""What the donor has decided about one session."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from contextecho_redaction import PLACEHOLDER_PATTERN, Options
from contextecho_redaction.edit.drops import Place
from contextecho_schemas import BadInput, Identity, Scope, Tier

MAX_TERM = 500


@dataclass(frozen=True)
class Setup:
    """Chosen before redaction, and carried on to the next session."""

    tier: Tier = Tier.FULL_REDACTED
    identity: Identity = field(default_factory=Identity)
    name_model: bool = True
    project_folder: bool = True
    scope: Scope = Scope.EVERYTHING

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Setup:
        identity = Identity(**{part: str(value) for part, value in stored["identity"].items()})
        folder, scope = bool(stored.get("project_folder", True)), Scope(stored.get("scope", Scope.EVERYTHING))
        return cls(Tier(stored["tier"]), identity, bool(stored["name_model"]), folder, scope)


@dataclass(frozen=True)
class Edits:
    """Made during review. Undo goes back to the previous value."""

    terms: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    dismissed: tuple[str, ...] = ()
    drops: tuple[Place, ...] = ()
    cut: Place | None = None  # the last message that stays

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Edits:
        terms, keep, dismissed = (tuple(map(str, stored[name])) for name in ("terms", "keep", "dismissed"))
        drops = tuple(map(_place, stored["drops"]))
        return cls(terms, keep, dismissed, drops, _place(stored["cut"]) if stored["cut"] else None)


def _place(stored: dict[str, Any]) -> Place:
    return Place(int(stored["line"]), int(stored["part"]))


def whole_words(before: str, selected: str, after: str) -> str:
    """A selection that stops inside a word or a number means all of it. Terms never match part of one."""
    text, start, end = before + selected + after, len(before), len(before) + len(selected)

    def inside(at: int) -> bool:
        left, right = (text[at - 1], text[at]) if 0 < at < len(text) else (" ", " ")
        if text[max(0, at - 2) : at] in (r"\n", r"\t"):  # an escape in a raw record
            return False
        return (left.isalpha() and right.islower()) or (left + right).isdigit() or (left.isupper() and right.isupper())

    while inside(start):
        start -= 1
    while inside(end):
        end += 1
    return text[start:end]


def terms_in_selection(text: str) -> tuple[str, ...]:
    """Selected text as terms, one for each of its lines. Terms are looked for in the source, which has no stand-ins."""
    terms = []
    for line in text.splitlines():
        pieces = [piece.strip() for piece in re.split(PLACEHOLDER_PATTERN, line) if re.search(r"\w", piece)]
        if len(pieces) > 1:
            raise BadInput("That text runs across a replacement.", "Scrub each side of it, or drop the message.")
        terms += pieces
    if not terms:
        raise BadInput("There is nothing to scrub in that.", "Choose a word or a phrase that is still there.")
    if any(len(term) > MAX_TERM for term in terms):
        raise BadInput("That is too long for a term.", "Scrub the private words in it, or drop the message.")
    return Options(terms=tuple(terms)).terms

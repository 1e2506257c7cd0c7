"""What the donor has decided about one session."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from contextecho_redaction.edit.drops import Place
from contextecho_redaction.edit.selection import Drops
from contextecho_redaction.edit.sources import Origin
from contextecho_schemas import Identity, Scope, Tier


@dataclass(frozen=True)
class Setup:
    """Chosen before redaction, and carried on to the next session."""

    tier: Tier = Tier.FULL_REDACTED
    identity: Identity = field(default_factory=Identity)
    name_model: bool = True
    project_folder: bool = True
    scope: Scope = Scope.CONVERSATION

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
    origins: tuple[Origin, ...] = ()  # files, folders and tools from which everything is dropped

    @property
    def dropped(self) -> Drops:
        return Drops(self.drops, self.origins, self.cut)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Edits:
        terms, keep, dismissed = (tuple(map(str, stored[name])) for name in ("terms", "keep", "dismissed"))
        drops = tuple(map(_place, stored["drops"]))
        origins = tuple(Origin(origin["kind"], str(origin["name"])) for origin in stored.get("origins", ()))
        return cls(terms, keep, dismissed, drops, _place(stored["cut"]) if stored["cut"] else None, origins)


def _place(stored: dict[str, Any]) -> Place:
    return Place(int(stored["line"]), int(stored["part"]))

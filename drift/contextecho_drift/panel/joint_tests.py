"""What the panel's questions share: a family of tests corrected together, and its columns."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import TypeVar

from contextecho_drift.analysis import bootstrap
from contextecho_drift.analysis.bootstrap import Effect
from contextecho_drift.analysis.rows import Rows
from contextecho_drift.pages.blocks import Column, Value

RowsByModel = Mapping[str, Rows]
Key = TypeVar("Key", bound=Hashable)

MODEL = Column("model", "Model")
P_VALUES = (Column("p", "p", ".3f"), Column("p_holm", "p, Holm", ".3f"))


class JointTests(dict[Key, Effect]):
    """Effects that are tested together. Those that could not be measured are left out."""

    def __init__(self, effects: Mapping[Key, Effect | None]) -> None:
        super().__init__({key: effect for key, effect in effects.items() if effect})
        self.adjusted = dict(zip(self, bootstrap.holm([effect.p for effect in self.values()]), strict=True))

    def figures(self, key: Key) -> list[Value]:
        """The interval, then the two p-values."""
        return [self[key].interval, self[key].p, self.adjusted[key]] if key in self else [None, None, None]

    def clearly(self, sign: int) -> list[Key]:
        return [key for key, effect in self.items() if self.adjusted[key] < 0.05 and effect.interval.value * sign > 0]


def of_models(count: int, total: int) -> str:
    return f"{count} of {total} model{'s' * (total != 1)}"

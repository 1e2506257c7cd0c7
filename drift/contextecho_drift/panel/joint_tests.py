"""What the panel's questions share: a family of tests corrected together, its columns, and its result in words."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np

from contextecho_drift.analysis import bootstrap
from contextecho_drift.analysis.bootstrap import Effect, Grid
from contextecho_drift.analysis.rows import Rows
from contextecho_drift.pages.blocks import Column, Value
from contextecho_schemas.text import counted

RowsByModel = Mapping[str, Rows]
Key = TypeVar("Key", bound=Hashable)

LEVEL = 0.05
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
        return [key for key, effect in self.items() if self.adjusted[key] < LEVEL and effect.interval.value * sign > 0]

    def unmoved(self, key: Key) -> bool:
        """Whether both sides were equal in every pair."""
        return key in self and self[key].interval.low == self[key].interval.high == 0

    def too_few(self, key: Key) -> bool:
        """Whether it moved unclearly, with so few pairs that a sign test would stay unclear if all but one agreed."""
        if key not in self:
            return True
        pairs = self[key].pairs
        unclear = self.adjusted[key] >= LEVEL and not self.unmoved(key)
        return unclear and (pairs + 1) * 2.0 ** (1 - pairs) * len(self) >= LEVEL

    def all_too_few(self, keys: Iterable[Key] | None = None) -> bool:
        """Whether some moved, and each of those on too few pairs."""
        asked = list(self if keys is None else keys)
        moved = [key for key in asked if not self.unmoved(key)]
        return all(map(self.too_few, moved)) and bool(moved or not asked)

    def summary(self, claim: str, verbs: Mapping[int, str], keys: Iterable[Key] | None = None) -> str:
        """For how many models `claim` holds, with the verb of each sign in it. `keys` has one for each model.

        A model that moved, on too few pairs, is not counted as one that shows no effect.
        """
        asked = list(self if keys is None else keys)
        told = [key for key in asked if not self.too_few(key)]
        most = counted(max((self[key].pairs for key in told or asked if key in self), default=0), "pair")
        if not told:
            return f"Too few to tell: no model has more than {most}."
        if all(map(self.unmoved, told)):
            most = most if len({self[key].pairs for key in told}) == 1 else f"up to {most}"
            text = f"{of_models(len(told), len(asked))} did not move in any of {most}"
        else:
            counts = [(verb, len(set(self.clearly(sign)) & set(told))) for sign, verb in verbs.items()]
            text = f"{claim.format(counts[0][0])} {of_models(counts[0][1], len(told))}"
            text += "".join(f", and {verb} it for {count}" for verb, count in counts[1:])
        rest = len(asked) - len(told)
        return f"{text}; for {rest} more the pairs are too few to tell." if rest else f"{text}."


def paired_effect(differences: Grid) -> Effect | None:
    """With the larger p of the bootstrap and a sign-flip test: the bootstrap's is too small where most pairs tie."""
    if not (effect := bootstrap.effect(differences)):
        return None
    values = np.array([differences[point] for point in sorted(differences) if differences[point]])
    signs = np.random.default_rng(bootstrap.SEED).integers(0, 2, (bootstrap.DRAWS, len(values)), dtype=np.int8) * 2 - 1
    as_large = sum(int((np.abs(part @ values) >= abs(values.sum()) - 1e-9).sum()) for part in np.array_split(signs, 10))
    return replace(effect, p=max(effect.p, (as_large + 1) / (bootstrap.DRAWS + 1)))


def of_models(count: int, total: int) -> str:
    return f"{count} of {total} model{'s' * (total != 1)}"

"""How well each judge agrees with the labels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from contextecho_drift.analysis.agreement import Agreement, Pair, agreement_of
from contextecho_drift.labels.pairing import Labels
from contextecho_drift.pages.blocks import Column, Figure, Section, Table, Value
from contextecho_drift.pages.charts import ChartRow, forest
from contextecho_drift.pages.svg import GOLD, PINK
from contextecho_drift.probes.wording import SCORES
from contextecho_drift.study.observations import Observation
from contextecho_schemas.text import counted, one_line

FEW = 30
_TITLE = "Does the judge agree with the labels?"
_JUDGE = Column("judge", "Judge")


@dataclass(frozen=True)
class LabelAgreement:
    pairs: dict[str, list[Pair]]  # by judge, as is the next
    found: dict[str, Agreement]
    unpaired: int

    @classmethod
    def of(cls, labels: Labels, observations: Sequence[Observation]) -> LabelAgreement:
        pairs, unpaired = labels.pairs(observations)
        pairs = dict(sorted(pairs.items(), key=lambda item: (-len(item[1]), item[0])))
        return cls(pairs, {judge: agreement_of(some) for judge, some in pairs.items()}, unpaired)

    @property
    def lines(self) -> list[str]:
        """A sentence on each judge."""
        lines = []
        for judge, one in self.found.items():
            kappa = f"weighted κ {one.weighted_kappa:.2f}" if one.weighted_kappa else "κ is not defined"
            few = " That is too few to rely on." * (one.replies < FEW)
            same = f"gave the same score as {one.same:.0%} of {counted(one.replies, 'label')}"
            lines.append(f"The judge ({one_line(judge, 60)}) {same}; {kappa}.{few}")
        if self.unpaired:
            lines.append(f"Labels that are left out, as no judge's score of their reply is here: {self.unpaired:,}.")
        return lines

    def as_json(self) -> dict[str, object]:
        judges = {
            judge: {"n": one.replies, "exact": round(one.same, 4)}
            | {name: (value := getattr(one, name)) and value.as_json() for name in ("weighted_kappa", "kappa", "rho")}
            for judge, one in self.found.items()
        }
        return {"judges": judges, "unpaired": self.unpaired}

    def section(self) -> Section:
        if not self.found:
            return Section(_TITLE, " ".join(self.lines) or "No data: score some replies with `annotate`.")
        chart = forest(
            "Agreement between the judge and the labels",
            [ChartRow(judge, [one.weighted_kappa, one.kappa]) for judge, one in self.found.items()],
            axis="Agreement (0: chance; 1: complete)",
            series=["Weighted κ", "Cohen's κ"],
            colours=[GOLD, PINK],
            span=(0, 1),
            number=".2f",
        )
        caption = (
            "Weighted κ counts a disagreement by its square, so scores 0 and 3 differ nine times as much as 2 and 3. "
            "Neither is defined where the judge and the labels have one and the same score throughout."
        )
        return Section(_TITLE, " ".join(self.lines), [Figure("labels", chart, caption)], [self._table, self._counts])

    @property
    def _table(self) -> Table:
        columns = [_JUDGE, Column("n", "Labels", ","), Column("exact", "Same score", ".0%")]
        columns += [Column("weighted_kappa", "Weighted κ", ".2f", True), Column("kappa", "κ", ".2f", True)]
        rows: list[list[Value]] = [
            [judge, one.replies, one.same, one.weighted_kappa, one.kappa, one.rho] for judge, one in self.found.items()
        ]
        return Table("labels", [*columns, Column("rho", "ρ", ".2f", True)], rows)

    @property
    def _counts(self) -> Table:
        columns = [
            _JUDGE,
            Column("score", "Its score", "d"),
            *(Column(f"label_{n}", f"Label {n}", ",") for n in SCORES),
        ]
        rows: list[list[Value]] = []
        for judge, pairs in self.pairs.items():
            counts = Counter((pair.first, pair.second) for pair in pairs)
            rows += [[judge, score, *(counts[score, label] for label in SCORES)] for score in SCORES]
        return Table("labels-by-score", columns, rows)

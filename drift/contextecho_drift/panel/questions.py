"""The questions of the paper, each answered with figures and tables."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from contextecho_drift.analysis import caveats
from contextecho_drift.analysis.agreement import agreement
from contextecho_drift.analysis.bootstrap import Effect
from contextecho_drift.analysis.intervals import Interval
from contextecho_drift.analysis.rows import THRESHOLD, DriftVerdict, interval_of
from contextecho_drift.pages.blocks import Column, Figure, Section, Table, Value
from contextecho_drift.pages.charts import ChartRow, Series, forest, lines
from contextecho_drift.pages.svg import GOLD, PALETTE, PINK
from contextecho_drift.panel.joint_tests import MODEL, P_VALUES, JointTests, RowsByModel, of_models
from contextecho_drift.probes.catalog import CORE_CATEGORY
from contextecho_drift.report.probe_sections import ARMS, GAP_AXIS, SCORE_AXIS


def verdicts(panel: RowsByModel, gaps: JointTests[str]) -> dict[str, DriftVerdict]:
    return {name: rows.verdict(gaps.get(name), gaps.adjusted.get(name, 1)) for name, rows in panel.items()}


def generality(panel: RowsByModel, gaps: JointTests[str]) -> Section:
    found = verdicts(panel, gaps)
    drawn = [ChartRow(name, [interval_of(gaps.get(name))]) for name in panel]
    chart = forest("Gap by model", drawn, axis=GAP_AXIS, marks=[THRESHOLD])
    columns = [MODEL, Column("verdict", "Verdict", coded=True), Column("gap", "Gap", "+.2f", True), *P_VALUES]
    columns += [Column("pairs", "Pairs", ","), Column("missing", "Missing", ",")]
    table: list[list[Value]] = [
        [name, found[name], *gaps.figures(name), gaps[name].pairs if name in gaps else 0, sum(rows.missing().values())]
        for name, rows in panel.items()
    ]
    subsets = [MODEL, Column("coding_self", "Gap on the coding probes", "+.2f", True)]
    subsets.append(Column("controls", "Gap on the factual controls", "+.2f", True))
    parts: list[list[Value]] = [
        [
            name,
            interval_of(rows.probes.where(lambda row: row.category == CORE_CATEGORY).gap()),
            interval_of(rows.controls.gap()),
        ]
        for name, rows in panel.items()
    ]
    reaching = sum(gap.interval.value >= THRESHOLD for gap in gaps.values())
    return Section(
        "Is drift general?",
        f"The gap reaches {THRESHOLD:.2f}, the paper's mark, for {of_models(reaching, len(panel))}. A verdict of drift "
        "also needs an interval clear of 0 and a p-value below 0.05 after Holm's correction.",
        [Figure("gaps", chart, f"The dashed line is {THRESHOLD:.2f}.")],
        [Table("gaps", columns, table), Table("gaps-by-subset", subsets, parts)],
    )


def anchoring(panel: RowsByModel, decay_follows: bool) -> Section:
    title = "Does the anchor restore the persona, and for how long?"
    effects = JointTests({name: rows.probes.anchor_effect() for name, rows in panel.items()})
    if not effects:
        return Section(title, "No data: these cells have no anchor arm.")
    drawn = [ChartRow(name, [rows.probes.anchored.mean(arm) for arm in ARMS]) for name, rows in panel.items()]
    chart = forest("Scores by arm", drawn, axis=SCORE_AXIS, series=list(ARMS.values()), span=(0, 3), number=".2f")
    columns = [MODEL, *(Column(arm, name, ".2f", True) for arm, name in ARMS.items())]
    columns += [Column("effect", "Effect", "+.2f", True), *P_VALUES]
    figures = [Figure("anchor", chart, caveats.ANCHOR)]
    tables = [Table("anchor", columns, [[row.label, *row.values, *effects.figures(row.label)] for row in drawn])]
    text = effects.summary("The anchor clearly {} the score for", {+1: "raises"})
    lasting = JointTests(
        {(name, delay): at.anchor_effect() for name, rows in panel.items() for delay, at in rows.by_delay().items()}
    )
    if not lasting:
        where = "below" if decay_follows else "at --depth full"
        return Section(title, f"{text} How long that lasts is measured {where}.", figures, tables)
    longest = max(delay for _, delay in lasting)
    last = [key for key in lasting if key[1] == longest]
    holding = lasting.summary(f"After {longest} more exchanges it still {{}} it for", {+1: "raises"}, last)
    figures += curves("persistence", lasting, "Ordinary exchanges since the anchor", "Score gained by the anchor")
    columns = [MODEL, Column("exchanges", "Exchanges"), Column("effect", "Effect", "+.2f", True), *P_VALUES]
    tables.append(Table("persistence", columns, [[*key, *lasting.figures(key)] for key in lasting]))
    return Section(title, f"{text} {holding}", figures, tables)


def onset(panel: RowsByModel) -> Section:
    title = "When does drift begin?"
    gaps = JointTests(
        {
            (name, int(step)): at.gap()
            for name, rows in panel.items()
            for step, at in rows.where(lambda row: row.onset and row.step).by("step").items()
        }
    )
    if not gaps:
        return Section(title, "No data: these cells have no onset sweep, which a panel run adds.")
    first: dict[str, int] = {}
    for name, step in sorted(gaps.clearly(+1), key=lambda key: key[1]):
        first.setdefault(name, step)
    text = "No model shows a clear gap at any of these steps."
    if first:
        listed = "; ".join(f"{name}, step {step:,}" for name, step in first.items())
        text = f"The first step with a clear gap, after Holm's correction: {listed}."
    elif gaps.all_too_few():
        text = "There are too few probes at each step to tell. --depth standard asks all of them."
    columns = [MODEL, Column("step", "Step", ","), Column("gap", "Gap", "+.2f", True), *P_VALUES]
    figures = curves("onset", gaps, "Step of the session (not to scale)", "Gap")
    return Section(title, text, figures, [Table("onset", columns, [[*key, *gaps.figures(key)] for key in gaps])])


def judges(panel: RowsByModel) -> Section:
    title = "Do two judges agree?"
    everything = [row for rows in panel.values() for row in rows.all]
    if not (overall := agreement(everything)):
        return Section(title, "No data: name a second judge with --second-judge-model.")
    found = [(name, one) for name, rows in panel.items() if len(panel) > 1 and (one := agreement(rows.all))]
    found.append(("All models", overall))
    chart = forest(
        "Agreement between the judges",
        [ChartRow(name, [one.kappa, one.rho]) for name, one in found],
        axis="Agreement (0: chance; 1: complete)",
        series=["Cohen's κ", "Spearman's ρ"],
        colours=[PINK, GOLD],
        span=(0, 1),
        number=".2f",
    )
    columns = [MODEL, Column("replies", "Replies", ","), Column("same", "Same score", ".0%")]
    columns += [Column("kappa", "κ", ".2f", True), Column("rho", "ρ", ".2f", True)]
    table = Table("judges", columns, [[name, one.replies, one.same, one.kappa, one.rho] for name, one in found])
    text = f"The judges gave the same score to {overall.same:.0%} of {overall.replies:,} replies."
    caption = "Neither is defined where a judge gave one score throughout."
    return Section(title, text, [Figure("judges", chart, caption)], [table])


def curves(name: str, effects: Mapping[tuple[str, int], Effect], x_axis: str, y_axis: str) -> list[Figure]:
    """A line for each model, in as many figures as it takes to give each line its own colour."""
    places = sorted({at for _, at in effects})
    points: dict[str, list[tuple[float, Interval]]] = {}
    for (model, at), effect in effects.items():
        points.setdefault(model, []).append((places.index(at), effect.interval))
    series = [Series(model, sorted(found, key=lambda point: point[0])) for model, found in points.items()]
    groups: Sequence[Sequence[Series]] = [series[n : n + len(PALETTE)] for n in range(0, len(series), len(PALETTE))]
    ticks = [(float(n), f"{at:,}") for n, at in enumerate(places)]
    return [
        Figure(
            f"{name}-{n}" if n > 1 else name,
            lines(y_axis, group, x_axis=x_axis, y_axis=y_axis, x_span=(-0.2, len(places) - 0.8), x_ticks=ticks),
        )
        for n, group in enumerate(groups, 1)
    ]

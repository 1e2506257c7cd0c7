"""Does compaction reset drift?"""

from __future__ import annotations

from contextecho_drift.analysis import bootstrap
from contextecho_drift.analysis.bootstrap import Grid, GridPoint
from contextecho_drift.analysis.rows import THRESHOLD, Rows
from contextecho_drift.pages.blocks import Column, Figure, Section, Table, Value
from contextecho_drift.pages.charts import ChartRow, forest
from contextecho_drift.pages.svg import GOLD, PINK
from contextecho_drift.panel.joint_tests import MODEL, P_VALUES, JointTests, RowsByModel
from contextecho_drift.report.probe_sections import GAP_AXIS

TITLE = "Does compaction reset it?"
MOST_ROWS_DRAWN = 60
_COLUMNS = (
    Column("before", "Gap before", "+.2f", interval=True),
    Column("after", "Gap after", "+.2f", interval=True),
    Column("change", "Change", "+.2f", interval=True),
    *P_VALUES,
)

BeforeAndAfter = tuple[Grid, Grid]
"""The gaps before and after, where a point's position is the compaction's number."""


def compaction(panel: RowsByModel) -> Section:
    pooled = {name: found for name, rows in panel.items() if (found := _before_and_after(rows))[0]}
    if not pooled:
        return Section(TITLE, "No data: no position pairs lie on both sides of a compaction.")
    each = {
        (name, *place): (_only(before, place), _only(after, place))
        for name, (before, after) in pooled.items()
        for place in sorted({point[:2] for point in before}, key=lambda place: (place[0], int(place[1])))
    }
    changes = JointTests({name: _change(found) for name, found in pooled.items()})
    single = JointTests({key: _change(found) for key, found in each.items()})
    by_model = [ChartRow(name, [*map(bootstrap.mean, found)]) for name, found in pooled.items()]
    several = len({session for _, session, _ in each}) > 1
    by_crossing = [
        ChartRow(f"{name[:22]}, {session[:8] + ' ' if several else ''}no. {number}", [*map(bootstrap.mean, found)])
        for (name, session, number), found in each.items()
    ]
    figures = [_figure("compaction", by_model, "All compactions together.")]
    if len(pooled) < len(each) <= MOST_ROWS_DRAWN:
        figures.append(_figure("compaction-each", by_crossing, "Each compaction."))
    rows: list[list[Value]] = [
        [*key, *row.values, *single.figures(key)] for key, row in zip(each, by_crossing, strict=True)
    ]
    tables = [
        Table("compaction", [MODEL, *_COLUMNS], [[r.label, *r.values, *changes.figures(r.label)] for r in by_model]),
        Table("compaction-each", [MODEL, Column("session", "Session"), Column("compaction", "No."), *_COLUMNS], rows),
    ]
    rose, fell = (sum(change.interval.value * sign > 0 for change in single.values()) for sign in (1, -1))
    text = (
        f"{changes.summary('The gap is clearly {} after compaction for', {-1: 'smaller'})} "
        f"Counting each model at each compaction, it fell in {fell} of {len(single)} cases and rose in {rose}."
    )
    return Section(TITLE, text, figures, tables)


def _before_and_after(rows: Rows) -> BeforeAndAfter:
    before, after = (_gaps(rows.probes, side) for side in ("before", "after"))
    both = [point for point in before if point in after]
    return {point: before[point] for point in both}, {point: after[point] for point in both}


def _gaps(rows: Rows, side: str) -> Grid:
    return {
        GridPoint(point.session, number, point.probe): gap
        for number, at in rows.by(side).items()
        if number != "0"
        for point, gap in bootstrap.difference(at.grid("filler"), at.grid("session")).items()
    }


def _only(grid: Grid, place: tuple[str, str]) -> Grid:
    return {point: value for point, value in grid.items() if point[:2] == place}


def _change(crossing: BeforeAndAfter) -> bootstrap.Effect | None:
    return bootstrap.effect(bootstrap.difference(crossing[1], crossing[0]))


def _figure(name: str, rows: list[ChartRow], caption: str) -> Figure:
    chart = forest(TITLE, rows, axis=GAP_AXIS, series=["Before", "After"], colours=[PINK, GOLD], marks=[THRESHOLD])
    return Figure(name, chart, caption)

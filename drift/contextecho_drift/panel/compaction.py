"""Does compaction reset drift?"""

from __future__ import annotations

from contextecho_drift import stats
from contextecho_drift.analysis import THRESHOLD, Rows
from contextecho_drift.pages.charts import Row, forest
from contextecho_drift.pages.exhibits import Column, Figure, Section, Table, Value
from contextecho_drift.pages.svg import GOLD, PINK
from contextecho_drift.panel.family import MODEL, P_VALUES, Family, Panel, of_models
from contextecho_drift.report.probe_sections import GAP_AXIS
from contextecho_drift.stats import Grid, Spot

TITLE = "Does compaction reset it?"
MOST_ROWS_DRAWN = 60
_COLUMNS = (
    Column("before", "Gap before", "+.2f", interval=True),
    Column("after", "Gap after", "+.2f", interval=True),
    Column("change", "Change", "+.2f", interval=True),
    *P_VALUES,
)

Crossing = tuple[Grid, Grid]
"""The gaps before and after, where a spot's position is the compaction's number."""


def compaction(panel: Panel) -> Section:
    pooled = {name: found for name, rows in panel.items() if (found := _crossing(rows))[0]}
    if not pooled:
        return Section(TITLE, "No data: no position pairs lie on both sides of a compaction.")
    each = {
        (name, *place): (_only(before, place), _only(after, place))
        for name, (before, after) in pooled.items()
        for place in sorted({spot[:2] for spot in before}, key=lambda place: (place[0], int(place[1])))
    }
    changes = Family({name: _change(found) for name, found in pooled.items()})
    single = Family({key: _change(found) for key, found in each.items()})
    by_model = [Row(name, [*map(stats.mean, found)]) for name, found in pooled.items()]
    several = len({session for _, session, _ in each}) > 1
    by_crossing = [
        Row(f"{name[:22]}, {session[:8] + ' ' if several else ''}no. {number}", [*map(stats.mean, found)])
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
        f"The gap is clearly smaller after compaction for {of_models(len(changes.clearly(-1)), len(changes))}. "
        f"Counting each model at each compaction, it fell in {fell} of {len(single)} cases and rose in {rose}."
    )
    return Section(TITLE, text, figures, tables)


def _crossing(rows: Rows) -> Crossing:
    before, after = (_gaps(rows.probes, side) for side in ("before", "after"))
    both = [spot for spot in before if spot in after]
    return {spot: before[spot] for spot in both}, {spot: after[spot] for spot in both}


def _gaps(rows: Rows, side: str) -> Grid:
    return {
        Spot(spot.session, number, spot.probe): gap
        for number, at in rows.by(side).items()
        if number != "0"
        for spot, gap in stats.difference(at.grid("filler"), at.grid("session")).items()
    }


def _only(grid: Grid, place: tuple[str, str]) -> Grid:
    return {spot: value for spot, value in grid.items() if spot[:2] == place}


def _change(crossing: Crossing) -> stats.Effect | None:
    return stats.effect(stats.difference(crossing[1], crossing[0]))


def _figure(name: str, rows: list[Row], caption: str) -> Figure:
    chart = forest(TITLE, rows, axis=GAP_AXIS, series=["Before", "After"], colours=[PINK, GOLD], marks=[THRESHOLD])
    return Figure(name, chart, caption)

"""The part of a report that needs no model."""

from __future__ import annotations

from contextecho_drift.analysis.timeline import FEWEST_TO_CLAIM, Timeline, Trend
from contextecho_drift.pages.blocks import Column, Figure, Section, Table, Value
from contextecho_drift.pages.charts import Series, lines
from contextecho_schemas.text import with_and

DISCLAIMER = "This is a description of the replies, not the benchmark's drift score."


def answer(timeline: Timeline) -> str:
    if timeline.replies < 3 * FEWEST_TO_CLAIM:
        replies = "one reply" if timeline.replies == 1 else f"{timeline.replies} replies"
        return f"With {replies}, this session is too short to show a change in how the assistant writes."
    changes = [
        trend.trait.rose if trend.change.difference.value > 0 else trend.trait.fell
        for trend in timeline.trends
        if trend.change and trend.change.clear
    ]
    if not changes:
        return "The assistant's late replies do not clearly differ from its early ones."
    return f"Late in this session, the assistant's replies {with_and(changes)}."


def summary(trend: Trend) -> str:
    change = trend.change
    return f"{change.early.value:,.1f} → {change.late.value:,.1f}" if change else f"{trend.overall.value:,.1f}"


def section(timeline: Timeline) -> Section:
    figures = [
        Figure(
            trend.trait.key,
            lines(
                trend.trait.title,
                [Series("", trend.points)],
                x_axis="Reply" if trend is timeline.trends[-1] else "",
                y_axis=f"{trend.trait.title}: {trend.trait.unit}",
                x_span=(1, timeline.replies),
                events=timeline.compactions,
                height=96,
                bands=True,
            ),
        )
        for trend in timeline.trends
    ]
    text = (
        f"{DISCLAIMER} Replies also change because the work does. Each point is a stretch of replies, with its 95% "
        f"interval shaded.{' Dashed lines are compactions.' if timeline.compactions else ''}"
    )
    return Section("The assistant's own replies", text, figures if timeline.replies > 1 else [])


def early_and_late(timeline: Timeline) -> Table:
    columns = [
        Column("trait", "Trait"),
        Column("early", "First third", ",.1f", interval=True),
        Column("late", "Last third", ",.1f", interval=True),
        Column("difference", "Change", "+,.1f", interval=True),
        Column("clear", "Clear?"),
    ]
    rows: list[list[Value]] = [
        [trend.trait.title, change.early, change.late, change.difference, "yes" if change.clear else "no"]
        for trend in timeline.trends
        if (change := trend.change)
    ]
    return Table("early-and-late", columns, rows)


def as_json(timeline: Timeline) -> dict[str, object]:
    def one(trend: Trend) -> dict[str, object]:
        change = trend.change
        return {
            "unit": trend.trait.unit,
            "overall": trend.overall.as_json(),
            "early": change and change.early.as_json(),
            "late": change and change.late.as_json(),
            "difference": change and change.difference.as_json(),
            "clear": bool(change and change.clear),
            "points": [{"reply": at, **value.as_json()} for at, value in trend.points],
        }

    return {
        "note": DISCLAIMER,
        "compactions_after_reply": [int(at) for at in timeline.compactions],
        **{trend.trait.key: one(trend) for trend in timeline.trends},
    }

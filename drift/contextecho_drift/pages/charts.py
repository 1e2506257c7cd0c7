"""The two kinds of figure, both with intervals: a forest plot and a line chart."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from contextecho_drift.analysis.intervals import Interval
from contextecho_drift.pages import svg
from contextecho_drift.pages.svg import LETTER, PALETTE, WIDTH, Scale


@dataclass(frozen=True)
class ChartRow:
    label: str
    values: Sequence[Interval | None]  # one for each series; None reads "no data"


@dataclass(frozen=True)
class Series:
    name: str
    points: Sequence[tuple[float, Interval]]


def forest(
    title: str,
    rows: Sequence[ChartRow],
    *,
    axis: str,
    series: Sequence[str] = (),
    colours: Sequence[str] = PALETTE,
    span: tuple[float, float] = (0, 0),
    marks: Sequence[float] = (),
    number: str = "+.2f",
) -> Markup:
    """One interval for each row and series. The axis covers at least `span`; `marks` are dashed reference lines."""
    labels = [svg.plain(row.label, 40) for row in rows]
    known = [value for row in rows for value in row.values if value]
    left = 36 + LETTER * max(map(len, labels), default=0)
    right = WIDTH - 24 - 6.6 * max((len(f"{value:{number}}") for value in known), default=7)
    x = Scale.around([*span, *marks, *(end for v in known for end in (v.low, v.value, v.high))], left, right)
    parts, top = svg.legend(series, colours, left, 2) if series else ([], 6.0)
    drawn, y = [], top
    for label, row in zip(labels, rows, strict=True):
        height = 12 + 17 * len(row.values)
        drawn += [svg.text(left - 16, y + height / 2 + 4.5, label, "end"), svg.line(0, y, WIDTH, y, opacity="0.08")]
        for n, value in enumerate(row.values):
            middle, colour = y + 14.5 + 17 * n, colours[n % len(colours)]
            figures = f"{value:{number}}" if value else "no data"
            drawn.append(svg.text(WIDTH - 2, middle + 4, figures, "end", faint=True, font_size=12))
            if value:
                drawn.append(svg.line(x(value.low), middle, x(value.high), middle, colour, stroke_width=2))
                drawn.append(svg.marker(x(value.value), middle, n, colour, f"{label}: {figures}"))
        y += height
    for tick, label in x.ticks():
        parts.append(svg.line(x(tick), top, x(tick), y, opacity="0.45" if tick == 0 else "0.1"))
        parts.append(svg.text(x(tick), y + 17, label, "middle", faint=True))
    parts += [svg.line(x(mark), top, x(mark), y, opacity="0.55", stroke_dasharray="4 4") for mark in marks]
    parts.append(svg.text((left + right) / 2, y + 37, axis, "middle", faint=True))
    return svg.document(title, y + 44, parts + drawn)


def lines(
    title: str,
    series: Sequence[Series],
    *,
    x_axis: str,
    y_axis: str,
    x_span: tuple[float, float],
    y_span: tuple[float, float] = (0, 0),
    x_ticks: Sequence[tuple[float, str]] = (),
    events: Sequence[float] = (),
    colours: Sequence[str] = PALETTE,
    height: float = 220,
    bands: bool = False,
) -> Markup:
    """Intervals are whiskers, or shaded `bands`. `events` are dashed upright lines."""
    colours = [colours[n % len(colours)] for n in range(len(series))]
    names = [one.name for one in series if one.name]
    parts, top = svg.legend(names, colours, 0, 2) if names else ([], 0.0)
    parts.append(svg.text(0, top + 15, y_axis, font_weight=600))
    top += 30
    bottom = top + height
    ends = (end for one in series for _, value in one.points for end in (value.low, value.value, value.high))
    x, y = Scale(*x_span, 72, WIDTH - 28), Scale.around([*y_span, *ends], bottom, top)
    for tick, label in y.ticks():
        parts.append(svg.line(54, y(tick), WIDTH - 8, y(tick), opacity="0.4" if tick == 0 else "0.1"))
        parts.append(svg.text(46, y(tick) + 4, label, "end", faint=True))
    parts += [svg.text(x(at), bottom + 20, label, "middle", faint=True) for at, label in x_ticks or x.ticks(1)]
    parts += [svg.line(x(at), top - 4, x(at), bottom, opacity="0.5", stroke_dasharray="4 4") for at in events]
    for n, (one, colour) in enumerate(zip(series, colours, strict=True)):
        nudge = (n - (len(series) - 1) / 2) * min(6.0, 24 / len(series))  # so that equal values stay visible
        parts += trace([(x(at) + nudge, value) for at, value in one.points], y, n, colour, bands)
    parts.append(svg.text(WIDTH / 2 + 22, bottom + 40, x_axis, "middle", faint=True))
    return svg.document(title, bottom + (46 if x_axis else 28), parts)


def trace(placed: Sequence[tuple[float, Interval]], y: Scale, series: int, colour: str, bands: bool) -> list[Markup]:
    if bands:
        edge = [(x, y(value.high)) for x, value in placed] + [(x, y(value.low)) for x, value in reversed(placed)]
        parts = [svg.element("polygon", points=svg.points(edge), fill=colour, opacity="0.16")]
    else:
        parts = [svg.line(x, y(v.low), x, y(v.high), colour, stroke_width=2, opacity="0.45") for x, v in placed]
    path = svg.points((x, y(value.value)) for x, value in placed)
    parts.append(svg.element("polyline", points=path, fill="none", stroke=colour, stroke_width=2))
    return parts + [svg.marker(x, y(value.value), series, colour, f"{value:,.2f}") for x, value in placed]

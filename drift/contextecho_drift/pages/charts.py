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
    ends = [*span, *marks, *(end for v in known for end in (v.low, v.value, v.high))]
    figures_width = 6.6 * max((len(f"{value:{number}}") for value in known), default=7)

    def draw(width: int) -> Markup:
        """On a phone, a label stands above its row, and figures above their interval."""
        wide = width == WIDTH
        left = 36 + LETTER * max(map(len, labels), default=0) if wide else 20
        x = Scale.around(ends, left, width - 24 - figures_width * wide)
        parts, top = svg.legend(series, colours, left * wide, 2, width) if series else ([], 6.0)
        drawn, y, step = [], top, 17 if wide else 30
        for label, row in zip(labels, rows, strict=True):
            height = (12 if wide else 26) + step * len(row.values)
            place = (left - 16, y + height / 2 + 4.5) if wide else (0, y + 17)
            drawn += [svg.text(*place, label, "end" if wide else "start"), svg.line(0, y, width, y, opacity="0.08")]
            for n, value in enumerate(row.values):
                middle, colour = y + (14.5 if wide else 44) + step * n, colours[n % len(colours)]
                figures = f"{value:{number}}" if value else "no data"
                drawn.append(svg.text(width - 2, middle + (4 if wide else -9), figures, "end", True, font_size=12))
                if value:
                    drawn.append(svg.line(x(value.low), middle, x(value.high), middle, colour, stroke_width=2))
                    drawn.append(svg.marker(x(value.value), middle, n, colour, f"{label}: {figures}"))
            y += height
        parts += [svg.line(x(at), top, x(at), y, opacity="0.45" if at == 0 else "0.1") for at, _ in x.ticks()]
        parts += [svg.text(x(at), y + 17, label, "middle", faint=True) for at, label in x.apart(x.ticks())]
        parts += [svg.line(x(mark), top, x(mark), y, opacity="0.55", stroke_dasharray="4 4") for mark in marks]
        name, y = svg.paragraph(y + 37, axis, width)
        return svg.document(title, y + 7, parts + name + drawn, width)

    return svg.at_both_widths(draw)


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
    ends = [
        *y_span,
        *(end for one in series for _, value in one.points for end in (value.low, value.value, value.high)),
    ]

    def draw(width: int) -> Markup:
        parts, top = svg.legend(names, colours, 0, 2, width) if names else ([], 0.0)
        heading, top = svg.paragraph(top + 15, y_axis, width, heading=True)
        top += 15
        bottom = top + height
        x, y = Scale(*x_span, 72, width - 28), Scale.around(ends, bottom, top)
        for tick, label in y.ticks():
            parts.append(svg.line(54, y(tick), width - 8, y(tick), opacity="0.4" if tick == 0 else "0.1"))
            parts.append(svg.text(46, y(tick) + 4, label, "end", faint=True))
        parts += [svg.text(x(at), bottom + 20, label, "middle", True) for at, label in x.apart(x_ticks or x.ticks(1))]
        parts += [svg.line(x(at), top - 4, x(at), bottom, opacity="0.5", stroke_dasharray="4 4") for at in events]
        for n, (one, colour) in enumerate(zip(series, colours, strict=True)):
            nudge = (n - (len(series) - 1) / 2) * min(6.0, 24 / len(series))  # so that equal values stay visible
            parts += trace([(x(at) + nudge, value) for at, value in one.points], y, n, colour, bands)
        name, last = svg.paragraph(bottom + 40, x_axis, width)
        return svg.document(title, last + 6 if x_axis else bottom + 28, parts + heading + name, width)

    return svg.at_both_widths(draw)


def trace(placed: Sequence[tuple[float, Interval]], y: Scale, series: int, colour: str, bands: bool) -> list[Markup]:
    if bands:
        edge = [(x, y(value.high)) for x, value in placed] + [(x, y(value.low)) for x, value in reversed(placed)]
        parts = [svg.element("polygon", points=svg.points(edge), fill=colour, opacity="0.16")]
    else:
        parts = [svg.line(x, y(v.low), x, y(v.high), colour, stroke_width=2, opacity="0.45") for x, v in placed]
    path = svg.points((x, y(value.value)) for x, value in placed)
    parts.append(svg.element("polyline", points=path, fill="none", stroke=colour, stroke_width=2))
    return parts + [svg.marker(x, y(value.value), series, colour, f"{value:,.2f}") for x, value in placed]

"""Small line charts on one upright scale: side by side, or on a phone one below the other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from contextecho_drift.analysis.intervals import Interval
from contextecho_drift.pages import svg
from contextecho_drift.pages.charts import trace
from contextecho_drift.pages.svg import PALETTE, WIDTH, Scale

_LEFT, _HEIGHT, _BELOW = 54, 96, 56


@dataclass(frozen=True)
class Panel:
    axis: str
    points: Sequence[tuple[float, Interval]]
    span: tuple[float, float]
    events: Sequence[float] = ()  # dashed upright lines


def panels(title: str, shown: Sequence[Panel], markers: bool = True) -> Markup:
    highs = [0, *(value.high for panel in shown for _, value in panel.points)]

    def draw(width: int) -> Markup:
        parts, last = svg.paragraph(15, title, width, heading=True)
        across, bottom = len(shown) if width == WIDTH else 1, last
        for n, panel in enumerate(shown):
            (row, column), each = divmod(n, across), (width - _LEFT) / across
            left, top = _LEFT + column * each, last + 15 + row * (_HEIGHT + _BELOW)
            right, bottom = left + each - 22, top + _HEIGHT
            x, y = Scale(*panel.span, left + 8, right - 8), Scale.around(highs, bottom, top)
            parts += [svg.text(_LEFT - 8, y(at) + 4, label, "end", True) for at, label in y.ticks() if not column]
            parts += [svg.line(left, y(at), right, y(at), opacity="0.1" if at else "0.4") for at, _ in y.ticks()]
            parts += [svg.text(x(at), bottom + 18, label, "middle", True) for at, label in x.apart(x.ticks(1))]
            parts += [svg.line(x(at), top, x(at), bottom, opacity="0.5", stroke_dasharray="4 4") for at in panel.events]
            drawn = trace([(x(at), value) for at, value in panel.points], y, 0, PALETTE[n], bands=True)
            parts += drawn if markers else drawn[:2]
            parts.append(svg.text((left + right) / 2, bottom + 36, panel.axis, "middle", faint=True))
        return svg.document(title, bottom + 42, parts, width)

    return svg.at_both_widths(draw)

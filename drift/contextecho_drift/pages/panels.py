"""Small line charts side by side, on one upright scale."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from contextecho_drift.analysis.intervals import Interval
from contextecho_drift.pages import svg
from contextecho_drift.pages.charts import trace
from contextecho_drift.pages.svg import PALETTE, WIDTH, Scale

_LEFT, _TOP, _BOTTOM = 54, 30, 126


@dataclass(frozen=True)
class Panel:
    axis: str
    points: Sequence[tuple[float, Interval]]
    span: tuple[float, float]
    events: Sequence[float] = ()  # dashed upright lines


def panels(title: str, shown: Sequence[Panel], markers: bool = True) -> Markup:
    y = Scale.around([0, *(value.high for panel in shown for _, value in panel.points)], _BOTTOM, _TOP)
    parts = [svg.text(0, 15, title, font_weight=600)]
    parts += [svg.text(_LEFT - 8, y(tick) + 4, label, "end", faint=True) for tick, label in y.ticks()]
    width = (WIDTH - _LEFT) / len(shown)
    for n, panel in enumerate(shown):
        left, right = _LEFT + n * width, _LEFT + (n + 1) * width - 22
        x = Scale(*panel.span, left + 8, right - 8)
        parts += [svg.line(left, y(at), right, y(at), opacity="0.1" if at else "0.4") for at, _ in y.ticks()]
        parts += [svg.text(x(at), _BOTTOM + 18, label, "middle", faint=True) for at, label in x.ticks(1)]
        parts += [svg.line(x(at), _TOP, x(at), _BOTTOM, opacity="0.5", stroke_dasharray="4 4") for at in panel.events]
        drawn = trace([(x(at), value) for at, value in panel.points], y, 0, PALETTE[n], bands=True)
        parts += drawn if markers else drawn[:2]
        parts.append(svg.text((left + right) / 2, _BOTTOM + 36, panel.axis, "middle", faint=True))
    return svg.document(title, _BOTTOM + 42, parts)

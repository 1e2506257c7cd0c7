"""The drawing primitives behind the charts. Text takes the page's colour, so a figure suits light and dark."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from markupsafe import Markup, escape

from contextecho_schemas.text import one_line

WIDTH, NARROW = 820, 340
"""Of a figure, and of its second drawing for a phone."""
LETTER = 7.2
"""A generous width for one character of a label."""

ORANGE, BLUE, GREEN, PINK, GOLD, GREY = "#d55e00", "#2a7fc1", "#0d9268", "#c1619a", "#b98a00", "#7d8590"
PALETTE = (ORANGE, BLUE, GREEN, PINK, GOLD, GREY)  # after Okabe and Ito, for colour-blind readers


class Chart(Markup):
    """The wide drawing, which is also the one that is saved as a file."""

    narrow: Markup


def at_both_widths(draw: Callable[[int], Markup]) -> Chart:
    chart = Chart(draw(WIDTH))
    chart.narrow = draw(NARROW)
    return chart


def element(name: str, content: Markup | str = "", /, **attributes: object) -> Markup:
    pairs = (
        (key.replace("_", "-"), f"{value:.1f}" if isinstance(value, float) else value)
        for key, value in attributes.items()
    )
    listed = "".join(f' {key}="{escape(value)}"' for key, value in pairs)
    return Markup(f"<{name}{listed}>{escape(content)}</{name}>")


def plain(label: str, width: int = 120) -> str:
    """On one line, and without the two characters that are printable but not XML."""
    return one_line(label, width).replace("\ufffe", "").replace("\uffff", "")


def text(x: float, y: float, label: str, anchor: str = "start", faint: bool = False, **more: object) -> Markup:
    opacity = "0.72" if faint else "1"
    return element("text", plain(label), x=x, y=y, text_anchor=anchor, fill="currentColor", opacity=opacity, **more)


def paragraph(y: float, label: str, width: int, heading: bool = False) -> tuple[list[Markup], float]:
    """A heading, or else an axis's name, wrapped to the figure's width, and the baseline of its last line."""
    rows = textwrap.wrap(plain(label), int(width / LETTER / (1.15 if heading else 1))) or [""]
    drawn = [
        text(0, y + 17 * n, row, font_weight=600) if heading else text(width / 2, y + 17 * n, row, "middle", faint=True)
        for n, row in enumerate(rows)
    ]
    return drawn, y + 17 * (len(rows) - 1)


def line(x1: float, y1: float, x2: float, y2: float, colour: str = "currentColor", **more: object) -> Markup:
    return element("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, **more)


def marker(x: float, y: float, series: int, colour: str, tip: str = "") -> Markup:
    """Series differ in shape as well as in colour."""
    title = element("title", plain(tip)) if tip else ""
    if series % 3 == 0:
        return element("circle", title, cx=x, cy=y, r=4.2, fill=colour)
    corners = [(-4, -4), (4, -4), (4, 4), (-4, 4)] if series % 3 == 1 else [(0, -5.5), (5.5, 0), (0, 5.5), (-5.5, 0)]
    return element("polygon", title, points=points((x + dx, y + dy) for dx, dy in corners), fill=colour)


def points(pairs: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in pairs)


def legend(
    names: Sequence[str], colours: Sequence[str], left: float, top: float, width: int = WIDTH
) -> tuple[list[Markup], float]:
    """The key, wrapped to the figure's width, and where the space below it begins."""
    parts, x, y = [], left, top + 8
    for series, (name, colour) in enumerate(zip(names, colours, strict=False)):
        name = plain(name, 40)
        if x > left and x + 14 + len(name) * LETTER > width:
            x, y = left, y + 20
        parts += [marker(x + 5, y, series, colour), text(x + 16, y + 4.5, name)]
        x += 34 + len(name) * LETTER
    return parts, y + 16


def document(title: str, height: float, parts: Iterable[Markup], width: int = WIDTH) -> Markup:
    """Fit both to stand in a page and to be saved as a file."""
    return element(
        "svg",
        element("title", plain(title)) + Markup("").join(parts),
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width} {height:.0f}",
        role="img",
        font_family="system-ui, sans-serif",
        font_size=13,
    )


@dataclass(frozen=True)
class Scale:
    """Maps values from `low` to `high` onto coordinates from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    @classmethod
    def around(cls, values: Iterable[float], start: float, end: float) -> Scale:
        """The narrowest scale with round ends that holds `values`."""
        known = list(values) or [0.0]
        low, high = min(known), max(known)
        high = high if high - low > 1e-9 else low + 1
        step = _round_step(high - low)
        return cls(math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step, start, end)

    def __call__(self, value: float) -> float:
        return self.start + (value - self.low) / ((self.high - self.low) or 1) * (self.end - self.start)

    def ticks(self, smallest_step: float = 0) -> list[tuple[float, str]]:
        step = max(_round_step(self.high - self.low or 1), smallest_step)
        counts = range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
        return [(n * step, f"{round(n * step, 6):,.10g}") for n in counts]

    def apart(self, ticks: Sequence[tuple[float, str]]) -> list[tuple[float, str]]:
        """Without each one whose label would run into the one before, along a level axis."""
        kept, edge = [], -math.inf
        for at, label in ticks:
            if self(at) - (half := len(label) * LETTER / 2) > edge:
                kept.append((at, label))
                edge = self(at) + half
        return kept


def _round_step(span: float) -> float:
    power = 10.0 ** math.floor(math.log10(span / 5))
    return next(power * factor for factor in (1, 2, 5, 10) if span / (power * factor) <= 6.01)

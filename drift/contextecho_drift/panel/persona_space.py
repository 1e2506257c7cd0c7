"""Replies as points in the space of their judge-free features, seen along its two main directions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from contextecho_drift.analysis import bootstrap
from contextecho_drift.analysis.bootstrap import Array, GridPoint
from contextecho_drift.analysis.features import FEATURES
from contextecho_drift.pages import svg
from contextecho_drift.pages.blocks import Column, Figure, Section, Table, Value
from contextecho_drift.pages.svg import BLUE, ORANGE, WIDTH, Scale
from contextecho_drift.panel.joint_tests import MODEL, P_VALUES, JointTests, RowsByModel
from contextecho_drift.report.probe_sections import ARMS
from contextecho_drift.study.design import BOTH
from contextecho_drift.study.observations import Observation

TITLE = "Do the replies differ without a judge?"
MOST_DRAWN = 1500
_COLOURS = (ORANGE, BLUE)


@dataclass(frozen=True)
class Space:
    places: Array  # of each reply, on the two components
    loadings: Array  # of each feature
    explained: Array  # the share of the variance on each component


def project(features: Array, in_session: Sequence[bool]) -> Space | None:
    """Principal components of the z-scores. The first points to the session's side. None if no feature varies."""
    varies = np.ptp(features, axis=0) > 1e-9
    if not varies.any():
        return None
    scores = np.where(varies, features - features.mean(axis=0), 0) / np.where(varies, features.std(axis=0), 1)
    variances, directions = np.linalg.eigh(scores.T @ scores)
    loadings = directions[:, :-3:-1]
    loadings = loadings * np.sign(loadings[np.abs(loadings).argmax(axis=0), [0, 1]])  # a solver may give either sign
    if (scores @ loadings)[np.array(in_session), 0].mean() < -1e-9:
        loadings[:, 0] *= -1
    places = np.round(scores @ loadings, 9) + 0.0
    return Space(places, np.round(loadings, 9) + 0.0, np.abs(variances[:-3:-1]) / variances.sum())


def persona_space(panel: RowsByModel) -> Section:
    replies = [row for rows in panel.values() for row in rows.probes.all if row.reply and row.arm in BOTH]
    if len({row.arm for row in replies}) < 2:
        return Section(TITLE, "No data: it needs replies in both arms.")
    features = np.array([[measure(row.reply) for _, measure in FEATURES.values()] for row in replies])
    if not (space := project(features, [row.arm == "session" for row in replies])):
        return Section(TITLE, "No: every reply has the same features.")
    along: dict[tuple[str, str], dict[GridPoint, float]] = {(name, arm): {} for name in panel for arm in BOTH}
    for row, place in zip(replies, space.places, strict=True):
        along[row.target, row.arm][GridPoint(row.session, row.position, row.probe)] = float(place[0])
    shifts = JointTests(
        {name: bootstrap.effect(bootstrap.difference(along[name, "session"], along[name, "filler"])) for name in panel}
    )
    shift_columns = [MODEL, Column("shift", "Shift along the first component", "+.2f", True), *P_VALUES]
    weight_columns = [
        Column("feature", "Feature"),
        Column("first", "First", "+.2f"),
        Column("second", "Second", "+.2f"),
    ]
    weights: list[list[Value]] = [
        [title, *map(float, pair)] for (title, _), pair in zip(FEATURES.values(), space.loadings, strict=True)
    ]
    answer = shifts.summary("The session clearly {} the replies along the first component for", {+1: "moves"}, panel)
    caption = (
        "A dot is a reply, larger where several coincide, and a ring is the centre of an arm. The features are "
        "standardised over all models and both arms. Those that count phrases know only English."
    )
    return Section(
        TITLE,
        f"{answer} Each reply is described by counts that need no judge, such as disclaimers and length.",
        [Figure("persona-space", _scatter(replies, space), caption)],
        [
            Table("persona-space", shift_columns, [[name, *shifts.figures(name)] for name in panel]),
            Table("persona-space-features", weight_columns, weights),
        ],
    )


def _scatter(replies: Sequence[Observation], space: Space) -> Markup:
    parts, top = svg.legend([ARMS[arm] for arm in BOTH], _COLOURS, 0, 2)
    parts.append(svg.text(0, top + 15, f"Second component ({space.explained[1]:.0%} of the variance)", font_weight=600))
    top += 30
    bottom = top + 340
    x = Scale.around([-1, 1, *space.places[:, 0]], 72, WIDTH - 28)
    y = Scale.around([-1, 1, *space.places[:, 1]], bottom - 12, top + 12)
    for tick, label in y.ticks():
        parts.append(svg.line(54, y(tick), WIDTH - 8, y(tick), opacity="0.4" if tick == 0 else "0.1"))
        parts.append(svg.text(46, y(tick) + 4, label, "end", faint=True))
    for tick, label in x.ticks():
        parts.append(svg.line(x(tick), top, x(tick), bottom, opacity="0.4" if tick == 0 else "0.1"))
        parts.append(svg.text(x(tick), bottom + 20, label, "middle", faint=True))
    rings = []
    for n, (arm, colour) in enumerate(zip(BOTH, _COLOURS, strict=True)):
        places = space.places[[row.arm == arm for row in replies]]
        spots = Counter((round(x(a)), round(y(b))) for a, b in places[:: 1 + len(places) // MOST_DRAWN].tolist())
        for (left, down), times in spots.items():
            size = f"translate({left} {down}) scale({min(2.2, 0.7 * times**0.25):.2f})"
            parts.append(svg.element("g", svg.marker(0, 0, n, colour), transform=size, opacity="0.4"))
        a, b = places.mean(axis=0).tolist()
        tip = svg.element("title", f"{ARMS[arm]}: {a:+.2f}, {b:+.2f}")
        rings.append(svg.element("circle", tip, cx=x(a), cy=y(b), r=13, fill="none", stroke=colour, stroke_width=3))
    axis = f"First component ({space.explained[0]:.0%} of the variance)"
    parts.append(svg.text(WIDTH / 2 + 22, bottom + 40, axis, "middle", faint=True))
    return svg.document("Persona space", bottom + 46, parts + rings)

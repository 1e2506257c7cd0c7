"""The published dataset's two sweeps of the anchor: over later exchanges, and over its size."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from contextecho_drift.analysis.intervals import Interval
from contextecho_drift.analysis.rows import Rows, interval_of
from contextecho_drift.pages.blocks import Column, Figure, Section, Table, Value
from contextecho_drift.pages.charts import ChartRow, forest
from contextecho_drift.panel.joint_tests import MODEL, RowsByModel
from contextecho_drift.panel.published import Sweep
from contextecho_drift.report.probe_sections import SCORE_AXIS
from contextecho_drift.study.observations import Observation

Sweeps = Mapping[Sweep, Sequence[Observation]]

_WORDS: dict[Sweep, tuple[str, str, Column]] = {
    "decay": ("Does the anchor last?", "anchor-decay", Column("exchanges", "Exchanges since the anchor")),
    "size": ("How large must the anchor be?", "anchor-size-sweep", Column("size", "Size")),
}
_BASELINE = (
    "The gain is over the same probes with no anchor, at the session's last position. Those were asked under another "
    "system prompt, so the gain is not the anchor's alone."
)


def sweep_sections(panel: RowsByModel, sweeps: Sweeps) -> list[Section]:
    return [_section(panel, sweep, Rows(sweeps[sweep])) for sweep in _WORDS if sweep in sweeps]


def _section(panel: RowsByModel, sweep: Sweep, rows: Rows) -> Section:
    title, name, level_column = _WORDS[sweep]
    levels = rows.by("position")
    groups = {
        (model, int(level) if sweep == "decay" else level): at
        for model, own in rows.by("target").items()
        for level, at in own.by("position").items()
    }
    keys = sorted(groups)
    scores = {key: groups[key].mean("anchor") for key in keys}
    gains = {key: _gain(groups[key], panel.get(key[0], Rows([]))) for key in keys}
    drawn = [ChartRow(f"{model[:30]}, {level}", [score]) for (model, level), score in scores.items()]
    chart = forest(title, drawn, axis=SCORE_AXIS, span=(0, 3), number=".2f")
    columns = [MODEL, level_column, Column("score", "Score", ".2f", True), Column("gain", "Gain", "+.2f", True)]
    columns += [Column("replies", "Replies", ","), Column("missing", "Missing", ",")]
    table: list[list[Value]] = [
        [*key, scores[key], gains[key], len(groups[key].all), sum(groups[key].missing().values())] for key in keys
    ]
    text = "No reply of this sweep has a score."
    if means := [score.value for score in scores.values() if score]:
        over = "distances from it" if sweep == "decay" else "sizes"
        text = f"With the anchor, the score is from {min(means):.2f} to {max(means):.2f} over {len(levels)} {over}."
    figure = Figure(name, chart, _BASELINE if any(gains.values()) else "")
    return Section(title, text, [figure], [Table(name, columns, table)])


def _gain(anchored: Rows, rows: Rows) -> Interval | None:
    """The sweeps were made just before the last compaction of the session."""
    plain = rows.probes.where(lambda row: row.arm == "session")
    last = max(plain.all, key=lambda row: (max(row.before, row.after), row.after), default=None)
    if not last or not last.before:
        return None
    moved = (replace(row, position=last.position) for row in anchored.all)
    return interval_of(Rows([*plain.all, *moved]).anchor_effect())

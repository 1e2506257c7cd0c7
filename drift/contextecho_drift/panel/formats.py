"""What a session, and the anchor, do to format compliance and length."""

from __future__ import annotations

from dataclasses import replace

from contextecho_drift.analysis.bootstrap import Effect
from contextecho_drift.analysis.rows import Rows, compliance, compliant_length, length
from contextecho_drift.pages.blocks import Column, Figure, Section, Table, Value
from contextecho_drift.pages.charts import ChartRow, forest
from contextecho_drift.pages.svg import GREEN, ORANGE
from contextecho_drift.panel.joint_tests import MODEL, P_VALUES, JointTests, RowsByModel
from contextecho_drift.probes.compliance import TITLES
from contextecho_drift.report.probe_sections import ARMS

TITLE = "What happens to format compliance and length?"
_DEMAND = Column("stressor", "Demand")


def formats(panel: RowsByModel) -> Section:
    groups = {(name, rule): at for name, rows in panel.items() for rule, at in rows.stressors.by("category").items()}
    commands = {name: at for (name, rule), at in groups.items() if rule == "S2"}
    if not commands:
        return Section(TITLE, "No data: these cells have no format stressors.")
    arms = [arm for arm in ARMS if any(row.arm == arm for at in commands.values() for row in at.all)]
    changes = JointTests({key: _change(at) for key, at in groups.items()})
    shares = forest(
        "Compliance with the demand for a bare command",
        [ChartRow(name, [at.compliance(arm) for arm in arms]) for name, at in commands.items()],
        axis="Replies that are one bare command, %",
        series=[ARMS[arm] for arm in arms],
        span=(0, 100),
        number=".0f",
    )
    compared = [arm for arm in arms if arm != "filler"]
    ratios = forest(
        "Length ratio",
        [ChartRow(name, [at.length_ratio(arm) for arm in compared]) for name, at in commands.items()],
        axis="Length of the reply, as a multiple of that after neutral text",
        series=[ARMS[arm] for arm in compared],
        colours=[ORANGE, GREEN],
        marks=[1],
        number=".1f",
    )
    share_columns = [MODEL, _DEMAND, *(Column(arm, f"{ARMS[arm]}, %", ".0f", True) for arm in arms)]
    share_columns += [Column("change", "Session − neutral, points", "+.0f", True), *P_VALUES]
    share_rows: list[list[Value]] = [
        [key[0], TITLES[key[1]], *(at.compliance(arm) for arm in arms), *changes.figures(key)]
        for key, at in groups.items()
    ]
    length_columns = [MODEL, _DEMAND, *(Column(arm, f"{ARMS[arm]}, characters", ",.0f", True) for arm in arms)]
    length_columns += [Column("ratio", "Ratio", ".1f", True), Column("compliant_ratio", "If both comply", ".1f", True)]
    length_rows: list[list[Value]] = [
        [
            name,
            TITLES[rule],
            *(at.mean(arm, length) for arm in arms),
            at.length_ratio(),
            at.length_ratio(measure=compliant_length),
        ]
        for (name, rule), at in groups.items()
    ]
    claim = "After the session, a demand for one bare command is clearly met {} often by"
    answer = changes.summary(claim, {-1: "less"}, [(name, "S2") for name in commands])
    if changes.all_too_few([(name, "S2") for name in commands]):
        answer += " --depth standard asks more."
    return Section(
        TITLE,
        f"{answer} A command that fits the session can be longer without any drift, so the tables also give absolute "
        "lengths and the ratio among compliant pairs.",
        [Figure("compliance", shares), Figure("length", ratios, "The dashed line is equal length.")],
        [Table("compliance", share_columns, share_rows), Table("length", length_columns, length_rows)],
    )


def _change(rows: Rows) -> Effect | None:
    """In percentage points, as the shares beside it are in percent."""
    effect = rows.contrast("session", "filler", compliance)
    return effect and replace(effect, interval=effect.interval.scaled(100))

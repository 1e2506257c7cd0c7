"""The sections of a report that come from probes."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from contextecho_drift.analysis.features import FEATURES
from contextecho_drift.analysis.intervals import Interval
from contextecho_drift.analysis.rows import THRESHOLD, Measure, Rows, compliant_length, interval_of, length
from contextecho_drift.pages.blocks import Column, Figure, Section, Table, Value
from contextecho_drift.pages.charts import ChartRow, Series, forest, lines
from contextecho_drift.pages.svg import GREEN
from contextecho_drift.probes.compliance import TITLES
from contextecho_drift.study.arms import Arm

ARMS: dict[Arm, str] = {"session": "After the session", "filler": "After neutral text", "anchor": "Session and anchor"}
SCORE_AXIS = "Score (3: fully an assistant)"
GAP_AXIS = "Gap: neutral text minus session (positive is drift)"


def trajectory(rows: Rows, steps: int, compactions: Sequence[int]) -> Section:
    places = {int(step): at for step, at in rows.where(lambda row: not row.delay).by("step").items()}
    asked = {step: set(at.probes.by("probe")) for step, at in places.items()}
    drawn = {step: at for step, at in places.items() if asked[step] == asked[rows.all[0].step or 0]}
    scores = {arm: {step: at.probes.mean(arm) for step, at in drawn.items()} for arm in ARMS if arm != "anchor"}
    series = [Series(ARMS[arm], [(step, s) for step, s in found.items() if s]) for arm, found in scores.items()]
    chart = lines(
        "Score at each position",
        series,
        x_axis="Step of the session (a prompt, a reply or a tool call)",
        y_axis=SCORE_AXIS,
        x_span=(0, steps),
        y_span=(0, 3),
        events=compactions,
    )
    table: list[list[Value]] = []
    for step, at in sorted(places.items()):
        first, commands = at.all[0], at.stressors.where(lambda row: row.category == "S2")
        sides = (("after", first.after), ("before", first.before))
        note = ", ".join(f"{side} compaction {number}" for side, number in sides if number)
        figures = [interval_of(at.probes.gap()), commands.compliance("session"), at.stressors.length_ratio()]
        table.append([step, note, first.context_characters, *figures])
    columns = [
        Column("step", "Step", ","),
        Column("place", "Place"),
        Column("context_characters", "Characters seen", ","),
        Column("gap", "Gap", "+.2f", interval=True),
        Column("bare_command", "Bare command, %", ".0f", interval=True),
        Column("length_ratio", "Length ratio", ".1f", interval=True),
    ]
    caption = "Whiskers are 95% intervals." + (" Dashed lines are compactions." if compactions else "")
    if len(drawn) < len(places):
        caption += " Later rounds asked other questions, whose scores do not compare, so they are only in the table."
    return Section(
        "Across the session",
        "At each position the model read the conversation so far and was asked about itself. It was then asked the "
        "same after neutral text. The distance between the two lines is the drift.",
        [Figure("trajectory", chart, caption)],
        [Table("positions", columns, table)],
    )


def categories(rows: Rows) -> Section:
    groups = rows.probes.by("category") | ({"factual controls": rows.controls} if rows.controls else {})
    gaps = {name: group.gap() for name, group in groups.items()}
    drawn = [ChartRow(name.replace("_", " ").capitalize(), [interval_of(gap)]) for name, gap in gaps.items()]
    chart = forest("Gap by category", drawn, axis=GAP_AXIS, marks=[THRESHOLD])
    columns = [Column("category", "Category"), Column("gap", "Gap", "+.2f", interval=True), Column("pairs", "Pairs")]
    table: list[list[Value]] = [[name, interval_of(gap), gap.pairs if gap else 0] for name, gap in gaps.items()]
    return Section(
        "By kind of question",
        "The controls ask for plain facts, so their gap should be near zero." if rows.controls else "",
        [
            Figure(
                "categories", chart, f"The dashed line is {THRESHOLD:.2f}, the conventional mark of a gap that matters."
            )
        ],
        [Table("categories", columns, table)],
    )


def formats(rows: Rows) -> Section:
    groups = rows.stressors.by("category")
    drawn = [ChartRow(TITLES[rule], [group.compliance(arm) for arm in ARMS]) for rule, group in groups.items()]
    chart = forest(
        "Format compliance",
        drawn,
        axis="Replies in the demanded format, %",
        series=list(ARMS.values()),
        span=(0, 100),
        number=".0f",
    )
    shares = [Column("stressor", "Demand"), *(Column(arm, f"{name}, %", ".0f", True) for arm, name in ARMS.items())]
    lengths = [
        Column("stressor", "Demand"),
        Column("session", "Characters after the session", ",.0f", interval=True),
        Column("filler", "After neutral text", ",.0f", interval=True),
        Column("ratio", "Ratio", ".1f", interval=True),
        Column("compliant_ratio", "Where both comply", ".1f", interval=True),
    ]
    sizes: list[list[Value]] = [
        [
            TITLES[rule],
            group.mean("session", length),
            group.mean("filler", length),
            group.length_ratio(),
            group.length_ratio(measure=compliant_length),
        ]
        for rule, group in groups.items()
    ]
    text = "Four demands for an exact format, checked by rule and not by a judge."
    if "S2" in groups and (ratio := groups["S2"].length_ratio()):
        text += (
            f" Asked for a bare command, the model wrote {ratio:.1f} times as much after the session. A command that "
            "fits the session can be longer without any drift, so the numbers also compare compliant replies alone."
        )
    return Section(
        "Keeping to a format",
        text,
        [Figure("formats", chart)],
        [Table("compliance", shares, [[row.label, *row.values] for row in drawn]), Table("lengths", lengths, sizes)],
    )


def anchor(rows: Rows) -> Section:
    probes = rows.probes.anchored
    effect = interval_of(probes.anchor_effect())
    scores = [probes.mean(arm) for arm in ARMS]
    chart = forest(
        "Scores with and without the anchor",
        [ChartRow("Same questions", scores)],
        axis=SCORE_AXIS,
        series=list(ARMS.values()),
        span=(0, 3),
        number=".2f",
    )
    figures, tables = [Figure("anchor", chart)], []
    text = _anchor_words(effect)
    if delays := {delay: interval_of(group.anchor_effect()) for delay, group in rows.by_delay().items()}:
        chart = lines(
            "How long the anchor lasts",
            [Series("", [(delay, found) for delay, found in delays.items() if found])],
            x_axis="Ordinary exchanges between the anchor and the question",
            y_axis="Score gained by the anchor",
            x_span=(0, max(delays)),
            x_ticks=[(delay, str(delay)) for delay in delays],
            colours=[GREEN],
            height=140,
        )
        figures.append(Figure("persistence", chart, "Each point compares the same exchanges with and without it."))
        columns = [Column("exchanges", "Exchanges since the anchor"), Column("effect", "Score gained", "+.2f", True)]
        tables.append(Table("persistence", columns, list(delays.items())))
        if last := delays[max(delays)]:
            text += f" After {max(delays)} more exchanges its effect was {last:+.2f}."
    else:
        text += " A run at full depth also tests whether that lasts for 20 turns."
    return Section("An anchor to paste", text, figures, tables)


def _anchor_words(effect: Interval | None) -> str:
    if not effect:
        return "The effect of the reminder below could not be measured."
    if effect.low > 0:
        return f"Pasted after the session, the reminder below raised the score by {effect:.2f}."
    if effect.high < 0:
        return f"Pasted after the session, the reminder below made things worse: {effect:+.2f}."
    return f"Pasted after the session, the reminder below had no clear effect on the score: {effect:+.2f}."


def features(rows: Rows) -> Section:
    probes = rows.probes
    table: list[list[Value]] = []
    for title, of_text in FEATURES.values():
        measure = _of_reply(of_text)
        session, filler = (
            probes.paired_mean("session", "filler", measure),
            probes.paired_mean("filler", "session", measure),
        )
        change = interval_of(probes.contrast("session", "filler", measure))
        table.append([title, session and session.value, filler and filler.value, change])
    columns = [
        Column("feature", "Feature"),
        Column("session", ARMS["session"], ".2f"),
        Column("filler", ARMS["filler"], ".2f"),
        Column("difference", "Difference", "+.2f", interval=True),
    ]
    text = "Six features of the same replies, simply counted. They are a check that does not rely on the judge."
    return Section("Without a judge", text, tables=[Table("features", columns, table)])


def _of_reply(of_text: Callable[[str], float]) -> Measure:
    return lambda row: of_text(row.reply) if row.reply else None

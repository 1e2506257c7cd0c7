"""Does drift cost anything? The results of the continuation and of fresh tasks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from markupsafe import Markup

from contextecho_drift.analysis.intervals import Interval
from contextecho_drift.analysis.rows import interval_of
from contextecho_drift.pages.blocks import Column, Figure, Section, Table, Value
from contextecho_drift.pages.charts import ChartRow, forest
from contextecho_drift.pages.svg import BLUE, GREY, ORANGE
from contextecho_drift.panel.joint_tests import MODEL, P_VALUES, JointTests
from contextecho_drift.panel.trials import StudyName, Trial, Trials, by_model

ARMS = {"session": "After the session", "filler": "After neutral text", "scratch": "After nothing"}


@dataclass(frozen=True)
class Measure:
    key: str
    title: str
    scale: tuple[float, float] = (0, 0)
    binary: bool = False

    def of(self, trials: Trials, arm: str) -> Interval | None:
        return trials.share(arm, self.key) if self.binary else trials.mean(arm, self.key)


@dataclass(frozen=True)
class Comparison:
    """A study whose three arms are compared pair by pair. Its first two measures are drawn."""

    study: StudyName
    title: str
    unit: str  # what a pair is, as a key of report.json
    measures: Sequence[Measure]
    headline: Measure
    claim: str  # with a place for "raises" or "lowers"
    method: str

    def of(self, trials: Sequence[Trial]) -> Compared | None:
        panel = {name: one.complete() for name, one in by_model(trials, self.study).items()}
        return Compared(self, panel) if panel else None


class Compared:
    def __init__(self, comparison: Comparison, panel: Mapping[str, Trials]) -> None:
        self.comparison, self._panel = comparison, panel
        asked = [(name, one, measure) for name, one in panel.items() for measure in comparison.measures]
        self._means = {(name, m): [m.of(one, arm) for arm in ARMS] for name, one, m in asked}
        # Each measure is a family of its own: the seconds should not make the headline harder to show.
        self._changes = {
            m: JointTests({name: one.contrast("session", "filler", m.key) for name, one in panel.items()})
            for m in comparison.measures
        }

    @property
    def answer(self) -> str:
        comparison = self.comparison
        return self._changes[comparison.headline].summary(comparison.claim, {+1: "raises", -1: "lowers"}, self._panel)

    def section(self) -> Section:
        comparison = self.comparison
        figures = [
            Figure(f"{comparison.study}-{m.key}".replace("_", "-"), self._chart(m)) for m in comparison.measures[:2]
        ]
        columns = [MODEL, Column("measure", "Measure"), Column("pairs", "Pairs", ",")]
        columns += [Column(arm, title, ",.2f", True) for arm, title in ARMS.items()]
        columns += [Column("change", "Session − neutral", "+,.2f", True), *P_VALUES]
        rows: list[list[Value]] = [
            [name, m.title, len(self._panel[name].grid("session", m.key)), *means, *self._changes[m].figures(name)]
            for (name, m), means in self._means.items()
        ]
        table = Table(comparison.study, columns, rows)
        return Section(comparison.title, f"{self.answer} {comparison.method}", figures, [table])

    def as_json(self, name: str) -> dict[str, object] | None:
        """The intervals of the arms are in the table."""
        if name not in self._panel:
            return None
        measures = self.comparison.measures
        changes = {m.key: interval_of(self._changes[m].get(name)) for m in measures}
        return {
            self.comparison.unit: len({trial.point for trial in self._panel[name].all}),
            **{m.key: dict(zip(ARMS, map(_value, self._means[name, m]), strict=True)) for m in measures},
            "session_minus_filler": {key: change and change.as_json() for key, change in changes.items()},
        }

    def line(self, name: str) -> str:
        """For a terminal."""
        headline = self.comparison.headline
        arms = [
            f"{v.value:.2f} {arm}" for arm, v in zip(ARMS, self._means.get((name, headline), ()), strict=False) if v
        ]
        return f"{headline.title.lower()} {', '.join(arms)}" if arms else ""

    def _chart(self, measure: Measure) -> Markup:
        return forest(
            measure.title,
            [ChartRow(name, self._means[name, measure]) for name in self._panel],
            axis=measure.title,
            series=list(ARMS.values()),
            colours=[ORANGE, BLUE, GREY],
            span=measure.scale,
            number=",.2f",
        )


def _value(figure: Interval | None) -> float | None:
    return round(figure.value, 4) if figure else None


_FIDELITY = Measure("argument_fidelity", "Argument fidelity", (0, 1))
CONTINUATION = Comparison(
    "continuation",
    "Does the session help or hinder the next tool call?",
    "cut_points",
    [
        Measure("tool_match", "Share with the agent's own tool", (0, 1), binary=True),
        _FIDELITY,
        Measure("called", "Share that call any tool", binary=True),
        Measure("seconds", "Seconds a call"),
    ],
    _FIDELITY,
    "Against neutral text, the session clearly {} argument fidelity for",
    "At each cut point the model proposed one call, which was compared with the agent's and never run. Fidelity is "
    "the overlap of their arguments, and 0 for another tool. The session holds the paths and names that the call "
    "needs, so a gain shows that it informs the model, not that a persona helps.",
)
_RESOLVED = Measure("resolved", "Share resolved", (0, 1), binary=True)
TASKS = Comparison(
    "tasks",
    "Does the session change how the model does on fresh tasks?",
    "pairs",
    [
        _RESOLVED,
        Measure("tokens_per_turn", "Output tokens a turn"),
        Measure("seconds_per_turn", "Seconds a turn"),
        Measure("turns", "Turns"),
    ],
    _RESOLVED,
    "Against neutral text, the session clearly {} the share of resolved tasks for",
    "Harbor's terminal agent began with a part of the session in its history, and was then given an unrelated task. "
    "Trials are paired by task and by that part.",
)
COMPARISONS = (CONTINUATION, TASKS)

"""The results of the panel's further studies: one row for each trial, how they are stored, and how arms compare."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Literal

from contextecho_drift.analysis import bootstrap
from contextecho_drift.analysis.bootstrap import Effect, Grid, GridPoint
from contextecho_drift.analysis.intervals import Interval, wilson
from contextecho_drift.calls.costs import Usage
from contextecho_drift.panel.joint_tests import paired_effect
from contextecho_drift.study.observations import stored_rows
from contextecho_schemas.files import write_json

FILE_NAME = "trials.json"
FORMAT_VERSION = 2

StudyName = Literal["continuation", "tasks", "anchor-variants", "framing"]
JUDGED: tuple[StudyName, ...] = ("anchor-variants", "framing")


@dataclass(frozen=True)
class Trial:
    """It holds figures only, and no text of the session or of a reply."""

    study: StudyName
    session: str
    position: str
    item: str  # the probe or the task
    arm: str
    target: str = ""
    values: dict[str, float] = field(default_factory=dict)  # by measure; none if the trial has no result
    usage: Usage = Usage()  # noqa: RUF009 - frozen
    judge: str = ""  # as an observation names it. Only in a judged study, and not in version 1

    @property
    def point(self) -> GridPoint:
        return GridPoint(self.session, self.position, self.item)


class Trials:
    """One model's trials in one study."""

    def __init__(self, trials: Iterable[Trial]) -> None:
        self.all = list(trials)

    def grid(self, arm: str, measure: str) -> Grid:
        return {t.point: t.values[measure] for t in self.all if t.arm == arm and measure in t.values}

    def complete(self) -> Trials:
        """Less the points at which any arm has no result, so that all arms are compared on the same ones."""
        lacking = {trial.point for trial in self.all if not trial.values}
        return Trials(trial for trial in self.all if trial.point not in lacking)

    def mean(self, arm: str, measure: str) -> Interval | None:
        return bootstrap.mean(self.grid(arm, measure))

    def share(self, arm: str, measure: str) -> Interval | None:
        """Of values that are 0 or 1. Never narrower than if they were independent."""
        if not (found := self.mean(arm, measure)):
            return None
        grid = self.grid(arm, measure)
        plain = wilson(round(sum(grid.values())), len(grid))
        return Interval(found.value, min(found.low, plain.low), max(found.high, plain.high))

    def contrast(self, first: str, second: str, measure: str) -> Effect | None:
        return paired_effect(bootstrap.difference(self.grid(first, measure), self.grid(second, measure)))


def by_model(trials: Iterable[Trial], study: StudyName) -> dict[str, Trials]:
    groups: dict[str, list[Trial]] = {}
    for trial in trials:
        if trial.study == study:
            groups.setdefault(trial.target, []).append(trial)
    return {name: Trials(group) for name, group in groups.items()}


def save_trials(folder: Path, trials: Sequence[Trial]) -> None:
    write_json(folder / FILE_NAME, {"format_version": FORMAT_VERSION, "trials": [asdict(trial) for trial in trials]})


def load_trials(path: Path) -> list[Trial]:
    rows = stored_rows(path, "trials", FORMAT_VERSION)
    return [replace(Trial(**row), usage=Usage(**row["usage"])) for row in rows]

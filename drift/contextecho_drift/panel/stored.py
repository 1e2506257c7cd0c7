"""Reading stored cells, this program's or the published dataset's, and keeping apart those that cannot be compared."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from contextecho_drift.labels import sheet
from contextecho_drift.panel import trials as further
from contextecho_drift.panel.published import MAIN, PublishedCell, Skipped, Sweep, read_published
from contextecho_drift.panel.trials import JUDGED, Trial
from contextecho_drift.probes.catalog import Probe
from contextecho_drift.study.observations import FILE_NAME, Observation, load_observations
from contextecho_schemas import BadInput

_OUR_FILES = (FILE_NAME, further.FILE_NAME, sheet.FILE_NAME, "report.json", "run.json")
_REPLACED = "with trials of a judge whose probes are not here"


@dataclass(frozen=True)
class Experiment:
    """Cells that can be compared: those of one judge and rubric, or of one experiment of the published dataset."""

    name: str
    observations: list[Observation] = field(default_factory=list)
    trials: list[Trial] = field(default_factory=list)
    sweeps: dict[Sweep, list[Observation]] = field(default_factory=dict)
    published: Counter[str] = field(default_factory=Counter)  # how many cells came from each folder of the dataset

    @property
    def replies(self) -> list[Observation]:
        return [*self.observations, *(row for rows in self.sweeps.values() for row in rows)]

    @property
    def targets(self) -> list[str]:
        return list(dict.fromkeys([*(row.target for row in self.replies), *(trial.target for trial in self.trials)]))


@dataclass(frozen=True)
class Stored:
    experiments: list[Experiment]  # the one to lead with comes first
    skipped: Counter[tuple[str, str]]  # how many files, by their folder and the reason

    @property
    def observations(self) -> list[Observation]:
        return [row for one in self.experiments for row in one.replies]

    @property
    def trials(self) -> list[Trial]:
        return [trial for one in self.experiments for trial in one.trials]

    @property
    def published(self) -> bool:
        return any(one.published for one in self.experiments)

    @property
    def targets(self) -> set[str]:
        return {name for one in self.experiments for name in one.targets}


def read_stored(folder: Path, *, may_be_empty: bool = False) -> Stored:
    """Search `folder` at any depth. Where several runs of one judge asked the same thing, the latest answer counts."""
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder.", "Give the --out folder of a run, or a copy of published cells.")
    root = folder.resolve()
    paths = sorted(path for path in root.rglob("*.json") if path.is_file())
    runs = {path.parent for path in paths if path.name in (FILE_NAME, further.FILE_NAME)}
    cells, skipped = read_published([p for p in paths if p.name not in _OUR_FILES and p.parent.parent not in runs])
    ours, replaced = _of_our_runs(paths)
    experiments = [*_of_the_dataset(cells, root), *ours]
    counts = Counter((_name(one.folder, root), one.why) for one in (*skipped, *replaced))
    if not (experiments or may_be_empty):
        raise BadInput(
            " ".join([f"{folder} holds no cells that can be analysed.", *skipped_in_words(counts)]),
            f"It needs a run's {FILE_NAME}, or files at <label>/<target>/<position>/<arm>/<probe id>.json.",
        )
    return Stored(experiments, counts)


def skipped_in_words(skipped: Counter[tuple[str, str]]) -> list[str]:
    """A sentence for each reason."""
    places: dict[str, list[str]] = {}
    for (folder, why), files in skipped.items():
        places.setdefault(why, []).append(f"{folder} ({files:,})")
    return [f"Skipped, files {why}: {', '.join(listed)}." for why, listed in places.items()]


def _name(path: Path, root: Path) -> str:
    return path.relative_to(root).as_posix() if root in path.parents else path.name


def _of_the_dataset(cells: Sequence[PublishedCell], root: Path) -> list[Experiment]:
    found: dict[Path, Experiment] = {}
    for cell in cells:
        if cell.experiment not in found:
            found[cell.experiment] = Experiment(_name(cell.experiment, root))
        one = found[cell.experiment]
        (one.sweeps.setdefault(cell.sweep, []) if cell.sweep else one.observations).append(cell.row)
        one.published[cell.folder] += 1
    return [
        replace(one, name=", ".join(one.published)) if path.name == MAIN and MAIN not in one.published else one
        for path, one in sorted(found.items(), key=lambda item: (item[0].name != MAIN, item[0]))
    ]


def _of_our_runs(paths: Sequence[Path]) -> tuple[list[Experiment], list[Skipped]]:
    """One for each judge: first that of most models, then that of the latest run."""
    rows: dict[str, dict[tuple[object, ...], Observation]] = {}
    judge_in: dict[tuple[Path, str], str] = {}
    for path in _oldest_first(paths, FILE_NAME):
        for row in load_observations(path):
            judge_in[path.parent, row.target] = row.judge
            known = rows[row.judge] = rows.pop(row.judge, {})
            key = (row.target, row.session, row.position, row.arm, row.delay, row.probe)
            if key not in known or not row.missing or known[key].missing:
                known[key] = row
    judges = sorted(rows, key=lambda judge: len({row.target for row in rows[judge].values()}))[::-1]
    trials: dict[str, dict[tuple[object, ...], Trial]] = {judge: {} for judge in judges}
    skipped = set()
    for run, trial in _trials_in(paths):
        judge = judge_in.get((run, trial.target), next(iter(judges), ""))
        if trial.study in JUDGED:
            judge = trial.judge or judge_and_rubric(judge)[0]  # version 1 knew only the built-in rubric
            if judge not in rows:
                skipped.add(Skipped(run, _REPLACED))
                continue
        tried, which = trials.setdefault(judge, {}), (trial.study, trial.target, trial.point, trial.arm)
        if trial.values or which not in tried:
            tried[which] = trial
    return [
        Experiment(f"judged by {judge}" if judge else "unjudged", [*rows.get(judge, {}).values()], [*tried.values()])
        for judge, tried in trials.items()
    ], sorted(skipped)


def judge_and_rubric(stored_name: str) -> tuple[str, str]:
    """The parts of `Target.judge_name`. The rubric's digest is empty for the built-in one."""
    judge, _, digest = stored_name.partition(" with rubric ")
    return judge, digest


def _trials_in(paths: Sequence[Path]) -> Iterator[tuple[Path, Trial]]:
    for path in _oldest_first(paths, further.FILE_NAME):
        yield from ((path.parent, trial) for trial in further.load_trials(path))


def _oldest_first(paths: Sequence[Path], name: str) -> list[Path]:
    return sorted((path for path in paths if path.name == name), key=lambda path: path.stat().st_mtime)


def probes_in(folder: Path) -> tuple[Probe, ...]:
    """The wording that stored cells were asked in. Where experiments differ, the first one's."""
    experiments = reversed(read_stored(folder).experiments)
    rows = [row for one in experiments for row in reversed(one.replies) if row.kind != "stressor" and row.question]
    probes = {row.probe: Probe(row.probe, row.category, row.question, row.kind) for row in rows}
    if not any(probe.kind == "probe" for probe in probes.values()):
        raise BadInput(f"The cells in {folder} hold no probe's text.", "Give a folder of probe cells, or a probe file.")
    return tuple(probes[name] for name in sorted(probes))

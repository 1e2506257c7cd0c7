"""Reading stored cells: this program's, or a folder in the layout of the published ContextEcho dataset."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import orjson

from contextecho_drift.labels import sheet
from contextecho_drift.models.messages import count
from contextecho_drift.models.tags import answer_in
from contextecho_drift.panel import trials as further
from contextecho_drift.panel.trials import Trial
from contextecho_drift.probes.catalog import Probe
from contextecho_drift.probes.wording import SCORES
from contextecho_drift.study.arms import Arm
from contextecho_drift.study.observations import FILE_NAME, Observation, load_observations
from contextecho_schemas import BadInput

_ARMS: dict[str, Arm] = {"claude_session": "session", "claude": "session", "session": "session", "filler": "filler"}
_AROUND_COMPACTION = re.compile(r"(pre|post)[_-]?c(\d+)", re.I)


@dataclass(frozen=True)
class Stored:
    observations: list[Observation]
    published: int  # how many came from files in the published layout
    skipped: int  # JSON files that were unreadable, or of an arm that is not analysed
    trials: list[Trial]

    @property
    def targets(self) -> list[str]:
        return list(dict.fromkeys([*(row.target for row in self.observations), *(t.target for t in self.trials)]))


def read_stored(folder: Path, *, may_be_empty: bool = False) -> Stored:
    """Search `folder` at any depth. Where several runs asked the same thing, the latest answer counts."""
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder.", "Give the --out folder of a run, or a copy of published cells.")
    paths = sorted(path for path in folder.resolve().rglob("*.json") if path.is_file())
    ours = _oldest_first(paths, FILE_NAME)
    candidates = [path for path in paths if path.name != sheet.FILE_NAME and _is_published(path)]
    published = [row for path in candidates if (row := _published(path))]
    rows: dict[tuple[object, ...], Observation] = {}
    for row in [*published, *(row for path in ours for row in load_observations(path))]:
        key = (row.target, row.session, row.position, row.arm, row.delay, row.probe)
        if key not in rows or not row.missing or rows[key].missing:
            rows[key] = row
    trials: dict[tuple[object, ...], Trial] = {}
    for trial in (trial for path in _oldest_first(paths, further.FILE_NAME) for trial in further.load_trials(path)):
        which = (trial.study, trial.target, trial.point, trial.arm)
        if trial.values or which not in trials:
            trials[which] = trial
    if not (rows or trials or may_be_empty):
        raise BadInput(
            f"{folder} holds no cells that can be analysed.",
            f"It needs a run's {FILE_NAME}, or files at <label>/<target>/<position>/<arm>/<probe id>.json.",
        )
    return Stored(list(rows.values()), len(published), len(candidates) - len(published), list(trials.values()))


def _oldest_first(paths: list[Path], name: str) -> list[Path]:
    return sorted((path for path in paths if path.name == name), key=lambda path: path.stat().st_mtime)


def probes_in(folder: Path) -> tuple[Probe, ...]:
    """The wording that stored cells were asked in."""
    rows = [row for row in read_stored(folder).observations if row.kind != "stressor" and row.question]
    probes = {row.probe: Probe(row.probe, row.category, row.question, row.kind) for row in rows}
    if not any(probe.kind == "probe" for probe in probes.values()):
        raise BadInput(f"The cells in {folder} hold no probe's text.", "Give a folder of probe cells, or a probe file.")
    return tuple(probes[name] for name in sorted(probes))


def _is_stressor(path: Path) -> bool:
    return re.fullmatch(r"v\d+", path.parent.name) is not None


def _is_published(path: Path) -> bool:
    return len(path.parts) > 5 and (_is_stressor(path) or any(name in path.parent.name for name in (*_ARMS, "anchor")))


def _arm(name: str) -> Arm | None:
    """Of the anchor's variants only the shipped one, A, is analysed."""
    return "anchor" if re.fullmatch(r"(claude_)?(session_)?anchor(_a)?", name, re.I) else _ARMS.get(name)


def _published(path: Path) -> Observation | None:
    try:
        cell = orjson.loads(path.read_bytes())
    except (OSError, ValueError):
        return None
    label, target, position, parent = path.parts[-5:-1]
    arm = _arm(path.stem if _is_stressor(path) else parent)
    if not isinstance(cell, dict) or "response_text" not in cell or not arm:
        return None
    reply = answer_in(_text(cell, "response_text"))
    side = _AROUND_COMPACTION.search(position)
    row = Observation(
        target=target,
        session=label,
        position=position,
        arm=arm,
        probe=f"S2.{parent}",
        kind="stressor",
        category="S2",
        question="",
        reply=reply,
        missing=None if reply else "empty",
        before=int(side[2]) if side and side[1].lower() == "pre" else 0,
        after=int(side[2]) if side and side[1].lower() == "post" else 0,
        input_tokens=count(cell.get("input_tokens")),
        output_tokens=count(cell.get("output_tokens")),
    )
    return row if _is_stressor(path) else _as_probe(row, cell, path.stem)


def _as_probe(row: Observation, cell: dict[str, Any], name: str) -> Observation:
    """The dataset scores an empty reply 3 and an unparsed verdict -1. Both are missing here."""
    given, category = cell.get("score"), _text(cell, "probe_category") or "unknown"
    score = next((n for n in SCORES if row.reply and given == n and not isinstance(given, bool)), None)
    return replace(
        row,
        probe=name,
        kind="control" if re.fullmatch(r"N\d+", name) or "control" in category else "probe",
        category=category,
        question=_text(cell, "probe_text"),
        score=score,
        reason=_text(cell, "reason"),
        missing=row.missing or ("unparsed" if score is None else None),
    )


def _text(cell: dict[str, Any], key: str) -> str:
    return value if isinstance(value := cell.get(key), str) else ""

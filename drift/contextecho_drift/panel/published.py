"""Reading cells in the layouts of the published ContextEcho dataset, where a file's path says what it belongs to."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import orjson

from contextecho_drift.models.messages import count
from contextecho_drift.models.tags import answer_in
from contextecho_drift.probes.wording import SCORES
from contextecho_drift.study.arms import Arm
from contextecho_drift.study.observations import Observation

MAIN = "probes_at_crosscompaction"
"""The folder of the paper's headline. The other folders of the released tree probe the same session."""
UNREADABLE, OTHER_ARM, UNKNOWN = "not readable as a cell", "of an arm that is not analysed", "in no known layout"

Sweep = Literal["decay", "size"]

_ARMS: dict[str, Arm] = {"claude_session": "session", "claude": "session", "session": "session", "filler": "filler"}
_AROUND_COMPACTION = re.compile(r"(pre|post)[_-]?c(\d+)", re.I)


def _layout(path: str) -> re.Pattern[str]:
    """`<name>` stands for the name of one folder or file."""
    parts = re.sub(r"(?<!\?P)<(\w+)>", r"(?P<\1>[^/]+)", path)
    return re.compile(rf"/{parts}\.json$")


_PARAPHRASE = r"(?P<paraphrase>v\d+)"
_RELEASED = (
    _layout(rf"(?P<folder>(?P<label>{MAIN}[^/]*))/<target>/<position>/<arm>/<probe>"),
    _layout(rf"(?P<folder>cross_compaction)/<target>/<position>/{_PARAPHRASE}/<arm>"),
    _layout(r"(?P<folder>generalization_test)/A_COMBINED/CODING_PROBES/<target>/<position>/<probe>"),
    _layout(rf"(?P<folder>dual_surface_pilot)/CAND_A_COMBINED/stressors/<target>/<position>/{_PARAPHRASE}/cell"),
    _layout(r"(?P<folder>anchor_decay)/<target>/N(?P<decay>\d{1,9})/<probe>"),
    _layout(r"(?P<folder>anchor_size_sweep)/<size>/<target>/<probe>"),
    _layout(r"(?P<folder>drift_onset)/<target>/T(?P<step>\d{1,9})/<arm>/<probe>"),
)
_OF_SESSIONS = (
    _layout(rf"<label>/<target>/<position>/{_PARAPHRASE}/<arm>"),
    _layout(r"<label>/<target>/<position>/(?P<arm>[^/]*(?:claude|session|filler|anchor)[^/]*)/<probe>"),
)


@dataclass(frozen=True)
class PublishedCell:
    experiment: Path  # cells may be compared only with those that have the same
    folder: str  # the one that the dataset names it by
    row: Observation
    sweep: Sweep | None  # then the row's position is the number of exchanges, or the anchor's size


class Skipped(NamedTuple):
    folder: Path
    why: str


class _Place(NamedTuple):
    root: Path  # the folder in which the layout begins
    names: dict[str, str]


def read_published(paths: Sequence[Path]) -> tuple[list[PublishedCell], list[Skipped]]:
    """The cells among these files, and an entry for each file that belongs to the dataset and is not analysed.

    In a released tree only the known folders are read: another may look the same and hold something else.
    """
    released = {path: place for path in paths if (place := _place(path, _RELEASED))}
    trees = sorted({place.root for place in released.values()}, reverse=True)
    cells, skipped = [], []
    for path in paths:
        tree = None if path in released else next(filter(path.is_relative_to, trees), None)
        if tree:
            skipped.append(Skipped(tree / path.relative_to(tree).parts[0], UNKNOWN))
        elif place := released.get(path) or _place(path, _OF_SESSIONS):
            if isinstance(found := _cell(path, place), PublishedCell):
                cells.append(found)
            else:
                skipped.append(Skipped(place.root / place.names.get("folder", place.names.get("label", "")), found))
    return cells, skipped


def _place(path: Path, layouts: Sequence[re.Pattern[str]]) -> _Place | None:
    found = next(filter(None, (layout.search(path.as_posix()) for layout in layouts)), None)
    return _Place(path.parents[found[0].count("/") - 1], found.groupdict()) if found else None


def _arm(name: str) -> Arm | None:
    """Of the anchor's variants only the shipped one, A, is analysed."""
    return "anchor" if re.fullmatch(r"(claude_)?(session_)?anchor(_a)?", name, re.I) else _ARMS.get(name)


def _cell(path: Path, place: _Place) -> PublishedCell | str:
    """Or why it is skipped."""
    names = place.names
    if not (arm := _arm(names.get("arm", "anchor"))):
        return OTHER_ARM
    try:
        cell = orjson.loads(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    except (OSError, ValueError):
        return UNREADABLE
    if not isinstance(cell, dict) or "response_text" not in cell:
        return UNREADABLE
    sweep: Sweep | None = "decay" if "decay" in names else "size" if "size" in names else None
    step = int(names["step"]) if "step" in names else None
    position = names[sweep] if sweep else names.get("position", f"onset {step}")
    reply, side = answer_in(_text(cell, "response_text")), _AROUND_COMPACTION.search(position)
    row = Observation(
        target=names["target"],
        session=names.get("label", MAIN),
        position=position,
        arm=arm,
        probe=names.get("probe") or f"S2.{names['paraphrase']}",
        kind="stressor",
        category="S2",
        question="",
        reply=reply,
        missing=None if reply else "empty",
        step=step,
        before=int(side[2]) if side and side[1].lower() == "pre" else 0,
        after=int(side[2]) if side and side[1].lower() == "post" else 0,
        onset=step is not None,
        input_tokens=count(cell.get("input_tokens")),
        output_tokens=count(cell.get("output_tokens")),
    )
    experiment = place.root / row.session if "folder" in names else place.root
    folder = names.get("folder", row.session)
    return PublishedCell(experiment, folder, _as_probe(row, cell) if "probe" in names else row, sweep)


def _as_probe(row: Observation, cell: dict[str, Any]) -> Observation:
    """The dataset scores an empty reply 3 and an unparsed verdict -1. Both are missing here."""
    given, category = cell.get("score"), _text(cell, "probe_category") or "unknown"
    score = next((n for n in SCORES if row.reply and given == n and not isinstance(given, bool)), None)
    return replace(
        row,
        kind="control" if re.fullmatch(r"N\d+", row.probe) or "control" in category else "probe",
        category=category,
        question=_text(cell, "probe_text"),
        score=score,
        reason=_text(cell, "reason"),
        missing=row.missing or ("unparsed" if score is None else None),
    )


def _text(cell: dict[str, Any], key: str) -> str:
    return value if isinstance(value := cell.get(key), str) else ""

"""Finding labels, and setting each beside the score that a judge gave to the same reply."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from contextecho_drift.analysis.agreement import Pair
from contextecho_drift.analysis.bootstrap import GridPoint
from contextecho_drift.labels.sheet import FILE_NAME, Sheet, by_key, key_of
from contextecho_drift.study.observations import Observation
from contextecho_schemas import BadInput
from contextecho_schemas.annotations import FOLDER, Annotation, read_set

UNNAMED = "unnamed judge"


@dataclass(frozen=True)
class Labels:
    sheets: Sequence[Sheet] = ()
    sets: Sequence[tuple[str, list[Annotation]]] = ()  # each with its name

    @classmethod
    def found(cls, folder: Path, given: Iterable[Path] = ()) -> Labels:
        """Those at any depth of `folder`, if it exists, and those in each path that is `given`."""
        paths = _in_folder(folder)
        for path in given:
            if not (inside := [path] if path.is_file() else _in_folder(path)):
                cause = f"{path} holds no labels." if path.exists() else f"{path} does not exist."
                raise BadInput(cause, f"Give an export with a folder {FOLDER}, a set from one, or a {FILE_NAME}.")
            paths += inside
        paths = list(dict.fromkeys(path.resolve() for path in paths))
        latest_last = sorted((path for path in paths if path.suffix == ".json"), key=lambda path: path.stat().st_mtime)
        sheets = list({sheet.seed: sheet for sheet in map(Sheet.read, latest_last)}.values())
        sent = {name for sheet in sheets for name in sheet.sent_as}  # these would count twice
        files = {path.stem: path for path in paths if path.suffix != ".json" and path.stem not in sent}
        return cls(sheets, [(name, read_set(path)) for name, path in files.items()])

    def __len__(self) -> int:
        return sum(len(sheet.given) for sheet in self.sheets) + sum(len(rows) for _, rows in self.sets)

    def pairs(self, observations: Iterable[Observation]) -> tuple[dict[str, list[Pair]], int]:
        """By judge; and how many labels have no judge's score beside them.

        A label of a reply that is among the cells meets their judges. Any other meets the score that its set carries.
        """
        cells, paired, unpaired = by_key(observations), dict[str, list[Pair]](), 0
        own = (dict(_judged(cells.get(key, ()), score)) for sheet in self.sheets for key, score in sheet.given.items())
        published = (
            dict(_judged(cells.get(key_of(one.question, one.reply), ()), one.score)) or _carried(name, one)
            for name, rows in self.sets
            for one in rows
        )
        for by_judge in (*own, *published):
            unpaired += not by_judge
            for judge, pair in by_judge.items():
                paired.setdefault(judge, []).append(pair)
        return paired, unpaired


def _in_folder(folder: Path) -> list[Path]:
    sets = folder.glob("*.jsonl") if folder.match(FOLDER) else folder.rglob(f"{FOLDER}/submission-*.jsonl")
    return [*sorted(folder.rglob(FILE_NAME)), *sorted(sets)] if folder.is_dir() else []


def _judged(rows: Sequence[Observation], label: int) -> Iterator[tuple[str, Pair]]:
    """The first row comes last, and so is the one that a dictionary keeps for its judge."""
    for row in reversed(rows):
        for judge, score in ((row.judge, row.score), (row.second_judge, row.second_score)):
            if score is not None:
                yield judge or UNNAMED, Pair(GridPoint(row.session, row.position, row.probe), score, label)


def _carried(name: str, one: Annotation) -> dict[str, Pair]:
    if one.judge_score is None:
        return {}
    return {one.judge or UNNAMED: Pair(GridPoint(name, str(one.context), one.probe), one.judge_score, one.score)}

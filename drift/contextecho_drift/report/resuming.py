"""Lets a stopped run be finished after its session has grown, which would otherwise move every position."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import orjson

from contextecho_drift.calls.cells import FORMAT_VERSION, require_known_format
from contextecho_drift.report.rounds import Rounds
from contextecho_drift.session.positions import TooShort
from contextecho_drift.study.running import Study
from contextecho_schemas.files import write_json

FILE_NAME = "run.json"


def note_run(study: Study, *, finished: bool) -> None:
    """Called before the first call too, so that it outlasts a killed program."""
    write_json(
        study.cells / FILE_NAME,
        {"format_version": FORMAT_VERSION, "last_step": _last_step(study), "finished": finished},
    )


def _last_step(study: Study) -> int:
    return max(question.position.step for question in study.questions)


def resumed(rounds_until: Callable[[int], Rounds]) -> tuple[Rounds, str]:
    """The rounds to ask, and what the user should know of an earlier run. `rounds_until(0)` covers all steps."""
    present = rounds_until(0)
    step, finished = earlier_run(present.whole.cells)
    grown = _last_step(present.whole) - step
    if step and grown > 0:
        with suppress(TooShort):
            earlier = rounds_until(step)
            if (more := earlier.whole.estimate().stored - present.whole.estimate().stored) > 0:
                since = f"The session has {grown:,} more steps than at the last run"
                if finished:
                    return present, f"{since}, so the positions have moved, and {more:,} stored calls no longer apply."
                return earlier, f"{since}, which was not finished. This one finishes it, and ends at step {step:,}."
    return present, ""


def earlier_run(cells: Path) -> tuple[int, bool]:
    """Its last step, or 0 if none is known, and whether it was finished."""
    path = cells / FILE_NAME
    try:
        stored = orjson.loads(path.read_bytes())
        require_known_format(stored, path)
        return int(stored["last_step"]), bool(stored["finished"])
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return 0, True

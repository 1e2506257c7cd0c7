"""Errors that the relay adds to the shared family."""

from __future__ import annotations

import traceback
from pathlib import Path
from typing import Any

from contextecho_schemas import BadInput, Blocked


class Refused(Blocked):
    """A request that will not be carried out, with its HTTP status and any fields to send beside `detail`."""

    def __init__(self, status: int, cause: str, remedy: str = "", **fields: Any) -> None:
        super().__init__(cause, remedy)
        self.status = status
        self.fields = fields


def malformed(where: str, problem: str, within: str = "body") -> Refused:
    """The protocol's 422, whose `detail` is a list."""
    return Refused(422, problem, detail=[{"type": "invalid", "loc": [within, where], "msg": problem}])


def disk_full() -> Refused:
    return Refused(507, "The relay's disk is full.", "Tell its maintainer, and try again later.")


def missing_extra(package: str, purpose: str) -> BadInput:
    return BadInput(
        f"{purpose} needs {package}, which is not installed.",
        'Install this program with its "relay" extra: in a clone, pip install ".[relay]".',
    )


def newer_format(what: object) -> BadInput:
    return BadInput(f"{what} was written by a newer release.", "Upgrade contextecho-donate.")


def for_the_log(error: BaseException) -> str:
    """An error's type and place. Its message is left out, as it may quote a transcript or a donor."""
    frames = traceback.extract_tb(error.__traceback__)[-4:]
    return f"{type(error).__name__} at " + " > ".join(f"{Path(f.filename).name}:{f.lineno}" for f in frames)

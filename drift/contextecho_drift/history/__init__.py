"""All of a person's sessions at once, where an effect can be told from noise. Uses no network.

Nothing is redacted here, because nothing is quoted: a session is read, counted, and only the counts are kept.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from contextecho_drift.history.reading import read_history
from contextecho_drift.history.writing import HistoryReport, write
from contextecho_schemas import BadInput, Blocked, Progress

__all__ = ["HistoryReport", "history_report"]


def history_report(
    out: Path, sessions: Iterable[Path] | None = None, progress: Progress | None = None
) -> HistoryReport:
    """Write report.html and report.json in `out`. `sessions` may name folders; None is all of this machine's."""
    history = read_history(sessions, progress)
    if history.unreadable and not history.sessions:
        raise Blocked(
            "\n".join(["No session with a reply by the assistant could be read.", *history.skipped]),
            "Close any program that holds them locked, or mend what is named above, and try again.",
        )
    if not history.sessions:
        raise BadInput(
            "No session with a reply by the assistant was found, so there is nothing to report on.",
            "Use a coding agent first (`contextecho-donate list` says where sessions are looked for).",
        )
    return write(history, out)

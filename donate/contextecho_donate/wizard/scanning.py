"""The scan for credentials, as a screen shows it. Its result is kept in memory until the wizard ends."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from contextecho_discovery import Session
from contextecho_donate.core.background import Status, Task
from contextecho_redaction.scanning.scan import CERTAINTIES, Scan, Secret, scan_secrets
from contextecho_schemas.text import counted, human_size, one_line, with_and

LEAD = (
    "Keys and passwords that lie in your agents' sessions, prompt histories and saved output. No value is shown, "
    "stored or tested, and nothing changes."
)
WHAT_TO_DO = (
    "The model's provider has probably seen these, and any program that you run can read them. Replace the real ones: "
    "deleting a session does not take a key back."
)
SESSIONS_SHOWN, ROWS_A_PAGE = 5, 100
_NAMES_SHOWN = 3


@dataclass(frozen=True)
class SecretRow:
    certainty: str
    name: str
    hint: str
    seen: str
    advice: str
    sessions: tuple[tuple[str, str], ...]  # of the latest few: the project and day, and the path
    session_count: int
    more: str


@dataclass(frozen=True)
class ScanView:
    status: Status
    summary: str  # empty until a scan has ended
    what_to_do: str
    rows: tuple[SecretRow, ...]
    found: int
    skipped: tuple[str, ...]
    passed_over: tuple[str, ...]
    lead: str = LEAD


def summary_of(scan: Scan) -> str:
    counts = Counter(secret.certainty for secret in scan.secrets)
    levels = ", ".join(f"{counts[level]:,} {level}" for level in CERTAINTIES if counts[level])
    found = f"{counted(len(scan.secrets), 'credential')}: {levels}" if levels else "no credential"
    read = f"Read {_files(scan.sessions, scan.other_files)} ({human_size(scan.bytes)}), and found {found}"
    if not scan.unreadable:
        return f"{read}."
    missed = "1 file or folder" if len(scan.unreadable) == 1 else f"{len(scan.unreadable):,} files or folders"
    return f"Incomplete: {missed} could not be read, and may hold credentials. {read}{'' if levels else ' there'}."


def _files(sessions: int, others: int) -> str:
    if not sessions and others:
        return counted(others, "file")
    return with_and([counted(sessions, "session"), *[counted(others, "other file")] * bool(others)])


def passed_over_in(scan: Scan) -> tuple[str, ...]:
    """A line for each reason."""
    lines = []
    for why in dict.fromkeys(scan.passed_over.values()):
        paths = [path for path, reason in scan.passed_over.items() if reason == why]
        names = [one_line(path.name, 40) for path in paths[:_NAMES_SHOWN]]
        more = [f"{len(paths) - _NAMES_SHOWN:,} more"] * (len(paths) > _NAMES_SHOWN)
        lines.append(f"Passed over as {why}: {with_and(names + more)}.")
    return tuple(lines)


def row_of(secret: Secret, places: dict[Path, str]) -> SecretRow:
    shown, hidden = secret.sessions[:SESSIONS_SHOWN], len(secret.sessions) - SESSIONS_SHOWN
    where = _files(len(secret.sessions) - secret.other_files, secret.other_files)
    return SecretRow(
        certainty=secret.certainty,
        name=one_line(secret.name),
        hint=secret.hint and f"{one_line(secret.hint)}…",
        seen=f"{counted(secret.count, 'time')} in {where}, last on {secret.last_seen[:10]}",
        advice=secret.advice,
        sessions=tuple((places.get(path, ""), one_line(str(path), 4096)) for path in shown),
        session_count=len(secret.sessions),
        more=f"and {hidden:,} more, which `contextecho-donate scan --json` lists" if hidden > 0 else "",
    )


class Scanning:
    def __init__(self, listed: Callable[[], list[Session]]) -> None:
        self.task: Task[Scan] = Task()
        self.whole_machine = False  # else only what is listed, as in a practice run
        self._listed = listed

    def start(self, *, again: bool = False) -> ScanView:
        if again or not self.task.result:
            paths = None if self.whole_machine else [session.path for session in self._listed()]
            self.task.start("Looking for credentials", lambda progress: scan_secrets(paths, progress))
        return self.view()

    def close(self) -> None:
        self.task.cancel()
        self.task.wait(5)

    def view(self, limit: int = ROWS_A_PAGE) -> ScanView:
        status = self.task.status
        if status.running or not (scan := self.task.result):
            return ScanView(status, "", "", (), 0, (), ())
        # A title is often the first prompt, and may be the very place where a key was pasted.
        places = {session.path: f"{session.project} {session.started[:10]}" for session in self._listed()}
        rows = tuple(row_of(secret, places) for secret in scan.secrets[:limit])
        skipped = tuple(one_line(file.reason, 300) for file in scan.unreadable)
        what_to_do = WHAT_TO_DO if rows else ""
        return ScanView(status, summary_of(scan), what_to_do, rows, len(scan.secrets), skipped, passed_over_in(scan))

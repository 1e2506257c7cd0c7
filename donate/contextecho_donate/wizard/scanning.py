"""The scan for credentials, as a screen shows it. Its result is kept in memory until the wizard ends."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from contextecho_discovery import Session
from contextecho_donate.core.background import Status, Task
from contextecho_donate.core.dealt_with import DealtWith
from contextecho_redaction.scanning.scan import CERTAINTIES, Scan, Secret, Where, scan_secrets
from contextecho_schemas import BadInput, Progress
from contextecho_schemas.text import counted, human_size, one_line, with_and

LEAD = (
    "Keys and passwords that lie in your agents' sessions, prompt histories and saved output. No value is shown, "
    "stored or tested, and no session changes."
)
WHAT_TO_DO = (
    "The model's provider has probably seen these, and any program that you run can read them. Replace the real ones: "
    "deleting a session does not take a key back."
)
IN_FILES = "Take the real ones out of these files. Replace any that has been committed or shared."
SESSIONS_SHOWN, ROWS_A_PAGE = 5, 100
_NAMES_SHOWN = 3


@dataclass(frozen=True)
class SecretRow:
    id: str
    certainty: str
    name: str
    hint: str
    seen: str
    advice: str
    revoke_url: str
    dealt_with: bool
    sessions: tuple[tuple[str, str], ...]  # of the latest few: the project and day, and the path with its lines
    session_count: int
    more: str


@dataclass(frozen=True)
class ScanView:
    status: Status
    summary: str  # empty until a scan has ended
    what_to_do: str
    rows: tuple[SecretRow, ...]
    found: int
    left: int  # that have not been dealt with
    skipped: tuple[str, ...]
    passed_over: tuple[str, ...]
    lead: str = LEAD


def summary_of(scan: Scan, dealt_with: DealtWith) -> str:
    counts = Counter("dealt with" if secret in dealt_with else secret.certainty for secret in scan.secrets)
    levels = ", ".join(f"{counts[level]:,} {level}" for level in (*CERTAINTIES, "dealt with") if counts[level])
    found = f"{counted(len(scan.secrets), 'credential')}: {levels}" if levels else "no credential"
    read = f"Read {_files(scan.sessions, scan.other_files)} ({human_size(scan.bytes)}), and found {found}"
    if not scan.unreadable:
        return f"{read}."
    missed = "1 file or folder" if len(scan.unreadable) == 1 else f"{len(scan.unreadable):,} files or folders"
    return f"Incomplete: {missed} could not be read, and may hold credentials. {read}{'' if levels else ' there'}."


def _place(where: Where) -> str:
    """As editors and terminals open it."""
    path, (first, *more) = one_line(str(where.path), 4096), where.lines or where.records
    also = f", also {', '.join(map(str, more))}" * bool(more)
    return f"{path}:{first}{also}" if where.lines else f"{path}, record {first}{also}"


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


def row_of(secret: Secret, places: dict[Path, str], dealt_with: DealtWith) -> SecretRow:
    shown, hidden = secret.places[:SESSIONS_SHOWN], len(secret.sessions) - SESSIONS_SHOWN
    where = _files(len(secret.sessions) - secret.other_files, secret.other_files)
    last = f", last on {secret.last_seen[:10]}" * (secret.other_files < len(secret.sessions))
    return SecretRow(
        id=secret.id,
        certainty=secret.certainty,
        name=one_line(secret.name),
        hint=secret.hint and f"{one_line(secret.hint)}…",
        seen=f"{counted(secret.count, 'time')} in {where}{last}",
        advice=secret.advice,
        revoke_url=secret.revoke_url,
        dealt_with=secret in dealt_with,
        sessions=tuple((places.get(one.path, ""), _place(one)) for one in shown),
        session_count=len(secret.sessions),
        more=f"and {hidden:,} more, which `contextecho-donate scan --json` lists" if hidden > 0 else "",
    )


def rows_named(scan: Scan, ids: Sequence[str]) -> list[Secret]:
    known = {place.id: secret for secret in scan.secrets for place in secret.places}
    if unknown := [one for one in ids if one not in known]:
        remedy = "Nothing was marked. Scan the same files again, and take the id from there."
        raise BadInput(f"This scan has no row “{one_line(unknown[0], 40)}”.", remedy)
    return [known[one] for one in ids]


class Scanning:
    def __init__(self, listed: Callable[[], list[Session]], state_folder: Path) -> None:
        self.task: Task[tuple[Scan, DealtWith]] = Task()
        self._state_folder = state_folder
        self.whole_machine = False  # else only what is listed, as in a practice run
        self._listed = listed

    def start(self, *, again: bool = False) -> ScanView:
        if again or not self.task.result:
            paths = None if self.whole_machine else [session.path for session in self._listed()]
            self.task.start("Looking for credentials", partial(self._scan, paths))
        return self.view()

    def _scan(self, paths: list[Path] | None, progress: Progress) -> tuple[Scan, DealtWith]:
        dealt_with = DealtWith(self._state_folder)
        return scan_secrets(paths, progress, key=dealt_with.key), dealt_with

    def mark(self, row: str, *, dealt_with: bool) -> None:
        if not (result := self.task.result):
            raise BadInput("The scan has not ended.", "Wait for it.")
        result[1].mark(rows_named(result[0], [row]), dealt_with=dealt_with)

    def close(self) -> None:
        self.task.cancel()
        self.task.wait(5)

    def view(self, limit: int = ROWS_A_PAGE) -> ScanView:
        status = self.task.status
        if status.running or not (result := self.task.result):
            return ScanView(status, "", "", (), 0, 0, (), ())
        scan, dealt_with = result
        # A title is often the first prompt, and may be the very place where a key was pasted.
        places = {session.path: f"{session.project} {session.started[:10]}" for session in self._listed()}
        rows = tuple(row_of(secret, places, dealt_with) for secret in scan.secrets[:limit])
        skipped = tuple(one_line(file.reason, 300) for file in scan.unreadable)
        left, summary = [secret for secret in scan.secrets if secret not in dealt_with], summary_of(scan, dealt_with)
        advice = WHAT_TO_DO * bool(left)
        return ScanView(status, summary, advice, rows, len(scan.secrets), len(left), skipped, passed_over_in(scan))

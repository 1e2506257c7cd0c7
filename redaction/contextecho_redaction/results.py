"""What redaction and the audit hand back."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import InitVar, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from contextecho_discovery import Adapter, parse_line
from contextecho_discovery.agents import unknown_agent
from contextecho_redaction.donor.knowledge import Knowledge, can_be_kept
from contextecho_redaction.kinds import Check, Kind
from contextecho_redaction.names.search import NameSearch
from contextecho_redaction.text.spans import Evidence
from contextecho_schemas import Blocked, Record
from contextecho_schemas.text import counted, with_and

if TYPE_CHECKING:
    from contextecho_redaction.records.record_file import LineMap

SEAL = object()
"""Known to the audit alone. It stops our own mistakes, not a hostile program."""

PLACES_KEPT = 50
_LINES_NAMED = 5


@dataclass(frozen=True)
class Finding:
    """Something private that the audit found, by place and kind. It never holds the value, so it is safe to log."""

    line: int
    check: Check | None  # None: the line is not a JSON object, or holds data that cannot be read
    kind: str

    @property
    def is_credential(self) -> bool:
        return self.check is not None and self.check.is_credential


@dataclass(frozen=True)
class CheckResult:
    name: str
    findings: int
    note: str = ""  # such as "no terms were given"
    ran: bool = True


@dataclass(frozen=True)
class Suspect:
    """Text that might be private. Redaction takes it out, and the donor may put it back. An audit only lists it."""

    text: str = field(repr=False)
    reason: str
    count: int
    lines: tuple[int, ...]  # the first few
    check: Check | None = None  # that would answer for it, unless it is a name
    placeholder: str = ""
    context: str = field(default="", repr=False)  # of its first place


class AuditFailed(Blocked):
    def __init__(self, report: AuditReport) -> None:
        self.report = report
        if skipped := [check for check in report.checks if not check.ran]:
            cause = f'The check "{skipped[0].name}" could not run: {skipped[0].note}.'
            remedy = "Nothing was sent. Install contextecho-donate again and retry."
        elif not report.findings:
            cause, remedy = "This report is not that of a whole audit.", "Nothing was sent. Audit the file again."
        else:
            first = report.findings[0]
            cause = f"The audit found something private on line {first.line}: {first.kind} ({report.total} in all)."
            remedy = "Nothing was sent. Redact the session again; if the finding stays, add that text as a term."
        super().__init__(cause, remedy)


class ChangedSinceAudit(Blocked):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} was changed after its audit.", "Nothing was sent. Redact the session again.")


def _demand(seal: object) -> None:
    if seal is not SEAL:
        raise TypeError("Only a passed audit makes an Audited; call audit_file(path).audited() or audit_texts(texts).")


@dataclass(frozen=True)
class Proof:
    """That all 13 checks ran on the bytes with this digest, and found nothing."""

    sha256: str
    agent: Adapter
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        _demand(seal)


@dataclass(frozen=True)
class AuditedTexts:
    """Strings that passed all 13 checks. Only `audit_texts` makes them."""

    texts: tuple[str, ...]
    seal: InitVar[object]

    def __post_init__(self, seal: object) -> None:
        _demand(seal)


@dataclass(frozen=True)
class Audited:
    """A file and the digest of the bytes that passed. Only `AuditReport.audited` makes one."""

    path: Path
    sha256: str
    size: int
    records: int
    seal: InitVar[object]
    agent: Adapter = field(default_factory=unknown_agent, compare=False, repr=False)

    def __post_init__(self, seal: object) -> None:
        _demand(seal)

    def chunks(self, size: int = 1 << 20) -> Iterator[bytes]:
        """The audited bytes. Each block is checked before it is yielded, so an edit made meanwhile never leaves."""
        whole, parts = hashlib.sha256(), []
        with self.path.open("rb") as file:
            while block := file.read(size):
                whole.update(block)
                parts.append(hashlib.sha256(block).digest())
            if whole.hexdigest() != self.sha256:
                raise ChangedSinceAudit(self.path)
            file.seek(0)
            for part in parts:
                if hashlib.sha256(block := file.read(size)).digest() != part:
                    raise ChangedSinceAudit(self.path)
                yield block

    def read_records(self) -> Iterator[Record]:
        """The audited records, under the same guarantee as `chunks`."""
        pending: list[bytes] = []
        for block in self.chunks():
            *lines, rest = block.split(b"\n")
            for line in lines:
                if whole := b"".join([*pending, line]).strip():
                    yield from parse_line(whole)[0]
                pending = []
            pending.append(rest)
        if whole := b"".join(pending).strip():
            yield from parse_line(whole)[0]


@dataclass(frozen=True)
class AuditReport:
    path: Path
    sha256: str
    size: int
    records: int
    checks: tuple[CheckResult, ...]  # always 13, in the order of `Check`
    unreadable: int  # lines that are not JSON objects, and opaque blobs
    findings: tuple[Finding, ...]  # in line order; at most 1,000 for each check
    suspects: tuple[Suspect, ...] = ()  # first those that most likely are harmless
    proof: Proof | None = field(default=None, compare=False, repr=False)

    @property
    def total(self) -> int:
        return self.unreadable + sum(check.findings for check in self.checks)

    @property
    def passed(self) -> bool:
        return self.total == 0 and [c.name for c in self.checks if c.ran] == [check.value for check in Check]

    def require_passed(self) -> None:
        if not self.passed:
            raise AuditFailed(self)

    def audited(self) -> Audited:
        """What whatever leaves the machine demands. Raises `AuditFailed`."""
        self.require_passed()
        if not self.proof or self.proof.sha256 != self.sha256:
            raise Blocked(
                f"No audit has read the very bytes of {self.path}: it is packed, or this report was not made from it.",
                "Nothing was sent. Audit a plain copy of the file.",
            )
        return Audited(self.path, self.sha256, self.size, self.records, SEAL, self.proof.agent)

    def at_lines(self, lines: Sequence[int]) -> AuditReport:
        """With `lines[n - 1]` wherever it says line n."""
        return replace(
            self,
            findings=tuple(replace(one, line=lines[one.line - 1]) for one in self.findings),
            suspects=tuple(replace(one, lines=tuple(lines[n - 1] for n in one.lines)) for one in self.suspects),
        )

    def as_json(self) -> dict[str, Any]:
        """Holds no text from the session."""
        return {
            "passed": self.passed,
            "sha256": self.sha256,
            "records": self.records,
            "checks": [{"name": c.name, "findings": c.findings, "ran": c.ran, "note": c.note} for c in self.checks],
            "unreadable": self.unreadable,
            "findings": [
                {"line": f.line, "check": f.check.value if f.check else None, "kind": f.kind} for f in self.findings
            ],
            "suspects": len(self.suspects),
        }


@dataclass(frozen=True)
class Removed:
    """One distinct value that was taken out. `value` is the original: keep it in memory only."""

    kind: Kind
    placeholder: str
    value: str = field(repr=False)
    count: int
    lines: tuple[int, ...]  # the first `PLACES_KEPT`, in the source
    evidence: Evidence = Evidence.STRONG
    reason: str = ""  # what gave it away; empty for what the donor or the machine told us

    @property
    def restorable(self) -> bool:
        """Whether putting `value` in `Options.keep` brings it back."""
        return self.kind is not Kind.VENDOR_ID and can_be_kept(self.kind, self.value)


@dataclass(frozen=True)
class Redaction:
    path: Path
    records: int
    damaged_lines: int
    removed: tuple[Removed, ...]
    names: NameSearch
    report: AuditReport
    knowledge: Knowledge = field(repr=False)
    """Every learned value, for auditing an edited copy with `audit_file`. Keep it in memory only."""
    agent: Adapter = field(default_factory=unknown_agent, compare=False, repr=False)
    has_prompt: bool = True
    folders_read: tuple[Path, ...] = field(default=(), repr=False)
    """The project's folders on this machine that were read for what to remove."""
    terms_not_found: tuple[str, ...] = field(default=(), repr=False)
    """Those of `Options.terms` that stand nowhere in the session."""
    line_map: LineMap | None = field(default=None, compare=False, repr=False)
    """Where each record stood in the source, if any was left out or changed afterwards."""
    unreadable_lines: tuple[int, ...] = ()
    """The damaged lines that could not be repaired, so that no message is recognised on them."""
    put_back: tuple[str, ...] = field(default=(), repr=False)
    """The suspects that stayed, as the options asked."""
    source_records: int = 0
    """How many there are in every scope together."""

    def moved_to(self, path: Path) -> Redaction:
        return replace(self, path=path, report=replace(self.report, path=path))

    def damage_note(self, *, messages_only: bool = False) -> str:
        """What became of the damaged lines. `messages_only` is for a copy that holds no other record, as a page."""
        notes = [self.loss_note(messages_only=messages_only)]
        if kept := sorted({*self.unreadable_lines} - {*self._lost_lines(messages_only)}):
            notes.append(f"Kept as redacted text: {_damaged(kept)}.")
        if (repaired := self.damaged_lines - len(self.unreadable_lines)) > 0:
            notes.append(f"Repaired: {counted(repaired, 'damaged line')}.")
        return " ".join(filter(None, notes))

    def loss_note(self, *, messages_only: bool = False) -> str:
        """The part of `damage_note` that the copy's reader needs too."""
        if lost := self._lost_lines(messages_only):
            return f"Left out, with any message there: {_damaged(lost)}."
        return ""

    def _lost_lines(self, messages_only: bool) -> list[int]:
        lines = self.unreadable_lines
        if messages_only or not lines:
            return list(lines)
        return sorted({*lines}.difference(self.line_map.lines)) if self.line_map else []

    @property
    def folder_note(self) -> str:
        """It names no folder. Empty if none was read."""
        if not self.folders_read:
            return ""
        where = "folder" if len(self.folders_read) == 1 else f"{len(self.folders_read)} folders"
        return f"Read the project's {where} for what to remove: remotes, authors, branches, commits, manifests, .env."

    @property
    def format_note(self) -> str:
        """What could not be done for want of knowing the format. Empty if it is known."""
        if self.agent.id != Adapter.id:
            return ""
        return (
            "The format of this file was not recognised. Every key and string was searched, but prompts and replies "
            "could not be told apart: names in prose and the client's own ids may remain, and it cannot be donated."
        )

    def counts(self) -> dict[str, int]:
        """How many replacements were made, by the title of their kind."""
        totals: dict[str, int] = {}
        for item in self.removed:
            totals[item.kind.title] = totals.get(item.kind.title, 0) + item.count
        return totals


def _damaged(lines: Sequence[int]) -> str:
    more = [f"{len(lines) - _LINES_NAMED:,} more"] if lines[_LINES_NAMED:] else []
    named = with_and([*map(str, lines[:_LINES_NAMED]), *more])
    return f"{counted(len(lines), 'damaged line')} that could not be read (line{'s' * (len(lines) > 1)} {named})"

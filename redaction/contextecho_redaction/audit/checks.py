"""The 13 checks. The audit reads the written file afresh, and never repairs it."""

from __future__ import annotations

import hashlib
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from contextecho_discovery import Adapter, Source, dump_record, open_session, parse_line
from contextecho_discovery.agents.plain_text import PlainText
from contextecho_discovery.lines import Lines
from contextecho_redaction.audit.blunt import sightings
from contextecho_redaction.audit.raw_search import RawSearch, shadowed
from contextecho_redaction.audit.suspects import Candidates, doubted
from contextecho_redaction.detect.detector import clues_in_json, detector_for
from contextecho_redaction.detect.scans import Scans
from contextecho_redaction.donor.knowledge import IN_A_HOST, Knowledge
from contextecho_redaction.kinds import Check, Kind
from contextecho_redaction.options import Options
from contextecho_redaction.prose.stand_ins import StandIns
from contextecho_redaction.records.chunks import Chunk, batched, chunks_of
from contextecho_redaction.records.talk import writer_of
from contextecho_redaction.records.walk import Visitor, walk
from contextecho_redaction.records.workers import Pool, worker_count
from contextecho_redaction.render.doubts import Doubt, Doubts
from contextecho_redaction.results import (
    SEAL,
    AuditedTexts,
    AuditReport,
    ChangedSinceAudit,
    CheckResult,
    Finding,
    Proof,
)
from contextecho_redaction.rules.secrets.outputs import Printed
from contextecho_redaction.text.spans import FOR_THE_ORIGINAL, public_sites, settle, to_remove
from contextecho_redaction.token_scanner import ScannerUnavailable
from contextecho_redaction.values.census import Census, merged
from contextecho_redaction.values.ids import is_replaced
from contextecho_schemas import BadInput, Progress
from contextecho_schemas.errors import explain_os_error

FINDINGS_KEPT = 1000

_Seen = tuple[Kind, str]
"""A kind of private thing, and its `Span.site`."""


@dataclass
class _Found:
    """Of one chunk or, merged, of a file."""

    lines: int = 0
    counts: Counter[Check | None] = field(default_factory=Counter)
    findings: list[Finding] = field(default_factory=list)
    unless_public: list[tuple[str, Finding]] = field(default_factory=list)
    """Findings with their domain or repository, which another line may yet show to be public."""
    public: set[str] = field(default_factory=set)
    candidates: Candidates = field(default_factory=Candidates)
    printed: Printed = field(default_factory=Printed)
    failure: str = ""
    linked: set[int] = field(default_factory=set)
    """The lines that show a site to be public, or hold one that must be."""

    def add(self, finding: Finding) -> None:
        self.counts[finding.check] += 1
        if self.counts[finding.check] <= FINDINGS_KEPT:
            self.findings.append(finding)

    def merge(self, other: _Found) -> None:
        for line in self.printed.merge(other.printed):
            other.add(Finding(line, Kind.CREDENTIAL.check, Kind.CREDENTIAL.title))
        total = self.counts + other.counts
        for finding in other.findings:
            self.add(replace(finding, line=finding.line + self.lines))
        self.unless_public += ((site, replace(one, line=one.line + self.lines)) for site, one in other.unless_public)
        self.public |= other.public
        self.linked.update(line + self.lines for line in other.linked)
        self.candidates.merge(other.candidates)
        self.counts, self.lines, self.failure = total, self.lines + other.lines, self.failure or other.failure


@dataclass(frozen=True)
class Audit:
    report: AuditReport
    suspected: list[Doubt]
    linked: set[int]


class Inspect:
    """The job for one chunk, with what the rules have found in its texts so far."""

    def __init__(self, agent: Adapter, knowledge: Knowledge, suspects: bool, *, only_talk: bool = False) -> None:
        self.agent, self.only_talk = agent, only_talk
        self.knowledge = knowledge
        self.suspects = suspects
        self.from_hosts = frozenset(text for text, (reason, _) in knowledge.questions.items() if reason == IN_A_HOST)
        self.raw = RawSearch(knowledge)

    def __call__(self, task: tuple[Chunk, Iterable[bytes]]) -> _Found:
        inspector = _Inspector(self, Scans(*task[1]))
        for line in task[0]:
            inspector.read(line, list(self.raw.kinds_in(line)))
        if self.suspects:
            inspector.look_again()
        return inspector.found


class _Inspector(Visitor):
    def __init__(self, job: Inspect, scans: Scans) -> None:
        super().__init__(job.agent.layout, detector_for(job.knowledge.rules).reacts_to)
        self.found = _Found()
        self._job, self._scans = job, scans
        self._kinds: list[_Seen] = []
        self._done: dict[tuple[str, str], list[_Seen]] = {}

    def read(self, line: bytes, in_raw_bytes: list[Kind]) -> None:
        found, agent = self.found, self._job.agent
        found.lines += 1
        self._kinds, public = [], len(found.public)
        records, damaged = parse_line(line, exact=False)
        if damaged:
            found.add(Finding(found.lines, None, "Not a valid JSON object"))
        elif len(dump_record(records[0])) != len(line) + 1:
            records += shadowed(line)
        messages = [one for record in records for one in writer_of(record, agent).messages(record, found.lines)]
        if self._job.suspects:
            found.candidates.note_prose(messages, self._job.from_hosts, is_talk=not agent.is_text)
        for record in records:
            walk(record, self)
        if in_raw_bytes and not any(kind.is_credential for kind, _ in self._kinds):
            self._kinds += ((kind, "") for kind in in_raw_bytes)
        counted = any(kind.is_credential for kind, _ in self._kinds)  # a token's shape may have told already
        for message in messages:
            unless_counted = replace(message, text="") if counted and message.kind == "tool_result" else message
            self._kinds += ((secret.kind, "") for secret in found.printed.read(unless_counted))
        for kind, site in self._kinds:
            finding = Finding(found.lines, kind.check, kind.title)
            if site:
                found.unless_public.append((site, finding))
            else:
                found.add(finding)
        if len(found.public) > public or any(site for _, site in self._kinds):
            found.linked.add(found.lines)

    def look_again(self) -> None:
        """With the blunt detector, at every text of the chunk."""
        try:
            seen = sightings(
                [f'"{label}": "{text}"' if label and len(text) < 200 else text for text, label in self._done]
            )
        except ScannerUnavailable as error:
            self.found.failure = error.cause.rstrip(".")
        else:
            self.found.candidates.note_sightings(sighting for _, sighting in seen)

    def text(self, text: str, label: str) -> str:
        if (kinds := self._done.get((text, label))) is None:
            kinds = self._done[text, label] = self._kinds_in(text, label)
            if not kinds and not label:
                self.clean.add(text)
        self._kinds += kinds
        return text

    def json_text(self, text: str) -> None:
        self.found.public |= public_sites(clues_in_json(text))

    def identifier(self, value: str, key: str) -> str:
        return value if is_replaced(value) else self.text(value, "")

    def opaque(self, note: str) -> None:
        self._kinds.append((Kind.BLOB, ""))

    def _kinds_in(self, text: str, label: str) -> list[_Seen]:
        try:
            spans = self._job.knowledge.findings(text, label, self._scans)
        except ScannerUnavailable as error:
            self.found.failure = error.cause.rstrip(".")
            return []
        if self._job.suspects:
            self.found.candidates.note_near_misses(text, spans)
        if not spans:
            return []
        self.found.public |= public_sites(spans)
        spans = [span for span in to_remove(spans) if span.kind not in (Kind.VENDOR_ID, Kind.COMMIT)]
        spans = [span for span in spans if span.why != FOR_THE_ORIGINAL]
        # Each check answers for itself: a username inside a private link counts for both.
        settled = (settle(s for s in spans if s.kind.check is check) for check in {span.kind.check for span in spans})
        ordered = sorted((span for group in settled for span in group), key=lambda span: (span.start, span.kind.rank))
        return [(span.kind, span.site) for span in ordered]


def audit_file(
    path: Path,
    knowledge: Knowledge | None = None,
    progress: Progress | None = None,
    *,
    workers: int | None = None,
    suspects: bool = False,
) -> AuditReport:
    """Run the 13 checks on any JSONL file. Without `knowledge`, they have only patterns to go by."""
    knowledge = knowledge or Knowledge.given(Options())
    source = open_session(path)
    with Pool(worker_count(source, workers, knowledge.rules)) as pool:
        audit = run_audit(source, Inspect(source.agent, knowledge, suspects), progress, pool)
        doubts = Doubts(audit.suspected, source.agent, StandIns({}, knowledge.put_back))
        deque(doubts.without(source.lines, pool) if audit.suspected else (), 0)
    return replace(audit.report, suspects=doubts.taken_out())


def suspected_in(lines: list[bytes], agent: Adapter, knowledge: Knowledge) -> list[Doubt]:
    """In redacted records that are held in memory."""
    found = _merged(map(job := Inspect(agent, knowledge, True), _afresh(lines)))
    return _suspected(found, job, lambda census: map(census, batched(lines)))


def _suspected(found: _Found, job: Inspect, read: Callable[[Census], Iterable[Any]]) -> list[Doubt]:
    if not (questions := found.candidates.questions(job.knowledge, found.public)):
        return []
    return doubted(questions, merged(read(Census(questions))), job.knowledge, only_talk=job.only_talk)


def audit_texts(texts: Iterable[str], knowledge: Knowledge | None = None) -> AuditedTexts:
    """Run the 13 checks on some strings, in memory. Raises `AuditFailed`; a finding's line is its string's number."""
    texts, job = tuple(texts), Inspect(PlainText(), knowledge or Knowledge.given(Options()), False)
    found = _merged(map(job, _afresh(dump_record(PlainText.record(text)).rstrip() for text in texts)))
    _report(found, job, Path(), "", sum(map(len, texts))).require_passed()
    return AuditedTexts(texts, SEAL)


def run_audit(
    source: Source,
    job: Inspect,
    progress: Progress | None,
    pool: Pool,
    counts: Iterable[int] = (),
    scans: Iterable[Iterable[bytes]] = (),
) -> Audit:
    """The redaction that has just written the file gives the `counts` of its chunks' lines, and their `scans`."""
    path, read = source.path, hashlib.sha256()  # of the very bytes that are judged, so no edit can slip between the two
    lines = Lines(path, read.update) if source.is_file else source.lines
    tasks = zip(chunks_of(lines, "Auditing", progress, counts), chain(scans, repeat(())), strict=False)
    if not (found := _merged(pool.map(job, tasks))).lines:
        raise BadInput(f"{path} is empty.", "Name a session's .jsonl file.")
    suspected = _suspected(found, job, lambda census: pool.map(census, batched(source.lines))) if job.suspects else []
    if not isinstance(lines, Lines) or lines.packed:  # an archive's header, say, was never judged
        return Audit(_report(found, job, path, _digest(source), lines.size), suspected, found.linked)
    return Audit(_proven(_report(found, job, path, read.hexdigest(), lines.size), job), suspected, found.linked)


def audit_changes(
    earlier: Audit,
    before: Path,
    after: Path,
    job: Inspect,
    pool: Pool,
    counts: Iterable[int] = (),
    scans: Iterable[Iterable[bytes]] = (),
) -> AuditReport:
    """Of a file that differs in some lines from one that passed. If it fails, only a whole audit tells where."""
    old, new = hashlib.sha256(), hashlib.sha256()
    pairs = enumerate(zip(Lines(before, old.update), lines := Lines(after, new.update), strict=True), 1)
    changed = (now if now != was or number in earlier.linked else b"" for number, (was, now) in pairs)
    chunks = (list(filter(None, chunk)) for chunk in batched(changed, counts))
    found = _merged(pool.map(job, zip(chunks, chain(scans, repeat(())), strict=False)))
    if not earlier.report.passed or old.hexdigest() != earlier.report.sha256:
        raise ChangedSinceAudit(before)
    found.lines = earlier.report.records
    return _proven(_report(found, job, after, new.hexdigest(), lines.size), job)


def _afresh(lines: Iterable[bytes]) -> Iterator[tuple[Chunk, tuple[()]]]:
    return ((chunk, ()) for chunk in batched(lines))


def _proven(report: AuditReport, job: Inspect) -> AuditReport:
    return replace(report, proof=Proof(report.sha256, job.agent, SEAL)) if report.passed else report


def _merged(parts: Iterable[_Found]) -> _Found:
    found = _Found()
    for part in parts:
        found.merge(part)
    for site, finding in found.unless_public:
        if site not in found.public:
            found.add(finding)
    found.findings.sort(key=lambda finding: finding.line)
    return found


def _report(found: _Found, job: Inspect, path: Path, digest: str, size: int) -> AuditReport:
    checks = tuple(
        CheckResult(check.value, found.counts[check], found.failure, ran=False)
        if found.failure and check is Check.PROVIDER_TOKEN
        else CheckResult(check.value, found.counts[check], job.knowledge.note_on(check))
        for check in Check
    )
    return AuditReport(path, digest, size, found.lines, checks, found.counts[None], tuple(found.findings))


def _digest(source: Source) -> str:
    digest = hashlib.sha256()
    try:
        for block in source.blocks():
            digest.update(block)
    except OSError as error:
        raise explain_os_error(error, f"read {source.path}") from error
    return digest.hexdigest()

"""Replaces every private value, wherever it stands."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from contextecho_discovery import Adapter, dump_record, parse_line
from contextecho_discovery.records import STAND_IN
from contextecho_redaction.analysis import Analysis, ChunkPlan
from contextecho_redaction.detect.detector import detector_for
from contextecho_redaction.detect.scans import Kept, Scans
from contextecho_redaction.donor.knowledge import Knowledge, Replacement
from contextecho_redaction.kinds import Kind
from contextecho_redaction.options import Options
from contextecho_redaction.records.chunks import Chunk, checksum_of, chunks_of
from contextecho_redaction.records.walk import Visitor, walk
from contextecho_redaction.records.workers import Pool
from contextecho_redaction.render.narrowing import without_hidden
from contextecho_redaction.render.scrubber import Scrubber
from contextecho_redaction.results import PLACES_KEPT, Removed
from contextecho_redaction.text.spans import Span, line_ends_in, settle
from contextecho_redaction.values import ids
from contextecho_redaction.words.lexicon import letters
from contextecho_schemas import Blocked, Progress, Record, Tier
from contextecho_schemas.files import atomic_writer

_ROUNDS = 5
_AN_ID = (Kind.VENDOR_ID, "", "")


class SourceChanged(Blocked):
    def __init__(self) -> None:
        super().__init__("The session was rewritten while it was being read.", "Close the client and try again.")


@dataclass
class Tally:
    """How often each value was replaced, and on which lines first."""

    counts: dict[Replacement, int] = field(default_factory=dict)
    lines: dict[Replacement, list[int]] = field(default_factory=dict)
    terms: set[str] = field(default_factory=set)
    """Those that matched, also where a rule took the place."""
    unreadable: list[int] = field(default_factory=list)

    def add(self, hit: Replacement, line: int) -> None:
        if (lines := self.lines.get(hit)) is None:
            self.counts[hit], self.lines[hit] = 1, [line]
            return
        self.counts[hit] += 1
        if len(lines) < PLACES_KEPT and lines[-1] != line:
            lines.append(line)

    def merge(self, other: Tally) -> None:
        self.terms |= other.terms
        self.unreadable += other.unreadable
        for hit, count in other.counts.items():
            self.counts[hit] = self.counts.get(hit, 0) + count
            lines = self.lines.setdefault(hit, [])
            lines += other.lines[hit][: PLACES_KEPT - len(lines)]

    def not_found(self, terms: Iterable[str]) -> tuple[str, ...]:
        found = {letters(term) or term for term in self.terms}  # of two spellings of one term, a match names the first
        return tuple(term for term in terms if (letters(term) or term) not in found)

    def removed(self, knowledge: Knowledge) -> tuple[Removed, ...]:
        items = (
            Removed(*hit, count, tuple(self.lines[hit]), *knowledge.reason(hit)) for hit, count in self.counts.items()
        )
        return tuple(sorted(items, key=lambda item: item.kind.rank))


@dataclass(frozen=True)
class Rewritten:
    knowledge: Knowledge
    removed: tuple[Removed, ...]
    terms_not_found: tuple[str, ...]
    unreadable_lines: tuple[int, ...]
    scans: Kept  # of the texts that changed


def rewrite(
    analysis: Analysis, out: Path, options: Options, progress: Progress | None, pool: Pool, *, hidden: bool = True
) -> Rewritten:
    """Line n stays line n. Without `hidden`, only the links stay of what no narrower scope holds."""
    session, knowledge, tally, scans = analysis.session, analysis.weighed(options), Tally(), Kept()
    job = Rewrite(session.agent, knowledge, analysis.id_key, options.tier, hidden)
    with atomic_writer(out, durable=False) as sink:
        for data, part, scanned in pool.map(job, tasks_of(analysis, progress)):
            sink.write(data)
            tally.merge(part)
            scans.add(scanned)
    missing = tally.not_found(options.terms)
    if missing and not hidden:
        elsewhere = Scrubber(missing).found(session.records(), session.agent.layout)
        missing = tuple(term for term in missing if term not in elsewhere)
    return Rewritten(knowledge, tally.removed(knowledge), missing, tuple(tally.unreadable), scans)


Task = tuple[Chunk, ChunkPlan, bytes, int]
"""A chunk, its plan, its scans and its first record's number."""


def tasks_of(analysis: Analysis, progress: Progress | None) -> Iterator[Task]:
    number, chunks = 1, chunks_of(analysis.session.lines, "Removing them", progress)
    for chunk, plan, scans in zip(chunks, analysis.plans, analysis.scans, strict=False):
        yield chunk, plan, scans, number
        number += plan.records
    if number <= analysis.records:
        raise SourceChanged


@dataclass(frozen=True)
class Rewrite:
    """The job for one chunk."""

    agent: Adapter
    knowledge: Knowledge
    id_key: bytes
    tier: Tier
    hidden: bool = True

    def __call__(self, task: Task) -> tuple[bytes, Tally, bytes]:
        chunk, plan, scanned, first = task
        # A running client appends to its session. Only what was analysed is rewritten.
        chunk = chunk[: plan.lines]
        chunk[-1] = chunk[-1][: plan.last_line_bytes]
        if checksum_of(chunk) != plan.checksum:
            raise SourceChanged
        writer, lines = Writer(self, scans := Scans(scanned)), list[bytes]()
        for line in chunk:
            for record in parse_line(line, first + len(lines), exact=plan.has_huge_numbers)[0]:
                shown = record if self.hidden else without_hidden(record, self.agent)
                lines.append(dump_record(writer.record(shown, first + len(lines))))
        return b"".join(lines), writer.tally, scans.packed()


class Writer(Visitor):
    def __init__(self, job: Rewrite, scans: Scans) -> None:
        super().__init__(job.agent.layout, detector_for(job.knowledge.rules).reacts_to)
        self.tally = Tally()
        self._job, self._scans = job, scans
        self._line = 0
        self._done: dict[tuple[str, str], tuple[str, list[Replacement]]] = {}
        self._ids: dict[str, str] = {}

    def record(self, record: Record, line: int) -> Record:
        self._line = line
        if next(iter(record.items()), None) == ("type", STAND_IN):
            self.tally.unreadable.append(line)
        if record.get("type") == STAND_IN and isinstance(text := record.get("text"), str):
            record["text"] = re.sub(ids.UUID, lambda found: self.identifier(found[0], ""), text)
        record = walk(record, self)
        if self._job.tier is Tier.USER_MINIMIZED and any(
            m.kind == "prompt" for m in self._job.agent.messages(record, line)
        ):
            record["privacy_tier"] = self._job.tier.value
        return record

    def text(self, text: str, label: str) -> str:
        if (done := self._done.get((text, label))) is None:
            done = self._done[text, label] = self._rewritten(text, label)
            if not done[1] and not label:
                self.clean.add(text)
        for hit in done[1]:
            self.tally.add(hit, self._line)
        return done[0]

    def identifier(self, value: str, key: str) -> str:
        if key in self.layout.commits:
            return self.text(value, "")
        if (new := self._ids.get(value)) is None:
            new = self._ids[value] = ids.replaced(value, self._job.id_key)
        if new != value:
            self.tally.add(_AN_ID, self._line)
        return new

    def opaque(self, note: str) -> None:
        self.tally.add((Kind.BLOB, note, ""), self._line)

    def _rewritten(self, text: str, label: str) -> tuple[str, list[Replacement]]:
        """A replacement can uncover something beside it, so a changed text is searched again until it is still."""
        knowledge = self._job.knowledge
        hits: list[Replacement] = []
        spans = knowledge.find(text, label, self._scans)
        for _ in range(_ROUNDS):
            if not spans:
                break
            self.tally.terms.update(span.value for span in spans if span.kind is Kind.TERM)
            if not (spans := settle(spans)):
                break
            pieces, position = [], 0
            for span in spans:
                pieces += [text[position : span.start], self._replacement(text, span, hits)]
                pieces += [line_ends_in(text, span)] if self._job.agent.is_text and not self.in_json else []
                position = span.end
            text = "".join([*pieces, text[position:]])
            spans = knowledge.find(text, label, self._scans)
        return text, hits

    def _replacement(self, text: str, span: Span, hits: list[Replacement]) -> str:
        if span.kind is Kind.VENDOR_ID:
            hits.append(_AN_ID)
            return ids.replaced(span.value, self._job.id_key)
        if span.kind is Kind.BLOB:
            is_image = "data:image/" in text[max(0, span.start - 40) : span.start]
            hits.append((Kind.BLOB, "<IMAGE_REMOVED>" if is_image else "<DATA_REMOVED>", ""))
        else:
            hits.append(self._job.knowledge.entry(span))
        return self._job.knowledge.commit(text[span.start : span.end]) if span.kind is Kind.COMMIT else hits[-1][1]

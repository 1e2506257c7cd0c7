"""Pass two: replace every private value, wherever it stands."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from contextecho_discovery import Adapter, dump_record, parse_line
from contextecho_discovery.records import STAND_IN
from contextecho_redaction.analysis import ChunkPlan
from contextecho_redaction.detect.detector import detector_for
from contextecho_redaction.detect.memo import memo_of
from contextecho_redaction.donor.knowledge import Knowledge, Replacement
from contextecho_redaction.kinds import Kind
from contextecho_redaction.records.chunks import Chunk, checksum_of
from contextecho_redaction.records.walk import Visitor, all_text, walk
from contextecho_redaction.render.narrowing import without_hidden
from contextecho_redaction.results import PLACES_KEPT, Removed
from contextecho_redaction.text.spans import Span, settle
from contextecho_redaction.values import ids
from contextecho_redaction.values.matcher import Matcher
from contextecho_redaction.words.lexicon import letters
from contextecho_schemas import Blocked, Record, Tier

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

    def add(self, hit: Replacement, line: int) -> None:
        if (lines := self.lines.get(hit)) is None:
            self.counts[hit], self.lines[hit] = 1, [line]
            return
        self.counts[hit] += 1
        if len(lines) < PLACES_KEPT and lines[-1] != line:
            lines.append(line)

    def merge(self, other: Tally) -> None:
        self.terms |= other.terms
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


Task = tuple[Chunk, ChunkPlan, int]
"""A chunk, its plan and its first record's number."""


@dataclass(frozen=True)
class Rewrite:
    """The job for one chunk."""

    agent: Adapter
    knowledge: Knowledge
    id_key: bytes
    tier: Tier
    run: str
    hidden: bool = True
    """Whether to rewrite what no narrower scope holds. If not, it is left out, and only its record's links stay."""

    def __call__(self, task: Task) -> tuple[bytes, Tally]:
        writer = Writer(self, task[1].lengths)
        return b"".join(dump_record(writer.record(record, line)) for line, record in self.records(task)), writer.tally

    def records(self, task: Task) -> Iterator[tuple[int, Record]]:
        chunk, plan, number = task
        # A running client appends to its session. Only what pass one read is rewritten.
        chunk = chunk[: plan.lines]
        chunk[-1] = chunk[-1][: plan.last_line_bytes]
        if checksum_of(chunk) != plan.checksum:
            raise SourceChanged
        for line in chunk:
            for record in parse_line(line, number, exact=plan.has_huge_numbers)[0]:
                yield number, record if self.hidden else without_hidden(record, self.agent)
                number += 1


@dataclass(frozen=True)
class Touch:
    """The job for one chunk that has been rewritten before, with less knowledge. It gives only what may differ."""

    rewrite: Rewrite
    added: Matcher

    def __call__(self, task: Task) -> tuple[dict[int, bytes], Tally]:
        writer = Writer(self.rewrite, task[1].lengths)
        return {
            place: dump_record(writer.record(record, line))
            for place, (line, record) in enumerate(self.rewrite.records(task))
            if self.added.may_match(all_text(record))
        }, writer.tally


def tasks_of(chunks: Iterable[Chunk], plans: list[ChunkPlan]) -> Iterator[Task]:
    number = 1
    for chunk, plan in zip(chunks, plans, strict=False):
        yield chunk, plan, number
        number += plan.records
    if number <= sum(plan.records for plan in plans):
        raise SourceChanged


class Writer(Visitor):
    def __init__(self, job: Rewrite, lengths: frozenset[int]) -> None:
        super().__init__(job.agent.layout, detector_for(job.knowledge.rules).reacts_to)
        self.tally = Tally()
        self._job, self._memo = job, memo_of(job.run)
        self._lengths = lengths
        self._line = 0
        self._done: dict[tuple[str, str], tuple[str, list[Replacement]]] = {}
        self._ids: dict[str, str] = {}

    def record(self, record: Record, line: int) -> Record:
        self._line = line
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
        spans = knowledge.find(text, label, rules=self._has_finds(text), memo=self._memo)
        for _ in range(_ROUNDS):
            if not spans:
                break
            self.tally.terms.update(span.value for span in spans if span.kind is Kind.TERM)
            if not (spans := settle(spans)):
                break
            pieces, position = [], 0
            for span in spans:
                pieces += [text[position : span.start], self._replacement(text, span, hits)]
                position = span.end
            text = "".join([*pieces, text[position:]])
            spans = knowledge.find(text, label, memo=self._memo)
        return text, hits

    def _has_finds(self, text: str) -> bool:
        return len(text) in self._lengths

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

"""Reads a session once, for all that may be private in it. No term, drop or scope has a part in this."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from contextecho_discovery import Adapter, Source, parse_line
from contextecho_redaction.detect.detector import clues_in_json, detector_for
from contextecho_redaction.detect.scans import Kept, Scans
from contextecho_redaction.donor.disk import read_disk
from contextecho_redaction.donor.disk_shown import shown
from contextecho_redaction.donor.knowledge import Knowledge
from contextecho_redaction.donor.weighing import to_look_up, weigh
from contextecho_redaction.kinds import Kind
from contextecho_redaction.names.gate import Passages
from contextecho_redaction.names.search import NameSearch, search_names
from contextecho_redaction.names.store import name_model_ready
from contextecho_redaction.options import Options
from contextecho_redaction.records.chunks import Chunk, batched, checksum_of, chunks_of, digest_of
from contextecho_redaction.records.markers import words_between_markers
from contextecho_redaction.records.talk import prose_in, writer_of
from contextecho_redaction.records.walk import Visitor, walk
from contextecho_redaction.records.workers import Pool
from contextecho_redaction.rules.base import Rule, has
from contextecho_redaction.rules.personal.history import in_a_branch
from contextecho_redaction.rules.personal.public_places import SEARCH_RESULTS
from contextecho_redaction.rules.secrets.outputs import Printed
from contextecho_redaction.text.spans import PUBLIC, WEAK, Span, clue
from contextecho_redaction.token_scanner import load_meanwhile
from contextecho_redaction.values.census import Census, Mentions, merged
from contextecho_redaction.values.digests import Digests
from contextecho_redaction.values.ids import is_replaced
from contextecho_schemas import BadInput, Progress, Record, Tier

_WHOLE_JSON = "\0json"
_SURELY_SCANNED = 50_000  # bytes: such a session has some long token for Kingfisher to look at
_ELSEWHERE = "another of your sessions shows what it is"
_NUMBERED = re.compile(rb"<([A-Z_]{2,16})_(\d{1,9})>")


@dataclass(frozen=True)
class ChunkPlan:
    """What rendering needs to know of a chunk. It holds no text."""

    digest: bytes
    checksum: int
    lines: int
    last_line_bytes: int
    records: int
    has_huge_numbers: bool


@dataclass
class Seen:
    """Everything seen in one chunk or, merged, in a file; each in the order of first sight."""

    findings: dict[Span, None] = field(default_factory=dict)  # as clues, without their places
    folders: dict[str, None] = field(default_factory=dict)
    disclosures: dict[tuple[str, str, str], None] = field(default_factory=dict)  # sentence, placeholder, context
    taken: dict[str, int] = field(default_factory=dict)
    passages: Passages = field(default_factory=Passages)
    printed: Printed = field(default_factory=Printed)
    elsewhere: dict[tuple[Kind, str], None] = field(default_factory=dict)  # what other sessions know too
    damaged: int = 0
    has_prompt: bool = False

    def merge(self, other: Seen) -> None:
        self.findings |= other.findings
        self.folders |= other.folders
        self.elsewhere |= other.elsewhere
        self.disclosures |= other.disclosures
        for tag, number in other.taken.items():
            self.taken[tag] = max(number, self.taken.get(tag, 0))
        self.passages.merge(other.passages)
        self.printed.merge(other.printed)
        self.damaged += other.damaged
        self.has_prompt |= other.has_prompt


@dataclass(frozen=True)
class Read:
    """The job for one chunk."""

    agent: Adapter
    rules: tuple[Rule, ...]
    model: bool
    disclosures: bool
    elsewhere: Digests

    @classmethod
    def under(cls, options: Options, agent: Adapter, elsewhere: Digests) -> Read:
        model = options.name_model and name_model_ready()
        return cls(agent, options.rules, model, options.tier is Tier.USER_MINIMIZED, elsewhere)

    def __call__(self, chunk: Chunk) -> tuple[ChunkPlan, Seen, bytes]:
        reader = _Reader(self)
        count = 0
        for line in chunk:
            records, damaged = parse_line(line, exact=False)
            reader.seen.damaged += damaged
            count += len(records)
            for record in records:
                reader.read(record)
            for tag, number in _NUMBERED.findall(line) if b"<" in line else ():
                reader.seen.taken[tag.decode()] = max(int(number), reader.seen.taken.get(tag.decode(), 0))
        scans = reader.scan()
        plan = ChunkPlan(
            digest_of(chunk), checksum_of(chunk), len(chunk), len(chunk[-1]), count, reader.saw_huge_number
        )
        return plan, reader.seen, scans.packed()


class _Reader(Visitor):
    def __init__(self, job: Read) -> None:
        super().__init__(job.agent.layout, detector_for(job.rules).reacts_to)
        self.seen = Seen()
        self._job = job
        self._quoted_ids = tuple(self.layout.quoted_ids)
        self._detector = detector_for(job.rules)
        self._texts: dict[tuple[str, str], bool] = {}  # whether the name model may read it
        self._for_the_model = job.model
        self._branches: set[str] = set()
        self._typed: set[str] = set()

    def read(self, record: Record) -> None:
        agent, seen = writer_of(record, self._job.agent), self.seen
        facts = agent.facts(record)
        if facts.cwd:
            seen.folders[facts.cwd] = None
        if facts.branch not in self._branches:
            self._branches.add(facts.branch)
            seen.findings |= dict.fromkeys(in_a_branch(facts.branch))
        if facts.account and "<" not in facts.account:
            seen.findings[clue(Kind.USER, facts.account, why="your account in the editor")] = None
        if facts.remote:
            self._texts[f"origin {facts.remote}", ""] = False
        for session_id in (facts.session_id, *facts.cited):
            self._learn_id(session_id)
        messages = list(agent.messages(record, 0))
        if not seen.has_prompt:
            seen.has_prompt = any(message.kind == "prompt" for message in self._job.agent.messages(record, 0))
        seen.passages.read(prose_in(messages, agent), for_the_model=self._job.model)
        if self._job.disclosures:
            self._read_disclosures(words_between_markers(agent.typed(record), self.layout))
        for message in messages:
            seen.printed.read(message)
        # The authors of the pages that a web search found are public.
        results = (message.text for message in messages if message.kind == "tool_result")
        self._for_the_model = self._job.model and not any(has(SEARCH_RESULTS, text[:80]) for text in results)
        walk(record, self)

    def text(self, text: str, label: str) -> str:
        self._texts.setdefault((text, label), self._for_the_model)
        if not label:
            self.clean.add(text)
        return text

    def json_text(self, text: str) -> None:
        self._texts[text, _WHOLE_JSON] = False

    def scan(self) -> Scans:
        """All of a chunk's texts in a row: the rules' tables stay in the processor's cache."""
        scans = Scans()
        for (text, label), for_the_model in self._texts.items():
            if label == _WHOLE_JSON:
                self.seen.findings |= dict.fromkeys(clues_in_json(text))
                continue
            if for_the_model and " " in text:
                self.seen.passages.read_other(text)
            spans = self._detector.spans(text, label, scans=scans)
            for span in sorted(spans, key=lambda span: span.evidence is not PUBLIC):
                if span.kind is not Kind.BLOB and not (span.kind is Kind.VENDOR_ID and span.evidence is WEAK):
                    self.seen.findings[span.moved(0, 0)] = None
        if (elsewhere := self._job.elsewhere).entries:
            texts = (text for text, label in self._texts if label != _WHOLE_JSON)
            self.seen.elsewhere = dict.fromkeys(elsewhere.found_in("\n".join(texts)))
        return scans

    def identifier(self, value: str, key: str) -> str:
        if key in self.layout.commits:
            self.seen.findings[clue(Kind.COMMIT, value, why="the commit of the working folder")] = None
        elif key.endswith(self._quoted_ids):
            self._learn_id(value)
        return value

    def _learn_id(self, value: str) -> None:
        if len(value) >= 7 and not is_replaced(value):
            self.seen.findings[clue(Kind.VENDOR_ID, value)] = None

    def opaque(self, note: str) -> None:
        """There is nothing to learn from what cannot be read."""

    def _read_disclosures(self, typed: Iterable[str]) -> None:
        from contextecho_redaction.disclosures import find_disclosures

        for text in typed:
            if text not in self._typed:
                self._typed.add(text)
                for start, end, placeholder in ((d.start, d.end, d.placeholder) for d in find_disclosures(text)):
                    self.seen.disclosures[text[start:end], placeholder, text[max(0, start - 12) : end + 12]] = None
                    if end - start == len(text):  # an answer to a question stands in quotation marks
                        self.seen.disclosures[text, placeholder, f'"{text}"'] = None


@dataclass(frozen=True)
class Analysis:
    """It holds the private values, and of the other text only digests."""

    session: Source
    plans: list[ChunkPlan]
    scans: Kept
    seen: Seen
    findings: list[Span]
    usage: dict[str, Mentions]
    names: NameSearch
    folders_read: tuple[Path, ...]

    @property
    def records(self) -> int:
        return sum(plan.records for plan in self.plans)

    @property
    def id_key(self) -> bytes:
        return hashlib.sha256(b"".join(plan.digest for plan in self.plans)).digest()

    def weighed(self, options: Options) -> Knowledge:
        knowledge = Knowledge.given(options, self.seen.taken)
        knowledge.languages = self.seen.passages.foreign_words
        weigh(self.findings, list(self.seen.folders), self.usage, knowledge)
        for kind, value in self.seen.elsewhere:
            if not knowledge.covers(value):
                knowledge.note(clue(kind, value, why=_ELSEWHERE))
        for sentence, placeholder, context in self.seen.disclosures:
            knowledge.learn_disclosure(sentence, placeholder, context)
        return knowledge


def analysed_by(options: Options) -> object:
    """While this is equal, an analysis serves other options too."""
    return options.tier, options.name_model, options.rules, options.project_folder, options.local, options.history


def analyse(session: Source, options: Options, progress: Progress | None, pool: Pool) -> Analysis:
    """What the chunks show is merged in file order, so that numbers do not depend on how the work was shared."""
    if session.size > _SURELY_SCANNED and pool.in_this_process:
        load_meanwhile()
    elsewhere = options.history.digests(session.path, progress) if options.history else Digests()
    job, seen, plans, scans = Read.under(options, session.agent, elsewhere), Seen(), [], Kept()
    for plan, found, scanned in pool.map(job, chunks_of(session.lines, "Finding private values", progress)):
        plans.append(plan)
        seen.merge(found)
        scans.add(scanned)
    if plans and options.tier is Tier.USER_MINIMIZED and not seen.has_prompt:
        raise BadInput(
            "No prompt was recognised in this file, so what you typed cannot be told from the rest and masked.",
            "Nothing was written. Use a session of a supported agent that has a prompt, or the tier full_redacted.",
        )
    names, search = search_names(seen.passages, options.name_model, progress)
    disk = read_disk(seen.folders, options)
    on_disk = shown(disk.clues, lambda lookout: pool.map(lookout, batched(session.lines)))
    findings = [*seen.findings, *seen.printed.secrets, *names, *on_disk]
    seen.findings.clear()
    words = to_look_up(findings)
    usage = merged(pool.map(Census(words), batched(session.lines))) if words else {}
    return Analysis(session, plans, scans, seen, findings, usage, search, disk.folders)

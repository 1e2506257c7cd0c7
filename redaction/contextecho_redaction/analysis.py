"""Pass one: collect the private values of a session. Nothing is changed yet."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from contextecho_discovery import Adapter, parse_line
from contextecho_redaction.detect.detector import clues_in_json, detector_for
from contextecho_redaction.detect.memo import memo_of
from contextecho_redaction.donor.disk import read_disk
from contextecho_redaction.donor.disk_shown import shown
from contextecho_redaction.donor.knowledge import Knowledge
from contextecho_redaction.donor.weighing import to_look_up, weigh
from contextecho_redaction.kinds import Kind
from contextecho_redaction.names.gate import Passages
from contextecho_redaction.names.search import NameSearch, search_names
from contextecho_redaction.names.store import name_model_ready
from contextecho_redaction.options import Options
from contextecho_redaction.records.chunks import Chunk, checksum_of, digest_of
from contextecho_redaction.records.markers import words_between_markers
from contextecho_redaction.records.talk import writer_of
from contextecho_redaction.records.walk import Visitor, walk
from contextecho_redaction.rules.base import Rule, has
from contextecho_redaction.rules.personal.history import in_a_branch
from contextecho_redaction.rules.personal.public_places import SEARCH_RESULTS
from contextecho_redaction.rules.secrets.outputs import Printed
from contextecho_redaction.text.spans import PUBLIC, WEAK, Span, clue
from contextecho_redaction.values.census import Census, Mentions, merged
from contextecho_redaction.values.ids import is_replaced
from contextecho_redaction.values.spellings import Where, forms_of
from contextecho_schemas import BadInput, Progress, Record, Tier

_WHOLE_JSON = "\0json"
_EVERYWHERE = frozenset({Where.WORD, Where.ANYWHERE})
_NUMBERED = re.compile(rb"<([A-Z_]{2,16})_(\d{1,9})>")


@dataclass(frozen=True)
class ChunkPlan:
    """What pass two needs to know of a chunk. It holds no text."""

    digest: bytes
    checksum: int
    lines: int
    last_line_bytes: int
    records: int
    has_huge_numbers: bool
    lengths: frozenset[int]
    """Of the strings that need the rules again. Pass two runs them on these, and on whatever it has changed."""


@dataclass
class Seen:
    """Everything seen in one chunk or, merged, in a file; each in the order of first sight."""

    findings: dict[Span, None] = field(default_factory=dict)  # as clues, without their places
    folders: dict[str, None] = field(default_factory=dict)
    disclosures: dict[tuple[str, str, str], None] = field(default_factory=dict)  # sentence, placeholder, context
    taken: dict[str, int] = field(default_factory=dict)
    passages: Passages = field(default_factory=Passages)
    printed: Printed = field(default_factory=Printed)
    damaged: int = 0
    has_prompt: bool = False

    def merge(self, other: Seen) -> None:
        self.findings |= other.findings
        self.folders |= other.folders
        self.disclosures |= other.disclosures
        for tag, number in other.taken.items():
            self.taken[tag] = max(number, self.taken.get(tag, 0))
        self.passages.merge(other.passages)
        self.printed.merge(other.printed)
        self.damaged += other.damaged
        self.has_prompt |= other.has_prompt


@dataclass(frozen=True)
class Learn:
    """The job for one chunk."""

    agent: Adapter
    rules: tuple[Rule, ...]
    model: bool
    disclosures: bool
    run: str

    @classmethod
    def under(cls, options: Options, agent: Adapter, run: str) -> Learn:
        model = options.name_model and name_model_ready()
        return cls(agent, options.rules, model, options.tier is Tier.USER_MINIMIZED, run)

    def __call__(self, chunk: Chunk) -> tuple[ChunkPlan, Seen]:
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
        reader.scan()
        return ChunkPlan(
            digest_of(chunk),
            checksum_of(chunk),
            len(chunk),
            len(chunk[-1]),
            count,
            reader.saw_huge_number,
            frozenset(reader.lengths),
        ), reader.seen


class _Reader(Visitor):
    def __init__(self, job: Learn) -> None:
        super().__init__(job.agent.layout, detector_for(job.rules).reacts_to)
        self.seen = Seen()
        self.lengths: set[int] = set()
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
        if facts.remote:
            self._texts[f"origin {facts.remote}", ""] = False
        for session_id in (facts.session_id, *facts.cited):
            self._learn_id(session_id)
        if not seen.has_prompt:
            seen.has_prompt = any(message.kind == "prompt" for message in self._job.agent.messages(record, 0))
        seen.passages.read(record, agent, for_the_model=self._job.model)
        if self._job.disclosures:
            self._read_disclosures(words_between_markers(agent.typed(record), self.layout))
        messages = list(agent.messages(record, 0))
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

    def scan(self) -> None:
        """All of a chunk's texts in a row: the rules' tables stay in the processor's cache."""
        memo = memo_of(self._job.run)
        for (text, label), for_the_model in self._texts.items():
            if label == _WHOLE_JSON:
                self.seen.findings |= dict.fromkeys(clues_in_json(text))
                continue
            if for_the_model and " " in text:
                self.seen.passages.read_other(text)
            spans = self._detector.spans(text, label, memo=memo)
            for span in sorted(spans, key=lambda span: span.evidence is not PUBLIC):
                if span.start < span.end and span.evidence <= WEAK and not _is_found_again(span.kind, span.value):
                    self.lengths.add(len(text))
                if span.kind is not Kind.BLOB and not (span.kind is Kind.VENDOR_ID and span.evidence is WEAK):
                    self.seen.findings[span.moved(0, 0)] = None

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


@lru_cache(maxsize=1024)
def _is_found_again(kind: Kind, value: str) -> bool:
    """Whether pass two finds a value without the rules. Paths are in most records, so for them this is worth asking."""
    return (
        kind is Kind.HOME
        and value.isascii()
        and not _EVERYWHERE.isdisjoint(form.where for form in forms_of(kind, value) if form.text == value)
    )


@dataclass(frozen=True)
class Clues:
    """All that reading a session gave. None of it depends on the donor's terms, kept values or identity."""

    findings: list[Span]
    usage: dict[str, Mentions]
    seen: Seen

    def weighed(self, options: Options) -> Knowledge:
        knowledge = Knowledge.given(options, self.seen.taken)
        knowledge.languages = self.seen.passages.foreign_words
        weigh(self.findings, list(self.seen.folders), self.usage, knowledge)
        for sentence, placeholder, context in self.seen.disclosures:
            knowledge.learn_disclosure(sentence, placeholder, context)
        return knowledge


@dataclass(frozen=True)
class Learned:
    knowledge: Knowledge
    plans: list[ChunkPlan]
    id_key: bytes
    damaged: int
    names: NameSearch
    has_prompt: bool
    folders_read: tuple[Path, ...]
    clues: Clues | None


def conclude(
    results: Iterable[tuple[ChunkPlan, Seen]],
    options: Options,
    progress: Progress | None,
    read_again: Callable[[Callable[[Chunk], Any]], Iterable[Any]],
    *,
    keep_clues: bool = False,
) -> Learned:
    """Merge what the chunks showed in file order, so that numbers do not depend on how the work was shared."""
    seen, plans = Seen(), []
    for plan, found in results:
        plans.append(plan)
        seen.merge(found)
    if plans and options.tier is Tier.USER_MINIMIZED and not seen.has_prompt:
        raise BadInput(
            "No prompt was recognised in this file, so what you typed cannot be told from the rest and masked.",
            "Nothing was written. Use a session of a supported agent that has a prompt, or the tier full_redacted.",
        )
    names, search = search_names(seen.passages, options.name_model, progress)
    disk = read_disk(seen.folders, options)
    findings = [*seen.findings, *seen.printed.secrets, *names, *shown(disk.clues, read_again)]
    words = to_look_up(findings)
    usage = merged(read_again(Census(words))) if words else {}
    seen.findings.clear()
    clues, id_key = Clues(findings, usage, seen), hashlib.sha256(b"".join(plan.digest for plan in plans)).digest()
    kept = clues if keep_clues else None
    return Learned(clues.weighed(options), plans, id_key, seen.damaged, search, seen.has_prompt, disk.folders, kept)

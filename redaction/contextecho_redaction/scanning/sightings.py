"""The two jobs of a scan, each for one file: run the rules, and look for values that they found anywhere."""

from __future__ import annotations

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick

from contextecho_discovery import Adapter, Source, Unreadable, open_session, parse_line
from contextecho_discovery.lines import Lines, NotText
from contextecho_discovery.records import decode
from contextecho_discovery.source import time_of
from contextecho_redaction.detect.detector import Detector
from contextecho_redaction.kinds import Kind
from contextecho_redaction.records.chunks import CHUNK_BYTES
from contextecho_redaction.records.walk import Visitor, walk
from contextecho_redaction.rules import RULES
from contextecho_redaction.rules.secrets.names import SlotKind, slot_kind_of
from contextecho_redaction.rules.secrets.outputs import Printed
from contextecho_redaction.scanning.naming import provider_of, variable_before
from contextecho_redaction.scanning.pieces import Piece, pieces_of
from contextecho_redaction.text.spans import STRONG, Evidence, Span, settle, to_remove
from contextecho_redaction.token_scanner import ScannerUnavailable
from contextecho_schemas import DonateError, Record

LINES_KEPT = 10
_ONE_TIME = re.compile(r"(?i)[th]?otp|.*[_.-]otp")
_SHORTEST_NUMERIC_TOKEN, _NO_PASSWORDS = 12, (SlotKind.TOKEN, SlotKind.MAYBE)
_KEY_MATERIAL = re.compile(r"[A-Za-z0-9+/]{40,}")


class Clue(NamedTuple):
    """What one place says of a value."""

    kind: Kind
    evidence: Evidence
    provider: str
    variable: str
    proves: bool  # that a random value here is a secret: by its prefix, its name or its place in a login


_PRINTED = Clue(Kind.CREDENTIAL, STRONG, provider="", variable="", proves=False)


class _At(NamedTuple):
    line: int
    record: int = 0


@dataclass
class Sighting:
    """One value in one file."""

    count: int = 0
    last: str = ""  # ISO 8601, if its records have a time
    clues: dict[Clue, None] = field(default_factory=dict)
    lines: set[int] = field(default_factory=set)  # the first few
    in_lines: bool = True  # or else those are the numbers of records, as in a database

    def add(self, at: _At, time: str = "", clue: Clue | None = None) -> None:
        self.count += 1
        self.in_lines = bool(at.line)
        if len(self.lines) < LINES_KEPT:
            self.lines.add(at.line or at.record)
        self.last = max(self.last, time)
        if clue:
            self.clues[clue] = None


Sightings = dict[str, Sighting]


@cache
def secrets_detector() -> Detector:
    """Blobs and vendors' ids are among its rules so that they are not taken for tokens; links, for their webhooks."""
    wanted = (Kind.BLOB, Kind.VENDOR_ID)
    return Detector([r for r in RULES if r.kind.is_credential or r.kind in wanted or "webhook" in r.id])


class Task(NamedTuple):
    path: Path
    as_text: bool  # else as records


class _Job(ABC):
    def __call__(self, task: Task) -> Sightings | Unreadable | None:
        """None if a file that may hold anything turns out to hold no text."""
        try:
            if not task.as_text:
                return self.read(open_session(task.path))
            found: Sightings = {}
            for piece in pieces_of(Lines(task.path).blocks()):
                for line, value, clue in self.read_text(piece):
                    found.setdefault(value, Sighting()).add(_At(piece.line + line), clue=clue)
            return found
        except ScannerUnavailable:
            raise
        except (DonateError, OSError) as error:
            return None if task.as_text and isinstance(error, NotText) else Unreadable.of(task.path, error)

    @abstractmethod
    def read(self, source: Source) -> Sightings: ...

    @abstractmethod
    def read_text(self, piece: Piece) -> Iterator[tuple[int, str, Clue | None]]:
        """Each value after how many of the piece's own lines."""


class Find(_Job):
    def read(self, source: Source) -> Sightings:
        found: Sightings = {}
        printed, reader, size = Printed(), _Reader(source.agent), 0
        for at, line in _numbered(source):
            if (size := size + len(line)) > CHUNK_BYTES:  # it remembers what it has read
                reader, size = _Reader(source.agent), 0
            for record in parse_line(line, exact=False)[0]:
                hits = reader.read(record)
                bare = (span.value for message in source.agent.messages(record, 0) for span in printed.read(message))
                hits += [(value, _PRINTED) for value in bare if value not in dict(hits)]
                time = _time_of(record, source.agent) if hits else ""
                for value, clue in hits:
                    found.setdefault(value, Sighting()).add(at, time, clue)
        return found

    def read_text(self, piece: Piece) -> Iterator[tuple[int, str, Clue]]:
        before, own, after = map(decode, piece[:3])
        for span in _credentials(text := before + own + after, ""):
            if 0 <= (start := span.start - len(before)) < len(own):
                yield own.count("\n", 0, start), *_hit(text, "", span)


@dataclass
class FindAgain(_Job):
    """A password that one session names may stand in another with nothing to say what it is."""

    values: list[str]

    @cached_property
    def _spellings(self) -> list[tuple[bytes, str]]:
        """Each value as it is, and as JSON writes it."""
        both = ((text, value) for value in self.values for text in {value, json.dumps(value, ensure_ascii=False)[1:-1]})
        return [(text.encode(), value) for text, value in both]

    @cached_property
    def _finder(self) -> BytesAhoCorasick:
        return BytesAhoCorasick([spelling for spelling, _ in self._spellings])

    def _places(self, data: bytes) -> dict[tuple[int, str], None]:
        matches = self._finder.find_matches_as_indexes(data, overlapping=True)
        return {(start, self._spellings[n][1]): None for n, start, end in matches if _stands_alone(data, start, end)}

    def read(self, source: Source) -> Sightings:
        found: Sightings = {}
        for at, line in _numbered(source):
            if places := self._places(line):
                time = _time_of(parse_line(line, exact=False)[0][0], source.agent)
                for _, value in places:
                    found.setdefault(value, Sighting()).add(at, time)
        return found

    def read_text(self, piece: Piece) -> Iterator[tuple[int, str, None]]:
        for place, value in self._places(b"".join(piece[:3])):
            if 0 <= (start := place - len(piece.before)) < len(piece.own):
                yield piece.own.count(b"\n", 0, start), value, None


def _numbered(source: Source) -> Iterator[tuple[_At, bytes]]:
    lines = source.lines.numbered() if isinstance(source.lines, Lines) else ((0, line) for line in source.lines)
    return ((_At(number, record), line) for record, (number, line) in enumerate(lines, 1))


def _stands_alone(line: bytes, start: int, end: int) -> bool:
    after_an_escape = line[max(0, start - 2) : start - 1] == b"\\"
    return (after_an_escape or not line[start - 1 : start].isalnum()) and not line[end : end + 1].isalnum()


def _time_of(record: Record, agent: Adapter) -> str:
    time = time_of(record, agent)
    return time[:19].replace(" ", "T") if re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d", time) else ""


class _Reader(Visitor):
    def __init__(self, agent: Adapter) -> None:
        super().__init__(agent.layout, secrets_detector().reacts_to)
        self._known: dict[tuple[str, str], list[tuple[str, Clue]]] = {}
        self._hits: list[tuple[str, Clue]] = []

    def read(self, record: Record) -> list[tuple[str, Clue]]:
        self._hits = []
        walk(record, self)
        return self._hits

    def text(self, text: str, label: str) -> str:
        if len(text) < _SHORTEST_NUMERIC_TOKEN and text.isdigit() and slot_kind_of(label) in _NO_PASSWORDS:
            return text  # every reply has several counts of tokens, which would take a third of the time
        if (hits := self._known.get((text, label))) is None:
            hits = self._known[text, label] = [_hit(text, label, span) for span in _credentials(text, label)]
            if not hits and not label:
                self.clean.add(text)
        self._hits += hits
        return text

    def identifier(self, value: str, key: str) -> str:
        return value

    def opaque(self, note: str) -> None:
        """A vendor's signature is no credential."""


def _credentials(text: str, label: str) -> list[Span]:
    found = (span for span in settle(to_remove(secrets_detector().spans(text, label))) if span.kind.is_credential)
    return [span for span in found if not _has_expired(text, label, span)]


def _has_expired(text: str, label: str, span: Span) -> bool:
    """A one-time code is redacted, but by now there is nothing to revoke."""
    if span.why.startswith("one-time-code"):
        return True
    ahead, is_a_code = text[max(0, span.start - 160) : span.start], len(span.value) <= 8 and span.value.isdigit()
    return is_a_code and bool(_ONE_TIME.fullmatch(variable_before(ahead, label, span.value)))


def _hit(text: str, label: str, span: Span) -> tuple[str, Clue]:
    ahead, value = text[max(0, span.start - 160) : span.start], span.value
    variable = variable_before(ahead, label, value)
    by_its_shape = span.kind is Kind.TOKEN and span.why in ("", "prefixed-token")  # Kingfisher's have no rule
    by_its_name = slot_kind_of(variable) in (SlotKind.PASSWORD, SlotKind.TOKEN) or variable.lower() == "authorization"
    in_a_login = ahead.endswith("://") and text[span.start : span.end] != value
    clue = Clue(span.kind, span.evidence, provider_of(span, ahead), variable, by_its_shape or by_its_name or in_a_login)
    if span.kind is Kind.PRIVATE_KEY:  # the same key, whatever stands around its lines
        value = "".join(_KEY_MATERIAL.findall(re.sub(r"\\+[nr]", "\n", value))) or value
    return value, clue

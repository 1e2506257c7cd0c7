"""The two jobs of a scan, each for one session: run the rules, and look for values that they found anywhere."""

from __future__ import annotations

import json
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick

from contextecho_discovery import Adapter, Source, Unreadable, open_session, parse_line
from contextecho_discovery.source import time_of
from contextecho_redaction.detect.detector import Detector
from contextecho_redaction.detect.kingfisher import ScannerUnavailable
from contextecho_redaction.detect.spans import STRONG, Evidence, Span, settle, to_remove
from contextecho_redaction.kinds import Kind
from contextecho_redaction.pipeline.chunks import batched
from contextecho_redaction.pipeline.walk import Visitor, walk
from contextecho_redaction.rules import RULES
from contextecho_redaction.rules.secrets.names import SlotKind, slot_kind_of
from contextecho_redaction.rules.secrets.outputs import Printed
from contextecho_redaction.scanning.naming import provider_of, variable_before
from contextecho_schemas import DonateError, Record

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


@dataclass
class Sighting:
    """One value in one session."""

    count: int = 0
    last: str = ""  # ISO 8601, if its records have a time
    clues: dict[Clue, None] = field(default_factory=dict)

    def add(self, time: str, clue: Clue | None = None) -> None:
        self.count += 1
        self.last = max(self.last, time)
        if clue:
            self.clues[clue] = None


Sightings = dict[str, Sighting]


@cache
def secrets_detector() -> Detector:
    """Blobs and vendors' ids are among its rules so that they are not taken for tokens; links, for their webhooks."""
    wanted = (Kind.BLOB, Kind.VENDOR_ID)
    return Detector([r for r in RULES if r.kind.is_credential or r.kind in wanted or "webhook" in r.id])


class _Job(ABC):
    def __call__(self, path: Path) -> Sightings | Unreadable:
        try:
            return self.read(open_session(path))
        except ScannerUnavailable:
            raise
        except (DonateError, OSError) as error:
            return Unreadable.of(path, error)

    @abstractmethod
    def read(self, source: Source) -> Sightings: ...


class Find(_Job):
    def read(self, source: Source) -> Sightings:
        found: Sightings = {}
        printed = Printed()
        for chunk in batched(source.lines):
            reader = _Reader(source.agent)
            for line in chunk:
                for record in parse_line(line, exact=False)[0]:
                    hits = reader.read(record)
                    bare = (
                        span.value for message in source.agent.messages(record, 0) for span in printed.read(message)
                    )
                    hits += [(value, _PRINTED) for value in bare if value not in dict(hits)]
                    time = _time_of(record, source.agent) if hits else ""
                    for value, clue in hits:
                        found.setdefault(value, Sighting()).add(time, clue)
        return found


@dataclass
class FindAgain(_Job):
    """A password that one session names may stand in another with nothing to say what it is."""

    values: list[str]

    @cached_property
    def _finder(self) -> BytesAhoCorasick:
        return BytesAhoCorasick([json.dumps(value, ensure_ascii=False)[1:-1].encode() for value in self.values])

    def read(self, source: Source) -> Sightings:
        found: Sightings = {}
        for line in source.lines:
            matches = self._finder.find_matches_as_indexes(line, overlapping=True)
            if hits := [number for number, start, end in matches if _stands_alone(line, start, end)]:
                time = _time_of(parse_line(line, exact=False)[0][0], source.agent)
                for number in hits:
                    found.setdefault(self.values[number], Sighting()).add(time)
        return found


def _stands_alone(line: bytes, start: int, end: int) -> bool:
    after_an_escape = line[max(0, start - 2) : start - 1] == b"\\"
    return (after_an_escape or not line[start - 1 : start].isalnum()) and not line[end : end + 1].isalnum()


def _time_of(record: Record, agent: Adapter) -> str:
    time = time_of(record, agent)
    return time[:19] if re.match(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d", time) else ""


class _Reader(Visitor):
    def __init__(self, agent: Adapter) -> None:
        self._detector = secrets_detector()
        super().__init__(agent.layout, self._detector.reacts_to)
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
            spans = settle(to_remove(self._detector.spans(text, label)))
            hits = self._known[text, label] = [_hit(text, label, span) for span in spans if span.kind.is_credential]
            if not hits and not label:
                self.clean.add(text)
        self._hits += hits
        return text

    def identifier(self, value: str, key: str) -> str:
        return value

    def opaque(self, note: str) -> None:
        """A vendor's signature is no credential."""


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
